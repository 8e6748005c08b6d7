"""What must hold for any listing, and for any way of spelling a known one."""

import math

import pyarrow as pa
from hypothesis import given, settings
from hypothesis import strategies as st

from mapreduce_jobs.sectors.cannabis.columns import DOSED, FEATURE_COLUMNS, FEATURE_FLAGS, FORMS, INHALED
from mapreduce_jobs.sectors.cannabis.names import read_name, read_names
from tests.rules.support import WORDS, extract, extract_all

quick = settings(max_examples=60, deadline=None, derandomize=True, database=None)

PIECES = """0 1 2 3.5 .5 10 28 100 1,000 999999 1/8 1/2 ½ 1:1 20:1 0:0 two half eighth g mg ml oz fl % pk pack ct x
    each per total of to up and no free THC CBD THCA CBN Δ9 gummy gummies can bag serving joints flower rosin cart
    balm seltzer infused pain sleep lemon sweet taste without cause İ # $ < > ( ) [ ] - | / : , . +""".split()
texts = st.lists(st.tuples(st.sampled_from(PIECES), st.sampled_from(["", " ", " ", "\n"])), max_size=14).map(
    lambda parts: "".join(piece + gap for piece, gap in parts)
)
amounts = st.none() | st.sampled_from([-5.0, 0.0, 0.1, 10.0, 24.5, 100.0, 500.0, 850.0, 1e300])
units = st.sampled_from([None, "%", "mg", "mg/g", "ppm"])
listings = st.fixed_dictionaries(
    {
        "category": st.sampled_from([None, "Flower", "Pre-Rolls", "Vapes", "Edibles", "Drinks", "Tinctures", "Gear"]),
        "name": st.none() | texts | st.text(max_size=20),
        "description": st.none() | texts,
        "size": st.none() | texts,
        "quantity": amounts,
        "variant_id": st.sampled_from([None, "1"]),
        **dict.fromkeys(["thc", "thca", "cbd", "price"], amounts),
        **dict.fromkeys(["thc_unit", "cbd_unit"], units),
    }
)
cultivars = st.sampled_from(["Harbor Haze", "Gelato 41", "GG#4", "RS-11", "Belts 3.0", "AK-47 x G13", "9 Pound Hammer"])
separators = st.sampled_from([" ", " - ", " | ", ", "])
casings = st.sampled_from([str, str.upper, str.lower])


@quick
@given(st.lists(listings, min_size=15, max_size=15))
def test_any_listing_gives_values_in_range_for_its_form(batch):
    for product in extract_all(batch)[0]:
        form = product["form"]
        assert form in FORMS
        assert set(product["flags"]) <= {*FEATURE_FLAGS, "placeholder_price", "implausible_price"}
        for column in FEATURE_COLUMNS:
            value = product[column.name]
            if value is not None and column.unit:
                assert math.isfinite(value) and value >= 0
                assert column.unit != "%" or (form in (*INHALED, "other") and value <= 100)
                assert column.unit != "g" or form in (*INHALED, "other")
                assert column.unit != "mg" or form in DOSED
        if None not in (product["thc_mg_piece"], product["thc_mg_package"]):
            assert product["thc_mg_piece"] <= product["thc_mg_package"]


@quick
@given(st.lists(listings, min_size=2, max_size=6))
def test_a_row_does_not_depend_on_its_neighbours(batch):
    assert extract_all(batch)[0][0] == extract(**batch[0])


@quick
@given(
    cultivars,
    st.sampled_from([0.5, 0.75, 1.0, 2.0, 3.5, 7.0, 14.0]),
    st.sampled_from(["{}g", "{} g", "{} grams", "{}-gram", "({}g)", "[{}gm]"]),
    st.sampled_from([lambda grams: f"{grams:g}", lambda grams: f"{grams:g}".lstrip("0"), "{:.2f}".format]),
    separators,
    casings,
)
def test_a_weight_is_read_however_it_is_spelt(cultivar, grams, spelling, digits, separator, casing):
    name = casing(cultivar + separator + spelling.format(digits(grams)))
    assert extract(category="Flower", name=name)["net_g"] == grams


