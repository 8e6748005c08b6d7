"""Bind each amount and ratio to what it is of: THC, CBD, caffeine, flower."""

import re
from collections.abc import Iterator

from mapreduce_jobs.grammar.items import REACH, Item, ratio_parts
from mapreduce_jobs.grammar.tokens import cannabinoid

MIXED = "mixed"  # of several cannabinoids together, or of one that cannot be told
OTHER = "other"  # of no cannabinoid

_RUN = re.compile(r"L(?:(?:[:/t&,\-|]|,&)?L){1,5}")  # THC:CBD:CBN, CBG and THC
_AMOUNTS, _LABELS = r"[mp](?:[:/][mp]){1,4}", r"L(?:[:/]L){1,4}"
_PARALLEL = re.compile(
    rf"""{_AMOUNTS} \)?[(|o]? {_LABELS} (?!:?[mp])          # 50mg/100mg THC/CBD
       | {_LABELS} (?:q[PSUKk])? \)?[:|]?r?\(? {_AMOUNTS} (?!L)  # THC:CBD (per chew) 1:2 (5mg:10mg)
    """,
    re.VERBOSE,
)
_SHARED = re.compile(
    r"""(?<!L:) m e?o?e?d{0,3}\(? L(?:(?:[:/&]|,&?(?=L[,&]))L){1,4} (?![:|]?[mpr]) e?   # 10mg (each of) THC and CBD
      | (?<![mpL:/&])(?<![mp]o) L(?:[:/&]L){1,4} \)?[:|]?\(? m (?!o?L)                  # THC/CBD 100mg
    """,
    re.VERBOSE,
)
_AFTER = re.compile(
    r"""(?: (?:[q/][PSUKVs]|e)? o[wdTBX\-]{0,4}             # 10mg (per piece) of hemp-derived THC
            (?:(?<=d),[d\-]{1,5})?                          # 10mg of pure, fast-acting THC
          | (?:/[Vs])? [(\-]?T?[d\-]{0,4}                   # 10mg total THC, 20mg/ml CBD
          | eo?                                             # 10mg each THC
        ) L (?!-?z)
      | (?:o[dw\-]{0,2})? X                                 # 50mg caffeine, 72% cacao
    """,
    re.VERBOSE,
)
_BEFORE = re.compile(
    r"""[LX] (?: T | [q/][PSUKk]                            # THC total, THC per serving
               | \([wdqPSUKkT%M]{1,3}\)                     # THC (mg)
               | [wS]{1,2}(?=[:ovb]) )?                     # THC content of
        (?P<link>[:\-|(ovb]{0,3}) d{0,2} [<>]? $""",
    re.VERBOSE,
)
# Follows a label that belongs to the next amount: in "5mg THC: 5mg CBD: 5mg" the run ends with an amount.
_LEADS_NEXT = re.compile(r"(?::[<>]?[mp][,|/]?L){0,5} :[<>]?[mp] (?!o?d{0,3}L) | p(?!o?d{0,3}L)", re.VERBOSE)
_HAS_AMOUNT = re.compile(r"(?:[:\-|]?[<>]?[mp]L){0,5}[:\-|]?[<>]?[mp](?!o?d{0,3}L)")  # the same, without colons
_MATERIAL = re.compile(r"o?[wd\-]{0,4}?(?:(?<=d),[d\-]{1,5})?[AB]")  # 1g of premium flower
_OF_SOMETHING = re.compile(r"o[wd\-]{0,3}w")  # 50mg of green tea
_RESTATED = re.compile(r"(?<![mpL&,/|])[,|]?T?(?:L:?m|mo?L)\((?=m[q/e])")  # THC 100mg (10mg each)
_NEXT_INGREDIENT = re.compile(r"(?<=[,&|]m)w(?![wd]?[PSUKk])")  # 3mg THC, 200mg reishi


def bind_labels(items: list[Item], symbols: str, *, in_prose: bool) -> None:
    free = list(symbols)  # a label that has been bound is struck out here
    if "L" in symbols:
        _bind_parallel(items, symbols, free)
        _bind_ratios(items, symbols, free)
        _bind_shared(items, "".join(free), free)
    _bind_single(items, "".join(free), in_prose)
    for match in _RESTATED.finditer(symbols) if "(m" in symbols else ():
        items[match.end()].label = items[match.end()].label or items[_places(match, "m")[0]].label


def _take(item: Item, items: list[Item], places: list[int], free: list[str]) -> list[str]:
    """Give labels to an item, and return their names."""
    for at in places:
        free[at] = "w"
        item.reach(items[at])
    return [_name(items[at]) for at in places]


def _name(label: Item) -> str:
    return cannabinoid(label.word) or OTHER


def _places(match: re.Match[str], symbols: str) -> list[int]:
    return [at for at in range(*match.span()) if match.string[at] in symbols]


