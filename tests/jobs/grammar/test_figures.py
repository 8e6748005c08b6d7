import pytest

from mapreduce_jobs.grammar.lexicon import Lexicon
from tests.jobs.grammar.support import TONICS, read


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        # Quantities
        ("20-25%", "20-25 %"),
        ("between 60 and 70mg", "60-70 mg"),
        ("under 0.3%", "0-0.3 %"),
        ("over 85%", ""),
        ("0mg", "0 mg"),
        ("3/6/12mg", "3 mg; 6 mg; 12 mg"),
        ("0, 3, or 6mg", "0 mg; 3 mg; 6 mg"),
        ("30 or 60ml", "30 ml; 60 ml"),
        ("5,000 sips", "5000 sips"),
        ("600+ sips", "600 sips"),
        ("15K", "15000 thousands"),
        ("10-15K sips", "10000-15000 sips"),
        ("up to 2.5k sips", "0-2500 sips"),
        ("Sip count: up to 800", "0-800 sips"),
        ("1 1/2 oz", "1.5 oz"),
        ("1.5 litres", "1500 ml"),
        ("a full gram", "1 g"),
        ("tonic-2-1-100mg", "2:1 ratio; 100 mg"),
        ("3cl", "30 ml"),
        ("9/10 g", "0.9 g"),
        ("tonic-2-5mg-30ml", "2.5 mg; 30 ml"),
        ("tonic-50-30ml", "30 ml"),
        ("2\u2011pack", "2 count"),
        ("2-3ml", "3 unclear ml"),
        ("$4 a gram", ""),
        # Labels
        ("Caffeine%: 2.1", "2.1 % caffeine"),
        ("Caffeine (mg): 40", "40 mg caffeine"),
        ("Caffeine: 2.1", "2.1 unitless caffeine"),
        ("10mg of pure caff", "10 mg caffeine"),
        ("Caffeine: 5mg Taurine: 7mg", "5 mg caffeine; 7 mg taurine"),
        ("50mg/100mg caffeine/taurine", "50 mg caffeine; 100 mg taurine"),
        ("10mg caffeine and taurine", "10 mg mixed"),
        ("10mg each of caffeine and taurine", "10 mg caffeine; 10 mg taurine"),
        ("2:1 taurine:caffeine", "2:1 ratio taurine:caffeine"),
        ("70:30", ""),
        ("Total caffeine: 2%", "2 % total_caffeine package"),
        ("20% off", "20 % other"),
        ("1g of premium leaf", "1 g leaf"),
        ("caffeine-free", "0 none caffeine"),
        # Scopes
        ("50mg/mL", "50 mg per ml"),
        ("5mg caffeine, 9mg taurine per mint", "5 mg caffeine piece; 9 mg taurine piece"),
        ("100mg in total", "100 mg package"),
        ("Each bottle holds 40mg", "40 mg unit"),
        ("5mg per nibble", "5 mg piece"),
        ("5mg per day", "5 mg"),
        # Counts
        ("30ml*2", "30 ml piece; 2 count"),
        ("2x60ml", "2 count; 60 ml piece"),
        ("15ct", "15 count"),
        ("two 30ml bottles", "2 count unit; 30 ml piece"),
        ("Servings per package: 10", "10 count serving"),
        ("Mints (3)", "3 count guess"),
        ("Take 2 mints", ""),
        ("Mints No. 4 Pieces", ""),
        ("Servings per package: 20; 25mg per mint", "20 count serving; 25 mg piece"),
        ("White 99 Mints", ""),
    ],
)
def test_figures(text, expected):
    assert "; ".join(read(text)) == expected


def test_a_bare_number_counts_in_a_name_but_not_in_prose():
    assert (read("Mints x10"), read("Mints x10", in_prose=True)) == (["10 count guess"], [])


@pytest.mark.parametrize(
    "text", ["Get 3 mints for $5", "Two bottles make a party", "Sold in 30 or 60ct", "A pack of 3 or 6"]
)
def test_a_deal_a_remark_and_a_choice_are_no_count(text):
    assert read(text, Lexicon(spellings=TONICS.spellings), in_prose=True) == []


def test_only_goods_sold_by_weight_have_grams_without_a_unit():
    assert read("eighth", Lexicon(ounce_g=28)) == ["3.5 size word"]
    assert read("5 x 0.4", Lexicon(ounce_g=28)) == ["5 count", "0.4 g piece"]
    assert read("eighth") + read("5 x 0.4", in_prose=True) == ["0.4 number"]


def test_numbers_share_a_unit_only_where_the_lexicon_lists_options():
    assert read("Blend 3, 6mg", Lexicon()) == ["6 mg"]
