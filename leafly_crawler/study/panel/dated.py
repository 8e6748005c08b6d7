"""Cut one import, whose rows were collected on many dates, into a run for each day, week or month."""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from leafly_crawler.errors import InputError
from leafly_crawler.provenance import cautions
from leafly_crawler.schema.dispensaries import DISPENSARIES
from leafly_crawler.schema.listings import LISTINGS
from leafly_crawler.schema.rejects import REJECTS
from leafly_crawler.storage.manifest import ImportCounts, ImportManifest
from leafly_crawler.storage.run import Run
from leafly_crawler.study.compare.visits import Visits
from leafly_crawler.study.compare.wave import Wave
from leafly_crawler.study.panel.build import MOST_WAVES, Origin

_LABELS = {"day": "%Y-%m-%d", "week": "week of %Y-%m-%d", "month": "%Y-%m"}
_LOOKS_LIKE_A_DATE = r"^\s*(\d{4}-\d\d?(-\d\d?)?|\d\d?[/.-]\d\d?[/.-]\d{2,4})(\D|$)"


class Cutting:
    def __init__(self, whole: Run, by: str) -> None:
        manifest = whole.read_manifest()
        assert isinstance(manifest, ImportManifest)
        self._whole, self._manifest, self._by = whole, manifest, by
        self._parts = whole.parts(whole.raw_products)
        self._visits = Visits(self._parts, by)
        self.periods = self._visits.periods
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
        stores = self._whole.read_raw(DISPENSARIES)
        # A row that was set aside may be of any date, so it casts doubt on its listing in every wave.
        names = [{"dispensary_id": store, "record": json.dumps([name])} for store, name in self._undated_names]
        rejects = pa.concat_tables([self._whole.read_raw(REJECTS), pa.Table.from_pylist(names, REJECTS.arrow)])
        store_periods = self._visits.period_of(stores)
        rejected = rejects["kind"].to_pylist().count("listing")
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
            listings = sum(pq.read_metadata(part).num_rows for part in run.parts(run.raw_products))
            run.write_manifest(self._of_a_wave(ImportCounts(rows_fetched=listings + rejected, rows_rejected=rejected)))
            yield Wave(run, label, period)

    def _of_a_wave(self, counts: ImportCounts) -> ImportManifest:
        whole = self._manifest
        return ImportManifest(
            tool_version=whole.tool_version,
            status=whole.status,
            synthetic=whole.synthetic,
            options=whole.options,
            counts=counts,
        )

    def rejects(self, processed: list[Wave]) -> pa.Table:
        """Every row that is in no wave, once."""
        cleaning = [
            pq.read_table(wave.run.table("rejects"), filters=pc.field("stage") == "clean") for wave in processed
        ]
        return pa.concat_tables([self._whole.read_raw(REJECTS), self._undated, *cleaning])

    def origin(self) -> Origin:
        found = cautions(replace(self._manifest, counts=ImportCounts()))  # its menus are counted wave by wave
        if self._undated:
            found.append(
                f"Rows with no collection date, and so in no wave: {len(self._undated):,}. See rejects.parquet."
            )
        spanned = self._visits.periods_spanned()
        if gaps := spanned - len(self.periods):
            found.append(f"The waves are not evenly spaced: {gaps:,} of the {spanned:,} {self._by}s have no rows.")
        return Origin(self._by, self._manifest, found)

    def _cut(self, scratch: Path) -> tuple[dict[int, list[Path]], dict[int, set[str]]]:
        parts, stores = defaultdict(list), defaultdict(set)
        for part in self._parts:
            rows = pq.read_table(part)
            periods = self._visits.period_of(rows)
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