@quick
@given(
    cultivars,
    st.integers(2, 20),
    st.sampled_from([0.35, 0.5, 0.75, 1.0]),
    st.sampled_from(["{n} x {g}g", "{g}g x {n}", "{n}pk {g}g each", "({n}) {g}g joints", "{n}-pack ({total}g total)"]),
    casings,
)
def test_a_pack_weighs_its_pieces_together(cultivar, count, grams, spelling, casing):
    total = round(count * grams, 2)
    product = extract(
        category="Pre-Rolls", name=casing(f"{cultivar} | {spelling.format(n=count, g=grams, total=total)}")
    )
    assert (product["pack_count"], product["net_g"]) == (count, total)


@quick
@given(
    st.integers(2, 40),
    st.sampled_from([2.5, 5, 10, 25, 50]),
    st.permutations(
        [
            ["{n} pieces", "{n}ct", "Pack of {n}", "Servings per package: {n}"],
            ["{piece}mg THC per piece", "Each gummy has {piece} mg of THC", "{piece}mg THC each"],
            ["{total}mg THC per package", "Total THC: {total}mg", "{total} milligrams of THC in each bag"],
        ]
    ),
    st.integers(0, 11),
    st.sampled_from([". ", " | ", "\n", "; "]),
)
def test_any_two_of_count_piece_and_package_give_the_third(count, piece, statements, choice, separator):
    total = count * piece
    text = separator.join(spellings[choice % len(spellings)] for spellings in statements[:2])
    product = extract(name="Gummies", description=text.format(n=count, piece=piece, total=f"{total:,g}"))
    assert (product["pack_count"], product["thc_mg_piece"], product["thc_mg_package"]) == (count, piece, total)


@quick
@given(
    st.permutations(["THC", "CBD", "CBN"]),
    st.lists(st.sampled_from([30, 50, 100, 200, 1000]), min_size=3, max_size=3),
    st.sampled_from(["{mg}mg {label}", "{mg}mg{label}", "{label}: {mg}mg", "{label} {mg} mg", "{mg} mg of {label}"]),
    st.sampled_from([" ", " / ", " + ", " : ", ", ", " | "]),
)
def test_each_amount_goes_to_its_own_label(labels, amounts, spelling, separator):
    stated = dict(zip(labels, amounts, strict=True))
    product = extract(name="Tincture " + separator.join(spelling.format(mg=mg, label=k) for k, mg in stated.items()))
    assert {label: product[f"{label.lower()}_mg_package"] for label in labels} == stated


@quick
@given(
    st.integers(1, 30), st.integers(1, 30), st.booleans(), st.sampled_from(["{0} {1}", "{1} {0}", "{0} Drops ({1})"])
)
def test_a_ratio_keeps_its_order(first, second, thc_first, spelling):
    order = "THC:CBD" if thc_first else "CBD:THC"
    product = extract(name=f"Tincture {spelling.format(f'{first}:{second}', order)} - 300mg THC")
    thc, cbd = (first, second) if thc_first else (second, first)
    assert (product["ratio"], product["ratio_order"]) == (f"{first}:{second}", order)
    assert math.isclose(product["cbd_mg_package"], 300 * cbd / thc, rel_tol=1e-4)


@quick
@given(st.floats(0.1, 3), st.floats(10, 35))
def test_thca_is_never_counted_twice(delta9, thca):
    total = delta9 + 0.877 * thca
    for thc in (delta9, delta9 + thca):
        found = extract(category="Flower", name="Harbor Haze", thc=thc, thca=thca)["total_thc_pct"]
        assert math.isclose(found, total, abs_tol=0.001)


@quick
@given(st.lists(st.lists(st.sampled_from([*PIECES, "Harbor", "zebras", "MED", "for", "lb"]), max_size=9), max_size=30))
def test_a_name_reads_the_same_without_the_words_that_no_rule_reads(names):
    names, words = [" ".join(name) for name in names], WORDS["cannabis"]
    readings, codes = read_names(pa.chunked_array([names], pa.string()), words)
    assert [readings[code] for code in codes] == [read_name(name, words, "name") for name in names]
