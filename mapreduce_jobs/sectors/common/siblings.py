"""What a sector declares so that a row can be read beside its product's other options, and in its shop."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from mapreduce_jobs.sectors.common.findings import DERIVED, Mention

# Working columns. The rules read a row under the form that is lent to it, and pass on the evidence for a form.
LENT = "working:lent_form", "working:lent_by", "working:lent_because"
FORM_RULE, FORM_WORDS = "working:form_rule", "working:form_words"

SHOP_KIND, OTHER_SHOP = "shop_kind", "other"  # a column, and its value where a store is of no ShopKind
FROM_OPTIONS, FROM_SHOP = "form_from_options", "form_from_shop"


class Lent(NamedTuple):
    """A form that other rows give, and the rule by which they give it."""

    term: Mention
    rule: str


def lent_form(form: str | None, rule: str, working: str) -> Lent | None:
    return Lent(Mention(form, working, DERIVED), rule) if form else None


def lent_columns(listings: pa.Table) -> dict[str, pa.ChunkedArray]:
    """The arguments of `lent_form`, for each row."""
    nothing = pa.nulls(len(listings), pa.string())
    return {name: listings[name] if name in listings.column_names else nothing for name in LENT}


@dataclass(frozen=True)
class Siblings:
    # The rule that gives a form where nothing shows one, and then those that guess one, the weakest first.
    unsure: tuple[str, ...] = ()
    # Sorts listings into a few classes by the source's own potency fields.
    potency: Callable[[pa.Table], pa.Array] = lambda listings: pa.nulls(len(listings), pa.string())
    alike: tuple[str, ...] = ()  # the columns, besides the form, in which sizes of one thing do not differ


class ShopKind(NamedTuple):
    """A kind of shop in which listings leave something unsaid. A store is one if its rows' points come to over 0."""

    name: str
    # Takes raw rows with no description, and marks of those that lean to this sector and of those that lean to another.
    points: Callable[[pa.Table, NDArray[np.bool_], NDArray[np.bool_]], NDArray[np.int64]]
