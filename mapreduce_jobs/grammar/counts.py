"""Find the numbers that count pieces or servings, though no "pk" or "ct" says so."""

import re

from mapreduce_jobs.grammar import alphabet as sym
from mapreduce_jobs.grammar.lexicon import VERBS, Lexicon
from mapreduce_jobs.grammar.patterns import any_of, pattern, spell
from mapreduce_jobs.grammar.quantities import Item
from mapreduce_jobs.grammar.scopes import PIECE, SERVING, UNIT
from mapreduce_jobs.grammar.tokens import number

GUESS = "guess"  # a count's label, where nothing says what it counts

_COUNT = pattern("""
      (?P<times>
          [NUMBER SPELLED COUNT] [HYPHEN PIECE]? CLOSE? TIMES OPEN?               # 5 x 0.5g, 10 pieces x 10mg
          (?: AMOUNT | SIZE_WORD (?![WORD NUMBER]))
        | [AMOUNT SIZE_WORD] LABEL? EACH? [PIECE CONTAINER]? TIMES [NUMBER COUNT] (?!AMOUNT) )  # 0.5g x 5
    | (?P<sized>                                                                  # two 30ml bottles
          (?: OPEN? [NUMBER SPELLED] CLOSE? | SPELLED [ADJECTIVE WORD]{1,2}) [COMMA BREAK HYPHEN]? OPEN? AMOUNT
          LABEL? (?:[COLON SLASH AND] MG LABEL)? CLOSE?
          [WORD ADJECTIVE BASE EXTRACT HYPHEN]{0,4} [PIECE SERVING CONTAINER] PIECE? )
    | (?P<packed> (?: ^ | (?<=[PIECE COLON HAS])) NUMBER MG LABEL? PER [PACKAGE PACK] )     # 6 20mg per box
    | (?P<summed> (?: (?<=PIECE OPEN) | (?<=PIECE COMMA)) [NUMBER SPELLED] IN? TOTAL )      # pieces (five total)
    | (?P<named>
          OPEN? [NUMBER SPELLED] CLOSE? HYPHEN?                                   # 20 small pieces
          (?: HYPHEN? [WORD ADJECTIVE EXTRACT LABEL COMMA]){0,4}? HYPHEN? [PIECE SERVING CONTAINER] PIECE?
        | NUMBER WORD [PER SLASH] [PACKAGE PACK CONTAINER]                        # 20 beans per tin
        | NUMBER (?: PER | TO ARTICLE) [PACKAGE PACK] )                           # 10 to a pack
    | (?P<heading>                                                                # servings per package: 10
          (?: [PIECE SERVING] (?:[PER SLASH] [PACKAGE PACK CONTAINER])? | COUNT_UNIT | PACK WORD?)
          COLON NUMBER (?![PIECE SERVING]) )
    | (?P<bare>
          OPEN NUMBER CLOSE                                                       # (3)
        | (?<![NUMBER COUNT]) TIMES NUMBER (?= $ | [CLOSE BREAK])                 # x10
        | (?: ^ | (?<=[BREAK OPEN])) NUMBER TIMES                                 # 10x
        | NUMBER EACH (?![PIECE SERVING CONTAINER]) )                             # 10 each
""")
_ADVICE_BEFORE = pattern("""
    (?: ADVICE [WORD AND]{0,2}                      # take 2
      | [AT_MOST AT_LEAST PER EACH]                 # per 2
      | SERVING WORD? [COLON HAS]                   # serving size: 2
      | [NUMBER SPELLED] [TO OR HYPHEN SLASH]       # 1 or 2
      | NUMBER WORD? TIMES
    ) OPEN? $
""")
_RATE_AFTER = pattern("""
      [PER ARTICLE EACH SLASH] SERVING              # 2 pieces per serving
    | [PER ARTICLE EACH] [WORD UNCOUNTED]           # a day
    | WORD? HAS? [NUMBER SPELLED]? SERVING          # are one dose
""")
_ONE_SERVING = pattern("""
      [NUMBER SPELLED] SERVING [PER SLASH] [CONTAINER PACKAGE]      # 1 serving per can
    | SERVING [PER SLASH] [CONTAINER PACKAGE] COLON NUMBER
""")
_CHOICE = pattern("(?<=NUMBER [SLASH OR AND]) COUNT | COUNT (?=OR NUMBER)")  # 30 or 60 count, pack of 30 or 60
_ANY_NUMBER = pattern("[NUMBER SPELLED COUNT]")  # most texts have only amounts, which is quick to see
_COUNTING_NOUN = re.compile(r"p[ei]*c|serv|unit")
_MOST_PIECES = 120
_MOST_SMALL_PIECES = 14
_LONGEST_NAME = 60  # in items
_PIECE_WEIGHTS = (0.3, 0.35, 0.4, 0.5, 0.6, 0.7, 0.75, 1)
_LABEL_OF_NOUN = {sym.SERVING: SERVING, sym.CONTAINER: UNIT}

