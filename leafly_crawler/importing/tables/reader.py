"""Users' own tables as listings and stores, and an account of how they were read."""

import sys
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from leafly_crawler.errors import InputError
from leafly_crawler.importing.inputs import Input, is_failed_write
from leafly_crawler.importing.tables.account import Likely, column_options, how_read
from leafly_crawler.importing.tables.attributes import Attributes
from leafly_crawler.importing.tables.cells import PARSERS_BY_TYPE
from leafly_crawler.importing.tables.columns import STORE_COLUMNS, Columns
from leafly_crawler.importing.tables.conversion import Conversion
from leafly_crawler.importing.tables.fields import Sample, fields_of, likely_headers
from leafly_crawler.importing.tables.grids import MAX_COLUMNS, Grid, GridReader, Log
from leafly_crawler.importing.tables.headers import Choices
from leafly_crawler.importing.tables.identity import ListingIds, NamedStores, as_text, name_after_files
from leafly_crawler.importing.tables.price_options import with_a_row_for_each_price
from leafly_crawler.importing.tables.rows import stage
from leafly_crawler.schema.columns import TEXT
from leafly_crawler.schema.dispensaries import DISPENSARIES
from leafly_crawler.schema.listings import LISTINGS
from leafly_crawler.tabular.files import NotATable, read_table
from leafly_crawler.tabular.headers import quoted_headers

PLATFORM = "table"

_Reject = Callable[[str, int, str, object], None]  # takes the file's name, the row, the reason and the record

_OF_PRODUCTS = {"price", "sale_price", "size", "thc", "thca", "cbd", "brand", "category", "strain_type", "variant"}
_OF_LISTINGS = _OF_PRODUCTS | {"listing_id", "dispensary_name"}


class UserTables:
    """Reads and settles every file at once, into `scratch`, which must last until `listings` has been gone through.

    A file that cannot be used is settled with the reason. Only a wrong option raises InputError.
    `stated` are the columns that --set fills afterwards.
    """

    def __init__(
        self, files: Sequence[Input], choices: Choices, stated: Collection[str], scratch: Path, reject: _Reject
    ) -> None:
        readings = [_FileReading(file, choices, scratch / f"table-{n}") for n, file in enumerate(files)]
        choices.check_all_were_found()
        self.notes = list(dict.fromkeys(note for reading in readings for note in reading.notes))
        likely: dict[Conversion, Likely] = {}
        known_stores: dict[Path, list[dict[str, Any]]] = {}
        for reading in readings:
            for part in reading.kept:
                likely |= part.tables
                for rejected in part.log.rejects:
                    reject(part.log.name, *rejected)
                if own := [table for table in part.tables if table.is_own_export]:
                    path = reading.file.path
                    known_stores[path] = _stores_beside(path, is_workbook=bool(own[0].staged.grid.sheet))
        self._tables = list(likely)
        name_after_files(self._tables, stated, self.notes.append)
        self._likely, self._rules = likely, choices.rules
        self.schema = _schema(self._tables)
        self._stores = NamedStores(self._tables, self.notes.append)
        self._ids = ListingIds(self._tables, self.notes.append)
        self.stores = self._stores.table([store for path in sorted(known_stores) for store in known_stores[path]])

    @property
    def headers(self) -> dict[str, dict[str, str | None]]:
        """For each table, the column that each of its headers went to."""
        headers: dict[str, dict[str, str | None]] = defaultdict(dict)
        for table in self._tables:
            for each in table.staged.types:
                is_first = each.column and not each.fills_gaps
                headers[table.name][each.header] = each.column if is_first else each.chosen_for or each.carried_as
        return dict(headers)

    def how_read(self, stated: Mapping[str, Any]) -> list[str]:
        """Lines for the user. `stated` is what --set fills."""
        return how_read(self._likely, lambda table: next(filter(len, self._listings(table))), stated, self._rules)

    def listings(self) -> Iterator[pa.Table]:
        return chain.from_iterable(map(self._listings, self._tables))

    def _listings(self, table: Conversion) -> Iterator[pa.Table]:
        attributes = Attributes(table.staged.types, is_own_export=table.is_own_export)
        for columns in table.batches():
            columns["listing_id"] = self._ids.of(columns, table)
            columns |= attributes.of(columns) | _whole_description(columns, table)
            absent = pa.nulls(len(columns["listing_id"]), TEXT)
            columns["dispensary_id"] = self._stores.ids(columns) or absent
            columns["platform"] = pc.coalesce(columns.get("platform", absent), PLATFORM)
            columns.setdefault("source_file", pa.repeat(table.source_file, len(absent)))
            origin = pc.if_else(columns.get("description", absent).is_valid(), "file", absent)
            columns["description_origin"] = pc.coalesce(columns.get("description_origin", absent), origin)
            types = {column.name: column.type for column in self.schema if column.name in columns}
            yield pa.table({c: columns[c] if columns[c].type == types[c] else as_text(columns[c]) for c in types})


