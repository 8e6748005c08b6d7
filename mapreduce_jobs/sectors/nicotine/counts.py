"""How many devices, bottles, pods, pouches or sticks the price buys."""

import re
from collections.abc import Iterable, Iterator
from functools import cache

from mapreduce_jobs.grammar.counts import GUESS
from mapreduce_jobs.grammar.figures import Figure
from mapreduce_jobs.grammar.lexicon import NUMBER_WORDS
from mapreduce_jobs.sectors.common.facts import Fact
from mapreduce_jobs.sectors.common.findings import DERIVED, DESCRIPTION, FIELD, NAME, Findings
from mapreduce_jobs.sectors.common.words import Words
from mapreduce_jobs.sectors.nicotine.columns import DISPOSABLE, E_LIQUID, ORAL, PREFILLED_POD, TOBACCO
from mapreduce_jobs.sectors.nicotine.listing import (
    Description,
    NicotineListing,
    Passage,
    Stated,
    as_passage,
    as_stated,
    figures_in,
    is_bare,
    kept,
    surest,
    values_of,
)

_MOST_LIQUID_PIECES = 100
_STICKS, _CIGARS = "sticks", "cigars"  # tobacco that comes in packets of 20 or more, and the rest
_FEWEST_IN_A_CAN = {ORAL: 12, _STICKS: 20, _CIGARS: 1}  # a smaller "5 pack" is five cans or packets

_NOUNS = {
    DISPOSABLE: r"disposable|device|vape|bar\b|unit|piece|pc",
    PREFILLED_POD: r"pod|cartridge|cart\b|refill|capsule|cartomi[sz]er|piece|pc",
    E_LIQUID: r"bottle",
    ORAL: r"pouche|portion|lozenge|piece|pc|toothpick|pick|tablet|gum",
    _STICKS: r"cigarette|stick|piece|pc",
    _CIGARS: r"cigarillo|cigar|stick|tubo|piece|pc",
}
_CANS = r"(?:cans?|tins?|tubs?|packs|packets|boxes)\b"
_BOX = r"(?:pack|pk|box|bx|set|carton|can|tin|pkt|packet|bundle|cabinet|chest|jar|sampler|tube|mazo|display)"
_SPELLED = rf"twenty[ -](?:one|two|three|four|five|six)|{'|'.join(NUMBER_WORDS)}|a pair of"
_COUNT = rf"\(?(\d{{1,3}}|{_SPELLED})\)?(?![\d.,/]\d|\d| ?(?:%|m[lgm]|(?:k|g|grams?|oz)\b|\"))"
_N = rf"(?<![\w.$£€/-]){_COUNT}"
_APART = r"(?:^|(?<=[|(\[,:–—-] )|(?<=[(\[]))"
_ENDS = r"(?= ?(?:$|[|()\[\],+–—-]|ct\b|count\b|cigar))"
_BETWEEN = r"(?:(?!(?:of|in|per|for|and|or|to|with|flavou?rs?|modes?|different|\d+ )\b)[\w.%-]+ )"
_PLURAL = {kind: re.compile(rf"(?:{noun})s\b") for kind, noun in _NOUNS.items()}  # much quicker to rule out
_SOLD_AS = re.compile(
    rf"\b{_BOX}s? of {_N}(?! [\d.]+ ?ml| {_CANS})|{_N}[ -]?(?:(?:pack|pk)\b(?! of \d)|ct\b|count\b)"
    rf"|{_N} ?(?:pcs|pieces|units|pouches|portions|sticks|cigarettes|cigars)? ?(?:per|/|in (?:a|each)|to a) ?"
    r"(?:pack|box|bx|can|tin|bundle)\b"
    rf"|(?:quantity|qty|pack size|count|(?:pouches|pods|portions|pieces|cigars|devices)"
    rf"(?: included| ?(?:per|/|in a) ?\w+)?): {_N}",
    re.IGNORECASE,
)
_OUTER = re.compile(
    rf"{_N}[ -]?(?:x )?{_CANS}|(?:roll|sleeve|log) of {_N}(?! pouch)|{_N}(?= ?x ?\d+ ?(?:pk|pack|ct|cigar))",
    re.IGNORECASE,
)
_ANY_PACK = re.compile(r"\b(?:(?:multi|mix|twin|double|value)[ -]?pack|sampler|bundle|carton|roll|sleeve)\b", re.I)
_CASE = re.compile(r"carton|roll\b|sleeve", re.I)
_IN_PACKETS = re.compile(r"carton|cigarette|sticks", re.I)
_SAMPLER = re.compile(r"sampler|variety pack", re.IGNORECASE)
_FLAVORS = re.compile(rf"(?:includes|contains|provides|features|offers|with) {_N} (?:[\w-]+ ){{0,6}}flavou?rs", re.I)


