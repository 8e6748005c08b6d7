"""Cut one import, whose rows were collected on many dates, into a run for each day, week or month."""

import json
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from leafly_crawler.errors import InputError
from leafly_crawler.schema.arrays import distinct_rows
from leafly_crawler.schema.columns import TIME, Table
from leafly_crawler.schema.dispensaries import DISPENSARIES
from leafly_crawler.schema.listings import LISTINGS
from leafly_crawler.schema.rejects import REJECTS
from leafly_crawler.storage.run import Manifest, Run
from leafly_crawler.study.compare.wave import Wave
from leafly_crawler.study.panel.build import MOST_WAVES

# A store's rows with no longer pause between them are one visit, which belongs to the period in which it began.
LONGEST_PAUSE = pd.Timedelta(minutes=30)
LONGEST_VISIT = pd.Timedelta(hours=12)
_LABELS = {"day": "%Y-%m-%d", "week": "week of %Y-%m-%d", "month": "%Y-%m"}
_LOOKS_LIKE_A_DATE = r"^\s*(\d{4}-\d\d?(-\d\d?)?|\d\d?[/.-]\d\d?[/.-]\d{2,4})(\D|$)"


class Cutting:
    def __init__(self, whole: Run, by: str) -> None:
        self._whole, self._by = whole, by
        self._parts = whole.parts(whole.raw_products)
        self._periods = self._periods_of_visits()
        self.periods: list[datetime] = [start.to_pydatetime() for start in sorted(self._periods["period"].unique())]
        if not self.periods:
            raise InputError(f"No row has a collection date, so there are no waves. {self._how_to_date()}")
        if len(self.periods) > MOST_WAVES:
            raise InputError(
                f"The rows fall in {len(self.periods):,} {by}s, and a panel takes up to {MOST_WAVES:,} waves. "
                "Choose a longer period with --by."
            )
        self._undated = REJECTS.arrow.empty_table()
        self._undated_names: set[tuple[str | None, str | None]] = set()

    def waves(self, scratch: Path) -> Iterator[Wave]:
        """Runs that are ready to be processed."""
        parts, stores_of = self._cut(scratch)
        stores = self._raw(self._whole.raw_dispensaries, DISPENSARIES)
        # A row that was set aside may be of any date, so it casts doubt on its listing in every wave.
        names = [{"dispensary_id": store, "record": json.dumps([name])} for store, name in self._undated_names]
        rejects = pa.concat_tables(
            [self._raw(self._whole.raw_rejects, REJECTS), pa.Table.from_pylist(names, REJECTS.arrow)]
        )
        store_periods = self._period_of(stores)
        manifest = {key: value for key, value in self._whole.read_manifest().items() if key != "counts"}
        for number, period in enumerate(self.periods):
            run, label = Run(scratch / f"wave-{number}"), period.strftime(_LABELS[self._by])
            drafts = {run.raw_products / f"part-{n:05}.parquet": path for n, path in enumerate(parts[number])}
            for folder, rows in (
                (run.raw_dispensaries, _stores(stores, store_periods == number, stores_of[number])),
                (run.raw_rejects, rejects),
            ):
                drafts[folder / "part-00000.parquet"] = scratch / f"{folder.name}.parquet"
                pq.write_table(rows, scratch / f"{folder.name}.parquet")
            run.install(drafts)
            run.update_manifest(manifest)
            yield Wave(run, label, period)

    def rejects(self, processed: list[Wave]) -> pa.Table:
        """Every row that is in no wave, once."""
        cleaning = [
            pq.read_table(wave.run.table("rejects"), filters=pc.field("stage") == "clean") for wave in processed
        ]
        return pa.concat_tables([self._raw(self._whole.raw_rejects, REJECTS), self._undated, *cleaning])

    def record(self) -> Manifest:
        found = []
        if self._undated:
            found.append(
                f"Rows without a collection date, which are in no wave: {len(self._undated):,}. See rejects.parquet."
            )
        span = pd.date_range(
            self.periods[0], self.periods[-1], freq={"day": "D", "week": "7D", "month": "MS"}[self._by]
        )
        if gaps := len(span) - len(self.periods):
            found.append(f"The waves are not evenly spaced: {gaps:,} of the {len(span):,} {self._by}s have no rows.")
        return {"by": self._by, "inputs": self._whole.read_manifest(), "cautions": found}

    def _periods_of_visits(self) -> pd.DataFrame:
        columns = ["dispensary_id", "fetched_at"]
        seen = [distinct_rows(_minutes(pq.read_table(part, columns=columns)))[0] for part in self._parts]
        times: pd.DataFrame = (
            pa.concat_tables(seen).to_pandas().dropna().drop_duplicates().sort_values(["store", "time"])
        )
        visit = (~(times.groupby("store")["time"].diff() <= LONGEST_PAUSE)).cumsum()
        began, ended = (times.groupby(visit)["time"].transform(end) for end in ("min", "max"))
        start = pa.array(began.where(ended - began <= LONGEST_VISIT, times["time"]), TIME)
        return times.assign(period=pc.floor_temporal(start, unit=self._by).to_pandas().array)

    def _period_of(self, rows: pa.Table) -> np.ndarray:
        """Each row's place in `periods`, or -1."""
        minutes = _minutes(rows)
        of_visit = minutes.to_pandas().merge(self._periods, how="left", on=["store", "time"])["period"]
        period = pc.coalesce(pa.array(of_visit, TIME), pc.floor_temporal(minutes["time"], unit=self._by))
        return np.asarray(pc.index_in(period, pa.array(self.periods, TIME)).fill_null(-1).to_numpy())

    def _cut(self, scratch: Path) -> tuple[dict[int, list[Path]], dict[int, set[str]]]:
        parts, stores = defaultdict(list), defaultdict(set)
        for part in self._parts:
            rows = pq.read_table(part)
            periods = self._period_of(rows)
            undated = rows.filter(periods < 0).to_pylist()
            self._undated = pa.concat_tables(
                [self._undated, pa.Table.from_pylist(list(map(_rejected, undated)), REJECTS.arrow)]
            )
            self._undated_names.update((row["dispensary_id"], row["name"]) for row in undated)
            for number in np.unique(periods[periods >= 0]).tolist():
                parts[number].append(scratch / f"{number}-{part.name}")
                pq.write_table(these := rows.filter(periods == number), parts[number][-1], write_statistics=False)
                stores[number].update(pc.unique(these["dispensary_id"]).drop_null().to_pylist())
        return parts, stores

    def _raw(self, folder: Path, table: Table) -> pa.Table:
        read = [table.conform(pq.read_table(part)) for part in self._whole.parts(folder)]
        return pa.concat_tables(read or [table.arrow.empty_table()], promote_options="default")

    def _how_to_date(self) -> str:
        rows = pq.read_table(self._parts[0]).slice(0, 1_000)
        likely = [name for name in rows.column_names if name not in LISTINGS.names and _holds_dates(rows[name])]
        if "fetched_at_unread" in rows.column_names:
            example = pc.drop_null(pq.read_table(self._parts[0])["fetched_at_unread"]).to_pylist()[:1]
            return f"Dates such as {', '.join(map(repr, example))} could not be read. Write them as 2024-05-01."
        if likely:
            return f'Name the column that holds it, such as: --column "fetched_at={likely[0]}"'
        return (
            "Name the column that holds it with --column fetched_at=HEADER. If each file is one wave, make a run of "
            "each with `leafly process FILE --set fetched_at=2024-05-01 --out RUN`, and give the runs to leafly panel."
        )


