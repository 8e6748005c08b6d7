"""The liquid in one device, bottle or pod."""

import re
from collections.abc import Iterator

from mapreduce_jobs.sectors.common.found import DESCRIPTION, Found, near
from mapreduce_jobs.sectors.nicotine.columns import DISPOSABLE, E_LIQUID, PREFILLED_POD
from mapreduce_jobs.sectors.nicotine.listing import Listing, Stated, surest, values_of
from mapreduce_jobs.sectors.nicotine.passages import Passage, kept
from mapreduce_jobs.sectors.nicotine.strengths import tells_of_a_shot

_USUAL_ML = {DISPOSABLE: (0.5, 120), PREFILLED_POD: (0.3, 60), E_LIQUID: (5, 1000)}

_ML = r"(\d{1,4}(?:\.\d{1,2})?) ?ml\b"
_COUNTS = {"two": 2, "dual": 2, "twin": 2, "double": 2, "three": 3, "four": 4, "five": 5, "six": 6, "ten": 10}
_COUNT = rf"(?<![\w.])(\d\d?|{'|'.join(_COUNTS)})"
_SEVERAL = [
    re.compile(rf"{_COUNT}\)? ?[x×*] ?\(?{_ML}", re.IGNORECASE),
    re.compile(
        rf"(?:^|(?<=[a-z:,] )|\(){_COUNT}\)? {_ML}(?= (?:[\w-]+ ){{0,3}}(?:bottle|(?:tank|pod|cartridge)s))", re.I
    ),
    re.compile(rf"{_COUNT} (?:bottle|tank|pod|cartridge)s (?:of |\(|x ){_ML}", re.IGNORECASE),
]
_SEVERAL_AFTER = re.compile(rf"(?<![\d.]){_ML} ?[x×*] ?(\d\d?)(?![\d.]| ?m)", re.IGNORECASE)
_MAY_MULTIPLY = re.compile(r"[x×*][ (\d]|bottle|tanks|pods|cartridges")  # much quicker than the patterns above
_ADDED = re.compile(rf"(?<![\d.])(\d\d?(?:\.\d)?) ?(?:ml\b[a-z -]{{0,25}}?)?(?:\+|\bplus\b) ?(?:an? )?{_ML}", re.I)
_WITH_REFILL = re.compile(
    rf"(?<![\d.]){_ML}[a-z -]{{0,25}}(?:and|with|&) (?:an? )?{_ML}(?=[a-z -]{{0,15}}refill)", re.I
)
_OF_THE_BOX = re.compile(r"total[^:]{0,20}per (?:box|pack|case)|ml per (?:box|pack|case)|per day", re.IGNORECASE)


def put_liquid(listing: Listing, form: str, found: Found) -> Stated | None:
    """Returns the number of bottles or pods, where the size gives it: "2 x 60ml"."""
    least, most = _USUAL_ML[form]
    ranks = listing.by_rank(_sizes, form)
    if any(not least <= one.value <= most for one in surest(ranks)):
        found.flags.add("figure_out_of_range")
    ranks = [[one for one in rank if least <= one.value <= most] for rank in ranks]
    size = _one_size(ranks, form, found)
    if size is None:
        return None
    for passage in (*listing.title, *listing.description.passages) if form != DISPOSABLE else ():
        for count, each in _multiples(passage):
            is_split = count.value > 1 and near(count.value * each.value, size.value, 0.001)  # "120ml" is 2 x 60
            if is_split or (each.value == size.value and (count.value > 1 or passage in listing.title)):
                found.put("liquid_ml", each.value, each, "size_of_each")
                return count
    if size.origin != DESCRIPTION and ranks[2] and size.value not in values_of(ranks[2]):
        found.flags.add("liquid_conflict")
    found.put("liquid_ml", size.value, size, "stated_size")
    return None


def _one_size(ranks: list[list[Stated]], form: str, found: Found) -> Stated | None:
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
    count, each = next(iter(_multiples(passage)), (None, None))
    if count and each:
        total = count.value * each.value
        is_tanks = form == DISPOSABLE and count.value <= 4
        yield each._replace(value=total) if is_tanks else each
        figures = [figure for figure in figures if figure.value not in (each.value, total)]
    yield from (Stated(figure.value, figure.text, figure.origin) for figure in figures)


@kept
def _multiples(passage: Passage) -> Iterator[tuple[Stated, Stated]]:
    """Each count that multiplies a size, with that size."""
    if "ml" not in passage.lower or not _MAY_MULTIPLY.search(passage.lower):
        return
    said = [(match[1], match[2], match[0]) for pattern in _SEVERAL for match in pattern.finditer(passage.text)]
    said += [(match[2], match[1], match[0]) for match in _SEVERAL_AFTER.finditer(passage.text)]
    for count, each, text in said:
        if number := float(_COUNTS.get(count.lower()) or count):
            yield Stated(number, text, passage.origin), Stated(float(each), text, passage.origin)
