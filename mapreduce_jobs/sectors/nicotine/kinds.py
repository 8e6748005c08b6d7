"""What kind of nicotine a product is said to hold: salt or freebase, and whether it is synthetic."""

import re
from collections.abc import Iterable, Iterator

from mapreduce_jobs.sectors.common.denials import is_denied
from mapreduce_jobs.sectors.common.found import DESCRIPTION, Found, Mention
from mapreduce_jobs.sectors.nicotine.listing import Listing
from mapreduce_jobs.sectors.nicotine.passages import Passage, kept

_DENIAL_REACH = 15
_OF_NICOTINE = re.compile(r"nicotine|formulation", re.IGNORECASE)


def put_nicotine_type(listing: Listing, found: Found) -> None:
    described = listing.description
    for rank in ([listing.option], [listing.name], described.specs, described.prose, [listing.category, listing.brand]):
        if said := _said(rank, "salt", "freebase"):
            is_left_over = said[0].origin == DESCRIPTION and found.values.get("nicotine_mg_ml") == 0
            if len({mention.kind for mention in said}) == 1 and not is_left_over:
                found.put("nicotine_type", said[0].kind, said[0], "stated_type")
            return


def put_synthetic(listing: Listing, found: Found) -> None:
    if said := _said((*listing.title, listing.category, listing.brand, *listing.description.passages), "synthetic"):
        found.put("is_synthetic", True, said[0], "stated_synthetic")
    else:
        found.values["is_synthetic"] = False


def _said(passages: Iterable[Passage], *kinds: str) -> list[Mention]:
    return [mention for passage in passages for mention in _kinds(passage) if mention.kind in kinds]


@kept
def _kinds(passage: Passage) -> Iterator[Mention]:
    """A doubtful term counts in a name, and in a line about the nicotine."""
    for term in passage.listed("cues", "salt", "freebase", "synthetic"):
        counts = not term.doubtful or passage.origin != DESCRIPTION or _is_of_nicotine(passage)
        denials = passage.listed("cues", "denial")
        if counts and not any(is_denied(passage.text, cue, term, _DENIAL_REACH) for cue in denials):
            yield Mention(term.kind, term.text, passage.origin)


def _is_of_nicotine(passage: Passage) -> bool:
    is_exact = passage.is_spec or any(figure.unit in ("mg", "%") for figure in passage.figures)
    return is_exact and bool(_OF_NICOTINE.search(passage.text))
