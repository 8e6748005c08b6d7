"""`leafly validate --coded`: the coders against each other, and the rules against the coders."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from math import isclose
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from leafly_crawler.errors import InputError
from leafly_crawler.schema.columns import YES_NO
from leafly_crawler.schema.validation import ACCURACY, AGREEMENT, DISAGREEMENTS
from leafly_crawler.storage.folder import Folder, checksum
from leafly_crawler.storage.manifest import FieldScore, NamedFile, Stratum, ValidationRecord, from_json
from leafly_crawler.storage.run import Run
from leafly_crawler.study.validation.answers import as_typed
from leafly_crawler.study.validation.blank_sheets import SHEETS, write_disagreements
from leafly_crawler.study.validation.codebook import COLUMNS, FORM, ID, SECTOR, coded_names
from leafly_crawler.study.validation.filled_sheets import ITEM, CodersAnswers, FilledSheet, read_filled
from leafly_crawler.study.validation.listings import TEXT_COLUMNS, Listings
from leafly_crawler.study.validation.sample import Weighting, designs_for, weigh
from leafly_crawler.study.validation.statistics import Estimate, agreement, weighted_ratio
from mapreduce_jobs.api import SECTORS

TOLERANCE = 0.015  # so that 3.54 g is 3.5 g, and 100 / 3 is 33.3
ALL = "all"

Values = tuple[Any, ...]  # what an answer states; empty where it states nothing
Row = dict[str, Any]


class Scores(NamedTuple):
    record: ValidationRecord
    notes: list[str]  # for the user
    disagreements: Path | None  # their workbook, if there are any


@dataclass(frozen=True)
class _Cell:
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


def score(run: Run, given: Sequence[Path], out: Path | None, encoding: str) -> Scores:
    run.read_manifest()
    files = _sheet_files(given)
    sheets = [sheet for path in files for sheet in read_filled(path, coded_names(), encoding)]
    folder = Folder(out, SHEETS) if out else run
    with folder.undone_if_empty(), run.locked("process"):
        folder.claim()
        listings = Listings(run)
        coded, weighting = _read_answers(listings, sheets)
        by_field = {name: list(_cells(name, coded, weighting)) for name in coded_names()}
        accuracy, agreements, disagreements, fields = [], [], [], {}
        for name, cells in by_field.items():
            if cells:
                whole, *classes = _accuracy_rows(name, cells, weighting)
                of_coders = list(_agreement_rows(name, cells, coded))
                accuracy += [whole, *classes]
                agreements += of_coders
                disagreements += list(_disagreement_rows(name, cells))
                fields[name] = _headline(whole, of_coders)
        every = [cell for cells in by_field.values() for cell in cells]
        record = _record(listings, files, coded, weighting, every, fields, len(disagreements))
        made = {ACCURACY: accuracy, AGREEMENT: agreements, DISAGREEMENTS: disagreements}
        run.commit(record, {table.name: table.of_rows(rows) for table, rows in made.items()})
        return Scores(record, coded.notes, write_disagreements(folder, disagreements, coded.listings))


def _sheet_files(given: Sequence[Path]) -> list[Path]:
    """A folder stands for the workbooks and CSV files in it, without those that a spreadsheet keeps while open."""
    files: dict[Path, Path] = {}
    for path in given:
        within = [each for each in sorted(path.glob("[!.~]*")) if each.suffix.lower() in (".xlsx", ".csv", ".ods")]
        for each in within if path.is_dir() else [path]:
            if each.resolve() in files:
                raise InputError(f"{each} is given twice, and would count as two coders who agree.")
            files[each.resolve()] = each
    return list(files.values())


def _read_answers(listings: Listings, sheets: list[FilledSheet]) -> tuple[CodersAnswers, Weighting]:
    rows = [cells for sheet in sheets for _, cells in sheet.rows()]
    ids, labels = {cells[ID] for cells in rows}, {cells.get(ITEM, "") for cells in rows}
    # Of two samples with the same labels, the one with more of these listings is put last, and wins.
    designs = sorted(designs_for(listings, labels), key=lambda design: len(ids & design.strata.keys()))
    items = {item: key for design in designs for item, key in design.items.items() if item in labels}
    found = listings.find({*ids, *items.values()}, [*TEXT_COLUMNS, *coded_names()])
    coded = CodersAnswers(listings.codebook, {key: listings.uncorrected(row) for key, row in found.items()}, items)
    coded.read(sheets)
    answered = {key: found[key] for answers in coded.coders.values() for key in answers}
    return coded, weigh(answered, designs, listings.count, bool(items))


def _record(
    listings: Listings,
    files: list[Path],
    coded: CodersAnswers,
    weighting: Weighting,
    cells: list[_Cell],
    fields: dict[str, FieldScore],
    disagreements: int,
) -> ValidationRecord:
    process = listings.run.processing()
    named = [NamedFile(path.name, checksum(path)) for path in files]
    cautions = list(weighting.cautions)
    if len({file.sha256 for file in named}) < len(named):
        cautions.append("Two of the files are the same in every byte, so their agreement is that of a copy.")
    times_coded = Counter(key for answers in coded.coders.values() for key in answers)
    in_stratum = Counter(weighting.strata.values())
    strata = {name: Stratum(size, in_stratum[name]) for name, size in weighting.sizes.items()}
    return ValidationRecord(
        files=named,
        coders={who: len(answers.keys() & weighting.strata) for who, answers in coded.coders.items()},
        listings=len(weighting.strata),
        listings_coded_twice=sum(times_coded[key] > 1 for key in weighting.strata),
        population=sum(weighting.sizes.values()),
        seeds=weighting.seeds,
        strata=strata if weighting.seeds else {},
        fields=fields,
        disagreements=disagreements,
        settled=sum(cell.reference != cell.commonest for cell in cells),
        tied=sum(len(cell.reference) > 1 for cell in cells),
        corrected_listings=len(listings.replaced.keys() & weighting.strata),
        cautions=cautions,
        rules_version=process.rules_version,
        words_digest=process.words_digest,
        sector_option=process.sector_option,
    )


def _headline(accuracy: Row, agreements: list[Row]) -> FieldScore:
    """The field's accuracy, with the agreement of all the coders or else of the pair that shares most listings."""
    main = max(agreements, key=lambda row: (row["coders"] == ALL, row["listings"]), default={})
    return from_json(main | accuracy, FieldScore)


