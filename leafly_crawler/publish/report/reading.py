"""Read a run's products once, into the samples and tallies that the page rests on."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from leafly_crawler.schema.arrays import with_columns
from leafly_crawler.storage.run import Run
from mapreduce_jobs.sectors.common.columns import ACCESSORY
from mapreduce_jobs.sectors.common.countries import COUNTRY_SIGNS, Countries
from mapreduce_jobs.sectors.common.sector import Sector
from mapreduce_jobs.steps.by_sector import split_by_sector
from mapreduce_jobs.steps.products import PRODUCTS
from mapreduce_jobs.steps.summaries.observations import observe

BATCH_ROWS = 65_536
STRAYS = 0.01  # a sector with a smaller share of the listings gets its figures, but no headline
# No summary reads the columns whose names begin so, and they are half of the table.
_UNUSED = (
    "strain_",
    "deal_",
    "image_",
    "source_",
    "match_",
    "cb",
    "filled_from",
    "category",
    "subcategory",
    "sale_price_per",
)
_USED = replace(PRODUCTS, columns=tuple(c for c in PRODUCTS.columns if not c.name.startswith(_UNUSED)))


@dataclass
class Products:
    # By sector, and by whether the rows are set apart for having no store.
    observed: dict[tuple[Sector, bool], pa.Table] = field(default_factory=dict)
    rows: int = 0
    accessories: int = 0
    sectors: list[Sector] = field(default_factory=list)
    platforms: Counter[str] = field(default_factory=Counter)
    currencies: Counter[str | None] = field(default_factory=Counter)  # of the rows that have a price
    countries: Countries = field(default_factory=Countries)
    states: set[str] = field(default_factory=set)
    listings_at: Counter[str | None] = field(default_factory=Counter)
    flagged: pa.Table | None = None  # a row for each flag of a listing

    @property
    def main_sectors(self) -> list[str]:
        """Those that the page's title and headlines speak of."""
        rows = {s.name: sum(len(own) for (of, _), own in self.observed.items() if of is s) for s in self.sectors}
        return [name for name, n in rows.items() if n >= STRAYS * sum(rows.values())]

    @property
    def set_apart(self) -> int:
        return sum(len(rows) for (_, is_apart), rows in self.observed.items() if is_apart)


def read_products(run: Run) -> Products:
    stored = run.open(PRODUCTS)
    found, flagged = Products(countries=Countries.among(stored.batches(COUNTRY_SIGNS, BATCH_ROWS))), []
    parts: dict[Sector, list[pa.Table]] = defaultdict(list)
    for rows in stored.batches(_USED.names, BATCH_ROWS):
        rows = _USED.conform(rows).append_column("row", pa.array(np.arange(len(rows)) + found.rows))
        found.rows += len(rows)
        found.platforms.update(_tally(rows["platform"].drop_null()))
        found.currencies.update(_tally(rows["currency"].filter(rows["price"].is_valid())))
        found.listings_at.update(_tally(pc.coalesce(rows["dispensary_id"], rows["dispensary_name"])))
        found.states.update(_tally(rows["state"].drop_null()))
        flags = rows["flags"]
        flagged.append(
            pa.table({"row": rows["row"].take(pc.list_parent_indices(flags)), "flag": pc.list_flatten(flags)})
        )
        for sector, own in split_by_sector(rows):
            parts[sector].append(_observed(own, sector, found.countries))
    has_stores = any(store is not None for store in found.listings_at)
    for sector in sorted(parts, key=lambda sector: -sum(map(len, parts[sector]))):
        rows = pa.concat_tables(parts[sector]).combine_chunks()
        samples = {False: rows}
        if has_stores and rows["store"].null_count:
            samples = {False: rows.filter(rows["store"].is_valid()), True: rows.filter(rows["store"].is_null())}
        found.sectors.append(sector)
        found.observed |= {(sector, is_apart): sample for is_apart, sample in samples.items() if len(sample)}
    found.accessories = found.rows - sum(map(len, found.observed.values()))
    found.flagged = pa.concat_tables(flagged) if flagged else None
    return found


def _observed(products: pa.Table, sector: Sector, countries: Countries) -> pa.Table:
    kept = products.select(["row", "flags"]).filter(pc.not_equal(sector.measures.form(products), ACCESSORY))
    flags = pc.binary_join(kept["flags"], " ")
    added = {"row": kept["row"], "flags": pc.if_else(pc.equal(flags, ""), None, flags)}
    observed = observe(products, sector.measures, countries)
    return with_columns(observed.drop_columns(["name", "dispensary_name", "city"]), added)


def _tally(values: pa.ChunkedArray) -> dict[str, int]:
    return {each["values"]: each["counts"] for each in pc.value_counts(values).to_pylist()}
