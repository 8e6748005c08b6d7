"""The summary tables. A listing is a price option; a product is a menu item at one store, with all its options."""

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

_STATE = Column("state", TEXT, "The store's state.")
_CITY = Column("city", TEXT, "The store's city, in its commonest spelling.")
_BRAND = Column("brand", TEXT, "Brand, in its commonest spelling.")


def _summary(name: str, meaning: str, *groups: Column) -> Table:
    return measures_table(name, meaning, groups, _MEASURES)


BY_FORM = _summary("summary_by_form", "Potency, prices and discounts: one row a form and measure.", FORM)
BY_CITY = _summary("summary_by_city", "As summary_by_form, for each city.", _STATE, _CITY, FORM)
BY_STORE = _summary(
    "summary_by_store",
    "As summary_by_form, for each store.",
    Column("dispensary_id", TEXT, "The store's id; joins to dispensaries."),
    Column("dispensary_name", TEXT, "The store's name."),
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
    "List prices, in dollars, of each product that two or more stores sell on the same terms.",
    (
        Column("product_id", TEXT, "The same product across stores; joins to products."),
        FORM,
        *TERMS_OF_SALE,
        Column("name", TEXT, "The product's commonest name."),
        _BRAND,
        Column("stores", COUNT, "Stores with a price; each gives one, the median of its listings."),
        *STATISTICS,
        Column("max_over_min", NUMBER, "The highest price as a multiple of the lowest."),
    ),
    ("product_id", "form", "tax_basis", "market"),
)

PREVALENCE = summary_table(
    "prevalence",
    "How common each flavor, health claim and youth-appeal class is, by form and for all forms.",
    (
        Column("kind", TEXT, f"{one_of(_KINDS)}: the column of products."),
        Column("form", TEXT, "Product form, or all."),
        Column("term", TEXT, "The class, or any for at least one class of this kind."),
        Column("listings", COUNT, "Listings of this form."),
        Column("listings_with", COUNT, "Those with the term."),
        Column("share_of_listings", NUMBER, "listings_with / listings.", "0 to 1"),
        Column("products", COUNT, "Products of this form, counted at each store."),
        Column("products_with", COUNT, "Those with the term in any of their listings."),
        Column("share_of_products", NUMBER, "products_with / products.", "0 to 1"),
        Column("descriptions", COUNT, "Distinct descriptions of this form."),
        Column("descriptions_with", COUNT, "Those for which every listing that uses them has the term."),
        Column("share_of_descriptions", NUMBER, "descriptions_with / descriptions.", "0 to 1"),
    ),
    ("kind", "form", "term"),
)

_SECTORS_OWN = dict.fromkeys(table for sector in SECTORS for table in sector.measures.tables)
SUMMARY_TABLES = (BY_FORM, BY_CITY, BY_STORE, BY_BRAND, BRANDS, PRICE_SPREAD, PREVALENCE, *_SECTORS_OWN)
