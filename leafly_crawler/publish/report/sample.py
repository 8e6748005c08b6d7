"""How far to trust a run: what became of its stores and rows, and how full its columns are."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from leafly_crawler.publish.report import charts
from leafly_crawler.storage.run import Manifest, Run
from mapreduce_jobs.sectors.cannabis.columns import DOSED
from mapreduce_jobs.sectors.cannabis.measures import INHALED_APART, thc_percent
from mapreduce_jobs.steps.summaries.observations import analysis_form, has_real_price

_GIVEN = {"Store": "dispensary_id", "Brand": "brand", "Description": "description", "Strain type": "strain_type"}
_READ = ("form", "is_infused", "flags", "price", "net_g", "thc_pct", "thc_basis", "total_thc_pct", "thc_mg_package")


class Step(NamedTuple):
    """A line of a sample-flow table: a total, or a part that leaves it."""

    label: str
    n: int
    is_total: bool = False


@dataclass
class Coverage:
    filled: Counter[str] = field(default_factory=Counter)
    applicable: Counter[str] = field(default_factory=Counter)
    accessories: int = 0
    stores: set[str] = field(default_factory=set)

    @property
    def chart(self) -> charts.Rows | None:
        names = [name for name, n in self.applicable.items() if n]
        if not names:
            return None
        rates = charts.shares(names, [self.filled[name] for name in names], [self.applicable[name] for name in names])
        return charts.Rows(rates.marks, charts.Axis(100, "{}%"))


def store_flow(stores: pd.DataFrame, manifest: Manifest) -> list[Step]:
    """From the dispensaries table and not the manifest's counts, which run ahead of it while a crawl goes on."""
    if manifest.get("kind") == "import":
        return []
    n = Counter(stores["menu_status"].fillna("pending"))
    return [
        Step("Stores listed", len(stores), True),
        Step("without a menu", n["no_menu"]),
        Step("gone from the site", n["gone"]),
        Step("Stores with a menu", len(stores) - n["no_menu"] - n["gone"], True),
        Step("read in part", n["incomplete"]),
        Step("failed", n["failed"]),
        Step("not yet read", n["pending"]),
        Step("Stores with a whole menu", n["complete"], True),
    ]


def row_flow(manifest: Manifest) -> list[Step]:
    process = manifest["process"]
    return [
        Step("Rows read" if manifest.get("kind") == "import" else "Rows fetched", process["rows_in"], True),
        Step("rejected", process["rejected"]),
        Step("duplicates", process["duplicates"]),
        Step("Rows analysed", process["rows_out"], True),
    ]


def coverage(run: Run) -> Coverage:
    found = Coverage()
    for batch in pq.ParquetFile(run.table("products")).iter_batches(columns=[*_READ, *_GIVEN.values()]):
        everything = pa.table(batch)
        rows = everything.filter(pc.not_equal(analysis_form(everything), "accessory"))
        found.accessories += len(everything) - len(rows)
        found.stores.update(pc.unique(everything["dispensary_id"]).to_pylist())
        inhaled, dosed = (pc.is_in(rows["form"], pa.array(forms)) for forms in (INHALED_APART, DOSED))
        filled = {
            "Price": has_real_price(rows),
            "Weight (inhaled)": rows["net_g"].filter(inhaled).is_valid(),
            "THC % (inhaled)": thc_percent(rows).filter(inhaled).is_valid(),
            "THC mg (dosed)": rows["thc_mg_package"].filter(dosed).is_valid(),
        } | {name: rows[column].is_valid() for name, column in _GIVEN.items()}
        for name, is_filled in filled.items():
            found.filled[name] += pc.sum(is_filled, min_count=0).as_py()
            found.applicable[name] += len(is_filled)
    return found
