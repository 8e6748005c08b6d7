"""The replies in HAR and WARC files. These hold cookies and tokens too, so only what is named here leaves them."""

import base64
import gzip
import logging
import re
from collections.abc import Iterable, Iterator
from contextlib import redirect_stderr
from dataclasses import dataclass, replace
from datetime import datetime
from io import BufferedReader, StringIO
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

import pyarrow as pa

from leafly_crawler.importing.files.archives import DAMAGE
from leafly_crawler.importing.files.filters import selection_in
from leafly_crawler.importing.files.inputs import Refused
from leafly_crawler.importing.files.limits import LARGEST_REPLY, Allowance, Metered, json_events
from leafly_crawler.sources.public_addresses import public_address
from leafly_crawler.sources.reply import Reply, host_of
from leafly_crawler.sources.shop_values import query_of
from leafly_crawler.sources.values import Json, child, children, moment, or_null, text

if TYPE_CHECKING:
    from _typeshed import SupportsRead

_KEPT_HEADERS = ("content-type", "x-wp-total", "x-wp-totalpages")
_STORE_IN_REQUEST = re.compile(
    r"""\b(?:x-)?(?:store|retailer|dispensary)[-_]?id[\\"']*\s*[:=][\s\\"']*([\w-]{1,40})""", re.I
)
_PACKED = {b"\x1f\x8b": "gzip", b"\x28\xb5\x2f\xfd": "zstd"}
_PLAIN = re.compile(rb"(?:\xef\xbb\xbf)?(?:[\t-\r -~]{8}|[\t-\r -~]*\Z|\s*[<{\[][\t-\r -~]{2})")
_COULD_BE_A_MENU = re.compile("json|html|text/plain|^$")


@dataclass(frozen=True)
class Saved:
    reply: Reply | None  # None for a reply that was not saved whole
    place: str = ""  # in its file, such as "line 3"
    store_id: str | None = None  # as the request named it
    has_request: bool = False
    selection: str | None = None  # the request's filters
    loss: str = "its content was not saved"  # why there is no reply


def har_replies(file: "SupportsRead[bytes]") -> Iterator[Saved]:
    import ijson

    try:
        for number, entry in enumerate(ijson.items(json_events(file), "log.entries.item"), 1):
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
    posted = child(request, "postData")
    form = [{str(field.get("name")): field.get("value")} for field in children(posted, "params")]
    reply = _reply(body, url, or_null(moment, entry, "startedDateTime"), headers)
    yield Saved(reply, place, _store_id(asked), True, selection_in(url, posted.get("text") or form))


@dataclass
class _Record:
    """Of a WARC file: a request, or a response with the replies that it gives."""

    url: str
    sent: str | None = None  # a request's body
    replies: tuple[Saved, ...] = ()


def warc_replies(path: Path, is_packed: bool) -> Iterator[Saved]:
    """A request is a record of its own, which some crawlers write before its response and some after."""
    held = _Record("")
    try:
        for record in _warc_records(path, is_packed):
            if record.url == held.url and (record.sent is None) != (held.sent is None):
                selection = selection_in(record.url, record.sent, held.sent)
                for saved in held.replies + record.replies:
                    yield replace(saved, has_request=True, selection=selection)
                held = _Record("")
            else:
                yield from held.replies
                held = record
    except Refused:
        yield from held.replies
        raise
    yield from held.replies


def _warc_records(path: Path, is_packed: bool) -> Iterator[_Record]:
    from warcio.archiveiterator import ArchiveIterator
    from warcio.exceptions import ArchiveLoadFailed
    from warcio.statusandheaders import StatusAndHeadersParserException

    logging.getLogger("warcio.recordloader").disabled = True  # it quotes an address that has a space, and mends it
    with gzip.open(path) if is_packed else path.open("rb") as file:
        try:
            records = ArchiveIterator(_EndsLoudly(BufferedReader(Metered(file, Allowance.of(path.stat().st_size)))))
            for number in count(1):
                # warcio reports damage only by printing it, with the line at fault, which may be a cookie.
                with redirect_stderr(StringIO()) as complaints:
                    if (record := next(records, None)) is None:
                        return
                    read = _warc_record(record, f"record {number}")
                    records.read_to_end()
                if complaints.tell() or record.length is None or getattr(record.raw_stream, "limit", 0):
                    yield _Record("", replies=(Saved(None, f"record {number}", loss="it is damaged or cut short"),))
                elif read:
                    yield read
        # AttributeError is for a record without its address.
        except (ArchiveLoadFailed, StatusAndHeadersParserException, AttributeError, *DAMAGE):
            raise Refused("this WARC file is damaged or cut short") from None


def _warc_record(record: Any, place: str) -> _Record | None:
    url = record.rec_headers.get_header("WARC-Target-URI") or ""
    if record.rec_type == "request":
        return _Record(url, sent=record.content_stream().read(LARGEST_REPLY).decode(errors="replace"))
    is_response = record.rec_type in ("response", "resource")
    return _Record(url, replies=tuple(_warc_reply(record, url, place))) if is_response else None


@dataclass
class _EndsLoudly:
    """warcio takes gzip's EOFError for the proper end of a file."""

    stream: Any

    def read(self, size: int = -1) -> Any:
        try:
            return self.stream.read1(size)
        except EOFError:
            raise OSError from None


def _warc_reply(record: Any, url: str, place: str) -> Iterator[Saved]:
    http, fields = record.http_headers, record.rec_headers
    headers = _kept(http.headers) if http else {"content-type": record.content_type or ""}
    if (http and http.get_statuscode() != "200") or not _COULD_BE_A_MENU.search(
        headers.get("content-type", "").lower()
    ):
        return
    body = record.content_stream().read(LARGEST_REPLY + 1)
    if not body:
        return
    body = _decompressed(body, http.get_header("Content-Encoding") if http else None)
    if not 0 < len(body) <= LARGEST_REPLY or fields.get_header("WARC-Truncated"):
        yield Saved(None, place)
        return
    time: datetime | None = or_null(moment, {"date": fields.get_header("WARC-Date")}, "date")
    yield Saved(_reply(body, url, time, headers), place, _store_id([unquote(url)]), selection=selection_in(url))


def _decompressed(body: bytes, encoding: str | None) -> bytes:
    """Some tools save a body as it was sent, and others unpack it and keep its header. Empty if it is damaged."""
    codec = next((codec for mark, codec in _PACKED.items() if body.startswith(mark)), None)
    if not codec and (encoding or "").strip().lower() == "br" and not _PLAIN.match(body):
        codec = "brotli"
    try:
        return bytes(pa.input_stream(pa.py_buffer(body), codec).read(LARGEST_REPLY + 1)) if codec else body
    except (OSError, pa.ArrowException):
        return b""


def _reply(body: bytes, url: str, time: datetime | None, headers: dict[str, str]) -> Reply:
    address = public_address(url) if host_of(url) else None
    return Reply(body, address, time, headers, url_is_cut=query_of(address) != query_of(url))


def _pairs(message: Json) -> list[tuple[str, str]]:
    return [(str(header.get("name")), str(header.get("value"))) for header in children(message, "headers")]


def _kept(headers: Iterable[tuple[str, str]]) -> dict[str, str]:
    return {name.lower(): value for name, value in headers if name.lower() in _KEPT_HEADERS}


def _store_id(texts: list[str]) -> str | None:
    return next((found[1] for each in texts if (found := _STORE_IN_REQUEST.search(each)) and found[1] != "null"), None)
