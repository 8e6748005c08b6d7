"""What the ledger holds about a listing, a store and a page of details, and how each is kept as JSON."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Self

import orjson

from leafly_crawler.schema.dispensaries import Dispensary
from leafly_crawler.schema.rejects import Reject

TROUBLED = ("incomplete", "failed")


@dataclass(slots=True)
class ListedStores:
    """The stores in scope, from the site's listing or the user's file."""

    stores: list[Dispensary]
    rejects: list[Reject] = field(default_factory=list)
    shortfall: str | None = None  # why stores may be missing from it
    notes: list[str] = field(default_factory=list)
    reading: str = ""

    @classmethod
    def load(cls, fields: dict[str, Any]) -> Self:
        stores, rejects = map(_store, fields.pop("stores")), (Reject(**row) for row in fields.pop("rejects"))
        return cls(list(stores), list(rejects), **fields)


@dataclass(slots=True)
class StoreEntry:
    slug: str
    store: Dispensary
    is_mine: bool  # False for a store that another shard or worker reads
    page_read: bool = False
    reading: str = ""  # the last finished go at its menu
    menu_pages: int = 0
    rows: int = 0
    rejected: dict[str, int] = field(default_factory=dict)  # rows by reason
    absent: list[str] = field(default_factory=list)  # columns that no row has a value in
    notes: list[str] = field(default_factory=list)
    has_drifted: bool = False
    is_forbidden: bool = False

    @classmethod
    def load(cls, saved: bytes) -> Self:
        fields = orjson.loads(saved)
        return cls(**fields | {"store": _store(fields["store"])})

    @property
    def is_troubled(self) -> bool:
        return self.store.menu_status in TROUBLED

    @property
    def is_finished(self) -> bool:
        return self.page_read and self.store.menu_status != "pending" and not self.is_troubled

    @property
    def merit(self) -> tuple[bool, int, bool, str]:
        """Of two readings of one store, the greater is kept."""
        return self.is_finished, self.store.items_found or 0, self.store.menu_status != "pending", self.reading


@dataclass(slots=True)
class Detail:
    """A page or file that may add to the menus' rows."""

    key: str  # the rows that it fills: see storage.fills.row_key
    url: str
    turn: int = 0  # lower turns go first, which spreads the work over stores
    is_needed: bool = True  # False if only `--details all` asks for it
    about: dict[str, Any] = field(default_factory=dict)  # what its stage needs to read it
    outcome: str | None = None  # filled, nothing_new, missing or failed
    reason: str | None = None
    values: dict[str, Any] = field(default_factory=dict)  # by column


def _store(fields: dict[str, Any]) -> Dispensary:
    fetched_at = fields.pop("fetched_at")
    return Dispensary(**fields, fetched_at=datetime.fromisoformat(fetched_at) if fetched_at else None)
