"""Measure product matching on real listings.

    python -m benchmarks.matching TABLE.parquet --pairs LABELLED.csv    precision and recall, with 95% intervals
    python -m benchmarks.matching TABLE.parquet --sample MERGED.csv     merged pairs with differing names, to judge
    python -m benchmarks.matching TABLE.parquet --halved                how many ids outlast half the table

LABELLED.csv has two listing ids, `left` and `right`, and a `label`: same or different. Other labels are not scored.
"""

import argparse
import math
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

PAIRS = 200
SHOWN = ["name", "variant", "brand", "size", "form", "match_method"]
HIDDEN = ["source_product_id", "store_title"]  # they would give the answer away


def processed(listings: pd.DataFrame) -> pd.DataFrame:
    with TemporaryDirectory() as folder:
        listings.to_parquet(source := Path(folder, "listings.parquet"))
        command = [sys.executable, "-m", "leafly_crawler.cli.main", "process", str(source), "--out", f"{folder}/run"]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        return pd.read_parquet(f"{folder}/run/tables/products.parquet").set_index("listing_id")


def with_interval(right: int, n: int, z: float = 1.96) -> str:
    """Wilson's interval, which takes the pairs as independent."""
    if not n:
        return "no pairs"
    centre, half = (right + z * z / 2) / (n + z * z), z * math.sqrt(right * (n - right) / n + z * z / 4) / (n + z * z)
    return f"{right / n:.3f} ({centre - half:.3f} to {centre + half:.3f}), {right} of {n}"


def score(products: pd.DataFrame, labelled: Path) -> None:
    pairs = pd.read_csv(labelled, dtype=str).query("label in ('same', 'different')")
    merged = pairs["left"].map(products["product_id"]) == pairs["right"].map(products["product_id"])
    same = pairs["label"] == "same"
    print(f"{labelled.name}: precision {with_interval((merged & same).sum(), merged.sum())}")
    print(f"{labelled.name}: recall {with_interval((merged & same).sum(), same.sum())}")


def write_sample(products: pd.DataFrame, path: Path, seed: int) -> None:
    """One pair from each of some products, so that a product with many names does not fill the sample."""
    names = products[["product_id", *SHOWN]].drop_duplicates(["product_id", "name"]).reset_index()
    by_product = names.sample(frac=1, random_state=seed).groupby("product_id")
    pairs = by_product.nth(0).merge(by_product.nth(1), on="product_id", suffixes=("", "_other"))
    pairs.sample(min(PAIRS, len(pairs)), random_state=seed).to_csv(path, index=False)
    print(f"{len(pairs):,} products have differing names; a sample is in {path}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("table", type=Path)
    parser.add_argument("--source", help="use only the rows with this value in the table's source column")
    parser.add_argument("--pairs", type=Path, nargs="+", default=[])
    parser.add_argument("--sample", type=Path)
    parser.add_argument("--halved", action="store_true")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()

    listings = pd.read_parquet(options.table).drop(columns=HIDDEN, errors="ignore")
    if options.source:
        listings = listings[listings["source"] == options.source]
    products = processed(listings)
    print(f"{len(products):,} listings are {products['product_id'].nunique():,} products.")
    for labelled in options.pairs:
        score(products, labelled)
    if options.sample:
        write_sample(products, options.sample, options.seed)
    if options.halved:
        half = processed(listings.sample(frac=0.5, random_state=options.seed))
        kept = half["product_id"] == products["product_id"].reindex(half.index)
        print(f"With half the listings taken away, {kept.mean():.1%} of the rest keep their product_id.")


if __name__ == "__main__":
    main()
