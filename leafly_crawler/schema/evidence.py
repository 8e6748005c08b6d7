"""Why an extracted value is what it is."""

from leafly_crawler.schema.columns import TEXT, Column, Table

EVIDENCE = Table(
    "evidence",
    "One row an extracted value, with the words and the rule that gave it.",
    (
        Column("listing_id", TEXT, "The row of products."),
        Column("column", TEXT, "The column of products."),
        Column("value", TEXT, "The value, as text."),
        Column("origin", TEXT, "field, variant, name, description, derived or correction."),
        Column("matched", TEXT, "The words that were read; for a claim, its sentence."),
        Column("rule", TEXT, "The rule that read them."),
    ),
)
