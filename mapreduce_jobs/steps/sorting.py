"""The one order of a table's rows and columns, whatever order they were computed in."""

import pyarrow as pa
import pyarrow.compute as pc

from leafly_crawler.schema.arrays import distinct, taken
from mapreduce_jobs.steps.tables import TABLES


def finished(name: str, rows: pa.Table) -> pa.Table:
    """The table in its declared types, sorted by its key, or by every column if it has none."""
    table = TABLES[name]
    if name == "evidence":  # a listing's evidence is made together, in a fixed order that a stable sort keeps
        ids, positions = distinct(rows["listing_id"])
        order = pc.rank(ids).to_numpy()[positions].argsort(kind="stable")
        return table.conform(rows.take(order))
    rows = table.conform(rows, fill=name != "products")
    return taken(rows, content_order(rows.select(table.key) if table.key else rows))


def content_order(rows: pa.Table, direction: str = "ascending") -> pa.Array:
    """Row numbers in the order of the first column, then the second, and so on."""
    sortable = {
        str(number): pa.array(map(str, column.to_pylist()), pa.string()) if pa.types.is_nested(column.type) else column
        for number, column in enumerate(rows.columns)
    }
    return pc.sort_indices(pa.table(sortable), [(name, direction) for name in sortable])
