"""What a text holds, before anything is known of the product's form."""

from typing import NamedTuple

from mapreduce_jobs.grammar.figures import Figure
from mapreduce_jobs.sectors.common.found import Mention


class Topic(NamedTuple):
    """A sentence that speaks of a line of products, such as "our pre-rolls"."""

    kinds: tuple[str, ...]
    figures: tuple[Figure, ...]


class Reading(NamedTuple):
    figures: tuple[Figure, ...] = ()
    forms: tuple[Mention, ...] = ()
    claims: tuple[Mention, ...] = ()
    flavors: tuple[Mention, ...] = ()
    youth_appeal: tuple[Mention, ...] = ()
    cues: tuple[Mention, ...] = ()  # strain types, and words that sell the product as hemp or as flavored
    markets: tuple[Mention, ...] = ()
    topics: tuple[Topic, ...] = ()


NOTHING = Reading()

FLAVORED = "flavored"
KEPT_CUES = ("strain", "hemp", "not cannabis")  # the others bear only on their own sentence
