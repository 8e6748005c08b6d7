"""What kind of product a listing is: by the noun of its name, its stated type, its category or its figures."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, groupby
from typing import NamedTuple

from mapreduce_jobs.sectors.common.columns import ACCESSORY, OTHER_FORM
from mapreduce_jobs.sectors.common.findings import NAME, Derived, Findings, Mention
from mapreduce_jobs.sectors.common.words import Term, Words
from mapreduce_jobs.sectors.nicotine.columns import DEVICE, DISPOSABLE, E_LIQUID, ORAL, PREFILLED_POD, TOBACCO
from mapreduce_jobs.sectors.nicotine.flavors import outside_brand, stated_passage
from mapreduce_jobs.sectors.nicotine.listing import Description, NicotineListing, Passage, kept
from mapreduce_jobs.sectors.nicotine.puffs import model_numbers, stated_puffs
from mapreduce_jobs.sectors.nicotine.signs import CIGAR_BOX, CIGAR_SIZE
from mapreduce_jobs.sectors.nicotine.strengths import states_strength

_KIT, _POD = "kit", "pod"
_HARDWARE = (_KIT, _POD, DEVICE, ACCESSORY)
_WEAK_NOUNS = ("vape", "vapes", "pen", "system", "tobacco", "bottle", "glass", "shisha", "accessories")
_TOBACCO_TASTES = ("tobacco", "cavendish", "latakia", "flake", "mixture")  # loose tobacco only where it is weighed
# What follows one of these says what the product is for or comes with, not what it is.
_TAIL = re.compile(r" (?:for|with|w/|plus|fits?|compatible|incl\w*|featuring|by)\b| ?[—+(]| [–|] ", re.IGNORECASE)
_AND = re.compile(r"[,;&+]| and | or ", re.IGNORECASE)
_OPENING = re.compile(r"(?:^|\] | by | x | [-–|] )$", re.IGNORECASE)
_A_WORD, _WORD_AND_MODEL = re.compile(r" [A-Za-z]{2}"), re.compile(r" [A-Za-z]{3,} [A-Z]{0,3}\d{3,5}\b")
_IS_FOR = re.compile(r"\b(?:for|your|fits?)(?: \S+){0,5} $", re.I)  # a part's text names the device that it is for
_MATERIAL = re.compile(r"\b(?:metal|steel|silicone?|glass|ceramic|brass|plastic|wooden|paper|spare|replacement)", re.I)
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
    is_dosed: bool  # its name or option gives a strength
    is_cigar: bool
    is_boxed: bool  # as cigars are
    is_weighed: bool
    is_mixed: bool  # the name has two of a device, pods and bottled liquid


def put_form(listing: NicotineListing, words: Words, found: Findings) -> str:
    stated = stated_passage(listing, "type", words)
    nouns = _nouns_of_name(listing.name, listing.brand.text, stated, listing.category)
    contents = _contents_of(listing, nouns, stated, words)
    named = _credible(nouns, listing.name, contents)
    if not all(map(_is_weak, named)):
        return _put_named(named, listing.name, contents, "name", found)
    if typed := _of_group(stated, contents):
        return _put_named(typed, stated, contents, "fact", found)
    if named:
        return _put_named(named, listing.name, contents, "name", found)
    if shelved := _of_group(listing.category, contents):
        return _put_named(shelved, listing.category, contents, "category", found)
    if contents.form:
        found.put("form", contents.form, Derived(_WORKINGS[contents.form]), "form_from_figures")
        return contents.form
    if contents.is_cigar:
        return _put_cigar("a cigar's size or wrapper", found)
    if credible := _of_brand(listing.brand, contents):
        return _put_named(credible, listing.brand, contents, "product_line", found)
    opening = () if listing.is_blurb else listing.description.passages[:3]
    for passage in (listing.option, *opening):
        if credible := _of_prose(passage, contents):
            return _put_named(credible, passage, contents, "description", found)
    if contents.is_boxed:
        return _put_cigar("a count of cigars, or a box of 11 to 59 with no flavor", found)
    form = _default_form(listing, contents)
    found.put("form", form, Derived("nothing names a form"), "form_by_default")
    return form


def _put_cigar(working: str, found: Findings) -> str:
    found.put("form", TOBACCO, Derived(working), "form_from_figures")
    found.put("sub_form", "cigar", Derived(working), "form_from_figures")
    return TOBACCO


def _default_form(listing: NicotineListing, contents: _Contents) -> str:
    if contents.has_battery:
        return DEVICE
    passages = listing.description.passages if contents.has_flavor else (listing.name, *listing.description.passages)
    return ACCESSORY if any(_MATERIAL.search(passage.text) for passage in passages) else OTHER_FORM


def _put_named(nouns: list[_Noun], passage: Passage, contents: _Contents, rule: str, found: Findings) -> str:
    noun = _chief(nouns, passage, contents)
    form = _settled(noun, contents)
    source = Mention(form, noun.term.text, passage.origin)
    found.put("form", form, source, f"form_from_{rule}")
    if finer := next((one for one in (noun, *nouns) if one.form == form and one.sub_form), None):
        found.put("sub_form", finer.sub_form, source._replace(text=finer.term.text), f"form_from_{rule}")
    return form


@kept
def _nouns_in(passage: Passage) -> Iterator[_Noun]:
    """Its words for a form, but not those within a longer flavor, such as "Cotton Candy"."""
    for term in passage.listed("forms"):
        if term.kind not in ("filled", "empty") and not any(_holds(one, term) for one in passage.listed("flavors")):
            form, _, sub_form = term.kind.partition(":")
            yield _Noun(form, sub_form, term)


def _holds(phrase: Term, term: Term) -> bool:
    return phrase.start <= term.start and term.end <= phrase.end and len(phrase.text) > len(term.text)


@kept
def _nouns_of_name(name: Passage, brand: str, stated: Passage, category: Passage) -> Iterator[_Noun]:
    """A name's nouns, less those that belong to its brand or its flavor."""
    shelved = {noun.form for noun in _nouns_in(stated) + _nouns_in(category) if noun.term.text.lower() != "tobacco"}
    is_flavored = bool(shelved and name.listed("flavors")) and shelved <= {DISPOSABLE, E_LIQUID, ORAL, _KIT, _POD}
    unbranded = outside_brand(brand, name, "forms")
    for noun in _nouns_in(name):
        if noun.term.doubtful and (noun.term not in unbranded or _is_makers(noun, name)):
            continue
        if noun.form == TOBACCO:
            is_in_flavor = noun.term.doubtful and is_flavored
        else:  # among kits and pods a taste may be a colour, as in "Mint Drip Tip"
            is_gear = noun.form == ACCESSORY and noun.sub_form != "mixing"
            is_in_flavor = is_gear and is_flavored and shelved.isdisjoint((_KIT, _POD))
        if not is_in_flavor:
            yield noun


