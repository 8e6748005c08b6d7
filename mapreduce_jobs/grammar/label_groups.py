"""Bind labels that come several at a time: to as many amounts, to a ratio, or to one amount that they share."""

import re
from collections.abc import Iterator

from mapreduce_jobs.grammar import alphabet as sym
from mapreduce_jobs.grammar.items import REACH, Item, ratio_parts
from mapreduce_jobs.grammar.lexicon import Lexicon
from mapreduce_jobs.grammar.patterns import any_of, pattern, spell

MIXED = "mixed"  # of several measured substances together, or of one that cannot be told
OTHER = "other"  # of none of them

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
_OWN_AMOUNT = any_of("MG | PERCENT | COLON MG | COLON PERCENT")
_BETWEEN_LABELS = spell("LABEL RATIO LABEL")


def bind_groups(items: list[Item], symbols: str, lexicon: Lexicon) -> str:
    """Returns the symbols with each label that has been bound turned into a plain word."""
    labels = _Labels(items, symbols, lexicon)
    _bind_parallel(symbols, labels)
    _bind_ratios(symbols, labels)
    _bind_shared("".join(labels.free), labels)
    return "".join(labels.free)


def places(match: re.Match[str], symbols: str) -> list[int]:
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
        amounts, run = [labels.items[at] for at in places(match, _STRENGTHS)], places(match, sym.LABEL)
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
        run = places(match, sym.LABEL)
        # One label too many belongs to the amount beside it: "1:1 caffeine:taurine caffeine 50mg".
        if len(run) == size + 1 and symbols.startswith(_OWN_AMOUNT, match.end()):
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
        amount = labels.items[places(match, sym.MG)[0]]
        if not amount.label:
            names = dict.fromkeys(labels.give(amount, places(match, sym.LABEL)))
            amount.label = "&".join(names) if sym.EACH in match[0] or len(names) == 1 else MIXED
