"""The country that a store shows by its currency, state or host, so that two countries' prices are never pooled."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from leafly_crawler.schema.arrays import Codes, distinct_rows
from leafly_crawler.schema.columns import TEXT
from leafly_crawler.schema.places import province_code, state_code
from mapreduce_jobs.stats.tables import UNKNOWN

COUNTRY_SIGNS = ["dispensary_id", "dispensary_name", "state", "currency", "url"]
TOGETHER = "all"
US = "US"

_AUSTRALIAN_STATES = {"NSW", "VIC", "QLD", "TAS", "ACT", "SA"}
# Endings that are sold to shops anywhere, as getpop.co is. Under com.co and the like, they do name their country.
_OF_NO_COUNTRY = set("ac ag ai am bz cc co fm gg im io is la ly me nu sh so st to tv vc ws".split())
_HOST = re.compile(
    r"(?:[\w-]+:(?://)?)?(?:(?P<prefix>uk|nz|au|ca|eu)\.(?=[^/]*\.))?(?:[\w-]+\.)+?"
    r"(?P<under>(?:com?|net|org)\.)?(?P<ending>[a-z]+)(?::\d+)?(?:/.*)?"
)
_LONGEST_HOST = 300

Shown = tuple[str | None, str | None]  # a store, and the country that one of its rows shows


@dataclass(frozen=True)
class Countries:
    """What all the rows show together. Where that is the US alone, or nothing, there is nothing to keep apart."""

    names: list[str] = field(default_factory=lambda: [TOGETHER])
    of_store: dict[str, str] = field(default_factory=dict)

    @classmethod
    def among(cls, batches: Iterable[pa.Table]) -> "Countries":
        shown: dict[str | None, set[str]] = defaultdict(set)
        for rows in batches:
            for store, country in countries_shown(rows)[0]:
                shown[store].update(filter(None, [country]))
        named = {store: own - {UNKNOWN} for store, own in shown.items() if store}
        every = set[str]().union(*(named.get(store or "") or own for store, own in shown.items()))
        if every <= {US}:
            return cls()
        return cls(sorted(every | {UNKNOWN}), {store: min(own) for store, own in named.items() if len(own) == 1})

    @property
    def are_apart(self) -> bool:
        return self.names != [TOGETHER]

    def codes(self, rows: pa.Table) -> Codes:
        """Each row's place in `names`: the country that it shows, else the one that its store's other rows show."""
        if not self.are_apart:
            return np.zeros(len(rows), np.int64)
        shown, positions = countries_shown(rows)
        places = {name: place for place, name in enumerate(self.names) if name != UNKNOWN}
        unknown = self.names.index(UNKNOWN)
        codes = [
            places.get(country or "", places.get(self.of_store.get(store or "", ""), unknown))
            for store, country in shown
        ]
        return np.array(codes, np.int64)[positions]

    def of(self, rows: pa.Table) -> pa.Array:
        return pa.array(self.names, TEXT).take(self.codes(rows))


def in_country(country: str) -> str:
    """What a heading adds for this country, after a comma. CA would read as California."""
    special = {TOGETHER: "", UNKNOWN: ", country not shown", "CA": ", stores in Canada"}
    return special.get(country, f", stores in {country}")


def countries_shown(rows: pa.Table) -> tuple[list[Shown], Codes]:
    """What each distinct store, state, currency and host show, and each row's position among them."""
    signs = {
        name: rows[name].cast(TEXT) if name in rows.column_names else pa.nulls(len(rows), TEXT)
        for name in COUNTRY_SIGNS
    }
    urls = pc.if_else(signs["currency"].is_null(), signs["url"], None)
    signs["url"] = pc.struct_field(pc.extract_regex(urls, r"^\s*(?:\w*:?//)?(?P<host>[^/?#\s]*)"), "host")
    found, positions = distinct_rows(pa.table(signs))
    each = zip(*(column.to_pylist() for column in found.columns), strict=True)
    return [_shown(*own) for own in each], positions


@lru_cache(2**15)
def _shown(store: str | None, name: str | None, state: str | None, currency: str | None, host: str | None) -> Shown:
    if currency:  # an ISO code begins with its country's
        return store or name, currency[:2].upper() if re.fullmatch("[A-Za-z]{3}", currency) else UNKNOWN
    by_host = next(filter(None, map(_of_host, [(host or "").lower(), store or "", name or ""])), None)
    by_state = _of_state((state or "").strip())
    # WA and NT are Australian states too.
    is_by_host = by_host == "AU" or (by_host and by_state in (None, UNKNOWN))
    return store or name, by_host if is_by_host else by_state


def _of_state(state: str) -> str | None:
    """A region that is none of these may be anywhere, so it does not pass for the US."""
    if not state:
        return None
    if state.upper() in _AUSTRALIAN_STATES:
        return "AU"
    if state_code(state):
        return US
    return "CA" if province_code(state) else UNKNOWN


def _of_host(text: str) -> str | None:
    """The ending must be in small letters, since a store named Green.Rx has no host."""
    if not (host := _HOST.fullmatch(text[:_LONGEST_HOST])):
        return None
    is_national = len(host["ending"]) == 2 and (host["under"] or host["ending"] not in _OF_NO_COUNTRY)
    code = host["ending"] if is_national else host["prefix"]
    return code.replace("uk", "gb").upper() if code else None
