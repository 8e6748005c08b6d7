"""What a whole column's cells say about how to read them."""

import re
from collections import Counter
from dataclasses import dataclass, field

import pyarrow as pa
import pyarrow.compute as pc

from leafly_crawler.importing.tables.cells import DATE, PARSERS
from leafly_crawler.importing.tables.columns import Field
from leafly_crawler.importing.tables.figures import Readings, plainly
from leafly_crawler.importing.tables.staging import Staged
from leafly_crawler.schema.columns import NUMBER, TEXT

MOST_FIGURES = 2**16

_BARE = re.compile(r"[\d.,]+")


@dataclass
class Survey:
    conventions: set[str] = field(default_factory=set)  # those that some cell cannot be read without
    ambiguous: Counter[str] = field(default_factory=Counter)
    unread: Counter[str] = field(default_factory=Counter)
    ranges: Counter[str] = field(default_factory=Counter)
    beside: set[str] = field(default_factory=set)  # the other columns that its cells speak of
    bare: Counter[float] = field(default_factory=Counter)  # the figures that stand with no unit or sign

    def add(self, text: str, count: int, readings: Readings) -> None:
        self.beside.update(column for column, _ in readings.beside)
        if not readings.has_value:
            _tally(self.ranges if readings.beside else self.unread, text, count)
        elif readings.ambiguous:
            _tally(self.ambiguous, text, count)
        elif readings.american != readings.european:
            self.conventions.add("european" if readings.american is None else "american")
        if isinstance(figure := readings.only, float) and _BARE.fullmatch(text):
            self.add_bare(figure, count)

    def add_bare(self, figure: float, count: int) -> None:
        if figure in self.bare or len(self.bare) < MOST_FIGURES:
            self.bare[figure] += count


def _tally(examples: Counter[str], text: str, count: int) -> None:
    """Count under the first example, so that memory stays flat."""
    examples[next(iter(examples), text[:40])] += count


def _size(text: str) -> Readings:
    if _BARE.fullmatch(text):
        return plainly(PARSERS["quantity"](text).american or text)
    return Readings() if re.match(DATE, text) else plainly(text)


def surveys(staged: Staged) -> dict[Field, Survey]:
    """Of the sizes, and of every column that has a type."""
    parsers = PARSERS | {"size": _size}
    wanted = [f for f, kind in staged.types.items() if f.column in parsers and kind in (TEXT, NUMBER)]
    counts = {each: Counter[str | float]() for each in wanted}
    found = {each: Survey() for each in wanted}

    def take(each: Field) -> None:
        for value, count in counts[each].items():
            if isinstance(value, str):
                found[each].add(value, count, parsers[each.column or ""](value))
            else:
                found[each].add_bare(value, count)
        counts[each].clear()

    for cells in staged.batches(wanted) if wanted else ():
        for each, values in cells.items():
            distinct, numbers = map(pa.Array.to_pylist, pc.value_counts(values.drop_null()).flatten())
            counts[each].update(dict(zip(distinct, numbers, strict=True)))
            if len(counts[each]) > MOST_FIGURES:
                take(each)
    for each in wanted:
        take(each)
    return found
