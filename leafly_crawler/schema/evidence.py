"""Why an extracted value is what it is."""

from leafly_crawler.schema import sharing
from leafly_crawler.schema.columns import TEXT, Column, Table

EVIDENCE = Table(
    "evidence",
    "One row an extracted value, with the words and the rule that gave it.",
    (
        Column("listing_id", TEXT, "The row of products.", shared=sharing.ID),
        Column("column", TEXT, "The column of products.", shared=sharing.AS_IS),
        Column("value", TEXT, "The value, as text.", shared=sharing.AS_IS),
        Column("origin", TEXT, "field, variant, name, description, derived or correction.", shared=sharing.AS_IS),
        Column("matched", TEXT, "The words that were read; for a claim, its sentence."),
        Column("rule", TEXT, "The rule that read them.", shared=sharing.AS_IS),
    ),
)
