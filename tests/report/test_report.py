import pytest
from bs4 import BeautifulSoup

from leafly_crawler.publish.report.page import write_report
from leafly_crawler.storage.run import Run
from tests.report.support import finished_run, store
from tests.summaries.support import random_products
from tests.support import leafly

STORES = [store(f"s{n}", city=f"City {n // 2}", state="CA", latitude=34 + n, longitude=-118 - n / 2) for n in range(6)]


def report(*arguments, **options):
    return BeautifulSoup(write_report(finished_run(*arguments, **options)).read_text(encoding="utf-8"), "html.parser")


def words(element):
    return " ".join(element.get_text(" ").split())


def figure(page, title):
    (found,) = (figure for figure in page("figure") if title in words(figure.h3))
    return found


def drawn(figure):
    return {
        words(label): words(value)
        for label, value in zip(figure.select(".label"), figure.select(".value"), strict=True)
    }


@pytest.fixture(scope="module")
def full(tmp_path_factory):
    return report(tmp_path_factory.mktemp("full"), random_products(600), STORES, synthetic=True)


@pytest.mark.parametrize(
    "title",
    [
        "inhaled",
        "dosed",
        "dose limit",
        "per gram",
        "per dose",
        "on sale",
        "between stores",
        "brands",
        "Flavors",
        "claims",
        "children",
        "Map",
    ],
)
def test_each_figure_has_a_chart_its_n_and_its_table(full, title):
    found = figure(full, title)
    assert found.select("svg .dot, svg .bar, svg .store")
    assert "n = " in words(found.figcaption)
    assert found.select("table td")


def test_the_page_needs_nothing_else_and_has_no_holes(full):
    assert not full.select("script, link, img, [src]")
    assert all(full.select(link["href"]) for link in full("a"))
    assert not {"nan", "None", "inf", "nan%", "$nan"} & set(words(full).split())


def test_it_opens_with_trust_and_closes_with_methods(full):
    assert "SYNTHETIC" in words(full.header)
    assert [section["id"] for section in full("section")][::5] == ["sample", "methods"]
    methods = words(full.find(id="methods"))
    for fact in "California", "3 May 2026", "0.5 requests a second", "rules version 7", "stores that choose to list":
        assert fact in methods


def test_the_sample_flow_adds_up(tmp_path):
    statuses = ["complete"] * 5 + ["no_menu"] * 4 + ["incomplete"] * 3 + ["failed"] * 2 + ["gone", "pending"]
    stores = [store(str(n), status, menu_status_reason="HTTP 500") for n, status in enumerate(statuses)]
    page = report(tmp_path, [{"form": "vape"}] * 4, stores, [{"reason": "no name"}] * 2, 1, status="partial")
    flows = [[int(cell.text) for cell in table("td")] for table in page.select("table.flow")]
    assert flows == [[16, 4, 1, 11, 3, 2, 1, 5], [7, 2, 1, 4]]
    assert "This run is partial" in words(page.header)
    assert words(page.find(id="sample")).count("HTTP 500") == 5


def test_tables_that_are_behind_the_crawl_say_so(tmp_path):
    page = report(tmp_path, [{"form": "vape"}], counts={"rows_fetched": 50})
    assert "the run now has 50" in words(page.header)


def test_the_numbers_drawn_are_the_runs(tmp_path):
    rows = [{"form": "flower", "thc_pct": thc} for thc in (10.0, 20.0, 60.0, None)] + [{"form": "accessory"}]
    page = report(tmp_path, rows)
    thc = figure(page, "inhaled")
    assert drawn(thc) == {"Flower": "20.0% n = 3"}
    assert (thc.select_one(".band")["x1"], thc.select_one(".dot")["cx"]) == ("37.5%", "50.0%")  # of an axis to 40
    assert [cell.text for cell in thc("td")] == ["Flower", "3", "0", "30.0", "26.5", "15.0", "20.0", "40.0", "25.0%"]
    assert drawn(page.find(id="sample"))["THC % (inhaled)"] == "75.0% n = 4"
    assert len(page("figure")) == 1


def test_a_price_chart_draws_one_tax_basis_and_its_table_has_both(tmp_path):
    offers = [("included", 2.0), ("included", 2.0), ("excluded", 1.0)]
    rows = [{"form": "edible", "price": 20.0, "tax_basis": tax, "price_per_5mg_thc": price} for tax, price in offers]
    found = figure(report(tmp_path, rows), "per dose")
    assert drawn(found) == {"Edible": "$2.00 n = 2"}
    assert "Drawn: tax included" in words(found.figcaption)
    assert "excluded" in words(found.table)


def test_a_run_with_no_rows_has_no_figures(tmp_path):
    page = report(tmp_path, [], [store("a", "no_menu", latitude=0.0, longitude=0.0)])
    assert not page("figure")
    assert "Of 1 store listed, 0 had a menu" in words(page.find(id="methods"))


def test_scraped_text_stays_text(tmp_path):
    markup = '"></title></svg><script>alert(1)</script>{{ 7*7 }}'
    stores = [
        store("a", "failed", name=markup, city=markup, menu_status_reason=markup, latitude=36.0, longitude=-115.0)
    ]
    rows = [{"form": "edible", "brand": markup, "flavors": [markup]}]
    page = report(tmp_path, rows, stores, warnings=[markup], message=markup, options={"city": markup})
    assert not page("script")
    assert list(drawn(figure(page, "brands"))) == [markup]


def test_from_a_users_file_to_a_report(tmp_path):
    (tmp_path / "mine.csv").write_text("Name,Category,Price\nBlue Dream 3.5g 22% THC,Flower,35\nHat,Gear,ask\n")
    leafly("process", tmp_path / "mine.csv", "--out", tmp_path / "run")
    assert "report.html" in leafly("report", tmp_path / "run").stdout
    page = BeautifulSoup((tmp_path / "run/report.html").read_text(encoding="utf-8"), "html.parser")
    assert drawn(figure(page, "inhaled")) == {"Flower": "22.0% n = 1"}
    assert "$10.00" in words(figure(page, "per gram").table)
    assert str(tmp_path) not in str(page)


def test_an_unprocessed_run_is_told_what_to_do(tmp_path):
    Run(tmp_path).update_manifest({"kind": "crawl", "status": "complete"})
    assert "leafly process" in leafly("report", tmp_path, expect=2).stderr
