"""Delimited text as people save it: any usual separator, a byte-order mark, empty rows, a title above the header."""

import codecs
import csv
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

from leafly_crawler.errors import InputError

HEADER_SEARCH_ROWS = 50
MAX_FIELD_CHARACTERS = 2**26
NO_SEPARATOR = "\x1f"  # for a file of one column, whose commas are part of the text

# What programs write for a missing value.
MISSING = frozenset(
    "null NULL Null None nan NaN NAN NaT <NA> undefined \\N #N/A #n/a #VALUE! #REF! #DIV/0! #NAME? #NUM! #NULL!".split()
)
_ENCODINGS = {
    "cp1252": "Excel's CSV on Windows",
    "mac-roman": "Excel's CSV on a Mac",
    "utf-16": "Excel's Unicode Text",
    "utf-8": "most other programs",
}

Row = tuple[int, list[str]]  # the number of a record's first line, and its cells
IsKnown = Callable[[str], bool]  # whether a cell is the header of a column that the caller wants


def header_key(header: str) -> str:
    """A header without its case, spacing and punctuation: "Product Name " and "product_name" agree."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", header).casefold().replace("%", "percent"))


def find_header(rows: Sequence[Sequence[str]], is_known: IsKnown) -> tuple[int, int]:
    """The position of the first row with the most known headers, and how many it has."""
    counts = [sum(map(is_known, set(row))) for row in rows] or [0]
    return counts.index(max(counts)), max(counts)


def encoding_advice(failed: str) -> str:
    """For a command that has --encoding."""
    with suppress(LookupError):  # read_lines says so
        failed = codecs.lookup(failed).name
    others = [f"--encoding {name} for {use}" for name, use in _ENCODINGS.items() if name != failed]
    return f"Name its encoding: {', '.join(others)}."


def read_lines(path: Path, encoding: str = "utf-8", advice: str = "Save it as UTF-8.", name: str = "") -> Iterator[str]:
    try:
        codec = codecs.lookup(encoding).name
        with path.open(encoding="utf-8-sig" if codec == "utf-8" else codec, newline="") as lines:
            first = lines.readline()
            if "\0" in first:
                raise UnicodeError
            yield first
            yield from lines
    except UnicodeError:
        raise InputError(f"{name or path} is not {encoding.upper()} text. {advice}") from None
    except LookupError:
        raise InputError(f"{encoding} is not a text encoding. Usual ones are utf-8, cp1252 and utf-16.") from None
    except OSError as error:
        raise InputError(f"Cannot read {name or path}: {error.strerror}.") from None


def find_separator(first_lines: Sequence[str], is_known: IsKnown) -> str:
    """The separator that yields the best header or, with no header, the most rows of one width."""

    def merit(separator: str) -> tuple[int, int]:
        rows: list[list[str]] = []
        with suppress(csv.Error):  # read_rows names the line
            rows.extend(csv.reader(first_lines, delimiter=separator, skipinitialspace=True))
        position, known = find_header(rows, is_known)
        if known:
            return known, len(rows[position])
        widths = Counter(len(row) for row in rows if len(row) > 1)
        return 0, max((count * 1000 + width for width, count in widths.items()), default=0)

    is_from_r = any(re.fullmatch(r'"[^"]*"( "[^"]*")+\s*', line) for line in first_lines[:1])
    return max(NO_SEPARATOR + ",;\t|" + " " * is_from_r, key=merit)


def read_rows(lines: Iterable[str], separator: str, path: Path | str) -> Iterator[Row]:
    """Every record that is not empty. A quotation that never closes is refused, as it would swallow later rows."""
    csv.field_size_limit(MAX_FIELD_CHARACTERS)
    latest = ""
    records = csv.reader((latest := line for line in lines), delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        number = records.line_num + 1
        try:
            cells = next(records)
        except StopIteration:
            return
        except csv.Error as error:
            if len(latest) > MAX_FIELD_CHARACTERS:
                raise InputError(
                    f"{path}, line {number}: a cell is over {MAX_FIELD_CHARACTERS:,} characters."
                ) from None
            if records.line_num > number or "expected after" not in str(error):
                raise InputError(f'{path}, line {number}: a cell opens with a " that is not closed.') from None
            # Text goes on after a closing quote, as in: "Blue Dream" 3.5g
            cells = next(csv.reader([latest], delimiter=separator, skipinitialspace=True))
        if cells and (cells[0].strip() or any(map(str.strip, cells))):
            yield number, cells


def split_lines(lines: Iterator[str], is_known: IsKnown, name: Path | str) -> tuple[str, Iterator[Row]]:
    """The separator that the first lines show, and every record."""
    first_lines = list(islice(lines, HEADER_SEARCH_ROWS))
    separator = find_separator(first_lines, is_known)
    return separator, read_rows(chain(first_lines, lines), separator, name)


def read_table(path: Path, is_known: IsKnown) -> tuple[list[str], list[Row]]:
    """A small file's header and the rows below it. Where no header is known, it is empty and all rows are given."""
    rows = list(split_lines(read_lines(path), is_known, path)[1])
    position, known = find_header([cells for _, cells in islice(rows, HEADER_SEARCH_ROWS)], is_known)
    return (rows[position][1], rows[position + 1 :]) if known else ([], rows)
