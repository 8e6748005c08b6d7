"""A comparison in words, for the terminal."""

from collections.abc import Iterator

from leafly_crawler.storage.provenance import cautions, date_of, source_of
from leafly_crawler.storage.run import Run
from leafly_crawler.study.compare.changes import Comparison


def summary_lines(old: Run, new: Run, comparison: Comparison) -> Iterator[str]:
    dates = []
    for label, run in ("Old", old), ("New", new):
        manifest = run.read_manifest()
        dates.append(manifest.get("started_at") if manifest.get("kind") == "crawl" else None)
        yield f"{label}: {run.path} ({source_of(manifest)}, {date_of(manifest)})"
        yield from (f"     {caution}" for caution in cautions(manifest))
    if dates[0] and dates[1] and dates[0] > dates[1]:
        yield "Note: the old run began after the new one. Are they the right way round?"
    if comparison.stores:
        yield f"Stores with listings: {comparison.stores:,}. Whole in both runs: {comparison.stores_whole_in_both:,}."

    changes = comparison.changes
    counts = changes["change"].value_counts().to_dict() | {"unchanged": comparison.unchanged}
    yield "\nListings (price options)"
    for change in "unchanged", "price_changed", "added", "removed", "unobserved":
        yield f"  {change:<14}{counts.get(change, 0):>10,}"
    for reason, count in changes.loc[changes["change"] == "unobserved", "reason"].value_counts().items():
        yield f"      {count:,}: {reason}"

    if comparison.price_index.empty:
        yield "\nThere is no price index: no listing has a like-for-like price in both runs."
        return
    yield "\nPrice index of matched listings (old = 100)"
    yield f"  {'form':<16}{'listings':>9}{'stores':>8}{'up':>8}{'down':>8}{'list price':>12}{'with sales':>12}"
    for row in comparison.price_index.itertuples():
        yield (
            f"  {row.form!s:<16}{row.n:>9,}{row.stores:>8,}{row.n_up:>8,}{row.n_down:>8,}"
            f"{row.price_index:>12.1f}{row.sale_price_index:>12.1f}"
        )
