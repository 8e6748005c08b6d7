"""The user's own list of stores, in place of the site's directory."""

from collections.abc import Sequence
from pathlib import Path

from leafly_crawler.crawl.entries import Directory
from leafly_crawler.crawl.list_files import RefusedLine, content_of, with_refusals
from leafly_crawler.crawl.scope import Scope
from leafly_crawler.crawl.store_list import StoreList, parse_store_list
from leafly_crawler.schema.dispensaries import Dispensary
from leafly_crawler.sources.leafly.urls import store_url


def read_own_list(path: Path, base_url: str) -> StoreList:
    return parse_store_list(content_of(path, "--stores"), base_url)


def own_stores(scope: Scope, refused: Sequence[RefusedLine]) -> Directory:
    """Until its page is read, a store's slug stands in for its id and name."""
    stores = [
        Dispensary(slug, slug, slug, menu_status="pending", url=store_url(scope.base_url, slug))
        for slug in scope.stores or []
    ]
    return with_refusals(stores, refused, "store")
