"""Package sizes, sales, and what one product costs at different stores."""

import numpy as np
import pyarrow as pa

from leafly_crawler.publish.report.charts.shapes import FEW, Mark, Rows
from leafly_crawler.publish.report.figures import estimates
from leafly_crawler.publish.report.figures.estimates import TERMS, form_cell, interval_note, sentences, terms_of
from leafly_crawler.publish.report.figures.medians import axis_of, drawn_terms, n_of, terms_note
from leafly_crawler.publish.report.intervals import Share, by_store, share_of
from leafly_crawler.publish.report.numbers import amount, count, counted, money, percent, share
from leafly_crawler.publish.report.parts import Behind, Cell, Figure, Group, Row
from leafly_crawler.publish.report.picks import lowest
from leafly_crawler.publish.report.sample import Sample, Terms, Values
from leafly_crawler.publish.report.wording import capital, label, plain
from mapreduce_jobs.sectors.cannabis.measures import PRICE_PER_GRAM
from mapreduce_jobs.stats.groups import Groups, floats, is_given
from mapreduce_jobs.steps.summaries.measures import DISCOUNT, PRICE

SIZES_SHOWN, FORMS_DRAWN = 5, 4


def by_size(sample: Sample) -> Figure | None:
    groups = list(sample.groups(sample.values(PRICE_PER_GRAM).known(), by_terms=True))
    drawn, grams = drawn_terms(terms for _, terms, _ in groups), floats(sample.rows["net_g"])
    found: list[tuple[float, estimates.Estimate]] = []
    for form, terms, units in (group for group in groups if group[1] in drawn):
        sizes, n = np.unique(grams[units.at], return_counts=True)
        # Beside well-stocked sizes, a rare one is noise that would set the scale.
        kept = [p for p in lowest(-n, SIZES_SHOWN) if n[p] >= min(FEW, n.max() / 5) and not np.isnan(sizes[p])]
        for size in sorted(sizes[kept].tolist()):
            own = units.take(grams[units.at] == size)
            found.append((size, estimates.estimate(sample, PRICE_PER_GRAM, form, terms, own, f"{amount(size)} g")))
    if not found:
        return None
    panels: dict[str, list[Mark]] = {}
    for size, each in found:
        if each.terms == drawn[0]:
            title = ", ".join(filter(None, [label(each.form), each.terms.words]))
            panels.setdefault(title, []).append(each.mark(f"{amount(size)} g"))
    largest = sorted(panels, key=lambda title: -sum(mark.n or 0 for mark in panels[title]))[:FORMS_DRAWN]
    rows = [each.row(form_cell(each.form) | {"Size": f"{amount(size)} g"}, len(drawn) > 1) for size, each in found]
    for row in rows:
        del row.cells["Missing"]
    every = sum(len(units.at) for _, _, units in groups)
    return Figure(
        "Median price per gram by package size",
        sentences(
            f"These are list prices for up to {SIZES_SHOWN} of each form's commonest sizes, on the commonest terms of "
            "sale. The run's summary tables have every size. Each panel has its own scale.",
            f"The chart draws the {FORMS_DRAWN} largest forms." if len(largest) < len(panels) else "",
            terms_note(drawn, None),
            interval_note([each.median for _, each in found if each.median]),
        ),
        f"{n_of([each for _, each in found])} in the table, of {every:,} with a price per gram",
        rows,
        Rows({title: marks for title, marks in panels.items() if title in largest}, axis_of(PRICE_PER_GRAM, drawn[:1])),
    )


