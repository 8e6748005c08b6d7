"""Entries, exits and price changes between two runs, and a price index of the listings that both have."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from leafly_crawler.errors import InputError, quoted
from leafly_crawler.schema.changes import CHANGES, PRICE_INDEX
from leafly_crawler.schema.columns import Table
from leafly_crawler.storage.folder import Folder
from leafly_crawler.study.compare.first_pages import first_pages
from leafly_crawler.study.compare.keys import (
    TERMS,
    UNPRICED,
    Mask,
    Rows,
    changed_terms,
    first_that_holds,
    is_repriced,
    taken,
)
from leafly_crawler.study.compare.menus import Menus
from leafly_crawler.study.compare.pairing import AMBIGUOUS, pair
from leafly_crawler.study.compare.wave import Listings, Wave, are_reversed, countries_of
from mapreduce_jobs.steps.summaries.observations import analysis_form

_DESCRIBING = "dispensary_id menu_item_id variant_id dispensary_name name variant brand size product_id".split()
_OF_EACH_RUN = ("listing_id", "price", "sale_price", "currency")


class Comparison(NamedTuple):
    changes: pd.DataFrame
    price_index: pd.DataFrame
    unchanged: int
    stores: int
    stores_whole_in_both: int
    earlier_sightings: dict[str, int]


def compare(old: Wave, new: Wave) -> Comparison:
    if are_reversed(old, new):
        raise InputError(
            f"{old.label} was {old.collected}, after {new.label}, which was {new.collected}. Give the earlier run "
            f"first: leafly compare {quoted(new.run.path)} {quoted(old.run.path)}"
        )
    suspects, countries = first_pages([old, new]), countries_of([old, new])
    sides = {"old": old.listings(), "new": new.listings(countries)}
    menus = {"old": Menus(old, suspects[0]), "new": Menus(new, suspects[1])}
    found = pair(sides["old"].keys, sides["new"].keys)
    (kept,) = np.nonzero(found.old_of_new >= 0)
    paired = _paired(sides, found.old_of_new[kept], kept)
    paired["country"] = np.array(countries.names)[sides["new"].keys["country"][kept]]
    rows = pd.concat(
        [
            paired,
            _unpaired("old", sides, menus, ~found.old_is_paired, found.old_is_ambiguous),
            _unpaired("new", sides, menus, found.old_of_new < 0, found.new_is_ambiguous),
        ]
    )
    changes = rows.loc[rows["change"].notna(), CHANGES.names].sort_values(list(CHANGES.key), ignore_index=True)
    stores = rows["dispensary_id"].dropna().unique()
    whole = sum(all(menu.is_whole(store) for menu in menus.values()) for store in stores)
    index = _price_index(paired[paired["reason"].isna()])
    earlier = {side: listings.earlier_sightings for side, listings in sides.items()}
    return Comparison(changes, index, len(rows) - len(changes), len(stores), whole, earlier)


def write_comparison(comparison: Comparison, folder: Folder) -> list[Path]:
    def write(table: Table, rows: pd.DataFrame) -> Path:
        path = folder.path / f"{table.name}.parquet"
        with folder.replacing(path) as draft:
            pq.write_table(table.conform(pa.Table.from_pandas(rows, preserve_index=False)), draft, compression="zstd")
        return path

    return [write(CHANGES, comparison.changes), write(PRICE_INDEX, comparison.price_index)]


def _paired(sides: dict[str, Listings], olds: Rows, news: Rows) -> pd.DataFrame:
    old, new = taken(sides["old"].keys, olds), taken(sides["new"].keys, news)
    terms = changed_terms(old, new)
    rows = _frame(
        sides,
        {"old": olds, "new": news},
        change=first_that_holds({"price_changed": is_repriced(old, new) | terms[TERMS["currency"]]}),
        reason=first_that_holds({UNPRICED: ~(old["is_priced"] & new["is_priced"])} | terms),
    )
    percent = ((rows["new_price"] / rows["old_price"] - 1) * 100).round(6)
    return rows.assign(price_change_percent=percent.where(rows["reason"].isna()))


def _unpaired(
    side: str, sides: dict[str, Listings], menus: dict[str, Menus], is_unpaired: Mask, is_ambiguous: Mask
) -> pd.DataFrame:
    """The listings that only this side has, each with the reason if that is no proof of an entry or an exit."""
    (rows,) = np.nonzero(is_unpaired)
    keys, other = taken(sides[side].keys, rows), "new" if side == "old" else "old"
    doubts = {
        **menus["old"].why_not_whole(keys, "the old run"),
        **menus["new"].why_not_whole(keys, "the new run"),
        f"in the {side} run, but rejected in the other": menus[other].rejected.holds(keys),
        AMBIGUOUS: is_ambiguous[rows],
    }
    change = np.where(np.any(list(doubts.values()), axis=0), "unobserved", "removed" if side == "old" else "added")
    return _frame(sides, {side: rows}, change=pa.array(change, pa.string()), reason=first_that_holds(doubts))


def _frame(sides: dict[str, Listings], rows: dict[str, Rows], **columns: pa.Array) -> pd.DataFrame:
    for side, places in rows.items():  # the new run's words replace the old's
        products = sides[side].rows
        columns |= {name: products[name].take(places) for name in _DESCRIBING}
        columns |= {f"{side}_{name}": products[name].take(places) for name in _OF_EACH_RUN}
        columns["form"] = analysis_form(products).take(places)
    frame: pd.DataFrame = CHANGES.conform(pa.table(columns)).to_pandas()
    return frame


def _price_index(matched: pd.DataFrame) -> pd.DataFrame:
    matched = matched[matched["form"] != "accessory"]
    paid = {side: matched[f"{side}_sale_price"].fillna(matched[f"{side}_price"]) for side in ("old", "new")}
    relatives = matched[["country", "form", "dispensary_id"]].assign(
        up=matched["new_price"] > matched["old_price"],
        down=matched["new_price"] < matched["old_price"],
        listed=np.log(matched["new_price"] / matched["old_price"]),
        paid=np.log(paid["new"] / paid["old"]),
    )
    index = (
        pd.concat([relatives.assign(form="all"), relatives])
        .groupby(["country", "form"], as_index=False)
        .agg(
            n=("listed", "size"),
            stores=("dispensary_id", "nunique"),
            n_up=("up", "sum"),
            n_down=("down", "sum"),
            price_index=("listed", "mean"),
            sale_price_index=("paid", "mean"),
        )
    )
    return index.assign(**{name: 100 * np.exp(index[name]) for name in ("price_index", "sale_price_index")})
