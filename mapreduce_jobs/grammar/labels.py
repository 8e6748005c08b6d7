"""Bind each amount and ratio to what it is of: a measured substance, some other one, or a material."""

import re
from collections.abc import Iterator

from mapreduce_jobs.grammar import alphabet as sym
from mapreduce_jobs.grammar.lexicon import Lexicon
from mapreduce_jobs.grammar.patterns import any_of, pattern, spell
from mapreduce_jobs.grammar.quantities import REACH, Item, ratio_parts

MIXED = "mixed"  # of several measured substances together, or of one that cannot be told
OTHER = "other"  # of none of them

_AFTER = pattern("""
      (?: (?:[PER SLASH] [PIECE SERVING CONTAINER PACKAGE ML_UNIT SIZE_WORD] | EACH)?   # 10mg (per piece)
          OF [WORD ADJECTIVE TOTAL EXTRACT OTHER_LABEL HYPHEN]{0,6}                     # of plant-derived caffeine
          (?: (?<=ADJECTIVE) COMMA [ADJECTIVE HYPHEN]{1,5})?                            # of pure, natural caffeine
        | (?: SLASH [ML_UNIT SIZE_WORD])? [OPEN HYPHEN]? TOTAL? [ADJECTIVE HYPHEN]{0,4} # 20mg/ml total caffeine
        | EACH OF?                                                                      # 10mg each caffeine
      ) LABEL (?! HYPHEN? FREE)
    | (?: OF [ADJECTIVE WORD HYPHEN]{0,2})? OTHER_LABEL                                 # 20% off
""")
_BEFORE = pattern("""
    [LABEL OTHER_LABEL]
    (?: TOTAL | [PER SLASH] NOUN                                                        # caffeine per serving
      | OPEN [WORD ADJECTIVE PER NOUN TOTAL PERCENT_SIGN MG_UNIT]{1,3} CLOSE            # caffeine (mg)
      | [WORD SERVING]{1,3} (?=[COLON OF HAS BETWEEN] | IN HAS) IN? )?                  # caffeine level of
    (?P<link> [COLON HYPHEN BREAK OPEN OF HAS BETWEEN]{0,3}) ADJECTIVE{0,2} [AT_MOST AT_LEAST]? $
""")
# Follows a label that belongs to the next amount: in "5mg caffeine: 5mg taurine: 5mg" the run ends with an amount.
_LEADS_NEXT = pattern("""
      (?: COLON [AT_MOST AT_LEAST]? [MG PERCENT] [COMMA BREAK SLASH]? LABEL){0,5}
      COLON [AT_MOST AT_LEAST]? [MG PERCENT] (?! OF? ADJECTIVE{0,3} LABEL)
    | PERCENT (?! OF? ADJECTIVE{0,3} LABEL)
""")
# The same, without colons.
_HAS_AMOUNT = pattern("""
    (?: [COLON HYPHEN BREAK HAS]? [AT_MOST AT_LEAST]? [MG PERCENT] LABEL){0,5}
    [COLON HYPHEN BREAK HAS]? [AT_MOST AT_LEAST]? [MG PERCENT] (?! OF? ADJECTIVE{0,3} LABEL)
""")
_MATERIAL = pattern("""                                                                 # 1g of premium leaf
    OF? [WORD ADJECTIVE HYPHEN]{0,4}? (?: (?<=ADJECTIVE) COMMA [ADJECTIVE HYPHEN]{1,5})? [BASE EXTRACT]
""")
_OF_SOMETHING = pattern("OF [WORD ADJECTIVE HYPHEN]{0,3} WORD")  # 50mg of green tea
_RESTATED = pattern("""                                                                 # caffeine 100mg (10mg each)
    (?<![MG PERCENT LABEL AND COMMA SLASH BREAK]) [COMMA BREAK]? TOTAL?
    (?: LABEL COLON? MG | MG OF? LABEL) OPEN (?= MG [PER SLASH EACH])
""")
_NEXT_INGREDIENT = pattern("(?<=[COMMA AND BREAK] MG) WORD (?![WORD ADJECTIVE]? NOUN)")  # 3mg caffeine, 200mg reishi
_UNLABELLED = pattern("[MG PERCENT GRAMS]")
_MG_IN_BRACKETS, _EXTRACT_OF_WORD = spell("OPEN MG"), spell("WORD EXTRACT")


