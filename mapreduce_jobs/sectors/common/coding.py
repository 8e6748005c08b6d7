"""What a person may say of a listing: the fields that coders fill, and what follows when a value is corrected."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from mapreduce_jobs.sectors.common.unit_prices import UnitPrice


@dataclass(frozen=True)
class Field:
    name: str  # a column of products, which gives its type and unit
    definition: str
    choices: Mapping[str, str] = field(default_factory=dict)  # the allowed words, with their meanings
    spellings: Mapping[str, str] = field(default_factory=dict)  # what people type for a word or a number


@dataclass
class Edit:
    """One listing while it is corrected."""

    before: Mapping[str, Any]
    values: dict[str, Any]
    fixed: set[str]  # the columns that the researcher gave
    stated: set[str]  # the columns that the rules read in the listing, and did not work out
    workings: dict[str, str] = field(default_factory=dict)

    def changed(self, *columns: str) -> bool:
        return any(self.values[column] != self.before[column] for column in columns)

    def is_open(self, column: str) -> bool:
        return column not in self.fixed and column not in self.stated

    def derive(self, column: str, value: Any, working: str) -> None:
        if column not in self.fixed:
            self.values[column] = round(value, 4) if isinstance(value, float) else value
            self.workings[column] = working


@dataclass(frozen=True)
class Coding:
    fields: tuple[Field, ...] = ()
    meaning: str = ""  # tells coders which listings are the sector's
    choices: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # the words of columns that are not coded
    in_capitals: tuple[str, ...] = ()  # the columns whose text is kept so
    applies: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # a column's forms, if not all of them
    follow: Callable[[Edit], None] = lambda edit: None  # works out again what depends on the corrected values
    unit_prices: Mapping[str, UnitPrice] = field(default_factory=dict)
    is_mispriced: Callable[[pa.Table], NDArray[np.bool_]] | None = None  # what the rules flag as implausible_price
    doubts: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # a flag, and the columns that settle it
