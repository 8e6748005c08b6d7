"""Run the extractor on listings given as dictionaries."""

import csv
from pathlib import Path

import pyarrow as pa

from leafly_crawler.schema.columns import arrow_schema
from leafly_crawler.schema.listings import LISTINGS, RANGES
from mapreduce_jobs.steps.cleanup import clean_listings
from mapreduce_jobs.steps.features import add_features
from mapreduce_jobs.steps.user_files import load_words

WORDS = load_words()
SCHEMA = arrow_schema(LISTINGS.columns + RANGES)


def cleaned(listings):
    rows = [{"listing_id": str(number)} | listing for number, listing in enumerate(listings)]
    return clean_listings(pa.Table.from_pylist(rows, SCHEMA))


def extract_all(listings, words=WORDS):
    """The products and the evidence, as lists of dictionaries."""
    return tuple(table.to_pylist() for table in add_features(cleaned(listings), words))


def extract(words=WORDS, **listing):
    return extract_all([listing], words)[0][0]


def read_cases(name="cases.csv"):
    """Each line of the file as a listing, and the columns expected of it."""
    with (Path(__file__).parent / name).open(encoding="utf-8", newline="") as file:
        return [(_listing(line), _expected(line)) for line in csv.DictReader(file)]


def _listing(line):
    texts = {name: line[name].replace("\\n", "\n") or None for name in ("category", "name", "description")}
    fields = dict(field.split("=") for field in line["fields"].split(";") if field)
    return texts | {name: pa.scalar(value).cast(SCHEMA.field(name).type).as_py() for name, value in fields.items()}


def _expected(line):
    return {"form": line["form"]} | dict(pair.split("=") for pair in line["expected"].split())
