import shutil
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from ipaddress import ip_address

import pytest

from leafly_crawler.demo import GeneratedMarket, faults, serve
from leafly_crawler.demo.pages import picture
from leafly_crawler.spiders.resolver import is_public
from tests.crawler.crawl.harness import mean_rate
from tests.crawler.crawl.instant import instantly
from tests.crawler.demo import more_faults


@pytest.fixture
def site():
    with serve(GeneratedMarket(stores=2, products=24), small_pages=True) as site:
        yield site


@pytest.fixture
def private_server():
    """A server at another loopback address than the site's."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.paths.append(self.path)
            self.send_error(404)

    try:
        server = HTTPServer(("127.0.0.2", 0), Handler)
    except OSError:
        pytest.skip("this system has only one loopback address")
    server.paths = []
    with server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def pictures(crawl):
    return {row["image_url"]: row["image_path"] for row in crawl.raw() if row["image_url"]}


def test_each_picture_is_fetched_once_at_the_rate_and_linked(site, crawl):
    crawl("--images", "--rate", 40)
    linked = pictures(crawl)
    for url, path in linked.items():
        assert (crawl.out / path).read_bytes() == picture(int(url.rpartition("/")[2].removesuffix(".png")))
    assert mean_rate(site.visits("image")) < 50
    crawl("--images")
    assert len(site.visits("image")) == len(linked) > 10

    shutil.rmtree(crawl.out / "images")
    instantly("replay", crawl.out)
    assert pictures(crawl) == linked and all((crawl.out / path).exists() for path in linked.values())


@pytest.mark.slow
def test_bad_pictures_are_counted_and_the_rest_kept(site, http_crawl):
    numbers = sorted({item.picture for store in site.market.stores for item in site.market.menu(store)} - {None})
    bad = [
        faults.answer(404),
        more_faults.oversized(17),
        faults.answer(200, b"<svg onload=x>"),
        more_faults.redirect_loop,
    ]
    for number, fault in zip(numbers, bad, strict=False):
        site.inject(fault, path=f"/{number}.png")
    site.inject(faults.drop, path=f"/{numbers[-1]}.png", times=1)
    http_crawl("--images")
    counts = http_crawl.manifest["details"]["image"]
    assert (counts["missing"], counts["failed"], counts["filled"]) == (1, 3, len(numbers) - 4)
    assert len(list(http_crawl.out.glob("images/*/*"))) == len(numbers) - 4


def test_the_image_hosts_robots_txt_holds(site, crawl):
    site.inject(faults.answer(200, b"User-agent: *\nDisallow: /images/"), kind="missing", path="robots.txt")
    crawl("--images")
    assert not site.visits("image") and set(pictures(crawl).values()) == {None}


@pytest.mark.slow
def test_private_addresses_and_other_schemes_are_refused(site, http_crawl, private_server, tmp_path):
    (tmp_path / "own.png").write_bytes(picture(1))
    port = private_server.server_port
    site.inject(more_faults.redirect(f"http://127.0.0.2:{port}/hop.png"), path="/images/1.png")
    urls = [
        f"http://127.0.0.2:{port}/a.png",
        f"http://{int(ip_address('127.0.0.2'))}:{port}/a.png",
        f"{site.assets_url}/images/1.png",
        (tmp_path / "own.png").as_uri(),
        "http://[broken/a.png",
        "a b.png",
    ]
    site.inject(
        faults.edit_objects(lambda o: "imageUrl" in o and o.update(imageUrl=urls[o["menuItemId"] % 6])), kind="menu"
    )
    http_crawl("--images")
    assert pictures(http_crawl) == dict.fromkeys(urls) and private_server.paths == []


def test_which_addresses_are_public():
    private = ["10.1.2.3", "192.168.0.9", "169.254.1.1", "100.64.0.1", "0.0.0.0", "::1", "fd00::1", "::ffff:10.0.0.1"]
    assert not any(is_public(ip_address(address)) for address in [*private, "224.0.0.1", "64:ff9b::a00:1"])
    assert is_public(ip_address("151.101.1.1")) and is_public(ip_address("2a04:4e42::1"))
