import random
import string

import pytest
from rapidfuzz import process

from mapreduce_jobs.steps.cleaning.listings import clean_listings
from mapreduce_jobs.steps.features import add_features
from mapreduce_jobs.steps.matching import grouping
from mapreduce_jobs.steps.matching.products import add_product_ids
from mapreduce_jobs.steps.user_files import load_words
from tests.jobs.support import listings

WORDS = load_words(None)


def matched(*rows):
    """Each row is a name, or columns; each is in a store of its own."""
    rows = [{"name": row} if isinstance(row, str) else row for row in rows]
    raw = listings(*({"brand": "Fern Valley", "dispensary_id": f"store{n}"} | row for n, row in enumerate(rows)))
    return add_product_ids(add_features(clean_listings(raw), WORDS)[0]).to_pylist()


def ids(*rows):
    return [row["product_id"] for row in matched(*rows)]


@pytest.mark.parametrize(
    "pair",
    [
        ("Blue Dream Flower 3.5g", "FERN VALLEY | Flower | Blue Dream (S) 1/8 oz"),
        ("Blue Dream Flower 3.5g 24.1%", "Blue Dream Flower Eighth 26% THC"),
        ("Wedding Cake Cart 1g", "Weding Cake - 1000mg Vape Cartridge"),
        ("Granddaddy Purple Pre-Roll 1g", "Grand Daddy Purple 1g Joint"),
        ("Watermelon Gummies 100mg 10pk", "Watermelen Gummy 10 x 10mg"),
        ("Gelato #41 All-In-One 1g", "Gelato 41 Disposable Vape 1g"),
        ("Piña Colada™ Gummies 100mg", "Pina Colada Gummies 100 mg"),
        ({"name": "Mimosa Flower 7g", "brand": "Fern Valley Farms, LLC"}, "Mimosa Flower 7g"),
    ],
)
def test_spellings_of_one_product_merge(pair):
    assert len(set(ids(*pair))) == 1


@pytest.mark.parametrize("catalogue_id", [None, "77"])
@pytest.mark.parametrize(
    "pair",
    [
        ("Blue Dream Flower 3.5g", "Blue Dream Flower 7g"),
        ("Blue Dream Flower 1g", "Blue Dream Pre-Roll 1g"),
        ("Blue Dream Cart 1g", "Blue Dream Pod 1g"),
        ("Cherry Gummies 100mg", "Cherry Gummies 500mg"),
        ("Cherry Gummies 100mg", "Cherry Lime Gummies 100mg"),
        ("Cherry Gummies 100mg Indica", "Cherry Gummies 100mg Sativa"),
        ("Lemon Gummies 100mg", "Melon Gummies 100mg"),
        ("Cherry Gummies 100mg THC 50mg CBN", "Cherry Gummies 100mg THC 20mg CBN"),
        ("Peach Tincture 1:1", "Peach Tincture 20:1"),
        ("Gelato 41 Flower 3.5g", "Gelato 33 Flower 3.5g"),
        ("Gelato 41 Flower 3.5g", "Gelato Flower 3.5g"),
        ("House Blend Indica Pre-Roll 1g", "House Blend Sativa Pre-Roll 1g"),
        ("Logo Shirt XL", "Logo Shirt XXXL"),
        ("Chem Haze II Flower 3.5g", "Chem Haze III Flower 3.5g"),
        ("Papaya Pre-Roll Single", "Papaya Pre-Roll Pack"),
        ("Papaya Live Resin 1g", "Papaya Live Rosin 1g"),
        ("Papaya Pre-Roll 2pk 1g", "Papaya Pre-Roll 2pk 2g"),
    ],
)
def test_other_sizes_doses_flavors_and_cultivars_never_merge(pair, catalogue_id):
    assert len(set(ids(*({"name": name, "source_product_id": catalogue_id} for name in pair)))) == 2


@pytest.mark.parametrize(
    "row", [{"name": "Blue Dream Flower 3.5g", "brand": None}, {"name": "Blue Dream Flower"}, {"name": "Vape Cart 1g"}]
)
def test_a_listing_without_brand_size_or_cultivar_stays_in_its_store(row):
    first, elsewhere, again = ids(row, row, row | {"dispensary_id": "store0"})
    assert first == again != elsewhere


def test_a_catalogue_id_joins_names_that_agree():
    names = ("Sour Apple Gummies 100mg", "Sour Apple Sativa Gummies 100mg")
    rows = matched(*({"name": name, "source_product_id": "77"} for name in names))
    assert rows[0]["product_id"] == rows[1]["product_id"]
    assert {row["match_method"] for row in rows} == {"catalogue"}
    assert len(set(ids(*names))) == 2


def test_method_and_score_say_how_a_row_was_matched():
    rows = matched(*["Pineapple Express Cart 1g"] * 2, "Pinapple Express Cart 1g", "Mimosa Cart 1g")
    assert [row["match_method"] for row in rows] == ["exact", "exact", "fuzzy", "single"]
    assert rows[0]["match_score"] == 100 > rows[2]["match_score"] > 90
    assert rows[3]["match_score"] is None


def test_an_id_outlasts_the_order_and_the_company_of_its_row():
    (alone,) = ids("Pineapple Express Cart 1g")
    assert ids("Pinapple Express Cart 1g", "Mimosa Cart 1g", "Pineapple Express Cart 1g")[::2] == [alone, alone]
    assert ids("Pineapple Express Cart 1g", "Pinapple Express Cart 1g") == [alone, alone]


def test_a_huge_block_is_not_compared_pair_by_pair(monkeypatch):
    compared = []
    extract = process.extract
    monkeypatch.setattr(process, "extract", lambda a, b, **k: compared.append(len(b)) or extract(a, b, **k))
    generator = random.Random(0)
    words = ("".join(generator.choices(string.ascii_lowercase[1:-1], k=9)) for _ in range(3000))
    grouping.choose_leaders([grouping.Name(["aaaa", word, "zzzz"], f"aaaa {word} zzzz") for word in words], frozenset())
    assert 0 < sum(compared) <= 3000 * 2 * grouping.CANDIDATES
