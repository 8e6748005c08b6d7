"""Which cannabis listings can be the same product."""

import re
from collections import defaultdict
from functools import lru_cache
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from mapreduce_jobs.sectors.cannabis import match_words as said
from mapreduce_jobs.sectors.cannabis.columns import DOSED, INHALED
from mapreduce_jobs.sectors.common.matching import UNSTATED, Identity, Matching, Trait, Wording, by_every_word, stated

# A batch's lab result, such as 104.3 mg or 3.54 g, stands for the size on the label.
_LABEL_MG = (1, 2, 5, 10, 20, 25, 50, 100, 200, 250, 300, 400, 500, 1000, 2000)
_LABEL_G = (0.5, 1, 3.5, 7, 14, 28)
_LAB_MARGIN = 0.15
_HEAVIEST_SINGLE_G = 2  # a preroll up to this weight that gives no count is one joint, and no pack
_MINOR_CBD = 4  # with this many times as much THC, CBD that the name does not mention makes no blend
_BLEND = "blended"  # marks a dosed product that has other cannabinoids than THC
_NEED_NO_CULTIVAR = frozenset(["rso", "syringe"])
_DISTILLATE: Trait = frozenset(["distillate"])

Said = defaultdict[int, list[str]]  # a name's words, by their role


class Facts(NamedTuple):
    sub_form: str | None
    category: str | None
    is_infused: bool | None
    net_g: float | None
    pack_count: int | None
    thc_mg_package: float | None
    thc_mg_piece: float | None
    cbd_mg_package: float | None
    volume_ml: float | None


def _facts(rows: pa.Table) -> list[pa.ChunkedArray]:
    category = pc.binary_join_element_wise(
        rows["source_category"].fill_null(""), rows["subcategory"].fill_null(""), " "
    )
    category = pc.if_else(pc.is_in(rows["form"], pa.array(["vape", "concentrate"])), category, None)
    return [category if name == "category" else rows[name] for name in Facts._fields]


def _name_word(form: str, word: str) -> str | None:
    if form not in INHALED and form not in DOSED:
        return word
    return None if word in said.roles(form) or (":" if form in DOSED else ".") in word else word


def _identify(form: str, wording: Wording, is_named: bool, *values: Any) -> Identity:
    facts, words = Facts(*values), Said(list)
    if form not in INHALED and form not in DOSED:
        amounts = facts.net_g, facts.pack_count or 1, facts.thc_mg_package, facts.volume_ml
        return by_every_word(form, wording, is_named, *amounts)
    for word in wording.words:
        role, read_as = said.roles(form).get(word) or (said.MARK, (word,))
        words[role] += read_as
    types = frozenset(words[said.TYPE])
    # Stores disagree on whether a cultivar is a hybrid, but an edible comes in each type.
    types = types - {"hybrid"} or (frozenset() if is_named and form in INHALED else types)
    # A flavored bar may leave out its kind of chocolate. In any other edible these words are the flavor.
    if words[said.CHOCOLATE] and not (is_named and facts.sub_form == "chocolate" and "gummy" not in words[said.KIND]):
        words[said.MARK] += words.pop(said.CHOCOLATE)
        is_named = True
    if not is_named:  # in "Indica Cartridge" the type is the name, and cannot be left out
        words[said.MARK] += sorted(types)
    identity = (_inhaled if form in INHALED else _dosed)(form, wording, words, facts, is_named)
    styles = frozenset(words[said.STYLE])
    return identity._replace(traits=(*identity.traits, types, styles), kind=identity.kind | styles)


def _inhaled(form: str, wording: Wording, words: Said, facts: Facts, is_named: bool) -> Identity:
    grams = facts.net_g or facts.volume_ml
    pieces = facts.pack_count if facts.pack_count and facts.pack_count > 1 else None
    name = [word for word in words[said.MARK] if not _is_amount(word, grams) and not (word == "pack" and pieces)]
    if form in ("flower", "preroll") and not facts.is_infused:  # as in Hash Plant
        name += words.pop(said.KIND, [])
    is_vague = not (is_named or name) and _NEED_NO_CULTIVAR.isdisjoint(words[said.KIND])
    if grams:
        size = stated(_nearest(grams, _LABEL_G, 0.02) or round(grams, 2))
    else:  # what extraction could not settle still tells two sizes apart
        size = stated(frozenset(figure for figure in wording.figures if figure.unit not in ("%", "pk")) or None)
    may_be_pack = form == "preroll" and (grams or 0) > _HEAVIEST_SINGLE_G
    kind: Trait = frozenset(words[said.KIND])
    device = UNSTATED
    if form == "vape":
        named = words[said.DEVICE] or [facts.sub_form or ""]
        device = stated("disposable" if "disposable" in named else "pod" if "pod" in named else named[0] or None)
        kind = kind or (UNSTATED if _kind_in(facts.category, form) - _DISTILLATE else _DISTILLATE)
    elif form == "concentrate":
        kind = _concentrate_kind(frozenset(words[said.KIND]), facts)
    elif form == "flower" and facts.sub_form:
        name.append(facts.sub_form.replace("moon rocks", "moonrock"))
    if facts.is_infused:
        name.append("infused")
    if may_be_pack and not pieces:  # a single one of this weight is a blunt, whatever the store calls it
        name = [word for word in name if word != "blunt"]
    count = stated(pieces or (None if may_be_pack else 1))
    texture = stated(kind & said.TEXTURES if form == "concentrate" else None)
    return Identity(name, (size, count, kind, device), is_vague, needs_size=form != "preroll", kind=kind, sort=texture)


