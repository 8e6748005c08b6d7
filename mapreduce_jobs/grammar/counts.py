"""Find the numbers that count pieces or servings, though no "pk" or "ct" says so."""

import re

from mapreduce_jobs.grammar.items import Item
from mapreduce_jobs.grammar.scopes import PIECE, SERVING, UNIT
from mapreduce_jobs.grammar.tokens import number

GUESS = "guess"  # a count's label, where nothing says what it counts

_COUNT = re.compile(
    r"""(?P<times>   [nNC][-P]?\)?x\(?[gmlyu]                           # 5 x 0.5g, 10 pieces x 10mg
                   | [gmlyu]L?e?[PU]?x[nC](?![gmlyu]) )                 # 0.5g x 5
      | (?P<sized>   (?:\(?[nN]\)?|Nd{1,2})[,|\-]?\(?[gmlyu]           # two 1g joints
                     L?(?:[:/&]mL)?\)?[wdAB\-]{0,4}[PSU]P? )
      | (?P<named>   \(?[nN]\)?-?(?:-?[wdBL,]){0,4}?-?[PSU]P?          # 20 sour mints
                   | nw[q/][KkU] | n(?:q|ta)[Kk] )                             # 20 beans per tin
      | (?P<heading> (?:[PS](?:[q/][KkU])?|c|kw?):n(?![PS]) )           # servings per package: 10
      | (?P<bare>    \(n\) | (?<![nC])xn(?=$|[)|]) | (?:^|(?<=[|(]))nx | ne(?![PSU]) )  # (3), x10, 10 each
    """,
    re.VERBOSE,
)
_ADVICE_BEFORE = re.compile(
    r"(?: j[w&]{0,2} | [<>qe] | Sw?[:v] | [nN][t?\-/] | nw?x ) \(?$", re.VERBOSE
)  # take 2, per 2
_RATE_AFTER = re.compile(r"[qae/]S|[qae][wh]|w?v?[nN]?S")  # 2 mints per serving, a day, are one dose
_ONE_SERVING = re.compile(r"[nN]S[q/][UK]|S[q/][UK]:n")  # 1 serving per can
_COUNTING_NOUN = re.compile(r"p[ei]*c|serv|unit")
_PILLS = re.compile(r"cap|tab|softgel")
_MOST_PIECES = 120
_LABEL_OF_NOUN = {"S": SERVING, "U": UNIT}
_NOUN_PER = ("nwq", "nw/", "nq")


def bind_counts(items: list[Item], symbols: str, *, in_prose: bool) -> None:
    for match in _COUNT.finditer(symbols):
        kind, matched = match.lastgroup, items[match.start() : match.end()]
        count = next(item for item in matched if item.symbol in "nNC")
        nouns = [item for item in matched if item.symbol in "PSU"] if not match[0].startswith(_NOUN_PER) else []
        value = count.value or number(count.word)
        if value % 1 or value < 1 or not (kind == "times" or _is_count(match, matched, value, in_prose)):
            continue
        count.symbol, count.value = "C", value
        count.label = GUESS if kind == "bare" else _LABEL_OF_NOUN.get(nouns[0].symbol, "") if nouns else ""
        count.reach(matched[0])
        count.reach(matched[-1])
        for amount in matched:
            if amount.symbol in "gmlyu":
                amount.scope = SERVING if count.label == SERVING else PIECE
                amount.reach(count)


def _is_count(match: re.Match[str], matched: list[Item], value: float, in_prose: bool) -> bool:
    symbols, (start, end), found = match.string, match.span(), match[0]
    if _ADVICE_BEFORE.search(symbols, max(start - 5, 0), start):
        return False
    if value == 1 and (in_prose or "N" in found):
        return bool(_ONE_SERVING.match(symbols, start))
    if match.lastgroup == "bare":
        return not in_prose
    if match.lastgroup == "heading":
        return found[0] in "ck" or matched[0].word.endswith("s")
    if _RATE_AFTER.match(symbols, end) and "S" not in found:
        return False
    if found.startswith(("nq", "nta")):  # "10 per bag", "10 to a pack"
        return True
    noun = matched[1 if found.startswith(_NOUN_PER) else -1].word
    if len(found.lstrip("(").replace("-", "")) == 2 and _COUNTING_NOUN.match(noun):
        return True
    if not noun.endswith("s") or value > _MOST_PIECES:
        return False
    # In a name, a number beside a word is a cultivar's or a brand's: "White 99 Pre-Rolls", "3 Kings Joints".
    # After a bare label it is a strength: "CBD 25 Softgels".
    stands_apart = found[0] in "N(" or start == 0 or symbols.endswith((*"|(,/:-mg", "mL", ":L"), 0, start)
    if _PILLS.match(noun) and not symbols.endswith(("L", "&", "?"), 0, start):
        stands_apart = True
    return in_prose or (stands_apart and not found.lstrip("(").startswith(("nw", "Nw", "n-w")))