_NUMBERS, _NOUNS = spell("NUMBER SPELLED COUNT"), spell("PIECE SERVING CONTAINER")
_AMOUNTS = spell("GRAMS MG ML FL_OZ OZ SIZE_WORD")
_NOUN_PER = any_of("NUMBER WORD PER | NUMBER WORD SLASH | NUMBER PER")
_PER_PACKAGE = any_of("NUMBER PER | NUMBER TO ARTICLE")
_SETS_APART = any_of("BREAK | OPEN | COMMA | SLASH | COLON | HYPHEN | MG | GRAMS | MG LABEL | COLON LABEL")
_BEFORE_STRENGTH = any_of("LABEL | AND | OR")
_IN_A_NAME = any_of("NUMBER WORD | SPELLED WORD | NUMBER HYPHEN WORD")


def bind_counts(items: list[Item], symbols: str, lexicon: Lexicon, *, in_prose: bool) -> None:
    if not _ANY_NUMBER.search(symbols):
        return
    if in_prose and sym.COUNT in symbols:
        for match in _CHOICE.finditer(symbols):
            items[match.end() - 1].symbol = sym.WORD
    for match in _COUNT.finditer(symbols):
        kind, matched = match.lastgroup, items[match.start() : match.end()]
        count = next(item for item in matched if item.symbol in _NUMBERS)
        value = count.value or number(count.word)
        is_plain = kind == "times" or (kind == "named" and not in_prose and _is_weighed(items, matched, value))
        if value % 1 or value < 1 or not (is_plain or _is_count(match, matched, value, lexicon, in_prose)):
            if kind == "sized" and not in_prose and 1 < value <= _MOST_SMALL_PIECES:
                _mark_as_pieces(matched)
            continue
        if kind == "named" and _counts_something_else(items[match.end() : match.end() + 2], value, in_prose):
            continue
        count.symbol, count.value, count.label = sym.COUNT, value, _what_is_counted(match)
        count.reach(matched[0])
        count.reach(matched[-1])
        for amount in matched:
            if amount.symbol in _AMOUNTS:
                amount.scope = SERVING if count.label == SERVING else PIECE
                amount.reach(count)


def _what_is_counted(match: re.Match[str]) -> str:
    """A count's label, which is empty for pieces."""
    if match.lastgroup == "bare":
        return GUESS
    if match[0].startswith(_NOUN_PER):  # its noun is the package
        return ""
    noun = next((symbol for symbol in match[0] if symbol in _NOUNS), "")
    return _LABEL_OF_NOUN.get(noun, "")


def _mark_as_pieces(matched: list[Item]) -> None:
    """The number in "Harbor 5 - 0.5g Joints" may be part of a name, but the weight is one piece's either way."""
    for item in matched:
        if item.symbol == sym.GRAMS and item.value < 1 and matched[-1].word.endswith("s"):
            item.scope = PIECE


def _is_weighed(items: list[Item], matched: list[Item], value: float) -> bool:
    """The weight shows that the number in "Harbor 10 Joints 3.5g" is a count, and no part of a name."""
    totals = [item.value for item in items[:_LONGEST_NAME] if item.symbol == sym.GRAMS]
    return value > 1 and matched[-1].word.endswith("s") and any(round(g / value, 3) in _PIECE_WEIGHTS for g in totals)


def _counts_something_else(following: list[Item], value: float, in_prose: bool) -> bool:
    """A deal, as in "3 pieces for $25", or a remark, as in "two cans make an evening"."""
    if not (in_prose and following):
        return False
    if following[0].word == "for":
        return following[-1].symbol in (sym.NUMBER, sym.PRICE)
    return value <= 3 and following[0].word in VERBS


def _is_count(match: re.Match[str], matched: list[Item], value: float, lexicon: Lexicon, in_prose: bool) -> bool:
    symbols, found = match.string, match[0]
    start, end = match.span()
    if _ADVICE_BEFORE.search(symbols, max(start - 5, 0), start):
        return False
    if value == 1 and (in_prose or sym.SPELLED in found):
        return bool(_ONE_SERVING.match(symbols, start))
    if match.lastgroup in ("packed", "summed"):
        return in_prose and value <= _MOST_PIECES
    if match.lastgroup == "bare":
        return not in_prose
    if match.lastgroup == "heading":
        return found[0] in (sym.COUNT_UNIT, sym.PACK) or matched[0].word.endswith("s")
    if _RATE_AFTER.match(symbols, end) and sym.SERVING not in found:
        return False
    if found.startswith(_PER_PACKAGE):
        return True
    noun = matched[1 if found.startswith(_NOUN_PER) else -1].word
    if len(found.lstrip(sym.OPEN).replace(sym.HYPHEN, "")) == 2 and _COUNTING_NOUN.match(noun):
        return True
    if not noun.endswith("s") or value > _MOST_PIECES:
        return False
    # In a name, a number beside a word is a variety's or a brand's: "White 99 Mints", "3 Kings Mints".
    # After a bare label it is a strength: "Caffeine 25 Tablets".
    stands_apart = found[0] in (sym.SPELLED, sym.OPEN) or start == 0 or symbols.endswith(_SETS_APART, 0, start)
    if noun.startswith(lexicon.always_counted) and not symbols.endswith(_BEFORE_STRENGTH, 0, start):
        stands_apart = True
    return in_prose or (stands_apart and not found.lstrip(sym.OPEN).startswith(_IN_A_NAME))
