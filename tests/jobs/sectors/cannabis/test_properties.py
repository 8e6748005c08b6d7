"""What must hold for any listing, and for any way of spelling a known one."""

import math
import random
from itertools import permutations, product

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mapreduce_jobs.sectors.cannabis.columns import DOSED, FEATURE_COLUMNS, FEATURE_FLAGS, FORMS, INHALED
from mapreduce_jobs.sectors.cannabis.names import read_name, read_names
from tests.jobs.sectors.cannabis.support import WORDS, extract, extract_all

PIECES = """0 1 2 3.5 .5 10 28 100 1,000 999999 1/8 1/2 ½ 1:1 20:1 0:0 two half eighth g mg ml oz fl % pk pack ct x
    each per total of to up and no free THC CBD THCA CBN Δ9 gummy gummies can bag serving joints flower rosin cart
    balm seltzer infused pain sleep lemon sweet taste without cause İ # $ < > ( ) [ ] - | / : , . +""".split()
CULTIVARS = ["Harbor Haze", "Gelato 41", "GG#4", "RS-11", "Belts 3.0", "AK-47 x G13", "9 Pound Hammer"]
CASINGS = [str, str.upper, str.lower]


def some(*choices):
    """A seeded sample of the ways to take one of each."""
    draw = random.Random(0)
    return [tuple(map(draw.choice, choices)) for _ in range(300)]


def read(listings, *columns):
    """These columns of each listing, which are all read at once."""
    return [tuple(row[column] for column in columns) for row in extract_all(listings)[0]]


def nonsense(count):
    draw = random.Random(1)

    def text():
        pieces = draw.choices(PIECES, k=draw.randrange(15))
        return "".join(piece + draw.choice(["", " ", " ", "\n"]) for piece in pieces)

    def any_letters():
        return "".join(chr(draw.randrange(draw.choice([0x80, 0x800, 0xD800]))) for _ in range(draw.randrange(21)))

    def amount():
        return draw.choice([None, draw.choice([-5.0, 0.0, 0.1, 10.0, 24.5, 100.0, 500.0, 850.0, 1e300])])

    return [
        {
            "category": draw.choice([None, "Flower", "Pre-Rolls", "Vapes", "Edibles", "Drinks", "Tinctures", "Gear"]),
            "name": draw.choice([None, text(), any_letters()]),
            "variant_id": draw.choice([None, "1"]),
            **{column: draw.choice([None, text()]) for column in ("description", "size")},
            **{column: amount() for column in ("quantity", "thc", "thca", "cbd", "price")},
            **{column: draw.choice([None, "%", "mg", "mg/g", "ppm"]) for column in ("thc_unit", "cbd_unit")},
        }
        for _ in range(count)
    ]


def test_any_listing_gives_values_in_range_for_its_form():
    for row in extract_all(nonsense(1000))[0]:
        form = row["form"]
        assert form in FORMS
        assert set(row["flags"]) <= {*FEATURE_FLAGS, "placeholder_price", "implausible_price"}
        for column in FEATURE_COLUMNS:
            value = row[column.name]
            if value is not None and column.unit:
                assert math.isfinite(value) and value >= 0
                assert column.unit != "%" or (form in (*INHALED, "other") and value <= 100)
                assert column.unit != "g" or form in (*INHALED, "other")
                assert column.unit != "mg" or form in DOSED
        if None not in (row["thc_mg_piece"], row["thc_mg_package"]):
            assert row["thc_mg_piece"] <= row["thc_mg_package"]


def test_a_row_does_not_depend_on_its_neighbours():
    listings = [listing | {"listing_id": str(number)} for number, listing in enumerate(nonsense(200))]
    together = extract_all(listings)[0]
    assert extract_all(listings[::-3])[0] == together[::-3]
    assert [extract(**listing) for listing in listings[:10]] == together[:10]


def test_a_weight_is_read_however_it_is_spelt():
    weights = {}
    for cultivar, grams, spelling, digits, separator, casing in some(
        CULTIVARS,
        [0.5, 0.75, 1.0, 2.0, 3.5, 7.0, 14.0],
        ["{}g", "{} g", "{} grams", "{}-gram", "({}g)", "[{}gm]"],
        ["{:g}".format, lambda grams: f"{grams:g}".lstrip("0"), "{:.2f}".format],
        [" ", " - ", " | ", ", "],
        CASINGS,
    ):
        weights[casing(cultivar + separator + spelling.format(digits(grams)))] = grams
    assert dict(read([{"category": "Flower", "name": name} for name in weights], "name", "net_g")) == weights