def put_count(listing: NicotineListing, form: str, from_size: Stated | None, words: Words, found: Findings) -> None:
    kind = _kind(listing, form, found.values.get("sub_form"))
    meanings = ("count", "pack", "size", "box") if form == TOBACCO else ("count", "pack", "size")
    ranks = listing.with_facts(
        listing.by_rank(_counts, kind), meanings, lambda fact: _counts_in_title(_as_count(fact, words), kind)
    )
    stated: list[Stated] | None
    if given := [fact for fact in listing.facts if fact.label == "pack_count" and is_bare(fact)]:
        stated = [one._replace(text=given[0].text) for one in _matched(_SOLD_AS, _as_count(given[0], words))]
    elif kind in _FEWEST_IN_A_CAN:
        is_pouch = form == ORAL and found.values.get("sub_form") not in ("gum", "lozenge", "toothpick")
        stated = _nested(listing, kind, is_pouch, ranks, words)
    else:
        stated = _plain(listing, ranks, form, from_size)
    if stated is None or len(values_of(stated)) > 1:
        found.flags.add("pack_size_unknown")
    elif stated and kind not in _FEWEST_IN_A_CAN and stated[0].value > _MOST_LIQUID_PIECES:
        found.flags |= {"figure_out_of_range", "pack_size_unknown"}
    elif stated:
        found.put("pack_count", int(stated[0].value), stated[0], "stated_count")
    elif _is_titled(listing, _SAMPLER) and form != ORAL and (flavors := surest(listing.by_rank(_sampled))):
        found.put("pack_count", int(flavors[0].value), flavors[0], "one_of_each_flavor")
    elif _is_titled(listing, _ANY_PACK) and form != E_LIQUID:
        found.flags.add("pack_size_unknown")


def _kind(listing: NicotineListing, form: str, sub_form: str | None) -> str:
    if form != TOBACCO:
        return form
    is_in_packets = sub_form in ("cigarette", "heated") or (sub_form != "cigar" and _is_titled(listing, _IN_PACKETS))
    return _STICKS if is_in_packets else _CIGARS


def _as_count(fact: Fact, words: Words) -> Passage:
    """A bare "Size" or "Quantity" may be anything, such as the stock, and so takes no unit."""
    units = {"pack": "pack", "cans": "cans", "size": ""}
    return as_passage(fact, words, units.get(fact.meaning, "ct"))


def _is_titled(listing: NicotineListing, pattern: re.Pattern[str]) -> bool:
    return any(pattern.search(passage.text) for passage in listing.title)


def _sampled(passage: Passage) -> Iterator[Stated]:
    return _matched(_FLAVORS, passage)


