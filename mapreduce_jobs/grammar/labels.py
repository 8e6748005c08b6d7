"""Bind each amount and ratio to what it is of: a measured substance, some other one, or a material."""

from mapreduce_jobs.grammar import alphabet as sym
from mapreduce_jobs.grammar.items import REACH, Item
from mapreduce_jobs.grammar.label_groups import MIXED, OTHER, bind_groups, places
from mapreduce_jobs.grammar.lexicon import Lexicon
from mapreduce_jobs.grammar.patterns import pattern, spell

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
    _bind_single(items, bind_groups(items, symbols, lexicon) if sym.LABEL in symbols else symbols, lexicon, in_prose)
    for match in _RESTATED.finditer(symbols) if _MG_IN_BRACKETS in symbols else ():
        items[match.end()].label = items[match.end()].label or items[places(match, sym.MG)[0]].label


def _bind_single(items: list[Item], symbols: str, lexicon: Lexicon, in_prose: bool) -> None:
    """Left to right, each amount takes a label beside it that no earlier amount has taken."""
    used = -1
    for match in _UNLABELLED.finditer(symbols):
        at, amount = match.start(), items[match.start()]
        if amount.label:
            continue
        if amount.symbol != sym.GRAMS and (place := _label_place(symbols, at, used)) is not None:
            used = max(place, at)
            amount.label = lexicon.label(items[place].word) or OTHER
            amount.reach(items[place])
            lead = max(place - 1 - symbols.endswith(sym.ADJECTIVE, 0, place), 0) if place < at else at
            if amount.symbol == sym.PERCENT and amount.label in lexicon.totals and sym.TOTAL in symbols[lead:used]:
                amount.label = lexicon.totals[amount.label]
                amount.reach(items[symbols.index(sym.TOTAL, lead)])
            elif (amount.symbol, amount.label) == (sym.MG, OTHER) and place < at and sym.COLON not in symbols[place:at]:
                amount.label = MIXED  # "Melatonin 100mg" may be the melatonin or the product
        elif amount.symbol == sym.PERCENT:
            is_share = symbols.startswith(sym.ADJECTIVE, at + 1) and items[at + 1].word in lexicon.shares
            amount.label = OTHER if is_share and amount.value % 5 == 0 else ""
        else:
            amount.label = _material(items, symbols, at, lexicon, in_list=in_prose and used >= 0)


def _material(items: list[Item], symbols: str, at: int, lexicon: Lexicon, *, in_list: bool) -> str:
    """What grams or milligrams are of, where it is no measured substance."""
    material = _MATERIAL.match(symbols, at + 1)
    if symbols[at] == sym.GRAMS:
        return "" if not material else lexicon.base if material[0][-1] == sym.BASE else lexicon.extract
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
