"""What kind of product a listing is: by the noun of its name, else its category, else its figures."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mapreduce_jobs.sectors.common.columns import ACCESSORY, OTHER_FORM
from mapreduce_jobs.sectors.common.findings import Derived, Findings, Mention
from mapreduce_jobs.sectors.common.words import Term
from mapreduce_jobs.sectors.nicotine.columns import DEVICE, DISPOSABLE, E_LIQUID, ORAL, PREFILLED_POD, TOBACCO
from mapreduce_jobs.sectors.nicotine.listing import Description, NicotineListing, Passage, kept
from mapreduce_jobs.sectors.nicotine.puffs import model_numbers, stated_puffs
from mapreduce_jobs.sectors.nicotine.strengths import states_strength

_KIT, _POD = "kit", "pod"
_HARDWARE = (_KIT, _POD, DEVICE, ACCESSORY)
_WEAK_NOUNS = ("vape", "vapes", "pen", "system", "tobacco", "bottle", "glass", "shisha", "accessories")
# What follows one of these says what the product is for or comes with, not what it is.
_TAIL = re.compile(r" (?:for|with|w/|fits?|compatible|incl\w*|featuring|by)\b| ?[—+(]| [–|] ", re.IGNORECASE)
_IS_FOR = re.compile(r"\b(?:for|your|fits?)(?: \S+){0,5} $", re.I)  # a part's text names the device that it is for
_MATERIAL = re.compile(r"\b(?:metal|steel|silicone?|glass|ceramic|brass|plastic|wood|paper|spare|replacement)", re.I)
_WORKINGS = {
    DISPOSABLE: "puffs or a battery, with liquid",
    E_LIQUID: "a bottle's size or a VG share",
    ORAL: "a strength, and pouches",
    TOBACCO: "a weight, and tobacco or a hookah",
}


class _Noun(NamedTuple):
    form: str
    sub_form: str
    term: Term


class _Contents(NamedTuple):
    form: str | None  # the form that the figures alone point to
    is_filled: bool
    is_empty: bool
    has_strength: bool
    has_puffs: bool
    has_flavor: bool
    has_battery: bool
    has_own_battery: bool  # and nothing says that it needs another device
    is_mixed: bool  # the name has two of a device, pods and bottled liquid


def put_form(listing: NicotineListing, found: Findings) -> str:
    contents = _contents_of(listing)
    sources = [(listing.name, "name"), (listing.category, "category")]
    if not contents.form:
        sources.append((listing.brand, "product_line"))
    for passage, rule in sources:
        if form := _named(passage, contents, rule, found):
            return form
    if contents.form:
        found.put("form", contents.form, Derived(_WORKINGS[contents.form]), "form_from_figures")
        return contents.form
    opening = () if listing.is_blurb else listing.description.passages[:3]
    for passage in (listing.option, *opening):
        if form := _named(passage, contents, "description", found):
            return form
    form = _default_form(listing, contents)
    found.put("form", form, Derived("nothing names a form"), "form_by_default")
    return form


def _default_form(listing: NicotineListing, contents: _Contents) -> str:
    if contents.has_battery:
        return DEVICE
    text = " ".join(passage.text for passage in (listing.name, *listing.description.passages))
    return ACCESSORY if _MATERIAL.search(text) else OTHER_FORM


def _named(passage: Passage, contents: _Contents, rule: str, found: Findings) -> str | None:
    nouns = [_noun(term) for term in passage.listed("forms") if term.kind not in ("filled", "empty")]
    nouns = [noun for noun in nouns if _is_credible(noun, passage, contents)]
    if rule == "description":
        nouns = [noun for noun in nouns if not noun.term.doubtful][:1]
        if nouns and nouns[0].form in (_KIT, DEVICE) and _IS_FOR.search(passage.text, 0, nouns[0].term.start):
            return None
    elif rule == "category" and contents.form:  # shops file pods under disposables, and shisha under hookahs
        agreeing = [noun for noun in nouns if _settled(noun, contents) == contents.form]
        nouns = agreeing or [noun for noun in nouns if not noun.term.doubtful and noun.form != _KIT]
    if not nouns:
        return None
    noun = _chief(nouns, passage, contents)
    form = _settled(noun, contents)
    source = Mention(form, noun.term.text, passage.origin)
    found.put("form", form, source, f"form_from_{rule}")
    if finer := next((one for one in (noun, *nouns) if one.form == form and one.sub_form), None):
        found.put("sub_form", finer.sub_form, source._replace(text=finer.term.text), f"form_from_{rule}")
    return form


def _noun(term: Term) -> _Noun:
    form, _, sub_form = term.kind.partition(":")
    return _Noun(form, sub_form, term)


def _is_credible(noun: _Noun, passage: Passage, contents: _Contents) -> bool:
    """Whether the listing's figures allow a doubtful term to mean its form."""
    if not noun.term.doubtful:
        is_vaped = contents.form in (DISPOSABLE, E_LIQUID) and (contents.has_puffs or contents.has_strength)
        return not (is_vaped and noun.form in (ACCESSORY, DEVICE, TOBACCO) and noun.sub_form != "mixing")
    word = noun.term.text.lower()
    if noun.form == E_LIQUID:
        return contents.form not in (DISPOSABLE, ORAL) and not contents.has_battery
    if noun.form == _POD:
        if passage.text.endswith("-", 0, noun.term.start) and not word.endswith("s"):
            return False  # part of a model's name
        is_last = not re.match(r" [A-Za-z]{2}", passage.text[noun.term.end :]) or word.endswith("s")
        return contents.form != E_LIQUID and (is_last or not contents.has_battery)
    if noun.form == _KIT:
        return contents.form != E_LIQUID and (contents.has_battery or contents.is_filled)
    if noun.form == ORAL:
        return contents.form == ORAL or (not contents.form and (word.endswith("es") or contents.has_strength))
    if noun.form == TOBACCO:
        return contents.form in (None, TOBACCO) and not contents.has_battery and not contents.has_strength
    if noun.form == OTHER_FORM:
        return word.startswith("mushroom") or contents.is_mixed
    return not contents.form or (noun.sub_form == "battery" and not contents.has_strength)


