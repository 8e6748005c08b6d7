"""The reader's names for forms, columns and flags."""

import re
from collections.abc import Iterable

from leafly_crawler.publish.report import numbers
from leafly_crawler.schema.dispensaries import DISPENSARIES
from leafly_crawler.schema.places import STATE_NAMES
from mapreduce_jobs.steps.products import FLAGS, PRODUCTS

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
    "thc_mg_package": "milligrams of THC per package",
    "thc_mg_piece": "milligrams of THC per piece",
    "thc_mg_serving": "milligrams of THC per serving",
    "nicotine_mg_ml": "strength in mg/mL",
    "nicotine_mg_ml_offered": "strength in mg/mL",
    "nicotine_mg_piece": "milligrams of nicotine per piece",
    "nicotine_mg_piece_offered": "milligrams of nicotine per piece",
    "nicotine_mg_package": "milligrams of nicotine per package",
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
