"""A table without the stores' own words, which a researcher may have no right to pass on."""

from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from leafly_crawler.publish.exports.flat import FlatTable, type_name

# Brands and the stores' names and addresses are facts, and stay.
STORES_WORDS = {"name", "variant", "description", "strain_description", "deal_title", "matched", "record"}
TABLES_OF_PLACES = {"dispensaries", "areas"}


def without_stores_text(flat: FlatTable) -> FlatTable:
    """A user's own columns of text go too, since nothing says whose words they hold."""
    hidden = {c.name for c in flat.table.columns if c.name in flat.users_columns and type_name(c.type) == "string"}
    if flat.table.name not in TABLES_OF_PLACES:
        hidden |= STORES_WORDS
    unquoted = {name: (name, _before_any_quotation) for name in ("reason", "menu_status_reason")}
    return replace(flat, derived=flat.derived | unquoted).only(set(flat.table.names) - hidden)


def _before_any_quotation(reasons: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(reasons, r"""(?s)(^|\s)['"\[{].*""", " ...")
