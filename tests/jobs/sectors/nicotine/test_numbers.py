"""Made-up listings with stated facts, nested packs and numbers that count nothing. See test_cases for the format."""

from functools import cache

import pytest

from tests.jobs.sectors.nicotine.support import extracted, read_cases
from tests.jobs.sectors.nicotine.test_cases import numbered, spelt

CASES = read_cases("number_cases.csv")


@cache
def results():
    return extracted(*CASES)[0]


@pytest.mark.parametrize(("at", "case"), numbered(CASES, 0))
def test_a_number_is_right_or_absent(at, case):
    expected = dict(pair.split("=") for pair in case["expected"].split())
    assert {column: spelt(results()[at][column]) for column in expected} == expected
