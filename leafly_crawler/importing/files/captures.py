"""The replies in HAR and WARC files. These hold cookies and tokens too, so only what is named here leaves them."""

import base64
import gzip
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from io import BufferedReader
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit, urlunsplit

import pyarrow as pa

from leafly_crawler.importing.files.archives import DAMAGE
from leafly_crawler.importing.files.inputs import Refused
from leafly_crawler.importing.files.limits import LARGEST_REPLY, Allowance, Metered
from leafly_crawler.sources.reply import Reply, host_of
from leafly_crawler.sources.values import Json, child, children, moment, or_null, text

if TYPE_CHECKING:
    from _typeshed import SupportsRead

_KEPT_HEADERS = ("content-type", "x-wp-total", "x-wp-totalpages")
_KEPT_QUERY = re.compile(
    r"(?:page|per_page|limit|parent|variant|skip|take)=[0-9]{1,18}|(?:type|category|tag|brand|on_sale)=[a-z0-9-]{1,40}"
)
_STORE_IN_REQUEST = re.compile(
    r"""\b(?:x-)?(?:store|retailer|dispensary)[-_]?id[\\"']*\s*[:=][\s\\"']*([\w-]{1,40})""", re.I
)
_PACKED = {b"\x1f\x8b": "gzip", b"\x28\xb5\x2f\xfd": "zstd"}
_PLAIN = re.compile(rb"(?:\xef\xbb\xbf)?(?:[\t-\r -~]{8}|[\t-\r -~]*\Z|\s*[<{\[][\t-\r -~]{2})")
_KEY_IN_PATH = re.compile(r"/(?:eyJ[^/]*|(?=[^/]*[0-9])[0-9A-Za-z=]{24,})(?![^/])")
_COULD_BE_A_MENU = re.compile("json|html|text/plain|^$")


@dataclass(frozen=True)
class Saved:
    reply: Reply | None  # None for a reply that was not saved whole
    place: str = ""  # in its file, such as "line 3"
    store_id: str | None = None  # as the request named it


def har_replies(file: "SupportsRead[bytes]") -> Iterator[Saved]:
    import ijson

    try:
        for number, entry in enumerate(ijson.items(file, "log.entries.item", use_float=True), 1):
            if isinstance(entry, dict):
                yield from _har_reply(entry, f"entry {number}")
    except (ijson.JSONError, UnicodeError):  # its message would quote the file
        raise Refused("this HAR file is damaged or cut short. Save it from the browser again") from None


def _har_reply(entry: Json, place: str) -> Iterator[Saved]:
    request, response = child(entry, "request"), child(entry, "response")
    content = child(response, "content")
    if response.get("status") not in (200, 304) or not _COULD_BE_A_MENU.search(str(content.get("mimeType") or "")):
        return
    written, headers = or_null(text, content, "text") or "", _kept(_pairs(response))
    try:
        body = base64.b64decode(written) if content.get("encoding") == "base64" else written.encode(errors="replace")
    except ValueError:
        body = b""
    body = _decompressed(body, {name.lower(): value for name, value in _pairs(response)}.get("content-encoding"))
    if content.get("encoding") != "base64":
        headers["content-type"] = "text/plain; charset=utf-8"  # the browser has decoded it
    if not 0 < len(body) <= LARGEST_REPLY:
        yield from [Saved(None, place)] if content.get("size") != 0 else []
        return
    url = str(request.get("url") or "")
    asked = [f"{name}: {value}" for name, value in _pairs(request) if _STORE_IN_REQUEST.fullmatch(f"{name}: 1")]
    asked += [unquote(url), str(child(request, "postData").get("text"))]
    reply = Reply(body, public_url(url), or_null(moment, entry, "startedDateTime"), headers)
    yield Saved(reply, place, _store_id(asked))


def warc_replies(path: Path, is_packed: bool) -> Iterator[Saved]:
    from warcio.archiveiterator import ArchiveIterator
    from warcio.exceptions import ArchiveLoadFailed

    with gzip.open(path) if is_packed else path.open("rb") as file:
        try:
            stream = BufferedReader(Metered(file, Allowance.of(path.stat().st_size)))
            for number, record in enumerate(ArchiveIterator(_EndsLoudly(stream)), 1):
                if record.rec_type in ("response", "resource"):
                    yield from _warc_reply(record, f"record {number}")
        except (ArchiveLoadFailed, AttributeError, *DAMAGE):  # AttributeError is for a record without its address
            raise Refused("this WARC file is damaged or cut short") from None


@dataclass
class _EndsLoudly:
    """warcio takes gzip's EOFError for the proper end of a file."""

    stream: Any

    def read(self, size: int = -1) -> Any:
        try:
            return self.stream.read1(size)
        except EOFError:
            raise OSError from None


def _warc_reply(record: Any, place: str) -> Iterator[Saved]:
    http, fields = record.http_headers, record.rec_headers
    headers = _kept(http.headers) if http else {"content-type": record.content_type or ""}
    if (http and http.get_statuscode() != "200") or not _COULD_BE_A_MENU.search(
        headers.get("content-type", "").lower()
    ):
        return
    body, url = record.content_stream().read(LARGEST_REPLY + 1), fields.get_header("WARC-Target-URI") or ""
    if not body:
        return
    body = _decompressed(body, http.get_header("Content-Encoding") if http else None)
    if not 0 < len(body) <= LARGEST_REPLY or fields.get_header("WARC-Truncated"):
        yield Saved(None, place)
        return
    time: datetime | None = or_null(moment, {"date": fields.get_header("WARC-Date")}, "date")
    yield Saved(Reply(body, public_url(url), time, headers), place, _store_id([unquote(url)]))


def _decompressed(body: bytes, encoding: str | None) -> bytes:
    """Some tools save a body as it was sent, and others unpack it and keep its header. Empty if it is damaged."""
    codec = next((codec for mark, codec in _PACKED.items() if body.startswith(mark)), None)
    if not codec and (encoding or "").strip().lower() == "br" and not _PLAIN.match(body):
        codec = "brotli"
    try:
        return bytes(pa.input_stream(pa.py_buffer(body), codec).read(LARGEST_REPLY + 1)) if codec else body
    except (OSError, pa.ArrowException):
        return b""


def public_url(url: str) -> str | None:
    """The address without a password, a key in its path, a fragment, or any query but its page and category."""
    if (host := host_of(url)) is None:
        return None
    parts = urlsplit(url)
    query = [(key, value) for key, value in parse_qsl(parts.query) if _KEPT_QUERY.fullmatch(f"{key}={value}")]
    path = _KEY_IN_PATH.sub("/-", parts.path.partition(";")[0])
    return urlunsplit((parts.scheme, host, path, urlencode(query), ""))


def _pairs(message: Json) -> list[tuple[str, str]]:
    return [(str(header.get("name")), str(header.get("value"))) for header in children(message, "headers")]


def _kept(headers: Iterable[tuple[str, str]]) -> dict[str, str]:
    return {name.lower(): value for name, value in headers if name.lower() in _KEPT_HEADERS}


def _store_id(texts: list[str]) -> str | None:
    return next((found[1] for each in texts if (found := _STORE_IN_REQUEST.search(each)) and found[1] != "null"), None)
