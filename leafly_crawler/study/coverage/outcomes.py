"""The rows of licence_matches."""

from typing import Any

from leafly_crawler.schema.coverage import Outcome
from leafly_crawler.study.coverage.licences import Licence
from leafly_crawler.study.coverage.matching import Matching
from leafly_crawler.study.coverage.sites import Site
from leafly_crawler.study.coverage.stores import Store

Row = dict[str, Any]


def outcome_rows(stores: list[Store], sites: list[Site], licences: list[Licence], found: Matching) -> list[Row]:
    rows = []
    for store, licence, evidence in found.matches:
        metres = sites[store].metres_to(licences[licence].site)
        measures = {
            "outcome": Outcome.MATCHED,
            "matched_by": evidence,
            "distance_m": metres and round(metres),
            "name_similarity": round(sites[store].names.similarity(licences[licence].site.names)),
        }
        rows.append(of_store(stores[store]) | of_licence(licences[licence]) | measures)
    store_ids = [f"store {store.row['dispensary_id']}" for store in stores]
    licence_rows = [f"row {licence.row}" for licence in licences]
    for side, described, premises, own, theirs in (
        (0, map(of_store, stores), found.store_premises, store_ids, licence_rows),
        (1, map(of_licence, licences), found.licence_premises, licence_rows, store_ids),
    ):
        matched = {pair[:2][side] for pair in found.matches}
        beside = {premises[position]: own[position] for position in sorted(matched, reverse=True)}
        doubts = {pair[:2][side]: (theirs[pair[:2][1 - side]], pair.evidence) for pair in reversed(found.doubts)}
        for position, row in enumerate(described):
            if premises[position] not in beside:
                note = "{} agrees in {}, which does not settle it".format(*d) if (d := doubts.get(position)) else None
                rows.append(row | {"outcome": Outcome.NOT_MATCHED, "note": note})
            elif position not in matched:
                rows.append(row | {"outcome": Outcome.SAME_PREMISES, "note": f"as {beside[premises[position]]}"})
    return rows


def of_store(store: Store) -> Row:
    described = {f"store_{name}": store.row[name] for name in ("name", "address", "city")}
    return described | {"dispensary_id": store.row["dispensary_id"], "has_listings": store.has_listings}


def of_licence(licence: Licence) -> Row:
    cells = licence.cells | {"number": licence.cells["license_number"]}
    shown = ("number", "name", "legal_name", "address", "city", "county")
    return {f"licence_{name}": cells[name] or None for name in shown} | {"licence_row": licence.row}