def test_a_pack_weighs_its_pieces_together():
    packs = []
    for cultivar, count, grams, spelling, casing in some(
        CULTIVARS,
        range(2, 21),
        [0.35, 0.5, 0.75, 1.0],
        ["{n} x {g}g", "{g}g x {n}", "{n}pk {g}g each", "({n}) {g}g joints", "{n}-pack ({total}g total)"],
        CASINGS,
    ):
        total = round(count * grams, 2)
        packs.append((casing(f"{cultivar} | {spelling.format(n=count, g=grams, total=total)}"), count, total))
    listings = [{"category": "Pre-Rolls", "name": name} for name, _, _ in packs]
    assert read(listings, "name", "pack_count", "net_g") == packs


def test_any_two_of_count_piece_and_package_give_the_third():
    statements = [
        ["{n} pieces", "{n}ct", "Pack of {n}", "Servings per package: {n}"],
        ["{piece}mg THC per piece", "Each gummy has {piece} mg of THC", "{piece}mg THC each"],
        ["{total}mg THC per package", "Total THC: {total}mg", "{total} milligrams of THC in each bag"],
    ]
    pairs = [pair for two in permutations(statements, 2) for pair in product(*two)]
    doses = [
        (separator.join(pair).format(n=count, piece=piece, total=f"{count * piece:,g}"), count, piece, count * piece)
        for count, piece, pair, separator in some(range(2, 41), [2.5, 5, 10, 25, 50], pairs, [". ", " | ", "\n", "; "])
    ]
    listings = [{"name": "Gummies", "description": text} for text, *_ in doses]
    assert read(listings, "description", "pack_count", "thc_mg_piece", "thc_mg_package") == doses


def test_each_amount_goes_to_its_own_label():
    tinctures = []
    for labels, amounts, spelling, separator in some(
        list(permutations(["THC", "CBD", "CBN"])),
        list(product([30, 50, 100, 200, 1000], repeat=3)),
        ["{mg}mg {label}", "{mg}mg{label}", "{label}: {mg}mg", "{label} {mg} mg", "{mg} mg of {label}"],
        [" ", " / ", " + ", " : ", ", ", " | "],
    ):
        stated = dict(zip(labels, amounts, strict=True))
        name = "Tincture " + separator.join(spelling.format(mg=mg, label=label) for label, mg in stated.items())
        tinctures.append((name, stated["THC"], stated["CBD"], stated["CBN"]))
    listings = [{"name": name} for name, *_ in tinctures]
    assert read(listings, "name", "thc_mg_package", "cbd_mg_package", "cbn_mg_package") == tinctures


def test_a_ratio_keeps_its_order():
    listings, expected = [], []
    for first, second, order, spelling in some(
        range(1, 31), range(1, 31), ["THC:CBD", "CBD:THC"], ["{0} {1}", "{1} {0}", "{0} Drops ({1})"]
    ):
        ratio = f"{first}:{second}"
        thc, cbd = (first, second) if order == "THC:CBD" else (second, first)
        listings.append({"name": f"Tincture {spelling.format(ratio, order)} - 300mg THC"})
        expected.append((ratio, order, pytest.approx(300 * cbd / thc, rel=1e-4)))
    assert read(listings, "ratio", "ratio_order", "cbd_mg_package") == expected


def test_thca_is_never_counted_twice():
    listings, totals = [], []
    for delta9, thca in product([0.1, 0.37, 1, 1.99, 2.5, 3], [10, 10.01, 17.3, 24, 34.99, 35]):
        for thc in delta9, delta9 + thca:
            listings.append({"category": "Flower", "name": "Harbor Haze", "thc": thc, "thca": thca})
            totals.append((pytest.approx(delta9 + 0.877 * thca, abs=0.001),))
    assert read(listings, "total_thc_pct") == totals


@given(st.lists(st.lists(st.sampled_from([*PIECES, "Harbor", "zebras", "MED", "for", "lb"]), max_size=9), max_size=30))
def test_a_name_reads_the_same_without_the_words_that_no_rule_reads(names):
    names, words = [" ".join(name) for name in names], WORDS["cannabis"]
    readings, codes = read_names(pa.chunked_array([names], pa.string()), words)
    assert [readings[code] for code in codes] == [read_name(name, words, "name") for name in names]
