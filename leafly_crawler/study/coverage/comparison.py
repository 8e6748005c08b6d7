"""A run's stores against a licence list: the outcome for each, and the shares."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, replace

from leafly_crawler.schema.coverage import Outcome
from leafly_crawler.schema.places import slugify
from leafly_crawler.study.coverage.evidence import Evidence
from leafly_crawler.study.coverage.licences import Licence, LicenceList
from leafly_crawler.study.coverage.matching import Matching
from leafly_crawler.study.coverage.outcomes import Row, of_licence, of_store, outcome_rows
from leafly_crawler.study.coverage.sites import Site, without_placeholders
from leafly_crawler.study.coverage.stores import Store


@dataclass(frozen=True)
class Coverage:
    rows: list[Row]  # of licence_matches
    counties: list[Row]  # of coverage_by_county
    figures: Row
    cautions: list[str]


def compare(all_stores: list[Store], listed: LicenceList) -> Coverage:
    placed, cautions = _without_placeholders(listed.counted)
    licences, repeats = _split_repeats(_with_one_spelling_a_county(placed))
    stores = [store for store in all_stores if store.site.state in ("", *listed.states) or not listed.states]
    sites, _ = without_placeholders([store.site for store in stores])
    others, _ = without_placeholders([licence.site for licence in listed.others])
    found = Matching(sites, [licence.site for licence in licences], others)

    rows = outcome_rows(stores, sites, licences, found)
    rows += [of_licence(row) | {"outcome": Outcome.REPEATED, "note": f"as row {first}"} for row, first in repeats]
    inside = {store.row["dispensary_id"] for store in stores}
    outside = [store for store in all_stores if store.row["dispensary_id"] not in inside]
    rows += [of_store(store) | {"outcome": Outcome.OTHER_STATE} for store in outside]

    has_listings = {found.licence_premises[m.licence]: False for m in found.matches}
    has_listings |= {found.licence_premises[m.licence]: True for m in found.matches if stores[m.store].has_listings}
    by_county: dict[tuple[str, str], list[int]] = defaultdict(list)
    for licence, premises in zip(licences, found.licence_premises, strict=True):
        by_county[licence.site.state, licence.cells["county"]].append(premises)
    counties = [
        {"state": state or None, "county": county or None} | _shares(premises, has_listings)
        for (state, county), premises in sorted(by_county.items())
    ]
    outcomes = Counter(row["outcome"] for row in rows if "dispensary_id" in row)
    matched_by = Counter(pair.evidence for pair in found.matches)
    doubts = _doubts(sites, licences, found)
    figures = _shares(found.licence_premises, has_listings) | {
        "is_lower_bound": bool(doubts),
        "licences_repeated": len(repeats),
        "stores": len(stores),
        "stores_matched": outcomes[Outcome.MATCHED] + outcomes[Outcome.SAME_PREMISES],
        "stores_in_other_states": len(outside),
        "matched_by": {evidence.value: matched_by[evidence] for evidence in Evidence if matched_by[evidence]},
    }
    return Coverage(rows, counties if any(row["county"] for row in counties) else [], figures, cautions + doubts)


def _shares(premises: list[int], has_listings: dict[int, bool]) -> Row:
    """Of some licences, given the premises of each. `has_listings` holds the premises that are matched."""
    matched = [at for at in premises if at in has_listings]
    return {
        "licences": len(premises),
        "licences_matched": len(matched),
        "share": len(matched) / len(premises),
        "licences_with_listings": sum(has_listings[at] for at in matched),
        "premises": len(set(premises)),
        "premises_matched": len(set(matched)),
    }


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
    first: dict[object, int] = {}
    kept, repeats = [], []
    for licence in licences:
        site = licence.site
        place = site.street or site.point
        key = (site.numbers, place, site.city) if site.numbers and place else (site, licence.cells["kind"])
        if (site.numbers or place) and first.setdefault(key, licence.row) != licence.row:
            repeats.append((licence, first[key]))
        else:
            kept.append(licence)
    return kept, repeats


def _doubts(sites: list[Site], licences: list[Licence], found: Matching) -> list[str]:
    """Why the share may be too low."""
    cautions = []
    for noun, side, group, premises in (
        ("licences", 1, [licence.site for licence in licences], found.licence_premises),
        ("stores", 0, sites, found.store_premises),
    ):
        matched = {premises[pair[:2][side]] for pair in found.matches}
        unplaced = sum(not (s.street or s.point or at in matched) for s, at in zip(group, premises, strict=True))
        if unplaced * 20 > len(group):
            cautions.append(
                f"{unplaced:,} of the {noun} that are not matched have no usable address or position, and a chain's "
                "name alone is never a match. The true share may be much higher."
            )
    return cautions
