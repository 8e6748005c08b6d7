"""A comparison in words, for the terminal."""

from collections.abc import Iterator

from leafly_crawler.provenance import cautions, source_of
from leafly_crawler.study.compare.cautions import comparability
from leafly_crawler.study.compare.changes import Comparison
from leafly_crawler.study.compare.menus import HOW_TO_STATE_WHOLE, MAY_BE_FIRST_PAGES
from leafly_crawler.study.compare.wave import Wave
from mapreduce_jobs.sectors.common.countries import in_country


def summary_lines(old: Wave, new: Wave, comparison: Comparison) -> Iterator[str]:
    for side, wave in ("old", old), ("new", new):
        when = wave.collected or "collection date unknown"
        yield f"{side.title()}: {wave.label} ({source_of(wave.manifest)}, {when})"
        yield from (f"     {caution}" for caution in cautions(wave.manifest))
        if earlier := comparison.earlier_sightings[side]:
            yield f"     Earlier rows of a listing, left out: {earlier:,}. `leafly panel` follows them all."
    yield from (f"Note: {caution}" for caution in comparability([old, new]))
    if comparison.stores:
        yield f"Stores with listings: {comparison.stores:,}. Whole in both runs: {comparison.stores_whole_in_both:,}."

    changes = comparison.changes
    counts = changes["change"].value_counts().to_dict() | {"unchanged": comparison.unchanged}
    yield "\nListings (price options)"
    for change in "unchanged", "price_changed", "added", "removed", "unobserved":
        yield f"  {change:<14}{counts.get(change, 0):>10,}"
    for reason, count in changes.loc[changes["change"] == "unobserved", "reason"].value_counts().items():
        yield f"      {count:,}: {reason}"
    pages = [reason.format(f"the {side} run") for reason in MAY_BE_FIRST_PAGES for side in ("old", "new")]
    if changes["reason"].isin(pages).any():
        yield f"      {HOW_TO_STATE_WHOLE}"

    if comparison.price_index.empty:
        yield "\nThere is no price index: no listing has a like-for-like price in both runs."
        return
    for country, index in comparison.price_index.groupby("country"):
        yield f"\nPrice index of matched listings{in_country(str(country))} (old = 100)"
        yield f"  {'form':<16}{'listings':>9}{'stores':>8}{'up':>8}{'down':>8}{'list price':>12}{'with sales':>12}"
        for row in index.itertuples():
            yield (
                f"  {row.form!s:<16}{row.n:>9,}{row.stores:>8,}{row.n_up:>8,}{row.n_down:>8,}"
                f"{row.price_index:>12.1f}{row.sale_price_index:>12.1f}"
            )
