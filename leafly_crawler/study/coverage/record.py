"""What a methods paragraph says of a run's coverage."""

from leafly_crawler.storage.manifest import CoverageRecord


def coverage_sentence(record: CoverageRecord) -> str:
    """For a methods paragraph."""
    of_state = f" in {', '.join(record.states)}" if record.states else ""
    return (
        f"Of {record.licences:,} active store licences{of_state} ({record.licences_file}), "
        f"{record.licences_matched:,} ({record.share:.1%}) were matched to a store in the data"
        f"{'; this is a lower bound, as addresses were lacking' if record.is_lower_bound else ''}."
    )