def _chief(nouns: list[_Noun], passage: Passage, contents: _Contents) -> _Noun:
    """The noun that says what the product is. In "Pod Kit Coils" it is the last."""
    if other := [noun for noun in nouns if noun.form == OTHER_FORM]:
        return other[0]
    tail = _TAIL.search(passage.text, nouns[0].term.end)
    head = [noun for noun in nouns if not tail or noun.term.start < tail.start()]
    if all(_is_weak(noun) for noun in head) and not (head[-1].form == _KIT and contents.is_filled):
        head = nouns
    head = [noun for noun in head if not _is_weak(noun)] or head
    by_form = {noun.form: noun for noun in head}
    hardware = [noun for noun in head if noun.form in _HARDWARE]
    last = hardware[-1] if hardware else None
    if last and last.form == ACCESSORY and _KIT in by_form and last.sub_form in ("battery", "coil", "tank"):
        is_part = last.term.text.lower().endswith("s") or "replacement" in passage.text.lower()
        if contents.has_battery and not is_part:
            last = by_form[_KIT]
    if ORAL in by_form:
        return by_form[ORAL]
    if DISPOSABLE in by_form:
        is_part = last is not None and (last.form == _POD or (last.form == ACCESSORY and not contents.is_filled))
        return last if last and is_part else by_form[DISPOSABLE]
    if E_LIQUID in by_form and (not last or (contents.form == E_LIQUID and last.sub_form != "mixing")):
        return by_form[E_LIQUID]
    if TOBACCO in by_form and (not last or last.term.start < by_form[TOBACCO].term.start):
        return by_form[TOBACCO]
    return last or head[-1]


def _is_weak(noun: _Noun) -> bool:
    """A word that names the product only if no other does."""
    return noun.term.text.lower() in _WEAK_NOUNS or (noun.form == E_LIQUID and noun.term.doubtful)


