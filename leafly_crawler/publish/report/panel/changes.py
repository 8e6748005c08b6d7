"""The listings that came, went or changed price in each wave."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from leafly_crawler.publish.report.examples import SEED, lowest
from leafly_crawler.publish.report.parts import Group
from leafly_crawler.schema.arrays import Codes
from leafly_crawler.schema.panel import OBSERVATIONS
from leafly_crawler.study.panel.folder import Panel
from leafly_crawler.study.panel.price_index import ALL
from mapreduce_jobs.stats.groups import floats, numbered
from mapreduce_jobs.stats.intervals import Floats

EXAMPLES, BATCH_ROWS = 4, 65_536
_PRICES = ("Largest rises in list price", "Largest falls in list price", "Listed: a random sample")
_EVENTS = {change: f"{change.title()}: a random sample" for change in ("added", "returned", "removed")}


class Changes:
    """Keeps only the best few rows of each kind as it reads, so that a long panel takes no more memory."""

    def __init__(self, panel: Panel) -> None:
        self._best: dict[tuple[int, str, str], tuple[Floats, Codes]] = {}
        draw, start = np.random.default_rng(SEED), 0
        columns = ["wave", "form", "presence", "change", "price_change_percent"]
        for rows in panel.open(OBSERVATIONS).batches(columns, BATCH_ROWS):
            self._add(rows, start, draw.random(len(rows)))
            start += len(rows)

    def of_prices(self, wave: int, form: str) -> list[Group]:
        return [self._group(wave, form, heading) for heading in _PRICES]

    def of_menus(self, wave: int) -> list[Group]:
        return [self._group(wave, ALL, heading) for heading in (*_EVENTS.values(), _PRICES[2])]

    def _group(self, wave: int, form: str, heading: str) -> Group:
        keys, rows = self._best.get((wave, form, heading), (np.empty(0), np.empty(0, np.int64)))
        signs = {_PRICES[0]: -1, _PRICES[1]: 1}
        return Group(heading, rows.tolist(), [f"{signs[heading] * key:+.1f}%" for key in keys if heading in signs])

    def _add(self, rows: pa.Table, start: int, luck: Floats) -> None:
        def is_equal(column: str, value: str) -> np.ndarray:
            return np.asarray(pc.equal(rows[column], value).fill_null(False))

        change = np.where(is_equal("form", "accessory"), np.nan, floats(rows["price_change_percent"]))
        of_prices = {
            _PRICES[0]: np.where(change > 0, -change, np.nan),
            _PRICES[1]: np.where(change < 0, change, np.nan),
            _PRICES[2]: np.where(is_equal("presence", "listed"), luck, np.nan),
        }
        events = {heading: np.where(is_equal("change", name), luck, np.nan) for name, heading in _EVENTS.items()}
        for by, keys in (["wave"], of_prices | events), (["wave", "form"], of_prices):
            groups, group_of_row = numbered(rows, by)
            for number, group in enumerate(groups.to_pylist()):
                places = np.flatnonzero(group_of_row == number)
                for heading, key in keys.items():
                    own = places[~np.isnan(key[places])]
                    self._keep((group["wave"], group.get("form", ALL), heading), key[own], own + start)

    def _keep(self, kind: tuple[int, str, str], keys: Floats, rows: Codes) -> None:
        if kind in self._best:
            keys, rows = np.r_[self._best[kind][0], keys], np.r_[self._best[kind][1], rows]
        best = lowest(keys, EXAMPLES if kind[1] == ALL else EXAMPLES // 2)
        self._best[kind] = keys[best], rows[best]