def _is_makers(noun: _Noun, name: Passage) -> bool:
    """A noun ends its phrase. One that opens the name, or stands before a model or a liquid, is a maker's name."""
    term = noun.term
    if noun.form not in (_POD, _KIT, E_LIQUID) or term.text.lower().endswith("s"):
        return False
    following = [one for one in name.terms if one.start == term.end + 1]
    if noun.form == _POD and any(one.kind == E_LIQUID for one in following):
        return True
    opens = _OPENING.search(name.text, 0, term.start) and _A_WORD.match(name.text, term.end)
    return bool(opens or (not following and _WORD_AND_MODEL.match(name.text, term.end)))


def _credible(nouns: Sequence[_Noun], passage: Passage, contents: _Contents) -> list[_Noun]:
    return [noun for noun in nouns if _is_credible(noun, passage, contents)]


def _of_group(group: Passage, contents: _Contents) -> list[_Noun]:
    """The nouns of a category or a product type. One that names several forms, as "Tanks & Mods" does, gives none."""
    nouns = _credible(_nouns_in(group), group, contents)
    if not nouns:
        return []
    if contents.form:  # shops file pods under disposables, and shisha under hookahs
        agreeing = [noun for noun in nouns if _settled(noun, contents) == contents.form]
        nouns = agreeing or [noun for noun in nouns if not noun.term.doubtful and noun.form != _KIT]
    if nouns and nouns[-1].term.text.lower() == "accessories" and not _AND.search(group.text):
        return nouns[-1:]
    members = groupby(nouns, lambda noun: len(_AND.findall(group.text, 0, noun.term.start)))
    forms = {_settled(_chief(list(member), group, contents), contents) for _, member in members}
    return nouns if len(forms) == 1 else []