def _plain(
    listing: NicotineListing, ranks: list[list[Stated]], form: str, from_size: Stated | None
) -> list[Stated] | None:
    if form == PREFILLED_POD and ranks[0] and ranks[1]:  # the option may count pods, or boxes of them
        return ranks[1] if values_of(ranks[0]) == [1] else ranks[0] + ranks[1]
    if ranks[0] or ranks[1]:
        return surest(ranks)
    if from_size:
        return [from_size]
    # "1 x pod" often stands in the list of contents of a pack of several.
    several = surest([one for one in rank if one.value > 1] for rank in ranks)
    if several and form != PREFILLED_POD:  # a wholesaler's boxes need not be what the price buys
        trade = listing.description.once(_terms_of_trade)
        if "sold singly" in trade:
            several = []
            ranks = [[one for one in rank if one.value == 1] for rank in ranks]
        elif trade:
            return None
    return several or surest(ranks)


def _terms_of_trade(description: Description) -> set[str]:
    return {term.kind for passage in description.passages for term in passage.listed("cues", "sold singly", "case")}


def _nested(
    listing: NicotineListing, kind: str, is_pouch: bool, ranks: list[list[Stated]], words: Words
) -> list[Stated] | None:
    """Pouches come in cans and sticks in packets, of which the price may buy several. None if that is left open."""
    fewest = _FEWEST_IN_A_CAN[kind]
    titled = [_cans(passage, kind) for passage in listing.title]
    cans = listing.with_facts(titled, ("cans", "pack", "size"), lambda fact: _cans(_as_count(fact, words), kind))
    outer = surest(cans)
    in_can = surest(
        listing.with_facts([[], []], ("count per can",), lambda fact: _matched(_SOLD_AS, _as_count(fact, words)))
    )

    def is_of_cans(one: Stated) -> bool:
        """A pouch shop's "30 Pack" is cans, unless it only repeats what a can holds."""
        is_pack = is_pouch and one.origin != DESCRIPTION and bool(_N_PACK.search(one.text))
        is_pack = is_pack or (is_pouch and one.origin == FIELD and one.text.lower().startswith("pack of"))
        repeats = one.origin == NAME and one.value in values_of(in_can or surest(ranks[2:]))
        return one.value < fewest or (is_pack and not repeats)

    pieces = [[one for one in rank if not is_of_cans(one)] for rank in ranks]
    inner = surest(pieces[:2]) or in_can or surest(pieces)
    outer = outer or surest([one for one in rank if is_of_cans(one)] for rank in ranks[:2])
    packs = (_counts_in_title(_as_count(fact, words), kind) for fact in listing.facts if fact.meaning == "pack")
    outer = outer or [one for stated in packs for one in stated if is_of_cans(one)]
    if not outer and _is_titled(listing, _CASE):
        described = surest(listing.by_rank(_cans, kind))
        outer = described or surest([one for one in rank if 1 < one.value < fewest] for rank in ranks)
    if not outer and _is_left_open(listing, kind, ranks):
        return None
    if len(values_of(outer)) > 1 or (outer and outer[0].value > 1 and not inner):
        return None
    if not inner:
        return []
    of_one_can = in_can or [one for one in inner if _OF_ONE_CAN.search(one.text)]
    if outer and of_one_can and inner[0].origin == DESCRIPTION:
        inner = of_one_can
    each, most = min(inner), max(inner)
    if not outer:
        if most.origin == DESCRIPTION and values_of(inner) == [each.value, 10 * each.value]:
            return [most]
        is_one_of_several = kind != _CIGARS and most.value < 2.5 * fewest and _is_titled(listing, _ANY_PACK)
        return None if is_one_of_several else inner
    if most.value != each.value and most.value != each.value * outer[0].value:
        return None
    if most.value == each.value and each.value not in values_of(of_one_can):
        if kind == _CIGARS and outer[0].value > 1:
            return None  # "5 Tins, 50 Cigars" may be 50 or 250
        if each.value >= fewest * outer[0].value > fewest:  # it is the total already
            return [each]
    return [Stated(outer[0].value * each.value, f"{outer[0].text} x {each.text}", DERIVED)]