def _whole_description(columns: Columns, table: Conversion) -> Columns:
    further = [each for each in table.staged.types if each.is_description and each.chosen_for]
    if not further:
        return {}
    parts = [as_text(columns[each.carried_as]) for each in sorted(further, key=lambda each: each.chosen_for)]
    if "description" in columns:
        parts.insert(0, columns["description"])
    joined = pc.binary_join_element_wise("", *parts, "\n", null_handling="skip")
    return {"description": pc.if_else(pc.equal(joined, ""), None, pc.binary_replace_slice(joined, 0, 1, ""))}


def _schema(tables: list[Conversion]) -> pa.Schema:
    """A listing's columns, then the files' own. One that files hold in different types becomes text."""
    extras: dict[str, pa.DataType] = {}
    for table in tables:
        extras |= {name: kind if extras.get(name, kind) == kind else TEXT for name, kind in table.extra_types.items()}
    return pa.schema([*LISTINGS.arrow, *((name, kind) for name, kind in extras.items() if name not in LISTINGS.names)])


@dataclass(eq=False)
class _Part:
    """What reading one sheet, or one file without sheets, gave."""

    log: Log
    tables: dict[Conversion, Likely] = field(default_factory=dict)
    fault: InputError | None = None
    has_only_names: bool = True


class _FileReading:
    """One file's parts that hold listings. The file is settled with what it was read as, or why it was not."""

    def __init__(self, file: Input, choices: Choices, stem: Path) -> None:
        self.file, self._choices, self._stem = file, choices, stem
        self.notes: list[str] = []
        self._late: dict[int, dict[int, pa.Array]] = defaultdict(dict)  # for each table, as in Sample
        try:
            if not self._read_tables():
                self._read_tables()
            self.kept = self._parts_with_listings()
        except (InputError, pa.ArrowException, OSError) as error:
            if is_failed_write(error):
                raise
            self.kept, self.notes = [], []
            why = str(error) if isinstance(error, InputError) else f"Cannot read {file.name}: {error}"
            file.settle("skipped" if isinstance(error, NotATable) else "refused", why)
        else:
            staged = [table.staged for part in self.kept for table in part.tables]
            file.settle("read", staged[0].grid.kind if staged else "table")
            file.rows = sum(rows.count for rows in staged)

    def _read_tables(self) -> bool:
        """False if a column that is empty in its table's first rows turned out to be one of ours."""
        self._parts: dict[Log, _Part] = {}
        self.notes = []
        grids = GridReader(self.file, self._choices, self.notes.append).grids()
        settled = [self._read(grid, number) for number, grid in enumerate(grids)]
        return all(settled)

    def _read(self, grid: Grid, number: int) -> bool:
        choices, part = self._choices, self._parts.setdefault(grid.log, _Part(grid.log))
        if len(grid.headers) > MAX_COLUMNS:
            raise InputError(f"{grid.name} has over {MAX_COLUMNS:,} columns. Save just those that you need.")
        grid = replace(grid, headers=[header.strip() for header in grid.headers])
        grid = with_a_row_for_each_price(grid, choices, self._stem.with_suffix(f".{number}.rows"))
        first = next(grid.batches, None) if grid.headers else None
        sample = Sample(first[1] if first else [pa.nulls(0, TEXT) for _ in grid.headers], self._late[number])
        fields = fields_of(grid, sample, choices)
        columns = {"description" if each.is_description else each.column for each in fields}
        likely = likely_headers(grid, fields, sample, choices)
        if fault := _why_no_listings(grid, columns, likely):
            if part.tables:
                raise InputError(str(fault))
            part.fault = fault
            return True
        grid = replace(grid, batches=chain([first] if first else [], sample.watched(grid.batches)))
        staged = stage(grid, fields, self._stem.with_suffix(f".{number}.arrow"))
        is_described = {"name", "description"} <= columns and staged.count > 1
        if columns & _OF_LISTINGS or is_described or likely.get("price"):
            part.has_only_names = False
        if staged.count:
            part.tables[Conversion(staged, self.file.name, choices)] = likely
        return not self._late[number] or fields == fields_of(replace(grid, log=Log(grid.name)), sample, choices)

    def _parts_with_listings(self) -> list[_Part]:
        """Names alone, in a folder or beside a sheet of products, are a list of something else."""
        name, parts = self.file.name, self._parts.values()
        usable = [part for part in parts if not part.fault and (part.tables or part.log.rejects)]
        usable = [part for part in usable if not part.has_only_names] or usable
        if not usable:
            faults = [part.fault for part in parts if part.fault]
            faults.append(NotATable(f"{name} has a header and no rows." if parts else f"{name} is empty."))
            raise min(faults, key=lambda fault: isinstance(fault, NotATable))
        if usable[0].has_only_names and not self.file.is_named:
            raise NotATable(f"{name} has no price, size, brand or category. To read it, name the file itself.")
        for part in parts:
            if part in usable:
                self.notes += part.log.notes
            elif part.fault and not isinstance(part.fault, NotATable):
                self.notes.append(f"A sheet was not read. {part.fault}")
            else:
                advice = "To read it alone, name it with --sheet."
                self.notes.append(f"{part.log.name} holds no listings, and was not read. {advice}")
        return usable


