"""The market that a name says its product is for."""

import re

from mapreduce_jobs.sectors.common.findings import Mention

# In small letters and within a phrase, "med" is a size and "rec" part of a brand.
_MARKET = re.compile(
    r"""(?=[MmRrAa])\b(?:
        (?P<medical> MED | MMJ | (?i: medical | med[ ]only | (?<=[(\[/])med(?=[)\]/]) | (?<=[-|][ ])med$))
        (?!\.|-?(?i:tainer)|[ ](?i:grade|buds?|nugs?|size|dose|strength|roast)\b)
      | (?P<adult_use> REC | (?i: recreational | adult[ -]use | rec[ ]only
                                | (?<=[(\[/])rec(?=[)\]/]) | (?<=[-|][ ])rec$))
    )\b""",
    re.VERBOSE,
)
MARKET_WORDS = """med mmj medical rec recreational adult use only
    grade bud buds nug nugs size dose strength roast""".split()


def markets_in(name: str, origin: str) -> tuple[Mention, ...]:
    return tuple([Mention(match.lastgroup or "", match[0], origin) for match in _MARKET.finditer(name)])
