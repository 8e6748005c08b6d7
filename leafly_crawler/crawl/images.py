"""Which pictures a run needs, and what each file is called."""

import hashlib
import re
from collections.abc import Iterator

import pyarrow as pa

from leafly_crawler.crawl.details import Row, Stage
from leafly_crawler.crawl.entries import Detail
from leafly_crawler.crawl.ledger import Ledger
from leafly_crawler.crawl.plan import Plan
from leafly_crawler.fetch.failures import PageFailed
from leafly_crawler.fetch.fetcher import Pages
from leafly_crawler.fetch.request import Request
from leafly_crawler.storage.archive import Answer, Tag
from leafly_crawler.storage.run import Run

# SVG is left out, as it can hold scripts.
_SIGNATURES = {
    "jpg": rb"\xff\xd8\xff",
    "png": rb"\x89PNG\r\n",
    "gif": rb"GIF8[79]a",
    "webp": rb"RIFF....WEBP",
    "avif": rb"....ftypavi[fs]",
}


def _image_path(content: bytes) -> str | None:
    """The name comes from the content alone: a URL or a header cannot choose it, and copies share one file."""
    for extension, signature in _SIGNATURES.items():
        if re.match(signature, content, re.DOTALL):
            digest = hashlib.sha256(content).hexdigest()
            return f"images/{digest[:2]}/{digest}.{extension}"
    return None


class Images(Stage):
    """In a replay, this also puts back files that were deleted."""

    name, noun = "image", "images"

    def __init__(self, pages: Pages, run: Run, plan: Plan, ledger: Ledger) -> None:
        self._pages, self._run, self._plan, self._ledger = pages, run, plan, ledger

    def plan(self, slug: str, listings: pa.Table) -> Iterator[Detail]:
        entry = self._ledger.store(slug)
        about = {"site": self._plan.site_of(entry.store)} if entry else {}
        return (Detail(url, url, about=about) for url in listings["image_url"].drop_null().unique().to_pylist())

    async def read(self, detail: Detail, tag: Tag) -> Row:
        site = detail.about.get("site", self._plan.scope.base_url)
        request = Request(detail.url, tag, site, is_asset=True, headers={"Accept": "image/*"})
        return {"image_path": await self._pages.get(request, self._save)}

    def _save(self, answer: Answer) -> str:
        if (path := _image_path(answer.body)) is None:
            raise PageFailed(f"{answer.url} is not a JPEG, PNG, GIF, WebP or AVIF picture")
        if not (self._run.path / path).exists():
            with self._run.replacing(self._run.path / path) as draft:
                draft.write_bytes(answer.body)
        return path
