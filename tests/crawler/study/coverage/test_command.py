"""`leafly coverage` on lists as regulators write them."""

import csv
import hashlib
import io

import openpyxl
import pytest

from leafly_crawler.errors import InputError
from leafly_crawler.study.coverage.licences import is_active, is_store
from leafly_crawler.study.statements import coverage_sentence
from tests.crawler.storage.formats.released import released_run
from tests.crawler.study.coverage.support import call, processed, rows_of
from tests.support import SHARED, needs_shared

MENUS = """store_id,store_name,address,city,state,latitude,longitude,fetched_at,name,price
a,Juniper - Midtown,1 Elm St,Reno,NV,39.50123,-119.80123,2025-06-01,Flower 3.5g,30
b,Sage Dispensary,20 Oak Ave,Elko,NV,,,2025-06-01,Flower 3.5g,30
c,Pinyon,300 Ash Rd,Reno,NV,,,2025-06-01,Flower 3.5g,30
d,Yucca,4 Fir St,Reno,TX,,,2025-06-01,Flower 3.5g,30
"""
LIST = """License No.,DBA,Mailing Address,Premises Address,City,County,State,License Type,Status
R-1,JUNIPER LLC,9 Office Pl,1 Elm Street,Reno,Washoe County,NV,Retail Store,Active
R-2,Sage,9 Office Pl,20 Oak Avenue,Elko,Elko,NV,Retail Store,Active
R-3,Pinyon,9 Office Pl,300 Ash Rd,Reno,Washoe,NV,Retail Store,Expired
C-4,Pinyon,9 Office Pl,300 Ash Rd,Reno,Washoe,NV,Retail Marijuana Cultivation,Active
R-5,Yucca,9 Office Pl,4 Fir St,Reno,Washoe,NV,Retail Store,Active
"""
MATCHES = [
    ("a", 0, "matched"),
    ("b", 1, "matched"),
    (None, 4, "not matched"),
    ("c", None, "not matched"),
    ("d", None, "other state"),
]


def current_coverage(run):
    return run.current(run.read_manifest().coverage)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return processed(tmp_path_factory.mktemp("coverage"), MENUS)


@pytest.fixture
def cover(run, tmp_path):
    def cover(text, *options):
        (tmp_path / "list.csv").write_text(text, "utf-8")
        return call("coverage", run.path, "--licences", tmp_path / "list.csv", *options)

    return cover


def outcomes(run):
    return [(row["dispensary_id"], row["licence_row"], row["outcome"]) for row in rows_of(run, "licence_matches")]


def test_only_active_stores_of_the_lists_state_count(run, cover):
    printed = cover(LIST)
    assert outcomes(run) == MATCHES
    shares = {row["county"]: (row["licences"], row["share"]) for row in rows_of(run, "coverage_by_county")}
    assert shares == {"Elko": (1, 1), "Washoe": (2, 0.5)}
    assert "2 of 3 active store licences in NV (66.7%)" in printed
    assert "Premises Address as address" in printed
    assert "unlicensed" not in printed.lower()
    record = current_coverage(run)
    assert record.licences_sha256 == hashlib.sha256(LIST.encode()).hexdigest()
    assert record.left_out == {"Retail Marijuana Cultivation": 1, "Expired": 1}
    assert "3 active store licences in NV (list.csv), 2 (66.7%)" in coverage_sentence(record)


@pytest.mark.parametrize(
    "text",
    [
        "Licensed establishments\nAs of June\n\n" + LIST.replace(",", ";") + "\nTotal;5\nSource: the board\n",
        LIST.upper().replace("\nR-2", "\n\nR-2"),
        LIST.replace("Premises Address", "Where").replace("License Type,Status", "Line,Standing"),
    ],
)
def test_a_list_saved_another_way_gives_the_same(run, cover, text):
    cover(text)
    assert outcomes(run) == MATCHES


