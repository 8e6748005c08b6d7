"""One column's cells as typed arrays. A column repeats itself, so each distinct text is parsed once."""

from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from leafly_crawler.importing.tables.cells import PARSERS
from leafly_crawler.importing.tables.columns import TYPES, Columns
from leafly_crawler.importing.tables.figures import Readings
from leafly_crawler.schema.columns import TEXT

MOST_REMEMBERED = 2**14


class CellReader:
    def __init__(self, column: str, beside: set[str], convention: str | None) -> None:
        self._column, self._beside, self._is_european = column, sorted(beside - {column}), convention == "european"
        self._forget()

    def read(self, cells: pa.Array) -> Columns:
        """The column's values, and what its cells say of other columns."""
        if len(self._texts) > MOST_REMEMBERED:
            self._forget()
        distinct = cells.dictionary_encode()
        self._learn(distinct.dictionary.filter(pc.invert(pc.is_in(distinct.dictionary, self._texts))))
        places = pc.index_in(distinct.dictionary, self._texts).take(distinct.indices)
        return {name: values.take(places) for name, values in self._values.items()}

    def _forget(self) -> None:
        self._texts = pa.nulls(0, TEXT)
        self._values = {name: pa.nulls(0, TYPES[name]) for name in (self._column, *self._beside)}

    def _learn(self, texts: pa.Array) -> None:
        readings = list(map(PARSERS[self._column], texts.to_pylist()))
        new = {other: [dict(cell.beside).get(other) for cell in readings] for other in self._beside}
        for name, values in (new | {self._column: list(map(self._choose, readings))}).items():
            self._values[name] = pa.concat_arrays([self._values[name], pa.array(values, TYPES[name])])
        self._texts = pa.concat_arrays([self._texts, texts])

    def _choose(self, readings: Readings) -> Any:
        if readings.american is None or (self._is_european and readings.ambiguous):
            return readings.european
        return readings.american
