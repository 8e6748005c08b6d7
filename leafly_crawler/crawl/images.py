"""Which pictures a run needs, and what each file is called."""

import hashlib
import re
from collections.abc import Iterator

import pyarrow as pa

from leafly_crawler.crawl.detail_values import Row
from leafly_crawler.crawl.entries import Detail
from leafly_crawler.crawl.leafly.details import Stage
from leafly_crawler.fetch.failures import PageFailed
from leafly_crawler.fetch.fetching import Pages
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


def image_path(content: bytes) -> str | None:
    """The name comes from the content alone: a URL or a header cannot choose it, and copies share one file."""
    for extension, signature in _SIGNATURES.items():
        if re.match(signature, content, re.DOTALL):
            digest = hashlib.sha256(content).hexdigest()
            return f"images/{digest[:2]}/{digest}.{extension}"
    return None


def save_image(run: Run, content: bytes) -> None:
    if (path := image_path(content)) and not (run.path / path).exists():
        with run.replacing(run.path / path) as draft:
            draft.write_bytes(content)


class Images(Stage):
    name, noun = "image", "images"

    def __init__(self, pages: Pages, run: Run) -> None:
        self._pages, self._run = pages, run

    def plan(self, slug: str, listings: pa.Table) -> Iterator[Detail]:
        return (Detail(url, url) for url in listings["image_url"].drop_null().unique().to_pylist())

    async def read(self, detail: Detail, tag: Tag) -> Row:
        return {"image_path": await self._pages.get(detail.url, tag, self._link)}

    def _link(self, answer: Answer) -> str:
        if path := image_path(answer.body):
            return path
        raise PageFailed(f"{answer.url} is not a JPEG, PNG, GIF, WebP or AVIF picture")


class ArchivedImages(Images):
    """For a replay, which also puts back files that were deleted."""

    def _link(self, answer: Answer) -> str:
        save_image(self._run, answer.body)
        return super()._link(answer)
