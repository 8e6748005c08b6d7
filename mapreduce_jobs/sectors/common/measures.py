"""What the summaries need to know about a sector."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import pyarrow as pa

from leafly_crawler.schema.columns import Table
from mapreduce_jobs.stats.describing import Measure

Attached = Callable[[str], Path | None]  # the user's file for one of Sector.user_tables, if there is one


@dataclass(frozen=True, eq=False)
class Measures:
    """A name here is a key of `values`, or else a column of products."""

    strengths: tuple[Measure, ...] = ()  # counted once a product, however many sizes it is sold in
    unit_prices: tuple[Measure, ...] = ()  # counted once a listing, where the price is a real offer
    # Each is a list of classes or a yes or no (null is not counted), with the forms that are counted.
    prevalence: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    form: Callable[[pa.Table], pa.ChunkedArray] = lambda products: products["form"].fill_null("other")
    values: Callable[[pa.Table], dict[str, pa.ChunkedArray]] = lambda products: {}

    # The sector's own tables. `summarise` gets all the rows of some forms, with `state`, `store`, `product`, the terms
    # of sale, the measures above and `also_reads`. It returns rows for each table, by name.
    tables: tuple[Table, ...] = ()
    also_reads: tuple[str, ...] = ()
    summarise: Callable[[pa.Table, Attached], dict[str, pa.Table]] = lambda rows, attached: {}
