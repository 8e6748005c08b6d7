import pyarrow as pa

from leafly_crawler.schema.listings import LISTINGS
from leafly_crawler.storage.run import Run
from tests.support import write_manifest, write_table


def listings(*rows):
    """A raw table; a row without a listing_id gets its number."""
    return pa.Table.from_pylist([{"listing_id": str(n)} | row for n, row in enumerate(rows)], LISTINGS.arrow)


def raw_run(folder, *parts, **manifest):
    """A run whose raw/ holds these tables as parts."""
    run = Run(folder)
    for number, part in enumerate(parts):
        write_table(run, run.raw_products / f"part-{number}.parquet", part)
    write_manifest(run, counts={"rows_fetched": sum(map(len, parts))}, **manifest)
    return run


def table_bytes(folder):
    return {path.name: path.read_bytes() for path in folder.glob("[!.]*")}
