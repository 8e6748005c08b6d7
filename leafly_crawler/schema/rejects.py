"""A record that could not be used."""

from dataclasses import dataclass

from leafly_crawler.schema import sharing
from leafly_crawler.schema.columns import Table, column, columns_of


@dataclass(slots=True)
class Reject:
    stage: str = column("crawl, import or clean: where the record was set aside.", required=True, shared=sharing.AS_IS)
    kind: str = column("listing or dispensary.", required=True, shared=sharing.AS_IS)
    reason: str = column("What was wrong.", required=True, shared=sharing.REASON)
    dispensary_id: str | None = column("The store's id, where known.", shared=sharing.STORE)
    listing_id: str | None = column("The row's id, where known.", shared=sharing.ID)
    source: str | None = column("The page, or the file and row, that it came from.")
    record: str | None = column("The record, as JSON.")


REJECTS = Table("rejects", "One row a record that was set aside, with the reason.", columns_of(Reject))
