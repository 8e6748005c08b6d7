"""The liquid in one device, bottle or pod."""

import re
from collections.abc import Iterator

from mapreduce_jobs.sectors.common.facts import Fact
from mapreduce_jobs.sectors.common.findings import DERIVED, DESCRIPTION, Findings, near
from mapreduce_jobs.sectors.common.words import Words
from mapreduce_jobs.sectors.nicotine.columns import DISPOSABLE, E_LIQUID, PREFILLED_POD
from mapreduce_jobs.sectors.nicotine.listing import (
    NicotineListing,
    Passage,
    Stated,
    as_passage,
    as_stated,
    kept,
    surest,
    values_of,
)
from mapreduce_jobs.sectors.nicotine.strengths import tells_of_a_shot

_SHOT_ML = 10
_LARGEST_FED_POD = 3  # mL, of a pod that a refill container feeds
_USUAL_ML = {DISPOSABLE: (0.5, 120), PREFILLED_POD: (0.3, 60), E_LIQUID: (5, 1000)}

_ML = r"(\d{1,4}(?:\.\d{1,2})?) ?ml\b"
_MULTIPLIERS = {"two": 2, "dual": 2, "twin": 2, "double": 2, "three": 3, "four": 4, "five": 5, "six": 6, "ten": 10}
_MULTIPLIER = rf"(?<![\w.])(\d\d?|{'|'.join(_MULTIPLIERS)})"
_VESSELS = r"(?:bottle|(?:tank|pod|cartridge|container|refill)s)"
_SEVERAL = [
    re.compile(rf"{_MULTIPLIER}\)? ?[x×*] ?\(?{_ML}", re.IGNORECASE),
    re.compile(rf"(?:^|(?<=[a-z:,] )|\(){_MULTIPLIER}\)? {_ML}(?= (?:[\w-]+ ){{0,3}}{_VESSELS})", re.IGNORECASE),
    re.compile(rf"{_MULTIPLIER} (?:bottle|tank|pod|cartridge)s (?:of |\(|x ){_ML}", re.IGNORECASE),
]
_SEVERAL_AFTER = re.compile(rf"(?<![\d.]){_ML} ?[x×*] ?(\d\d?)(?![\d.]| ?m)", re.IGNORECASE)
_MAY_MULTIPLY = re.compile(r"[x×*][ (\d]|" + _VESSELS)  # much quicker than the patterns above
_ADDED = re.compile(rf"(?<![\d.])(\d\d?(?:\.\d)?) ?(?:ml\b[a-z -]{{0,25}}?)?(?:\+|\bplus\b) ?(?:an? )?{_ML}", re.I)
_REFILL = r"(?:refill(?!able)|reservoir|container|top[ -]up)"
_BESIDE_A_POD = re.compile(rf"\bpod\b.{{0,60}}?(?<![\d.]){_ML} (?:[a-z-]+ ){{0,3}}(?:tank|bottle)\b", re.IGNORECASE)
_OF_A_REFILL = re.compile(rf"(?<![\d.]){_ML} (?:(?!pod)[a-z-]+ ){{0,3}}{_REFILL}|{_REFILL}[a-z :(-]{{0,25}}{_ML}", re.I)
_OF_THE_BOX = re.compile(r"total[^:]{0,20}per (?:box|pack|case)|ml per (?:box|pack|case)|per day", re.IGNORECASE)


def put_liquid(listing: NicotineListing, form: str, words: Words, found: Findings) -> Stated | None:
    """Returns the number of bottles or pods, where the size gives it: "2 x 60ml"."""
    least, most = _USUAL_ML[form]
    ranks = listing.by_rank(_sizes, form)
    ranks = listing.with_facts(ranks, ("liquid", "size"), lambda fact: _sizes(_in_ml(fact, words), form))
    if found.values.get("sub_form") == "shortfill":
        ranks = [[one for one in rank if one.value > _SHOT_ML] for rank in ranks]
    if any(not least <= one.value <= most for one in surest(ranks)):
        found.flags.add("figure_out_of_range")
    ranks = [[one for one in rank if least <= one.value <= most] for rank in ranks]
    has_small_pod = any(one.value <= 2 * _LARGEST_FED_POD for rank in ranks for one in rank)  # or two of them
    if form != E_LIQUID and has_small_pod and (whole := _pod_and_refill(listing, form, surest(ranks))):
        found.put("liquid_ml", whole.value, whole, "pod_and_refill")
        return None
    size = _one_size(ranks, form, found)
    if size is None:
        return None
    if form != DISPOSABLE and (several := _count_and_size(listing, size, words)):
        count, each = several
        found.put("liquid_ml", each.value, each, "size_of_each")
        return count
    listed = values_of(ranks[2])
    if size.origin != DESCRIPTION and listed and size.value not in listed:
        found.flags.add("liquid_conflict")
        if any(not size.value % one for one in listed) and form != DISPOSABLE:
            return None  # it may be the total of several bottles or pods
    found.put("liquid_ml", size.value, size, "stated_size")
    return None


def _in_ml(fact: Fact, words: Words) -> Passage:
    return as_passage(fact, words, "ml" if fact.meaning == "liquid" else "")


def _pod_and_refill(listing: NicotineListing, form: str, stated: list[Stated]) -> Stated | None:
    """A small pod and the container that feeds it hold one product's liquid, wherever the listing tells of each."""
    passages = listing.description.passages if stated[0].origin == DESCRIPTION else listing.title
    passages = tuple(passage for passage in passages if "ml" in passage.lower)
    refills = {float(match[1] or match[2]) for passage in passages for match in _OF_A_REFILL.finditer(passage.text)}
    refills |= {float(match[1]) for passage in passages for match in _BESIDE_A_POD.finditer(passage.text)}
    refills = {size for size in refills if size > _LARGEST_FED_POD}
    sizes = {figure.value for passage in passages for figure in passage.figures if figure.unit == "ml"}
    pods = {size for size in sizes if size <= _LARGEST_FED_POD}
    if len(refills) != 1 or len(pods) != 1:
        return None
    pod, refill = pods.pop(), refills.pop()
    number = {each.value: count.value for passage in passages for count, each in _multiples(passage)}
    in_pods, in_refills = pod * number.get(pod, 1), refill * number.get(refill, 1)
    if not sizes <= {pod, refill, in_pods, in_refills}:
        return None  # the listing gives a total of its own
    total = in_pods + in_refills if form == DISPOSABLE else pod + refill
    return Stated(total, f"a {pod:g} mL pod and a {refill:g} mL refill", DERIVED)


def _count_and_size(listing: NicotineListing, size: Stated, words: Words) -> tuple[Stated, Stated] | None:
    """The first multiple, such as "2 x 60ml", that accounts for the size."""
    facts = [_in_ml(fact, words) for fact in listing.facts_of("liquid", "size")]
    for passage in (*listing.title, *facts, *listing.description.passages):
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
    if found.values.get("sub_form") == "shortfill" and len(sizes) == 2 and sizes[1] <= sizes[0] * 1.5:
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
    figures = [figure for figure in passage.figures if figure.unit == "ml" and figure.high is None]
    if not (figures or "ml" in passage.lower) or _OF_THE_BOX.search(text):
        return
    if form == E_LIQUID and passage.origin == DESCRIPTION and tells_of_a_shot(passage):
        figures = [figure for figure in figures[:1] if figure.value > 10]
    may_add = form != E_LIQUID and ("+" in text or "plus" in passage.lower)
    if may_add and (added := _ADDED.search(text)):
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
