"""How much the price buys: the liquid in one device, bottle or pod, and the number of pieces."""

import re
from collections.abc import Iterable, Iterator

from mapreduce_jobs.grammar.counts import GUESS
from mapreduce_jobs.grammar.figures import Figure
from mapreduce_jobs.grammar.lexicon import NUMBER_WORDS
from mapreduce_jobs.sectors.common.findings import DERIVED, DESCRIPTION, Findings, near
from mapreduce_jobs.sectors.nicotine.columns import DISPOSABLE, E_LIQUID, ORAL, PREFILLED_POD, TOBACCO
from mapreduce_jobs.sectors.nicotine.listing import NicotineListing, Passage, Stated, as_stated, kept, surest, values_of
from mapreduce_jobs.sectors.nicotine.strengths import tells_of_a_shot

_USUAL_ML = {DISPOSABLE: (0.5, 120), PREFILLED_POD: (0.3, 60), E_LIQUID: (5, 1000)}

_ML = r"(\d{1,4}(?:\.\d{1,2})?) ?ml\b"
_MULTIPLIERS = {"two": 2, "dual": 2, "twin": 2, "double": 2, "three": 3, "four": 4, "five": 5, "six": 6, "ten": 10}
_MULTIPLIER = rf"(?<![\w.])(\d\d?|{'|'.join(_MULTIPLIERS)})"
_SEVERAL = [
    re.compile(rf"{_MULTIPLIER}\)? ?[x×*] ?\(?{_ML}", re.IGNORECASE),
    re.compile(
        rf"(?:^|(?<=[a-z:,] )|\(){_MULTIPLIER}\)? {_ML}(?= (?:[\w-]+ ){{0,3}}(?:bottle|(?:tank|pod|cartridge)s))", re.I
    ),
    re.compile(rf"{_MULTIPLIER} (?:bottle|tank|pod|cartridge)s (?:of |\(|x ){_ML}", re.IGNORECASE),
]
_SEVERAL_AFTER = re.compile(rf"(?<![\d.]){_ML} ?[x×*] ?(\d\d?)(?![\d.]| ?m)", re.IGNORECASE)
_MAY_MULTIPLY = re.compile(r"[x×*][ (\d]|bottle|tanks|pods|cartridges")  # much quicker than the patterns above
_ADDED = re.compile(rf"(?<![\d.])(\d\d?(?:\.\d)?) ?(?:ml\b[a-z -]{{0,25}}?)?(?:\+|\bplus\b) ?(?:an? )?{_ML}", re.I)
_WITH_REFILL = re.compile(
    rf"(?<![\d.]){_ML}[a-z -]{{0,25}}(?:and|with|&) (?:an? )?{_ML}(?=[a-z -]{{0,15}}refill)", re.I
)
_OF_THE_BOX = re.compile(r"total[^:]{0,20}per (?:box|pack|case)|ml per (?:box|pack|case)|per day", re.IGNORECASE)


def put_liquid(listing: NicotineListing, form: str, found: Findings) -> Stated | None:
    """Returns the number of bottles or pods, where the size gives it: "2 x 60ml"."""
    least, most = _USUAL_ML[form]
    ranks = listing.by_rank(_sizes, form)
    if any(not least <= one.value <= most for one in surest(ranks)):
        found.flags.add("figure_out_of_range")
    ranks = [[one for one in rank if least <= one.value <= most] for rank in ranks]
    size = _one_size(ranks, form, found)
    if size is None:
        return None
    if form != DISPOSABLE and (several := _count_and_size(listing, size)):
        count, each = several
        found.put("liquid_ml", each.value, each, "size_of_each")
        return count
    if size.origin != DESCRIPTION and ranks[2] and size.value not in values_of(ranks[2]):
        found.flags.add("liquid_conflict")
    found.put("liquid_ml", size.value, size, "stated_size")
    return None


def _count_and_size(listing: NicotineListing, size: Stated) -> tuple[Stated, Stated] | None:
    """The first multiple, such as "2 x 60ml", that accounts for the size."""
    for passage in (*listing.title, *listing.description.passages):
        for count, each in _multiples(passage):
            is_split = count.value > 1 and near(count.value * each.value, size.value, 0.001)  # "120ml" is 2 x 60
            if is_split or (each.value == size.value and (count.value > 1 or passage in listing.title)):
                return count, each
    return None


