"""The script that a lab would write: ten regexes on each row, then drop duplicates.

python -m benchmarks.ten_regexes IN.parquet OUT.parquet CORES
"""

import re
import sys
from multiprocessing import Pool
from typing import Any

AMOUNT = r"([0-9]*\.?[0-9]+) *"
REGEXES = {
    "weight": AMOUNT + r"(?:g|grams?)\b",
    "dose": AMOUNT + "mg",
    "cbd_dose": AMOUNT + "mg *cbd",
    "dose_each": AMOUNT + "mg *(?:thc *)?(?:per|each)",
    "potency": AMOUNT + "% *thc",
    "pieces": r"([0-9]+)[ -]*(?:ct|pack|pcs?|pk)\b",
    "ratio": "([0-9]+:[0-9]+)",
    "kind": r"\b(hybrid|indica|sativa)\b",
    "condition": r"\b(anxiety|nausea|pain|sleep|stress)\b",
    "taste": r"\b(berry|citrus|diesel|mint|pine|sweet)\b",
}
CHUNK_ROWS = 10_000


def first_matches(rows: Any) -> Any:
    texts = (rows["name"].fillna("") + " " + rows["description"].fillna("")).tolist()
    for column, regex in REGEXES.items():
        search = re.compile(regex, re.IGNORECASE | re.ASCII).search
        rows[column] = [found and found[1] for found in map(search, texts)]
    return rows


def with_pool(source: str, out: str, cores: int) -> None:
    import pandas as pd

    rows = pd.read_parquet(source)
    with Pool(cores) as pool:
        chunks = pool.map(first_matches, [rows[at : at + CHUNK_ROWS] for at in range(0, len(rows), CHUNK_ROWS)])
    pd.concat(chunks).drop_duplicates("listing_id").to_parquet(out, index=False)


if __name__ == "__main__":
    with_pool(sys.argv[1], sys.argv[2], int(sys.argv[3]))
