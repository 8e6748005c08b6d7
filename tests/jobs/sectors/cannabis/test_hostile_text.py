"""Long runs of what the grammar looks for."""

import pytest

from tests.jobs.sectors.cannabis.support import extract

RUNS = [
    "1",
    "1.",
    "1,",
    "1:",
    "1/",
    "1mg ",
    "1g x ",
    "1% ",
    "THC:",
    "1:1 THC CBD ",
    "each ",
    "(",
    "a",
    "no sweet Lemon ",
]


@pytest.mark.parametrize("run", RUNS)
def test_a_long_run_does_not_hide_what_comes_before_it(run):
    text = run * (10_000 // len(run))
    product = extract(category="Edibles", name=f"Lime Gummies {text}", description=f"Eases nausea. {text}", size=text)
    assert (product["form"], product["claims"]) == ("edible", ["nausea"])
