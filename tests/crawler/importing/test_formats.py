from datetime import UTC, datetime
from decimal import Decimal
from zipfile import ZipFile

import openpyxl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest

from leafly_crawler.errors import InputError
from tests.support import SHARED, needs_shared


def workbook(path, formats=(), **sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    for cell, layout in formats:
        sheet[cell].number_format = layout
    book.save(path)
    return path


def test_every_format_gives_the_same_rows(load, tmp_path):
    clean = load("name,price,thc,zip,store_id\nGelato,32.5,23.125,02134,7\nMints,,100,,7\n").table.drop("source_file")
    typed = {
        "name": pa.array(["Gelato", "Mints"]).dictionary_encode(),
        "price": [Decimal("32.50"), None],
        "thc": pa.array([23.125, 100], pa.float32()),
        "zip": [2134.0, float("nan")],
        "store_id": [7, 7],
    }
    pq.write_table(pa.table(typed), tmp_path / "menu.parquet")
    rows = [["March"], [], [None, *typed], [None, "Gelato", 32.5, 23.125, 2134, 7], [None, "Mints", None, 100, None, 7]]
    lines = (
        '{"name": "Gelato", "price": "32,5", "thc": 23.125, "zip": 2134, "store_id": 7}\n\n'
        '{"thc": 100, "name": "Mints", "price": NaN, "store_id": "7"}'
    )
    assert load(tmp_path / "menu.parquet").table.drop("source_file") == clean
    assert load(workbook(tmp_path / "menu.xlsx", menu=rows)).table.drop("source_file") == clean
    assert load(lines, suffix=".jsonl").table.drop("source_file") == clean


def test_a_workbook_is_read_as_it_is_shown(load, tmp_path):
    rows = [["name", "thc", "cbd", "sku", "fetched_at"], ["Gelato", 0.235, 5, 42, datetime(2025, 3, 4)]]
    imported = load(workbook(tmp_path / "a.xlsx", [("B2", "0.0%"), ("C2", '0"%"'), ("D2", "0000")], menu=rows))
    assert (imported["thc"], imported["thc_unit"], imported["cbd"]) == ([23.5], ["percent"], [5])
    assert (imported["sku"], imported["fetched_at"]) == (["0042"], [datetime(2025, 3, 4, tzinfo=UTC)])


def test_sheets_of_listings_are_read_and_others_are_named(load, tmp_path):
    north, south, staff = [["name", "price"], ["a", 1]], [["Price", "Name"], [2, "b"]], [["name"], ["Ann"]]
    path = workbook(tmp_path / "a.xlsx", staff=staff, north=north, south=south)
    imported = load(path)
    assert (imported["name"], imported["price"]) == (["a", "b"], [1, 2])
    assert imported["dispensary_name"] == ["north", "south"]
    assert "sheet staff holds no listings" in imported.warnings
    assert load(path, sheet="Staff")["name"] == ["Ann"]
    with pytest.raises(InputError, match="no sheet east"):
        load(path, sheet="east")


def test_bad_json_lines_are_rejected_and_late_keys_are_kept(load):
    lines = [
        '{"name": "a \\ud83d"}',
        '{"name": ',
        "[" * 99_999,
        '{"name": "b", "tags": {"x": [1]}, "deal_days": ["mon"]}',
    ]
    imported = load("\n".join(lines), suffix=".jsonl")
    assert (imported["name"], imported["tags/x"]) == (["a ?", "b"], [None, "1"])
    assert imported["deal_days"] == [None, ["mon"]]
    assert [reject["source"][-5:] for reject in imported.rejects] == ["row 2", "row 3"]


def test_files_with_different_columns_work_together(load, tmp_path):
    pq.write_table(pa.table({"title": ["a"], "wave": [1], "weight_lb": [0.5]}), tmp_path / "a.parquet")
    imported = load(tmp_path / "a.parquet", "Description,Wave,price\nb,second,ask\n")
    assert (imported["name"], imported["description"]) == (["a", None], [None, "b"])
    assert (imported["wave"], imported["weight_lb"]) == (["1", "second"], [0.5, None])
    assert imported["price_unread"] == [None, "ask"]


@needs_shared
def test_every_real_listing_is_imported(load):
    real = pq.read_table(SHARED / "data" / "menus.parquet")
    imported = load(SHARED / "data" / "menus.parquet")
    (header,) = imported.rejects
    assert header["reason"] == "the row repeats the header"
    real = real.filter(pc.not_equal(real["listing_id"], header["listing_id"]))
    assert imported["listing_id"] == real["listing_id"].to_pylist()
    for column in ("price", "thc", "cbd"):
        assert imported.table[column].null_count == real[column].null_count
    assert len(imported.stores) == len(real["store"].drop_null().unique())


def test_an_open_document_spreadsheet(load, tmp_path):
    def row(*cells):
        texts = (f'<table:table-cell office:value-type="string"><text:p>{c}</text:p></table:table-cell>' for c in cells)
        return f"<table:table-row>{''.join(texts)}</table:table-row>"

    sheet = f'<table:table table:name="Menu">{row("Item", "Price")}{row("Fig", "$9")}</table:table>'
    with ZipFile(tmp_path / "a.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        book.writestr("content.xml", f"<office:document-content>{sheet}</office:document-content>")
    assert load(tmp_path / "a.ods")["price"] == [9]