def test_a_workbook_with_a_cover_sheet(run, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    sheet = book.create_sheet("Stores")
    for row in csv.reader(io.StringIO(LIST)):
        sheet.append(row)
    book.save(tmp_path / "list.xlsx")
    assert "sheet Stores" in call("coverage", run.path, "--licences", tmp_path / "list.xlsx")
    assert outcomes(run) == MATCHES


def test_a_shop_with_two_licences_covers_both_and_a_repeated_row_counts_once(run, cover):
    more = "M-1,Juniper Medical,,1 Elm St,Reno,Washoe,NV,Medical Dispensary,Active\n" + LIST.splitlines()[-1]
    assert "Premises: 2 of 3" in cover(LIST + more)
    assert {(None, 5, "same premises"), (None, 6, "repeated"), ("a", 0, "matched")} < set(outcomes(run))
    assert current_coverage(run).share == 3 / 4


def test_an_address_that_every_row_gives_is_not_a_place(run, cover):
    rows = [f"{name},1 Elm St,Reno,Washoe,NV,39.50123,-119.80123" for name in ("Sage", "Aspen", "Birch", "Cedar")]
    printed = cover("\n".join(["name,address,city,county,state,lat,lon", *rows]))
    assert [row for row in outcomes(run) if row[2] == "matched"] == [("b", 0, "matched")]
    assert "at least 1 of 4" in printed
    assert not run.has_table("coverage_by_county")


def test_a_stores_own_farm_does_not_keep_it_from_its_licence(run, cover):
    cover(LIST.replace("R-3,Pinyon", "R-3,TQ Inc").replace("Expired", "Active"))
    assert ("c", 2, "matched") in outcomes(run)


def test_a_position_in_one_cell(run, cover):
    cover("Licensee,State,Georeference\nTQ Inc,NV,POINT (-119.80125 39.50121)\n")
    assert rows_of(run, "licence_matches")[0]["matched_by"] == "distance"


@pytest.mark.parametrize("position", ["39.501;-119.801", "39,501;−119,801"])
def test_three_decimals_of_a_degree_are_not_thousands(run, cover, position):
    cover(f"name;state;lat;lon\nJuniper;NV;{position}\n")
    assert rows_of(run, "licence_matches")[0]["distance_m"] == 32


def test_positions_that_cannot_be_used_are_told(cover):
    assert "such as 4377000 and 258000, were not used: 1" in cover("name,state,y,x\nSage,NV,4377000,258000\n")


def test_without_a_status_the_date_of_expiry_decides(run, cover):
    text = "name,state,Expiration Date\nJuniper,NV,6/30/2025\nSage,NV,5/31/2025\nPinyon,NV,2026-01-02\n"
    assert "expired before 2025-06-01 (1)" in cover(text)
    assert "of 1 active" in cover(text, "--as-of", "2025-12-01")


@pytest.mark.parametrize(
    ("later", "earlier"),
    [
        ("30/6/2025", "7/5/2025"),
        ("6/30/2025 12:00:00 AM +0000", "May 31, 2025"),
        ("2025-06-01", "2025-05-31T23:00:00-07:00"),
    ],
)
def test_a_date_of_expiry_is_the_day_that_the_list_means(run, cover, later, earlier):
    cover(f"name;state;expires\nJuniper;NV;{later}\nSage;NV;{earlier}\n")
    assert [row for row in outcomes(run) if row[1] is not None] == [("a", 0, "matched")]


@pytest.mark.parametrize(
    ("text", "cause", "options", "licences"),
    [
        (LIST.replace("Expired", "Limited Operations"), "--active Active", ["--active", "active"], 3),
        (
            LIST.replace("Retail Marijuana Cultivation", "Microbusiness"),
            "Microbusiness",
            ["--kind", "Microbusiness"],
            1,
        ),
        ("name,state,Site Status,Tax Status\nA,NV,Open,Closed\n", "could be", ["--column", "status=Site Status"], 1),
        ("name,address\nSage,20 Oak Ave\n", "which state", ["--state", "Nevada"], 1),
        ("who,state\nSage,NV\n", "no column of licence numbers", ["--column", "name=who"], 1),
        ("name,state,expires\nSage,NV,2020-01-01\n", "--as-of", ["--as-of", "2019-07-01"], 1),
        ("name,state,expires\nSage,NV,soon\n", "not a date", ["--column", "expires="], 1),
    ],
)
def test_doubt_is_refused_with_the_option_that_settles_it(run, cover, text, cause, options, licences):
    with pytest.raises(InputError, match=cause):
        cover(text)
    cover(text, *options)
    assert current_coverage(run).licences == licences


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        (LIST.replace(",NV,", ",OR,"), [], "of OR, and the run's stores are in NV, TX"),
        (LIST.replace("Active", "Revoked"), [], "No row of the list is an active store licence"),
        (LIST.splitlines()[0], [], "no rows"),
        (LIST, ["--active", "Open"], "holds only"),
        (LIST, ["--column", "name=Title"], "no such header"),
        (LIST, ["--column", "name=City", "--column", "name=State"], "twice"),
        (LIST, ["--column", "colour=City"], "is not one of"),
    ],
)
def test_a_refusal_keeps_the_earlier_result(run, cover, text, options, cause):
    cover(LIST)
    with pytest.raises(InputError, match=cause):
        cover(text, *options)
    assert outcomes(run) == MATCHES


@pytest.mark.parametrize(
    ("verdict", "statuses", "kinds"),
    [
        (True, ["ACTIVE", "Active - Pending Renewal", "About to Expire"], ["Dispensary", "Grower, Retailer"]),
        (False, ["Inactive", "Not Active", "Non-Operational", "Pending"], ["Retailer - Non-Storefront", "Delivery"]),
        (None, ["Expired - Pending Renewal", "Approved", "Active/Suspended", "A"], ["Type 10", "Retail Delivery"]),
    ],
)
def test_words_of_status_and_kind(verdict, statuses, kinds):
    assert {is_active(status, {"Active", status}, "Status") for status in statuses} == {verdict}
    assert set(map(is_store, kinds)) == {verdict}


def test_results_last_until_the_rows_change(tmp_path):
    run = processed(tmp_path, MENUS)
    (tmp_path / "list.csv").write_text(LIST)
    call("coverage", run.path, "--licences", tmp_path / "list.csv")
    call("process", run.path)
    assert (current_coverage(run).share, outcomes(run)) == (2 / 3, MATCHES)

    (tmp_path / "menus.csv").write_text(MENUS.replace("Juniper", "Cedar"))
    assert "Run leafly coverage again" in call("process", tmp_path / "menus.csv", "--out", run.path)
    assert (current_coverage(run), (run.tables / "licence_matches.parquet").exists()) == (None, False)


def test_a_run_of_format_1(tmp_path):
    run = released_run("crawled", tmp_path)
    store = rows_of(run, "dispensaries")[0]
    (tmp_path / "list.csv").write_text(f"address;city\n{store['address']};{store['city']}\n", "utf-8")
    assert "1 of 1 active" in call("coverage", run.path, "--licences", tmp_path / "list.csv")
    assert outcomes(run)[0] == (store["dispensary_id"], 0, "matched")


@needs_shared
def test_californias_own_export(tmp_path):
    run = processed(tmp_path, MENUS.replace("NV", "CA"))
    call("coverage", run.path, "--licences", SHARED / "licences/ca_retailers_2026-04-18.csv")
    record = current_coverage(run)
    assert (record.rows, record.licences, record.licences_matched) == (1_670, 1_211, 0)
