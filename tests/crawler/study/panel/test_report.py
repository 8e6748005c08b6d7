from leafly_crawler.publish.report.panel_page import panel_page
from leafly_crawler.storage.run import Run
from leafly_crawler.study.panel.folder import Panel
from tests.crawler.publish.report.support import data_of, parsed, words
from tests.crawler.storage.formats.released import FORMAT_2, released_run
from tests.crawler.study.panel.support import item, panel_of, read


def test_a_panel_has_its_index_and_the_listings_that_moved_it(tmp_path):
    panel = panel_of(tmp_path, [item(1), item(2)], [item(1, 20.0), item(2, 5.0)], [item(1, 20.0), item(3)])
    page = parsed(Run(panel.path))
    index, turnover = (
        [[words(cell) for cell in row(["th", "td"])] for row in figure.tbody("tr")]
        for figure in page("figure")
        if words(figure.h3).endswith(("Price index", "repriced"))
    )
    assert [row[0] for row in index] == ["3 Jan 2025", "3 Feb 2025", "3 Mar 2025"] and index[0][2] == "100.0"
    assert turnover[2][4:8] == ["2", "1", "0", "1"]
    behind = next(each for each in data_of(page)["behind"] if each["title"] == "Prices in wave 2: all forms")
    assert [group[2] for group in behind["groups"][:2]] == [["+100.0%"], ["-50.0%"]]
    assert "GEKS-Jevons" in words(page.find(id="methods"))
    assert "Item 1" in str(page) and "Item 1" not in str(parsed(panel, shareable=True))


def test_a_panels_methods_give_its_platforms_dates_and_limits(tmp_path):
    waves = [[item(1)], {"products": [item(1)], "scope": {"max_stores": 1}}]
    page = panel_page(panel_of(tmp_path, *waves), False)
    said = " ".join(sentence.text for paragraph in page.methods for sentence in paragraph)
    assert "came from Leafly" in said and "from 3 January 2025 to 3 February 2025" in said
    assert "In 1 of 2 waves: The crawl was limited to one store" in page.limits[-1]


def test_brands_and_stores_are_drawn_from_the_turnover_table(tmp_path):
    first = [item(1, brand="Acme"), item(2, brand="ACME"), item(3, at="b", brand="Acme"), item(4, at="b")]
    panel = panel_of(tmp_path, first, [item(1, 12.0, brand="Acme"), item(4, at="b"), item(5, at="b", brand="Bud")])
    turnover = read(panel, "turnover")
    columns = ["listings", "sightings", "entries", "exits", "price_changes", "exits_per_100"]
    names = turnover.brand.fillna(turnover.dispensary_id).fillna(turnover.scope)
    assert list(zip(names, turnover[columns].round(1).values.tolist(), strict=True)) == [
        ("all", [5, 7, 1, 2, 1, 40]),
        ("Acme", [3, 4, 0, 2, 1, 66.7]),
        ("Bud", [1, 1, 1, 0, 0, 0]),
        ("b", [3, 4, 1, 1, 0, 33.3]),
        ("a", [2, 3, 0, 1, 1, 50]),
    ]
    directory = panel_page(panel, False).directory
    assert [list(row.values()) for row in directory.tables[0].records] == [["Acme", 3, 0, 2, 1], ["Bud", 1, 1, 0, 0]]
    assert directory.entries[0].figures == [(0, "0.0", "3"), (1, "66.7", "3"), (2, "33.3", "3")]


def test_a_panel_that_has_no_turnover_table_still_lists_its_stores(tmp_path):
    panel = Panel(released_run("panel", tmp_path, FORMAT_2).path)
    assert not panel.has_table("turnover")
    stores = panel_page(panel, False).directory.tables[-1]
    listings = read(panel, "units").groupby("dispensary_id").size()
    assert (stores.title, sorted(row["Listings"] for row in stores.records)) == ("Every store", sorted(listings))


def test_a_panel_with_no_listings(tmp_path):
    assert "0 sightings in 2 waves" in words(parsed(panel_of(tmp_path, [], [])))