def bind_labels(items: list[Item], symbols: str, lexicon: Lexicon, *, in_prose: bool) -> None:
    unbound = _bind_groups(items, symbols, lexicon) if sym.LABEL in symbols else symbols
    _bind_single(items, unbound, lexicon, in_prose)
    if _MG_IN_BRACKETS in symbols:
        for match in _RESTATED.finditer(symbols):
            restated = items[match.end()]
            restated.label = restated.label or items[_places(match, sym.MG)[0]].label


def _bind_single(items: list[Item], symbols: str, lexicon: Lexicon, in_prose: bool) -> None:
    """Left to right, each amount takes a label beside it that no earlier amount has taken."""
    used = -1
    for match in _UNLABELLED.finditer(symbols):
        at, amount = match.start(), items[match.start()]
        if amount.label:
            continue
        place = None if amount.symbol == sym.GRAMS else _label_place(symbols, at, used)
        if place is not None:
            used = max(place, at)
            _take_label(items, symbols, at, place, lexicon)
        elif amount.symbol == sym.PERCENT:
            is_share = symbols.startswith(sym.ADJECTIVE, at + 1) and items[at + 1].word in lexicon.shares
            amount.label = OTHER if is_share and amount.value % 5 == 0 else ""
        else:
            amount.label = _material(items, symbols, at, lexicon, in_list=in_prose and used >= 0)


def _take_label(items: list[Item], symbols: str, at: int, place: int, lexicon: Lexicon) -> None:
    amount = items[at]
    amount.label = lexicon.label(items[place].word) or OTHER
    amount.reach(items[place])
    if amount.symbol == sym.PERCENT and amount.label in lexicon.totals:
        start, end = at, place
        if place < at:  # "total (active) caffeine 2%"
            lead = 2 if symbols.endswith(sym.ADJECTIVE, 0, place) else 1
            start, end = max(place - lead, 0), at
        if sym.TOTAL in symbols[start:end]:
            amount.label = lexicon.totals[amount.label]
            amount.reach(items[symbols.index(sym.TOTAL, start)])
    elif (amount.symbol, amount.label) == (sym.MG, OTHER) and place < at and sym.COLON not in symbols[place:at]:
        amount.label = MIXED  # "Melatonin 100mg" may be the melatonin or the product


def _material(items: list[Item], symbols: str, at: int, lexicon: Lexicon, *, in_list: bool) -> str:
    """What grams or milligrams are of, where it is no measured substance."""
    material = _MATERIAL.match(symbols, at + 1)
    if symbols[at] == sym.GRAMS:
        if not material:
            return ""
        return lexicon.base if material[0][-1] == sym.BASE else lexicon.extract
    if material and material[0][-1] == sym.EXTRACT:
        of_herb = material[0].endswith(_EXTRACT_OF_WORD) and items[material.end() - 1].word in lexicon.vague_extracts
        if not of_herb:  # "25mg of chamomile extract"
            return lexicon.extract
    is_other = _OF_SOMETHING.match(symbols, at + 1) or (in_list and _NEXT_INGREDIENT.match(symbols, at + 1))
    return OTHER if is_other else ""


def _label_place(symbols: str, at: int, used: int) -> int | None:
    before = _BEFORE.search(symbols, max(at - REACH, used + 1), at)
    after = _AFTER.match(symbols, at + 1)
    if before and symbols.endswith(sym.AND, 0, before.start()) and used < 0 and sym.COLON not in before["link"]:
        before = None  # "Mints with caffeine 10mg": an extra, which the amount is not of
    if after and _LEADS_NEXT.match(symbols, after.end()):
        after = None
    if before and (not after or sym.COLON in before["link"] or _HAS_AMOUNT.match(symbols, after.end())):
        return before.start()
    return after.end() - 1 if after else None


# Labels that come several at a time: for as many amounts, for a ratio, or for one amount that they share.

