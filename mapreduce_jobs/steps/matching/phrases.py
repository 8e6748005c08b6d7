"""Cut all the names of a task at once into the words of the product's own name and the rest."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from leafly_crawler.schema.arrays import Codes, distinct
from mapreduce_jobs.stats.groups import Mask
from mapreduce_jobs.steps.matching.names import BREAKS, LINKS, Reader
from mapreduce_jobs.steps.matching.ragged import flattened, joined, pairs, sorted_pairs

SEPARATOR = "\x1f"
# Without a brand, "Blue Dream" in two stores is two makers' product. A name this long carries its brand itself.
WORDS_THAT_NAME_A_BRAND = 4


class OwnWords(NamedTuple):
    """One entry for each word, in the order written."""

    owners: Codes
    words: pa.Array
    is_alpha: Mask
    parts: Codes  # a part ends at a bar or a dash
    phrases: Codes  # a phrase also ends at an amount, or at a word such as "Cart"


def cut(names: list[str], forms: pa.Array, reader: Reader) -> tuple[OwnWords, pa.Array]:
    """The own words of these folded names, and each name's other tokens joined by SEPARATOR."""
    owners, tokens = flattened(pa.array(map(reader.tokens, names), pa.list_(pa.string()), size=len(names)))
    vocabulary, codes = distinct(tokens)
    kinds, form_codes = distinct(forms)
    used = pairs(form_codes[owners], codes)
    name_words = [reader.name_word(form) for form in kinds.to_pylist()]
    in_form = zip(used.left.tolist(), vocabulary.take(used.right).to_pylist(), strict=True)
    spelt = pa.array([name_words[form](token) for form, token in in_form], pa.string())

    is_own = np.asarray(pc.not_equal(spelt, ""))[used.places]
    is_break, is_link = (np.asarray(pc.is_in(vocabulary, pa.array(some)))[codes] for some in (BREAKS, LINKS))
    is_other = ~is_own & ~is_break
    parts = owners + is_break.cumsum()
    phrases = parts + (is_other & ~is_link).cumsum()
    places = used.places[is_own]
    is_alpha = np.asarray(pc.utf8_is_alpha(spelt))[places]
    own = OwnWords(owners[is_own], spelt.take(places), is_alpha, parts[is_own], phrases[is_own])
    return own, joined(owners[is_other], tokens.filter(is_other), len(names), SEPARATOR)


def carries_brand(own: OwnWords, brand_words: Codes) -> Mask:
    """Whether each name is long enough to hold a maker's, or has two parts that both tell: "Fern - Blue Dream"."""
    owners, parts, words = own.owners[own.is_alpha], own.parts[own.is_alpha], distinct(own.words)[1][own.is_alpha]
    in_name = np.bincount(sorted_pairs(owners, words)[0], minlength=len(brand_words))
    in_part = np.bincount(sorted_pairs(parts, words)[0])
    carries: Mask = in_name + brand_words >= WORDS_THAT_NAME_A_BRAND
    carries[owners[in_part[parts] < in_name[owners]]] = True
    return carries
