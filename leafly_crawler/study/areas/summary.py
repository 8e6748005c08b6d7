"""The summary by area, made by the code of the other summaries so that its statistics are theirs."""

from collections import defaultdict
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from leafly_crawler.schema.arrays import with_columns
from leafly_crawler.study.areas.tables import BY_AREA
from mapreduce_jobs.sectors.common.countries import COUNTRY_SIGNS, Countries
from mapreduce_jobs.sectors.known import sector_named
from mapreduce_jobs.steps.by_sector import split_by_sector
from mapreduce_jobs.steps.summaries.measures import describe, measured_columns
from mapreduce_jobs.steps.summaries.observations import observe

BATCH_ROWS = 20_000


def summarise_by_area(products: Path, stores: pa.Table) -> pa.Table:
    """`stores` has `dispensary_id` and the area's columns."""
    placed = stores.filter(stores["area_id"].is_valid())
    observed: dict[str, list[pa.Table]] = defaultdict(list)
    file = pq.ParquetFile(products, pre_buffer=False)
    countries = Countries.among(map(pa.table, file.iter_batches(BATCH_ROWS, columns=COUNTRY_SIGNS)))
    for batch in file.iter_batches(BATCH_ROWS):
        for sector, own in split_by_sector(pa.table(batch)):
            rows = observe(own, sector.measures, countries)
            store = pc.index_in(rows["dispensary_id"], placed["dispensary_id"].combine_chunks())
            areas = {name: placed[name].take(store) for name in ("area_id", "area_name")}
            if store.null_count < len(store):
                rows = with_columns(rows.select(measured_columns(sector.measures)), areas)
                observed[sector.name].append(rows.filter(store.is_valid()))
    summaries = [BY_AREA.arrow.empty_table()]
    for name, parts in observed.items():
        summary = describe(pa.concat_tables(parts), BY_AREA, sector_named(name).measures)
        summaries.append(with_columns(summary, {"sector": pa.repeat(name, len(summary))}))
    return pa.concat_tables(summaries).sort_by([(name, "ascending") for name in BY_AREA.key])
