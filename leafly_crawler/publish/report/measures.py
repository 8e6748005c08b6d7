"""What the report says of each measure and each kind of class. One that is not here gets its own name, in words."""

from typing import NamedTuple

from leafly_crawler.publish.report import numbers
from leafly_crawler.publish.report.wording import plain
from mapreduce_jobs.stats.describing import Measure


class Words(NamedTuple):
    name: str  # as it stands in a sentence
    note: str = ""
    columns: tuple[str, ...] = ()  # whose evidence explains it
    terms: tuple[str, ...] = ()
    is_headline: bool = False
    has_histogram: bool = False
    figure: str = ""  # the title of one that it shares with others
    first_form: str = ""  # for its headline, in place of the first that it applies to


_THC = ("thc_pct", "thca_pct", "total_thc_pct")
_DOSE = ("thc_mg_package", "thc_mg_piece", "thc_mg_serving", "pack_count")
_STRENGTH = ("nicotine_mg_ml_offered", "nicotine_mg_ml")
_PIECE = ("nicotine_mg_piece_offered", "nicotine_mg_piece")
_LIQUID = ("liquid_ml", "pack_count")
_STATED = "Only products that state a strength are counted."
_FLAVORED = "Share of products with non-tobacco and cooling flavors"
_OFFERED, _KIND = "Share of products offered in low and high strengths", "Share of products with each kind of nicotine"
OF_STRENGTH = (_OFFERED, _KIND)

_WORDS = {
    "thc_percent": Words(
        "THC",
        "This is total THC where it is known, and otherwise the THC that the listing states.",
        _THC,
        is_headline=True,
        has_histogram=True,
    ),
    "thc_mg_package": Words("THC per package", columns=_DOSE, is_headline=True),
    "thc_mg_piece": Words("THC per piece", "A piece is not always a serving.", _DOSE),
    "price": Words("price per package", "Packages differ in size, so compare forms by their unit prices."),
    "price_per_g": Words("price per gram", "Package sizes are taken together.", ("net_g",), is_headline=True),
    "price_per_5mg_thc": Words("price per 5 mg of THC", columns=_DOSE),
    "nicotine_mg_ml": Words(
        "nicotine strength",
        "A strength of 5% is 50 mg/mL, and a nicotine-free liquid counts as 0.",
        _STRENGTH,
        is_headline=True,
        has_histogram=True,
    ),
    "nicotine_mg_piece": Words("nicotine per piece", "A piece is one pouch, gum or lozenge.", _PIECE),
    "nicotine_mg_package": Words(
        "nicotine per package",
        "This is all that the price buys.",
        (*_STRENGTH, *_PIECE, *_LIQUID, "nicotine_mg_package"),
    ),
    "liquid_ml": Words("liquid volume", "This is the liquid in one device, bottle or pod.", _LIQUID),
    "puffs": Words(
        "puff count", "This is the seller's claim for one device or pod, in its highest mode.", is_headline=True
    ),
    "price_per_ml": Words("price per mL", columns=_LIQUID, is_headline=True, first_form="e_liquid"),
    "price_per_100mg_nicotine": Words("price per 100 mg of nicotine", columns=(*_STRENGTH, *_PIECE, *_LIQUID)),
    "flavors": Words("a flavor", "A product may be in several classes. A name that gives no taste is not a flavor."),
    "claims": Words(
        "a health claim",
        "A claim says that the product helps with a condition. An effect alone, such as relaxed, is no claim.",
        is_headline=True,
    ),
    "youth_appeal": Words("a term that may appeal to children", "Only words are read, and not packaging."),
    "non_tobacco_flavor": Words(
        "a flavor other than tobacco",
        "A product that names no flavor, or is unflavored, has none of these. Mint is not menthol.",
        ("flavors",),
        is_headline=True,
        figure=_FLAVORED,
    ),
    "non_tobacco_non_menthol_flavor": Words(
        "a flavor other than tobacco or menthol", "", ("flavors",), figure=_FLAVORED
    ),
    "cooling_without_menthol": Words(
        "cooling but no menthol",
        "Cooling means that the listing says ice, frozen or the like. Ingredients are not known.",
        ("flavors",),
        ("cooling", "menthol"),
        figure=_FLAVORED,
    ),
    "nicotine_salt": Words(
        "nicotine salt", "A listing that does not say so counts as no.", ("nicotine_type",), figure=_KIND
    ),
    "is_synthetic": Words("synthetic nicotine", "Synthetic includes what is called tobacco-free.", figure=_KIND),
    "offered_nicotine_free": Words("a nicotine-free option", _STATED, _STRENGTH, figure=_OFFERED),
    "offered_above_20_mg_ml": Words("an option above 20 mg/mL", _STATED, _STRENGTH, figure=_OFFERED),
    "offered_50_mg_ml_or_more": Words("an option of 50 mg/mL or more", _STATED, _STRENGTH, figure=_OFFERED),
}


def words_for(name: str) -> Words:
    words = _WORDS.get(name) or Words(plain(name))
    return words if words.columns else words._replace(columns=(name,))


def shown(measure: Measure, currency: str) -> numbers.Format:
    if measure.unit.startswith("currency"):
        return numbers.money(currency)
    if measure.unit.startswith("%"):
        return numbers.percent
    unit = "" if measure.unit == "puffs" else f"\N{NO-BREAK SPACE}{measure.unit}"
    return lambda value: numbers.amount(value) + unit
