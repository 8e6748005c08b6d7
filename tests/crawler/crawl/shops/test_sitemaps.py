"""Shops that are read page by page."""

import pytest

from leafly_crawler.demo.shops import Shop, faults
from leafly_crawler.demo.shops.pages import bare_page
from leafly_crawler.sources import web_page
from leafly_crawler.sources.sitemaps import is_product_page, worth_reading
from tests.crawler.demo import more_faults


def listing(shop, *paths):
    """The shop has one plain sitemap, with these paths before its products."""
    urls = [shop.url + path for path in (*paths, *(product.path for product in shop.catalogue))]
    shop.inject(faults.answer(200, "\n".join(urls).encode()), path="^/sitemap.xml")


def test_every_page_is_accounted_for_and_a_dead_one_leaves_the_shop_whole(crawled):
    shop = Shop("web_page", 20)
    faults.PRESETS["dead-pages"](shop)
    crawl = crawled(shop)
    assert crawl.status == "complete"
    assert crawl.entry(shop).about["pages"] == {"product": 18, "gone": 2, "no_product": 1, "skipped": 3}


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        (faults.answer(500), "could not be read"),
        (faults.answer(403), "refused"),
        (faults.answer(200, faults.AGE_PAGE), "age check"),
        (faults.answer(200, b"<html><h1>Mango Ice</h1>$9.99</html>"), "no product markup"),
        (faults.answer(302, headers={"Location": "/cart"}), "may not be asked for"),
        (more_faults.moved_to("http://shop-2.invalid"), "may not be asked for"),
    ],
)
def test_a_product_page_that_is_not_read_is_named(crawled, fault, reason):
    shop = Shop("web_page", 6)
    shop.inject(fault, kind="product", path="3$")
    crawl = crawled(shop, other := Shop(number=2), listed=[shop.url])
    assert (crawl.store.menu_status, crawl.store.items_found) == ("incomplete", 5)
    assert reason in next(iter(crawl.entry(shop).rejected)) and not shop.visits("cart") and not other.log


@pytest.mark.parametrize("fault", [faults.answer(404), faults.answer(503), faults.home_page])
def test_a_part_of_the_sitemap_that_is_not_read_is_a_gap(crawled, fault):
    shop = Shop("web_page", 3)
    shop.inject(more_faults.also_lists(f"{shop.url}/more.xml"), path="sitemap_shop")
    shop.inject(fault, path="more.xml")
    store = crawled(shop).store
    assert (store.menu_status, store.items_found) == ("incomplete", 3)


def test_a_shop_whose_pages_are_mostly_gone_is_not_whole(crawled):
    shop = Shop("web_page", 10)
    shop.inject(faults.answer(404), kind="product", after=2)
    assert crawled(shop).store.menu_status == "incomplete"


def test_articles_carts_and_other_languages_cost_no_request(crawled):
    shop = Shop("web_page", 3)
    first = next(iter(shop.catalogue)).path
    listing(shop, "/cart", "/login", "/?add-to-cart=5", f"/fr{first}", *(f"/blog/post-{n}" for n in range(3000)))
    crawl = crawled(shop)
    assert (crawl.status, crawl.entry(shop).about["pages"]) == ("complete", {"product": 3, "skipped": 3004})
    assert len(shop.log) == 8


def test_a_contact_form_an_overlay_and_a_disallowed_page_are_no_block(crawled):
    shop = Shop("web_page", 3)
    listing(shop, "/contact", "/terms", "/search")
    shop.disallowed.append("/search")
    form = '<form><input type="email"><div class="g-recaptcha"></div></form>'
    shop.inject(faults.answer(200, bare_page("Contact", form)), path="contact")
    shop.inject(faults.answer(200, faults.AGE_PAGE), path="terms")
    assert crawled(shop).status == "complete"


def test_one_product_at_two_addresses_counts_once(crawled):
    shop = Shop("web_page", 3)
    listing(shop, next(iter(shop.catalogue)).path + "?variant=7")
    crawl = crawled(shop)
    assert crawl.status == "complete" and crawl.has_truth(shop)


