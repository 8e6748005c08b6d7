"""Score the nicotine rules against labelled listings.

    leafly process listings.parquet --out RUN
    python benchmarks/nicotine_accuracy.py LABELS.csv RUN [--shops HOST...] [--misses]

LABELS.csv has listing_id and a column for each label, with lists joined by semicolons. A label of ? is not scored, and
a wrong value counts against both precision and recall. The intervals are 95% ones: Wilson's for precision and recall,
and for F1 the percentiles of 2,000 resamples of the listings. They do not cover the differences between shops.
"""

import argparse
import math
from pathlib import Path

import numpy as np
import pandas as pd

from leafly_crawler.storage.run import Run

NUMBERS = ["nicotine_mg_ml_offered", "nicotine_mg_piece", "liquid_ml", "puffs", "pack_count"]
COLUMNS = ["sector", "form", *NUMBERS, "nicotine_type", "is_synthetic", "flavors"]
TOLERANCE = 0.015
RESAMPLES = 2000
Z = 1.96


def asserted(column: str, cell: object) -> list[float] | list[str]:
    """What a cell says. Being one piece, or not being synthetic, is not told apart from saying nothing."""
    parts = cell.split(";") if isinstance(cell, str) else np.atleast_1d(np.array(cell, object)).tolist()
    parts = [part for part in parts if not pd.isna(part) and part != ""]
    if column == "is_synthetic":
        return ["synthetic" for part in parts if part in ("1", True)]
    if column in NUMBERS:
        return [float(part) for part in parts if column != "pack_count" or float(part) > 1]
    return parts


def agree(one: float | str, other: float | str) -> bool:
    if isinstance(one, float) and isinstance(other, float):
        return math.isclose(one, other, rel_tol=TOLERANCE)
    return one == other


def tallies(labels: pd.DataFrame, products: pd.DataFrame, show_misses: bool) -> dict[str, np.ndarray]:
    """For each column, a row a listing: the values that are right, given and wanted."""
    counts = {column: np.zeros((len(labels), 3), int) for column in COLUMNS}
    for column in COLUMNS:
        for at, (listing_id, label) in enumerate(labels[column].items()):
            if "?" not in label:
                wanted, given = asserted(column, label), asserted(column, products.at[listing_id, column])
                right = sum(any(agree(one, other) for other in wanted) for one in given)
                counts[column][at] = right, len(given), len(wanted)
                if show_misses and not right == len(given) == len(wanted):
                    print(listing_id, column, f"wanted {wanted}", f"got {given}", sep="\t")
    return counts | {"all numbers": np.sum([counts[column] for column in NUMBERS], axis=0)}


def share(right: int, total: int) -> str:
    if not total:
        return ""
    middle = (right + Z**2 / 2) / (total + Z**2)
    half = Z * math.sqrt(right * (total - right) / total + Z**2 / 4) / (total + Z**2)
    return f"{right / total:.3f} ({middle - half:.2f} to {middle + half:.2f})"


def scores(counts: np.ndarray) -> dict[str, int | str]:
    right, given, wanted = counts.sum(axis=0).tolist()
    drawn = counts[np.random.default_rng(1).integers(len(counts), size=(RESAMPLES, len(counts)))].sum(axis=1)
    low, high = np.percentile(2 * drawn[:, 0] / np.maximum(drawn[:, 1] + drawn[:, 2], 1), [2.5, 97.5])
    f1 = f"{2 * right / (given + wanted):.3f} ({low:.2f} to {high:.2f})" if given + wanted else ""
    return {"labels": wanted, "precision": share(right, given), "recall": share(right, wanted), "f1": f1}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("labels", type=Path)
    parser.add_argument("run", type=Path)
    parser.add_argument("--shops", nargs="+", help="score only these stores, by name")
    parser.add_argument("--misses", action="store_true", help="list each wrong or missing value")
    arguments = parser.parse_args()
    products = pd.read_parquet(Run(arguments.run).table("products")).set_index("listing_id")
    labels = pd.read_csv(arguments.labels, dtype=str, keep_default_na=False).set_index("listing_id")
    if arguments.shops:
        labels = labels[products.loc[labels.index, "dispensary_name"].isin(arguments.shops)]
    if labels.empty:
        parser.error("no labelled listing is of those shops")
    table = {name: scores(counts) for name, counts in tallies(labels, products, arguments.misses).items()}
    print(f"{len(labels)} listings\n{pd.DataFrame(table).T.to_string()}")


if __name__ == "__main__":
    main()
