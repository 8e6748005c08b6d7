"""A table without the stores' own words, which a researcher may have no right to pass on."""

from dataclasses import replace
from functools import partial

import pyarrow as pa

from leafly_crawler.publish.codes import PREFIX, Codes
from leafly_crawler.publish.exports.flat import FlatTable, flat_values
from leafly_crawler.schema.sharing import AS_IS, Shown

_CODED = f"A value that begins with {PREFIX} stands for text that is not shared."


def without_stores_text(flat: FlatTable, codes: Codes) -> FlatTable:
    """A user's own columns of text have no declaration, and so they go too."""
    columns, derived = [], dict(flat.derived)
    for column in flat.table.columns:
        if column.shared and column.shared != AS_IS:
            derived[column.name] = (column.name, partial(_coded, codes, column.shared))
            columns.append(replace(column, meaning=f"{column.meaning} {_CODED}"))
        elif column.is_shared:
            columns.append(column)
    return replace(flat, table=replace(flat.table, columns=tuple(columns)), derived=derived)


def _coded(codes: Codes, shown: Shown, values: pa.Array) -> pa.Array:
    return codes.unless(shown, flat_values(values))
