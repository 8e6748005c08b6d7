"""The amounts that a listing states outside its name: in its size field, and under a label that means a size."""

from functools import lru_cache, partial
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from leafly_crawler.schema.arrays import map_distinct
from mapreduce_jobs.sectors.common.facts import read_facts
from mapreduce_jobs.sectors.common.matching import Amount
from mapreduce_jobs.sectors.common.measures import Attached
from mapreduce_jobs.sectors.common.sector import Sector
from mapreduce_jobs.sectors.common.words import Words
from mapreduce_jobs.steps.matching.names import SEPARATOR, NameReader, folded, reader_of
from mapreduce_jobs.steps.user_files import WORDS

_ONE_PIECE = Amount(1, "pk")  # which a size field says of anything that is sold by the package


def stated_sizes(rows: pa.Table, sector: Sector, attached: Attached | None) -> pa.Array:
    """For each row, the tokens of those amounts, each after a SEPARATOR."""
    texts = rows["size"].fill_null("")
    if rows["attributes"].null_count < len(rows):
        words = _words(sector, attached(WORDS) if attached else None)
        labelled = map_distinct(rows["attributes"], partial(_labelled_sizes, words, sector.matching.size_facts))
        texts = pc.binary_join_element_wise(texts, labelled.fill_null(""), " | ")
    return map_distinct(texts, partial(_amounts, reader_of(sector.matching)))


@lru_cache(maxsize=4)
def _words(sector: Sector, folder: Path | None) -> Words:
    return sector.word_lists.load(folder)


def _labelled_sizes(words: Words, meanings: tuple[str, ...], attributes: str) -> str:
    return " | ".join(f"{fact.value} {fact.unit}" for fact in read_facts(attributes, words) if fact.meaning in meanings)


def _amounts(reader: NameReader, text: str) -> str:
    figures = {token: reader.wording([token]).figures for token in reader.tokens(folded(text))}
    return "".join(SEPARATOR + token for token, amounts in figures.items() if amounts and amounts != [_ONE_PIECE])
