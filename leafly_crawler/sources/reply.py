"""A reply as data, wherever it came from: a crawl, a saved file, a HAR or a WARC."""

from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from leafly_crawler.sources.pages import embedded_json, has_embedded_json, load_json

if TYPE_CHECKING:
    from parsel import Selector


@dataclass
class Reply:
    body: bytes  # in UTF-8, unless it is HTML that names its own encoding
    url: str | None = None  # a saved file has none
    fetched_at: datetime | None = None
    headers: dict[str, str] = field(default_factory=dict)  # of the response, with names in lower case
    url_is_cut: bool = False  # `url` has lost a part of its query, which may have been a secret

    @cached_property
    def is_json(self) -> bool:
        return self._opening in (b"{", b"[")

    @cached_property
    def is_html(self) -> bool:
        return self._opening == b"<"

    @cached_property
    def json(self) -> Any:
        """None for a body of another kind. Raises Unreadable for JSON that is damaged."""
        return load_json(self.body.removeprefix(b"\xef\xbb\xbf")) if self.is_json else None

    @cached_property
    def data(self) -> Any:
        """The JSON, or that which a Next.js page embeds; None if there is neither."""
        return embedded_json(self.body) if self.is_html and has_embedded_json(self.body) else self.json

    @cached_property
    def text(self) -> str:
        from w3lib.encoding import html_to_unicode

        return html_to_unicode(self.headers.get("content-type"), self.body)[1]

    @cached_property
    def html(self) -> "Selector":
        from parsel import Selector

        return Selector(text=self.text, type="html")

    @property
    def host(self) -> str | None:
        return host_of(self.url)

    @cached_property
    def _opening(self) -> bytes:
        return self.body[:65_536].removeprefix(b"\xef\xbb\xbf").lstrip()[:1]


def host_of(url: str | None) -> str | None:
    """The host in lower case, with its port if it has one, and without any user name or password."""
    try:
        return urlsplit(url or "").netloc.rpartition("@")[2].lower() or None
    except ValueError:
        return None
