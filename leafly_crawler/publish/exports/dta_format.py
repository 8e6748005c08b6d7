"""Stata's file format 118 (`help dta`), written a batch at a time.

pandas and ReadStat both need the whole table in memory and take it cell by cell, which is several times slower.
"""

import hashlib
import shutil
import struct
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

# A variable's storage is one of these codes, or the width of a fixed text.
BYTE, LONG, DOUBLE, LONG_TEXT = 65530, 65528, 65526, 32768
LARGEST = {BYTE: 100, LONG: 2_147_483_620, DOUBLE: float(np.nextafter(2.0**1023, 0))}

_MISSING = {BYTE: 101, LONG: 2_147_483_621, DOUBLE: 2.0**1023}
_CELLS = {BYTE: "i1", LONG: "<i4", DOUBLE: "<f8", LONG_TEXT: "<u8"}


@dataclass(frozen=True)
class Variable:
    name: str
    storage: int
    display: str  # such as %tc
    label: str


def write_dataset(
    path: Path, label: str, variables: list[Variable], rows: int, batches: Iterable[list[pa.Array]]
) -> None:
    """Each batch has an array a variable: text without nulls, or numbers within `LARGEST`."""
    record = np.dtype([(v.name, _CELLS.get(v.storage, f"S{v.storage}")) for v in variables])
    with path.open("wb") as file, TemporaryFile(dir=path.parent) as spilled:
        file.write(_header(label, len(variables), rows))
        starts = [0]

        def section(tag: str, chunks: Iterable[bytes]) -> None:
            starts.append(file.tell())
            file.write(f"<{tag}>".encode())
            file.writelines(chunks)
            if tag == "strls":
                spilled.seek(0)
                shutil.copyfileobj(spilled, file)
            file.write(f"</{tag}>".encode())

        long_texts = _LongTexts(spilled)
        section("map", [bytes(14 * 8)])
        section("variable_types", (struct.pack("<H", v.storage) for v in variables))
        section("varnames", (v.name.encode().ljust(129, b"\0") for v in variables))
        section("sortlist", [bytes(2 * len(variables) + 2)])
        section("formats", (v.display.encode().ljust(57, b"\0") for v in variables))
        section("value_label_names", [bytes(129 * len(variables))])
        section("variable_labels", (v.label.encode().ljust(321, b"\0") for v in variables))
        section("characteristics", [])
        section("data", (_records(arrays, variables, record, long_texts) for arrays in batches))
        section("strls", [])
        section("value_labels", [])
        starts.append(file.tell())
        file.write(b"</stata_dta>")
        starts.append(file.tell())
        file.seek(starts[1] + len("<map>"))
        file.write(struct.pack("<14Q", *starts))


def _header(label: str, variables: int, rows: int) -> bytes:
    return b"".join(
        [
            b"<stata_dta><header><release>118</release><byteorder>LSF</byteorder>",
            b"<K>%b</K><N>%b</N>" % (struct.pack("<H", variables), struct.pack("<Q", rows)),
            b"<label>%b%b</label>" % (struct.pack("<H", len(label.encode())), label.encode()),
            b"<timestamp>\0</timestamp></header>",
        ]
    )


class _LongTexts:
    """Each distinct text is stored once, after the rows. A cell names the variable and row that first held it."""

    def __init__(self, spilled: IO[bytes]) -> None:
        self._spilled, self._rows_done = spilled, 0
        self._cells: dict[bytes, int] = {}  # by the text's digest
        self._new: list[tuple[int, int, bytes]] = []

    def cells(self, texts: pa.Array, variable: int) -> np.ndarray[Any, Any]:
        encoded = texts.cast(pa.binary()).dictionary_encode()
        first_rows = np.unique(encoded.indices, return_index=True)[1] + self._rows_done + 1
        cells = []
        for text, row in zip(encoded.dictionary.to_pylist(), first_rows.tolist(), strict=True):
            key = hashlib.sha256(b"%d %b" % (variable, text)).digest()
            if text and key not in self._cells:
                self._cells[key] = row << 16 | variable
                self._new.append((row, variable, text))
            cells.append(self._cells.get(key, 0))
        return np.array(cells, "<u8").take(np.asarray(encoded.indices))

    def end_batch(self, rows: int) -> None:
        for row, variable, text in sorted(self._new):  # Stata needs them in the order of their cells
            self._spilled.write(b"GSO%b%b\0" % (struct.pack("<IQBI", variable, row, 130, len(text) + 1), text))
        self._new, self._rows_done = [], self._rows_done + rows


def _records(arrays: list[pa.Array], variables: list[Variable], record: np.dtype[Any], long_texts: _LongTexts) -> bytes:
    records = np.zeros(len(arrays[0]), record)
    for number, (values, variable) in enumerate(zip(arrays, variables, strict=True), 1):
        if variable.storage in _MISSING:
            records[variable.name] = pc.fill_null(values.cast(pa.float64()), _MISSING[variable.storage])
        elif variable.storage == LONG_TEXT:
            records[variable.name] = long_texts.cells(values, number)
        else:
            encoded = values.cast(pa.binary()).dictionary_encode()
            records[variable.name] = np.array(encoded.dictionary.to_pylist(), record[variable.name])[encoded.indices]
    long_texts.end_batch(len(records))
    return records.tobytes()
