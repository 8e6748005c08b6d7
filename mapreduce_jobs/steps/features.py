"""Have each row's sector extract its features."""

from collections.abc import Mapping, Sequence

import pyarrow as pa

from leafly_crawler.schema.arrays import with_columns
from mapreduce_jobs.sectors.common.sector import Sector
from mapreduce_jobs.sectors.common.words import Words
from mapreduce_jobs.sectors.known import DEFAULT, SECTORS
from mapreduce_jobs.steps.row_sectors import rejoined, sector_names, split_by_sector


def add_features(listings: pa.Table, words: Mapping[str, Words]) -> tuple[pa.Table, pa.Table]:
    """The listings with every sector's columns, null in other sectors' rows, and the evidence for each value."""
    listings = with_columns(listings, {"sector": sector_names(listings)})
    results = [sector.rules().add_features(rows, words[sector.name]) for sector, rows in split_by_sector(listings)]
    products = rejoined(listings, [rows for rows, _ in results])
    types = {column.name: column.type for sector in SECTORS for column in sector.columns}
    present = set(products.column_names)
    absent = {name: pa.nulls(len(products), kind) for name, kind in types.items() if name not in present}
    return with_columns(products, absent), pa.concat_tables([evidence for _, evidence in results])


def load_usual_rules() -> None:
    DEFAULT.rules()


def rules_version(sectors: Sequence[Sector]) -> str:
    return "+".join(sector.rules().version for sector in sectors)
