"""Errors that were seen on real menus, one of each kind."""

import csv

import pytest

from tests.jobs.sectors.cannabis.support import extract_all
from tests.jobs.sectors.cannabis.test_cases import spelt
from tests.support import SHARED, needs_shared

pytestmark = needs_shared


def rows_of(path):
    with (SHARED / path).open(encoding="utf-8", newline="") as file:
        return [{name: cell or None for name, cell in row.items()} for row in csv.DictReader(file)]


def test_each_kind_of_error_gives_its_right_value():
    errors = [row for row in rows_of("data/errors.csv") if row["field"] != "product_id"]
    products, _ = extract_all([{name: row[name] for name in ("name", "description", "category")} for row in errors])
    wrong = []
    for error, product in zip(errors, products, strict=True):
        allowed = (error["right"] or "null").lower().partition(" unless")[0].split(" or ")
        if (spelt(product[error["field"]]) or "null") not in allowed:
            wrong.append((error["kind"], product[error["field"]]))
    assert errors and not wrong


@pytest.mark.parametrize(
    ("table", "column", "expected"),
    [
        ("multipack.csv", "net_g", [2.5, None, 3, 42, 7, None]),
        ("multipack.csv", "form", ["preroll"] * 3 + ["flower"] * 2 + ["beverage"]),
        ("multipack.csv", "volume_ml", [None] * 5 + [1000]),
        ("blurb_beats_field.csv", "thc_mg_package", [100, 100]),
    ],
)
def test_tables(table, column, expected):
    rows = [row | {"price": None, "thc": 100.0 if row.get("thc") else None} for row in rows_of(f"tables/{table}")]
    assert [product[column] for product in extract_all(rows)[0]] == expected
