"""Score the extractor against labelled listings, through `leafly process`.

    python benchmarks/accuracy.py LABELS.csv [--part development|held-out] [--misses]

LABELS.csv has listing_id, category, name and description, which the product is given, and a column for each label.
A label of ? is not scored, and a wrong value counts against both precision and recall. A third of the rows, chosen by
a hash of listing_id, is held out: work on the rules with the development part, and only report the other.
Each share has its 95% Wilson interval, which takes the values as independent and so is somewhat too narrow.
"""

import argparse
import math
import subprocess
import sys
import tempfile
import zlib
from collections import Counter
from pathlib import Path

import pandas as pd

GIVEN = ["listing_id", "category", "name", "description"]
NUMBERS = ["net_g", "pack_count", "thc_pct", "thc_mg_package", "thc_mg_piece", "cbd_mg_package"]
COLUMNS = ["form", "is_infused", *NUMBERS, "claims", "flavors"]
TOLERANCE = 0.015


def is_held_out(listing_id: str) -> bool:
    return zlib.crc32(listing_id.encode()) % 3 == 0


def extracted(labels: pd.DataFrame) -> pd.DataFrame:
    """The product's values, spelt as the labels are."""
    with tempfile.TemporaryDirectory() as folder:
        table, run = Path(folder, "listings.csv"), Path(folder, "run")
        labels[GIVEN].to_csv(table, index=False)
        command = [sys.executable, "-m", "leafly_crawler.cli.main", "process", str(table), "--out", str(run)]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        products = pd.read_parquet(run / "tables" / "products.parquet").set_index("listing_id")
    for column in ("claims", "flavors"):
        products[column] = products[column].str.join(";")
    return products[COLUMNS].reindex(labels["listing_id"]).astype("string").fillna("")


def stated(column: str, cell: str) -> list[str]:
    """What a cell asserts. Being plain, or being one piece, is not told apart from saying nothing."""
    if column == "is_infused":
        return ["infused"] if cell in ("1", "True") else []
    if column == "pack_count" and cell and float(cell) <= 1:
        return []
    return [value for value in cell.split(";") if value]


def agree(column: str, one: str, other: str) -> bool:
    return math.isclose(float(one), float(other), rel_tol=TOLERANCE) if column in NUMBERS else one == other


def with_interval(right: int, total: int) -> str:
    """A share, with Wilson's 95% interval."""
    if not total:
        return ""
    share, z2 = right / total, 1.96**2
    middle = (right + z2 / 2) / (total + z2)
    half = math.sqrt(z2 * (right * (1 - share) + z2 / 4)) / (total + z2)
    return f"{share:.3f} ({middle - half:.2f} to {middle + half:.2f})"


def scores(labels: pd.DataFrame, products: pd.DataFrame, show_misses: bool) -> pd.DataFrame:
    tallies = {name: Counter(right=0, given=0, wanted=0) for name in (*COLUMNS, "all numbers")}
    for column in COLUMNS:
        for listing_id, label, value in zip(labels["listing_id"], labels[column], products[column], strict=True):
            if "?" in label:
                continue
            wanted, given = stated(column, label), stated(column, value)
            right = sum(any(agree(column, one, other) for other in wanted) for one in given)
            for name in (column, "all numbers") if column in NUMBERS else (column,):
                tallies[name].update(right=right, given=len(given), wanted=len(wanted))
            if show_misses and not right == len(given) == len(wanted):
                print(listing_id, column, f"wanted {wanted}", f"got {given}", sep="\t")
    table = pd.DataFrame(tallies).T
    return table.assign(
        precision=list(map(with_interval, table["right"], table["given"])),
        recall=list(map(with_interval, table["right"], table["wanted"])),
        f1=2 * table["right"] / (table["given"] + table["wanted"]),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("labels", type=Path)
    parser.add_argument("--part", choices=["development", "held-out"], default="development")
    parser.add_argument("--misses", action="store_true", help="list each wrong or missing value")
    arguments = parser.parse_args()
    labels = pd.read_csv(arguments.labels, dtype=str, keep_default_na=False)
    labels = labels[labels["listing_id"].map(is_held_out) == (arguments.part == "held-out")]
    table = scores(labels, extracted(labels), arguments.misses)
    print(f"{len(labels)} listings ({arguments.part})\n{table.round(3).to_string()}")


if __name__ == "__main__":
    main()
