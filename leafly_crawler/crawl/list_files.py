"""The file that lists a user's own stores or shops, and its lines that name none."""

from collections.abc import Sequence
from pathlib import Path

import orjson

from leafly_crawler.crawl.entries import Directory
from leafly_crawler.errors import InputError
from leafly_crawler.schema.dispensaries import Dispensary
from leafly_crawler.schema.rejects import Reject

MAX_FILE_BYTES = 64 * 2**20

RefusedLine = tuple[int, str, str]  # its number, what it holds, and why that is no store


def content_of(path: Path, switch: str) -> bytes:
    if not path.is_file() or path.stat().st_size > MAX_FILE_BYTES:
        raise InputError(f"{switch} {path} is not a file of at most {MAX_FILE_BYTES >> 20} MB.")
    return path.read_bytes()


def with_refusals(stores: list[Dispensary], refused: Sequence[RefusedLine], kind: str) -> Directory:
    rejects = [
        Reject("crawl", "dispensary", why, source=f"{kind} list, line {line}", record=orjson.dumps(text).decode())
        for line, text, why in refused
    ]
    notes = [f"Line {line} of the {kind} list was refused, {why}: {text[:80]!r}." for line, text, why in refused[:20]]
    if len(refused) > len(notes):
        notes.append(f"Lines refused in all, each in raw/rejects: {len(refused):,}.")
    return Directory(stores, rejects, notes=notes)
