"""The period that each dated row falls in. A visit to a store is never split, even if it runs past midnight."""

from datetime import datetime
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from leafly_crawler.schema.arrays import distinct_rows
from leafly_crawler.schema.columns import TIME

# A store's rows with no longer pause between them are one visit, which belongs to the period in which it began.
LONGEST_PAUSE = pd.Timedelta(minutes=30)
LONGEST_VISIT = pd.Timedelta(hours=12)


class Visits:
    def __init__(self, parts: list[Path], by: str) -> None:
        self._by = by
        minutes, visit = _visits(parts)
        began, ended = (minutes.groupby(visit)["time"].transform(end) for end in ("min", "max"))
        start = pa.array(began.where(ended - began <= LONGEST_VISIT, minutes["time"]), TIME)
        self._minutes = minutes.assign(period=pc.floor_temporal(start, unit=by).to_pandas().array)
        self.periods: list[datetime] = [start.to_pydatetime() for start in sorted(self._minutes["period"].unique())]

    def period_of(self, rows: pa.Table) -> np.ndarray:
        """Each row's place in `periods`, or -1."""
        minutes = _minutes(rows)
        of_visit = minutes.to_pandas().merge(self._minutes, how="left", on=["store", "time"])["period"]
        period = pc.coalesce(pa.array(of_visit, TIME), pc.floor_temporal(minutes["time"], unit=self._by))
        return np.asarray(pc.index_in(period, pa.array(self.periods, TIME)).fill_null(-1).to_numpy())

    def periods_spanned(self) -> int:
        step = {"day": "D", "week": "7D", "month": "MS"}[self._by]
        return len(pd.date_range(self.periods[0], self.periods[-1], freq=step))


def visit_lengths(parts: list[Path]) -> list[tuple[str | None, int]]:
    """The store of each visit, and its number of rows."""
    if not parts:
        return []
    minutes, visit = _visits(parts)
    visits = minutes.groupby(visit).agg(store=("store", "first"), rows=("rows", "sum"))
    return [(store or None, rows) for store, rows in zip(visits["store"], visits["rows"], strict=True)]


def _visits(parts: list[Path]) -> tuple[pd.DataFrame, "pd.Series[int]"]:
    """The rows that each store has in each minute, and the number of that minute's visit."""
    counted = pa.concat_tables(map(_rows_each_minute, parts)).to_pandas()
    minutes = counted.groupby(["store", "time"], as_index=False)["rows"].sum()
    return minutes, (~(minutes.groupby("store")["time"].diff() <= LONGEST_PAUSE)).cumsum()


def _rows_each_minute(part: Path) -> pa.Table:
    minutes, places = distinct_rows(_minutes(pq.read_table(part, columns=["dispensary_id", "fetched_at"])))
    return minutes.append_column("rows", pa.array(np.bincount(places), pa.int64()))


def _minutes(rows: pa.Table) -> pa.Table:
    time = pc.floor_temporal(rows["fetched_at"], unit="minute")
    return pa.table({"store": rows["dispensary_id"].fill_null(""), "time": time})
