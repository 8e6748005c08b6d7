"""What became of a run's stores and rows, how full its listings are, and what was flagged."""

import numpy as np
import pyarrow as pa

from leafly_crawler import provenance
from leafly_crawler.publish.codes import PREFIX
from leafly_crawler.publish.report.directory import MENU_STATUSES
from leafly_crawler.publish.report.facts import CUT_BY_SUBSET, Facts
from leafly_crawler.publish.report.measures import words_for
from leafly_crawler.publish.report.numbers import count, counted, share
from leafly_crawler.publish.report.parts import Behind, Figure, Group, Row, Step
from leafly_crawler.publish.report.picks import lowest, luck_of
from leafly_crawler.publish.report.sample import Sample, split
from leafly_crawler.publish.report.wording import capital, flag_meaning, in_words, label
from leafly_crawler.study.validate.record import as_percent
from mapreduce_jobs.stats.groups import Groups, is_given

_FILLED = {"A usable price": "price", "A brand": "brand", "A description": "description", "A state": "state"}
_FLAGGED_SHOWN = 8


def flows(facts: Facts) -> dict[str, list[Step]]:
    return {title: steps for title, steps in (("Stores", _store_flow(facts)), ("Listings", row_flow(facts))) if steps}


def _store_flow(facts: Facts) -> list[Step]:
    n, total = facts.statuses, len(facts.stores)
    if not total or facts.parent:
        return []
    steps = [
        Step("Stores named in the files" if facts.is_import else "Stores in the crawl", total, True),
        Step("without a menu", n["no_menu"]),
        Step(facts.plan.wording.gone if facts.plan else "gone from the site", n["gone"]),
        Step(
            "Stores that may have a menu" if facts.is_import else "Stores with a menu",
            total - n["no_menu"] - n["gone"],
            True,
        ),
        Step("read in part", n["incomplete"]),
        Step("failed", n["failed"]),
        Step("menu not among the files" if facts.is_import else "not yet read", n["pending"]),
        Step("no total to check against", n["imported"]),
        Step("Stores with a menu known to be whole", n["complete"], True),
    ]
    if not n["no_menu"] + n["gone"]:
        del steps[3]
    return [step for step in steps if step.n or step.is_total]


def row_flow(facts: Facts) -> list[Step]:
    process, products = facts.first_process, facts.products
    steps = [
        Step("Rows read", process.rows_in, True),
        Step("unusable, or from an earlier capture" if facts.is_import else "unusable", process.rejected),
        Step("duplicates", process.duplicates),
    ]
    if subset := facts.manifest.subset:
        steps.append(Step(f"Listings in {subset.parent}", subset.rows_in, True))
        for step in subset.steps:
            unknown = f" ({step.rows_unknown:,} for a missing value)" if step.rows_unknown else ""
            steps.append(Step(f"not meeting the condition {step.condition}{unknown}", step.rows_removed))
    steps.append(Step("Listings kept", products.rows, True))
    left_out = [Step("accessories", products.accessories), Step("with no store, shown apart", products.set_apart)]
    if left_out := [step for step in left_out if step.n]:
        steps += [*left_out, Step("Listings in the main figures", products.rows - sum(s.n for s in left_out), True)]
    return steps


def fill_rates(samples: list[Sample]) -> Figure | None:
    rows = []
    for sample in samples:
        for name, column in _FILLED.items():
            given, total = is_given(sample.rows[column]), len(sample.rows)
            n = int(given.sum())
            without = [sample.pick.drawn("Without", np.flatnonzero(~given))]
            behind = Behind(f"Listings without {name.lower()}", f"{total - n:,} of {total:,}.", without)
            cells = {"Listings with": name, "Among": sample.among, "Share": share(n / total), "Listings": count(n)}
            rows.append(Row(cells | {"Of": count(total)}, behind=behind))
    note = "Listings that give a value may differ from those that do not. Each median has its own share missing."
    n = sum(len(sample.rows) for sample in samples)
    return Figure("What the listings state", note, counted(n, "listing"), rows) if rows else None


def flags(facts: Facts) -> Figure | None:
    flagged: pa.Table | None = facts.products.flagged
    if not flagged:
        return None
    kinds, numbers = Groups(flagged, ["flag"]), flagged["row"].to_numpy()
    names, luck, rows = kinds.table()["flag"].to_pylist(), luck_of(numbers), []
    measures = [m for s in facts.products.sectors for m in (*s.measures.strengths, *s.measures.unit_prices)]
    columns = ("form", *(column for measure in measures for column in words_for(measure.name).columns))
    for kind, places in sorted(split(kinds.ids), key=lambda kind: (-len(kind[1]), names[kind[0]])):
        name, chosen = names[kind], numbers[places[lowest(luck[places], _FLAGGED_SHOWN)]].tolist()
        heading = "A random sample" if len(chosen) < len(places) else "All of them"
        behind = Behind(f"Flag: {label(name)}", flag_meaning(name), [Group(heading, chosen)], columns)
        rows.append(
            Row({"Flag": label(name), "Listings": count(len(places)), "Meaning": flag_meaning(name)}, None, behind)
        )
    note = "A listing may have several flags. A placeholder price or an implausible value gives no figure."
    return Figure(
        "Listings flagged for care",
        note,
        f"{len(np.unique(numbers)):,} of {counted(facts.products.rows, 'listing')}",
        rows,
    )


def accuracy(facts: Facts) -> Figure | None:
    if not (record := facts.run.current(facts.manifest.validation)):
        return None
    rows = [
        Row(
            {"Feature": label(name)}
            | {kind.title(): as_percent(scores, kind) for kind in ("precision", "recall")}
            | {"Found by the rules": count(scores.by_rules), "Found by coders": count(scores.by_coders)}
            | {"Kappa": "" if scores.kappa is None else f"{scores.kappa:.2f}"}
        )
        for name, scores in record.fields.items()
    ]
    note = (
        "Precision is the share of the rules' answers that the coders confirm, and recall the share of the coders' "
        "answers that the rules find. Each has its 95% interval. Kappa is the agreement between coders."
    )
    return Figure("How well the rules read these listings", note, counted(record.listings, "coded listing"), rows)


def unfinished(facts: Facts) -> Figure | None:
    rows = [
        Row(
            {
                "Store": store["name"] or store["dispensary_id"],
                "Menu": MENU_STATUSES[store["menu_status"]],
                "Products read": "" if store["items_found"] is None else count(store["items_found"]),
                "Products stated": "" if store["items_expected"] is None else count(store["items_expected"]),
                "Reason": "" if reason.startswith(PREFIX) else capital(reason),
            }
        )
        for store in facts.stores
        for reason in [in_words(store["menu_status_reason"] or "")]
        if store["menu_status"] in ("incomplete", "failed") and not reason.startswith(CUT_BY_SUBSET)
    ]
    note = "The listings that were read from these menus are in the figures."
    return Figure("Menus that are not whole", note, counted(len(rows), "store"), rows) if rows else None


def notes(facts: Facts) -> list[str]:
    """They may quote a listing, so a page for sharing only counts them."""
    found = [*filter(None, [facts.manifest.message]), *provenance.notes(facts.manifest)]
    if facts.shareable and found:
        return [f"Notes that are left out of this copy, because they may quote a store: {len(found):,}."]
    return list(map(in_words, found))