def _is_left_open(listing: NicotineListing, kind: str, ranks: list[list[Stated]]) -> bool:
    """An option of a bare "10" may be cans, and "Box of 30" under the name "2 Pack" may be 30 packs."""
    option = listing.option.text.strip()
    if option.isdigit() and option != "1" and all(fact.value != option for fact in listing.facts):
        return True
    packed = [one for one in ranks[1] if re.search(r"(?i)pack|pk|tin", one.text)]
    return kind == _CIGARS and bool(packed and ranks[0]) and max(ranks[0]).value > max(packed).value


def _cans(passage: Passage, kind: str) -> list[Stated]:
    return list(_matched(_OUTER, _without_names(passage, kind)))


@kept
def _counts(passage: Passage, kind: str) -> Iterable[Stated]:
    if passage.origin != DESCRIPTION:
        return _counts_in_title(passage, kind)
    if _BOX_HEADING.search(passage.heading) and not _NOT_THE_PRODUCT.search(passage.text) and passage.text[0].isdigit():
        return _counts_in_the_box(passage, kind)
    return _counts_in_prose(passage, kind)


# In a name or an option.

_N_PACK = re.compile(r"(?:pack|pk)$|^pack ?\d+$", re.IGNORECASE)
_OF_ONE_CAN = re.compile(r"(?:per|/|each|in a) ?(?:can|tin|pack)|(?:can|tin|pack|packet)s? of", re.IGNORECASE)
_JUST_ONE = re.compile(r"(?i)\b(1) ?(?:pc|bottle|unit|pod|cigar|stick)\b")
_SINGLE = re.compile(rf"{_APART}singles?(?: cigar| stick)?{_ENDS}|\bsingle(?: cigar| stick)?$", re.IGNORECASE)
_BOXED = re.compile(  # "Box 25", "Bx/25", "pack10", "25 Box", "25's", "5 Cigar Sampler", "(25)"
    rf"\b{_BOX}(?: ?[/:-] ?| x ?| )?{_COUNT}{_ENDS}|{_APART}{_COUNT}[ -]{_BOX}{_ENDS}"
    rf"|\b(?:box|bx|bundle)(?: ?[/:-] ?| )?{_COUNT}(?= [a-z]{{2}})(?! {_CANS})"
    rf"|\b(10|20|25|30|40|50)['’]?s\b|{_N}[ -](?:cigar|stick) {_BOX}\b|\(([12]?\d)\)$",
    re.IGNORECASE,
)
_CIGARETTE_LENGTHS = (72, 99, 100, 120)  # in millimetres, as in "Gold Box 100"
_SHOTS = re.compile(r"\b\d\b[^+&|()]{0,30}\bshots?\b", re.IGNORECASE)
_NUMBERED = r"(?:\bn[or]\.?|\bn[º°]|#|\bnumber|\bseries?|\bvol\.?) ?\d+"
_LENGTH = r"\d\d?(?:\.\d+|[ -]\d/\d\d?| ?[¼-¾⅛-⅞])?(?:\"|”|''| ?in\b)?"
_CIGAR_SIZE = rf"(?<![\d.])(?<!of ){_LENGTH} ?[x×] ?[2-8]\d\b|\b[2-8]\d ?[x×] ?{_LENGTH}(?!\d)"
# "Mark 2 Pods" and "88 Pouches": a number that runs on from a name's words, or begins it, is part of the name.
_RUNS_ON = r"(?:^|(?<=[^\W\d] )(?<!\bof )(?<!\dm[gl] )(?<!with )(?<!\bx )(?<!box )(?<!pack )(?<!bundle )(?<!sampler ))"
_USUAL = {ORAL: r"1[2-9]|2\d|30", _STICKS: r"20|200"}  # and so a count even there
_IN_A_NAME = {
    kind: re.compile(
        rf"{_RUNS_ON}(?!(?:{_USUAL.get(kind, '0')}) )\d+(?= (?:nicotine )?(?!pieces|pcs|units|bottles)(?:{noun})s\b)"
        r"(?! \w+ ?(?:per|/|in a|pack\b(?! of)))",
        re.IGNORECASE,
    )
    for kind, noun in _NOUNS.items()
}
_NO_COUNT = {
    kind: re.compile(f"{_NUMBERED}|{_CIGAR_SIZE}" if kind == _CIGARS else _NUMBERED, re.IGNORECASE) for kind in _NOUNS
}


