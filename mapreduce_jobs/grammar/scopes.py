"""Bind each amount to how much of the product it is in: a piece, a serving, a can, the package, a millilitre."""

import re

from mapreduce_jobs.grammar.items import REACH, Item

PIECE, SERVING, PACKAGE, PER_ML, PER_G = "piece", "serving", "package", "per ml", "per g"
UNIT = "unit"  # a can, a bottle or a bar: the package, or one piece of a multipack
PIECES = "pieces"  # said of a plural: "these gummies contain 10mg" is one of them, but "100mg" is all
_SCOPE_OF = {"P": PIECE, "e": PIECE, "S": SERVING, "U": UNIT, "K": PACKAGE, "k": PACKAGE, "V": PER_ML}
_SCOPE_OF |= {"T": PACKAGE, "Y": PACKAGE}

_LABEL = r"(?:(?:e?o[wdTB\-]{0,4}|\(?[d\-]{0,4})[LX]M?\)?)?"
_LIST = re.compile(rf"[mgp]{_LABEL}(?:(?:[,&/:|]{{1,2}}|(?<=L))(?:[LX]:?)?m{_LABEL}){{0,5}}")  # 5mg THC, 5mg CBD
_AFTER = re.compile(
    r"""(?: (?:o[wd\-]{0,3})?[AB]{1,2} | [:/&]L )? [()]? (?:
        (?:q|/(?!w?Pw)|i?e|ia|iw(?=[UKk]))                                         # per gummy,
        (?:[wd]{0,2}|[lyug]) (?P<noun>[PSUKk]) (?!w?v|:[mg])                               # in each 12oz can
      | [q/] (?P<rate>[Vs]) | [q/i] (?P<volume>l)                                          # /g, per 0.5ml
      | i? (?P<each>e) (?![wd]{0,2}[PSUKk]|oL|v)                                           # each
      | i? (?P<total>T) (?![:o]|L:)                                                        # in total
      | ,?[wv]? (?P<shared>Y) (?=[bwnN])                                                   # split into 4
      | (?P<bare>[SK]) (?![wo]?:)                                                          # 100mg bag, 5mg dose
    )""",
    re.VERBOSE,
)
_BEFORE = re.compile(
    r"""(?: [eq/] [wdlyug\-]{0,3} (?P<noun>[PSUKk]) (?!o) (?:\([nNl][PSwl]?\))? [wdivao&\-,:|(L]{0,8}   # each gummy has
          | (?P<heading>[PSUKk]) (?:[wS]?L?:|v) [wd]? L?:?                                 # serving size:, bag holds
          | e (?P<rate>[Vl]) [wdivao&:]{0,4}                                               # each ml holds
          | (?P<volume>l) v                                                                # 1ml =
          | (?P<each>e) [wdv&]{1,4}                                                        # each infused with
          | (?P<total>T) (?:[wL]{0,2}[:o|]|L)? d?                                          # a total of, total THC:
        )$""",
    re.VERBOSE,
)
_RUNS_ON = re.compile(r"[,&|(]{0,2}L?:?")


def bind_scopes(items: list[Item], symbols: str) -> None:
    """A scope holds for a whole list of amounts: "5mg THC, 5mg CBD per gummy"."""
    used, leading = 0, ""
    for match in _LIST.finditer(symbols):
        start, end = match.span()
        lists = _split_at_repeats([item for item in items[start:end] if item.symbol in "mgp"])
        if before := _BEFORE.search(symbols, max(start - REACH, used), start):
            # In "per pack/per gummy: 100mg/10mg" the nearer scope is not the first amount's.
            leading = _scope(before, items) if not match[0].startswith("m/m") or lists[0][0].label else ""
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
        if not after and _is_of_plural(items, symbols, before, end):
            for amount in lists[0]:
                amount.scope = PIECES if amount.symbol == "m" else amount.scope
        if lists[-1][0].scope in (SERVING, PER_ML):
            _mark_serving_size(items, symbols, before.start() if before else end, used)


def _is_of_plural(items: list[Item], symbols: str, before: re.Match[str] | None, end: int) -> bool:
    """As in "our chews have 5mg" and "in 5mg pieces", but not "each of our chews has 5mg"."""
    noun = before.start("heading") if before else end
    is_plural = noun >= 0 and symbols.startswith("P", noun) and items[noun].word.endswith("s")
    return is_plural and "eo" not in symbols[max(noun - 6, 0) : noun]


def _mark_serving_size(items: list[Item], symbols: str, start: int, end: int) -> None:
    """The volume in "5mg per 0.5ml dropper" or "5mg per serving (1ml)" is the serving's, not the bottle's."""
    for item in items[start : end + 2 * symbols.startswith("(", end)]:
        if item.symbol in "lyu":
            item.scope = SERVING


def _split_at_repeats(amounts: list[Item]) -> list[list[Item]]:
    """A list runs on only while each amount is of something new: "100mg, 10mg each" is two lists."""
    lists = [amounts[:1]]
    for amount in amounts[1:]:
        labels = [earlier.label for earlier in lists[-1]]
        if amount.label and all(labels) and (amount.label not in labels or amount.label == "other"):
            lists[-1].append(amount)
        else:
            lists.append([amount])
    return lists


def _scope(match: re.Match[str], items: list[Item]) -> str:
    item = items[match.start(match.lastgroup or 0)]
    if item.symbol == "l":  # "10mg/1ml" is a strength, "5mg per 0.5ml" a serving, "300mg/30ml" the bottle
        return PER_ML if item.value == 1 else SERVING if item.value <= 5 else PACKAGE
    return _SCOPE_OF.get(item.symbol, PER_G)
