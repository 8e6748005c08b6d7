"""The puffs of one device or pod."""

import re
from collections.abc import Iterator

from mapreduce_jobs.sectors.common.facts import Fact
from mapreduce_jobs.sectors.common.findings import DERIVED, DESCRIPTION, Findings
from mapreduce_jobs.sectors.nicotine.columns import LOWEST_MODEL_NUMBER, PREFILLED_POD
from mapreduce_jobs.sectors.nicotine.listing import NicotineListing, Passage, Stated, kept, plain_value, values_of

_FEWEST, _MOST = 50, 500_000
_FEWEST_PER_ML, _MOST_PER_ML = 50, 4000

_NUMBER = (
    r"(?<![\d$£€#])(?<!\d[.,])(\d{1,3}(?:[,.]\d{3}| 000)(?!\d)|\d{1,3}(?:\.\d)?(?= ?k(?![a-z]))|\d{2,7})( ?k(?![a-z]))?"
)
_NO_OTHER_UNIT = r"(?![\d%°]|[.,]\d|\+?[ -]?(?:mah|ma\b|m[lgm]|w\b|watt|ohm|Ω|%|pack|pk|ct|pcs|cig|flavo|g\b|vg|pg))"
_ANY = re.compile(r"(?=\d)" + _NUMBER + _NO_OTHER_UNIT, re.IGNORECASE)
_PUFF = r"(?:puffs?|puf+s|hits|draws|inhales|pulls|drags)\b"
_SAYS_PUFF = re.compile(_PUFF)
_BEFORE_PUFFS = re.compile(rf"\+?\)?[ -]?(?:(?!and|with|in|per|for|each|every|of)[a-z-]+ ){{0,2}}?{_PUFF}", re.I)
_AFTER_PUFFS = re.compile(r"puffs?(?: count| capacity| rating| range)?(?: per \w+)?(?::| of| is| [-–])\D{0,22}$", re.I)
_IN_A_MODE = re.compile(r"\)? ?\(?(?:puffs )?(?:in|on|with)? ?(?:the |its )?(?:\w+ ){1,2}mode", re.IGNORECASE)
_LABEL = re.compile(r"[^:]{0,20}puff[^:]{0,20}:", re.IGNORECASE)
_NOT_ONE_FILL = re.compile(r"per (?:charge|day|bottle|ml)|(?:single|full|each|one) charge", re.IGNORECASE)
_OF_THE_PACK = re.compile(
    r"\b(?:per|each|every|across the|in (?:a|the|one)) (?:\w+[ -])?(?:pack|box)\b"
    r"|\b(?:pack|box) (?:gives|provides|offers|delivers|lasts|total)",
    re.IGNORECASE,
)
_IN_TOTAL = re.compile(
    r"\b(?:in total|total of|totall?ing|puffs total|combined|altogether|(?:two|both|\d) pods (?:give|provide|for))\b",
    re.IGNORECASE,
)
_PER_POD = re.compile(_NUMBER + " per pod", re.IGNORECASE)
_OF_EACH = re.compile(
    r"puffs (?:each|apiece)|(?:per|each|every) (?:[\w.-]+ ){0,3}(?:pod|cartridge|device|bar|vape)\b(?! pack)"
    r"|\beach (?:\w+ing|with|gives|lasts|offers|delivers|provides)\b",
    re.IGNORECASE,
)
_YEAR_OR_CELL = re.compile(r"20[12]\d|18650|21700|20700|18350|26650|510")


