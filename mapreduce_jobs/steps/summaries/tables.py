"""The summary tables. A listing is a price option; a product is a menu item at one store, with all its options."""

from dataclasses import replace

from leafly_crawler.schema import sharing
from leafly_crawler.schema.columns import COUNT, NUMBER, TEXT, Column, Table
from mapreduce_jobs.sectors.known import SECTORS
from mapreduce_jobs.stats.tables import FORM, STATISTICS, TERMS_OF_SALE, measures_table, one_of, summary_table

_MEASURES = [
    *(measure.name for sector in SECTORS for measure in sector.measures.strengths),
    "price",
    *(measure.name for sector in SECTORS for measure in sector.measures.unit_prices),
    "on_sale (its mean is the share on sale)",
    "discount_percent",
]
_KINDS = dict.fromkeys(kind for sector in SECTORS for kind in sector.measures.prevalence)

_STATE = Column("state", TEXT, "The store's state.", shared=sharing.AS_IS)
_CITY = Column("city", TEXT, "The store's city, in its commonest spelling.", shared=sharing.AS_IS)
_BRAND = Column("brand", TEXT, "Brand, in its commonest spelling.", shared=sharing.AS_IS)


def _summary(name: str, meaning: str, *groups: Column) -> Table:
    return measures_table(name, meaning, groups, _MEASURES)


def _share(unit: str, meaning: str, where: str = "in the name or the text") -> tuple[Column, ...]:
    return (
        Column(unit, COUNT, meaning),
        Column(f"{unit}_with", COUNT, f"Those with the term {where}."),
        Column(f"share_of_{unit}", NUMBER, f"{unit}_with / {unit}.", "0 to 1"),
    )


def _for_catalogue(table: Table, name: str) -> Table:
    return replace(table, name=name, meaning=f"As {table.name}, for rows with no store in a run that has stores too.")


BY_FORM = _summary("summary_by_form", "Potency, prices and discounts: one row a form and measure.", FORM)
BY_STATE = _summary("summary_by_state", "As summary_by_form, for each state.", _STATE, FORM)
BY_CITY = _summary("summary_by_city", "As summary_by_form, for each city.", _STATE, _CITY, FORM)
BY_STORE = _summary(
    "summary_by_store",
    "As summary_by_form, for each store.",
    Column("dispensary_id", TEXT, "The store's id; joins to dispensaries.", shared=sharing.STORE),
    Column("dispensary_name", TEXT, "The store's name.", shared=sharing.STORE),
    _STATE,
    _CITY,
    FORM,
)
BY_BRAND = _summary("summary_by_brand", "As summary_by_form, for each brand.", _BRAND, FORM)

BRANDS = summary_table(
    "brands",
    "One row a brand, with how widely it is listed.",
    (
        _BRAND,
        Column("products", COUNT, "Its products, counted at each store."),
        Column("listings", COUNT, "Their price options."),
        Column("stores", COUNT, "Distinct stores that list it."),
    ),
    ("brand",),
)

PRICE_SPREAD = summary_table(
    "price_spread",
    "List prices of each product that two or more stores sell on the same terms.",
    (
        Column("product_id", TEXT, "The same product across stores; joins to products.", shared=sharing.ID),
        FORM,
        *TERMS_OF_SALE,
        Column("name", TEXT, "The product's commonest name."),
        _BRAND,
        Column("stores", COUNT, "Stores with a price; each gives one, the median of its listings."),
        *STATISTICS,
        Column("max_over_min", NUMBER, "The highest price as a multiple of the lowest."),
    ),
    ("product_id", "form", "tax_basis", "market", "currency", "country"),
)

PREVALENCE = summary_table(
    "prevalence",
    "How common each flavor, health claim and youth-appeal class is, by form and for all forms.",
    (
        Column("kind", TEXT, f"{one_of(_KINDS)}: what is counted.", shared=sharing.AS_IS),
        Column("form", TEXT, "Product form, or all.", shared=sharing.AS_IS),
        Column(
            "term",
            TEXT,
            "The class; any for at least one class, or for yes where the kind has no classes.",
            shared=sharing.AS_IS,
        ),
        *_share("described_listings", "Listings of this form that have a description."),
        *_share("described_products", "Products of this form that have a description. Quote this share first."),
        *_share("described_stores", "Stores that list this form with a description.", "in such a listing"),
        *_share("listings", "Listings of this form, with a description or without."),
        *_share("products", "Products of this form, counted at each store.", "in any of their listings"),
        *_share("stores", "Stores that list this form.", "in any listing of this form"),
        *_share("descriptions", "Distinct descriptions of this form.", "in every listing that uses them"),
    ),
    ("kind", "form", "term"),
)

# A brand's catalogue is not a menu. These are by the name of the table that holds the stores' rows.
CATALOGUE_TWINS = {
    BY_FORM.name: _for_catalogue(BY_FORM, "catalogue_by_form"),
    BY_BRAND.name: _for_catalogue(BY_BRAND, "catalogue_by_brand"),
    BRANDS.name: _for_catalogue(BRANDS, "catalogue_brands"),
    PREVALENCE.name: _for_catalogue(PREVALENCE, "catalogue_prevalence"),
}
# A run in which these are empty does not get them.
ONLY_WHEN_FILLED = frozenset(table.name for table in CATALOGUE_TWINS.values())

_SECTORS_OWN = dict.fromkeys(table for sector in SECTORS for table in sector.measures.tables)
SUMMARY_TABLES = (
    *(BY_FORM, BY_STATE, BY_CITY, BY_STORE, BY_BRAND, BRANDS, PRICE_SPREAD, PREVALENCE),
    *_SECTORS_OWN,
    *CATALOGUE_TWINS.values(),
)
