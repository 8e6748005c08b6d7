"""Bind each amount to how much of the product it is in: a piece, a serving, a can, the package, a millilitre."""

import re

from mapreduce_jobs.grammar import alphabet as sym
from mapreduce_jobs.grammar.labels import OTHER
from mapreduce_jobs.grammar.patterns import pattern, spell
from mapreduce_jobs.grammar.quantities import REACH, Item

PIECE, SERVING, PACKAGE, PER_ML, PER_G = "piece", "serving", "package", "per ml", "per g"
UNIT = "unit"  # a can, a bottle or a bar: the package, or one piece of a multipack
PIECES = "pieces"  # said of a plural: "these gummies contain 10mg" is one of them, but "100mg" is all
_SCOPE_OF = {
    sym.PIECE: PIECE,
    sym.EACH: PIECE,
    sym.PER: PIECE,
    sym.SERVING: SERVING,
    sym.CONTAINER: UNIT,
    sym.ML_UNIT: PER_ML,
    **dict.fromkeys(spell("PACKAGE PACK TOTAL DIVIDED"), PACKAGE),
}

_LABEL = """(?: (?: EACH? OF [WORD ADJECTIVE TOTAL EXTRACT HYPHEN]{0,6} | OPEN? [ADJECTIVE HYPHEN]{0,4})
                [LABEL OTHER_LABEL] MG_UNIT? CLOSE? )?"""
_LIST = pattern(f"""                                                              # 5mg caffeine, 5mg taurine
    [MG GRAMS PERCENT] {_LABEL}
    (?: (?:[COMMA AND SLASH COLON BREAK]{{1,2}} | (?<=LABEL)) (?:[LABEL OTHER_LABEL] COLON?)? MG {_LABEL} ){{0,5}}
""")
_AFTER = pattern("""
    (?: (?: OF [WORD ADJECTIVE HYPHEN]{0,3})? [BASE EXTRACT]{1,2} | [COLON SLASH AND] LABEL )? [OPEN CLOSE]?
    (?: (?: PER | SLASH (?! WORD? PIECE WORD) | (?<=LABEL) SLASH (?=PIECE)
          | IN? EACH | IN ARTICLE | ARTICLE (?=[PIECE SERVING] (?!OF))
          | IN WORD (?=[CONTAINER PACKAGE PACK]))
        (?:[WORD ADJECTIVE SINGLE]{0,2} | [ML FL_OZ OZ GRAMS])                           # per piece, in each 12oz can
        (?P<noun> NOUN) (?! WORD? HAS | COLON [MG GRAMS])
      | [PER SLASH] (?P<rate> [ML_UNIT SIZE_WORD])                                # /ml, /g
      | [PER SLASH IN] (?P<volume> ML)                                            # per 0.5ml
      | (?P<one> PER) (?:WORD | (?=COMMA | $))                                    # per bonbon
      | IN? (?P<each> EACH) (?![WORD ADJECTIVE]{0,2} NOUN | OF LABEL | HAS)       # each
      | IN? (?P<total> TOTAL) (?![COLON OF] | LABEL COLON | LABEL MG (?!LABEL))   # in total
      | COMMA? [WORD HAS]? (?P<shared> DIVIDED) (?=[BETWEEN WORD NUMBER SPELLED]) # split into 4
      | (?P<bare> [SERVING PACKAGE]) (?![WORD OF]? COLON)                         # 100mg bag, 5mg dose
    )
""")
_BEFORE = pattern("""
    (?: [EACH PER SLASH] [WORD ADJECTIVE ML FL_OZ OZ GRAMS HYPHEN]{0,3}           # each piece has
        (?P<noun> NOUN) (?!OF) (?: OPEN [NUMBER SPELLED ML] [PIECE SERVING WORD ML]? CLOSE)?
        [WORD ADJECTIVE IN HAS ARTICLE OF AND HYPHEN COMMA COLON BREAK OPEN LABEL]{0,8}
      | (?P<heading> NOUN) (?:[WORD SERVING]? LABEL? COLON | HAS)                 # serving size:, bag holds
        [WORD ADJECTIVE]? LABEL? COLON?
      | EACH (?P<rate> [ML_UNIT ML]) [WORD ADJECTIVE IN HAS ARTICLE OF AND COLON]{0,4}  # each ml holds
      | (?P<volume> ML) HAS                                                       # 1ml =
      | (?P<each> EACH) [WORD ADJECTIVE HAS AND]{1,4}                             # each made with
      | (?P<total> TOTAL) (?:[WORD LABEL]{0,2} [COLON OF BREAK] | LABEL)? ADJECTIVE?    # a total of
    ) $
""")
_EACH_PIECE = pattern("EACH [GRAMS MG] LABEL? [WORD ADJECTIVE BASE]{0,2} PIECE")  # each 5mg piece
_RUNS_ON = pattern("[COMMA AND BREAK OPEN]{0,2} LABEL? COLON?")
_LISTED, _VOLUMES = spell("MG GRAMS PERCENT"), spell("ML FL_OZ OZ")
_MG_PAIR, _EACH_OF = spell("MG SLASH MG"), spell("EACH OF")


