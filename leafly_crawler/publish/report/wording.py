"""The reader's names for measures, columns and flags. One that is not named here gets its own name, in words."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from leafly_crawler.publish.report import numbers
from leafly_crawler.schema.dispensaries import DISPENSARIES
from leafly_crawler.schema.places import STATE_NAMES
from mapreduce_jobs.stats.describing import Measure
from mapreduce_jobs.steps.products import FLAGS, PRODUCTS


class Words(NamedTuple):
    name: str  # as it stands in a sentence
    note: str = ""
    columns: tuple[str, ...] = ()  # whose evidence explains it
    terms: tuple[str, ...] = ()
    is_headline: bool = False
    has_histogram: bool = False
    first_form: str = ""  # for its headline, in place of the first that it applies to


_THC = ("thc_pct", "thca_pct", "total_thc_pct")
_DOSE = ("thc_mg_package", "thc_mg_piece", "thc_mg_serving", "pack_count")
_STRENGTH = ("nicotine_mg_ml_offered", "nicotine_mg_ml")
_PIECE = ("nicotine_mg_piece_offered", "nicotine_mg_piece")
_LIQUID = ("liquid_ml", "pack_count")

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
        "Menthol and mint count, and unflavored does not. A product that names no flavor counts as having none.",
        ("flavors",),
        is_headline=True,
    ),
    "cooling_without_menthol": Words(
        "cooling but no menthol",
        "The listing says ice, frozen or the like, and does not say menthol. Ingredients are not known.",
        ("flavors",),
        ("cooling", "menthol"),
    ),
    "is_synthetic": Words("synthetic nicotine", "The listing calls its nicotine synthetic or tobacco-free."),
}

_NAMES = {
    "e_liquid": "e-liquid",
    "oral": "oral nicotine",
    "all": "all forms",
    "net_g": "weight in grams",
    "volume_ml": "volume in mL",
    "liquid_ml": "liquid in mL",
    "pack_count": "number of pieces",
    "sub_form": "finer form",
    "thc_pct": "THC percentage",
    "thca_pct": "THCA percentage",
    "total_thc_pct": "total THC percentage",
    "thc_mg_package": "mg of THC per package",
    "thc_mg_piece": "mg of THC per piece",
    "thc_mg_serving": "mg of THC per serving",
    "nicotine_mg_ml": "strength in mg/mL",
    "nicotine_mg_ml_offered": "strength in mg/mL",
    "nicotine_mg_piece": "mg of nicotine per piece",
    "nicotine_mg_piece_offered": "mg of nicotine per piece",
    "nicotine_mg_package": "mg of nicotine per package",
    "is_synthetic": "synthetic nicotine",
    "is_infused": "infusion",
    "flavors": "flavor",
    "claims": "claim",
    "mg_per_g_assumed": "read as mg/g",
    "fetched_at": "collection date",
    "dispensary_id": "store id",
    "dispensary_name": "store name",
    "web_page": "the stores' own web pages",
    "woocommerce": "WooCommerce",
}
_ACRONYM = re.compile(r"\b(thca?|cbd|cbn|cbg|ptsd|adhd)\b")
_COLUMNS = "|".join(name for name in (*PRODUCTS.names, *DISPENSARIES.names) if "_" in name)
# Not as part of a file's name, an id, or an option that the reader is told to type.
_INTERNAL = re.compile(rf"(?<![\w/:=.-])(?:{_COLUMNS})(?![\w/=-]|\.\w)")


def words_for(name: str) -> Words:
    words = _WORDS.get(name) or Words(plain(name))
    return words if words.columns else words._replace(columns=(name,))


def plain(name: str) -> str:
    return _NAMES.get(name) or _ACRONYM.sub(lambda found: found[0].upper(), name.replace("_", " "))


def label(name: str) -> str:
    return capital(plain(name))


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def in_words(sentence: str, articles: bool = True) -> str:
    """A sentence of the program's own, without the names of columns."""
    sentence = _INTERNAL.sub(lambda found: "the " * articles + plain(found[0]), sentence)
    return re.sub(r"\b(is|are) null\b", r"\1 left empty", sentence).replace("the the ", "the ")


def flag_meaning(flag: str) -> str:
    return capital(in_words(FLAGS.get(flag, "")))


def subject_of(sectors: Iterable[str]) -> str:
    names = sorted(set(sectors))
    return (
        "Menus" if not names else capital(f"{numbers.listed(names)} {'menus' if names == ['cannabis'] else 'products'}")
    )


def platform_names(platforms: Iterable[str]) -> str:
    """Empty where the rows come from tables, which do not say."""
    return numbers.listed(plain(name) if name == "web_page" else label(name) for name in platforms if name != "table")


def state_name(code: str) -> str:
    return STATE_NAMES.get(code, code)


def shown(measure: Measure, currency: str) -> numbers.Format:
    if measure.unit.startswith("currency"):
        return numbers.money(currency)
    if measure.unit.startswith("%"):
        return numbers.percent
    unit = "" if measure.unit == "puffs" else f"\N{NO-BREAK SPACE}{measure.unit}"
    return lambda value: numbers.amount(value) + unit
