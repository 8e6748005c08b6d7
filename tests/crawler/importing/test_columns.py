from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from leafly_crawler.errors import InputError
from leafly_crawler.importing.tables.cells import money, parsers_for

PARSERS = parsers_for(["tea"])


def test_chosen_headers_outrank_usual_ones(load):
    imported = load(
        "Name,Heading,Cost,City\nAnn,Gelato,30,Reno\n", columns={"name": "heading", "price": "Cost", "city": ""}
    )
    assert (imported["name"], imported["price"], imported["city"]) == (["Gelato"], [30], [None])
    assert (imported["Name_in_file"], imported["City_in_file"]) == (["Ann"], ["Reno"])


def test_unknown_columns_are_carried_and_never_take_a_computed_name(load):
    imported = load("name,Batch no,form,thc_pct,Batch no,,time\nGelato,007,jar,99,008,x,noon\n")
    carried = imported.table.to_pylist()[0]
    assert {name: carried[name] for name in list(carried)[-6:]} == {
        "Batch no": "007",
        "form_in_file": "jar",
        "thc_pct_in_file": "99",
        "Batch no_in_file": "008",
        "column_6": "x",
        "time": "noon",
    }


def test_potency_is_split_into_value_and_unit(load):
    imported = load("name,THC,thc_unit\na,23.5%,\nb,100 MG,%\nc,780mg/g,\nd,20,%\ne,5,\n")
    assert imported["thc"] == [23.5, 100, 780, 20, 5]
    assert imported["thc_unit"] == ["percent", "mg", "mg/g", "%", None]


def test_a_header_can_give_the_unit(load):
    imported = load("name,THC %,THC (mg),Weight (g)\nbud,23.5,,3.5\nmint,,100,\ncart,80,800,1g\n")
    assert list(zip(imported["thc"], imported["thc_unit"], strict=True)) == [
        (23.5, "percent"),
        (100, "mg"),
        (80, "percent"),
    ]
    assert imported["THC (mg)"] == [None, "100", "800"]
    assert imported["size"] == ["3.5 g", None, "1g"]


def test_an_unreadable_cell_is_null_and_its_text_is_kept(load):
    imported = load(
        "name,price,thc,is_medical\na,call for price,18-22%,maybe\nb,$10/g,<LOQ,Yes\nc,2 for $30,ND,\nd,5,1,0\n"
    )
    assert (imported["price"], imported["thc"]) == ([None, None, None, 5], [None, None, None, 1])
    assert imported["price_unread"] == ["call for price", "$10/g", "2 for $30", None]
    assert imported["thc_unread"] == ["18-22%", "<LOQ", "ND", None]
    assert imported["is_medical"] == [None, True, None, False]
    assert "3 of the price cells" in imported.warnings


@pytest.mark.parametrize(
    ("content", "options", "price"),
    [
        ('name,price\na,"1,250"\n', {}, 1250),
        ("name;price\na;1.250\nb;32,50\n", {}, 1250),
        ("name;price\na;1.250\nb;32.50\n", {}, 1.25),
        ("name;price;thc\na;1,250;23,5%\n", {}, 1.25),
        ("name;price\na;1.250\n", {"decimal": ","}, 1250),
        ("name;price\na;1.250\n" + "b;1\n" * 9000 + "c;2,5\n", {}, 1250),
    ],
    ids=range(6),
)
def test_the_rest_of_the_file_settles_a_doubtful_mark(load, content, options, price):
    assert load(content, **options)["price"][0] == price


@pytest.mark.parametrize("content", ["name;price\na;1.250\n", "name\tprice\na\t1.250\nb\t2,5\nc\t2.5\n"])
def test_a_mark_that_stays_doubtful_is_refused(load, content):
    with pytest.raises(InputError, match=r"'1\.250' in column price.*--decimal"):
        load(content)


@pytest.mark.parametrize(
    "dates",
    [
        ("2025-03-04", "2025-03-25T01:00:00+01:00"),
        ("3/4/2025", "3/25/25 12:00 AM"),
        ("04.03.2025", "25.03.2025 00:00"),
        ("45720", "1742860800"),
        ("4 Mar 2025", '"March 25, 2025"'),
    ],
)
def test_dates_in_usual_spellings(load, dates):
    imported = load("name,Scraped At\na,{}\nb,{}\n".format(*dates))
    assert imported["fetched_at"] == [datetime(2025, 3, day, tzinfo=UTC) for day in (4, 25)]


def test_a_date_that_stays_doubtful_is_refused(load):
    with pytest.raises(InputError, match="day or the month first"):
        load("name,fetched_at\na,3/4/2025\n")


@given(st.integers(0, 10**9))
def test_any_price_is_read_in_either_convention(cents):
    american = f"{cents / 100:,.2f}"
    assert money(f"${american}")[:2] == (cents / 100, None)
    assert money(american.translate(str.maketrans(".,", ",.")))[:2] == (None, cents / 100)


@given(st.sampled_from(sorted(PARSERS)), st.text("0123456789.,-/:e%$ '٣T+<~¢g²", min_size=1))
def test_a_parser_never_raises_or_gives_infinity(column, text):
    assert float("inf") not in PARSERS[column](text)