def _settled(noun: _Noun, contents: _Contents) -> str:
    if noun.form == _KIT:
        return DISPOSABLE if contents.is_filled else DEVICE
    if noun.form == _POD:
        if contents.is_empty or not (contents.is_filled or contents.has_flavor):
            return DEVICE if contents.has_own_battery else ACCESSORY
        return DISPOSABLE if contents.has_own_battery else PREFILLED_POD
    if noun.form == DISPOSABLE and contents.is_empty and not contents.has_flavor:
        return DEVICE
    return noun.form


# What a listing's figures and words show it to hold: liquid, a battery, pouches or nothing.

_BOTTLE_ML = (10, 15, 20, 30, 50, 60, 75, 100, 120, 200, 250, 500, 1000)
_BATTERY = re.compile(r"\d ?mah\b|\d ?w\b|18650|21700|(?:built-in|rechargeable|internal) battery")
_NEEDS_A_DEVICE = re.compile(r"replace|refill pod|compatib|not included|requires?|pods? only|kit\b")
_A_SPARE = re.compile(r"replace|pods|cartridge|empty|ohm|pack|pk|pcs")
_WATTS = re.compile(r"\d ?w\b")
_NOT_INCLUDED = re.compile(r"[^.]{0,20}not included", re.IGNORECASE)
_OHMS = re.compile(r"\d ?(?:ohm|ω)")
_BOTTLED = re.compile(r"bottles?\b|vg\b(?<![a-z]..)|pg\b(?<![a-z]..)")
_POUCHES = re.compile(r"pouches|per pouch|mg ?/ ?(?:g\b|pouch)")
_SMOKED = re.compile(r"tobacco|molasses|shisha|hookah")
_HUE = r"(?:blue|green|pink|red|purple|yellow|white|black|gold|silver|gr[ae]y|brown|orange)"
_HUE_FOLLOWS = re.compile(rf" {_HUE}\b(?! \w)", re.IGNORECASE)
_COLOUR = re.compile(rf"\b(?:{_HUE}|gunmetal|navy|steel|carbon|leather)\b(?! \w)", re.IGNORECASE)


class _Said(NamedTuple):
    """What a title or a description says."""

    text: str  # in lower case
    strength: bool
    puffs: bool
    battery: bool
    bottled: bool
    filled: int  # how many words say so
    empty: int


def _contents_of(listing: NicotineListing) -> _Contents:
    title, rest = _said(listing.title), listing.description.once(_described)
    has_flavor = _has_flavor(listing)
    is_filled, is_empty = _filling(listing, title, rest, has_flavor)
    text = f"{title.text} {rest.text}"
    kinds = {term.kind.partition(":")[0] for term in listing.name.listed("forms")}
    named = [not kinds.isdisjoint((_KIT, DEVICE, DISPOSABLE)), _POD in kinds, E_LIQUID in kinds]
    contents = _Contents(
        form=None,
        is_filled=is_filled,
        is_empty=is_empty,
        has_strength=title.strength or rest.strength,
        has_puffs=title.puffs or rest.puffs,
        has_flavor=has_flavor,
        has_battery=title.battery or rest.battery,
        has_own_battery="mah" in text and not _is_part(listing, text, is_filled),
        is_mixed=named.count(True) > 1,
    )
    return contents._replace(form=_form_of_contents(listing, contents, title, rest))