def _minutes(rows: pa.Table) -> pa.Table:
    return pa.table(
        {"store": rows["dispensary_id"].fill_null(""), "time": pc.floor_temporal(rows["fetched_at"], unit="minute")}
    )


def _stores(stores: pa.Table, is_of_period: np.ndarray, listing: set[str]) -> pa.Table:
    """The stores as they were recorded in this period. That a menu was complete in another says nothing here."""
    own = stores.filter(is_of_period)
    others = stores.filter(
        pc.is_in(stores["dispensary_id"], pa.array(listing - set(own["dispensary_id"].to_pylist()), pa.string()))
    )
    is_stale = pc.and_(pc.equal(others["menu_status"], "complete"), others["fetched_at"].is_valid())
    status = pc.if_else(is_stale, "imported", others["menu_status"])
    return pa.concat_tables(
        [own, others.set_column(others.schema.get_field_index("menu_status"), "menu_status", status)]
    )


def _rejected(row: dict[str, object]) -> dict[str, object]:
    stated = {name: value for name, value in row.items() if value is not None}
    reject = {"stage": "import", "kind": "listing", "reason": "no collection date", "source": row["source_file"]}
    return row | reject | {"record": json.dumps(stated, default=str, ensure_ascii=False)}


def _holds_dates(values: pa.ChunkedArray) -> bool:
    if pa.types.is_string(values.type):
        return bool(pc.all(pc.match_substring_regex(values, _LOOKS_LIKE_A_DATE)).as_py())
    return bool(pa.types.is_timestamp(values.type) or pa.types.is_date(values.type))
