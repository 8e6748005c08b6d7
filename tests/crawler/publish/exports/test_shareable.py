"""A marker goes into every text of every source, and must come out of nothing that is shared."""

import csv
import json
import re
import shutil
import zipfile
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pytest

from leafly_crawler.errors import InputError
from leafly_crawler.publish.exports.export import export_run
from leafly_crawler.publish.results import RUN_TABLES, open_results
from leafly_crawler.schema.listings import LISTINGS
from leafly_crawler.sources.known import source_of
from leafly_crawler.sources.menus import NotAMenu
from leafly_crawler.sources.reply import Reply
from leafly_crawler.storage.run import Run
from mapreduce_jobs.steps.products import PRODUCTS
from tests.crawler.publish.report.support import data_of, parsed
from tests.crawler.study.panel.support import item, panel_of, run_command
from tests.support import commit_tables

MARK = "zqxj"
REPLIES = sorted((Path(__file__).parents[2] / "sources").glob("*/*/reply.*"))
FACTS = {"brand", "dispensary_id", "dispensary_name", "city", "state"}
_TEXT = re.compile(r'"(?:[^"\\\n]|\\.)*"(\s*:)?|>[^<>{}"]*\w[^<>{}"]*<')
PLATFORMS = set("leafly weedmaps dutchie jane sweed dispense joint shopify woocommerce web_page table".split())


def what_is_read(body):
    """The facts that may be shared, and which other values there are."""
    reply = Reply(body.encode())
    try:
        reading = source_of(reply) and source_of(reply).read(reply)
    except (NotAMenu, ValueError):
        return None
    if not reading:
        return None
    rows = [row for menu in reading.menus for each in menu.items for row in each.listings]
    stores = [(store.dispensary_id, store.slug, store.name, store.address, store.city) for store in reading.stores]
    places = [(store.state, store.zip, store.phone, store.time_zone, store.license_number) for store in reading.stores]
    menus = [(menu.store_id, menu.store_slug) for menu in reading.menus]
    return stores, places, menus, [(row.price, *(getattr(row, name) for name in sorted(FACTS))) for row in rows]


def marked(body):
    """Every text gains the marker, unless that changes a fact or spoils the reply."""
    facts = what_is_read(body)
    # From the end, so that the earlier places stay as they are. A JSON text may lie within an element's.
    for text in reversed([text for text in _TEXT.finditer(body) if not text[1]]):
        trial = f"{body[: text.end() - 1]}-{MARK}{body[text.end() - 1 :]}"
        body = trial if what_is_read(trial) == facts else body
    return body


def write_csv(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)


def own_rows(date, numbers):
    """Every text column that a listing or a product has, and some of the user's own."""
    texts = [c.name for c in PRODUCTS.columns if c.type in (pa.string(), pa.list_(pa.string()))]
    texts = [name for name in (*texts, "menu_status", "Staff note") if name not in FACTS]
    facts = {"brand": "Acme", "dispensary_name": "North Star", "state": "NV", "price": 30, "fetched_at": date}
    return [
        {name: f"{MARK} {name} {n}" for name in texts} | facts | {"name": f"{MARK} {n} Flower 3.5g", "Shelf no": n}
        for n in numbers
    ]


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    root = tmp_path_factory.mktemp("marked")
    (saved := root / "saved").mkdir()
    for reply in REPLIES:
        platform, case = reply.parts[-3:-1]
        # A browser names a saved page after its product. Other files' names are those of stores.
        name = f"{case} {MARK}" if platform in ("web_page", "shopify", "woocommerce") else f"{platform} {case}"
        (saved / f"{name}{reply.suffix}").write_text(marked(reply.read_text("utf-8")), encoding="utf-8")
    shop = {"Handle": MARK, "Title": f"{MARK} Vape", "Body (HTML)": MARK, "Vendor": "Acme", "Type": MARK, "Tags": MARK}
    options = [{"Option1 Name": MARK, "Option1 Value": f"{MARK} {n}mg", "Variant Price": 9} for n in (3, 6)]
    write_csv(saved / "shopify.csv", [shop | option | {"Variant SKU": MARK, "Image Src": MARK} for option in options])
    words = dict.fromkeys(["SKU", "Name", "Description", "Categories", "Tags", "Images"], MARK)
    write_csv(saved / "woo.csv", [words | {"Type": "simple", "Regular price": 5, "Parent": ""}])
    rows = own_rows("2025-01-06", [1, 1, 2, 3])
    write_csv(saved / "own.csv", [*rows, rows[-1] | {"listing_id": MARK, "name": "", "description": ""}])
    write_csv(root / f"{MARK}.csv", rows + own_rows("2025-02-03", [2, 3, 4]))
    inline = ("--runner", "inline")
    run_command("process", *sorted(saved.iterdir(), reverse=True), "--out", root / "run", *inline)
    condition = f"name ILIKE '%{MARK}%' OR state = 'NV'"
    run_command("subset", root / "run", "--where", condition, "--out", root / "subset")
    run_command("panel", root / f"{MARK}.csv", "--by", "month", "--out", root / "panel")
    return root


def text_of(path):
    if path.suffix != ".xlsx":
        return path.read_bytes().lower()
    with zipfile.ZipFile(path) as book:
        return b"".join(map(book.read, book.namelist())).lower()


def exported(run, table):
    return pd.read_csv(run.exports / f"{table}.csv", dtype=str)


