"""The data dictionary, from the declared columns: python -m leafly_crawler.publish.dictionary"""

from leafly_crawler.schema.changes import CHANGES, PRICE_INDEX
from leafly_crawler.schema.columns import COUNT, NUMBER, TEXT, TIME, WORDS, YES_NO, Table
from mapreduce_jobs.sectors.cannabis.columns import FEATURE_FLAGS
from mapreduce_jobs.steps.products import CLEAN_FLAGS
from mapreduce_jobs.steps.tables import DUPLICATES, TABLES

TYPE_NAMES = {TEXT: "text", NUMBER: "number", COUNT: "integer", YES_NO: "true/false", TIME: "time, UTC", WORDS: "list"}

INTRODUCTION = """\
# Data dictionary

Every file of a run's `tables/` folder, then the two of `leafly compare`. Null means not stated, never zero.
`make docs` writes this page from the declarations in `leafly_crawler/schema/`.
"""


def dictionary() -> str:
    flags = [f"| `{flag}` | {meaning} |" for flag, meaning in (CLEAN_FLAGS | FEATURE_FLAGS).items()]
    sections = [INTRODUCTION, *map(_section, [*TABLES.values(), CHANGES, PRICE_INDEX])]
    sections.insert(2, "\n".join(["### Flags", "", "| flag | meaning |", "|---|---|", *flags, ""]))
    return "\n".join(sections)


def _section(table: Table) -> str:
    lines = [f"## {table.name}", "", table.meaning, ""]
    if table is DUPLICATES:
        return "\n".join([*lines, f"Its columns are those of products, up to `{table.names[-1]}`.", ""])
    lines += ["| column | type | unit | meaning |", "|---|---|---|---|"]
    for column in table.columns:
        meaning = column.meaning.replace("|", r"\|")
        lines.append(f"| `{column.name}` | {TYPE_NAMES[column.type]} | {column.unit} | {meaning} |")
    return "\n".join([*lines, ""])


if __name__ == "__main__":
    print(dictionary(), end="")
