"""Gather each wave's prices, and make each country's index for all forms and for each."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from leafly_crawler.study.compare.keys import Keys, Rows
from leafly_crawler.study.panel.geks import Prices, geks
from leafly_crawler.study.panel.spellings import Spellings
from mapreduce_jobs.sectors.common.countries import Countries

ALL = "all"
LEFT_OUT = "accessory"
_KINDS = ("price_index", "sale_price_index")


def by_country(index: list[dict[str, Any]]) -> dict[str, list[dict[str, Any]]]:
    """The rows of a panel's index."""
    countries: dict[str, list[dict[str, Any]]] = {}
    for row in index:
        countries.setdefault(row["country"], []).append(row)
    return countries


class PriceLog:
    """The prices wait on disk until the waves have been gone through."""

    def __init__(self, scratch: Path, countries: Countries) -> None:
        self.countries = countries
        self._scratch = scratch
        self._files: list[Path] = []
        self._forms: list[str] = []
        # Of each series.
        self._form, self._store, self._country, self._waves = (np.empty(0, np.int32) for _ in range(4))

    def add(self, listed: Keys, store: Rows, series: int, spellings: Spellings) -> None:
        """A series stays in the form and country that it had when it was first priced."""
        priced = {name: listed[name][listed["is_priced"]] for name in ("series", "spelling", "price", "sale_price")}
        self._form, self._store, self._country, self._waves = (
            np.pad(values, (0, series - len(values)))
            for values in (self._form, self._store, self._country, self._waves)
        )
        is_new = self._waves[priced["series"]] == 0
        forms = spellings.forms(priced["spelling"][is_new])
        self._forms += sorted(set(forms.dictionary.to_pylist()) - set(self._forms))
        self._form[priced["series"][is_new]] = pc.index_in(forms, pa.array(self._forms, pa.string())).to_numpy()
        self._store[priced["series"]] = store[listed["is_priced"]]
        self._country[priced["series"][is_new]] = listed["country"][listed["is_priced"]][is_new]
        self._waves[priced["series"]] += 1
        paid = np.where(priced["sale_price"] > 0, priced["sale_price"], priced["price"])
        self._files.append(self._scratch / f"prices-{len(self._files)}.npz")
        np.savez(self._files[-1], series=priced["series"], logs=np.log([priced["price"], paid]))

    def index(self) -> Iterator[dict[str, Any]]:
        for code in np.unique(self._country[self._waves > 0]).tolist() or [0]:
            yield from (row | {"country": self.countries.names[code]} for row in self._index(self._country == code))

    def _index(self, is_among: np.ndarray) -> Iterator[dict[str, Any]]:
        forms = {form: is_among & (self._form == n) for n, form in enumerate(self._forms) if form != LEFT_OUT}
        groups = {ALL: sum(forms.values(), np.zeros(len(self._form), bool))} | dict(sorted(forms.items()))
        with np.load(self._files[0]) as first_wave:
            first = first_wave["series"]
        for form, is_member in groups.items():
            if form != ALL and not self._waves[is_member].any():
                continue
            found = geks(self._prices(is_member & (self._waves > 1)), len(self._files))
            if not is_member[first].any():
                found.level[:] = np.nan
            for wave in range(len(self._files)):
                row = {"wave": wave + 1, "form": form, "n": int(found.n[wave]), "stores": int(found.stores[wave])}
                for suffix, figures in ("", found.level), ("_low", found.low), ("_high", found.high):
                    for kind, figure in zip(_KINDS, figures[:, wave].round(9).tolist(), strict=True):
                        row[kind + suffix] = None if np.isnan(figure) else figure
                yield row

    def _prices(self, is_used: np.ndarray) -> Prices:
        """Each price goes straight to its place in the order of stores and series, so that nothing large is sorted."""
        (used,) = np.nonzero(is_used)
        used = used[np.argsort(self._store[used], kind="stable")]
        counts = self._waves[used]
        place = np.zeros(len(is_used), np.int64)
        place[used] = counts.cumsum() - counts
        total = int(counts.sum())
        series = np.arange(len(used), dtype=np.int32).repeat(counts)
        prices = Prices(self._store[used].repeat(counts), series, np.empty(total, np.int16), np.empty((2, total)))
        for wave, path in enumerate(self._files):
            with np.load(path) as saved:
                series = saved["series"]
                kept = is_used[series]
                prices.wave[place[series[kept]]] = wave
                prices.logs[:, place[series[kept]]] = saved["logs"][:, kept]
            place[series[kept]] += 1
        return prices
