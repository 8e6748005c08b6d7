"""A Stata 14+ data file (format 118 of `help dta`), with variable labels and long texts whole.

It is written a batch at a time. pandas and ReadStat need the whole table in memory, and are six times as slow.
"""

import hashlib
import re
import shutil
import struct
import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, count
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from leafly_crawler.publish.exports.flat import FlatTable, type_name
from leafly_crawler.schema.columns import COUNT, NUMBER, TEXT, Column

NAME_CHARACTERS = 32
LABEL_CHARACTERS = 80
FIXED_TEXT_BYTES = 100  # longer texts are strL, which Stata stores once but cannot merge on
FIXED_ID_BYTES = 2045
EXACT_INTEGERS = 2**53
DAYS_FROM_1960_TO_1970 = 3653

_RESERVED = re.compile(
    r"\d.*|_(all|b|coef|cons|n|N|pi|pred|rc|se|skip)?|byte|double|float|i[fn]|int|long|str(L|\d+)|using|with"
)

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


def stata_names(names: list[str]) -> list[str]:
    """Distinct names that Stata allows."""
    chosen: dict[str, None] = {}
    for name in names:
        stem = re.sub(r"\W+", "_", name, flags=re.ASCII)
        stem = f"v_{stem}" if _RESERVED.fullmatch(stem) else stem
        suffixes = chain([""], (f"_{n}" for n in count(2)))
        candidates = (stem[: NAME_CHARACTERS - len(suffix)] + suffix for suffix in suffixes)
        chosen[next(candidate for candidate in candidates if candidate not in chosen)] = None
    return list(chosen)


def write_dta(flat: FlatTable, path: Path) -> list[str]:
    columns, sizes = flat.table.columns, [0.0] * len(flat.table.columns)
    for arrays in flat.batches():
        sizes = list(map(max, sizes, map(_size, arrays)))
    variables = list(map(_variable, stata_names(flat.table.names), columns, sizes))

    def batches() -> Iterator[list[pa.Array]]:
        return (list(map(_storable, arrays, variables)) for arrays in flat.batches())

    _write_dataset(path, _shortened(flat.table.meaning, LABEL_CHARACTERS), variables, flat.rows, batches())
    too_large = [column.name for column, size in zip(columns, sizes, strict=True) if size > LARGEST[DOUBLE]]
    return [f"{path.name}: values of {name} that are too large for Stata are missing." for name in too_large]


def _size(values: pa.Array) -> float:
    """The longest text in bytes, or the largest number."""
    if values.type == TEXT:
        return float(pc.max(pc.binary_length(values)).as_py() or 0)
    if type_name(values.type) in ("integer", "number"):
        return float(pc.max(pc.abs(values.cast(NUMBER, safe=False))).as_py() or 0)
    return 0


def _variable(name: str, column: Column, size: float) -> Variable:
    match type_name(column.type):
        case "string":
            fits = size <= (FIXED_ID_BYTES if name.endswith("_id") else FIXED_TEXT_BYTES)
            storage = max(1, int(size)) if fits else LONG_TEXT
            display = f"%-{min(max(9, int(size)), 40)}s"
        case "integer" if size >= EXACT_INTEGERS:
            storage, display = 20, "%20s"
        case "integer":
            storage = LONG if size <= LARGEST[LONG] else DOUBLE
            display = "%16.0g"
        case kind:
            storage = BYTE if kind == "boolean" else DOUBLE
            display = {"boolean": "%8.0g", "date": "%td", "datetime": "%tc"}.get(kind, "%10.0g")
    unit = f" ({column.unit})" if column.unit else ""
    label = _shortened(column.meaning.removesuffix("."), LABEL_CHARACTERS - len(unit)) + unit
    return Variable(name, storage, display, label)


def _shortened(text: str, characters: int) -> str:
    return textwrap.shorten(text, characters, placeholder="...")


def _storable(values: pa.Array, variable: Variable) -> pa.Array:
    if variable.storage not in LARGEST:
        return pc.replace_substring(values.cast(TEXT).fill_null(""), "\0", " ")
    if variable.display == "%tc":
        milliseconds = values.cast(pa.timestamp("ms"), safe=False).cast(COUNT)
        return pc.add(milliseconds, DAYS_FROM_1960_TO_1970 * 86_400_000)
    if variable.display == "%td":
        return pc.add(values.cast(pa.date32()).cast(pa.int32()), DAYS_FROM_1960_TO_1970)
    numbers = values.cast(NUMBER)
    return pc.if_else(pc.less_equal(pc.abs(numbers), LARGEST[DOUBLE]), numbers, None)


def _write_dataset(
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
