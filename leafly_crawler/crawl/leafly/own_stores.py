"""The user's own list of stores, in place of the site's directory."""

from collections.abc import Sequence
from pathlib import Path

import orjson

from leafly_crawler.crawl.entries import Directory
from leafly_crawler.crawl.scope import Scope
from leafly_crawler.crawl.store_list import StoreList, parse_store_list
from leafly_crawler.errors import InputError
from leafly_crawler.schema.dispensaries import Dispensary
from leafly_crawler.schema.rejects import Reject
from leafly_crawler.sources.leafly.urls import store_url

MAX_FILE_BYTES = 64 * 2**20

RefusedLine = tuple[int, str, str]  # its number, what it holds, and why that is no store


def read_own_list(path: Path, base_url: str) -> StoreList:
    if not path.is_file() or path.stat().st_size > MAX_FILE_BYTES:
        raise InputError(f"--stores {path} is not a file of at most {MAX_FILE_BYTES >> 20} MB.")
    return parse_store_list(path.read_bytes(), base_url)


def own_stores(scope: Scope, refused: Sequence[RefusedLine]) -> Directory:
    """Until its page is read, a store's slug stands in for its id and name."""
    stores = [
        Dispensary(slug, slug, slug, menu_status="pending", url=store_url(scope.base_url, slug))
        for slug in scope.stores or []
    ]
    rejects = [
        Reject("crawl", "dispensary", why, source=f"store list, line {line}", record=orjson.dumps(text).decode())
        for line, text, why in refused
    ]
    notes = [f"Line {line} of the store list was refused, {why}: {text[:80]!r}." for line, text, why in refused[:20]]
    if len(refused) > len(notes):
        notes.append(f"Lines refused in all, each in raw/rejects: {len(refused):,}.")
    return Directory(stores, rejects, notes=notes)