def bind_scopes(items: list[Item], symbols: str) -> None:
    """A scope holds for a whole list of amounts: "5mg caffeine, 5mg taurine per piece"."""
    used, leading = 0, ""
    for match in _LIST.finditer(symbols):
        start, end = match.span()
        lists = _split_at_repeats([item for item in items[start:end] if item.symbol in _LISTED])
        if before := _BEFORE.search(symbols, max(start - REACH, used), start):
            # In "per pack/per piece: 100mg/10mg" the nearer scope is not the first amount's.
            leading = _scope(before, items) if not match[0].startswith(_MG_PAIR) or lists[0][0].label else ""
            lists[0][0].reach(items[before.start()])
        elif not (lists[0][0].label and _RUNS_ON.fullmatch(symbols, used, start)):
            leading = ""
        for amount in lists[0]:
            amount.scope = leading
        used = end
        if after := _AFTER.match(symbols, end):
            used, leading = after.end(), ""
            for amount in lists[-1]:
                amount.scope = _scope(after, items)
                amount.reach(items[used - 1])
        elif start and _EACH_PIECE.match(symbols, start - 1):
            lists[0][0].scope = PIECE
        if not after and _is_of_plural(items, symbols, before, end):
            for amount in lists[0]:
                if amount.symbol == sym.MG:
                    amount.scope = PIECES
        if lists[-1][0].scope in (SERVING, PER_ML):
            _mark_serving_size(items, symbols, before.start() if before else end, used)


def _is_of_plural(items: list[Item], symbols: str, before: re.Match[str] | None, end: int) -> bool:
    """As in "our chews have 5mg" and "in 5mg pieces", but not "each of our chews has 5mg"."""
    noun = before.start("heading") if before else end
    is_plural = noun >= 0 and symbols.startswith(sym.PIECE, noun) and items[noun].word.endswith("s")
    return is_plural and _EACH_OF not in symbols[max(noun - 6, 0) : noun]


def _mark_serving_size(items: list[Item], symbols: str, start: int, end: int) -> None:
    """The volume in "5mg per 0.5ml dropper" or "5mg per serving (1ml)" is the serving's, not the bottle's."""
    if symbols.startswith(sym.OPEN, end):
        end += 2
    for item in items[start:end]:
        if item.symbol in _VOLUMES:
            item.scope = SERVING


def _split_at_repeats(amounts: list[Item]) -> list[list[Item]]:
    """A list runs on only while each amount is of something new: "100mg, 10mg each" is two lists."""
    lists = [amounts[:1]]
    for amount in amounts[1:]:
        labels = [earlier.label for earlier in lists[-1]]
        if amount.label and all(labels) and (amount.label not in labels or amount.label == OTHER):
            lists[-1].append(amount)
        else:
            lists.append([amount])
    return lists


def _scope(match: re.Match[str], items: list[Item]) -> str:
    item = items[match.start(match.lastgroup or 0)]
    if item.symbol == sym.ML:  # "10mg/1ml" is a strength, "5mg per 0.5ml" a serving, "300mg/30ml" the bottle
        if item.value == 1:
            return PER_ML
        return SERVING if item.value <= 5 else PACKAGE
    return _SCOPE_OF.get(item.symbol, PER_G)
