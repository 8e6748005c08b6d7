"""What matching needs to know about a sector: which amounts keep products apart, and which words tell nothing."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import pyarrow as pa
import pyarrow.compute as pc


class Block:
    """What a block's key says about its listings, so that their names need not. A sector's subclass knows more."""

    def __init__(self, form: str, amounts: tuple[float, ...]) -> None:
        """`amounts` are in the order of Matching.amounts, with 0 for null; there are none for a brand's name."""
        self.form, self.amounts = form, amounts
        self.dropped_words: frozenset[str] = frozenset()
        self.varieties: frozenset[str] = frozenset()  # words that part products only where both names have one

    def says(self, number: float, unit: str) -> bool:
        """Whether a figure in a name only repeats the key."""
        return False

    def variety(self, named: frozenset[str]) -> str:
        """One text for the `varieties` in a name."""
        return " ".join(sorted(named))

    def is_vague(self, words: list[str], variety: str) -> bool:
        """Whether a listing with these telling words could be any of several products, whatever its brand."""
        return False


def several_pieces(rows: pa.Table) -> pa.ChunkedArray:
    """pack_count, with a single piece as null: stores seldom state it."""
    return pc.if_else(pc.greater(rows["pack_count"], 1), rows["pack_count"], None)


@dataclass(frozen=True, eq=False)
class Matching:
    # Columns of numbers. Listings can be one product only if they agree in brand, form and all of these.
    amounts: Callable[[pa.Table], list[pa.ChunkedArray]] = lambda rows: [several_pieces(rows)]
    sizes: tuple[str, ...] = ()  # where these columns are all null, the size field is read as part of the name
    block: type[Block] = Block
    same_meaning: Mapping[str, str] = field(default_factory=dict)  # a word, and a regex for its other spellings
    letters: Mapping[str, str] = field(default_factory=dict)  # the word for a letter in brackets
    descriptive: frozenset[str] = frozenset()  # words that a store may add to a catalogue product's name
    brand_extras: frozenset[str] = frozenset()  # words that one store adds to a brand's name and another leaves out
