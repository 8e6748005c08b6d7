"""What `leafly doctor` finds out about a site."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeVar

from leafly_crawler.fetch.failures import Drifted, PageFailed
from leafly_crawler.fetch.fetcher import Pages
from leafly_crawler.fetch.request import Request
from leafly_crawler.storage.archive import Answer

T = TypeVar("T")


class Finding(NamedTuple):
    verdict: Literal["ok", "odd", "FAILED", "skipped"]
    subject: str
    text: str

    def __str__(self) -> str:
        return f"{self.verdict:8}{self.subject:13} {self.text}"


def check(holds: object, subject: str, text: str, otherwise: str) -> Finding:
    return Finding("ok", subject, text) if holds else Finding("odd", subject, otherwise)


@dataclass
class Examination:
    pages: Pages
    interval: Callable[[str], float]  # seconds between requests to a URL's host
    findings: list[Finding] = field(default_factory=list)
    estimate: list[str] = field(default_factory=list)  # lines on the length of a full crawl
    has_drifted: bool = False

    async def page(self, request: Request, parse: Callable[[Answer], T], is_optional: bool = False) -> T | None:
        """A failure becomes a finding about the tag's task. A crawl can be complete without an optional page."""
        try:
            return await self.pages.get(request, parse)
        except PageFailed as failure:
            self.has_drifted |= isinstance(failure, Drifted) and not is_optional
            self.findings.append(Finding("odd" if is_optional else "FAILED", request.tag.task, str(failure)))
            return None
