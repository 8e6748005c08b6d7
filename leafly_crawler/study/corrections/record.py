"""What a methods paragraph says of a run's corrections."""

from leafly_crawler.storage.run import Manifest


def corrections_sentence(manifest: Manifest) -> str | None:
    parent = (manifest.get("subset") or {}).get("parent_records", {})
    if not (record := manifest.get("corrections") or parent.get("corrections")) or not record["values"]:
        return None
    columns = ", ".join(f"{count:,} of {name}" for name, count in record["columns"].items())
    values, listings = (
        f"{record[f'{noun}s']:,} {noun}{'s' * (record[f'{noun}s'] != 1)}" for noun in ("value", "listing")
    )
    return (
        f"{'Before the exclusions, the' if parent else 'The'} researchers corrected {values} in {listings} ({columns})."
    )