def _one_size(ranks: list[list[Stated]], form: str, found: Findings) -> Stated | None:
    stated = surest(ranks)
    sizes = values_of(stated)
    if len(sizes) < 2:
        return stated[0] if stated else None
    if form != E_LIQUID and (near(sum(sizes[:-1]), sizes[-1], 0.001) or _is_total(stated)):
        return max(stated)
    if found.values.get("sub_form") == "shortfill" and len(sizes) == 2 and near(sizes[0] * 1.2, sizes[1]):
        return min(stated)  # the bottle leaves room for a shot
    if stated[0].origin == DESCRIPTION and form != E_LIQUID:
        if not ranks[2]:
            return stated[0]  # later prose compares it with other models
        if repeated := [one for one in stated if one.value in values_of(ranks[3][:1])]:
            return repeated[0]
    found.flags.add("several_liquid_sizes")
    return None


def _is_total(stated: list[Stated]) -> bool:
    return bool(re.search(r"[+×*]|\d ?x|total|dual|two", max(stated).text, re.IGNORECASE))


@kept
def _sizes(passage: Passage, form: str) -> Iterator[Stated]:
    text = passage.text
    if "ml" not in passage.lower or _OF_THE_BOX.search(text):
        return
    figures = [figure for figure in passage.figures if figure.unit == "ml" and figure.high is None]
    if form == E_LIQUID and passage.origin == DESCRIPTION and tells_of_a_shot(passage):
        figures = [figure for figure in figures[:1] if figure.value > 10]
    may_add = form != E_LIQUID and any(sign in passage.lower for sign in ("+", "plus", "refill"))
    if may_add and (added := _ADDED.search(text) or _WITH_REFILL.search(text)):
        yield Stated(float(added[1]) + float(added[2]), f"{added[0]} in total", passage.origin)
        return
    if multiples := _multiples(passage):
        count, each = multiples[0]
        total = count.value * each.value
        is_tanks = form == DISPOSABLE and count.value <= 4
        yield each._replace(value=total) if is_tanks else each
        figures = [figure for figure in figures if figure.value not in (each.value, total)]
    yield from map(as_stated, figures)


@kept
def _multiples(passage: Passage) -> Iterator[tuple[Stated, Stated]]:
    """Each count that multiplies a size, with that size."""
    if "ml" not in passage.lower or not _MAY_MULTIPLY.search(passage.lower):
        return
    said = [(match[1], match[2], match[0]) for pattern in _SEVERAL for match in pattern.finditer(passage.text)]
    said += [(match[2], match[1], match[0]) for match in _SEVERAL_AFTER.finditer(passage.text)]
    for count, each, text in said:
        if number := float(_MULTIPLIERS.get(count.lower()) or count):
            yield Stated(number, text, passage.origin), Stated(float(each), text, passage.origin)


# How many devices, bottles, pods, pouches or sticks the price buys.

_MOST_LIQUID_PIECES = 100
_FEWEST_IN_A_CAN = {ORAL: 12, TOBACCO: 20}  # a smaller "5 pack" of these is five cans or packets

