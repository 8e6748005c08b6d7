"""A median or a share as a table's row and a chart's mark."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from leafly_crawler.publish.report import numbers
from leafly_crawler.publish.report.charts.shapes import Mark
from leafly_crawler.publish.report.intervals import FEWEST_STORES, Median, Share, median_of
from leafly_crawler.publish.report.measures import shown, words_for
from leafly_crawler.publish.report.numbers import count, counted, share, span
from leafly_crawler.publish.report.parts import Behind, Cell, Row
from leafly_crawler.publish.report.sample import Sample, Terms, Values
from leafly_crawler.publish.report.wording import capital, label, plain
from mapreduce_jobs.stats.describing import Measure

INTERVAL, TERMS = "95% interval", "Terms of sale"
_STATISTICS = {
    "value": "Median",
    "low": "Median, lower 95% limit",
    "high": "Median, upper 95% limit",
    "lowest": "Lowest",
    "q1": "First quartile",
    "q3": "Third quartile",
    "highest": "Highest",
    "mean": "Mean",
    "sd": "SD",
}


class Estimate(NamedTuple):
    form: str
    terms: Terms
    measure: Measure
    noun: str
    missing: int
    median: Median | None
    behind: Behind

    @property
    def n(self) -> int:
        return self.median.n if self.median else 0

    @property
    def text(self) -> str:
        return self.show(self.median.value) if self.median else ""

    @property
    def share_missing(self) -> float:
        return self.missing / (self.n + self.missing)

    def show(self, value: float) -> str:
        return shown(self.measure, self.terms.currency)(value)

    def row(self, names: dict[str, str], with_terms: bool) -> Row:
        found, units = self.median, f"{capital(self.noun)}s"
        bare = self.show if self.measure.unit.startswith(("currency", "%")) else numbers.amount
        cells = names | {"Median": self.text, TERMS: self.terms.words if with_terms else ""}
        cells |= {
            INTERVAL: span(found.low, found.high, bare) if found else "",
            "Middle half": span(found.q1, found.q3, bare) if found else "",
            "Lowest": bare(found.lowest) if found else "",
            "Highest": bare(found.highest) if found else "",
            units: count(self.n),
            "Stores": count(found.stores) if found and found.stores else "",
            "Missing": share(self.share_missing),
        }
        record: dict[str, Cell] = {**names, **terms_of(self.terms)}
        record["Unit"] = self.measure.unit.replace("currency", self.terms.currency.replace("unknown", "price"))
        record |= {heading: getattr(found, name, None) for name, heading in _STATISTICS.items()}
        record |= {units: self.n, "Stores": found.stores if found else 0, "Missing": self.missing}
        return Row(cells, record, self.behind, self.form)

    def mark(self, name: str) -> Mark:
        assert self.median
        found = self.median
        text = self.text if self.measure.unit.startswith(("currency", "%")) else numbers.amount(found.value)
        return Mark(name, found.value, text, found.n, (found.low, found.high), (found.q1, found.q3), self.behind)


def estimate(sample: Sample, measure: Measure, form: str, terms: Terms, units: Values, of: str = "") -> Estimate:
    known, words, noun = units.known(), words_for(measure.name), sample.noun(measure)
    found = median_of(known.values, sample.store[known.at]) if len(known.at) else None
    show, missing = shown(measure, terms.currency), units.at[np.isnan(units.values)]
    summary = f"The median is {show(found.value)}, among {counted(found.n, noun)}. " if found else ""
    behind = Behind(
        ", ".join(filter(None, [f"{capital(words.name)}: {plain(form)}", of, terms.words])),
        f"{summary}With no usable value: {len(missing):,}.",
        sample.pick.for_values(known.at, known.values, show, missing),
        words.columns,
    )
    return Estimate(form, terms, measure, noun, len(missing), found, behind)


def estimates_of(sample: Sample, measure: Measure) -> list[Estimate]:
    groups = sample.groups(sample.values(measure), by_terms=sample.is_price(measure))
    return [estimate(sample, measure, *group) for group in groups]


def terms_of(terms: Terms) -> dict[str, Cell]:
    named = {"Currency": terms.currency, "Tax": terms.tax_basis, "Market": terms.market, "Country": terms.country}
    return {} if terms == Terms() else dict(named)


def share_row(names: dict[str, str], found: Share, counts: tuple[str, str], behind: Behind, form: str | None) -> Row:
    """`counts` are the headings of the share's numerator and denominator."""
    cells = names | {
        "Share": share(found.value) if found.n else "",
        INTERVAL: span(found.low, found.high, share),
        counts[0]: count(found.hits),
        counts[1]: count(found.n),
    }
    record: dict[str, Cell] = {**names, "Share": found.value if found.n else None}
    record |= {"Share, lower 95% limit": found.low, "Share, upper 95% limit": found.high}
    return Row(cells, record | {counts[0]: found.hits, counts[1]: found.n, "Stores": found.stores}, behind, form)


def share_mark(name: str, found: Share, behind: Behind | None, with_n: bool = True) -> Mark:
    low, high = (None if end is None else 100 * end for end in (found.low, found.high))
    return Mark(name, 100 * found.value, share(found.value), found.n if with_n else None, (low, high), opens=behind)


def interval_note(found: Sequence[Median | Share]) -> str:
    stores = [each.stores for each in found if each.n]
    if not any(stores):
        return "There are no intervals, because these listings name no store."
    if max(stores) < FEWEST_STORES:
        return f"There are no intervals, because they need at least {FEWEST_STORES} stores."
    lacking = {type(each) for each in found if each.low is None and each.stores >= FEWEST_STORES}
    return sentences(
        f"An interval is given only with at least {FEWEST_STORES} stores." * (min(stores) < FEWEST_STORES),
        "A share of none or all has no interval." * (Share in lacking),
        "There is no interval where a few stores differ too much to bound one." * (Median in lacking),
    )


def sentences(*parts: str) -> str:
    return " ".join(filter(None, parts))


def form_cell(form: str) -> dict[str, str]:
    return {"Form": label(form)}