def put_puffs(listing: NicotineListing, found: Findings) -> None:
    """Call it once the liquid and the count are known."""
    count = found.values.get("pack_count")
    form = found.values["form"]
    is_pack = count > 1 if count else form == PREFILLED_POD or "pack_size_unknown" in found.flags
    pieces = count if is_pack else 1
    ranks = listing.by_rank(_of_one, form, pieces)
    ranks = listing.with_facts(ranks, ("puffs",), _fact_of_puffs)
    model = model_numbers(listing.option) or model_numbers(listing.name) or model_numbers(listing.brand)
    if any(one.value > _MOST for rank in ranks for one in rank):
        found.flags.add("figure_out_of_range")
        ranks = [[one for one in rank if one.value <= _MOST] for rank in ranks]
    option, name, specs, prose = ranks
    if not (option or name or specs) and prose:
        specs = _of_this_model(listing, values_of(model), form, pieces)
    if stated := option or name or specs:
        puffs, rule = max(stated), "stated_puffs"
        if is_pack and count:  # a name may give the whole pack's
            shares = (
                one for rank in listing.by_rank(_said_of_each) for one in rank if one.value * count == puffs.value
            )
            puffs = next(shares, puffs)
    elif len(values_of(model)) == 1:
        puffs, rule = model[0], "model_number"
        found.flags.add("puffs_from_model")
    else:
        return
    liquid = found.values.get("liquid_ml")
    if liquid and not _FEWEST_PER_ML <= puffs.value / liquid <= _MOST_PER_ML:
        found.flags.add("puffs_unlike_liquid")
        del found.values["liquid_ml"]
        found.evidence = [line for line in found.evidence if line.column != "liquid_ml"]
    else:
        found.put("puffs", int(puffs.value), puffs, rule)


def _fact_of_puffs(fact: Fact) -> list[Stated]:
    said = (Stated(_value(match), match[0], fact.origin) for match in _ANY.finditer(plain_value(fact)))
    return [one for one in said if one.value >= _FEWEST]


@kept
def _of_one(passage: Passage, form: str, pieces: int | None) -> Iterator[Stated]:
    """A pack's total is shared among its pieces, and is of no use if their number is unknown."""
    said = stated_puffs(passage)
    may_sum_pods = form == PREFILLED_POD and (pieces is not None or bool(_said_of_each(passage)))
    is_total = said and (_OF_THE_PACK.search(passage.text) or (may_sum_pods and _IN_TOTAL.search(passage.text)))
    if pieces == 1 or not is_total:
        yield from said
    elif each := _said_of_each(passage):
        yield min(each)
    elif pieces and not max(said).value % pieces:
        yield Stated(max(said).value / pieces, f"{max(said).text} / {pieces}", DERIVED)


@kept
def _said_of_each(passage: Passage) -> Iterator[Stated]:
    if (said := stated_puffs(passage)) and _OF_EACH.search(passage.text):
        yield from said
        for match in _PER_POD.finditer(passage.text):
            yield Stated(_value(match), match[0], passage.origin)


@kept
def stated_puffs(passage: Passage) -> Iterator[Stated]:
    text = passage.text
    is_headed = "puff" in passage.heading and passage.heading.count(" ") < 3 and passage.is_spec
    if not (is_headed or _SAYS_PUFF.search(passage.lower)) or _NOT_ONE_FILL.search(text):
        return
    is_labelled = is_headed or (_LABEL.match(text) and len(text) < 100)
    for match in _ANY.finditer(text):
        is_code = text[match.start() - 1 : match.start()].isalpha()
        after = _BEFORE_PUFFS.match(text, match.end())
        if after and after[0].count(" ") > 1 and (is_code or passage.origin != DESCRIPTION):
            after = None  # "BC5000 Mango Puff"
        in_context = is_labelled or _AFTER_PUFFS.search(text, max(match.start() - 50, 0), match.start())
        is_of_puffs = after or (not is_code and (in_context or _IN_A_MODE.match(text, match.end())))
        if is_of_puffs and _value(match) >= _FEWEST:
            words = match[0] + after[0] if after else text[:100]
            yield Stated(_value(match), words, passage.origin)


@kept
def model_numbers(passage: Passage) -> Iterator[Stated]:
    for match in _ANY.finditer(passage.text):
        value = _value(match)
        if LOWEST_MODEL_NUMBER <= value <= _MOST and not _YEAR_OR_CELL.fullmatch(match[0]):
            yield Stated(value, match[0], passage.origin)


def _of_this_model(listing: NicotineListing, model: list[float], form: str, pieces: int | None) -> list[Stated]:
    """Prose may name other devices. The sentences that give the model's own number are surest, and then the first."""
    sentences = (_of_one(passage, form, pieces) for passage in listing.description.prose)
    said = [stated for stated in sentences if stated and max(stated).value <= _MOST]
    own = [one for stated in said if {*values_of(stated)} & {*model} for one in stated]
    return own or [one for stated in said[:2] for one in stated]


def _value(match: re.Match[str]) -> float:
    if match[2] and len(match[1]) < 5:
        return float(match[1]) * (1000 if float(match[1]) < 1000 else 1)
    return float("".join(filter(str.isdecimal, match[1])))