_N = rf"(?<![\w.$£€/-])\(?(\d{{1,3}}|{'|'.join(NUMBER_WORDS)}|a pair of)\)?(?![\d.,]\d|\d| ?(?:%|m[lgm]|k\b))"
_NOUNS = {
    DISPOSABLE: r"disposable|device|vape|bar\b|unit|piece|pc",
    PREFILLED_POD: r"pod|cartridge|cart\b|refill|capsule|cartomi[sz]er|piece|pc",
    E_LIQUID: r"bottle",
    ORAL: r"pouche|portion|lozenge|piece|pc|toothpick|pick|tablet|gum",
    TOBACCO: r"cigarette|cigarillo|cigar|stick|heet|piece|pc",
}
_BETWEEN = r"(?:(?!(?:of|in|per|for|and|or|to|with|flavou?rs?|modes?|different|\d+ )\b)[\w.%-]+ )"
_PIECES = {form: re.compile(rf"{_N}(?: ?x)? {_BETWEEN}{{0,3}}?(?:{noun})s\b", re.I) for form, noun in _NOUNS.items()}
_PLURAL = {form: re.compile(rf"(?:{noun})s\b") for form, noun in _NOUNS.items()}  # much quicker to rule out
_JUST_ONE = re.compile(r"(?i)\b(1) ?(?:pc|bottle|unit|pod)\b")
_IN_A_PACKET = re.compile(r"\b(20|25|30|40)'?s\b")
_IN_THE_BOX = {form: re.compile(rf"{_N} ?(?:x|pcs?|\*)? (?=.*(?:{noun}))", re.I) for form, noun in _NOUNS.items()}
_BOX_HEADING = re.compile(r"includ|content|box|package|comes with")
_NOT_THE_PRODUCT = re.compile(r"manual|cable|charg|lanyard|card|dock|adapter|puffs? per|=", re.IGNORECASE)
_SOLD_AS = re.compile(
    rf"\b(?:pack|box|set|carton|can|tin|pkt|packet)s? of {_N}(?! [\d.]+ ?ml)|{_N}[ -]?(?:pack\b|pk\b|ct\b|count\b)"
    rf"|{_N} ?(?:pcs|pieces|units)? ?(?:per|/|in (?:a|each)) ?(?:pack|box|can|tin)\b"
    rf"|(?:quantity|qty|pack size|count|(?:pouches|pods|portions|pieces)(?: ?(?:per|/) ?\w+)?): {_N}",
    re.IGNORECASE,
)
_MAY_COUNT = re.compile(
    r"pack|pk|ct\b|count|box|set|can|tin|qty|quantity|pod|cart|pouch|portion|piece|stick|heet|cigar|loz|pick"
)
_PACKED = re.compile(r"pack|box|includ|contain|set")
_AN_OFFER = re.compile(r"\b(?:save|buy|bundles|deals?|discount|bulk|wholesale|order|puff count|cases?)\b", re.I)
_OUTER = re.compile(rf"{_N}[ -]?(?:x )?(?:cans?|tins?|tubs?|packs|packets|boxes)\b|(?:roll|sleeve|log) of {_N}", re.I)
_ANY_PACK = re.compile(r"\b(?:multi-?pack|sampler|bundle|carton|roll|sleeve|(?:twin|double|value) pack)\b", re.I)
_CASE = re.compile(r"carton|roll\b|sleeve", re.I)
_STICKS = re.compile(r"carton|cigarette|stick|heets|terea", re.I)
_SAMPLER = re.compile(r"sampler|variety pack", re.IGNORECASE)
_FLAVORS = re.compile(rf"(?:includes|contains|provides|features|offers|with) {_N} (?:[\w-]+ ){{0,6}}flavou?rs", re.I)


def put_count(listing: NicotineListing, form: str, from_size: Stated | None, found: Findings) -> None:
    ranks = listing.by_rank(_counts, form)
    stated = _nested(listing, form, ranks) if form in _FEWEST_IN_A_CAN else _plain(ranks, form, from_size)
    if stated is None or len(values_of(stated)) > 1:
        found.flags.add("pack_size_unknown")
    elif stated and form not in _FEWEST_IN_A_CAN and stated[0].value > _MOST_LIQUID_PIECES:
        found.flags |= {"figure_out_of_range", "pack_size_unknown"}
    elif stated:
        found.put("pack_count", int(stated[0].value), stated[0], "stated_count")
    elif _is_titled(listing, _SAMPLER) and (flavors := surest(listing.by_rank(_sampled))):
        found.put("pack_count", int(flavors[0].value), flavors[0], "one_of_each_flavor")
    elif _is_titled(listing, _ANY_PACK) and form != E_LIQUID:
        found.flags.add("pack_size_unknown")


def _is_titled(listing: NicotineListing, pattern: re.Pattern[str]) -> bool:
    return any(pattern.search(passage.text) for passage in listing.title)


def _sampled(passage: Passage) -> Iterator[Stated]:
    return _matched(_FLAVORS, passage)


def _plain(ranks: list[list[Stated]], form: str, from_size: Stated | None) -> list[Stated]:
    if form == PREFILLED_POD and ranks[0] and ranks[1]:  # the option may count pods, or boxes of them
        return ranks[1] if values_of(ranks[0]) == [1] else ranks[0] + ranks[1]
    if ranks[0] or ranks[1]:
        return surest(ranks)
    if from_size:
        return [from_size]
    # "1 x pod" often stands in the list of contents of a pack of several.
    return surest([one for one in rank if one.value > 1] for rank in ranks) or surest(ranks)


