"""What kind of product a listing is: by the noun of its name, else its category, else its figures."""

import re
from typing import NamedTuple

from mapreduce_jobs.sectors.common.columns import ACCESSORY, OTHER_FORM
from mapreduce_jobs.sectors.common.found import Derived, Found, Mention
from mapreduce_jobs.sectors.common.words import Term
from mapreduce_jobs.sectors.nicotine.columns import DEVICE, DISPOSABLE, E_LIQUID, ORAL, PREFILLED_POD, TOBACCO
from mapreduce_jobs.sectors.nicotine.contents import Contents, contents_of
from mapreduce_jobs.sectors.nicotine.listing import Listing
from mapreduce_jobs.sectors.nicotine.passages import Passage

KIT, POD = "kit", "pod"
_HARDWARE = (KIT, POD, DEVICE, ACCESSORY)
# What follows one of these says what the product is for or comes with, not what it is.
_TAIL = re.compile(r" (?:for|with|w/|fits?|compatible|incl\w*|featuring|by)\b| ?[—+(]| [–|] ", re.IGNORECASE)
_IS_FOR = re.compile(r"\b(?:for|your|fits?)(?: \S+){0,5} $", re.I)  # a part's text names the device that it is for
_MATERIAL = re.compile(r"\b(?:metal|steel|silicone?|glass|ceramic|brass|plastic|wood|paper|spare|replacement)", re.I)
_SIGNS = {
    DISPOSABLE: "puffs or a battery, with liquid",
    E_LIQUID: "a bottle's size or a VG share",
    ORAL: "a strength, and pouches",
    TOBACCO: "a weight, and tobacco or a hookah",
}


class Noun(NamedTuple):
    form: str
    sub_form: str
    term: Term


def put_form(listing: Listing, found: Found) -> str:
    contents = contents_of(listing)
    opening = [passage for passage in listing.description.passages[:3] if not listing.is_blurb]
    sources = [(listing.name, "name"), (listing.category, "category"), (listing.brand, "product_line")]
    for passage, rule in sources:
        if (rule != "product_line" or not contents.form) and (form := _named(passage, contents, rule, found)):
            return form
    if contents.form:
        found.put("form", contents.form, Derived(_SIGNS[contents.form]), "form_from_figures")
        return contents.form
    for passage in (listing.option, *opening):
        if form := _named(passage, contents, "description", found):
            return form
    form = DEVICE if contents.has_battery else ACCESSORY if _MATERIAL.search(_all_text(listing)) else OTHER_FORM
    found.put("form", form, Derived("nothing names a form"), "form_by_default")
    return form


def _all_text(listing: Listing) -> str:
    return " ".join(passage.text for passage in (listing.name, *listing.description.passages))


def _named(passage: Passage, contents: Contents, rule: str, found: Found) -> str | None:
    nouns = [_noun(term) for term in passage.listed("forms") if term.kind not in ("filled", "empty")]
    nouns = [noun for noun in nouns if _is_credible(noun, passage, contents)]
    if rule == "description":
        nouns = [noun for noun in nouns if not noun.term.doubtful][:1]
        if nouns and nouns[0].form in (KIT, DEVICE) and _IS_FOR.search(passage.text, 0, nouns[0].term.start):
            return None
    elif rule == "category" and contents.form:  # shops file pods under disposables, and shisha under hookahs
        agreeing = [noun for noun in nouns if _settled(noun, contents) == contents.form]
        nouns = agreeing or [noun for noun in nouns if not noun.term.doubtful and noun.form != KIT]
    if not nouns:
        return None
    noun = _chief(nouns, passage, contents)
    form = _settled(noun, contents)
    source = Mention(form, noun.term.text, passage.origin)
    found.put("form", form, source, f"form_from_{rule}")
    if finer := next((one for one in (noun, *nouns) if one.form == form and one.sub_form), None):
        found.put("sub_form", finer.sub_form, source._replace(text=finer.term.text), f"form_from_{rule}")
    return form


def _noun(term: Term) -> Noun:
    form, _, sub_form = term.kind.partition(":")
    return Noun(form, sub_form, term)


