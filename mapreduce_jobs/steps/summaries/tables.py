"""The summary tables. A listing is a price option; a product is a menu item at one store, with all its options."""

from leafly_crawler.schema.columns import COUNT, NUMBER, TEXT, Column, Table

_FORM = Column("form", TEXT, "Product form; infused flower and infused preroll are forms of their own.")
_STATE = Column("state", TEXT, "The store's state.")
_CITY = Column("city", TEXT, "The store's city, in its commonest spelling.")
_BRAND = Column("brand", TEXT, "Brand, in its commonest spelling.")
_TERMS_OF_SALE = (
    Column("tax_basis", TEXT, "included, excluded or unknown: whether prices hold tax; all for potency."),
    Column("market", TEXT, "recreational, medical or unknown; all for potency."),
)
_STATISTICS = (
    Column("mean", NUMBER, "Mean."),
    Column("sd", NUMBER, "Sample standard deviation; null for a single value."),
    Column("min", NUMBER, "Lowest value."),
    Column("q1", NUMBER, "First quartile, exact, by linear interpolation."),
    Column("median", NUMBER, "Median, exact."),
    Column("q3", NUMBER, "Third quartile, exact, by linear interpolation."),
    Column("max", NUMBER, "Highest value."),
)


def _summary(name: str, meaning: str, *groups: Column) -> Table:
    measure = Column(
        "measure",
        TEXT,
        "thc_percent, thc_mg_package, thc_mg_piece, price, price_per_g, price_per_5mg_thc, "
        "on_sale (its mean is the share on sale) or discount_percent.",
    )
    key = (*groups, measure, *_TERMS_OF_SALE)
    counts = (
        Column("unit", TEXT, "Unit of the statistics."),
        Column("n", COUNT, "Values: one a product for potency, one a listing for prices."),
        Column("n_missing", COUNT, "Products or listings with no usable value."),
        Column("share_missing", NUMBER, "n_missing / (n + n_missing).", "0 to 1"),
        Column("stores", COUNT, "Distinct stores behind the values; 0 where the rows name no store."),
    )
    return Table(name, meaning, key + counts + _STATISTICS, tuple(column.name for column in key))


BY_FORM = _summary("summary_by_form", "Potency, prices and discounts: one row a form and measure.", _FORM)
BY_CITY = _summary("summary_by_city", "As summary_by_form, for each city.", _STATE, _CITY, _FORM)
BY_STORE = _summary(
    "summary_by_store",
    "As summary_by_form, for each store.",
    Column("dispensary_id", TEXT, "The store's id; joins to dispensaries."),
    Column("dispensary_name", TEXT, "The store's name."),
    _STATE,
    _CITY,
    _FORM,
)
BY_BRAND = _summary("summary_by_brand", "As summary_by_form, for each brand.", _BRAND, _FORM)
BY_SIZE = _summary(
    "summary_by_size",
    "Price per gram for each form and package size.",
    _FORM,
    Column("net_g", NUMBER, "Cannabis material in the package, to 0.01 g.", "g"),
)

BRANDS = Table(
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

PRICE_SPREAD = Table(
    "price_spread",
    "List prices, in dollars, of each product that two or more stores sell on the same terms.",
    (
        Column("product_id", TEXT, "The same product across stores; joins to products."),
        _FORM,
        *_TERMS_OF_SALE,
        Column("name", TEXT, "The product's commonest name."),
        _BRAND,
        Column("stores", COUNT, "Stores with a price; each gives one, the median of its listings."),
        *_STATISTICS,
        Column("max_over_min", NUMBER, "The highest price as a multiple of the lowest."),
    ),
    ("product_id", "form", "tax_basis", "market"),
)

PREVALENCE = Table(
    "prevalence",
    "How common each flavor, health claim and youth-appeal class is, by form and for all forms.",
    (
        Column("kind", TEXT, "flavors, claims or youth_appeal: the column of products."),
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

ABOVE_DOSE_LIMITS = Table(
    "above_dose_limits",
    "Edibles and drinks whose advertised THC is apparently above a dose limit. This is no finding about legality.",
    (
        Column("state", TEXT, "The store's state, or unknown."),
        Column("market", TEXT, "recreational, medical or unknown."),
        _FORM,
        Column("per", TEXT, "serving or package."),
        Column("limit_mg", NUMBER, "The limit applied; null where the table of limits has none.", "mg"),
        Column("n", COUNT, "Products with a dose; each gives its highest."),
        Column("n_missing", COUNT, "Products without one."),
        Column("n_above", COUNT, "Products apparently above the limit."),
        Column("share_above", NUMBER, "n_above / n.", "0 to 1"),
        Column("n_well_above", COUNT, "Those above it by more than 10%, which a batch's lab result hardly explains."),
        Column("share_well_above", NUMBER, "n_well_above / n.", "0 to 1"),
        Column("as_of", TEXT, "The limit's date."),
        Column("source", TEXT, "Where the limit comes from."),
    ),
    ("state", "market", "form", "per"),
)

SUMMARY_TABLES = (BY_FORM, BY_CITY, BY_STORE, BY_BRAND, BY_SIZE, BRANDS, PRICE_SPREAD, PREVALENCE, ABOVE_DOSE_LIMITS)
