"""`leafly coverage`: the outcome for each store and each licence, and the share of licences that a run holds."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import date, datetime
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow.compute as pc

from leafly_crawler.errors import InputError
from leafly_crawler.schema.coverage import COVERAGE_BY_COUNTY, LICENCE_MATCHES, Outcome
from leafly_crawler.schema.dispensaries import DISPENSARIES
from leafly_crawler.schema.places import slugify
from leafly_crawler.storage.folder import checksum
from leafly_crawler.storage.manifest import CoverageRecord, now
from leafly_crawler.storage.run import Run
from leafly_crawler.study.coverage.licences import Choices, Licence, LicenceList, read_licences
from leafly_crawler.study.coverage.matching import Evidence, Matching, Side
from leafly_crawler.study.coverage.selection import keep_active_stores, keep_state
from leafly_crawler.study.coverage.sites import Site, make_site, without_placeholders
from mapreduce_jobs.api import PRODUCTS

Row = dict[str, Any]


class Coverage(NamedTuple):
    record: CoverageRecord
    rows: list[Row]  # of licence_matches
    counties: list[Row]  # of coverage_by_county


@dataclass(frozen=True)
class _RunStore:
    id: str
    columns: Row  # its own, of licence_matches
    site: Site


def measure_coverage(run: Run, path: Path, choices: Choices) -> Coverage:
    run.read_manifest()
    listed = read_licences(path, choices)
    with run.locked("process"):
        stores = _read_stores(run)
        keep_state(listed, choices.state, {store.site.state for store in stores} - {""})
        keep_active_stores(listed, choices, _collected_on(run))
        coverage = _compare(stores, listed, path)
        made = {LICENCE_MATCHES: coverage.rows, COVERAGE_BY_COUNTY: coverage.counties}
        run.commit(coverage.record, {table.name: table.of_rows(rows) for table, rows in made.items() if rows})
    return coverage


def _read_stores(run: Run) -> list[_RunStore]:
    """Those with listings first, so that of two pages for one shop, the one with the menu is matched."""
    rows = run.open(DISPENSARIES).read().to_pylist()
    if not rows:
        raise InputError(
            f"{run.path} names no stores, so there is nothing to match. A table of your own needs a column for the "
            "store's name, and its address if you have it."
        )
    with_listings = set(pc.unique(run.open(PRODUCTS).read(["dispensary_id"])["dispensary_id"]).to_pylist())
    stores = [_store(row, row["dispensary_id"] in with_listings) for row in rows]
    return sorted(stores, key=lambda store: (store.id not in with_listings, store.id))


def _store(row: Row, has_listings: bool) -> _RunStore:
    name, number, address, city, state, zip_code, market = (
        row[column] or "" for column in ("name", "license_number", "address", "city", "state", "zip", "license_type")
    )
    point = row["latitude"], row["longitude"]
    site = make_site([name], number, address, city, state, zip_code, None if None in point else point, market)
    columns = {f"store_{column}": row[column] for column in ("name", "address", "city")}
    columns |= {"dispensary_id": row["dispensary_id"], "has_listings": has_listings}
    return _RunStore(row["dispensary_id"], columns, site)


def _collected_on(run: Run) -> date:
    """The day on which the last listing was read, or else the run was made."""
    latest = pc.max(run.open(PRODUCTS).read(["fetched_at"])["fetched_at"]).as_py()
    time: datetime = latest or datetime.fromisoformat(run.read_manifest().started_at or now())
    return time.date()


def _compare(all_stores: list[_RunStore], listed: LicenceList, path: Path) -> Coverage:
    placed, cautions = _without_placeholders(listed.counted)
    licences, repeats = _split_repeats(_with_one_spelling_a_county(placed))
    stores = [store for store in all_stores if listed.covers(store.site)]
    outside = [store for store in all_stores if not listed.covers(store.site)]
    sites, _ = without_placeholders([store.site for store in stores])
    others, _ = without_placeholders([licence.site for licence in listed.others])
    found = Matching(sites, [licence.site for licence in licences], others)

    rows = list(_outcomes(stores, licences, found))
    rows += [_columns_of(row) | {"outcome": Outcome.REPEATED, "note": f"as row {first}"} for row, first in repeats]
    rows += [store.columns | {"outcome": Outcome.OTHER_STATE} for store in outside]

    with_listings = {
        found.licences.premises[licence] for store, licence, _ in found.matches if stores[store].columns["has_listings"]
    }
    by_county: dict[tuple[str, str], list[int]] = defaultdict(list)
    for position, licence in enumerate(licences):
        by_county[licence.site.state, licence.cells["county"]].append(position)
    counties = [
        {"state": state or None, "county": county or None} | _shares(positions, found.licences, with_listings)
        for (state, county), positions in sorted(by_county.items())
    ]
    matched_by = Counter(match.evidence for match in found.matches)
    doubts = [*_why_too_low("licences", found.licences), *_why_too_low("stores", found.stores)]
    record = CoverageRecord(
        licences_file=path.name,
        licences_sha256=checksum(path),
        sheet=listed.sheet,
        columns=listed.headers,
        states=listed.states,
        rows=listed.rows,
        counted=listed.kept,
        left_out=listed.left_out,
        **_shares(range(len(licences)), found.licences, with_listings),
        is_lower_bound=bool(doubts),
        licences_repeated=len(repeats),
        stores=len(stores),
        stores_matched=sum(not found.stores.is_free(position) for position in range(len(stores))),
        stores_in_other_states=len(outside),
        matched_by={evidence.value: matched_by[evidence] for evidence in Evidence if matched_by[evidence]},
        notes=listed.notes,
        cautions=cautions + doubts,
    )
    return Coverage(record, rows, counties if any(row["county"] for row in counties) else [])


def _without_placeholders(licences: list[Licence]) -> tuple[list[Licence], list[str]]:
    sites, moved = without_placeholders([licence.site for licence in licences])
    placed = [replace(licence, site=site) for licence, site in zip(licences, sites, strict=True)]
    unknown = dict.fromkeys(("address", "city", "county"), "")
    for position in moved:
        placed[position] = replace(placed[position], cells=placed[position].cells | unknown)
    shared = Counter(licences[position].cells["address"] for position in moved)
    return placed, [
        f"{n:,} licences give one address, {address}. It cannot be where they all trade, so their address, town and "
        "county were not used."
        for address, n in shared.most_common(3)
    ]


def _with_one_spelling_a_county(licences: list[Licence]) -> list[Licence]:
    names = [re.sub(r" (county|parish|co\.?)$", "", row.cells["county"], flags=re.IGNORECASE) for row in licences]
    commonest = {slugify(name): name for name, _ in reversed(Counter(names).most_common())}
    return [
        replace(licence, cells=licence.cells | {"county": commonest[slugify(name)]})
        for licence, name in zip(licences, names, strict=True)
    ]


def _split_repeats(licences: list[Licence]) -> tuple[list[Licence], list[tuple[Licence, int]]]:
    """Some lists have a row for each owner. A number that comes again at another place is another shop's."""
    first_rows: dict[object, int] = {}
    kept, repeats = [], []
    for licence in licences:
        site = licence.site
        place = site.street or site.point
        key = (site.numbers, place, site.city) if site.numbers and place else (site, licence.cells["kind"])
        if key in first_rows and (site.numbers or place):
            repeats.append((licence, first_rows[key]))
        else:
            first_rows[key] = licence.row
            kept.append(licence)
    return kept, repeats


