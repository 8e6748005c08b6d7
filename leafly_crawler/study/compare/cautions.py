"""What makes waves less comparable than they look."""

from collections.abc import Iterator
from itertools import pairwise

from leafly_crawler.study.compare.wave import HOW_TO_DATE, Wave


def comparability(waves: list[Wave]) -> Iterator[str]:
    if undated := [wave.name for wave in waves if not wave.collected]:
        yield f"The rows of {named(undated)} have no collection date, so the order is the one you gave. {HOW_TO_DATE}"
    overlapping = [
        f"{earlier.name} and {later.name}"
        for earlier, later in pairwise(waves)
        if earlier.collected
        and later.collected
        and not later.period
        and earlier.collected.last >= later.collected.first
    ]
    if overlapping:
        yield f"The collection times of {named(overlapping)} overlap, so a change between them may run either way."
    records = [wave.run.processing() for wave in waves]
    if len({(record.rules_version, record.words_digest) for record in records}) > 1:
        yield (
            "The runs were processed with different rules or word lists, which can change a form or a size. "
            "Run `leafly process` on each with the same options."
        )
    if len({wave.manifest.synthetic for wave in waves}) > 1:
        yield "Some of the runs are synthetic and some are not."


def named(names: list[str]) -> str:
    return ", ".join(names) if len(names) <= 3 else f"{', '.join(names[:2])} and {len(names) - 2:,} more"
