"""Names differ mostly in words that no rule reads. With one word for all of those, most names are not new."""

import pyarrow as pa
import pyarrow.compute as pc

BLANK = "qq"


def gists_of(names: pa.Array, read: pa.Array, parts: str) -> pa.Array:
    """A word is kept if it is among those `read`, holds one of the `parts` (a regex) or is not all letters."""
    split = pc.split_pattern(names.fill_null(""), " ")
    words = split.flatten()
    plain = pc.ascii_lower(words)
    is_read = pc.or_(pc.is_in(plain, read), pc.match_substring_regex(plain, parts))
    blanks = pc.if_else(pc.ends_with(plain, "s"), f"{BLANK}s", BLANK)  # the grammar tells a plural from a singular
    kept = pc.if_else(pc.and_not(pc.ascii_is_alpha(words), is_read), blanks, words)
    gists = pc.binary_join(pa.ListArray.from_arrays(split.offsets, kept), " ")
    gists = pc.replace_substring_regex(gists, f"^(?:{BLANK}s? )+", f"{BLANK} ")
    return pc.replace_substring_regex(gists, f"(?: {BLANK}s?)+$", f" {BLANK}")