def _why_no_listings(grid: Grid, columns: set[str], likely: Likely) -> InputError | None:
    if not columns & {"name", "description"}:
        seems_listings = any(column in columns or likely.get(column) for column in ("price", "thc", "size"))
        return (InputError if seems_listings else NotATable)(
            f"{grid.name} has no name or description column. Found: {quoted_headers(grid.headers)}. Say which it is "
            f"with {column_options('name', likely.get('name') or ['HEADER'])}. If the file has no header, count its "
            "columns from 1, as in --column name=1 --column price=4."
        )
    if not columns & _OF_LISTINGS and columns & (STORE_COLUMNS.keys() - {"zip", "phone"}) and not likely.get("price"):
        return NotATable(
            f"{grid.name} is a list of stores, not of products: it has no price, size, brand or category. "
            "If it has one, name it, as with --column price=HEADER."
        )
    return None


def _stores_beside(path: Path, *, is_workbook: bool) -> list[dict[str, Any]]:
    """An exported run's table of stores, which alone says whose menus were cut short. Empty if it is not there."""
    types = {column.name: column.type for column in DISPENSARIES.columns}
    places: list[tuple[Path, str | None]] = [(path, DISPENSARIES.name)] if is_workbook else []
    for place, sheet in [*places, (path.with_name(DISPENSARIES.name + path.suffix), None)]:
        with suppress(InputError):
            table = read_table(place, types.__contains__, sheet=sheet, max_bytes=sys.maxsize)
            if {"dispensary_id", "name", "menu_status"} <= set(table.header):
                rows = (zip(table.header, cells, strict=False) for _, cells in table.rows)
                return [{name: _exported(text, types[name]) for name, text in row if name in types} for row in rows]
    return []


def _exported(text: str, kind: pa.DataType) -> Any:
    if text and kind in PARSERS_BY_TYPE:
        return PARSERS_BY_TYPE[kind](text).american
    is_escaped = text.startswith("'") and text.lstrip("' ").startswith(("=", "+", "@", "-"))
    return text[1:] if is_escaped else text or None
