"""Compare the coders with each other, and the rules with the coders."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from math import isclose
from typing import Any

import numpy as np

from leafly_crawler.study.validate.answers import as_typed
from leafly_crawler.study.validate.coded import Coded
from leafly_crawler.study.validate.fields import FORM, ID, SECTOR, coded_names
from leafly_crawler.study.validate.statistics import Estimate, agreement, weighted_ratio
from mapreduce_jobs.sectors.known import SECTORS

TOLERANCE = 0.015  # so that 3.54 g is 3.5 g, and 100 / 3 is 33.3
ALL = "all"
Values = tuple[Any, ...]  # what an answer states; empty where it states nothing
Row = dict[str, Any]


@dataclass(frozen=True)
class Cell:
    """One field of one listing."""

    key: str
    rules: Values
    coders: dict[str, Values]
    settled: Values | None

    @cached_property
    def commonest(self) -> list[Values]:
        counts = Counter(self.coders.values())
        return [answer for answer, count in counts.items() if count == max(counts.values())]

    @property
    def reference(self) -> list[Values]:
        """Tied answers share the cell. Leaving it out would drop the hardest listings, and flatter the rules."""
        return self.commonest if self.settled is None else [self.settled]


def cells_by_field(coded: Coded, strata: Mapping[str, str]) -> dict[str, list[Cell]]:
    cells: dict[str, list[Cell]] = {}
    for name in coded_names():
        for key in sorted(strata):
            met: list[float] = []
            given = {
                who: _values(name, own[key][name], met) for who, own in coded.coders.items() if name in own.get(key, ())
            }
            if given:
                settled = _values(name, coded.settled[key][name], met) if name in coded.settled.get(key, ()) else None
                cells.setdefault(name, []).append(
                    Cell(key, _values(name, coded.listings[key][name], met), given, settled)
                )
    return cells


def _values(name: str, value: Any, met: list[float]) -> Values:
    """A number close to one already met in the cell becomes that one. No is not told from unstated, nor a pack of 1."""
    if value is None or value is False or (name == "pack_count" and value == 1):
        return ()
    parts = value if isinstance(value, list) else [value]
    met += [part for part in parts if isinstance(part, float)]
    return tuple(sorted({next((m for m in met if isclose(m, part, rel_tol=TOLERANCE)), part) for part in parts}))


def accuracy_rows(name: str, cells: list[Cell], strata: Mapping[str, str], sizes: Mapping[str, int]) -> Iterator[Row]:
    """Each coded listing stands for an equal part of its stratum, however many rows were left uncoded."""
    of_cell = [strata[cell.key] for cell in cells]
    counts = Counter(of_cell)
    weights = np.array([sizes[stratum] / counts[stratum] for stratum in of_cell])
    codes = np.unique(of_cell, return_inverse=True)[1]
    words = {v for cell in cells for each in (cell.rules, *cell.reference) for v in each if isinstance(v, str)}
    for category in (None, *sorted(words)):
        by_rules, by_coders, by_both = np.array([_counts(cell, category) for cell in cells]).T
        yield (
            {"field": name, "category": category, "listings": len(cells), "by_rules": int(by_rules.sum())}
            | {"by_coders": float(by_coders.sum()), "by_both": float(by_both.sum())}
            | _columns("precision", weighted_ratio(by_both, by_rules, weights, codes))
            | _columns("recall", weighted_ratio(by_both, by_coders, weights, codes))
        )


def _counts(cell: Cell, category: str | None) -> tuple[float, float, float]:
    rules, *reference = ({v for v in each if category in (None, v)} for each in (cell.rules, *cell.reference))
    return (
        len(rules),
        sum(map(len, reference)) / len(reference),
        sum(len(rules & r) for r in reference) / len(reference),
    )


def agreement_rows(name: str, cells: list[Cell], coded: Coded) -> Iterator[Row]:
    """Rows to which the field does not apply are left out, since agreeing on those is no feat."""
    questions = [question for sector in SECTORS if (question := coded.book.question(sector.name, name))]
    forms = {None, *(form for question in questions for form in question.forms)}
    groups = {" and ".join(pair): pair for pair in combinations(coded.coders, 2)}
    for label, group in (groups | ({ALL: tuple(coded.coders)} if len(groups) > 1 else {})).items():
        answers = [
            [cell.coders[who] for who in group]
            for cell in cells
            if set(group) <= cell.coders.keys()
            and any(
                name in (SECTOR, FORM) or cell.coders[who] or coded.coders[who][cell.key].get(FORM) in forms
                for who in group
            )
        ]
        if answers:
            share, kappa = agreement(answers)
            yield (
                {"field": name, "coders": label, "listings": len(answers)}
                | _columns("agreement", share)
                | _columns("kappa", kappa)
            )


def disagreement_rows(name: str, cells: list[Cell], is_yes_no: bool) -> Iterator[Row]:
    def typed(values: Values) -> str:
        return as_typed(bool(values) if is_yes_no else values)

    for cell in cells:
        answers = set(cell.coders.values())
        if len({*answers, *cell.reference, cell.rules}) > 1:
            yield {
                ID: cell.key,
                "field": name,
                "kind": "coders differ" if len(answers) > 1 else "rules differ",
                "rules_value": typed(cell.rules),
                "coded_values": "\n".join(f"{who}: {typed(answer)}" for who, answer in cell.coders.items()),
                "settled": typed(cell.reference[0]) if len(cell.reference) == 1 else None,
            }


def _columns(name: str, estimate: Estimate | None) -> Row:
    values = [None] * 3 if estimate is None else [round(value, 6) for value in estimate]
    return dict(zip((name, f"{name}_low", f"{name}_high"), values, strict=True))
