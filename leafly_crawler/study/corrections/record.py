"""What a methods paragraph says of a run's corrections."""

from leafly_crawler.storage.manifest import RunManifest


def corrections_sentence(manifest: RunManifest) -> str | None:
    parent = manifest.subset.parent_records if manifest.subset else None
    record = (parent or manifest).corrections
    if not record or not record.values:
        return None
    columns = ", ".join(f"{count:,} of {name}" for name, count in record.columns.items())
    values = "1 value" if record.values == 1 else f"{record.values:,} values"
    listings = "1 listing" if record.listings == 1 else f"{record.listings:,} listings"
    return (
        f"{'Before the exclusions, the' if parent else 'The'} researchers corrected {values} in {listings} ({columns})."
    )