def _dosed(form: str, wording: Wording, words: Said, facts: Facts, is_named: bool) -> Identity:
    thc, piece, cbd = map(_on_label, (facts.thc_mg_package, facts.thc_mg_piece, facts.cbd_mg_package))
    if thc and cbd and cbd < thc / 20:  # a trace that the lab found
        cbd = None
    pieces = facts.pack_count if facts.pack_count and facts.pack_count > 1 else None
    known = {_on_label(mg / n) for mg in (thc, piece, cbd) if mg for n in (1, pieces or 1)}
    unread = frozenset(_on_label(number) for number, unit in wording.figures if unit == "mg") - known
    if not (thc or piece):
        thc = max(filter(None, unread), default=0 if cbd else None)
        unread -= {thc}
    doses = {"package": thc, "piece": None if piece == thc else piece}
    size = frozenset(dose for dose in doses.items() if dose[1] is not None)
    ratios = frozenset(tuple(sorted(word.split(":"))) for word in words[said.MARK] if ":" in word)
    others = frozenset(words[said.CANNABINOID])
    name = [word for word in words[said.MARK] if ":" not in word]
    if not is_named:  # a tincture with no flavor is known by its ratio alone
        name += sorted(":".join(ratio) for ratio in ratios) + sorted(others)
    if ratios or others or (cbd and cbd * _MINOR_CBD > (thc or 0)):
        name.append(_BLEND)
    kind = frozenset(words[said.KIND]) or stated(facts.sub_form if facts.sub_form in ("gummy", "candy") else None)
    if facts.sub_form == "chocolate" and "gummy" not in kind:
        kind |= {"chocolate"}
    count = stated(facts.pack_count or (1 if "single" in wording.words else None))
    volume = stated(facts.volume_ml and f"{round(facts.volume_ml):.2g}")
    cbd_on_label = stated(cbd and (_nearest(cbd, _LABEL_MG, _LAB_MARGIN) or cbd))
    taken_as = stated(None if form == "edible" and not facts.sub_form else form)  # the form of last resort
    jar = frozenset(figure for figure in wording.figures if figure.unit == "oz" and form == "topical")
    chocolate = frozenset(words[said.CHOCOLATE]) - {"chocolate"}
    traits = size, count, kind, cbd_on_label, volume, ratios, others, unread, taken_as, jar, chocolate
    return Identity(name, traits, kind=kind, sort=stated("gummy" if "gummy" in kind else facts.sub_form))


def _concentrate_kind(named: frozenset[str], facts: Facts) -> frozenset[str]:
    """The category supplies a texture that the name lacks, unless it is a shelf for several."""
    filed = _kind_in(facts.category, "concentrate")
    if named & said.TEXTURES or len(filed & said.TEXTURES) > 1:
        return named
    return named | (filed & said.TEXTURES) if named else filed or _kind_in(facts.sub_form, "concentrate")


@lru_cache(maxsize=1 << 12)
def _kind_in(text: str | None, form: str) -> frozenset[str]:
    found = filter(None, map(said.roles(form).get, re.findall("[a-z]+", (text or "").lower())))
    return frozenset(word for role, words in found if role == said.KIND for word in words)


def _is_amount(word: str, grams: float | None) -> bool:
    """A weight or a potency written without its unit."""
    return "." in word and word.replace(".", "", 1).isdecimal() and (float(word) == grams or float(word) > 10)


@lru_cache(maxsize=1 << 14)
def _on_label(mg: float | None) -> float | None:
    if not mg:
        return None
    is_round = mg % (5 if mg >= 20 else 0.5) == 0
    return _nearest(mg, _LABEL_MG, 0.05 if is_round else _LAB_MARGIN) or (mg if is_round else float(f"{mg:.2g}"))


@lru_cache(maxsize=1 << 14)
def _nearest(amount: float, labels: tuple[float, ...], tolerance: float) -> float | None:
    label = min(labels, key=lambda label: abs(amount / label - 1))
    return float(label) if round(abs(amount / label - 1), 6) <= tolerance else None


MATCHING = Matching(
    reads=("source_category", "subcategory", *(name for name in Facts._fields if name != "category")),
    facts=_facts,
    name_word=_name_word,
    identify=_identify,
    sizes=("net_g", "thc_mg_package", "thc_mg_piece", "cbd_mg_package", "volume_ml"),
    same_meaning=said.SAME_MEANING,
    letters=said.TYPE_LETTERS,
    descriptive=frozenset([_BLEND, "infused"]),
    telling=frozenset(said.TELLING),
    doubtful=frozenset([_BLEND, *said.DOUBTFUL]),
    forms_with_lines=(*INHALED, *DOSED),
    filed_under={"beverage": "edible", "capsule": "edible"},
    brand_extras=frozenset(said.BRAND_EXTRAS),
)
