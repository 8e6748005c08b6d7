"""A user's table as a state: each row is a menu item whose id is the row's number."""

import dataclasses
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any

import pyarrow.parquet as pq

from leafly_crawler.demo.catalogue import Strain
from leafly_crawler.demo.generator import invent_store
from leafly_crawler.demo.market import Market, MarketStore, MenuItem, PriceOption
from leafly_crawler.importing.importer import import_tables
from leafly_crawler.importing.tables.columns import text_column
from leafly_crawler.storage.run import Run
from mapreduce_jobs.api import PRODUCTS, SECTOR_NAMES

ROWS_A_STAND_IN_STORE = 900

Row = dict[str, Any]


class TableMarket(Market):
    """Stores keep their names and get invented addresses in Nevada. Rows without a store go to stand-in stores."""

    def __init__(self, path: Path, seed: int = 1) -> None:
        menus: dict[object, tuple[str, list[MenuItem]]] = {}
        without_store = 0
        with TemporaryDirectory() as folder:
            run = Run(Path(folder))
            import_tables([path], run, {}, sectors=SECTOR_NAMES, computed=PRODUCTS.names)
            self.warnings = run.read_manifest().warnings
            rows = (row for part in run.parts(run.raw_products) for row in pq.read_table(part).to_pylist())
            for number, row in enumerate(rows, 1):
                key, name = row["dispensary_id"], row["dispensary_name"] or row["dispensary_id"]
                if key is None:
                    key = without_store // ROWS_A_STAND_IN_STORE + 1
                    name, without_store = f"Rows without a store {key}", without_store + 1
                menus.setdefault(key, (name, []))[1].append(_item(number, row))
        rng = Random(seed)
        self._menus = {
            dataclasses.replace(invent_store(number, len(items), rng), name=name): items
            for number, (name, items) in enumerate(menus.values())
        }
        super().__init__(list(self._menus), [])

    def _stocked(self, store: MarketStore) -> list[MenuItem]:
        return self._menus[store]


def _item(number: int, row: Row) -> MenuItem:
    """The table's image URLs are left out, so that a crawl of the practice site stays on loopback."""

    def figure(column: str) -> Any:
        return row.get(text_column(column)) if row[column] is None else row[column]

    def unit(column: str) -> Any:
        return "percent" if row[column] == "%" else row[column]

    option = PriceOption(number, figure("price"), row["size"], row["quantity"], row["quantity_unit"], row["is_medical"])
    has_strain = row["strain_name"] or row["strain_type"]
    return MenuItem(
        number,
        row["name"],
        row["brand"],
        row["category"],
        [option],
        row["description"],
        strain=Strain(None, row["strain_name"], row["strain_type"]) if has_strain else None,
        thc=figure("thc"),
        thc_unit=unit("thc_unit"),
        cbd=figure("cbd"),
        cbd_unit=unit("cbd_unit"),
        catalogue_id=row["source_product_id"],
        subcategory=row["subcategory"],
    )
