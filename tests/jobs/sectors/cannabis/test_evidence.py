import pytest

from leafly_crawler.schema.evidence import EVIDENCE
from mapreduce_jobs.sectors.cannabis.columns import FEATURE_COLUMNS
from mapreduce_jobs.sectors.common.findings import as_text
from mapreduce_jobs.steps.features import add_features
from tests.jobs.sectors.cannabis.support import WORDS, cleaned, extract_all, read_cases

COLUMNS = [*(column.name for column in FEATURE_COLUMNS), "strain_type"]


@pytest.fixture(scope="module")
def results():
    return extract_all([listing for listing, _ in read_cases()])


def test_every_value_has_evidence_and_only_a_flavor_more_than_one_line(results):
    products, evidence = results
    values = [
        (product["listing_id"], column, as_text(value))
        for product in products
        for column in COLUMNS
        for value in (product[column] if isinstance(product[column], list) else [product[column]])
        if value is not None
    ]
    lines = [(line["listing_id"], line["column"], line["value"]) for line in evidence if line["column"] in COLUMNS]
    flavors = {line for line in lines if line[1] == "flavors"}
    assert sorted([line for line in lines if line not in flavors] + list(flavors)) == sorted(values)


def test_every_flavor_term_is_kept_once():
    _, evidence = extract_all([{"name": "Mango Lime Gummies", "description": "They taste of mango, peach and mint."}])
    terms = [(line["value"], line["matched"]) for line in evidence if line["column"] == "flavors"]
    assert terms == [("fruit", "Mango"), ("fruit", "Lime"), ("fruit", "peach"), ("mint", "mint")]


def test_matched_words_stand_in_the_text_that_they_are_said_to_come_from(results):
    products, evidence = results
    assert {line["origin"] for line in evidence} == {"name", "description", "field", "derived"}
    for line in evidence:
        assert line["matched"] and line["rule"]
        if line["origin"] in ("name", "description"):
            assert line["matched"] in products[int(line["listing_id"])][line["origin"]], line


@pytest.mark.parametrize(
    ("name", "column", "expected"),
    [
        ("Harbor Haze 7g", "form", ("7g", "form_from_figures")),
        ("Harbor Haze Infused Joint", "is_infused", ("Infused", "infusion_term")),
        ("Gummies 10pk, 10mg each, 100mg total", "pack_count", ("10pk", "count_stated")),
    ],
)
def test_evidence_names_the_words_that_decided(name, column, expected):
    _, evidence = extract_all([{"name": name}])
    assert [(line["matched"], line["rule"]) for line in evidence if line["column"] == column] == [expected]


def test_a_claim_carries_its_sentence_and_a_flavor_its_term():
    description = "Tastes of ripe mango. Many take it to ease nausea. Store in the dark."
    _, evidence = extract_all([{"name": "Harbor Haze 1g Cart", "description": description}])
    matched = {line["column"]: line["matched"] for line in evidence}
    assert (matched["claims"], matched["flavors"], matched["net_g"]) == ("Many take it to ease nausea", "mango", "1g")


def test_a_brands_blurb_gives_claims_but_no_numbers_or_flavors():
    blurb = "Our 1g carts test at 91.5% THC, taste of lemon and relieve pain."
    products, _ = extract_all(
        [{"category": "Vapes", "name": "Harbor " + "a" * n, "description": blurb} for n in range(25)]
    )
    found = {column: products[0][column] for column in ("net_g", "thc_pct", "flavors", "claims", "claims_origin")}
    assert found == {
        "net_g": None,
        "thc_pct": None,
        "flavors": [],
        "claims": ["pain"],
        "claims_origin": ["brand_blurb"],
    }


def test_no_rows_give_empty_tables_with_every_column():
    products, evidence = add_features(cleaned([]), WORDS)
    assert (len(products), len(evidence), evidence.column_names) == (0, 0, EVIDENCE.names)
    assert all(products.schema.field(column.name).type == column.type for column in FEATURE_COLUMNS)