def _of_brand(brand: Passage, contents: _Contents) -> list[_Noun]:
    """Some shops give the product line as the brand. Makers of any form are called "Vapes", "Pod" or "Glass"."""
    nouns = _credible(_nouns_in(brand), brand, contents)
    return [noun for noun in nouns if not noun.term.doubtful or noun.form == E_LIQUID or noun.sub_form == "cigar"]


def _of_prose(passage: Passage, contents: _Contents) -> list[_Noun]:
    first = [noun for noun in _credible(_nouns_in(passage), passage, contents) if not noun.term.doubtful][:1]
    if first and first[0].form in (_KIT, DEVICE) and _IS_FOR.search(passage.text, 0, first[0].term.start):
        return []
    return first


def _is_credible(noun: _Noun, passage: Passage, contents: _Contents) -> bool:
    """Whether the listing's figures allow a doubtful term to mean its form."""
    if not noun.term.doubtful:
        is_vaped = contents.form in (DISPOSABLE, E_LIQUID) and (contents.has_puffs or contents.has_strength)
        return not (is_vaped and noun.form in (ACCESSORY, DEVICE, TOBACCO) and noun.sub_form != "mixing")
    word = noun.term.text.lower()
    if noun.form == E_LIQUID:
        return contents.form not in (DISPOSABLE, ORAL) and not (contents.has_battery or contents.is_boxed)
    if noun.form == _POD:
        if passage.text.endswith("-", 0, noun.term.start) and not word.endswith("s"):
            return False  # part of a model's name
        is_last = not _A_WORD.match(passage.text, noun.term.end) or word.endswith("s")
        return contents.form != E_LIQUID and (is_last or not contents.has_battery)
    if noun.form == _KIT:
        return contents.form != E_LIQUID and (contents.has_battery or contents.is_filled)
    if noun.form == ORAL:
        return contents.form == ORAL or (not contents.form and (word.endswith("es") or contents.has_strength))
    if noun.form == TOBACCO:
        if passage.origin == NAME and word in _TOBACCO_TASTES and not contents.is_weighed:
            return False
        return contents.form in (None, TOBACCO) and not contents.has_battery and not contents.has_strength
    if noun.form == OTHER_FORM:
        return contents.is_mixed and not contents.is_cigar
    if contents.is_cigar or contents.is_dosed or (noun.sub_form == "coil" and contents.has_flavor):
        return False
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
    if head[-1].form == E_LIQUID and not head[-1].term.doubtful:  # "Berry Whip E-Liquid"
        head = [noun for noun in head if not noun.term.doubtful]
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
    word = noun.term.text.lower()
    is_shape = noun.sub_form == "cigar" and not word.startswith("cigar")
    return word in _WEAK_NOUNS or (noun.term.doubtful and (noun.form == E_LIQUID or is_shape))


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
_LARGEST_POD_ML = 25
_ONLY_BOTTLES_ML = (60, 100, 120)  # no device or pod holds as much
_WEIGHT = re.compile(r"(?<![\d.])(?:(?:2[5-9]|[3-9]\d|\d{3,4}) ?(?:g|gm|gr|grams?)|[\d.]+ ?(?:kg|oz|ounces?|lbs?))\b")
_CIGAR_SIZE, _CIGAR_BOX = re.compile(CIGAR_SIZE, re.IGNORECASE), re.compile(CIGAR_BOX)
_CIGAR_COUNT = re.compile(r"\d+ cigars?\b")
_CONTAINER_OF = re.compile(r"\b(?:box|tin) of \d")
_BATTERY = re.compile(r"\d ?mah\b|\d ?w\b|18650|21700|(?:built-in|rechargeable|internal) battery")
_NEEDS_A_DEVICE = re.compile(r"replace|refill pod|compatib|not included|requires?|pods? only|kit\b")
_A_SPARE = re.compile(r"replace|pods|cartridge|empty|ohm|pack|pk|pcs")
_WATTS = re.compile(r"\d ?w\b")
_NOT_INCLUDED = re.compile(r"[^.]{0,20}not included", re.IGNORECASE)
_OHMS = re.compile(r"\d ?(?:ohm|ω)")
_BOTTLED = re.compile(r"bottles?\b|vg\b(?<![a-z]..)|pg\b(?<![a-z]..)")
_POUCHES = re.compile(r"pouches|per pouch|mg ?/ ?(?:g\b|pouch)")
_VAPED = re.compile(r"vap[eio]|flavou?rs(?! of)")
_SMOKED = re.compile(r"tobacco|molasses|shisha|hookah")
_HUE = r"(?:blue|green|pink|red|purple|yellow|white|black|gold|silver|gr[ae]y|brown|orange)"
_HUE_FOLLOWS = re.compile(rf" {_HUE}\b(?! \w)", re.IGNORECASE)
_SHADE = re.compile(r"orange|clear|champagne")
_KIT_SHADE = re.compile(
    rf"{_SHADE.pattern}|mint|lime|lemon|peach|cherry|plum|coffee|mocha|wine|cream|ice|fro[sz]\w+|arctic|glacier|polar"
)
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


