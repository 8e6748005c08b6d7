"""An amount is understood whole or not at all: find those beside which a figure is left unexplained."""

from mapreduce_jobs.grammar import alphabet as sym
from mapreduce_jobs.grammar.patterns import pattern, spell
from mapreduce_jobs.grammar.quantities import Item
from mapreduce_jobs.grammar.tokens import Tokens, number

# Counts are bound by now, so a number that remains is explained by nothing.
_LEFTOVER = pattern("""
    (?=[LOST_SIGN NUMBER SPELLED SIZE_WORD GRAMS OZ]) (?:
      (?P<lost> LOST_SIGN ) [AMOUNT SIZE_WORD]
    | (?<!WORD HYPHEN) (?P<joined> NUMBER [HYPHEN SLASH] ) [GRAMS OZ ML FL_OZ]    # 2-3g, 7/14g
    | (?P<ranged> NUMBER [TO OR] ) [GRAMS OZ]                                     # 2 to 3g
    | (?P<whole> [NUMBER SPELLED] (?: AND ARTICLE? | HYPHEN)? ) [GRAMS OZ SIZE_WORD]  # 2 1/2 oz, three quarter ounce
    | (?P<part> SIZE_WORD HYPHEN? ) [GRAMS OZ SIZE_WORD]                          # quarter half ounce
    | ^ (?P<leading> NUMBER [BREAK OPEN] ) [GRAMS OZ]                             # 2 - 28g bags
    | [GRAMS OZ] (?P<doubled> AND ) [GRAMS OZ]                                    # 14g + 14g
    | [GRAMS OZ SIZE_WORD] (?P<added> AND ARTICLE SIZE_WORD ) )                   # an ounce and a half
""")
_SIZES = spell("GRAMS OZ ML FL_OZ MG SIZE_WORD")
_MOST_PIECES = 14  # a larger number beside a size is part of a name, as in "Harbor 41-1g"
_LARGEST_WHOLE_PART = 3


def unclear_amounts(items: list[Item], tokens: Tokens) -> set[int]:
    """The places of those items. Each one's span is widened to hold what is left over."""
    unclear = set()
    for match in _LEFTOVER.finditer("".join([item.symbol for item in items])):
        matched = items[match.start() : match.end()]
        if _bears_on_amount(match.lastgroup, matched[0], matched[-1], tokens):
            for at in range(*match.span()):
                if items[at].symbol in _SIZES:
                    unclear.add(at)
                    items[at].reach(matched[0])
                    items[at].reach(matched[-1])
    return unclear


def _bears_on_amount(kind: str | None, left: Item, amount: Item, tokens: Tokens) -> bool:
    if kind in ("lost", "added"):
        return True
    if kind == "part":
        return tokens.symbols[left.last] == sym.FRACTION == tokens.symbols[amount.first] and left.value != amount.value
    if kind == "doubled":
        is_sum = tokens.words[left.last + 1] == "+"
        return is_sum and (left.value, left.label) == (amount.value, amount.label)
    value = number(left.word)
    if kind == "leading":
        return 1 < value <= _MOST_PIECES
    if kind == "ranged":
        return value < amount.value
    if kind == "joined":
        is_tight = not tokens.parts[2 * left.last + 2]  # "Harbor 4 / 3.5g" is two options' titles
        return is_tight and (value <= _MOST_PIECES or value < amount.value)
    if amount.first == amount.last and tokens.symbols.startswith(sym.WORD, amount.last + 1):
        return False  # "3 Quarter Kush" is a name
    starts_with_a_part = tokens.symbols[amount.first] == sym.FRACTION and number(tokens.words[amount.first]) >= 0.25
    return starts_with_a_part and 1 < value <= _LARGEST_WHOLE_PART
