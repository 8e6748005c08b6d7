"""Columns that mean the same in every sector that has them. A sector lists these among its own."""

from leafly_crawler.schema import sharing
from leafly_crawler.schema.columns import COUNT, NUMBER, TEXT, WORDS, Column

FORM = Column("form", TEXT, "Product form, such as flower, preroll, vape or edible.", shared=sharing.AS_IS)
SUB_FORM = Column("sub_form", TEXT, "Finer form, such as gummy, disposable or live resin.", shared=sharing.AS_IS)
VOLUME_ML = Column("volume_ml", NUMBER, "Volume of the whole package.", "ml")
PACK_COUNT = Column("pack_count", COUNT, "Pieces or servings in the package.")
FLAVORS = Column("flavors", WORDS, "Classes of taste or aroma that the listing gives.", shared=sharing.AS_IS)
YOUTH_APPEAL = Column(
    "youth_appeal",
    WORDS,
    "Classes of term that may appeal to children, such as candy or cartoon.",
    shared=sharing.AS_IS,
)

# Every sector has these two forms. Summaries leave accessories out.
ACCESSORY, OTHER_FORM = "accessory", "other"
