"""Find each listing of one run in another."""

import pandas as pd
import pyarrow.compute as pc
import pyarrow.parquet as pq

from leafly_crawler.storage.run import Run
from mapreduce_jobs.steps.summaries.observations import analysis_form, has_real_price

_COLUMNS = (
    *("listing_id", "dispensary_id", "menu_item_id", "variant_id", "product_id", "dispensary_name", "name", "brand"),
    *("form", "size", "net_g", "quantity", "price", "sale_price", "tax_basis", "is_medical"),
)


def read_listings(run: Run) -> pd.DataFrame:
    path = run.table("products")
    rows = pq.read_table(path, columns=[*_COLUMNS, "is_infused", "flags"])
    listings: pd.DataFrame = rows.select(_COLUMNS).to_pandas()
    listings["form"] = analysis_form(rows).to_pandas()
    listings["is_priced"] = has_real_price(rows).to_pandas().astype("boolean")
    wording = rows["name"]
    if wording.null_count:
        wording = pc.coalesce(wording, pq.read_table(path, columns=["description"])["description"])
    return listings.assign(wording=pc.utf8_lower(wording).to_pandas())


def pair(old: pd.DataFrame, new: pd.DataFrame) -> pd.DataFrame:
    """One row a listing of either run, with each column as old_* and new_*; those of a run that lacks it are null."""
    use_ids = all(_has_ids(listings).any() for listings in (old, new))
    old, new = (
        listings.assign(identity=_identity(listings, use_ids)).sort_values("listing_id", ignore_index=True)
        for listings in (old, new)
    )
    found = []
    left, right = old, new
    # A user's table may list one thing several times. The surest pairs go first, so that no change is made up.
    for key in ["identity", "listing_id"], ["identity", "price", "sale_price"], ["identity"]:
        if key == ["identity"]:
            sides = [side.drop_duplicates(key, keep=False)[key].assign(nth=0) for side in (left, right)]
        else:
            sides = [side[key].assign(nth=side.groupby(key, dropna=False).cumcount()) for side in (left, right)]
        pairs = sides[0].reset_index(names="old").merge(sides[1].reset_index(names="new"), on=[*key, "nth"])
        found.append(pairs[["old", "new"]])
        left, right = left.drop(pairs["old"]), right.drop(pairs["new"])
    found += [pd.DataFrame({"old": left.index, "new": -1}), pd.DataFrame({"old": -1, "new": right.index})]
    rows = pd.concat(found)

    old["is_ambiguous"], new["is_ambiguous"] = _among(left, right), _among(right, left)
    sides = [
        side.reindex(rows[name]).reset_index(drop=True).add_prefix(f"{name}_")
        for name, side in (("old", old), ("new", new))
    ]
    return pd.concat(sides, axis="columns")


def _has_ids(listings: pd.DataFrame) -> "pd.Series[bool]":
    return listings["menu_item_id"].notna() | listings["variant_id"].notna()


def _identity(listings: pd.DataFrame, use_ids: bool) -> "pd.Series[str]":
    """The store, then the product and its price option: by the source's ids, or else by their words."""

    def joined(*names: str) -> "pd.Series[str]":
        parts = [listings[name].astype("str").fillna("") for name in names]
        return sum(("\t" + part for part in parts[1:]), parts[0])

    by_id = _has_ids(listings) & use_ids
    product = joined("menu_item_id").where(by_id, joined("brand", "wording").str.lower())
    option = joined("variant_id").where(
        by_id & listings["variant_id"].notna(), joined("size", "quantity", "is_medical")
    )
    return joined("dispensary_id") + "\n" + product + "\n" + option


def _among(unpaired: pd.DataFrame, others: pd.DataFrame) -> "pd.Series[bool]":
    return unpaired["identity"].isin(others["identity"]).astype("boolean")