def _counts_in_title(passage: Passage, kind: str) -> list[Stated]:
    passage = _without_names(passage, kind)
    said = list(_matched(_SOLD_AS, passage)) if _MAY_COUNT.search(passage.lower) else []
    if kind in _FEWEST_IN_A_CAN:
        said += [one for one in _matched(_BOXED, passage) if kind != _STICKS or one.value not in _CIGARETTE_LENGTHS]
    if kind != _CIGARS:
        said += [as_stated(figure) for figure in passage.figures if _is_count(figure)]
    if "single" in passage.lower and (single := _SINGLE.search(passage.text)):
        said.append(Stated(1, single[0], passage.origin))
    if _PLURAL[kind].search(passage.lower):
        said += [one for one in _matched(_pieces(kind), passage) if one.text.count(" ") == 1]
    said += _matched(_JUST_ONE, passage)
    cans = values_of(_matched(_OUTER, passage)) if kind in (ORAL, _STICKS) else []
    said = [one for one in said if one.value not in cans or _OF_ONE_CAN.search(one.text)]
    return [one for one in said if not _is_part_of_device(one, kind)]


def _without_names(passage: Passage, kind: str) -> Passage:
    """The passage without the numbers that name a brand, a model or a cigar's size, or count a shortfill's shots."""
    text = _NO_COUNT[kind].sub("|", passage.text)
    if kind == E_LIQUID and "shortfill" in passage.lower.replace(" ", ""):
        text = _SHOTS.sub("|", text)
    if passage.origin == NAME and _PLURAL[kind].search(passage.lower):
        flavors = tuple(f"{term.text} " for term in passage.listed("flavors"))  # a model's number follows none
        text = _IN_A_NAME[kind].sub(lambda match: match[0] if _follows(match, flavors, kind) else "", text)
    return passage if text == passage.text else Passage(text, passage.origin, figures_in(text, passage.origin), ())


def _follows(match: re.Match[str], flavors: tuple[str, ...], kind: str) -> bool:
    """After a pouch's or a cigar's flavor, a number is still its strength or its name."""
    return kind not in _FEWEST_IN_A_CAN and match.string.endswith(flavors, 0, match.start())


def _is_count(figure: Figure) -> bool:
    """A bare "x10" is a pack, but "X2" and "X8500" are models."""
    is_doubtful = figure.label == GUESS or figure.value > _MOST_LIQUID_PIECES * 2
    is_whole = figure.unit == "count" and figure.value >= 1 and not figure.value % 1
    return is_whole and (not is_doubtful or figure.value in (3, 5, 10, 20))


def _is_part_of_device(count: Stated, kind: str) -> bool:
    """A kit's "2 pods" and "4 x 2ml" are one device's."""
    return kind == DISPOSABLE and count.value <= 4 and bool(re.search(r"(?i)pod|ml|cartridge", count.text))


# In a description.

