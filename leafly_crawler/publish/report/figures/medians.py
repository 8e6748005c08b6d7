"""Medians of a measure, by form and by state. Terms of sale are never pooled."""

from collections.abc import Iterable

from leafly_crawler.publish.report.charts.shapes import FEW, Rows
from leafly_crawler.publish.report.figures.estimates import (
    Estimate,
    estimate,
    form_cell,
    interval_note,
    sentences,
)
from leafly_crawler.publish.report.measures import words_for
from leafly_crawler.publish.report.numbers import counted, span
from leafly_crawler.publish.report.parts import Figure, Headline
from leafly_crawler.publish.report.sample import Sample, Terms, split
from leafly_crawler.publish.report.wording import capital, label, plain, state_name
from mapreduce_jobs.stats.describing import Measure
from mapreduce_jobs.stats.groups import Groups
from mapreduce_jobs.stats.tables import UNKNOWN

CURRENCIES_DRAWN, STATES_DRAWN = 4, 60
_COUNTING = {
    "listing": "These are list prices, and each listing counts once.",
    "product": "A product counts once at each store, however many sizes it comes in.",
    "offer": "Each value in which a product is offered counts once at each store.",
}


def by_form(sample: Sample, estimates: list[Estimate], charted: bool = True) -> Figure | None:
    filled = [each for each in estimates if each.median]
    if not filled:
        return None
    measure, noun = filled[0].measure, filled[0].noun
    words, drawn = words_for(measure.name), drawn_terms(each.terms for each in filled)
    several = len({each.terms for each in estimates}) > 1
    shown = [each for each in estimates if each.terms in drawn or not charted]
    panels = {
        capital(terms.words): [each.mark(label(each.form)) for each in filled if each.terms == terms] for terms in drawn
    }
    unsigned = any(each.terms.currency == UNKNOWN for each in filled)
    return Figure(
        f"Median {words.name} by form",
        sentences(
            words.note,
            _COUNTING[noun],
            "A price with no sign has no stated currency." if unsigned else "",
            terms_note([each.terms for each in filled], drawn if charted else None),
            interval_note([each.median for each in filled if each.median]),
        ),
        n_of(shown),
        [each.row(form_cell(each.form), several) for each in estimates],
        Rows(panels, axis_of(measure, drawn)) if charted else None,
        _headline(lead_of(filled)) if words.is_headline else None,
    )


def by_state(sample: Sample, lead: Estimate) -> Figure | None:
    """One form's median in each state."""
    measure, states = lead.measure, Groups(sample.rows, ["state"])
    names, units = states.table()["state"].to_pylist(), sample.values(measure)
    units = units.take(sample.form[units.at] == sample.forms.index(lead.form))
    found = [
        (state_name(names[state]), estimate(sample, measure, *group, of=state_name(names[state])))
        for state, places in split(states.ids[units.at])
        if names[state]
        for group in sample.groups(units.take(places), sample.is_price(measure))
    ]
    found.sort(key=lambda pair: pair[0])
    filled = {state: each for state, each in found if each.median}
    if len(filled) < 2:
        return None
    terms = [each.terms for _, each in found]
    several = len(set(terms)) > 1
    marks = {capital(terms[0].words): [each.mark(state) for state, each in filled.items()]}
    return Figure(
        f"Median {words_for(measure.name).name} by state: {plain(lead.form)}",
        sentences(
            _COUNTING[lead.noun],
            terms_note(terms, None),
            interval_note([each.median for _, each in found if each.median]),
        ),
        n_of([each for _, each in found]),
        [each.row({"State": state}, several) for state, each in found],
        None if several or len(filled) > STATES_DRAWN else Rows(marks, axis_of(measure, terms[:1])),
    )


def lead_of(filled: list[Estimate]) -> Estimate:
    """The first form that is well stocked, on its commonest terms."""
    first = words_for(filled[0].measure.name).first_form
    enough = max(FEW, max(each.n for each in filled) / 10)
    stocked = [each for each in filled if each.n >= enough] or [max(filled, key=lambda each: each.n)]
    return min(stocked, key=lambda each: each.form != first)


def drawn_terms(commonest_first: Iterable[Terms]) -> list[Terms]:
    """The commonest terms of each currency, and of each country that states none."""
    firsts: dict[tuple[str, str], Terms] = {}
    for terms in commonest_first:
        firsts.setdefault((terms.currency, terms.country), terms)
    return list(firsts.values())[:CURRENCIES_DRAWN]


def terms_note(every: list[Terms], drawn: list[Terms] | None) -> str:
    if len(set(every)) == 1:
        return every[0].words and f"Terms of sale: {every[0].words}."
    rest = drawn and set(every) - set(drawn) and "The chart draws the commonest terms, and the table has them all."
    return sentences("Prices on different terms of sale are kept apart.", rest or "")


def axis_of(measure: Measure, drawn: list[Terms]) -> str:
    unit = measure.unit
    if unit.startswith("currency"):
        unit = "each panel's currency" if len(drawn) > 1 else drawn[0].currency.replace(UNKNOWN, "currency not stated")
    return f"{capital(words_for(measure.name).name)} ({unit})".removesuffix(" (puffs)")


def n_of(estimates: list[Estimate]) -> str:
    n, missing = sum(each.n for each in estimates), sum(each.missing for each in estimates)
    return counted(n, estimates[0].noun) + (f"; another {missing:,} had no usable value" if missing else "")


def _headline(lead: Estimate) -> Headline:
    assert lead.median
    interval = span(lead.median.low, lead.median.high, lead.show)
    details = [interval and f"95% interval {interval}", counted(lead.n, lead.noun), lead.terms.words]
    name = f"median {words_for(lead.measure.name).name}, {plain(lead.form)}"
    return Headline(lead.text, name, "; ".join(filter(None, details)), lead.behind)
