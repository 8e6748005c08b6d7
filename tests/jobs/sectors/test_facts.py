import pytest

from leafly_crawler.schema.attributes import written
from mapreduce_jobs.sectors.common.facts import read_facts
from mapreduce_jobs.sectors.common.words import Words

WORDS = Words({"labels": "[strength]\nnicotine, nicotine strength\n[size]\nweight"}, {})


@pytest.mark.parametrize(
    ("label", "expected"),
    [
        ("Nicotine Strength", [("strength", "")]),
        ("NICOTINE STRENGTHS (mg/mL)", [("strength", "mg/mL")]),
        ("nicotineStrengthMg", [("strength", "mg")]),
        ("nicotine_mg_ml", [("strength", "mg/mL")]),
        ("Nicotine mg/ml", [("strength", "mg/mL")]),
        ("Nicotine %", [("strength", "%")]),
        ("attribute_pa_weight", [("size", "")]),
        ("specs/weight in grams", [("size", "g")]),
        ("Shipping weight", []),
        ("shipping/weight", []),
        ("related/nicotine", []),
        ("stock/weight", []),
        ("Nicotine warning", []),
    ],
)
def test_a_label_is_known_whole_and_gives_its_unit(label, expected):
    assert [(fact.meaning, fact.unit) for fact in read_facts(written([(label, "5")]), WORDS)] == expected


def test_an_options_own_value_comes_first_and_replaces_its_products():
    stated = written([("Weight", "7g")], [("Nicotine", "0"), ("Weight", "7g, 14g")])
    assert [fact.text for fact in read_facts(stated, WORDS)] == ["Weight: 7g", "Nicotine: 0"]