def on_sale(sample: Sample) -> Figure | None:
    """Where no listing of a group could have shown a sale, its share is unknown and not zero."""
    discounts, could_show = floats(sample.rows[DISCOUNT.name]), sample.rows["shows_sales"].to_numpy()
    found: list[tuple[str, Terms, Share, Behind, float | None]] = []
    for form, terms, units in sample.groups(sample.values(PRICE), by_terms=True):
        priced = units.known().at
        if len(priced) and could_show[units.at].any():
            reduced = Values(priced, discounts[priced]).known()
            part = share_of(by_store(sample.store[reduced.at]), by_store(sample.store[priced]))
            groups = sample.pick.for_values(*reduced, lambda off: f"{percent(off)} off", priced[:0])
            summary = f"{part.hits:,} of {counted(part.n, 'listing')} with a price are on sale."
            behind = Behind(", ".join(filter(None, [f"On sale: {plain(form)}", terms.words])), summary, groups)
            found.append((form, terms, part, behind, float(np.median(reduced.values)) if part.hits else None))
    if not any(part.hits for _, _, part, _, _ in found):
        return None
    every = [terms for _, terms, *_ in found]
    drawn, rows = drawn_terms(every), []
    panels: dict[str, list[Mark]] = {}
    for form, terms, part, behind, depth in found:
        names = form_cell(form) | {TERMS: terms.words if len(set(every)) > 1 else ""}
        row = estimates.share_row(names, part, ("On sale", "Listings"), behind, form)
        row.cells["Median discount"] = "" if depth is None else percent(depth)
        row.numbers = {**(row.numbers or {}), TERMS: terms.words, "Median discount (%)": depth}
        rows.append(row)
        if terms in drawn:
            panels.setdefault(capital(terms.words), []).append(estimates.share_mark(label(form), part, behind))
    parts = [part for _, _, part, _, _ in found]
    return Figure(
        "Share of listings on sale",
        sentences("Only unconditional discounts count.", terms_note(every, drawn), interval_note(parts)),
        counted(sum(part.n for _, terms, part, _, _ in found if terms in drawn), "listing") + " with a price",
        rows,
        Rows(panels, "Share of listings (%)", shares_scale=True),
    )


def spread(sample: Sample) -> Figure | None:
    """Each store gives one price for a matched product: the median of its listings."""
    priced = sample.values(PRICE).known()
    priced = priced.take((sample.store[priced.at] >= 0) & is_given(sample.rows["product_id"])[priced.at])
    identity = Groups(sample.rows, ["product_id"]).ids
    codes = {"id": identity, "form": sample.form, "terms": sample.term, "store": sample.store}
    offers = Groups(pa.table({name: each[priced.at] for name, each in codes.items()}), list(codes))
    prices, at = offers.quantile(priced.values, 0.5), priced.at[offers.member]
    matched = Groups(offers.table(), ["id", "form", "terms"])
    by_price, n = np.lexsort((prices, matched.ids)), matched.count()
    cheapest, dearest = by_price[(n.cumsum() - n)[n > 1]], by_price[(n.cumsum() - 1)[n > 1]]
    gaps = prices[dearest] / prices[cheapest] - 1
    groups = list(sample.groups(Values(at[cheapest], np.arange(len(gaps), dtype=np.float64)), by_terms=True))
    if not groups:
        return None
    every, rows = [terms for _, terms, _ in groups], []
    for form, terms, units in groups:
        own = units.values.astype(np.int64)
        differing, show = own[gaps[own] > 0], money(terms.currency)
        pairs = [
            Group(
                f"{share(gaps[p])} apart", sample.pick.rows[at[ends]].tolist(), list(map(show, prices[ends].tolist()))
            )
            for p in differing[lowest(-gaps[differing], sample.pick.most)]
            for ends in [[cheapest[p], dearest[p]]]
        ]
        summary = "These have the widest gaps, each at its cheapest and its dearest store. A wrong match shows here."
        typical = float(np.median(gaps[differing])) if len(differing) else None
        record: dict[str, Cell] = {**form_cell(form), **terms_of(terms), "Matched products": len(own)}
        record |= {"Prices differ": len(differing), "Share": len(differing) / len(own), "Their median gap": typical}
        cells = form_cell(form) | {
            TERMS: terms.words if len(set(every)) > 1 else "",
            "Matched products": count(len(own)),
        }
        cells |= {"Prices differ": count(len(differing)), "Share": share(len(differing) / len(own))}
        cells["Their median gap"] = "" if typical is None else share(typical)
        rows.append(Row(cells, record, Behind(f"Price gaps: {plain(form)}", summary, pairs), form))
    return Figure(
        "The same product at different stores",
        sentences(
            "A matched product is one that two or more stores list, and it counts once. Its gap is how far the highest "
            "list price is above the lowest. Branches of a chain count as stores. There are no intervals, because a "
            "matched product does not belong to one store.",
            terms_note(every, None),
        ),
        counted(len(gaps), "matched product"),
        rows,
    )
