"""Read the coders' filled sheets, and any list of disagreements that was settled."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from leafly_crawler.errors import InputError
from leafly_crawler.study.validate.amounts import Unreadable
from leafly_crawler.study.validate.answers import Silence, is_empty, read_answer
from leafly_crawler.study.validate.fields import FORM, ID, SECTOR, Codebook, coded_names, column_named
from leafly_crawler.study.validate.grids import CODER, COLUMN, ITEM, SETTLED, VALUE, Grid, Problems
from leafly_crawler.study.validate.listings import Listing
from mapreduce_jobs.sectors.known import SECTORS

Answers = dict[str, dict[str, Any]]  # by listing and field. A field that is not there was not coded.
Record = dict[str, str]
_SHEETS_OWN = {"notes", "potency_fields"}


@dataclass
class Coded:
    book: Codebook
    listings: Mapping[str, Listing]
    items: Mapping[str, str]
    coders: dict[str, Answers] = field(default_factory=dict)
    settled: Answers = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    problems: Problems = field(default_factory=Problems)

    def read(self, grids: Sequence[Grid]) -> None:
        sheets = [grid for grid in grids if not grid.is_long]
        for grid, name in zip(sheets, _names(sheets), strict=True):
            self._read_sheet(grid, name)
        for grid in grids:
            if grid.is_long:
                self._read_settled(grid)
        self.problems.refuse("Nothing was scored. Mend these cells; a ? leaves a cell out of the scores.")
        if not self.coders:
            raise InputError("No row has been coded in these files. Give the coders' filled sheets.")

    def _read_sheet(self, grid: Grid, coder: str) -> None:
        names = [name for name in coded_names() if name in grid.names]
        if not names:
            raise InputError(f"{grid} has none of the columns that are coded, such as form or pack_count.")
        rows = list(grid.records())
        used = [name for name in names if not all(is_empty(record[name]) for _, record in rows)]
        self._refuse_fractions(grid, [record for _, record in rows], used)
        own: defaultdict[str, Answers] = defaultdict(dict)
        for number, record in rows:
            if all(is_empty(record[name]) for name in used) or not (key := self._listing(grid, number, record)):
                continue
            answers = self._answers(grid, number, key, {name: record[name] for name in used})
            if answers and own[record.get(CODER, "").strip() or coder].setdefault(key, answers) != answers:
                self.problems.add(grid, number, ID, key, "is on an earlier row too, with other answers")
        for name, coded in own.items():
            self.coders[name if name not in self.coders else f"{name} ({coder})"] = coded
        if uncoded := len(rows) - sum(map(len, own.values())):
            self.notes.append(f"{grid}: {uncoded:,} of {len(rows):,} rows are not coded, and were left out.")
        if used and (empty := [name for name in names if name not in used]):
            self.notes.append(
                f"{grid}: not scored, since empty: {', '.join(empty)}. If one was coded, type none in a cell of it."
            )
        if unknown := [header for header in grid.unknown_headers if header not in _SHEETS_OWN]:
            self.notes.append(f"{grid}: columns that were not read: {', '.join(unknown)}.")

    def _read_settled(self, grid: Grid) -> None:
        for number, record in grid.records():
            if is_empty(text := record[SETTLED if SETTLED in record else VALUE]):
                continue
            if (name := column_named(record[COLUMN])) not in coded_names() or not name:
                self.problems.add(grid, number, COLUMN, record[COLUMN], "is not a field that is coded")
            elif key := self._listing(grid, number, record):
                value = self._answer(grid, number, name, text, self.listings[key][SECTOR])
                if not isinstance(value, Silence):
                    self.settled.setdefault(key, {})[name] = value

    def _listing(self, grid: Grid, number: int, record: Record) -> str | None:
        key, labelled = record[ID], self.items.get(record.get(ITEM, "").strip())
        if key in self.listings and labelled in (None, key):
            return key
        if labelled in self.listings and (key not in self.listings or key == (labelled or "").lstrip("0")):
            return labelled
        why = "is not the listing that this item was drawn as" if labelled else "is not a listing of this run"
        self.problems.add(grid, number, ID, key, why)
        return None

    def _answers(self, grid: Grid, number: int, key: str, cells: Record) -> dict[str, Any]:
        answers, sector = {}, self.listings[key][SECTOR]
        for name, text in cells.items():
            value = self._answer(grid, number, name, text, sector)
            value = None if value is Silence.EMPTY else value
            if value is not Silence.UNSURE and (value or name not in (SECTOR, FORM)):  # every listing has these two
                answers[name] = value
            sector = answers.get(SECTOR, sector)
        # A row that was filled with "n/a" or "no" from end to end, its form too, was never read.
        return answers if FORM not in cells or any(answers.values()) else {}

    def _answer(self, grid: Grid, number: int, name: str, text: str, sector: str) -> Any:
        """In the listing's own sector if it can be: the coder may have taken it for another's."""
        errors = []
        for each in sorted(SECTORS, key=lambda each: each.name != sector):
            if question := self.book.question(each.name, name):
                try:
                    value = read_answer(text, question)
                except Unreadable as error:
                    errors.append(error)
                    continue
                # Where a sheet does not ask for the sector, "disposable" or "menthol" is not a slip to pass over.
                if not errors or SECTOR in grid.names or grid.is_long:
                    return value
        self.problems.add(grid, number, name, text, errors[0])
        return Silence.UNSURE

    def _refuse_fractions(self, grid: Grid, records: list[Record], names: list[str]) -> None:
        for name in (name for name in names if name.endswith("_pct")):
            figures = [record[name].strip() for record in records if re.search(r"[1-9]", record[name])]
            ruled = [row[name] for record in records if (row := self.listings.get(record[ID])) and row[name]]
            if figures and max(ruled, default=0) > 1 and all(re.fullmatch(r"0?[.,]\d+", each) for each in figures):
                self.problems.append(
                    f"{grid}, column {name}: every figure is under 1, such as {figures[0]}. If they are fractions, "
                    "multiply them by 100; if they are percentages, type % after one."
                )


def sheet_files(given: Sequence[Path]) -> list[Path]:
    """A folder stands for the workbooks and CSV files in it, without those that a spreadsheet keeps while open."""
    files: dict[Path, Path] = {}
    for path in given:
        within = [each for each in sorted(path.glob("[!.~]*")) if each.suffix.lower() in (".xlsx", ".csv", ".ods")]
        for each in within if path.is_dir() else [path]:
            if each.resolve() in files:
                raise InputError(f"{each} is given twice, and would count as two coders who agree.")
            files[each.resolve()] = each
    return list(files.values())


def _names(sheets: Sequence[Grid]) -> list[str]:
    short = [grid.sheet or grid.path.stem for grid in sheets]
    return [name if short.count(name) == 1 else str(grid) for name, grid in zip(short, sheets, strict=True)]
