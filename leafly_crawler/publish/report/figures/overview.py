"""Each form in one line: how much of it there is, how strong it is and what it costs."""

from collections import Counter

import numpy as np

from leafly_crawler.publish.report.figures.estimates import TERMS, Estimate, form_cell, sentences, terms_of
from leafly_crawler.publish.report.measures import words_for
from leafly_crawler.publish.report.numbers import count, counted, share
from leafly_crawler.publish.report.parts import Behind, Cell, Figure, Row
from leafly_crawler.publish.report.sample import Sample
from leafly_crawler.publish.report.wording import label


def overview(sample: Sample, strengths: list[Estimate], prices: list[Estimate]) -> Figure:
    """A form gets the first of the estimates that applies to it, and its price on the terms that it has most of."""
    products, rows = np.bincount(sample.form[sample.items.member]), []
    for code, form in enumerate(sample.forms):
        at = np.flatnonzero(sample.form == code)
        counts = {"Products": int(products[code]), "Listings": len(at), "Stores": sample.stores_in(at)}
        cells = form_cell(form) | {heading: count(n) if n else "" for heading, n in counts.items()}
        record: dict[str, Cell] = {**form_cell(form), **counts}
        for name, estimates in ("strength", strengths), ("unit price", prices):
            own = [each for each in estimates if each.form == form]
            found = max((each for each in own if each.measure == own[0].measure), key=lambda e: e.n, default=None)
            cells |= _cells(name, found)
            record |= _record(name, found)
        cells[TERMS] = found.terms.words if found and found.n else ""
        summary = f"{counted(products[code], 'product')} in {counted(len(at), 'listing')}."
        behind = Behind(label(form), summary, sample.pick.for_share("Its listings", at, at[:0]), ("form",))
        rows.append(Row(cells, record | (terms_of(found.terms) if found else {}), behind, form))
    used = Counter(row.cells[TERMS] for row in rows if row.cells[TERMS])
    usual = max(used, key=used.__getitem__, default="")
    for row in rows:
        row.cells[TERMS] = "" if row.cells[TERMS] == usual else row.cells[TERMS]
    return Figure(
        "Each form at a glance",
        sentences(
            "Each median has its n and the share with no usable value beside it.",
            usual and f"Prices are list prices: {usual}{', unless the table says otherwise' * (len(used) > 1)}.",
            "The tables of prices have the other terms of sale." * (len({e.terms for e in prices if e.n}) > 1),
        ),
        f"{counted(len(sample.store_of_product), 'product')} in {counted(len(sample.rows), 'listing')}",
        rows,
    )


def _cells(name: str, found: Estimate | None) -> dict[str, str]:
    what = words_for(found.measure.name).name if found else ""
    unit = (
        what.removeprefix("price ") if name == "unit price" else what.removeprefix("nicotine").removesuffix("strength")
    )
    return {
        f"Median {name}": f"{found.text} {unit.strip()}".strip() if found and found.n else "",
        f"n ({name})": count(found.n) if found else "",
        f"Missing ({name})": share(found.share_missing) if found else "",
    }


def _record(name: str, found: Estimate | None) -> dict[str, Cell]:
    return {
        f"Median {name}": found.median.value if found and found.median else None,
        f"Measure ({name})": f"{words_for(found.measure.name).name}, {found.measure.unit}" if found else None,
        f"n ({name})": found.n if found else None,
        f"Missing ({name})": found.missing if found else None,
    }
