import gzip
import shutil
from signal import SIGKILL

import pytest
from warcio.archiveiterator import ArchiveIterator

from leafly_crawler.crawl.folder import settle
from leafly_crawler.crawl.ledger import open_ledger
from leafly_crawler.crawl.replay import replay
from leafly_crawler.demo import faults
from leafly_crawler.sources.leafly import menu
from leafly_crawler.storage.run import Run
from tests.crawler.crawl.harness import largest, with_menus
from tests.crawler.crawl.instant import instantly


def responses(crawl):
    found = []
    for path in (crawl.out / "archive").iterdir():
        assert b"practice-cookie" not in gzip.decompress(path.read_bytes())
        with path.open("rb") as file:
            found += [r.rec_headers["WARC-Target-URI"] for r in ArchiveIterator(file, check_digests="raise")]
    return sorted(found)


@pytest.mark.slow
def test_every_response_is_archived_without_cookies(site, http_crawl):
    site.inject(faults.answer(503), kind="menu", times=2)
    http_crawl()
    assert responses(http_crawl) == sorted(site.url + visit.path for visit in site.log)


@pytest.mark.slow
def test_half_a_record_left_by_a_kill_is_cut_off(crawl):
    crawl.signal_at(SIGKILL, kind="menu", after=10)
    crawl(expect=-SIGKILL)
    whole, (path,) = responses(crawl), (crawl.out / "archive").iterdir()
    path.write_bytes(path.read_bytes() + path.read_bytes()[:100])
    settle(Run(crawl.out))
    assert responses(crawl) == whole


@pytest.mark.parametrize("keeps_ledger", [True, False])
@pytest.mark.slow
def test_replay_rebuilds_raw_exactly_with_no_request(site, crawl, keeps_ledger):
    failing, gone = [store for store in with_menus(site) if store != largest(site)][:2]
    site.inject(faults.sell_out, path=rf"{largest(site).slug}/menu\?page=1$", times=1)
    site.inject(faults.drop, path=f"{failing.slug}/menu")
    site.inject(faults.answer(404), path=gone.slug)
    site.inject(faults.bad_item, kind="menu", path="page=2")
    crawl.signal_at(SIGKILL, kind="menu", after=12)
    crawl("--details", "auto", expect=-SIGKILL)
    with open_ledger(Run(crawl.out)) as ledger:  # as if the kill fell between the archive and the ledger
        ledger._db.execute("DELETE FROM requests WHERE rowid = (SELECT max(rowid) FROM requests)")
    crawl("--details", "auto", expect=3)

    def state():
        return [crawl.raw(name) for name in ("products", "dispensaries", "rejects")], crawl.manifest, len(site.log)

    before = state()
    shutil.rmtree(crawl.out / "raw")
    if not keeps_ledger:
        (crawl.out / "ledger.sqlite").unlink()
    instantly("replay", crawl.out, expect=3)
    assert state() == before


def test_a_mended_parser_needs_no_new_crawl(site, crawl, monkeypatch):
    site.inject(faults.rename_key("price", "cost"), kind="menu")
    assert "price is absent" in crawl()
    number = menu.number
    monkeypatch.setattr(menu, "number", lambda source, key: number(source, "cost" if key == "price" else key))
    assert replay(Run(crawl.out)).warnings == []
    assert crawl.rows(["listing_id", "price"]) == sorted((r["listing_id"], r["price"]) for r in site.market.rows())


def test_replay_of_a_damaged_archive_changes_nothing(crawl):
    crawl()
    before, (path,) = crawl.raw(), (crawl.out / "archive").iterdir()
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    assert "Nothing was changed" in instantly("replay", crawl.out, expect=2)
    crawl()
    assert crawl.raw() == before
