"""What makes two nicotine listings the same product."""

from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from mapreduce_jobs.sectors.common.matching import Identity, Matching, Trait, Wording, by_every_word, stated
from mapreduce_jobs.sectors.nicotine.columns import CONSUMED, E_LIQUID, LIQUIDS, LOWEST_MODEL_NUMBER, ORAL

_SAME_MEANING = {"eliquid": "e[ -]?(?:liquid|juice)s?|vape[ -]juice", "synthetic": "tobacco[ -]free|non[ -]tobacco"}
_FILLER = frozenset(
    """vape vapes vapor vapors eliquid disposable disposables device nicotine nic puff puffs ml pack single series
    edition flavor flavored rechargeable prefilled replacement pouches pouch new tfn synthetic salt salts saltnic
    freebase n""".split()
)
_SAME_WORD = {"iced": "ice"}


class _NicotineFacts(NamedTuple):
    strengths: str | None  # all that the row offers
    liquid_ml: float | None
    puffs: int | None
    pack_count: int | None
    nicotine_type: str | None


def _facts(rows: pa.Table) -> list[pa.ChunkedArray]:
    offered = [
        pc.binary_join(rows[f"nicotine_mg_{per}_offered"].cast(pa.list_(pa.string())), " ") for per in ("ml", "piece")
    ]
    strengths = pc.coalesce(*(pc.if_else(pc.equal(text, ""), None, text) for text in offered))
    return [strengths, *(rows[name] for name in _NicotineFacts._fields[1:])]


def _name_word(form: str, word: str) -> str | None:
    return None if form in CONSUMED and (word in _FILLER or _is_model_number(word)) else _SAME_WORD.get(word, word)


def _identify(form: str, wording: Wording, is_named: bool, *values: Any) -> Identity:
    if form not in CONSUMED:
        return by_every_word(form, wording, is_named, *values)
    facts = _NicotineFacts(*values)
    # One shop's "Pulse 15000" is another's "Pulse 15K", and a third's "Pulse".
    models = {float(word) for word in wording.words if _is_model_number(word)} | _figures(wording, "puffs")
    models |= {thousands * 1000 for thousands in _figures(wording, "k")}
    name = []
    if form not in (*LIQUIDS, ORAL):  # tobacco is sold by weight, which no column holds
        name += [f"{number:g}{unit}" for number, unit in wording.figures if unit in ("g", "oz")]
    packs = _figures(wording, "pk")
    if "single" in wording.words and len(packs) < 2:  # the price of "Single | 10 Pack" is the single's
        packs = {1}
    traits = (
        _read_or_written(facts.liquid_ml, _figures(wording, "ml")),
        _read_or_written(_strength(facts.strengths), _figures(wording, "mg") | _figures(wording, "%")),
        _read_or_written(facts.pack_count, packs) or stated(None if form == ORAL else 1),
        stated(facts.puffs),
        frozenset(models),
        stated(facts.nicotine_type),
    )
    return Identity(name, traits, is_vague=not is_named, needs_size=form == E_LIQUID)


def _strength(offered: str | None) -> str | None:
    """Shops stock different strengths of a liquid, so a row that offers several counts only as mild or strong."""
    if offered is None or " " not in offered:
        return offered
    return "several strong" if max(map(float, offered.split())) >= 20 else "several mild"


def _read_or_written(value: float | str | None, written: set[Any]) -> Trait:
    """Figures that extraction could not settle still keep options apart."""
    if value is None and written:
        return stated(next(iter(written)) if len(written) == 1 else frozenset(written))
    return stated(value)


def _figures(wording: Wording, unit: str) -> set[float]:
    return {figure.number for figure in wording.figures if figure.unit == unit}


def _is_model_number(word: str) -> bool:
    return word.isdecimal() and float(word) >= LOWEST_MODEL_NUMBER


MATCHING = Matching(
    reads=("nicotine_mg_ml_offered", "nicotine_mg_piece_offered", *_NicotineFacts._fields[1:]),
    facts=_facts,
    name_word=_name_word,
    identify=_identify,
    sizes=("liquid_ml",),
    same_meaning=_SAME_MEANING,
    brand_extras=frozenset(
        "vape vapes vapor vapors wholesale disposable disposables e eliquid eliquids ejuice liquid liquids".split()
    ),
    brand_names_line=True,
)
