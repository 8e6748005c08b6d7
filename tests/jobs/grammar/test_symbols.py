import pytest

from mapreduce_jobs.grammar import alphabet as sym
from mapreduce_jobs.grammar.lexicon import Lexicon
from mapreduce_jobs.grammar.patterns import SYMBOLS, any_of, names_of, pattern, spell
from mapreduce_jobs.grammar.quantities import find_items
from mapreduce_jobs.grammar.tokens import number, tokenize
from mapreduce_jobs.sectors.cannabis.lexicon import LEXICON as CANNABIS
from tests.jobs.grammar.support import TONICS


def names(text, lexicon=TONICS):
    return " ".join(names_of(tokenize(text, lexicon).symbols))


def test_each_name_has_one_character_of_its_own():
    assert len(set("".join(SYMBOLS.values()))) == len("".join(SYMBOLS.values())) == len(SYMBOLS)


@pytest.mark.parametrize("name", SYMBOLS)
def test_a_name_matches_its_own_symbol_only(name):
    for source in (name, f"[{name}]", f"[{name} {name} {name}]"):
        assert pattern(source).findall("".join(SYMBOLS.values())) == [SYMBOLS[name]]


def test_a_pattern_keeps_the_syntax_of_regular_expressions():
    compiled = pattern("""MG OF? ADJECTIVE{0,2}  # a comment with [words]
                          (?P<what> [LABEL NOUN]) (?!NOUN)""")
    assert compiled.fullmatch(spell("MG OF ADJECTIVE LABEL"))["what"] == sym.LABEL
    assert compiled.fullmatch(spell("MG PIECE"))
    assert not compiled.match(spell("MG LABEL PACK"))
    assert not compiled.match(spell("MG ADJECTIVE ADJECTIVE ADJECTIVE LABEL"))
    assert any_of("MG | COLON MG") == (sym.MG, sym.COLON + sym.MG)


@pytest.mark.parametrize("source", ["MILLIGRAM", "m", "MG l"])
def test_an_unknown_name_is_refused(source):
    with pytest.raises(KeyError):
        pattern(source)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("10 mints, 5MG Caffeine each", "NUMBER PIECE COMMA NUMBER MG_UNIT LABEL EACH"),
        ("2x60ml", "NUMBER TIMES NUMBER ML_UNIT"),
        ("15K sips", "NUMBER THOUSAND OWN_UNIT"),
        ("up to 5 per cent", "AT_MOST NUMBER PERCENT_SIGN"),
        ("two 1/8 half 20:1", "SPELLED FRACTION FRACTION RATIO"),
        ("L-Theanine - sugar-free", "LABEL BREAK OTHER_LABEL HYPHEN FREE"),
        ("B12 #4 $5 90's 1234567890123", "WORD WORD PRICE WORD WORD"),
        ("THC gummies flower indica", "WORD WORD WORD WORD"),
    ],
)
def test_tokens(text, expected):
    assert names(text) == expected


def test_a_lexicon_decides_what_its_words_are():
    assert names("Δ9-THC pre-rolls caffeine 1 1/4", CANNABIS) == "LABEL PIECE OTHER_LABEL WORD"
    assert names("bottle", Lexicon(spellings={sym.PIECE: "bottle"})) == "PIECE"


@pytest.mark.parametrize(("word", "value"), [("1,000", 1000), ("2,5", 2.5), ("1/8th", 0.125), ("dozen", 12)])
def test_numbers(word, value):
    assert number(word) == value


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("one and a half grams", "GRAMS"),
        ("12 fl oz can", "FL_OZ CONTAINER"),
        ("10/100mg", "MG SLASH MG"),
        ("1-2 mints", "ADVICE PIECE"),
        ("pack of 2", "COUNT"),
        ("(1 to 1)", "OPEN RATIO CLOSE"),
    ],
)
def test_a_quantity_is_one_item(text, expected):
    assert names_of([item.symbol for item in find_items(tokenize(text, TONICS), TONICS)]) == expected.split()
