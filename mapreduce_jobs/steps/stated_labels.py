"""Which labels the built-in word lists know, so that an import can say what the rules will read."""

from collections import Counter
from collections.abc import Iterable
from functools import cache

import pyarrow as pa

from leafly_crawler.schema.attributes import written
from mapreduce_jobs.sectors.common.facts import read_facts
from mapreduce_jobs.sectors.common.words import LABELS, Words
from mapreduce_jobs.sectors.known import sector_named
from mapreduce_jobs.steps.row_sectors import survey_stores, with_sectors


def commonest_sector(rows: pa.Table) -> str:
    usual = survey_stores(lambda columns: [rows.select(columns)]).sectors
    sectors: Counter[str] = Counter(with_sectors(rows, usual)["sector"].to_pylist())
    return sectors.most_common(1)[0][0]


def known_labels(sector: str, labels: Iterable[str]) -> list[str]:
    return [fact.label for fact in read_facts(written((label, "stated") for label in labels), _words(sector))]


def stated_columns(sector: str) -> list[str]:
    """The extracted columns that a fact can state by their own names."""
    return known_labels(sector, (column.name for column in sector_named(sector).columns))


@cache
def _words(sector: str) -> Words:
    """Only the labels, as the other lists are slow to load."""
    lists = sector_named(sector).word_lists
    return Words({LABELS: lists.texts()[LABELS]}, lists.fixed_classes)
