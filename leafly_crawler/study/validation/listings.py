"""A run's listings as the rules read them, whatever has been corrected since."""

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from leafly_crawler.storage.run import Run
from leafly_crawler.study.validation.codebook import ID, SECTOR, Codebook, lists_of_classes
from mapreduce_jobs.api import CORRECTION, FOLLOWS, PRODUCTS, SECTORS, listing_mark, split_by_sector, value_before

Listing = dict[str, Any]
MARK = "mark"
TEXT_COLUMNS = [
    *"name variant brand source_category subcategory size quantity quantity_unit".split(),
    *"thc thc_unit thca thca_unit cbd cbd_unit description description_origin".split(),
]


class Listings:
    def __init__(self, run: Run) -> None:
        self.run, self.manifest = run, run.read_manifest()
        self._products = run.open(PRODUCTS)
        self.count = self._products.rows

    def batches(self, names: Sequence[str]) -> Iterator[pa.Table]:
        """With the id and the sector."""
        return self._products.batches([ID, SECTOR, *names])

    def find(self, ids: Collection[str], names: Sequence[str]) -> dict[str, Listing]:
        """These listings as they now stand, with their marks."""
        wanted, found = pa.array(list(ids), pa.string()), {}
        for rows in self.batches([*names, "name", "description"]):
            for row in rows.filter(pc.is_in(rows[ID], wanted)).to_pylist():
                found[row[ID]] = row | {MARK: listing_mark(row["name"], row["description"])}
        return found

    def uncorrected(self, listing: Listing) -> Listing:
        return listing | self.replaced.get(listing[ID], {})

    @cached_property
    def replaced(self) -> dict[str, Listing]:
        """For each corrected listing, the values that corrections took the place of."""
        replaced: dict[str, Listing] = {}
        lines = pq.read_table(self.run.table("evidence"), filters=[("rule", "in", [CORRECTION, FOLLOWS])])
        for line in lines.to_pylist():
            replaced.setdefault(line[ID], {})[line["column"]] = value_before(line["matched"])
        return replaced

    @cached_property
    def codebook(self) -> Codebook:
        book = Codebook()
        for batch in self.batches([name for sector in SECTORS for name in lists_of_classes(sector)]):
            for sector, rows in split_by_sector(batch):
                for name in lists_of_classes(sector):
                    words = pc.unique(pc.list_flatten(rows[name])).to_pylist()
                    book.seen.setdefault((sector.name, name), set()).update(words)
        return book


def shown_text(listing: Listing) -> dict[str, str]:
    """What the source says of a listing. None of it is the rules' work."""

    def figure(name: str) -> str:
        return "" if listing[name] is None else f"{listing[name]:.10g} {listing[f'{name}_unit'] or ''}".strip()

    description = listing["description"]
    if description and listing["description_origin"] == "brand_blurb":
        description = f"[About the brand, not this product] {description}"
    texts = {name: listing[name] for name in ("name", "variant", "brand")} | {
        "category": " / ".join(filter(None, (listing["source_category"], listing["subcategory"]))),
        "size": listing["size"] or figure("quantity"),
        "potency_fields": "; ".join(f"{n.upper()} {figure(n)}" for n in ("thc", "thca", "cbd") if figure(n)),
        "description": description,
    }
    return {name: text or "" for name, text in texts.items()}