_RUN = pattern("LABEL (?: (?:[COLON SLASH TO AND COMMA HYPHEN BREAK] | COMMA AND)? LABEL){1,5}")
_AMOUNTS = "[MG PERCENT] (?:[COLON SLASH] [MG PERCENT]){1,4}"
_LABELS = "LABEL (?:[COLON SLASH] LABEL){1,4}"
_PARALLEL = pattern(f"""
      {_AMOUNTS} CLOSE? [OPEN BREAK OF]? {_LABELS} (?! COLON? [MG PERCENT])       # 50mg/100mg caffeine/taurine
    | {_LABELS} (?:PER NOUN)? CLOSE? [COLON BREAK]? RATIO? OPEN? {_AMOUNTS} (?!LABEL)  # the labels first
""")
_SHARED = pattern("""
      (?<! LABEL COLON) MG EACH? OF? EACH? ADJECTIVE{0,3} OPEN?                   # 10mg (each of) caffeine and taurine
      LABEL (?: (?:[COLON SLASH AND] | COMMA AND? (?= LABEL [COMMA AND])) LABEL){1,4}
      (?![COLON BREAK]? [MG PERCENT RATIO]) EACH?
    | (?<![MG PERCENT LABEL COLON SLASH AND]) (?<![MG PERCENT] OF)                # caffeine/taurine 100mg
      LABEL (?:[COLON SLASH AND] LABEL){1,4} CLOSE? [COLON BREAK]? OPEN? MG (?! OF? LABEL)
""")
_RATIO = pattern("RATIO")
_STRENGTHS = spell("MG PERCENT")
_ITS_AMOUNT = any_of("MG | PERCENT | COLON MG | COLON PERCENT")
_BETWEEN_LABELS = spell("LABEL RATIO LABEL")


def _bind_groups(items: list[Item], symbols: str, lexicon: Lexicon) -> str:
    """Returns the symbols with each label that has been bound turned into a plain word."""
    labels = _Labels(items, symbols, lexicon)
    _bind_parallel(symbols, labels)
    _bind_ratios(symbols, labels)
    _bind_shared("".join(labels.free), labels)
    return "".join(labels.free)


def _places(match: re.Match[str], symbols: str) -> list[int]:
    """Where any of these symbols stand within a match."""
    return [at for at in range(*match.span()) if match.string[at] in symbols]


class _Labels:
    def __init__(self, items: list[Item], symbols: str, lexicon: Lexicon) -> None:
        self.items, self.free, self.lexicon = items, list(symbols), lexicon

    def name(self, at: int) -> str:
        return self.lexicon.label(self.items[at].word) or OTHER

    def give(self, item: Item, run: list[int]) -> list[str]:
        """Give labels to an item, and return their names."""
        for at in run:
            self.free[at] = sym.WORD
            item.reach(self.items[at])
        return [self.name(at) for at in run]


def _bind_parallel(symbols: str, labels: _Labels) -> None:
    for match in _PARALLEL.finditer(symbols):
        amounts = [labels.items[at] for at in _places(match, _STRENGTHS)]
        run = _places(match, sym.LABEL)
        if len(amounts) == len(run):
            for amount, label in zip(amounts, run, strict=True):
                (amount.label,) = labels.give(amount, [label])


def _bind_ratios(symbols: str, labels: _Labels) -> None:
    """A ratio takes the nearest run of as many labels as it has parts."""
    for match in _RATIO.finditer(symbols):
        at, ratio = match.start(), labels.items[match.start()]
        if runs := list(_runs_for(at, symbols, labels)):
            run = min(runs, key=lambda run: min(abs(run[0] - at), abs(run[-1] - at)))
            ratio.label = ":".join(labels.give(ratio, run))


def _runs_for(ratio: int, symbols: str, labels: _Labels) -> Iterator[list[int]]:
    size = len(ratio_parts(labels.items[ratio].word))
    for match in _RUN.finditer(symbols, max(ratio - 2 * REACH, 0), ratio + 2 * REACH):
        run = _places(match, sym.LABEL)
        # One label too many belongs to the amount beside it: "1:1 caffeine:taurine caffeine 50mg".
        if len(run) == size + 1 and symbols.startswith(_ITS_AMOUNT, match.end()):
            run.pop()
        elif len(run) == size + 1 and (
            symbols.endswith(sym.MG, 0, match.start()) or labels.name(run[0]) == labels.name(run[-1])
        ):
            run.pop(0)
        if len(run) == size == len(set(map(labels.name, run))):
            yield run
    is_between = size == 2 and ratio and symbols.startswith(_BETWEEN_LABELS, ratio - 1)
    if is_between and not symbols.endswith(sym.MG, 0, ratio - 1):
        yield [ratio - 1, ratio + 1]


def _bind_shared(symbols: str, labels: _Labels) -> None:
    """One amount with several labels may be of them all together, unless it says "each"."""
    for match in _SHARED.finditer(symbols):
        amount = labels.items[_places(match, sym.MG)[0]]
        if not amount.label:
            names = dict.fromkeys(labels.give(amount, _places(match, sym.LABEL)))
            amount.label = "&".join(names) if sym.EACH in match[0] or len(names) == 1 else MIXED
