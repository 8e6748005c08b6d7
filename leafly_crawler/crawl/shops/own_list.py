"""The user's list of shops."""

from pathlib import Path

from leafly_crawler.crawl.entries import Directory
from leafly_crawler.crawl.list_files import content_of, with_refusals
from leafly_crawler.crawl.shops.hosts import host, shop_key
from leafly_crawler.crawl.store_list import Refused, ShopList, parse_shop_list
from leafly_crawler.schema.dispensaries import Dispensary
from leafly_crawler.sources import web_page
from leafly_crawler.sources.source import dispensary_id


def read_own_list(path: Path) -> ShopList:
    """A shop that is listed in two spellings counts once, by the first."""
    listed = parse_shop_list(content_of(path, "--shops"))
    distinct: dict[str, str] = {}
    for url in listed.urls:
        distinct.setdefault(shop_key(url), f"{url.partition(':')[0]}://{host(url)}")
    return ShopList(list(distinct.values()), listed.refused)


def own_shops(urls: list[str], refused: Refused) -> Directory:
    """Until a shop shows a platform, it is a site of web pages like any other."""
    shops = [
        Dispensary(dispensary_id(web_page.PLATFORM, name), name, name, menu_status="pending", website=url, url=url)
        for url, name in zip(urls, map(host, urls), strict=True)
    ]
    return with_refusals(shops, refused, "shop")