def _bind_parallel(items: list[Item], symbols: str, free: list[str]) -> None:
    for match in _PARALLEL.finditer(symbols):
        amounts, labels = _places(match, "mp"), _places(match, "L")
        if len(amounts) == len(labels):
            for amount, label in zip(amounts, labels, strict=True):
                (items[amount].label,) = _take(items[amount], items, [label], free)


def _bind_ratios(items: list[Item], symbols: str, free: list[str]) -> None:
    """A ratio takes the nearest run of as many cannabinoids as it has parts."""
    for match in re.finditer("r", symbols):
        at = match.start()
        if runs := list(_runs_for(at, items, symbols)):
            run = min(runs, key=lambda run: min(abs(run[0] - at), abs(run[-1] - at)))
            items[at].label = ":".join(_take(items[at], items, run, free))


def _runs_for(ratio: int, items: list[Item], symbols: str) -> Iterator[list[int]]:
    size = len(ratio_parts(items[ratio].word))
    for match in _RUN.finditer(symbols, max(ratio - 2 * REACH, 0), ratio + 2 * REACH):
        run = _places(match, "L")
        # One label too many belongs to the amount beside it: "1:1 THC:CBD THC 50mg".
        if len(run) == size + 1 and symbols.startswith(("m", "p", ":m", ":p"), match.end()):
            run.pop()
        elif len(run) == size + 1 and (
            symbols.endswith("m", 0, match.start()) or _name(items[run[0]]) == _name(items[run[-1]])
        ):
            run.pop(0)
        if len(run) == size == len({_name(items[at]) for at in run}):
            yield run
    if size == 2 and ratio and symbols.startswith("LrL", ratio - 1) and not symbols.endswith("m", 0, ratio - 1):
        yield [ratio - 1, ratio + 1]


def _bind_shared(items: list[Item], symbols: str, free: list[str]) -> None:
    """One amount with several labels may be of them all together, unless it says "each"."""
    for match in _SHARED.finditer(symbols):
        amount = items[_places(match, "m")[0]]
        if not amount.label:
            names = dict.fromkeys(_take(amount, items, _places(match, "L"), free))
            amount.label = "&".join(names) if "e" in match[0] or len(names) == 1 else MIXED


def _bind_single(items: list[Item], symbols: str, in_prose: bool) -> None:
    """Left to right, each amount takes a label beside it that no earlier amount has taken."""
    used = -1
    for match in re.finditer("[mpg]", symbols):
        at, amount = match.start(), items[match.start()]
        if amount.label:
            continue
        if amount.symbol != "g" and (place := _label_place(symbols, at, used)) is not None:
            used = max(place, at)
            amount.label = _name(items[place])
            amount.reach(items[place])
            lead = max(place - 1, 0) if place < at else at
            if (amount.symbol, amount.label) == ("p", "thc") and "T" in symbols[lead : max(place, at)]:
                amount.label = "total_thc"
                amount.reach(items[symbols.index("T", lead)])
            elif (amount.symbol, amount.label) == ("m", OTHER) and place < at and ":" not in symbols[place:at]:
                amount.label = MIXED  # "Melatonin 100mg" may be the melatonin or the product
        elif amount.symbol == "p":
            lineage = symbols.startswith("d", at + 1) and items[at + 1].word in ("indica", "sativa")
            amount.label = OTHER if lineage and amount.value % 5 == 0 else ""
        else:
            amount.label = _material(items, symbols, at, in_list=in_prose and used >= 0)


def _material(items: list[Item], symbols: str, at: int, *, in_list: bool) -> str:
    """What grams or milligrams are of, where it is no cannabinoid."""
    material = _MATERIAL.match(symbols, at + 1)
    if symbols[at] == "g":
        return "" if not material else "flower" if material[0][-1] == "A" else "concentrate"
    if material and material[0][-1] == "B":
        of_herb = material[0].endswith("wB") and items[material.end() - 1].word in ("extract", "oil")
        if not of_herb:  # "25mg of chamomile extract"
            return "concentrate"
    is_other = _OF_SOMETHING.match(symbols, at + 1) or (in_list and _NEXT_INGREDIENT.match(symbols, at + 1))
    return OTHER if is_other else ""


def _label_place(symbols: str, at: int, used: int) -> int | None:
    before = _BEFORE.search(symbols, max(at - REACH, used + 1), at)
    after = _AFTER.match(symbols, at + 1)
    if before and symbols.endswith("&", 0, before.start()) and used < 0 and ":" not in before["link"]:
        before = None  # "Troches with CBN 10mg": an extra, which the amount is not of
    if after and _LEADS_NEXT.match(symbols, after.end()):
        after = None
    if before and (not after or ":" in before["link"] or _HAS_AMOUNT.match(symbols, after.end())):
        return before.start()
    return after.end() - 1 if after else None
