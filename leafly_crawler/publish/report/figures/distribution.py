"""How a strength is distributed, where bunching at a round number or a limit can be seen."""

from collections.abc import Iterator

import numpy as np

from leafly_crawler.publish.report.charts.shapes import FEW, Bins, Histograms
from leafly_crawler.publish.report.figures.estimates import form_cell, interval_note, sentences, share_row
from leafly_crawler.publish.report.figures.medians import axis_of
from leafly_crawler.publish.report.intervals import Share, by_store, share_of
from leafly_crawler.publish.report.measures import shown, words_for
from leafly_crawler.publish.report.numbers import amount, count, counted
from leafly_crawler.publish.report.parts import Behind, Cell, Figure, Group, Row
from leafly_crawler.publish.report.picks import lowest
from leafly_crawler.publish.report.sample import Sample, Values
from leafly_crawler.publish.report.wording import capital, label, plain
from mapreduce_jobs.stats.describing import Measure
from mapreduce_jobs.stats.groups import Integers

ROUND, ROUND_NUMBERS_SHOWN, VALUES_SHOWN, MOST_BINS = 5, 2, 5, 120


def distribution(sample: Sample, measure: Measure) -> Figure | None:
    every = sample.values(measure).known()
    forms = {form: units for form, _, units in sample.groups(every, by_terms=False) if len(units.at) >= FEW}
    if not forms:
        return None
    noun, bins = sample.noun(measure), {form: _bins(units) for form, units in forms.items()}
    if measure.is_choice:
        found = [each for form, units in forms.items() for each in _commonest(sample, measure, form, units)]
        rows, intervals = [row for row, _ in found], interval_note([each for _, each in found])
        note = sentences(f"The table gives each form's {VALUES_SHOWN} commonest values.", intervals)
    else:
        rows = [row for form, units in forms.items() for row in _round_numbers(sample, measure, form, units)]
        note = (
            "A step up at a round number can mean that results are rounded, or chosen to reach it. The table counts "
            "the products within one point on each side of each form's busiest round numbers."
        )
    n = sum(len(units.at) for units in forms.values())
    few = f"Forms with fewer than {FEW} values are left out." if n < len(every.at) else ""
    panels = {f"{label(form)} (n={len(forms[form].at):,})": own for form, own in bins.items()}
    return Figure(
        f"Distribution of {words_for(measure.name).name}",
        sentences(note, few, "The download has the count of every bar."),
        counted(n, noun),
        rows,
        Histograms(panels, axis_of(measure, []), f"{noun}s"),
        download=[record for form, own in bins.items() for record in _records(form, own, measure.unit, noun)],
    )


def _bins(units: Values) -> Bins:
    values = units.values.round(6)
    start, end = values.min() // ROUND * ROUND, (values.max() // ROUND + 1) * ROUND
    width = float(np.ceil((end - start) / MOST_BINS))
    counts = np.bincount(((values - start) // width).astype(np.int64), minlength=int((end - start) / width))
    return Bins(float(start), width, counts.tolist())


def _records(form: str, bins: Bins, unit: str, noun: str) -> Iterator[dict[str, Cell]]:
    for number, n in enumerate(bins.counts):
        start = bins.start + number * bins.width
        yield {
            "Form": label(form),
            f"From ({unit})": start,
            f"To under ({unit})": start + bins.width,
            f"{capital(noun)}s": n,
        }


def _round_numbers(sample: Sample, measure: Measure, form: str, units: Values) -> Iterator[Row]:
    values, words, show = units.values.round(6), words_for(measure.name), shown(measure, "")
    nearest = np.round(values / ROUND) * ROUND
    marks, n = np.unique(nearest[(values >= nearest - 1) & (values < nearest + 1) & (nearest > 0)], return_counts=True)

    def group(heading: str, places: Integers) -> Group:
        chosen = places[lowest(sample.pick.luck[units.at[places]], sample.pick.most)]
        return Group(heading, sample.pick.rows[units.at[chosen]].tolist(), list(map(show, values[chosen].tolist())))

    for mark in sorted(marks[lowest(-n, ROUND_NUMBERS_SHOWN)].tolist()):
        below, above = (np.flatnonzero((values >= start) & (values < start + 1)) for start in (mark - 1, mark))
        name = f"{amount(mark)}{measure.unit}"
        behind = Behind(
            f"{capital(words.name)} near {name}: {plain(form)}",
            f"{counted(len(below), 'product')} just below it, and {len(above):,} at or just above it.",
            [group("At or just above: a random sample", above), group("Just below: a random sample", below)],
            words.columns,
        )
        counts = {"Just below": len(below), "Exactly": int((values == mark).sum()), "At or just above": len(above)}
        cells = form_cell(form) | {"Round number": name} | {heading: count(n) for heading, n in counts.items()}
        yield Row(cells, behind=behind, form=form)


def _commonest(sample: Sample, measure: Measure, form: str, units: Values) -> Iterator[tuple[Row, Share]]:
    words, show = words_for(measure.name), shown(measure, "")
    values, n = np.unique(units.values, return_counts=True)
    totals = by_store(sample.store[units.at])
    for value in sorted(values[lowest(-n, VALUES_SHOWN)].tolist()):
        hits = units.at[units.values == value]
        found = share_of(by_store(sample.store[hits]), totals)
        behind = Behind(
            f"{capital(words.name)} of {show(value)}: {plain(form)}",
            f"{found.hits:,} of {counted(found.n, 'offer')}.",
            [sample.pick.drawn("With this value", hits)],
            words.columns,
        )
        yield share_row(form_cell(form) | {"Value": show(value)}, found, ("Offers", "All offers"), behind, form), found