def _nested(listing: NicotineListing, form: str, ranks: list[list[Stated]]) -> list[Stated] | None:
    """Pouches come in cans and sticks in packets, of which the price may buy several. None if that is left open."""
    fewest = _FEWEST_IN_A_CAN[form]
    outer = surest([list(_matched(_OUTER, passage)) for passage in listing.title])
    inner = surest([one for one in rank if one.value >= fewest] for rank in ranks)
    small = [one for one in surest(ranks[:2]) if one.value < fewest and one.value not in values_of(outer)]
    if not small and _is_titled(listing, _CASE):
        small = surest([one for one in rank if 1 < one.value < fewest] for rank in ranks)
    if form == TOBACCO and not _is_titled(listing, _STICKS):
        inner, small = small or surest(ranks[:2]) or surest(ranks), []  # cigars are sold in fives and singly
    outer = outer or small
    if len(values_of(outer)) > 1 or (outer and outer[0].value > 1 and not inner):
        return None
    if not outer or not inner:
        return [max(inner)] if _is_multiple(values_of(inner)) and inner[0].origin == DESCRIPTION else inner
    each = min(inner)
    if len(values_of(inner)) > 1 and max(inner).value != each.value * outer[0].value:
        return None
    if each.value >= fewest * outer[0].value > fewest * 4:  # it is the total already
        return [each]
    return [Stated(outer[0].value * each.value, f"{outer[0].text} x {each.text}", DERIVED)]


def _is_multiple(counts: list[float]) -> bool:
    return len(counts) == 2 and counts[1] == 10 * counts[0]


@kept
def _counts(passage: Passage, form: str) -> Iterable[Stated]:
    if passage.origin != DESCRIPTION:
        return _counts_in_title(passage, form)
    if _BOX_HEADING.search(passage.heading) and not _NOT_THE_PRODUCT.search(passage.text) and passage.text[0].isdigit():
        return _counts_in_the_box(passage, form)
    return _counts_in_prose(passage, form)


def _counts_in_title(passage: Passage, form: str) -> list[Stated]:
    said = [as_stated(figure) for figure in passage.figures if _is_count(figure)]
    if _PLURAL[form].search(passage.lower):
        said += [one for one in _matched(_PIECES[form], passage) if one.text.count(" ") == 1]
    if _MAY_COUNT.search(passage.lower):
        said += _matched(_SOLD_AS, passage)
    said += _matched(_JUST_ONE, passage)
    if form == TOBACCO:
        said += _matched(_IN_A_PACKET, passage)
    return [one for one in said if not _is_part_of_device(one, form)]


def _counts_in_the_box(passage: Passage, form: str) -> Iterator[Stated]:
    """A line in the list of what a box holds: "2 x Pod"."""
    match = _IN_THE_BOX[form].match(passage.text)
    if match and not (form == DISPOSABLE and re.search(r"(?i)pods?\b", passage.text)):
        yield Stated(_number(match), passage.text, passage.origin)


def _counts_in_prose(passage: Passage, form: str) -> Iterator[Stated]:
    if not _MAY_COUNT.search(passage.lower) or _AN_OFFER.search(passage.text):
        return
    yield from _matched(_SOLD_AS, passage)
    is_packed = form in _FEWEST_IN_A_CAN or (form == PREFILLED_POD and _PACKED.search(passage.lower))
    if is_packed and _PLURAL[form].search(passage.lower):
        yield from _matched(_PIECES[form], passage)


def _is_count(figure: Figure) -> bool:
    """A bare "x10" is a pack, but "X2" and "X8500" are models."""
    is_doubtful = figure.label == GUESS or figure.value > _MOST_LIQUID_PIECES * 2
    is_whole = figure.unit == "count" and figure.value >= 1 and not figure.value % 1
    return is_whole and (not is_doubtful or figure.value in (3, 5, 10, 20))


def _is_part_of_device(count: Stated, form: str) -> bool:
    """A kit's "2 pods" and "4 x 2ml" are one device's."""
    return form == DISPOSABLE and count.value <= 4 and bool(re.search(r"(?i)pod|ml|cartridge", count.text))


def _matched(pattern: re.Pattern[str], passage: Passage) -> Iterator[Stated]:
    for match in pattern.finditer(passage.text):
        if number := _number(match):
            yield Stated(number, match[0], passage.origin)


def _number(match: re.Match[str]) -> float:
    word = next(group for group in match.groups() if group).lower().removeprefix("a ")
    return NUMBER_WORDS.get(word) or float(word)
