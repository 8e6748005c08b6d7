"""Codes that stand for a store's words in what is shared. Without the run's key, no guess can be tested against one."""

import secrets
from hashlib import blake2b

import pyarrow as pa

from leafly_crawler.errors import InputError
from leafly_crawler.schema.arrays import map_distinct
from leafly_crawler.schema.sharing import Shown
from leafly_crawler.storage.folder import Folder

KEY_FILE = "sharing.key"
PREFIX = "coded_"
_KEY_BYTES = 32


class Codes:
    """The key is made at a run's first sharing and then kept, so that all its exports and reports agree."""

    def __init__(self, folder: Folder) -> None:
        path = folder.path / KEY_FILE
        if not path.exists():
            _make_key(folder)
        if len(key := path.read_bytes().strip()) != 2 * _KEY_BYTES:
            raise InputError(f"{path} is damaged. Restore it, or delete it to share the run under new codes.")
        self._key = key

    def of(self, text: str) -> str:
        return PREFIX + blake2b(text.encode(), key=self._key, digest_size=10).hexdigest()

    def unless(self, shown: Shown, values: pa.Array | pa.ChunkedArray) -> pa.Array:
        return map_distinct(values, lambda text: text if shown.fullmatch(text) else self.of(text))


def _make_key(folder: Folder) -> None:
    path = folder.path / KEY_FILE
    with folder.locked("sharing"):
        if not path.exists():
            with folder.replacing(path) as draft:
                draft.write_text(secrets.token_hex(_KEY_BYTES) + "\n", encoding="ascii")
