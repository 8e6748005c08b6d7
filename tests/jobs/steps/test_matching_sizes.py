"""A size keeps two listings apart wherever it is stated, and whether or not a column holds it."""

import json

import pytest

from tests.jobs.steps.test_matching import ids

PRODUCTS = [
    {"name": "Ember Balm", "category": "Topicals"},
    {"name": "Ember Balm 500mg CBD", "category": "Topicals"},
    {"name": "Plum Chocolate Bar 100mg THC", "category": "Edibles"},
    {"name": "Plum Tincture 900mg CBD", "category": "Tinctures"},
    {"name": "Ember Storage Jar", "category": "Accessories"},
    {"name": "Spruce Nicotine Pouches 6mg", "sector": "nicotine"},
    {"name": "Harbour Pipe Tobacco", "sector": "nicotine"},
]
PLACES = {
    "name": lambda product, size: {"name": f"{product['name']} {size}"},
    "option": lambda product, size: {"variant": size},
    "field": lambda product, size: {"size": size},
    "attribute": lambda product, size: {"attributes": json.dumps({"Size": size})},
}
DIFFERENT = [("30g", "90g"), ("1 oz", "4 oz"), ("1 ounce", "90 g"), ("50ml", "4 fl oz"), ("1 lb", "2 lb")]


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("product", PRODUCTS, ids=lambda product: product["name"])
def test_sizes_that_differ_are_two_products_and_equal_ones_are_one(product, place):
    sizes = [size for pair in DIFFERENT for size in pair]
    found = ids(*(product | PLACES[place](product, size) for size in sizes * 2))
    of_size = dict(zip(sizes, found, strict=False))
    assert [pair for pair in DIFFERENT if of_size[pair[0]] == of_size[pair[1]]] == []
    assert found[: len(sizes)] == found[len(sizes) :]


@pytest.mark.parametrize(
    "pair",
    [
        ("Ember Balm Half Ounce", "Ember Balm Quarter Ounce"),
        ({"name": "Ember Grinder", "size": "Small"}, {"name": "Ember Grinder", "size": "Large"}),
        tuple({"name": "Ember Balm 500mg CBD", "attributes": json.dumps({"Net weight (g)": g})} for g in ("30", "90")),
    ],
)
def test_a_size_in_words_or_with_its_unit_in_a_label_counts(pair):
    assert len(set(ids(*pair))) == 2


@pytest.mark.parametrize(
    "pair",
    [
        ("Ember Balm 500mg CBD 28g", {"name": "Ember Balm 500mg CBD", "size": "28 grams"}),
        ("Ember Balm 500mg CBD 2oz", "Ember Balm 500mg CBD"),
        ("Plum Gummies 100mg 40g", {"name": "Plum Gummies 100mg", "size": "0.1g"}),
        ("Plum Gummies 100mg 10pk", {"name": "Plum Gummies 100mg 10pk", "size": "1 piece"}),
        ("Ember Grinder", {"name": "Ember Grinder", "size": "1 each"}),
        ("Ember Balm 30g", {"name": "Ember Balm 30g", "attributes": json.dumps({"Shipping weight": "90 g"})}),
    ],
)
def test_what_states_no_other_size_keeps_nothing_apart(pair):
    assert len(set(ids(*pair))) == 1
