"""The findings for each sector: for all its stores, for each state, and for the listings that name no store."""

from collections.abc import Iterator
from itertools import chain

import pyarrow as pa

from leafly_crawler.publish.report.facts import Facts
from leafly_crawler.publish.report.figures import medians, prices
from leafly_crawler.publish.report.figures.brands import top_brands
from leafly_crawler.publish.report.figures.distribution import distribution
from leafly_crawler.publish.report.figures.doses import Doses, dose_limits, read_doses
from leafly_crawler.publish.report.figures.estimates import estimates_of
from leafly_crawler.publish.report.figures.overview import overview
from leafly_crawler.publish.report.figures.prevalence import prevalence
from leafly_crawler.publish.report.measures import OF_STRENGTH, words_for
from leafly_crawler.publish.report.parts import Figure, View
from leafly_crawler.publish.report.reading import Products
from leafly_crawler.publish.report.sample import Sample, split
from leafly_crawler.publish.report.wording import label, state_name
from mapreduce_jobs.sectors.cannabis.dose_summary import ABOVE_DOSE_LIMITS
from mapreduce_jobs.sectors.cannabis.measures import BY_SIZE
from mapreduce_jobs.stats.groups import Groups, Integers
from mapreduce_jobs.steps.summaries.measures import PRICE

WITHOUT_STORE = "Listings with no store"
EXAMPLES = 5  # of each kind, behind a number
# These keep the page small and quick, however many states a run has.
STATES_IN_FULL, MOST_STATES = 6, 60


def samples_of(products: Products) -> list[Sample]:
    main = products.main_sectors
    return [
        Sample(sector, rows, EXAMPLES, WITHOUT_STORE * is_apart, "" if main == [sector.name] else label(sector.name))
        for (sector, is_apart), rows in products.observed.items()
    ]


def views_of(facts: Facts, samples: list[Sample]) -> Iterator[View]:
    unread = f"Product pages that were not read ({facts.pages_unread:,}) may have had more." * bool(facts.pages_unread)
    for sample in samples:
        sector, own = sample.sector, [each for each in samples if each.sector is sample.sector]
        is_limited = ABOVE_DOSE_LIMITS in sector.measures.tables and not sample.place
        doses = read_doses(facts.run, sample.rows) if is_limited else None
        view = View(label(sector.name), sample.place, _sections(sample, doses, True, unread), sample.tag)
        view.is_first, view.has_headlines = sample is own[0], sector.name in facts.products.main_sectors
        if sample is not own[-1]:
            view.note = f"Listings that name no store ({len(own[-1].rows):,}) are left out."
        yield view
        states = [] if sample.place else _states(sample.rows)
        for state, at in states if len(states) > 1 or len(facts.states) > 1 else ():
            in_full = len(states) <= STATES_IN_FULL
            in_state = Sample(sector, sample.rows.take(at), 3 if in_full else 1)
            sections = _sections(in_state, doses, in_full, unread)
            yield View(view.sector, state, sections, sample.tag, is_first=False, is_brief=not in_full)


def _states(rows: pa.Table) -> list[tuple[str, Integers]]:
    """The largest first, with their rows."""
    states = Groups(rows, ["state"])
    names = [state_name(code) if code else "State not given" for code in states.table()["state"].to_pylist()]
    return [(names[state], at) for state, at in sorted(split(states.ids), key=lambda s: -len(s[1]))[:MOST_STATES]]


def _sections(sample: Sample, doses: Doses | None, in_full: bool, unread: str) -> dict[str, list[Figure]]:
    measures = sample.sector.measures
    strengths, unit_prices = (
        [estimates_of(sample, m) for m in some] for some in (measures.strengths, measures.unit_prices)
    )
    strength: list[Figure | None] = []
    for measure, estimates in zip(measures.strengths, strengths, strict=True):
        strength.append(medians.by_form(sample, estimates))
        strength.append(distribution(sample, measure) if in_full and words_for(measure.name).has_histogram else None)
    leads = [[each for each in some[0] if each.median] if some else [] for some in (strengths, unit_prices)]
    by_state = [medians.by_state(sample, medians.lead_of(filled)) if filled else None for filled in leads]
    shares = prevalence(sample, in_full, unread)
    strength += [shares.pop(title, None) for title in OF_STRENGTH]
    sections: dict[str, list[Figure | None]] = {
        "Forms": [overview(sample, [*chain(*strengths)], [*chain(*unit_prices)])],
        "Strength": [*strength, by_state[0], dose_limits(sample, doses) if doses else None],
        "Prices": [
            *(medians.by_form(sample, estimates) for estimates in unit_prices),
            by_state[1],
            *(_more_on_prices(sample) if in_full else ()),
        ],
        "Marketing": [*shares.values(), top_brands(sample)],
    }
    return {title: list(filter(None, figures)) for title, figures in sections.items() if any(figures)}


def _more_on_prices(sample: Sample) -> Iterator[Figure | None]:
    yield prices.by_size(sample) if BY_SIZE in sample.sector.measures.tables else None
    yield medians.by_form(sample, estimates_of(sample, PRICE), charted=False)
    yield prices.on_sale(sample)
    yield prices.spread(sample)