def _contents_of(listing: NicotineListing, nouns: Sequence[_Noun], stated: Passage, words: Words) -> _Contents:
    title, rest = _said(listing.title), listing.description.once(_described)
    kinds = {noun.form for noun in nouns}
    is_kit = any(noun.form in (_KIT, DEVICE) and not noun.term.doubtful for noun in nouns)
    is_only_hardware = rest.battery and not (rest.strength or rest.puffs or rest.filled)
    is_coloured = is_kit and (is_only_hardware or any(fact.meaning == "color" for fact in listing.facts))
    has_flavor = bool(stated_passage(listing, "flavor", words).text) or (
        not is_coloured and _has_flavor(listing, is_kit)
    )
    is_filled, is_empty = _filling(listing, stated, title, rest, has_flavor)
    text = f"{title.text} {rest.text}"
    named = [not kinds.isdisjoint((_KIT, DEVICE, DISPOSABLE)), _POD in kinds, E_LIQUID in kinds]
    may_be_cigar = not (title.strength or title.puffs or title.battery)
    is_boxed = may_be_cigar and bool(
        _CIGAR_COUNT.match(title.text) or (not has_flavor and _CIGAR_BOX.search(title.text))
    )
    is_boxed_shape = any(noun.sub_form == "cigar" for noun in nouns) and bool(_CONTAINER_OF.search(title.text))
    contents = _Contents(
        form=None,
        is_filled=is_filled,
        is_empty=is_empty,
        has_strength=title.strength or rest.strength,
        has_puffs=title.puffs or rest.puffs,
        has_flavor=has_flavor,
        has_battery=title.battery or rest.battery,
        has_own_battery="mah" in text and not _is_part(listing, text, is_filled),
        is_dosed=title.strength,
        is_cigar=may_be_cigar and (_has_cigar_size(listing) or is_boxed_shape),
        is_boxed=is_boxed,
        is_weighed=bool(_WEIGHT.search(title.text)),
        is_mixed=named.count(True) > 1,
    )
    return contents._replace(form=_form_of_contents(listing, nouns, contents, title, rest))


