"""Entries, exits and price changes between two runs, and a price index of the listings that both have."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from leafly_crawler.schema.changes import CHANGES, PRICE_INDEX
from leafly_crawler.schema.columns import Table
from leafly_crawler.storage.folder import Folder
from leafly_crawler.storage.run import Run
from leafly_crawler.study.compare.pairing import pair, read_listings

WHOLE = ("complete", "imported")
_DESCRIBING = ("dispensary_id", "menu_item_id", "variant_id", "dispensary_name", "name", "brand", "form", "size")


class Comparison(NamedTuple):
    changes: pd.DataFrame
    price_index: pd.DataFrame
    unchanged: int
    stores: int
    stores_whole_in_both: int


def compare(old: Run, new: Run) -> Comparison:
    rows = pair(read_listings(old), read_listings(new))
    for name in (*_DESCRIBING, "product_id"):
        rows[name] = rows[f"new_{name}"].where(rows["new_listing_id"].notna(), rows[f"old_{name}"])
    in_old, in_new = rows["old_listing_id"].notna(), rows["new_listing_id"].notna()
    menus = {
        "old": _menu_statuses(old, rows["dispensary_id"][in_old]),
        "new": _menu_statuses(new, rows["dispensary_id"][in_new]),
    }

    doubt = _why_unobserved(rows, menus, {"old": _rejected_ids(new), "new": _rejected_ids(old)})
    rows["reason"] = _why_unlike(rows).where(in_old & in_new, doubt)
    repriced = _differs(rows, "price") | _differs(rows, "sale_price")
    rows["change"] = _first_that_holds(
        {
            "price_changed": in_old & in_new & repriced,
            "unchanged": in_old & in_new,
            "unobserved": doubt.notna(),
            "added": in_new,
            "removed": in_old,
        }
    )
    like_for_like = rows[in_old & in_new & rows["reason"].isna()]
    rows["price_change_percent"] = ((like_for_like["new_price"] / like_for_like["old_price"] - 1) * 100).round(6)

    changes = rows.loc[rows["change"] != "unchanged", CHANGES.names].sort_values(list(CHANGES.key), ignore_index=True)
    stores = rows["dispensary_id"].dropna().drop_duplicates()
    whole = stores.map(menus["old"]).isin(WHOLE) & stores.map(menus["new"]).isin(WHOLE)
    return Comparison(changes, _price_index(like_for_like), len(rows) - len(changes), len(stores), int(whole.sum()))


def write_comparison(comparison: Comparison, folder: Folder) -> list[Path]:
    def write(table: Table, rows: pd.DataFrame) -> Path:
        path = folder.path / f"{table.name}.parquet"
        with folder.replacing(path) as draft:
            pq.write_table(table.conform(pa.Table.from_pandas(rows, preserve_index=False)), draft, compression="zstd")
        return path

    return [write(CHANGES, comparison.changes), write(PRICE_INDEX, comparison.price_index)]


def _menu_statuses(run: Run, listed_at: "pd.Series[str]") -> dict[str, str]:
    """Each store's menu_status. An import's rows that name no store count as one whole menu, under ""."""
    stores = pq.read_table(run.table("dispensaries"), columns=["dispensary_id", "menu_status"]).to_pydict()
    statuses = {"": "imported"} if listed_at.isna().any() else {}
    return statuses | dict(zip(stores["dispensary_id"], stores["menu_status"], strict=True))


def _rejected_ids(run: Run) -> list[str]:
    return list(pq.read_table(run.table("rejects"), columns=["listing_id"])["listing_id"].drop_null().to_pylist())


def _why_unobserved(
    rows: pd.DataFrame, menus: dict[str, dict[str, str]], rejected_by_other: dict[str, list[str]]
) -> "pd.Series[str]":
    """For a listing that one run lacks: why that is no proof of an entry or an exit."""
    reasons = {}
    for side, statuses in menus.items():
        status = rows["dispensary_id"].fillna("").map(statuses)
        reasons[f"the store is not in the {side} run"] = status.isna()
        for name in status[~status.isin(WHOLE)].dropna().unique():
            reasons[f"the store's menu_status is {name} in the {side} run"] = status == name
    for side, rejected in rejected_by_other.items():
        reasons[f"in the {side} run, but rejected in the other"] = rows[f"{side}_listing_id"].isin(rejected)
    reasons["several rows have its store, name and size"] = rows["old_is_ambiguous"] | rows["new_is_ambiguous"]
    return _first_that_holds(reasons)


def _why_unlike(rows: pd.DataFrame) -> "pd.Series[str]":
    """For a listing in both runs: why its prices cannot be compared."""

    def changed(name: str) -> "pd.Series[bool]":
        return _differs(rows, name) & rows[f"old_{name}"].notna() & rows[f"new_{name}"].notna()

    return _first_that_holds(
        {
            "a price is missing or a placeholder": ~(rows["old_is_priced"] & rows["new_is_priced"]),
            "the size changed": changed("net_g") | changed("quantity"),
            "the tax basis changed": changed("tax_basis"),
            "it moved between medical and recreational": changed("is_medical"),
        }
    )


def _price_index(matched: pd.DataFrame) -> pd.DataFrame:
    matched = matched[matched["form"] != "accessory"]
    paid = {side: matched[f"{side}_sale_price"].fillna(matched[f"{side}_price"]) for side in ("old", "new")}
    relatives = matched[["form", "dispensary_id"]].assign(
        up=matched["new_price"] > matched["old_price"],
        down=matched["new_price"] < matched["old_price"],
        listed=np.log(matched["new_price"] / matched["old_price"]),
        paid=np.log(paid["new"] / paid["old"]),
    )
    index = (
        pd.concat([relatives.assign(form="all"), relatives])
        .groupby("form", as_index=False)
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


def _differs(rows: pd.DataFrame, name: str) -> "pd.Series[bool]":
    old, new = rows[f"old_{name}"], rows[f"new_{name}"]
    return (old != new) & (old.notna() | new.notna())


def _first_that_holds(cases: dict[str, "pd.Series[bool]"]) -> "pd.Series[str]":
    labels = pd.Series(None, index=next(iter(cases.values())).index, dtype="str")
    for label, holds in reversed(cases.items()):
        labels[holds.fillna(False).astype(bool)] = label
    return labels