def _is_credible(noun: Noun, passage: Passage, contents: Contents) -> bool:
    """Whether the listing's figures allow a doubtful term to mean its form."""
    if not noun.term.doubtful:
        is_vaped = contents.form in (DISPOSABLE, E_LIQUID) and (contents.has_puffs or contents.has_strength)
        return not (is_vaped and noun.form in (ACCESSORY, DEVICE, TOBACCO) and noun.sub_form != "mixing")
    word = noun.term.text.lower()
    if noun.form == E_LIQUID:
        return contents.form not in (DISPOSABLE, ORAL) and not contents.has_battery
    if noun.form == POD:
        if passage.text.endswith("-", 0, noun.term.start) and not word.endswith("s"):
            return False  # part of a model's name
        is_last = not re.match(r" [A-Za-z]{2}", passage.text[noun.term.end :]) or word.endswith("s")
        return contents.form != E_LIQUID and (is_last or not contents.has_battery)
    if noun.form == KIT:
        return contents.form != E_LIQUID and (contents.has_battery or contents.is_filled)
    if noun.form == ORAL:
        return contents.form == ORAL or (not contents.form and (word.endswith("es") or contents.has_strength))
    if noun.form == TOBACCO:
        return contents.form in (None, TOBACCO) and not contents.has_battery and not contents.has_strength
    if noun.form == OTHER_FORM:
        return word.startswith("mushroom") or contents.is_mixed
    return not contents.form or (noun.sub_form == "battery" and not contents.has_strength)


def _chief(nouns: list[Noun], passage: Passage, contents: Contents) -> Noun:
    """The noun that says what the product is. In "Pod Kit Coils" it is the last."""
    if other := [noun for noun in nouns if noun.form == OTHER_FORM]:
        return other[0]
    tail = _TAIL.search(passage.text, nouns[0].term.end)
    head = [noun for noun in nouns if not tail or noun.term.start < tail.start()]
    if all(_is_weak(noun) for noun in head) and not (head[-1].form == KIT and contents.is_filled):
        head = nouns
    head = [noun for noun in head if not _is_weak(noun)] or head
    by_form = {noun.form: noun for noun in head}
    hardware = [noun for noun in head if noun.form in _HARDWARE]
    last = hardware[-1] if hardware else None
    if last and last.form == ACCESSORY and KIT in by_form and last.sub_form in ("battery", "coil", "tank"):
        is_part = last.term.text.lower().endswith("s") or "replacement" in passage.text.lower()
        last = last if is_part or not contents.has_battery else by_form[KIT]
    if ORAL in by_form:
        return by_form[ORAL]
    if DISPOSABLE in by_form:
        is_part = last is not None and (last.form == POD or (last.form == ACCESSORY and not contents.is_filled))
        return last if last and is_part else by_form[DISPOSABLE]
    if E_LIQUID in by_form and (not last or (contents.form == E_LIQUID and last.sub_form != "mixing")):
        return by_form[E_LIQUID]
    if TOBACCO in by_form and (not last or last.term.start < by_form[TOBACCO].term.start):
        return by_form[TOBACCO]
    return last or head[-1]


def _is_weak(noun: Noun) -> bool:
    """A word that names the product only if no other does."""
    return noun.term.text.lower() in (
        "vape",
        "vapes",
        "pen",
        "system",
        "tobacco",
        "bottle",
        "glass",
        "shisha",
        "accessories",
    ) or (noun.form == E_LIQUID and noun.term.doubtful)


def _settled(noun: Noun, contents: Contents) -> str:
    if noun.form == KIT:
        return DISPOSABLE if contents.is_filled else DEVICE
    if noun.form == POD:
        if contents.is_empty or not (contents.is_filled or contents.has_flavor):
            return DEVICE if contents.has_own_battery else ACCESSORY
        return DISPOSABLE if contents.has_own_battery else PREFILLED_POD
    if noun.form == DISPOSABLE and contents.is_empty and not contents.has_flavor:
        return DEVICE
    return noun.form