def _form_of_contents(listing: NicotineListing, contents: _Contents, title: _Said, rest: _Said) -> str | None:
    has_strength, has_puffs = contents.has_strength, contents.has_puffs
    has_flavor, has_battery = contents.has_flavor, contents.has_battery
    nouns = listing.name.listed("forms")
    figures = listing.option.figures + listing.name.figures
    sizes = {figure.value for figure in figures if figure.unit == "ml"}

    is_hardware = any(term.kind in (_KIT, DEVICE) and not term.doubtful for term in nouns)
    is_loose = not is_hardware and not any(term.kind in (_POD, DISPOSABLE) for term in nouns)
    is_bottled = title.bottled or rest.bottled
    is_bottle = is_loose and not title.puffs and not sizes.isdisjoint(_BOTTLE_ML)
    if is_bottle and not has_battery and (is_bottled or ((has_strength or has_flavor) and not has_puffs)):
        return E_LIQUID

    is_liquid = sizes or any(term.kind == E_LIQUID for term in nouns + listing.category.listed("forms"))
    is_no_bottle = has_battery or not is_bottled or (has_puffs and not is_liquid)
    if contents.is_filled and is_no_bottle and (has_puffs or _has_model(listing)):
        return DISPOSABLE
    if is_loose and has_battery and has_flavor and not (contents.is_empty or is_bottled):
        return DISPOSABLE
    if has_strength and not sizes and _POUCHES.search(f"{title.text} {rest.text}"):
        return ORAL
    if is_loose and is_bottled and (has_strength or "vg" in rest.text) and (is_bottle or not has_battery):
        return E_LIQUID
    is_weighed = any(figure.unit == "g" and figure.value >= 25 for figure in figures)
    return TOBACCO if is_weighed and _SMOKED.search(f"{title.text} {listing.category.lower} {rest.text}") else None


def _is_part(listing: NicotineListing, text: str, is_filled: bool) -> bool:
    """So that the battery which its text speaks of is another device's."""
    return bool(_A_SPARE.search(listing.name.lower) or (is_filled and _NEEDS_A_DEVICE.search(text)))


def _has_model(listing: NicotineListing) -> bool:
    """The name has a round number that may be its puffs."""
    return any(one.value >= 600 and one.value % 100 == 0 for one in model_numbers(listing.name))


def _filling(listing: NicotineListing, title: _Said, rest: _Said, has_flavor: bool) -> tuple[bool, bool]:
    """Whether it is sold filled, and whether empty. It may show neither."""
    if title.empty or (_OHMS.search(title.text) and not title.strength):
        return title.puffs, not title.puffs
    comes_with_a_bottle = rest.empty and not (rest.filled or rest.puffs or states_strength(listing.name))
    if title.puffs or title.filled or listing.category.listed("forms", "filled"):
        return True, False
    if title.strength and not comes_with_a_bottle:
        return True, False
    signs_of_filled = (rest.filled, 2), (has_flavor, 2), (rest.strength, 1), (rest.puffs, 1), (_has_model(listing), 1)
    filled = sum(points for holds, points in signs_of_filled if holds)
    empty = 2 * min(rest.empty + len(listing.category.listed("forms", "empty")), 2)
    if _WATTS.search(title.text):
        empty += 2
    return filled > empty and (filled > 1 or not rest.strength), empty >= max(filled, 1)


def _described(description: Description) -> _Said:
    return _said(description.passages)


def _said(passages: Sequence[Passage]) -> _Said:
    signs = [sign for passage in passages for sign in _signs_in(passage)]
    text = "\n".join([passage.lower for passage in passages])
    return _Said(
        text,
        strength="strength" in signs,
        puffs="puffs" in signs,
        battery="battery" in signs,
        bottled="bottled" in signs,
        filled=signs.count("filled"),
        empty=signs.count("empty"),
    )


@kept
def _signs_in(passage: Passage) -> Iterator[str]:
    if passage.has_number and states_strength(passage):
        yield "strength"
    if passage.has_number and stated_puffs(passage):
        yield "puffs"
    if (passage.has_number or "battery" in passage.lower) and _BATTERY.search(passage.lower):
        yield "battery"
    if _BOTTLED.search(passage.lower):
        yield "bottled"
    for term in passage.listed("forms", "filled", "empty"):
        if not _NOT_INCLUDED.match(passage.text, term.end):
            yield term.kind


def _has_flavor(listing: NicotineListing) -> bool:
    """Hardware comes in "Orange", "Cherry Pink" and "Ice Blue", which are no flavors."""
    tastes = [
        term
        for passage in listing.title
        for term in passage.listed("flavors")
        if not _HUE_FOLLOWS.match(passage.text, term.end) and term.text.lower() not in ("orange", "clear", "champagne")
    ]
    colours = len(_COLOUR.findall(listing.option.text))
    return len(tastes) > 2 * colours
