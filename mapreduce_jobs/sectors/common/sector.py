"""What the steps need to know about one kind of product."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from leafly_crawler.schema.columns import Column
from mapreduce_jobs.sectors.common.matching import Matching
from mapreduce_jobs.sectors.common.measures import Measures
from mapreduce_jobs.sectors.common.word_lists import WordLists
from mapreduce_jobs.sectors.common.words import Words


class Rules(NamedTuple):
    version: str  # raised with any change that can alter a value
    # Cleaned listings in; the same rows, in order, with the sector's columns and flags out, and their evidence.
    add_features: Callable[[pa.Table, Words], tuple[pa.Table, pa.Table]]


class UserTable(NamedTuple):
    """A built-in table that users may replace, with the option of the same name."""

    name: str
    built_in: Path
    load: Callable[[Path], object]  # raises InputError for a bad file


@dataclass(frozen=True, eq=False)
class Sector:
    name: str  # its value in the `sector` column
    columns: tuple[Column, ...]  # what its rules add to a listing; form and pack_count are always among them
    flags: Mapping[str, str]  # with their meanings
    word_lists: WordLists
    rules: Callable[[], Rules]  # imports them, which takes time that most tasks can save
    matching: Matching = field(default_factory=Matching)
    measures: Measures = field(default_factory=Measures)
    categories: Mapping[str, str] = field(default_factory=dict)  # a category's name, and its spellings with commas
    user_tables: tuple[UserTable, ...] = ()