_BOX_HEADING = re.compile(r"includ|content|box|package|comes with")
_NOT_THE_PRODUCT = re.compile(r"manual|cable|charg|lanyard|card|dock|adapter|puffs? per|=", re.IGNORECASE)
_MAY_COUNT = re.compile(
    r"pack|pk|bx|ct\b|count|box|set|can|tin|qty|quantity|pod|cart|pouch|portion|piece|stick|cigar|loz|pick|devices"
    r"|bundle|carton|cabinet|chest|jar|sampler|tube|mazo|display"
)
_PACKED = {
    _CIGARS: re.compile(r"\b(?:pack|box|bundle|tin|sampler|contain|includ)|^\d+ cigar"),
    PREFILLED_POD: re.compile(r"pack|box|includ|contain|set|^\w+ (?:x )?(?:[\w.-]+ ){0,2}(?:pod|cartridge)s"),
    DISPOSABLE: re.compile(
        r"\b(?:pack|box)\b|(?:^|comes with |includes )\d+ (?:x )?(?:disposable )?(?:device|disposable|vape)s"
    ),
}
_AN_OFFER = re.compile(
    r"\b(?:save|buy|bundles|deals?|discount|bulk|wholesale|order|puff count|cases?|also sold|\d+ available"
    r"|(?:singles?|singly|individually) or)\b|/(?:carton|ctn)",
    re.IGNORECASE,
)
_AN_EDITION = re.compile(r"\d (?:\w+ )?boxes")  # "Only 500 boxes of 10 were made"
_LIKENED = re.compile(r"\b(?:equal|equivalent|equates|same as|as (?:much|many|long) as|comparable)(?:[^,;]|,\d)*", re.I)
_AFTER_A_NAME = re.compile(
    r"(?<=\w )[A-Z]\w+ \d+(?= (?:nicotine )?(?:pouches|cigars|pods|devices))"
)  # "Mint 12 pouches"
_SMOKED = re.compile(r"(?:\b(?:packs? of|\d+|one|two|three)[ -]){1,3}(?:[a-z]+ ){0,3}(?:cigarettes?|cigs|smokes)", re.I)


@cache
def _in_the_box(kind: str) -> re.Pattern[str]:
    return re.compile(rf"{_N} ?(?:x|pcs?|\*)? (?=.*(?:{_NOUNS[kind]}))", re.IGNORECASE)


def _counts_in_the_box(passage: Passage, kind: str) -> Iterator[Stated]:
    """A line in the list of what a box holds: "2 x Pod"."""
    match = _in_the_box(kind).match(passage.text)
    if match and not (kind == DISPOSABLE and re.search(r"(?i)pods?\b", passage.text)):
        yield Stated(_number(match), passage.text, passage.origin)


def _counts_in_prose(passage: Passage, kind: str) -> Iterator[Stated]:
    if not _MAY_COUNT.search(passage.lower) or _AN_OFFER.search(passage.text):
        return
    if kind == _CIGARS and _AN_EDITION.search(passage.lower):
        return
    is_packed = kind in (ORAL, _STICKS) or (kind in _PACKED and _PACKED[kind].search(passage.lower))
    if not (is_packed or _SOLD_AS.search(passage.text)):
        return
    text = passage.text
    for make in passage.listed("forms", "tobacco:heated"):  # sticks go by their make's name
        text = text.replace(make.text, "sticks")
    text = _NO_COUNT[kind].sub("|", _LIKENED.sub("", _AFTER_A_NAME.sub("", text)))
    if kind != _STICKS and ("cig" in passage.lower or "smokes" in passage.lower):
        text = _SMOKED.sub("|", text)
    passage = Passage(text, passage.origin, (), ())
    yield from _matched(_SOLD_AS, passage)
    if is_packed and _PLURAL[kind].search(passage.lower):
        yield from _matched(_pieces(kind), passage)


@cache  # these patterns are slow to compile, and most processes need few or none
def _pieces(kind: str) -> re.Pattern[str]:
    return re.compile(rf"{_N}(?: ?x)? {_BETWEEN}{{0,3}}?(?:{_NOUNS[kind]})s\b", re.IGNORECASE)


def _matched(pattern: re.Pattern[str], passage: Passage) -> Iterator[Stated]:
    for match in pattern.finditer(passage.text):
        if number := _number(match):
            yield Stated(number, match[0], passage.origin)


def _number(match: re.Match[str]) -> float:
    word = next(group for group in match.groups() if group).lower().removeprefix("a ")
    return NUMBER_WORDS.get(word) or sum(NUMBER_WORDS.get(part) or float(part) for part in re.split("[ -]", word))
