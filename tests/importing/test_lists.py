"""Users' tables that are not listings: lists of stores and shops, and any other small table."""

import json

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from leafly_crawler.crawl.store_list import parse_shop_list, parse_store_list
from leafly_crawler.errors import InputError
from leafly_crawler.storage.any_table import read_any_table

LINK = "https://www.leafly.com/dispensary-info"


@pytest.mark.parametrize(
    ("text", "refused"),
    [
        (f"{LINK}/one,{LINK}/two", []),
        (f"{LINK}/one {LINK}/two\n{LINK}/one", []),
        ("one, two\n", []),
        ("town,slug\nElko,one\n\ufeffSlug,Town\ntwo,Reno\n", []),
        ("town,slug\nElko,one\nReno,two\nTOTAL,2\n", ["a total"]),
        ("slug\none\nnull\n#N/A\ntwo\nnan\n", ["the cell is empty"] * 3),
    ],
)
def test_only_stores_are_stores(text, refused):
    parsed = parse_store_list(text.encode(), "https://www.leafly.com")
    assert (parsed.slugs, [why for *_, why in parsed.refused]) == (["one", "two"], refused)


@pytest.mark.parametrize(
    "text",
    [
        "a.example\nhttp://127.0.0.1:8001/\nhttps://A.example:443/collections/all\n",
        "Our shops\n\nShop;Email;Website\nA, Inc.;x@b.example;a.example\nB;;http://127.0.0.1:8001\n",
        "# sample\nhttps://a.example, http://127.0.0.1:8001",
    ],
)
def test_shop_lists(text):
    parsed = parse_shop_list(text.encode())
    assert (parsed.urls, parsed.refused) == (["https://a.example", "http://127.0.0.1:8001"], [])


def test_a_shop_list_refuses_by_row():
    parsed = parse_shop_list(b"url\na.example\nftp://b.example\nCloud Nine\nhttps://u:p@c.example\nd.example:x\nNone\n")
    assert (parsed.urls, [line for line, *_ in parsed.refused]) == (["https://a.example"], [3, 4, 5, 6, 7])


def test_any_format_gives_the_same_text(tmp_path):
    records = [{"Licence": "A-1", "Zip": 87107}, {"Licence": "B-2", "Zip": None}]
    (tmp_path / "a.csv").write_text('Licences; 2025\n\nLicence;Zip\n A-1 ;="87107"\n\nB-2;#N/A\n')
    (tmp_path / "a.json").write_text(json.dumps({"count": 2, "rows": records}, indent=1))
    (tmp_path / "a.jl").write_text("\n".join(map(json.dumps, records)))
    pq.write_table(pa.Table.from_pylist(records), tmp_path / "a.parquet")
    book = openpyxl.Workbook()
    book.active.append(["About this list"])
    sheet = book.create_sheet("List")
    for row in ["Title"], ["Licence", "Zip"], ["A-1", 87107], ["B-2"]:
        sheet.append(row)
    book.save(tmp_path / "a.xlsx")
    tables = {path.suffix: read_any_table(path, lambda cell: cell in ("Licence", "Zip")) for path in tmp_path.iterdir()}
    for table in tables.values():
        assert (table.header, [cells for _, cells in table.rows]) == (
            ["Licence", "Zip"],
            [["A-1", "87107"], ["B-2", ""]],
        )
    assert [[number for number, _ in tables[kind].rows] for kind in (".csv", ".xlsx")] == [[4, 6], [3, 4]]


@pytest.mark.parametrize(
    ("content", "message"),
    [(b"", "is empty"), (b"<!DOCTYPE html><p>a,b", "HTML"), (b'[{"a": 1}, {"a"', "not whole JSON"), (b"\xe9", "UTF-8")],
)
def test_other_files_are_refused_with_the_cause(tmp_path, content, message):
    (tmp_path / "a.csv").write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_any_table(tmp_path / "a.csv", bool)