def _outcomes(stores: list[_RunStore], licences: list[Licence], found: Matching) -> Iterator[Row]:
    store_rows, licence_rows = [store.columns for store in stores], list(map(_columns_of, licences))
    for store, licence, evidence in found.matches:
        ours, theirs = found.stores.sites[store], found.licences.sites[licence]
        metres = ours.metres_to(theirs)
        yield {
            **store_rows[store],
            **licence_rows[licence],
            "outcome": Outcome.MATCHED,
            "matched_by": evidence,
            "distance_m": None if metres is None else round(metres),
            "name_similarity": round(ours.names.similarity(theirs.names)),
        }
    store_doubts, licence_doubts = {}, {}
    for store, licence, evidence in reversed(found.doubts):  # so that the strongest stays
        store_doubts[store] = f"{_label(licence_rows[licence])} agrees in {evidence}, which does not settle it"
        licence_doubts[licence] = f"{_label(store_rows[store])} agrees in {evidence}, which does not settle it"
    yield from _without_a_partner(found.stores, store_rows, store_doubts)
    yield from _without_a_partner(found.licences, licence_rows, licence_doubts)


def _without_a_partner(side: Side, rows: list[Row], doubts: dict[int, str]) -> Iterator[Row]:
    first_matched = {side.premises[position]: rows[position] for position in sorted(side.matched, reverse=True)}
    for position, row in enumerate(rows):
        if side.is_free(position):
            yield row | {"outcome": Outcome.NOT_MATCHED, "note": doubts.get(position)}
        elif position not in side.matched:
            beside = first_matched[side.premises[position]]
            yield row | {"outcome": Outcome.SAME_PREMISES, "note": f"as {_label(beside)}"}


def _label(row: Row) -> str:
    return f"row {row['licence_row']}" if "licence_row" in row else f"store {row['dispensary_id']}"


def _columns_of(licence: Licence) -> Row:
    cells = licence.cells | {"number": licence.cells["license_number"]}
    shown = ("number", "name", "legal_name", "address", "city", "county")
    return {f"licence_{name}": cells[name] or None for name in shown} | {"licence_row": licence.row}


def _shares(positions: Iterable[int], licences: Side, with_listings: set[int]) -> Row:
    """Of some licences. `with_listings` holds the premises whose store has a menu in the run."""
    premises = [licences.premises[position] for position in positions]
    matched = [at for at in premises if at not in licences.free]
    return {
        "licences": len(premises),
        "licences_matched": len(matched),
        "share": len(matched) / len(premises),
        "licences_with_listings": sum(at in with_listings for at in matched),
        "premises": len(set(premises)),
        "premises_matched": len(set(matched)),
    }


def _why_too_low(noun: str, side: Side) -> Iterator[str]:
    unplaced = sum(side.is_free(n) and not (site.street or site.point) for n, site in enumerate(side.sites))
    if unplaced * 20 > len(side.sites):
        yield (
            f"{unplaced:,} of the {noun} that are not matched have no usable address or position, and a chain's "
            "name alone is never a match. The true share may be much higher."
        )
