"""One sector's listings in one place, as the summaries count them."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from leafly_crawler.publish.report.intervals import NO_STORE
from leafly_crawler.publish.report.picks import Picker
from mapreduce_jobs.sectors.common.countries import TOGETHER, in_country
from mapreduce_jobs.sectors.common.sector import Sector
from mapreduce_jobs.stats.describing import Measure
from mapreduce_jobs.stats.groups import Floats, Groups, Integers, Mask, floats, is_given, is_one_of
from mapreduce_jobs.stats.tables import UNKNOWN
from mapreduce_jobs.steps.summaries.measures import TERMS_OF_SALE
from mapreduce_jobs.steps.summaries.observations import folded

_TAX = {"included": "tax included", "excluded": "before tax", UNKNOWN: "tax not stated"}


class Terms(NamedTuple):
    """Prices are compared only on the same terms of sale."""

    tax_basis: str = "all"
    market: str = "all"
    currency: str = "all"
    country: str = TOGETHER
    words: str = ""  # empty where no listing states any


class Values(NamedTuple):
    """The units that a measure counts: for each, a listing that stands for it, and its value or NaN."""

    at: Integers
    values: Floats

    def take(self, which: Integers | Mask) -> "Values":
        return Values(self.at[which], self.values[which])

    def known(self) -> "Values":
        return self.take(~np.isnan(self.values))


def split(codes: Integers) -> Iterator[tuple[int, Integers]]:
    """Each code that occurs, in order, with its places."""
    order = np.argsort(codes.astype(np.min_scalar_type(codes.max(initial=0))), kind="stable")
    starts = np.flatnonzero(np.diff(codes[order], prepend=-1))
    return zip(codes[order[starts]].tolist(), np.split(order, starts[1:]), strict=False)


class Sample:
    """`rows` are the summaries' observations, with each one's `row` in products and its `flags`."""

    def __init__(self, sector: Sector, rows: pa.Table, examples: int, place: str = "", tag: str = "") -> None:
        self.sector, self.rows, self.place = sector, rows, place
        self.tag = tag  # the sector's name, where the reader needs it
        self.among = ": ".join(filter(None, [tag, place]))
        self.pick = Picker(rows["row"].to_numpy(), rows["flags"], examples)
        self.store = np.where(is_given(rows["store"]), Groups(rows, ["store"]).ids, NO_STORE)
        products = Groups(rows, ["product"])
        self.product, self.store_of_product = products.ids, self.store[products.member]
        self.is_described = is_given(rows["description"])
        self._values: dict[str, Values] = {}

        measures, present = sector.measures, set(pc.unique(rows["form"]).to_pylist())
        declared = [form for measure in (*measures.strengths, *measures.unit_prices) for form in measure.forms]
        self.forms = [form for form in dict.fromkeys([*declared, *sorted(present, key=_other_last)]) if form in present]
        self.form = np.asarray(pc.index_in(rows["form"], pa.array(self.forms, pa.string())), np.int64)
        self.terms, self.term = _terms_of_sale(rows)

    @cached_property
    def items(self) -> Groups:
        """The products. One whose options are of two forms counts in both."""
        return Groups(self.rows, ["form", "product"])

    @cached_property
    def brand_keys(self) -> pa.ChunkedArray:
        return folded(self.rows["brand"])

    @cached_property
    def brands(self) -> Groups:
        """By each brand's commonest spelling. The listings with no brand are one group."""
        keys = self.brand_keys
        spellings = Groups(
            pa.table({"key": keys, "brand": pc.if_else(keys.is_valid(), self.rows["brand"], None)}), ["key"]
        )
        names = spellings.commonest("brand").take(spellings.ids)
        return Groups(pa.table({"brand": names, "product": self.product, "store": self.rows["store"]}), ["brand"])

    def of_forms(self, forms: tuple[str, ...]) -> Mask:
        return is_one_of(self.rows["form"], forms) if forms else np.ones(len(self.rows), np.bool_)

    def counts_for(self, kind: str) -> Mask:
        """A yes-or-no that is null is neither."""
        is_known = is_given(self.rows[kind]) if self.rows[kind].type == pa.bool_() else True
        return self.of_forms(self.sector.measures.prevalence[kind]) & is_known

    def products_at(self, at: Integers) -> Integers:
        """The store of each product that these listings belong to."""
        is_among = np.zeros(len(self.store_of_product), np.bool_)
        is_among[self.product[at]] = True
        return self.store_of_product[is_among]

    def stores_in(self, at: Integers) -> int:
        return int(np.count_nonzero(np.bincount(self.store[at] - NO_STORE)[1:]))

    def is_price(self, measure: Measure) -> bool:
        return measure not in self.sector.measures.strengths

    def noun(self, measure: Measure) -> str:
        return "listing" if self.is_price(measure) else "offer" if measure.is_choice else "product"

    def values(self, measure: Measure) -> Values:
        if measure.name not in self._values:
            column = self.rows[measure.name]
            if self.is_price(measure):
                units = Values(np.arange(len(column)), floats(column))
            else:
                units = self._each_choice(column) if measure.is_choice else self._each_product(floats(column))
            self._values[measure.name] = units.take(self.of_forms(measure.forms)[units.at])
        return self._values[measure.name]

    def groups(self, units: Values, by_terms: bool) -> Iterator[tuple[str, Terms, Values]]:
        """The units of each form, on the commonest terms first."""
        codes = self.form[units.at] + (self.term[units.at] * len(self.forms) if by_terms else 0)
        for code, places in split(codes):
            terms, form = divmod(code, len(self.forms))
            yield self.forms[form], self.terms[terms] if by_terms else Terms(), units.take(places)

    def having(self, kind: str) -> dict[str, Integers]:
        """The listings with any class of a kind, and with each."""
        column = self.rows[kind]
        if column.type == pa.bool_():
            return {"any": np.flatnonzero(column.fill_null(False))}
        terms = pc.dictionary_encode(pc.list_flatten(column).combine_chunks())
        owners, names = np.asarray(pc.list_parent_indices(column), np.int64), terms.dictionary.to_pylist()
        each = {names[code]: owners[places] for code, places in split(np.asarray(terms.indices, np.int64))}
        return {"any": np.flatnonzero(pc.list_value_length(column).fill_null(0))} | each

    def _each_product(self, values: Floats) -> Values:
        medians, at = self.items.quantile(values, 0.5), self.items.member.copy()
        for fitting in ~np.isnan(values), values == medians[self.items.ids]:
            at[self.items.ids[fitting]] = np.flatnonzero(fitting)
        return Values(at, medians)

    def _each_choice(self, column: pa.ChunkedArray) -> Values:
        owners = np.arange(len(column))
        if pa.types.is_list(column.type):
            column, owners = pc.list_flatten(column), np.asarray(pc.list_parent_indices(column), np.int64)
        stated = Values(owners, floats(column.cast("float64"))).known()
        offers = Groups(pa.table({"item": self.items.ids[stated.at], "value": stated.values}), ["item", "value"])
        stated = stated.take(offers.member)
        silent = self.items.member[np.bincount(self.items.ids[stated.at], minlength=self.items.size) == 0]
        return Values(np.r_[stated.at, silent], np.r_[stated.values, np.full(len(silent), np.nan)])


def _other_last(form: str) -> tuple[bool, str]:
    return form == "other", form


def _terms_of_sale(rows: pa.Table) -> tuple[list[Terms], Integers]:
    """The commonest first, and each listing's place among them."""
    groups = Groups(rows, TERMS_OF_SALE)
    found = [Terms(**terms) for terms in groups.table().to_pylist()]
    priced = groups.count(is_given(rows["price"]))
    order = sorted(range(len(found)), key=lambda place: (-priced[place], found[place]))
    stated = [any(terms[part] != UNKNOWN for terms in found) for part in range(len(TERMS_OF_SALE))]

    def worded(terms: Terms) -> Terms:
        tax, market, currency = terms[:3]
        parts = (
            _TAX.get(tax, f"tax {tax}"),
            "market not stated" if market == UNKNOWN else market,
            "currency not stated" if currency == UNKNOWN else currency,
        )
        words = ", ".join(parts[part] for part in (2, 0, 1) if stated[part]) + in_country(terms.country)
        return terms._replace(words=words.removeprefix(", "))

    return [worded(found[place]) for place in order], np.argsort(order).astype(np.int64)[groups.ids]
