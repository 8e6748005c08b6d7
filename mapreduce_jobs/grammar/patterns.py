"""Compile patterns that are written with the names of alphabet.py.

A pattern is a regular expression whose letters are names: `MG OF? ADJECTIVE{0,3} LABEL` matches "5mg of pure caffeine"
if the lexicon makes caffeine a label. `[MG PERCENT]` is either one. Spaces and comments are ignored.
"""

import re

from mapreduce_jobs.grammar import alphabet

SYMBOLS: dict[str, str] = {name: symbol for name, symbol in vars(alphabet).items() if name.isupper()}
_NAMES = {symbol: name for name, symbol in SYMBOLS.items()}
_CLASSES = {
    "NOUN": "PIECE SERVING CONTAINER PACKAGE PACK",  # anything that an amount can be in
    "AMOUNT": "GRAMS MG ML FL_OZ OZ",
}
_PART = re.compile(r"(?P<kept>\(\?P<\w+>)|(?P<name>[A-Za-z_]+)|(?P<bracket>[\[\]])|#.*|\s+")


def pattern(source: str) -> re.Pattern[str]:
    """A name that is no symbol or class raises KeyError."""
    in_brackets = False

    def translate(part: re.Match[str]) -> str:
        nonlocal in_brackets
        if part["bracket"]:
            in_brackets = part["bracket"] == "["
        if part["name"] in _CLASSES:
            members = re.escape(spell(_CLASSES[part["name"]]))
            return members if in_brackets else f"[{members}]"
        if part["name"]:
            return re.escape(SYMBOLS[part["name"]])
        return part["kept"] or part["bracket"] or ""

    return re.compile(_PART.sub(translate, source))


def spell(names: str) -> str:
    """The symbols with these names, as one string: a run to look for, or a set to be `in`."""
    return "".join([SYMBOLS[name] for name in names.split()])


def any_of(runs: str) -> tuple[str, ...]:
    """`MG | COLON MG` as a tuple for startswith and endswith, which are quicker than a pattern."""
    return tuple(map(spell, runs.split("|")))


def names_of(symbols: str) -> list[str]:
    return [_NAMES[symbol] for symbol in symbols]