def _cells(name: str, coded: CodersAnswers, weighting: Weighting) -> Iterator[_Cell]:
    for key in sorted(weighting.strata):
        met: list[float] = []
        answers = {who: own[key][name] for who, own in coded.coders.items() if name in own.get(key, ())}
        if answers:
            given = {who: _values(name, answer, met) for who, answer in answers.items()}
            settled = _values(name, coded.settled[key][name], met) if name in coded.settled.get(key, ()) else None
            yield _Cell(key, _values(name, coded.listings[key][name], met), given, settled)


def _values(name: str, value: Any, met: list[float]) -> Values:
    """A number close to one already met in the cell becomes that one. No is not told from unstated, nor a pack of 1."""

    def as_first_met(part: Any) -> Any:
        return next((earlier for earlier in met if isclose(earlier, part, rel_tol=TOLERANCE)), part)

    if value is None or value is False or (name == "pack_count" and value == 1):
        return ()
    parts = value if isinstance(value, list) else [value]
    met.extend(part for part in parts if isinstance(part, float))
    return tuple(sorted(set(map(as_first_met, parts))))


def _accuracy_rows(name: str, cells: list[_Cell], weighting: Weighting) -> Iterator[Row]:
    """For the field and then each class. A listing stands for an equal part of its stratum, however many were coded."""
    strata = [weighting.strata[cell.key] for cell in cells]
    counts = Counter(strata)
    weights = np.array([weighting.sizes[stratum] / counts[stratum] for stratum in strata])
    codes = np.unique(strata, return_inverse=True)[1]
    stated = {value for cell in cells for answer in (cell.rules, *cell.reference) for value in answer}
    for category in None, *sorted(value for value in stated if isinstance(value, str)):
        by_rules, by_coders, by_both = np.array([_counts(cell, category) for cell in cells]).T
        yield {
            "field": name,
            "category": category,
            "listings": len(cells),
            "by_rules": int(by_rules.sum()),
            "by_coders": float(by_coders.sum()),
            "by_both": float(by_both.sum()),
            **_columns("precision", weighted_ratio(by_both, by_rules, weights, codes)),
            **_columns("recall", weighted_ratio(by_both, by_coders, weights, codes)),
        }


def _counts(cell: _Cell, category: str | None) -> tuple[float, float, float]:
    """The values that the rules gave, that the coders gave, and that both did."""

    def counting(answer: Values) -> set[Any]:
        return {value for value in answer if category in (None, value)}

    rules, reference = counting(cell.rules), list(map(counting, cell.reference))
    by_both = sum(len(rules & answer) for answer in reference)
    return len(rules), sum(map(len, reference)) / len(reference), by_both / len(reference)


def _agreement_rows(name: str, cells: list[_Cell], coded: CodersAnswers) -> Iterator[Row]:
    """Rows to which the field does not apply are left out, since agreeing on those is no feat."""
    questions = filter(None, (coded.book.question(sector.name, name) for sector in SECTORS))
    forms = {None, *(form for question in questions for form in question.forms)}

    def applies(cell: _Cell, who: str) -> bool:
        return name in (SECTOR, FORM) or bool(cell.coders[who]) or coded.coders[who][cell.key].get(FORM) in forms

    groups: dict[str, tuple[str, ...]] = {" and ".join(pair): pair for pair in combinations(coded.coders, 2)}
    if len(groups) > 1:
        groups[ALL] = tuple(coded.coders)
    for label, group in groups.items():
        shared = [cell for cell in cells if set(group) <= cell.coders.keys()]
        answers = [[cell.coders[who] for who in group] for cell in shared if any(applies(cell, who) for who in group)]
        if answers:
            share, kappa = agreement(answers)
            row = {"field": name, "coders": label, "listings": len(answers)}
            yield row | _columns("agreement", share) | _columns("kappa", kappa)


def _disagreement_rows(name: str, cells: list[_Cell]) -> Iterator[Row]:
    def typed(values: Values) -> str:
        return as_typed(bool(values) if COLUMNS[name].type == YES_NO else values)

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
