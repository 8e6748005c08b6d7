"""The data dictionary, from the declared columns: python -m leafly_crawler.publish.dictionary"""

import pyarrow as pa

from leafly_crawler.publish.results import RUN_TABLES
from leafly_crawler.schema.changes import CHANGES, PRICE_INDEX
from leafly_crawler.schema.columns import COUNT, NUMBER, TEXT, TIME, YES_NO, Column, Table
from leafly_crawler.schema.panel import PANEL_TABLES
from mapreduce_jobs.api import DUPLICATES, FLAGS

TYPE_NAMES = {TEXT: "text", NUMBER: "number", COUNT: "integer", YES_NO: "true/false", TIME: "time, UTC"}

INTRODUCTION = """\
# Data dictionary

This page lists every table and column. A null means that the source did not state the value, and never means zero.
`make docs` writes the page from the columns' declarations in the code.
"""


def dictionary() -> str:
    flags = [f"| `{flag}` | {meaning} |" for flag, meaning in FLAGS.items()]
    folders = {
        "A run's `tables/`": RUN_TABLES.values(),
        "The folder of `leafly compare`": [CHANGES, PRICE_INDEX],
        "The folder of `leafly panel`": PANEL_TABLES.values(),
    }
    sections = [INTRODUCTION]
    for title, tables in folders.items():
        described: dict[Column, str] = {}
        sections += [f"## {title}\n", *(_section(table, described) for table in tables)]
    return "\n".join([*sections, "## Flags", "", "| flag | meaning |", "|---|---|", *flags, ""])


def _section(table: Table, described: dict[Column, str]) -> str:
    """A column that an earlier table has is only named. `described` holds each column's first table."""
    lines = [f"### {table.name}", "", table.meaning, ""]
    if table is DUPLICATES:
        return "\n".join([*lines, f"Its columns are those of products, up to `{table.names[-1]}`.", ""])
    for earlier in dict.fromkeys(described[column] for column in table.columns if column in described):
        names = ", ".join(f"`{column.name}`" for column in table.columns if described.get(column) == earlier)
        lines += [f"As in {earlier}: {names}.", ""]
    if new := [column for column in table.columns if column not in described]:
        lines += ["| column | type | unit | meaning |", "|---|---|---|---|", *map(_row, new), ""]
    described.update(dict.fromkeys(new, table.name))
    return "\n".join(lines)


def _row(column: Column) -> str:
    kind = "list" if pa.types.is_list(column.type) else TYPE_NAMES.get(column.type, "date")
    meaning = column.meaning.replace("|", r"\|")
    return f"| `{column.name}` | {kind} | {column.unit} | {meaning} |"


if __name__ == "__main__":
    print(dictionary(), end="")
