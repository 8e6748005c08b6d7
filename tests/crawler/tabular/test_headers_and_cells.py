from datetime import UTC, datetime

import pytest

from leafly_crawler.tabular.cells import moment, number, timestamp
from leafly_crawler.tabular.headers import HeaderNames, position_of


def test_a_header_stands_for_the_name_whose_spelling_ranks_best():
    names = HeaderNames({"holder": "legal_name name", "shop": "(store|shop)?name", "thc": "thc_pct", "id": "license.*"})
    headers = ["Legal Name", " NAME", "shopName", "THC %", "Licence No.", "names", "name" + " " * 200]
    assert list(map(names.name_of, headers)) == ["holder", "shop", "shop", "thc", "id", None, None]
    assert names.ranks("Name") == {"holder": 1, "shop": 0}


def test_a_named_header_is_found_as_typed_before_any_other_spelling():
    headers = ["", "price", "Price", "Licence #"]
    assert [position_of(typed, headers) for typed in ("Price", "PRICE", "license", "", "#")] == [2, 1, 3, None, None]


@pytest.mark.parametrize(
    ("text", "possible"),
    [("3,5", [3.5]), ("1,250", [1.25, 1250]), ("1 250,5", [1250.5]), ("0.500", [0.5]), ("1.2.3", []), ("1e999", [])],
)
def test_a_number_has_every_reading_that_fits(text, possible):
    assert number(text).possible == possible


def test_a_date_has_every_reading_that_fits():
    may_day = datetime(2024, 5, 1, tzinfo=UTC)
    assert {timestamp(text) for text in ("1714521600", "1714521600000", "2024-05-01T02:00+02:00")} == {may_day}
    assert timestamp("45413") is None and moment("45413").only == may_day
    assert {moment(text).only for text in ("Wednesday, May 1, 2024", "May 1st, 2024", "Wed 1 May 2024")} == {may_day}
    assert moment("Sept 5, 2025").only == datetime(2025, 9, 5, tzinfo=UTC)
    assert moment("5/1/2024").possible == [datetime(2024, 1, 5, tzinfo=UTC), may_day]
