"""What a table's first rows show of each column."""

import re
from collections.abc import Callable, Iterator
from functools import cache

import pyarrow as pa
import pyarrow.compute as pc

from leafly_crawler.importing.tables.cells import PARSERS
from leafly_crawler.importing.tables.grid import Batch, as_cells
from leafly_crawler.importing.tables.tidying import tidied, unwrapped
from leafly_crawler.importing.tables.vocabulary import COUNTS, MEASURES, is_category, is_size, is_strain_type
from leafly_crawler.schema.columns import TEXT

SAMPLE_ROWS = 400

Test = Callable[[str], object]


class Sample:
    def __init__(self, arrays: list[pa.Array], late: dict[int, pa.Array]) -> None:
        """`late` holds the first cells of the columns that are empty in these rows."""
        self._arrays, self._late = arrays, late
        self.cells = cache(self._cells)

    def _cells(self, position: int) -> list[str | None]:
        """Rows from all over the batch, the same for every column, unless the column is empty in those."""
        values = self._arrays[position]
        spread = values.take(pa.arange(0, len(values), len(values) // SAMPLE_ROWS + 1))
        cells = _plain(spread)
        return cells if any(cells) else _distinct(self._late.get(position, values))

    def watched(self, batches: Iterator[Batch]) -> Iterator[Batch]:
        """The table's further rows, from which `late` is filled."""
        empty = {n for n in range(len(self._arrays)) if n not in self._late and not self.filled(n)}
        for batch in batches:
            for position in [n for n in empty if any(_distinct(batch[1][n]))]:
                self._late[position] = batch[1][position]
                empty.remove(position)
            yield batch

    def filled(self, position: int) -> list[str]:
        return list(filter(None, self.cells(position)))

    def share(self, position: int, test: Test) -> float:
        """Of the filled cells; 0 if there are none."""
        filled = self.filled(position)
        passing = {text for text in set(filled) if test(text)}
        return sum(text in passing for text in filled) / len(filled) if filled else 0


def _distinct(values: pa.Array) -> list[str | None]:
    return _plain(pc.unique(as_cells(values))[:SAMPLE_ROWS])


def _plain(values: pa.Array) -> list[str | None]:
    texts = unwrapped(tidied(as_cells(values), is_ours=True, is_number=True, is_text_file=False))
    return list(texts.cast(TEXT).to_pylist())


def _is_text(text: str) -> bool:
    return (
        bool(re.search(r"[^\W\d_]", text)) and not text.startswith(("{", "[", "http")) and text.lower() not in _TRUTHS
    )


def _is_read_as(column: str) -> Test:
    return lambda text: not PARSERS[column](text).is_empty


def is_bare(text: str) -> bool:
    return bool(re.fullmatch(r"[\d.,/ ]+", text))


_TRUTHS = ("true", "false")

# Whether a cell looks like a value of one of our columns.
LOOKS: dict[str, Test] = (
    {column: _is_read_as(column) for column in PARSERS}
    | dict.fromkeys(("name", "description", "brand", "subcategory", "strain_name", "city", "address"), _is_text)
    | dict.fromkeys(("url", "image_url"), lambda text: text.startswith(("http", "/")))
    | {
        "category": _is_text,
        "dispensary_name": lambda text: _is_text(text) or text.startswith("http"),
        "strain_type": is_strain_type,
        "is_medical": lambda text: _is_read_as("is_medical")(text) or text.lower() == "both",
        "license_number": re.compile(r"\d").search,
        "size": lambda text: is_size(text) or text.lower() in COUNTS,
        "size_unit": lambda text: text.lower().strip(".") in MEASURES or text.lower() in COUNTS,
        "variant": lambda text: not re.fullmatch(r"\d{6,}|[A-D]|control|treatment|[\[{].*", text, re.S),
        "state": lambda text: not re.fullmatch("(in)?active|draft|(un)?published|(en|dis)abled|new|used", text, re.I),
        "kind": is_category,
    }
)
