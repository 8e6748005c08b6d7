"""Read a name, or a field that is written like one."""

import re
from functools import cache, lru_cache

import pyarrow as pa
import pyarrow.compute as pc

from leafly_crawler.schema.arrays import Codes, distinct
from mapreduce_jobs.grammar.figures import Figure, read_figures, words_read
from mapreduce_jobs.sectors.cannabis.lexicon import LEXICON
from mapreduce_jobs.sectors.cannabis.markets import MARKET_WORDS, markets_in
from mapreduce_jobs.sectors.cannabis.reading import FLAVORED, KEPT_CUES, NOTHING, Reading
from mapreduce_jobs.sectors.cannabis.word_lists import LISTS
from mapreduce_jobs.sectors.common.found import NAME, Mention
from mapreduce_jobs.sectors.common.gists import BLANK, gists_of
from mapreduce_jobs.sectors.common.spreading import read_distinct
from mapreduce_jobs.sectors.common.words import Words

_STRAIN_LETTER = re.compile(r"[(\[][ISH](?:[/-]?[ISH])?[)\]]")
_STRAIN_OF_LETTER = {"I": "strain:indica", "S": "strain:sativa", "H": "strain:hybrid"}
_GLUED_CBD = re.compile(r"[a-z]CBD\b|\b(?:CBD[a-z]{2}|cbd[A-Z]{2})")  # a brand such as PlainCBD


def read_names(names: pa.ChunkedArray, words: Words) -> tuple[list[Reading], Codes]:
    """The distinct readings of a column of names, and each row's position in them."""
    texts, positions = distinct(names)
    gists = gists_of(texts, _words_read(words), parts="cbd")
    # Evidence needs a name's own words, where some that no rule reads stand within a figure.
    quoted = [gist for gist in pc.unique(gists).to_pylist() if _quotes_a_blank(read_name(gist, words, NAME))]
    gists = pc.if_else(pc.is_in(gists, pa.array(quoted, pa.string())), texts, gists)
    readings, codes = read_distinct(gists, NOTHING, lambda gist: read_name(gist, words, NAME))
    return readings, codes[positions]


@cache
def _words_read(words: Words) -> pa.Array:
    return pa.array(sorted(words.vocabulary | words_read(LEXICON) | {*MARKET_WORDS}))


def _quotes_a_blank(reading: Reading) -> bool:
    return any(BLANK in figure.text for figure in reading.figures)


@lru_cache(maxsize=1 << 16)
def read_name(name: str, words: Words, origin: str) -> Reading:
    terms = tuple([term[:4] for term in words.find(name)])
    letter = _STRAIN_LETTER.search(name)
    figures = read_figures(name, origin, LEXICON, in_prose=False)
    if "cbd" in name.lower() and (glued := _GLUED_CBD.search(name)):
        figures += (Figure("mention", 0.0, glued[0], origin, "cbd"),)
    reading = _name_reading(figures, terms, letter[0] if letter else "", origin)
    return reading._replace(markets=markets) if (markets := markets_in(name, origin)) else reading


@lru_cache(maxsize=1 << 14)
def _name_reading(
    figures: tuple[Figure, ...], terms: tuple[tuple[str, str, bool, str], ...], letter: str, origin: str
) -> Reading:
    lists: dict[str, list[Mention]] = {name: [] for name in LISTS}
    for name, kind, doubtful, text in terms:
        if name != "cues" or kind.startswith(KEPT_CUES):
            lists[name].append(Mention(kind, text, origin, doubtful))
        elif kind == "taste" and text.lower().startswith("flavo"):
            lists[name].append(Mention(FLAVORED, text, origin))
    if letter:  # "(I)" is indica, and "(I/S)" a hybrid
        lists["cues"].append(Mention(_STRAIN_OF_LETTER[letter[1] if len(letter) == 3 else "H"], letter, origin))
    return Reading._make([figures, *map(tuple, lists.values()), (), ()])
