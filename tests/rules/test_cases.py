"""The project's own cases. A codebook number that a line of cases.csv does not mention must be null."""

import pytest

from mapreduce_jobs.sectors.common.found import as_text
from tests.rules.support import extract_all, read_cases

CASES = read_cases()
NUMBERS = ("net_g", "pack_count", "thc_pct", "thc_mg_package", "thc_mg_piece", "cbd_mg_package")


@pytest.fixture(scope="module")
def results():
    return extract_all([listing for listing, _ in CASES])


def spelt(value):
    if value is None:
        return "null"
    return ";".join(sorted(value)) if isinstance(value, list) else as_text(value).replace(" ", "_")


@pytest.mark.parametrize("number", range(len(CASES)), ids=lambda number: f"line {number + 2}")
def test_case(number, results):
    listing, stated = CASES[number]
    expected = dict.fromkeys(NUMBERS, "null") | stated
    product = results[0][number]
    assert {column: spelt(product[column]) for column in expected} == expected, listing
