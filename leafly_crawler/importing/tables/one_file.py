"""One file's tables of listings, or the reason why it has none."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path

import pyarrow as pa

from leafly_crawler.errors import InputError
from leafly_crawler.importing.full_disk import is_failed_write
from leafly_crawler.importing.tables.choices import Choices, listed
from leafly_crawler.importing.tables.columns import STORE_COLUMNS, Field
from leafly_crawler.importing.tables.conversion import Conversion
from leafly_crawler.importing.tables.grid import MAX_COLUMNS, Grid
from leafly_crawler.importing.tables.listed_cells import with_a_row_for_each_price
from leafly_crawler.importing.tables.mapping import Mapper
from leafly_crawler.importing.tables.price_columns import one_price_a_row
from leafly_crawler.importing.tables.readers import Reader
from leafly_crawler.importing.tables.request import Account, TableFile, TableOptions
from leafly_crawler.importing.tables.sample import Sample
from leafly_crawler.importing.tables.shop_exports import with_whole_variants
from leafly_crawler.importing.tables.staging import stage
from leafly_crawler.importing.tables.summary import likely_headers, option
from leafly_crawler.storage.any_table import NotATable

_OF_PRODUCTS = {"price", "sale_price", "size", "thc", "thca", "cbd", "brand", "category", "strain_type", "variant"}
_OF_LISTINGS = _OF_PRODUCTS | {"listing_id", "dispensary_name"}


@dataclass
class Part:
    """What reading one sheet or file gave. Nothing of it is passed on unless it holds listings."""

    tables: dict[Conversion, dict[str, list[str]]] = field(default_factory=dict)  # each with its likely headers
    notes: list[str] = field(default_factory=list)
    rejects: list[tuple[str, int, str, object]] = field(default_factory=list)
    fault: InputError | None = None
    has_only_names: bool = True


class FileReading:
    def __init__(self, file: TableFile, options: TableOptions, choices: Choices, mapper: Mapper, stem: Path) -> None:
        self.file, self._options, self._choices, self._mapper, self._stem = file, options, choices, mapper, stem
        self._late: dict[int, dict[int, pa.Array]] = defaultdict(dict)  # for each table, as in Sample
        try:
            if not self._read_tables():
                self._read_tables()
            self.kept = self._kept()
        except (InputError, pa.ArrowException, OSError) as error:
            if is_failed_write(error):
                raise
            fault = error if isinstance(error, InputError) else InputError(f"Cannot read {file.name}: {error}")
            self.kept = Part(fault=fault)

    @property
    def account(self) -> Account:
        if fault := self.kept.fault:
            return Account(self.file.name, "not_listings" if isinstance(fault, NotATable) else "refused", str(fault))
        kind = next((table.staged.grid.kind for table in self.kept.tables), "table")
        return Account(self.file.name, "read", kind, sum(table.staged.rows for table in self.kept.tables))

    def _reject(self, name: str, row: int, reason: str, record: object) -> None:
        self._parts.setdefault(name, Part()).rejects.append((name, row, reason, record))

    def _read_tables(self) -> bool:
        """False if a column that is empty in its table's first rows turned out to be one of ours."""
        self._parts: dict[str, Part] = {}
        self._notes: list[str] = []
        grids = Reader(self.file, self._options, self._choices, self._reject, self._notes.append).grids()
        settled = [self._read(grid, number) for number, grid in enumerate(grids)]
        return all(settled)

    def _read(self, grid: Grid, number: int) -> bool:
        part = self._parts.setdefault(grid.name, Part())
        if len(grid.headers) > MAX_COLUMNS:
            raise InputError(f"{grid.name} has over {MAX_COLUMNS:,} columns. Save just those that you need.")
        grid = with_whole_variants(
            replace(grid, headers=[h.strip() for h in grid.headers]), self._reject, part.notes.append
        )
        if not self._choices.has_positions:
            grid = with_a_row_for_each_price(grid, self._stem.with_suffix(f".{number}.rows"))
        chosen = self._choices.positions(grid.headers)
        if not grid.meant and "price" not in chosen and not self._choices.has_positions:
            grid = one_price_a_row(grid, set(chosen.values()))
        first = next(grid.batches, None) if grid.headers else None
        sample = Sample(first[1] if first else [pa.nulls(0, pa.string()) for _ in grid.headers], self._late[number])
        fields = self._mapper.fields(grid, sample, part.notes.append)
        likely = likely_headers(fields, sample, grid.meant.keys())
        if fault := _why_no_listings(grid, fields, likely):
            if part.tables:
                raise InputError(str(fault))
            part.fault = fault
            return True
        grid = replace(grid, batches=chain([first] if first else [], sample.watched(grid.batches)))
        staged = stage(grid, fields, self._stem.with_suffix(f".{number}.arrow"), self._reject, part.notes.append)
        sample.cells.cache_clear()
        columns = {each.column for each in fields}
        is_described = {"name", "description"} <= columns and staged.rows > 1
        part.has_only_names &= not columns & _OF_LISTINGS and not is_described and not likely.get("price")
        if staged.rows:
            part.tables[Conversion(staged, self.file.name, self._options.decimal, part.notes.append)] = likely
        return not self._late[number] or fields == self._mapper.fields(grid, sample, lambda _: None)

    def _kept(self) -> Part:
        """Names alone, in a folder or beside a sheet of products, are a list of something else."""
        usable = [part for part in self._parts.values() if not part.fault and (part.tables or part.rejects)]
        usable = [part for part in usable if not part.has_only_names] or usable
        if not usable:
            raise next(self._faults())
        if self.file.in_folder and usable[0].has_only_names:
            raise NotATable(
                f"{self.file.name} has no price, size, brand or category. To read it, name the file itself."
            )
        kept = Part(notes=self._notes)
        for name, part in self._parts.items():
            if any(part is each for each in usable):
                kept.tables |= part.tables
                kept.notes += part.notes
                kept.rejects += part.rejects
            elif part.fault and not isinstance(part.fault, NotATable):
                kept.notes.append(f"A sheet was not read. {part.fault}")
            else:
                kept.notes.append(
                    f"{name} holds no listings, and was not read. To read it alone, name it with --sheet."
                )
        return kept

    def _faults(self) -> Iterator[InputError]:
        faults = [part.fault for part in self._parts.values() if part.fault]
        yield from sorted(faults, key=lambda fault: isinstance(fault, NotATable))
        yield NotATable(f"{self.file.name} has a header and no rows." if self._parts else f"{self.file.name} is empty.")


def _why_no_listings(grid: Grid, fields: list[Field], likely: dict[str, list[str]]) -> InputError | None:
    columns = {each.column for each in fields}
    if not columns & {"name", "description"}:
        seems_listings = columns & {"price", "thc", "size"} or any(
            likely.get(column) for column in ("price", "thc", "size")
        )
        advice = " or ".join(option("name", header) for header in likely.get("name", [])) or "--column name=HEADER"
        return (InputError if seems_listings else NotATable)(
            f"{grid.name} has no name or description column. Found: {listed(grid.headers)}. Say which it is with "
            f"{advice}. If the file has no header, count its columns from 1, as in --column name=1 --column price=4."
        )
    if not columns & _OF_LISTINGS and columns & (STORE_COLUMNS.keys() - {"zip", "phone"}) and not likely.get("price"):
        return NotATable(
            f"{grid.name} is a list of stores, not of products: it has no price, size, brand or category. "
            "If it has one, name it, as with --column price=HEADER."
        )
    return None
