"""The figures of each brand or store, all at once."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import count as counting
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from leafly_crawler.publish.report.measures import shown, words_for
from leafly_crawler.publish.report.numbers import Format, count, share
from leafly_crawler.publish.report.sample import Sample, Values
from leafly_crawler.publish.report.wording import label
from mapreduce_jobs.stats.groups import Groups, Integers

Figures = dict[int, list[tuple[int, str, str]]]

_STRENGTH, _PRICE = "Median strength", "Median unit price"


class Measured(NamedTuple):
    """One figure of the whole run."""

    place: int  # among the directory's
    what: str
    among: str
    units: Values
    show: Format
    form: str = ""  # none for a share
    heading: str = ""  # where the directory's tables show it, if they do

    def overall(self) -> tuple[str, str, str, str]:
        middle = np.median(self.units.values) if self.form else self.units.values.mean()
        return self.what, self.among, self.show(float(middle)), count(len(self.units.at))


def measured_in(sample: Sample, first_place: int) -> Iterator[Measured]:
    measures, places = sample.sector.measures, counting(first_place)
    firsts: dict[tuple[str, bool], str] = {}
    for measure in (*measures.strengths, *measures.unit_prices):
        is_price, what = sample.is_price(measure), f"Median {words_for(measure.name).name}"
        for form, terms, units in sample.groups(sample.values(measure).known(), is_price):
            is_first = firsts.setdefault((form, is_price), what) == what
            among, heading = (
                ", ".join(filter(None, [label(form), terms.words, sample.place.lower()])),
                _PRICE if is_price else _STRENGTH,
            )
            yield Measured(next(places), what, among, units, shown(measure, terms.currency), form, heading * is_first)
    for kind in measures.prevalence:
        eligible, has = sample.counts_for(kind), np.zeros(len(sample.rows), np.bool_)
        has_text = bool((eligible & sample.is_described).any())
        if len(at := np.flatnonzero(eligible & sample.is_described if has_text else eligible)):
            has[sample.having(kind)["any"]] = True
            products = Groups(pa.table({"product": sample.product[at]}), ["product"])
            units = Values(at[products.member], (products.count(has[at]) > 0).astype(np.float64))
            among = "Products" + " with a description" * has_text + f", {sample.place.lower()}" * bool(sample.place)
            yield Measured(next(places), f"Share with {words_for(kind).name}", among, units, share)


def figures_of(owners: Integers, sample: Sample, measured: list[Measured]) -> tuple[Figures, list[dict[str, str]]]:
    """For each owner: all its figures, and the cells for its main form."""
    pairs = np.bincount(owners * len(sample.forms) + sample.form, minlength=(owners.max() + 1) * len(sample.forms))
    main = [sample.forms[form] for form in pairs.reshape(-1, len(sample.forms)).argmax(axis=1)]
    cells = [{"Main form": label(form), _STRENGTH: "", _PRICE: ""} for form in main]
    figures: Figures = defaultdict(list)
    largest: dict[tuple[int, str], int] = {}
    for each in measured:
        own, show = owners[each.units.at], cache(each.show)
        groups = Groups(pa.table({"owner": own}), ["owner"])
        sizes = groups.count()
        values = (
            groups.quantile(each.units.values, 0.5) if each.form else np.bincount(groups.ids, each.units.values) / sizes
        )
        unit = each.what.removeprefix("Median price") if each.heading == _PRICE else ""
        for owner, value, n in zip(own[groups.member].tolist(), values.tolist(), sizes.tolist(), strict=True):
            figures[owner].append((each.place, show(value), f"{n:,}"))
            if each.heading and main[owner] == each.form and n > largest.get((owner, each.heading), 0):
                largest[owner, each.heading], cells[owner][each.heading] = n, show(value) + unit
    return figures, cells
