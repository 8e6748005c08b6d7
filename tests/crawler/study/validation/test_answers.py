import pytest
from hypothesis import given
from hypothesis import strategies as st

from leafly_crawler.study.validation.answers import Silence, UnreadableAnswer, as_typed, read_answer
from leafly_crawler.study.validation.codebook import Codebook, coded_names, column_named
from leafly_crawler.tabular.cells import StoredNumber
from mapreduce_jobs.sectors.known import SECTORS

OFFERED = "nicotine_mg_ml_offered"


def read(name, text, sector=None):
    book = Codebook()
    return read_answer(text, book.question(sector or "cannabis", name) or book.question("nicotine", name))


@pytest.mark.parametrize(
    ("name", "value", "texts"),
    [
        ("net_g", 3.5, ["3.5g", "3,5", " 3.5 Grams ", "3500mg", "1/8 oz", "⅛oz", "Eighth", "3.500", "3,50 g"]),
        ("net_g", 0.5, [".5", "5e-01", "０.５", ",5g", "500 mg"]),
        ("thc_pct", 24, ["24%", "24 %", "THC: 24%", "24,0", "24% thc"]),
        ("thc_mg_package", 1000, ["1,000", "1,000mg", "1 000 mg", "1g", "1000mg THC", "1.000,0", "1,000.00"]),
        ("thc_mg_piece", 3.333, ["3.333", StoredNumber("3.333")]),
        ("thc_mg_piece", 2.5, [StoredNumber("2.500"), "2,5mg"]),
        ("pack_count", 10, ["10pk", "10-pack", "10.0", "10 pieces"]),
        ("puffs", 15000, ["15K", "15,000 puffs", "15.000", "15k puffs"]),
        ("form", "preroll", ["Pre-roll", "PRE ROLLS", "joint"]),
        ("form", "accessory", ["Accessories"]),
        ("is_infused", True, ["y", "Yes", "TRUE", "1", "x"]),
        ("is_infused", False, ["n", "No", "0", "n/a", "False"]),
        ("net_g", None, ["n/a", "N/A", "None", "-", "not stated", "n.a."]),
        ("claims", [], ["none", "no", "[]", "n/a"]),
        ("claims", ["pain", "sleep"], ["Sleep, pain", "pain;sleep;", "pain / sleep", "pain|sleep", "pain sleep"]),
        ("claims", ["pain", "sleep"], ["pain and insomnia", "['pain', 'sleep']", "pain\nsleep", "pain-sleep"]),
        ("youth_appeal", ["candy", "fantasy and toys"], ["Fantasy and toys; candy"]),
        (OFFERED, [3, 6, 12], ["3/6/12mg", "12, 3, 6", "3,6,12", "3 mg/ml; 6 mg/ml; 12", "3, 6 or 12", "[3, 6, 12]"]),
        (OFFERED, [20, 50], ["2/5%", "2%; 50mg", "2 %, 5 %"]),
        (OFFERED, [1.5, 3], ["1,5; 3"]),
        (OFFERED, [0], ["0", "Nicotine-free"]),
        ("net_g", Silence.UNSURE, ["?", "3.5?"]),
        ("net_g", Silence.EMPTY, ["", " ", "NA", "."]),
    ],
)
def test_cells_are_read_as_people_type_them(name, value, texts):
    assert {text: read(name, text) for text in texts} == dict.fromkeys(texts, value)


@pytest.mark.parametrize(
    ("name", "texts"),
    [
        ("net_g", ["1,250", "3.5ml", "1/8", "1/0 oz", "3-4", "-1", "0", "3.5 7", "heavy", "2024-03-05", "#VALUE!"]),
        ("thc_pct", ["2400%", "20-25%", "24mg", "inf"]),
        ("thc_mg_package", ["1.500"]),
        ("pack_count", ["2.5"]),
        ("form", ["flwr", "flower, vape", "花"]),
        ("claims", ["pain; gout", "yes"]),
        ("is_infused", ["maybe"]),
        (OFFERED, ["1,5", "2,4%", "3-6", ";"]),
    ],
)
def test_a_cell_with_no_reading_or_two_is_not_guessed(name, texts):
    for text in texts:
        with pytest.raises(UnreadableAnswer):
            pytest.fail(f"{text} was read as {read(name, text)}")


@given(st.sampled_from(coded_names()), st.text("0123456789.,/%;- gmkoz½a", max_size=9))
def test_what_is_read_can_be_written_and_read_back(name, text):
    try:
        value = read(name, text)
    except UnreadableAnswer:
        return
    assert isinstance(value, Silence) or read(name, as_typed(value)) == pytest.approx(value)


def test_headers_are_known_in_any_spelling():
    headers = ["Listing ID", "THC %", "Net g (grams)", "Flavours", "remarks"]
    assert [*map(column_named, headers)] == ["listing_id", "thc_pct", "net_g", "flavors", None]


@pytest.mark.parametrize("sector", SECTORS, ids=lambda sector: sector.name)
def test_a_sector_defines_only_its_own_columns_and_every_class_of_its_word_lists(sector):
    coding, columns = sector.rules().coding, {column.name for column in sector.columns}
    assert {*(field.name for field in coding.fields), *coding.applies} <= columns
    assert set(coding.unit_prices) == {name for name in columns if "price_per" in name}
    for field in coding.fields:
        if field.name in ("claims", "flavors") and (path := sector.word_lists.built_in / f"{field.name}.txt").exists():
            classes = {line.strip("[]") for line in path.read_text("utf-8").splitlines() if line.startswith("[")}
            assert {name for each in classes for name in each.split(", ")} - {"ignore"} == set(field.choices)
