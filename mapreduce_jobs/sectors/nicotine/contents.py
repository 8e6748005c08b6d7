"""What a listing's figures and words show it to hold: liquid, a battery, pouches or nothing."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mapreduce_jobs.sectors.nicotine.columns import DEVICE, DISPOSABLE, E_LIQUID, ORAL, TOBACCO
from mapreduce_jobs.sectors.nicotine.listing import Description, Listing
from mapreduce_jobs.sectors.nicotine.passages import Passage, kept
from mapreduce_jobs.sectors.nicotine.puffs import model_numbers, stated_puffs
from mapreduce_jobs.sectors.nicotine.strengths import states_strength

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


class Said(NamedTuple):
    """What a title or a description says."""

    text: str  # in lower case
    strength: bool
    puffs: bool
    battery: bool
    bottled: bool
    filled: int  # how many words say so
    empty: int


class Contents(NamedTuple):
    form: str | None  # the form that the figures alone point to
    is_filled: bool
    is_empty: bool
    has_strength: bool
    has_puffs: bool
    has_flavor: bool
    has_battery: bool
    has_own_battery: bool  # and nothing says that it needs another device
    is_mixed: bool  # the name has two of a device, pods and bottled liquid


def contents_of(listing: Listing) -> Contents:
    title, rest = _said(listing.title), listing.description.once(_described)
    has_flavor = _has_flavor(listing)
    has_model = any(one.value >= 600 and one.value % 100 == 0 for one in model_numbers(listing.name))
    has_strength, has_puffs = title.strength or rest.strength, title.puffs or rest.puffs
    has_battery, is_bottled = title.battery or rest.battery, title.bottled or rest.bottled

    is_filled, is_empty = _filling(listing, title, rest, 2 * has_flavor + has_model)

    nouns = listing.name.listed("forms")
    is_hardware = any(term.kind in ("kit", DEVICE) and not term.doubtful for term in nouns)
    is_loose = not is_hardware and not any(term.kind in ("pod", DISPOSABLE) for term in nouns)
    sizes = {figure.value for passage in listing.title for figure in passage.figures if figure.unit == "ml"}
    is_bottle = is_loose and not title.puffs and bool(sizes.intersection(_BOTTLE_ML))
    is_liquid = sizes or any(term.kind == E_LIQUID for term in nouns + listing.category.listed("forms"))
    is_puffed = (
        is_filled and (has_puffs or has_model) and (has_battery or not is_bottled or (has_puffs and not is_liquid))
    )
    is_weighed = any(figure.unit == "g" and figure.value >= 25 for one in listing.title for figure in one.figures)
    form = None
    if is_bottle and not has_battery and (is_bottled or ((has_strength or has_flavor) and not has_puffs)):
        form = E_LIQUID
    elif is_puffed or (is_loose and has_battery and has_flavor and not (is_empty or is_bottled)):
        form = DISPOSABLE
    elif has_strength and not sizes and _POUCHES.search(f"{title.text} {rest.text}"):
        form = ORAL
    elif is_loose and is_bottled and (has_strength or "vg" in rest.text) and (is_bottle or not has_battery):
        form = E_LIQUID
    elif is_weighed and _SMOKED.search(f"{title.text} {listing.category.lower} {rest.text}"):
        form = TOBACCO
    is_part = _NEEDS_A_DEVICE.search(f"{title.text} {rest.text}") if is_filled else None
    is_spare = _A_SPARE.search(listing.name.lower)
    own_battery = "mah" in title.text + rest.text and not (is_part or is_spare)
    kinds = {term.kind.partition(":")[0] for term in nouns}
    is_mixed = bool(kinds & {"kit", DEVICE, DISPOSABLE}) + ("pod" in kinds) + (E_LIQUID in kinds) > 1
    return Contents(form, is_filled, is_empty, has_strength, has_puffs, has_flavor, has_battery, own_battery, is_mixed)


def _filling(listing: Listing, title: Said, rest: Said, other_signs: int) -> tuple[bool, bool]:
    """Whether it is sold filled, and whether empty. It may show neither."""
    if title.empty or (_OHMS.search(title.text) and not title.strength):
        return title.puffs, not title.puffs
    comes_with_a_bottle = rest.empty and not (rest.filled or rest.puffs or states_strength(listing.name))
    if title.puffs or title.filled or listing.category.listed("forms", "filled"):
        return True, False
    if title.strength and not comes_with_a_bottle:
        return True, False
    filled = 2 * bool(rest.filled) + rest.strength + rest.puffs + other_signs
    empty = 2 * min(rest.empty + len(listing.category.listed("forms", "empty")), 2) + 2 * bool(
        _WATTS.search(title.text)
    )
    return filled > empty and (filled > 1 or not rest.strength), empty >= max(filled, 1)


def _described(description: Description) -> Said:
    return _said(description.passages)


def _said(passages: Sequence[Passage]) -> Said:
    signs = [sign for passage in passages for sign in _signs(passage)]
    text = "\n".join([passage.lower for passage in passages])
    strength, puffs, battery, bottled = (sign in signs for sign in ("strength", "puffs", "battery", "bottled"))
    return Said(text, strength, puffs, battery, bottled, signs.count("filled"), signs.count("empty"))


@kept
def _signs(passage: Passage) -> Iterator[str]:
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


def _has_flavor(listing: Listing) -> bool:
    """Hardware comes in "Orange", "Cherry Pink" and "Ice Blue", which are no flavors."""
    tastes = [
        term
        for passage in listing.title
        for term in passage.listed("flavors")
        if not _HUE_FOLLOWS.match(passage.text, term.end) and term.text.lower() not in ("orange", "clear", "champagne")
    ]
    colours = len(_COLOUR.findall(listing.option.text))
    return len(tastes) > 2 * colours
