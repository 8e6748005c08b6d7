"""A 0/1 variable for each class of claim, flavor and youth appeal, since Stata has no lists."""

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from leafly_crawler.publish.exports.flat import FlatTable
from leafly_crawler.schema.columns import WORDS, YES_NO, Column
from mapreduce_jobs.sectors.common.sector import Sector
from mapreduce_jobs.sectors.common.words import IGNORE

PREFIXES = {"claims": "claim", "flavors": "flavor", "youth_appeal": "youth"}


def with_indicators(flat: FlatTable, sectors: Iterable[Sector]) -> FlatTable:
    """The sectors' built-in classes are there even when no row has them, so that one do-file fits every run."""
    columns, derived = list(flat.table.columns), dict(flat.derived)
    lists = [each.name for each in flat.file.schema_arrow if each.type == WORDS and each.name in flat.table.names]
    for source in (name for name in PREFIXES if name in lists):
        found = pc.unique(pc.list_flatten(flat.file.read([source])[source])).to_pylist()
        usual = [name for sector in sectors for name in _classes(sector, source)]
        for term in sorted({*usual, *found}):
            name = f"{PREFIXES[source]}_{term}"
            while name in flat.table.names:
                name += "_"
            columns.append(Column(name, YES_NO, f"1 if {source} holds {term}, else 0."))
            derived[name] = (source, partial(_holds, term))
    return replace(flat, table=replace(flat.table, columns=tuple(columns)), derived=derived)


def _classes(sector: Sector, word_list: str) -> set[str]:
    """The headings of a built-in list, such as [fruit]."""
    path = sector.word_lists.built_in / f"{word_list}.txt"
    text = path.read_text("utf-8") if word_list in sector.word_lists.names else ""
    return set(re.findall(r"(?m)^\[([^\]:]+)", text)) - {IGNORE}


def _holds(term: str, lists: pa.Array) -> pa.Array:
    held = np.zeros(len(lists), bool)
    held[pc.list_parent_indices(lists).filter(pc.equal(lists.flatten(), term))] = True
    return pa.array(held, mask=lists.is_null().to_numpy(zero_copy_only=False))
