"""What `leafly validate` writes into a run, and the corrections that a run keeps."""

from leafly_crawler.schema import sharing
from leafly_crawler.schema.columns import COUNT, NUMBER, TEXT, Column, Table

_SHARE = "0 to 1"
_FIELD = Column("field", TEXT, "The column of products that was coded.", shared=sharing.AS_IS)


def _with_interval(name: str, meaning: str, unit: str = _SHARE) -> tuple[Column, ...]:
    return (
        Column(name, NUMBER, meaning, unit),
        Column(f"{name}_low", NUMBER, "Lower end of its 95% interval.", unit),
        Column(f"{name}_high", NUMBER, "Upper end of its 95% interval.", unit),
    )


ACCURACY = Table(
    "validation_accuracy",
    "One row a coded field, and one for each of its classes, with the rules' accuracy against the coders.",
    (
        _FIELD,
        Column(
            "category",
            TEXT,
            "One class of the field, such as flower or pain; null for the whole field.",
            shared=sharing.AS_IS,
        ),
        Column("listings", COUNT, "Sampled listings for which the field was coded."),
        Column("by_rules", COUNT, "Values that the rules gave in those listings."),
        Column("by_coders", NUMBER, "Values that the coders gave; each of two who differ counts for half."),
        Column("by_both", NUMBER, "Values that the rules and the coders both gave."),
        *_with_interval("precision", "Share of the rules' values that the coders gave too, weighted for the strata."),
        *_with_interval("recall", "Share of the coders' values that the rules gave too, weighted for the strata."),
    ),
    ("field", "category"),
)

AGREEMENT = Table(
    "validation_agreement",
    "One row a coded field and pair of coders, with their agreement before any settling. It is not weighted.",
    (
        _FIELD,
        Column("coders", TEXT, "The two coders, or 'all' for three or more together.", shared=sharing.AS_IS),
        Column("listings", COUNT, "Listings that they all coded, and to which any of them took the field to apply."),
        *_with_interval("agreement", "Share of pairs of answers that are the same; a list must be the same in full."),
        *_with_interval("kappa", "Cohen's kappa, or Fleiss's for all; null if only one answer was given.", "-1 to 1"),
    ),
    ("field", "coders"),
)

DISAGREEMENTS = Table(
    "validation_disagreements",
    "One row a listing and field on which the coders differ from each other or from the rules.",
    (
        Column("listing_id", TEXT, "The row of products.", shared=sharing.ID),
        _FIELD,
        Column(
            "kind", TEXT, "'coders differ', or 'rules differ' where the coders are of one mind.", shared=sharing.AS_IS
        ),
        Column("rules_value", TEXT, "What the rules gave, before any correction.", shared=sharing.AS_IS),
        Column("coded_values", TEXT, "Each coder's answer.", shared=sharing.AS_IS),
        Column(
            "settled",
            TEXT,
            "The settled answer, or else that of most coders; null where they are tied.",
            shared=sharing.AS_IS,
        ),
    ),
    ("listing_id", "field"),
)

CORRECTIONS = Table(
    "corrections",
    "One row a value that the researcher gave with --corrections. Every processing of the run applies them.",
    (
        Column("listing_id", TEXT, "The row of products.", shared=sharing.ID),
        Column("column", TEXT, "The column of products.", shared=sharing.AS_IS),
        Column("value", TEXT, "The value, as JSON; null, unquoted, takes the rules' value away.", shared=sharing.AS_IS),
        Column("file", TEXT, "The name of the file that gave it."),
        Column("file_id", TEXT, "Stands for the file's place, so that files of one name are told apart."),
        Column("listing_mark", TEXT, "A hash of the listing's name. The value is applied only while it matches."),
    ),
    ("listing_id", "column"),
)

VALIDATION_TABLES = (ACCURACY, AGREEMENT, DISAGREEMENTS)
