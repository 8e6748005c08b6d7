"""The largest brands."""

import numpy as np

from leafly_crawler.publish.report.charts.shapes import Rows
from leafly_crawler.publish.report.figures.estimates import interval_note, sentences, share_mark, share_row
from leafly_crawler.publish.report.intervals import by_store, share_of
from leafly_crawler.publish.report.numbers import counted
from leafly_crawler.publish.report.parts import Behind, Figure
from leafly_crawler.publish.report.sample import Sample
from mapreduce_jobs.stats.groups import is_given

BRANDS_DRAWN = 12


def top_brands(sample: Sample) -> Figure | None:
    brands = sample.brands
    products = np.where(is_given(brands.table()["brand"]), brands.distinct("product"), 0)
    if not products.any():
        return None
    names, rows, marks, parts = brands.table()["brand"].to_pylist(), [], [], []
    totals = by_store(sample.products_at(np.flatnonzero(products[brands.ids])))
    for brand in sorted(np.flatnonzero(products), key=lambda brand: (-products[brand], names[brand]))[:BRANDS_DRAWN]:
        at, name, n = np.flatnonzero(brands.ids == brand), names[brand], int(products[brand])
        behind = Behind(f"Brand: {name}", f"{counted(n, 'product')}.", [sample.pick.drawn("Its listings", at)])
        part = share_of(by_store(sample.products_at(at)), totals)
        rows.append(share_row({"Brand": name}, part, ("Products", "Products with a brand"), behind, None))
        rows[-1].cells["Stores"] = f"{stores:,}" if (stores := sample.stores_in(at)) else ""
        rows[-1].numbers = {**(rows[-1].numbers or {}), "Stores": stores}
        marks.append(share_mark(name, part, behind, with_n=False))
        parts.append(part)
    return Figure(
        "The most widely listed brands",
        sentences(
            "A product counts once at each store. This measures presence on menus, and not sales.",
            f"These are the first {len(rows):,} of {counted(int(np.count_nonzero(products)), 'brand')}.",
            interval_note(parts),
        ),
        f"{counted(totals.sum(), 'product')} with a brand",
        rows,
        Rows({"": marks}, "Share of products with a brand (%)"),
    )