def _form_of_contents(
    listing: NicotineListing, nouns: Sequence[_Noun], contents: _Contents, title: _Said, rest: _Said
) -> str | None:
    has_strength, has_puffs = contents.has_strength, contents.has_puffs
    has_flavor, has_battery = contents.has_flavor, contents.has_battery
    figures = listing.option.figures + listing.name.figures
    sizes = {figure.value for figure in figures if figure.unit == "ml"}

    is_hardware = any(noun.form in (_KIT, DEVICE) and not noun.term.doubtful for noun in nouns)
    holders = {noun.form for noun in nouns if not (noun.term.doubtful and max(sizes, default=0) > _LARGEST_POD_ML)}
    is_loose = not is_hardware and holders.isdisjoint((_POD, DISPOSABLE))
    is_bottled = title.bottled or rest.bottled
    is_called_liquid = any(noun.form == E_LIQUID for noun in (*nouns, *_nouns_in(listing.category)))
    size = max(sizes.intersection(_BOTTLE_ML), default=0)
    # Disposables hold 10, 15 and 20 mL too.
    may_be_device = size <= _LARGEST_POD_ML and not (is_bottled or is_called_liquid)
    is_like_device = may_be_device and (size > 10 or _has_model(listing) or listing.name.lower.endswith("vape"))
    is_bottle = is_loose and size > 0 and not (title.puffs or is_like_device)
    if is_bottle and not has_battery and (is_bottled or ((has_strength or has_flavor) and not has_puffs)):
        return E_LIQUID
    is_gear = not is_called_liquid and any(noun.form in (ACCESSORY, OTHER_FORM) for noun in nouns)
    if is_bottle and size in _ONLY_BOTTLES_ML and not (is_gear or has_battery):
        return E_LIQUID

    is_no_bottle = has_battery or not is_bottled or (has_puffs and not (sizes or is_called_liquid))
    # Cigars have round numbers in their names too.
    is_called_cigar = contents.is_cigar or any(
        one.sub_form == "cigar" for one in (*nouns, *_nouns_in(listing.category))
    )
    is_vaped = has_strength or has_battery or not is_loose
    is_vaped = is_vaped or (not is_called_cigar and (has_flavor or bool(_VAPED.search(f"{title.text} {rest.text}"))))
    if contents.is_filled and is_no_bottle and (has_puffs or (is_vaped and _has_model(listing))):
        return DISPOSABLE
    if is_loose and has_battery and has_flavor and not (contents.is_empty or is_bottled):
        return DISPOSABLE
    if has_strength and not sizes and _POUCHES.search(f"{title.text} {rest.text}"):
        return ORAL
    if is_loose and is_bottled and (has_strength or "vg" in rest.text) and (is_bottle or not has_battery):
        return E_LIQUID
    is_smoked = TOBACCO in holders or _SMOKED.search(f"{title.text} {listing.category.lower} {rest.text}")
    return TOBACCO if contents.is_weighed and is_smoked else None


def _has_cigar_size(listing: NicotineListing) -> bool:
    """Or states a cigar's wrapper or ring gauge."""
    texts = [passage.text for passage in listing.title] + [fact.value for fact in listing.facts]
    return any(fact.meaning == "cigar" for fact in listing.facts) or any(map(_CIGAR_SIZE.search, texts))


def _is_part(listing: NicotineListing, text: str, is_filled: bool) -> bool:
    """So that the battery which its text speaks of is another device's."""
    return bool(_A_SPARE.search(listing.name.lower) or (is_filled and _NEEDS_A_DEVICE.search(text)))


def _has_model(listing: NicotineListing) -> bool:
    """The name has a round number that may be its puffs."""
    return bool(_round_models(listing.name))


@kept
def _round_models(name: Passage) -> list[float]:
    return [one.value for one in model_numbers(name) if one.value >= 600 and one.value % 100 == 0]


def _filling(
    listing: NicotineListing, stated: Passage, title: _Said, rest: _Said, has_flavor: bool
) -> tuple[bool, bool]:
    """Whether it is sold filled, and whether empty. It may show neither."""
    if title.empty or stated.listed("forms", "empty") or (_OHMS.search(title.text) and not title.strength):
        return title.puffs, not title.puffs
    comes_with_a_bottle = rest.empty and not (rest.filled or rest.puffs or states_strength(listing.name))
    if title.puffs or title.filled or any(group.listed("forms", "filled") for group in (stated, listing.category)):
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
    signs = list(chain.from_iterable(map(_signs_in, passages)))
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
    if ("bottle" in passage.lower or "vg" in passage.lower or "pg" in passage.lower) and _BOTTLED.search(passage.lower):
        yield "bottled"
    for term in passage.listed("forms", "filled", "empty"):
        if not _NOT_INCLUDED.match(passage.text, term.end):
            yield term.kind


def _has_flavor(listing: NicotineListing, is_kit: bool) -> bool:
    """Hardware comes in "Orange", "Cherry Pink" and "Ice Blue", which are no flavors. A kit comes in "Mint" too."""
    shades = _KIT_SHADE if is_kit else _SHADE
    tastes = [
        term
        for passage in listing.title
        for term in passage.listed("flavors")
        if not _HUE_FOLLOWS.match(passage.text, term.end) and not shades.fullmatch(term.text.lower())
    ]
    colours = len(_COLOUR.findall(listing.option.text))
    return len(tastes) > 2 * colours
