import csv
from functools import cache
from pathlib import Path

from mapreduce_jobs.steps.cleanup import clean_listings
from mapreduce_jobs.steps.features import add_features
from mapreduce_jobs.steps.user_files import load_words
from tests.jobs.support import listings

built_in_words = cache(load_words)


def extracted(*rows, words=None):
    """The finished rows and their evidence, for listings known to be nicotine's."""
    raw = listings(*({"sector": "nicotine"} | row for row in rows))
    products, evidence = add_features(clean_listings(raw), words or built_in_words())
    return products.to_pylist(), evidence.to_pylist()


def read_cases(name):
    with (Path(__file__).parent / name).open(encoding="utf-8", newline="") as file:
        return [{column: cell for column, cell in row.items() if cell} for row in csv.DictReader(file)]