@pytest.mark.slow
def test_every_source_carries_the_marker(folders):
    products = pd.read_parquet(Run(folders / "run").table("products"))
    assert set(products[products["name"].str.contains(MARK, na=False)]["platform"]) >= PLATFORMS
    holding = {name for name in LISTINGS.names if products[name].astype(str).str.contains(MARK).any()}
    assert holding >= {
        "listing_id",
        "menu_item_id",
        "variant_id",
        "url",
        "strain_name",
        "category",
        "size",
        "attributes",
    }


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["csv", "xlsx", "dta"])
@pytest.mark.parametrize("folder", ["run", "subset", "panel"])
def test_no_marker_is_exported(folders, folder, kind):
    run_command("export", folders / folder, "--format", kind, "--shareable")
    files = {path.name: text_of(path) for path in (folders / folder / "exports").iterdir()}
    assert [name for name, text in files.items() if MARK.encode() in text] == []
    for fact in b"acme", b"north star":
        assert fact in files[f"{'observations' if folder == 'panel' else 'products'}.{kind}"]


@pytest.mark.slow
@pytest.mark.parametrize("folder", ["run", "subset", "panel"])
def test_no_marker_is_in_the_report_and_its_numbers_stay(folders, folder):
    run = open_results(folders / folder).folder
    plain, shared = parsed(run), parsed(run, shareable=True)
    assert MARK in str(plain) and "Acme" in str(shared) and "North Star" in str(shared)
    assert re.findall(f".{{0,60}}{MARK}", str(shared).lower()) == []

    def numbers(page):
        rows = (row for text in data_of(page)["downloads"] for row in csv.reader(text.splitlines()))
        return sorted(cell for row in rows for cell in row if re.fullmatch(r"[\d.]+", cell))

    assert numbers(plain) == numbers(shared) != []
    assert ("OR state = 'NV'" in shared.get_text()) == (folder == "subset")


@pytest.mark.slow
def test_coded_ids_join_across_tables_and_the_report(folders):
    run = Run(folders / "run")
    export_run(run, "csv", shareable=True)
    products, plain = exported(run, "products"), pd.read_parquet(run.table("products"))
    for name in "listing_id", "dispensary_id", "menu_item_id", "variant_id", "product_id", "category":
        assert list(products[name].factorize()[0]) == list(plain[name].factorize()[0])
    ids = set(products["listing_id"])
    assert set(exported(run, "evidence")["listing_id"]) | set(exported(run, "duplicates")["listing_id"]) <= ids
    assert set(products["dispensary_id"].dropna()) <= set(exported(run, "dispensaries")["dispensary_id"])
    assert set() < {card["id"] for card in data_of(parsed(run, shareable=True))["cards"]} <= ids


def test_plain_values_stay_and_codes_depend_on_the_runs_key(run, tmp_path):
    rows = {
        "listing_id": ["12-9-91", "blue-dream"],
        "dispensary_id": ["shopify:mist.example", "web_page:Blue Dream"],
        "size": ["1/8 oz", "Blue Dream 1g"],
        "category": ["Pre-Rolls", "Dreamy picks"],
    }
    commit_tables(run, products=PRODUCTS.conform(pa.table(rows)))
    other = Run(Path(shutil.copytree(run.path, tmp_path / "other")))

    def shared(run):
        export_run(run, "csv", shareable=True)
        return exported(run, "products")[list(rows)].to_numpy().tolist()

    plain, coded = shared(run)
    assert plain == [values[0] for values in rows.values()] and all(code.startswith("coded_") for code in coded)
    assert shared(run)[1] == coded and not set(shared(other)[1]) & set(coded)
    shutil.copy(run.path / "sharing.key", other.path)
    assert shared(other)[1] == coded
    (other.path / "sharing.key").write_text("")
    with pytest.raises(InputError, match="is damaged"):
        shared(other)


def test_extracted_lists_and_a_users_numbers_stay(run):
    export_run(run, "csv", shareable=True)
    products, meanings = exported(run, "products"), exported(run, "codebook").set_index("column")["meaning"]
    assert products["claims"][0] == "pain;sleep" and meanings["claims"].startswith("Conditions")
    assert "barcode" in products and "zip" not in products


def test_an_export_that_an_earlier_release_called_shareable_is_removed(run):
    export_run(run, "dta", shareable=True)
    assert export_run(run, "csv", shareable=True).notes == []
    package = json.loads((run.exports / "datapackage.json").read_text())
    for entry in package["resources"]:
        del entry["key_id"]
    with run.replacing(run.exports / "datapackage.json") as draft:
        draft.write_text(json.dumps(package))
    export_run(run, "csv", shareable=True)
    assert list(run.exports.glob("*.dta")) == []


def test_a_panels_cautions_do_not_name_a_store_after_a_product(tmp_path):
    store = f"web_page:{MARK}"
    waves = [{"products": [item(n, at=store) for n in range(20)], "menus": {store: "imported"}} for _ in range(2)]
    panel = panel_of(tmp_path, *waves)
    with panel.edit_manifest() as manifest:
        manifest.cautions = [f"Check {store}."]
    assert MARK not in str(page := parsed(panel, shareable=True)) and "Check coded_" in str(page)


def test_the_summaries_keep_every_column_but_a_products_name():
    summaries = [table for table in RUN_TABLES.values() if table.key[:1] == ("sector",)]
    assert {column.name for table in summaries for column in table.columns if not column.is_shared} == {"name"}