@pytest.mark.parametrize("robots", [b"Sitemap: /sitemap_shop.xml", b"Sitemap: /old.xml", b""])
def test_the_sitemap_is_the_one_that_robots_txt_names_or_else_a_usual_one(crawled, robots):
    shop = Shop("web_page", 3)
    shop.inject(faults.answer(200, robots), kind="robots")
    assert crawled(shop).has_truth(shop)
    assert ("/sitemap.xml" in [visit.path for visit in shop.log]) == (b"shop" not in robots)


def test_an_index_that_lists_itself_ends(crawled):
    shop = Shop("web_page", 3)
    shop.inject(more_faults.also_lists(f"{shop.url}/sitemap.xml"), path="sitemap(_shop)?.xml")
    assert crawled(shop).status == "complete"


def test_a_shop_without_markup_is_left_early(crawled):
    shop = Shop("web_page", 400)
    shop.inject(faults.answer(200, b"<html><div id=app></div></html>"), kind="product")
    assert crawled(shop).store.menu_status == "failed" and len(shop.visits("product")) < 60


@pytest.mark.parametrize(
    ("names", "read"),
    [
        ("post-sitemap page-sitemap product-sitemap product_cat-sitemap", "product-sitemap"),
        ("sitemap_products_1 fr/sitemap_products_1 sitemap_blogs_1 clearance", "sitemap_products_1 clearance"),
        ("sitemap-page-1 sitemap-page-2 blog-sitemap", "sitemap-page-1 sitemap-page-2"),
        ("products-catalog news newstock vintage-mods tags", "products-catalog newstock vintage-mods"),
        ("wp-sitemap-posts-post-1 wp-sitemap-posts-product-1 wp-sitemap-users-1", "wp-sitemap-posts-product-1"),
    ],
)
def test_which_sitemaps_are_read(names, read):
    def urls(text):
        return [f"https://newsagent.invalid/{name}.xml" for name in text.split()]

    assert worth_reading(urls(names)) == urls(read)


@pytest.mark.parametrize(
    ("path", "verdict"),
    [("/", False), ("/shop/", False), ("/product/tag/", True), ("/mango-ice/", None), ("/news/ban", False)],
)
def test_what_an_address_says_of_its_page(path, verdict):
    assert is_product_page(f"https://shop.invalid{path}", False) is verdict


def test_a_shelf_of_cartridges_is_open_and_the_cart_beside_it_is_not():
    closed = ["/shop/cart", "/shop/cart/", "/shop/cart/update_json", "/shop/cart/add/5", "/shop/cart/123:1"]
    closed += ["/cart/mango", "/en/cart/mango", "/en-gb/cart/mango", "/checkout/cart/mango", "/shop/cart/add-to-cart"]
    paths = [*closed, "/shop/cart/mango/", "/shop/cart/empty-510-tank", "/en/vapes/cart/1g-mango"]
    assert [path for path in paths if is_product_page(f"https://shop.invalid{path}", True) is False] == closed


def test_a_sitemap_on_a_file_server_does_not_move_the_shop(crawled):
    shop, files = Shop("web_page", 3), Shop("web_page", 0, number=2)
    files.inject(faults.answer(200, shop.respond("/sitemap_shop.xml").body), path="^/sitemap.xml")
    shop.inject(faults.answer(200), kind="robots")
    shop.inject(more_faults.moved_to(files.url), path="^/sitemap.xml")
    crawl = crawled(shop, files, listed=[shop.url])
    assert (crawl.status, crawl.store.website) == ("complete", shop.url) and crawl.has_truth(shop)


@pytest.mark.parametrize(
    ("path", "head"), [("/products/kits/pod", b""), ("/pod-kit", b'<meta property="og:type" content="product">')]
)
def test_a_page_that_says_it_is_a_products_and_has_no_markup_is_a_gap(crawled, path, head):
    shop = Shop("web_page", 3)
    listing(shop, path)
    shop.inject(faults.answer(200, b"<html><head>" + head + b"</head><h1>Pod kit</h1></html>"), path=path)
    assert crawled(shop).store.menu_status == "incomplete"


def test_a_page_that_trips_the_parser_is_one_page_lost(crawled, monkeypatch):
    read = web_page.read
    monkeypatch.setattr(web_page, "read", lambda reply: read(reply) if reply.url[-1] != "2" else int("two"))
    store = crawled(Shop("web_page", 4)).store
    assert (store.menu_status, store.items_found) == ("incomplete", 3) and "ValueError" in store.menu_status_reason
