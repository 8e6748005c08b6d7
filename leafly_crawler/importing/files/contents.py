"""What kind of file this is, by its content, and the replies that it may hold."""

import html
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from io import TextIOWrapper
from itertools import chain, islice, pairwise
from pathlib import Path
from typing import IO, Literal

import orjson

from leafly_crawler.importing.files.captures import Saved, har_replies, warc_replies
from leafly_crawler.importing.files.inputs import Refused
from leafly_crawler.importing.files.limits import LARGEST_REPLY, json_events, too_large
from leafly_crawler.sources.pages import Unreadable, load_json
from leafly_crawler.sources.reply import Reply

Kind = Literal["HAR", "WARC", "JSON", "JSON Lines", "HTML"]

_HAR = re.compile(r'\{\s*(?:"[^"]*"\s*:\s*"[^"]*"\s*,\s*)*"log"\s*:\s*\{')
_JSON = re.compile(r'\{\s*(?:"|\}|\Z)|\[\s*(?:[\[{\]]|"[^"]*"\s*[,\]]|null|\Z)')
# How a browser shows a JSON reply, and so how it is saved from one.
_SHOWN_JSON = re.compile(rb"<body[^<>]*>\s*<pre[^<>]*>\s*([\[{][^<]*)</pre>")
_ESCAPES = re.compile(r"\\\\|\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..)", re.IGNORECASE)
_NEXT_VALUE = re.compile(r"\s*(?=[\[{])")
_LOSSLESS = "surrogateescape"  # bytes that are not UTF-8 stay as they are, for the reader to refuse
_ITEMS_AT_ONCE = 200


@dataclass(frozen=True)
class Contents:
    path: Path
    kind: Kind
    encoding: str  # JSON is Unicode, and its first bytes say in which form

    def replies(self) -> Iterator[Saved]:
        if self.kind == "WARC":
            yield from warc_replies(self.path, is_packed=self.encoding == "gzip")
            return
        with self.path.open("rb") as file:
            if self.kind == "JSON Lines":
                yield from _lines(TextIOWrapper(file, self.encoding, _LOSSLESS, newline=None))
            elif self.kind == "HAR":
                yield from har_replies(_AsUtf8(file, self.encoding))
            elif self.path.stat().st_size > LARGEST_REPLY:
                yield from _long_list(_AsUtf8(file, self.encoding))
            else:
                body = file.read() if self.encoding.startswith("utf-8") else _AsUtf8(file, self.encoding).read()
                shown = _SHOWN_JSON.search(body) if self.kind == "HTML" else None
                body = html.unescape(shown[1].decode(errors="replace")).encode() if shown else body
                yield from _appended(Reply(body))


def contents_of(path: Path) -> Contents | None:
    """None for a file that can hold no reply."""
    with path.open("rb") as file:
        head = file.read(65_536)
        if head.startswith((b"WARC/", b"\x1f\x8b")):  # any other gzip file has been unpacked
            return Contents(path, "WARC", "gzip" if head[0] == 0x1F else "")
        encoding = json.detect_encoding(head)
        start = head.decode(encoding, "replace").lstrip()
        if start.startswith("<"):
            return Contents(path, "HTML", encoding)
        if _HAR.match(start) or (_JSON.match(start) and '"startedDateTime"' in start):  # never a table: it has cookies
            return Contents(path, "HAR", encoding)
        if not _JSON.match(start):  # a script may have printed a line or two before its results
            return Contents(path, "JSON Lines", encoding) if '\n{"' in start else None
        file.seek(0)
        return Contents(path, "JSON Lines" if _is_lines(TextIOWrapper(file, encoding, "replace")) else "JSON", encoding)


def _is_lines(file: IO[str]) -> bool:
    """There are several lines, and the first is whole by itself; or the second, where the first is damaged."""
    lines = list(islice(filter(str.strip, iter(lambda: file.readline(LARGEST_REPLY), "")), 2))
    if len(lines) < 2:
        return False
    return _is_whole(lines[0]) or (lines[0].startswith('{"') and lines[1].startswith('{"') and _is_whole(lines[1]))


def _is_whole(line: str) -> bool:
    try:
        load_json(line.encode())
    except Unreadable:
        return False
    return True


def _appended(reply: Reply) -> list[Saved]:
    """A script that opens its file to append writes one whole reply after another."""
    with suppress(Unreadable):
        _ = reply.json
        return [Saved(reply)]
    text, starts = reply.body.decode("utf-8-sig", _LOSSLESS).lstrip(), [0]
    with suppress(ValueError, RecursionError):
        while following := _NEXT_VALUE.match(text, json.JSONDecoder().raw_decode(text, starts[-1])[1]):
            starts.append(following.end())
    bodies = [text[start:end].encode(errors=_LOSSLESS) for start, end in pairwise([*starts, len(text)])]
    return [Saved(Reply(body), f"reply {n}" if starts[1:] else "") for n, body in enumerate(bodies, 1)]


def _lines(file: IO[str]) -> Iterator[Saved]:
    try:
        for number, line in enumerate(iter(lambda: file.readline(LARGEST_REPLY), ""), 1):
            if len(line) == LARGEST_REPLY:
                raise too_large()
            if line.strip():
                yield Saved(Reply(line.encode(errors=_LOSSLESS)), f"line {number}")
    except UnicodeError:
        raise Refused("its text is damaged") from None


def _long_list(file: "_AsUtf8") -> Iterator[Saved]:
    """A list that is too long to hold, a stretch at a time."""
    import ijson

    try:
        events = json_events(file)
        if (first := next(events))[1] != "start_array":
            raise too_large()
        items = ijson.items(chain([first], events), "item")
        while stretch := list(islice(items, _ITEMS_AT_ONCE)):
            yield Saved(Reply(orjson.dumps(stretch)))
    except (ijson.JSONError, UnicodeError, orjson.JSONEncodeError):
        raise too_large() from None


class _AsUtf8:
    """JSON for a strict parser. A browser writes half an emoji where a text was cut, which would stop it."""

    def __init__(self, file: IO[bytes], encoding: str) -> None:
        self._text = TextIOWrapper(file, encoding, "replace", newline="")

    def read(self, size: int = -1) -> bytes:
        pieces = [self._text.read(size)]
        while "\\" in pieces[-1][-12:]:  # never stop within an escape
            pieces.append(self._text.read(64))
        text = "".join(pieces)
        if "\\ud" in text or "\\uD" in text:
            text = _ESCAPES.sub(lambda found: "?" if found[1] else found[0], text)
        return text.encode()
