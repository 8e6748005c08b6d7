"""Respelling a listing may lose a number, but never changes it."""

import random
import re

import pytest

from tests.jobs.sectors.cannabis.support import extract_all
from tests.jobs.sectors.nicotine.support import extracted

WEIGHTS = "1g|3.5g|7 grams|14 g|1/8 oz|1/2 oz|28g (1oz)|Quarter-Pound|1/4 lb|4 x 7g|Half Ounce|1.5 oz|10.5g"
SMALL_WEIGHTS = "1g|.5g|0.5g|0.75g|.35g|1.25g|1.2g|1/2 g|9/10 g|2g"
CULTIVARS = "Harbor Haze|Gelato 41|AK-47|Plum Pound Cake|9 Pound Hammer|Tide Pool No. 12"
# For each sector and category, the choices for each part of a name.
PARTS = {
    "cannabis": {
        "Flower": [CULTIVARS, WEIGHTS, "Indica|THC 24.5%|$4.25/gram"],
        "Vapes": [CULTIVARS, SMALL_WEIGHTS + "|500mg|0.5ml", "Cartridge|Delta-8 Pen"],
        "Pre-Rolls": [CULTIVARS, SMALL_WEIGHTS, "Joint|5-Pack|10pk"],
        "Edibles": ["Plum Gummies|Delta-9 Chews", "100mg THC|1,000mg THC|2.5mg THC each", "10-Pack|20 pieces"],
    },
    "nicotine": {
        "E-Liquid": ["Harbor Plum|Tide 100|Salt Line 50", "30ml|60 ml|3cl|2 x 60ml", "3mg|1.5mg|20mg/ml"],
        "Disposables": ["Brisk Bar|Brisk 2", "2ml|1.8ml|12.5ml", "5000 Puffs|600 puffs", "20mg|50mg/ml"],
        "Nicotine Pouches": ["Larch Mint|Larch No. 4", "6mg|4.5mg", "20 pouches|15ct"],
    },
}
NUMBERS = {
    "cannabis": ("net_g", "pack_count", "volume_ml", "thc_pct", "thc_mg_package", "thc_mg_piece"),
    "nicotine": ("liquid_ml", "pack_count", "puffs", "nicotine_mg_ml", "nicotine_mg_piece"),
}
RESPELLINGS = {
    "upper case": lambda parts: " - ".join(parts).upper(),
    "lower case": lambda parts: " - ".join(parts).lower(),
    "no-break hyphens": lambda parts: " - ".join(parts).replace("-", "\u2011"),
    "en dashes": lambda parts: " - ".join(parts).replace("-", "\u2013"),
    "em dashes": lambda parts: " - ".join(parts).replace("-", "\u2014"),
    "minus signs": lambda parts: " - ".join(parts).replace("-", "\u2212"),
    "wide spaces": lambda parts: " - ".join(parts).replace(" ", "\xa0 "),
    "bars": " | ".join,
    "slug": lambda parts: "-".join(re.findall("[a-z0-9]+", " ".join(parts).lower())),
    "reversed": lambda parts: " - ".join(reversed(parts)),
    "rotated": lambda parts: " - ".join([*parts[1:], parts[0]]),
}


def numbers(sector, named):
    rows = [{"category": category, "name": name} for category, name in named]
    products, _ = extract_all(rows) if sector == "cannabis" else extracted(*rows)
    return [{column: row[column] for column in NUMBERS[sector] if row[column] is not None} for row in products]


@pytest.fixture(scope="module", params=PARTS)
def sample(request):
    sector, draw = request.param, random.Random(0)
    listings = [
        (category, [draw.choice(part.split("|")) for part in parts])
        for category, parts in PARTS[sector].items()
        for _ in range(60)
    ]
    return sector, listings, numbers(sector, [(category, " - ".join(parts)) for category, parts in listings])


@pytest.mark.parametrize("respelling", RESPELLINGS)
def test_a_respelt_name_changes_no_number(sample, respelling):
    sector, listings, plain = sample
    named = [(category, RESPELLINGS[respelling](parts)) for category, parts in listings]
    pairs = [
        (name, column, before[column], after[column])
        for (_, name), before, after in zip(named, plain, numbers(sector, named), strict=True)
        for column in before.keys() & after.keys()
    ]
    assert [pair for pair in pairs if pair[2] != pair[3]] == []
    assert len(pairs) > sum(map(len, plain)) / 2
