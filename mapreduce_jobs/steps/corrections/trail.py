"""How a corrected listing is recognised, and how its evidence keeps what the rules gave."""

import json
import re
from hashlib import blake2b
from typing import Any

from mapreduce_jobs.sectors.common.found import DERIVED, Evidence, as_text

CORRECTION, FOLLOWS = "correction", "follows_correction"  # the rules that the evidence names
_BEFORE = "was "


def listing_mark(name: str | None, description: str | None) -> str:
    """Ids that were made from row numbers pass to other listings when an edited table is read again."""
    letters = re.sub(r"[\W_]+", "", (name or description or "")[:300].casefold())
    return blake2b(letters.encode(), digest_size=6).hexdigest()


def trail(column: str, before: Any, value: Any, working: str | None) -> list[Evidence]:
    """A line for each word of a list, as the rules give. With no working, the value is the researcher's own."""
    was = _BEFORE + json.dumps(before, ensure_ascii=False)
    origin, matched, rule = (DERIVED, f"{working}; {was}", FOLLOWS) if working else (CORRECTION, was, CORRECTION)
    parts = value if isinstance(value, list) else [] if value is None else [value]
    return [Evidence(column, text, origin, matched, rule) for text in [*map(as_text, parts)] or [""]]


def value_before(matched: str) -> Any:
    return json.loads(f"; {matched}".partition(f"; {_BEFORE}")[2])
