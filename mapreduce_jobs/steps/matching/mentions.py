"""Where a name mentions one of the run's brands."""

import re
from itertools import compress
from typing import NamedTuple

from mapreduce_jobs.steps.matching.known_brands import MOST_WORDS, WORD, Brand, KnownBrands
from mapreduce_jobs.steps.matching.names import LONGEST_NAME

_SHORTEST_DISTINCTIVE = 6  # letters at which a brand's first word stands for it, even inside a phrase
# What may come before a brand that opens a name, and what may stand on either side of one that is set off.
_OPENING = re.compile(r"(?:[\W_]|\b(?:med|rec|new|the|\d[\d.]* ?(?:m?g|pk))\b)*")
_BREAK_BEFORE = re.compile(r"(?:[|:/(\[–—]|\s-|-\s|\bby)\s*(?:the )?$")
_BREAK_AFTER = re.compile(r"\.?(?:\s*(?:$|[|:/()\[\]–—]|-\s)|\s+-)")


class Mention(NamedTuple):
    brand: Brand
    start: int
    end: int
    is_whole: bool  # a brand as some listing gives it, and not just the start of one
    is_set_off: bool
    opens: bool
    opens_part: bool


class Mentions:
    def __init__(self, known: KnownBrands, anywhere: bool) -> None:
        self._known, self._anywhere = known, anywhere
        self.tail = re.compile(rf"(?!\w)(?:[ ,.]+(?:{'|'.join(sorted(known.extras))})\b)*")  # as in "Fern Farms"

    def find(self, name: str, own: Brand, within: int = LONGEST_NAME) -> list[Mention]:
        """Where the name may give a brand. If the listing has its own, only spellings of that one count.

        A mention must start `within` so many words.
        """
        if len(name) > LONGEST_NAME:
            return []
        name = name.replace(" and ", "  &  ")  # of the same length
        words, known, found = WORD.findall(name), self._known, []
        for first in compress(range(within), map(known.openings.__contains__, words)):
            letters = ""
            for last, word in enumerate(words[first : first + MOST_WORDS], first):
                letters += word
                key = letters.removesuffix("s")
                if (brand := known.by_letters.get(key)) and (not own or brand[0] == own[0]):
                    mention = self._located(name, *_span(name, words, first, last), brand, key in known.whole)
                    if self._is_credible(mention, own, len(key)):
                        found.append(mention)
                if letters not in known.starts:
                    break
        return found

    def _located(self, name: str, start: int, end: int, brand: Brand, is_whole: bool) -> Mention:
        end = tail.end() if (tail := self.tail.match(name, end)) else end
        opens = bool(_OPENING.fullmatch(name, 0, start))
        opens_part = opens or bool(_BREAK_BEFORE.search(name, max(start - 9, 0), start))
        is_set_off = opens_part and bool(_BREAK_AFTER.match(name, end))
        return Mention(brand, start, end, is_whole, is_set_off, opens, opens_part)

    def _is_credible(self, mention: Mention, own: Brand, letters: int) -> bool:
        if own:
            is_own = mention.brand == own[: len(mention.brand)] or own == mention.brand[: len(own)]
            is_clear = mention.is_whole or mention.is_set_off or len(mention.brand) > 1 or self._anywhere
            return is_own and (is_clear or (mention.opens and letters >= _SHORTEST_DISTINCTIVE))
        if mention.is_set_off:
            return mention.is_whole or mention.opens
        return len(mention.brand) > 1 or (mention.is_whole and (mention.opens_part or self._anywhere))


def _span(name: str, words: list[str], first: int, last: int) -> tuple[int, int]:
    start = end = 0
    for place, word in enumerate(words[: last + 1]):
        end = name.index(word, end) + len(word)
        if place == first:
            start = end - len(word)
    return start, end


def strength(mention: Mention) -> tuple[bool, bool, int, int]:
    return mention.is_set_off, mention.is_set_off and mention.opens, mention.end - mention.start, -mention.start
