import json
import re
from datetime import date
from zipfile import ZipFile

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from leafly_crawler.errors import InputError
from leafly_crawler.tabular import workbooks
from leafly_crawler.tabular.cells import number
from leafly_crawler.tabular.files import read_table, read_tables
from leafly_crawler.tabular.headers import HeaderNames

NAMES = HeaderNames(["license", "zip", "remarks"])


def saved(tmp_path, content):
    (path := tmp_path / "a.csv").write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def workbook(path, cells, formats=None):
    book = openpyxl.Workbook()
    book.active.append(["About this list"])
    book.create_sheet("Empty")
    sheet = book.create_sheet("List")
    for address, value in cells.items():
        sheet[address] = value
    for address, number_format in (formats or {}).items():
        sheet[address].number_format = number_format
    book.save(path)
    return path


def test_any_format_gives_the_same_text(tmp_path):
    records = [{"Licence": "A-1", "Zip": 87107}, {"Licence": "B-2", "Zip": None}]
    saved(tmp_path, 'Licences; 2025\n\nLicence;Zip\n A-1 ;="87107"\n\nB-2;#N/A\n')
    (tmp_path / "a.json").write_text(json.dumps({"count": 2, "rows": records}, indent=1))
    (tmp_path / "a.jl").write_text("\n".join(map(json.dumps, records)))
    (tmp_path / "a.txt").write_text(",\n".join(map(json.dumps, records)))
    pq.write_table(pa.Table.from_pylist(records), tmp_path / "a.parquet")
    workbook(tmp_path / "a.xlsx", {"A1": "Title", "A2": "Licence", "B2": "Zip", "A3": "A-1", "B3": 87107, "A4": "B-2"})
    tables = {path.suffix: read_table(path, NAMES.is_known) for path in tmp_path.iterdir()}
    for table in tables.values():
        assert table.header == ["Licence", "Zip"]
        assert [cells for _, cells in table.rows] == [["A-1", "87107"], ["B-2", ""]]
    assert [[row for row, _ in tables[kind].rows] for kind in (".csv", ".xlsx")] == [[4, 6], [3, 4]]
    assert [table.sheet for table in read_tables(tmp_path / "a.xlsx", NAMES.is_known)] == ["Sheet", "List"]


def test_a_sheet_is_read_as_it_is_shown_wherever_its_cells_begin(tmp_path):
    values = [0.235, 5, 42, 1.125, 35, "#DIV/0!", date(2025, 3, 4), "a_x000D_b", 1.125]
    formats = ["0.00%", '0"%"', "0000", '0.000" mg"', "[$€-407]0"]
    addresses = [f"A{letter}3" for letter in "BCDEFGHIJ"]
    cells = {"AB2": "zip"} | dict(zip(addresses, values, strict=True))
    path = workbook(tmp_path / "a.xlsx", cells, dict(zip(addresses, formats, strict=False)))
    ((row, shown),) = read_table(path, NAMES.is_known, keep_missing_marks=True).rows
    assert (row, set(shown[:27])) == (3, {""})
    assert shown[27:] == ["23.5%", "5%", "0042", "1.1250mg", "35€", "#DIV/0!", "2025-03-04 00:00:00", "a\rb", "1.125"]
    assert number(shown[-1]).only == 1.125 and number("1.125").only is None


def test_a_format_is_found_where_cells_have_no_addresses(tmp_path):
    whole = workbook(tmp_path / "a.xlsx", {"A1": "zip", "B1": "THC", "A2": 1, "B2": 0.5}, {"B2": "0%"})
    with ZipFile(whole) as source, ZipFile(tmp_path / "b.xlsx", "w") as copy:
        for part in source.namelist():
            copy.writestr(part, re.sub(rb' r="\w+"', b"", source.read(part)))
    assert read_table(tmp_path / "b.xlsx", NAMES.is_known).rows == [(2, ["1", "50%"])]


def test_a_workbook_past_a_limit_or_damaged_is_refused(tmp_path, monkeypatch):
    path = workbook(tmp_path / "a.xlsx", {"A1": "zip", "XFD1048576": "stray"})
    for file in path, saved(tmp_path, path.read_bytes()[:-200]):
        with pytest.raises(InputError, match="Save it again as xlsx or CSV"):
            read_table(file, bool)
    monkeypatch.setattr(workbooks, "MAX_UNPACKED_BYTES", 100)
    with pytest.raises(InputError, match="unpacks to over"):
        read_table(path, bool)


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (b"", {}, "is empty"),
        (b"<!DOCTYPE html><p>a,b", {}, "HTML"),
        (b'[{"a": 1}, {"a"', {}, "not whole JSON"),
        (b'{"a": 1}\n{"a"', {}, "line 2: the line is not a JSON object"),
        (b"\xe9", {}, "not UTF-8 text. Save it as UTF-8"),
        (b"\xe9", {"encoding": "utf-8"}, "--encoding cp1252"),
        (b"a", {"encoding": "zlib"}, "not a text encoding"),
        (b"a,b\n1,2", {"max_bytes": 5}, "which is the limit"),
    ],
)
def test_other_files_are_refused_with_the_cause(tmp_path, content, options, message):
    with pytest.raises(InputError, match=message):
        read_table(saved(tmp_path, content), bool, **options)


def test_records_have_every_name_and_no_repeated_header(tmp_path):
    table = read_table(saved(tmp_path, "ZIP,Other,Licence\n1,x\nZIP,Other,Licence\n2,y,B,\n"), NAMES.is_known)
    assert list(table.records(NAMES, required=["zip"])) == [
        (2, {"license": "", "zip": "1", "remarks": ""}),
        (4, {"license": "B", "zip": "2", "remarks": ""}),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("license,town\n", "no column for zip. Found: 'license', 'town'"),
        ("zip,ZIP\n", "two columns for zip"),
        ("zip,remarks\n1,old, closed\n", "row 2: there are more cells than headers"),
    ],
)
def test_records_that_could_be_misread_are_refused(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        list(read_table(saved(tmp_path, content), NAMES.is_known).records(NAMES, required=["zip"]))
