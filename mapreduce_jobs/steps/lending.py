"""A row that does not show its form is lent that of its product's other options, or of its shop's like listings.

Most rows are finished where their text is read. A product that may be lent a form waits for one more step, which also
gets a tally of the sure rows, and is read again there.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from leafly_crawler.schema.arrays import Codes, distinct, distinct_rows, filtered, with_columns
from mapreduce_jobs.sectors.common.columns import OTHER_FORM
from mapreduce_jobs.sectors.common.sector import Marks, Sector
from mapreduce_jobs.sectors.common.siblings import FORM_RULE, FORM_WORDS, FROM_OPTIONS, FROM_SHOP, LENT
from mapreduce_jobs.steps.options import PRODUCT, sizes_of, with_products
from mapreduce_jobs.steps.row_sectors import column_by_sector, stores_of

_BLANK, _SURE = 0, 100  # how well a row shows its form; its sector's guesses lie between
_FEWEST_LIKE, _LEAST_SHARE = 5, 0.9  # of a shop's like listings, and of those that must agree
_PROMOTION = (
    r"^\PL*(?:(?:on|sales?|deals?|specials?|offers?|new|arrivals?|featured|clearance|promo\w*|best|sellers?|bestsellers?"
    r"|popular|trending|flash|daily|weekly|hot|staff|picks?|products?|items?)\PL*)+$"
)

# Working columns. A line of the tally has the first four, and a waiting row all but _COUNT.
SHELF, _LIKENESS, _FORM = "working:shelf", "working:likeness", "working:form"
_COUNT, _SURENESS = "working:count", "working:sureness"

_Row = dict[str, Any]
_Loan = tuple[str, str, str] | tuple[None, None, None]  # the columns of LENT
_NO_LOAN = None, None, None


def split_waiting(listings: pa.Table, products: pa.Table) -> tuple[Marks, pa.Table, pa.Table]:
    """Marks the rows that wait, and gives those rows and the tally. `products` is what the rules made of `listings`."""
    sureness = column_by_sector(products.select(["sector", FORM_RULE]), _sureness).to_numpy()
    product = products[PRODUCT].to_numpy()
    _, form = distinct(products["form"])
    one_of_its_forms = np.zeros(product.max() + 1, np.int64)
    one_of_its_forms[product] = form
    has_several_forms = np.bincount(product, form != one_of_its_forms[product])[product] > 0
    may_borrow = (sureness == _BLANK) | ((sureness < _SURE) & has_several_forms)
    waits = np.bincount(product, may_borrow)[product] > 0
    places = _places(products)
    tally, lines = distinct_rows(filtered(places, (sureness == _SURE) & ~_is_promoted(products)))
    notes = dict(zip(places.column_names, places.columns, strict=True))
    notes |= {_SURENESS: pa.array(sureness), FORM_WORDS: products[FORM_WORDS], "sector": products["sector"]}
    return waits, filtered(with_columns(listings, notes), waits), tally.append_column(_COUNT, [np.bincount(lines)])


def _is_promoted(products: pa.Table) -> Marks:
    """Any kind of product may be among a shop's deals, so those say nothing of one another."""
    categories, positions = distinct(products["source_category"])
    marks = pc.match_substring_regex(categories, _PROMOTION, ignore_case=True).fill_null(False)
    return np.asarray(marks)[positions]


def _sureness(sector: Sector, products: pa.Table) -> pa.Array:
    rules, positions = distinct(products[FORM_RULE])
    levels = {rule: level for level, rule in enumerate(sector.siblings.unsure, _BLANK)}
    return pa.array([levels.get(rule, _SURE) for rule in rules.to_pylist()], pa.int8()).take(positions)


def _places(products: pa.Table) -> pa.Table:
    """Listings are alike if they have one store, sector and category, and one size and class of potency."""

    def joined(*parts: pa.ChunkedArray) -> pa.ChunkedArray:
        return pc.binary_join_element_wise(*parts, "\n", null_handling="replace")

    shelf = joined(stores_of(products), *(products[name] for name in ("sector", "source_category", "subcategory")))
    potency = column_by_sector(products, lambda sector, own: sector.siblings.potency(own))
    return pa.table({SHELF: shelf, _LIKENESS: joined(sizes_of(products), potency), _FORM: products["form"]})


def with_lent_forms(waiting: pa.Table) -> pa.Table:
    """The listings among what `split_waiting` gave for whole shelves, with the columns of LENT."""
    if _SURENESS not in waiting.column_names:  # only tallies
        return waiting.slice(0, 0)
    listings = with_products(filtered(waiting, waiting[_SURENESS].is_valid()))
    usual = _usual_forms(waiting, listings[SHELF]) if _COUNT in waiting.column_names else {}
    rows = listings.select([SHELF, _LIKENESS, _FORM, _SURENESS, FORM_WORDS, "name", "variant"]).to_pylist()
    loans: list[_Loan] = [_NO_LOAN] * len(rows)
    for places in _grouped(listings[PRODUCT].to_numpy()):
        options = [rows[at] for at in places]
        heard = [row for row in options if not _is_named_by_its_title(row)]
        best = max((row[_SURENESS] for row in heard), default=_BLANK)
        loan = _from_shop(heard, usual) if best == _BLANK else _from_options(heard, best)
        for at, row in zip(places, options, strict=True):
            if (row[_SURENESS] < best or row[_SURENESS] == _BLANK) and loan[0] not in (OTHER_FORM, row[_FORM]):
                loans[at] = loan
    lent = {name: pa.array([loan[at] for loan in loans], pa.string()) for at, name in enumerate(LENT)}
    notes = {SHELF, _LIKENESS, _FORM, _COUNT, _SURENESS, FORM_WORDS}
    return with_columns(listings.select([name for name in listings.column_names if name not in notes]), lent)


def _grouped(groups: Codes) -> Iterable[list[int]]:
    places = defaultdict(list)
    for at, group in enumerate(groups.tolist()):
        places[group].append(at)
    return places.values()


def _is_named_by_its_title(row: _Row) -> bool:
    """An option called "Pre-roll" says nothing of the one called "3.5g"."""
    words, name, title = ((row[column] or "").lower() for column in (FORM_WORDS, "name", "variant"))
    return row[_SURENESS] == _SURE and words in title and words not in name


def _from_options(options: list[_Row], best: int) -> _Loan:
    lenders = [row for row in options if row[_SURENESS] == best]
    if len({row[_FORM] for row in lenders}) > 1:
        return _NO_LOAN
    return lenders[0][_FORM], FROM_OPTIONS, f"another option's {min(row[FORM_WORDS] for row in lenders)}"


def _from_shop(options: list[_Row], usual: dict[tuple[str, str], Counter[str]]) -> _Loan:
    like: Counter[str] = Counter()
    for place in {(row[SHELF], row[_LIKENESS]) for row in options}:
        like.update(usual.get(place, {}))
    for form, count in like.most_common(1):
        if count >= max(_FEWEST_LIKE, _LEAST_SHARE * like.total()):
            return form, FROM_SHOP, f"{count} of the shop's {like.total()} listings of this category, size and potency"
    return _NO_LOAN


def _usual_forms(waiting: pa.Table, shelves: pa.ChunkedArray) -> dict[tuple[str, str], Counter[str]]:
    tally = waiting.select([SHELF, _LIKENESS, _FORM, _COUNT])
    tally = tally.filter(pc.and_(tally[_COUNT].is_valid(), pc.is_in(tally[SHELF], shelves)))
    usual: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for shelf, likeness, form, count in zip(*tally.to_pydict().values(), strict=True):
        usual[shelf, likeness][form] += count
    return usual
