"""What `leafly coverage` writes."""

from enum import StrEnum

from leafly_crawler.schema import sharing
from leafly_crawler.schema.columns import COUNT, NUMBER, TEXT, YES_NO, Column, Table


class Outcome(StrEnum):
    MATCHED = "matched"
    SAME_PREMISES = "same premises"
    NOT_MATCHED = "not matched"
    REPEATED = "repeated"
    OTHER_STATE = "other state"


LICENCE_MATCHES = Table(
    "licence_matches",
    "One row a store with its licence, and one for each store and each active store licence that has no partner.",
    (
        Column("dispensary_id", TEXT, "The store; null for a licence with no store.", shared=sharing.STORE),
        Column("licence_row", COUNT, "The list's row, from 0 below the header, empty rows aside; null for no licence."),
        Column(
            "outcome",
            TEXT,
            "matched; not matched; same premises (a further licence or listing of a matched shop); "
            "repeated (a licence that an earlier row gives); or other state (a store outside the list's state).",
            shared=sharing.AS_IS,
        ),
        Column(
            "matched_by",
            TEXT,
            "licence number, address and name, distance and name, address, distance, name and town, or name.",
            shared=sharing.AS_IS,
        ),
        Column(
            "note", TEXT, "The partner that was in doubt, or the row that this one goes with.", shared=sharing.AS_IS
        ),
        Column("distance_m", NUMBER, "From the store to the licence's position.", "m"),
        Column("name_similarity", NUMBER, "Of the two names' distinctive words.", "0 to 100"),
        Column("store_name", TEXT, "The store's name.", shared=sharing.STORE),
        Column("store_address", TEXT, "The store's street address.", shared=sharing.AS_IS),
        Column("store_city", TEXT, "The store's city.", shared=sharing.AS_IS),
        Column("has_listings", YES_NO, "The run holds listings of the store."),
        Column("licence_number", TEXT, "The licence's number, as the list gives it.", shared=sharing.AS_IS),
        Column("licence_name", TEXT, "The trading name on the list.", shared=sharing.AS_IS),
        Column("licence_legal_name", TEXT, "The holder's name on the list.", shared=sharing.AS_IS),
        Column(
            "licence_address",
            TEXT,
            "The street address on the list; null if it is a placeholder.",
            shared=sharing.AS_IS,
        ),
        Column("licence_city", TEXT, "The city on the list.", shared=sharing.AS_IS),
        Column("licence_county", TEXT, "The county on the list, in its commonest spelling.", shared=sharing.AS_IS),
    ),
    ("licence_row", "dispensary_id"),
)

COVERAGE_BY_COUNTY = Table(
    "coverage_by_county",
    "One row a county of the licence list, with the share of its active store licences that are in the run.",
    (
        Column("state", TEXT, "The state; null where neither the list nor the run states it.", shared=sharing.AS_IS),
        Column("county", TEXT, "The county; null for the licences that have none.", shared=sharing.AS_IS),
        Column("licences", COUNT, "Active store licences."),
        Column("licences_matched", COUNT, "Those whose premises is matched to a store of the run."),
        Column("share", NUMBER, "licences_matched / licences.", "0 to 1"),
        Column("licences_with_listings", COUNT, "Matched licences whose store has listings in the run."),
        Column("premises", COUNT, "The shops that the licences are for; one shop may hold several."),
        Column("premises_matched", COUNT, "Those that are matched."),
    ),
    ("state", "county"),
)

COVERAGE_TABLES = (LICENCE_MATCHES, COVERAGE_BY_COUNTY)
