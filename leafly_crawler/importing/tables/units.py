"""Figures joined to their units, wherever those stand: in the cell, in the header, or in a column of their own."""

import pyarrow as pa
import pyarrow.compute as pc

from leafly_crawler.importing.tables.columns import HELPERS, POTENCIES, PRICES, Columns, Field
from leafly_crawler.importing.tables.headers import meanings
from leafly_crawler.importing.tables.screening import Cells
from leafly_crawler.importing.tables.vocabulary import CURRENCIES, MEASURES, WEIGHT
from leafly_crawler.importing.tables.weights import QUANTITIES
from leafly_crawler.schema.columns import TEXT

_BARE_SIZE = r"^([\d./ ]+)$"
_NUMBERED = ("dispensary_id", "menu_item_id", "variant_id", "zip", "phone")
_CELL_COMES_FIRST = {"currency", *(f"{column}_unit" for column in POTENCIES)}


def in_its_unit(field: Field, cells: pa.Array, read: Columns) -> Columns:
    """Apply the header's unit to the cells that have none of their own."""
    column = field.column or ""
    substance = column.partition("_")[0]
    if column in _NUMBERED and pc.ends_with(cells, ".0").true_count:  # pandas saves 7 so, in a column with gaps
        read[column] = cells = pc.replace_substring_regex(cells, r"^(\d+)\.0$", r"\1")
    if column == "zip":  # a spreadsheet drops the zeros that open a ZIP code
        read[column] = pc.if_else(pc.match_substring_regex(cells, r"^\d{3,4}$"), pc.utf8_lpad(cells, 5, "0"), cells)
    elif column == "size":
        distinct = cells.dictionary_encode()
        sizes = pc.replace_substring_regex(distinct.dictionary, r"^(\d+),(\d{1,2}\s?[a-zA-Z]*)$", r"\1.\2")
        sizes = pc.replace_substring_regex(sizes, r"^0,(\d)", r"0.\1")
        sizes = pc.replace_substring_regex(sizes, _BARE_SIZE, rf"\1 {field.unit}") if field.unit else sizes
        read[column] = sizes.take(distinct.indices)
    elif column in PRICES and field.unit == "cents":
        read[column] = _divided(read[column], cells, 100)
    elif substance in POTENCIES and field.unit:
        figures = [name for name in read if not name.endswith("_unit")]
        own = read.get(f"{substance}_unit", pa.nulls(len(cells), TEXT))
        is_too_large = pc.and_(own.is_null(), pc.greater(read[column], 1).fill_null(False))  # as an edible's 100 is
        for name in figures if field.unit == "fraction" else ():
            is_fraction = pc.and_(own.is_null(), pc.less_equal(read[name], 1))
            read[name] = pc.if_else(is_fraction, pc.round(pc.multiply(read[name], 100), 8), read[name])
        has_figure = pc.coalesce(*(read[name] for name in figures)).is_valid()
        if field.unit == "fraction":
            has_figure = pc.and_not(has_figure, is_too_large)
        read[f"{substance}_unit"] = pc.if_else(
            has_figure, own.fill_null(field.unit.replace("fraction", "percent")), None
        )
    return read


def _divided(prices: pa.Array, cells: pa.Array, divisor: int | pa.Array) -> pa.Array:
    """A cell with a sign, such as $35, is in no smaller unit."""
    return pc.if_else(pc.match_substring_regex(cells.cast(TEXT), r"^[\d.,]+$"), pc.divide(prices, divisor), prices)


def combined(read: dict[Field, Columns], cells: Cells, *, is_own_export: bool) -> Columns:
    """One array for each column, from all the fields that speak of it."""
    firsts = {field.column or "": field for field in read if not field.fills_gaps}
    for field in (field for field in read if field.fills_gaps):
        _fill_gaps(read[firsts[field.column or ""]], read[field], field.column or "")
    columns = {column: read[field][column] for column, field in firsts.items()}
    for column, field in firsts.items():
        if column in PRICES and "price_unit" in columns and field.unit != "cents":
            columns[column] = _divided(columns[column], cells[field], columns["price_unit"].fill_null(1))
        for other, values in read[field].items():
            if other != column:
                own = columns.get(other, values)
                columns[other] = pc.coalesce(values, own) if other in _CELL_COMES_FIRST else pc.coalesce(own, values)
    if "price" in firsts and firsts["price"].unit in CURRENCIES:
        columns["currency"] = columns.get("currency", pa.nulls(len(columns["price"]), TEXT)).fill_null(
            firsts["price"].unit
        )
    if "former_price" in columns and "price" in columns:
        columns |= _list_and_sale(columns)
    if "size" in firsts and "size_unit" in columns:
        columns["size"] = _with_unit_column(columns["size"], columns["size_unit"], firsts["size"])
    elif "size" in firsts and firsts["size"].carried_as and _is_quantity(firsts["size"]):
        columns["size"] = pc.if_else(pc.match_substring_regex(columns["size"], r"^\d+$"), None, columns["size"])
    if "variant" in columns and not is_own_export:
        columns["variant"] = pc.if_else(pc.equal(columns["variant"], "Default Title"), None, columns["variant"])
        columns["size"] = _size_of_option(columns["variant"], columns.get("size"))
    return {column: values for column, values in columns.items() if column not in HELPERS}


def _fill_gaps(first: Columns, second: Columns, column: str) -> None:
    is_gap = pc.and_(pc.equal(first[column].fill_null(0), 0), second[column].is_valid())
    for end in f"{column}_low", f"{column}_high":
        is_gap = pc.and_(is_gap, first[end].is_null()) if end in first else is_gap
    for name in column, f"{column}_unit":
        first[name] = pc.if_else(is_gap, second[name], first.get(name, pa.nulls(len(is_gap), TEXT)))


def _list_and_sale(columns: Columns) -> Columns:
    """Shops give what is paid as the price, and beside it the higher price that it once had."""
    paid, former = columns["price"], columns["former_price"]
    is_reduced = pc.greater(former, paid).fill_null(False)
    sale = pc.if_else(is_reduced, paid, None)
    stated = columns.get("sale_price", sale)
    return {
        "price": pc.if_else(pc.or_(is_reduced, paid.is_null()), pc.if_else(pc.greater(former, 0), former, None), paid),
        "sale_price": pc.if_else(pc.greater(stated.fill_null(0), 0), stated, sale),
    }


def _is_quantity(field: Field) -> bool:
    return any(meaning.key in QUANTITIES for meaning in meanings(field.header))


def _with_unit_column(sizes: pa.Array, units: pa.Array, field: Field) -> pa.Array:
    is_bare = pc.match_substring_regex(sizes, _BARE_SIZE)
    joined = pc.binary_join_element_wise(sizes, units, " ")
    if _is_quantity(field):  # 14 each may still be stock
        return pc.if_else(
            is_bare, pc.if_else(pc.is_in(pc.utf8_lower(units), pa.array(MEASURES.keys())), joined, None), sizes
        )
    return pc.if_else(is_bare, pc.coalesce(joined, sizes), sizes)


def _size_of_option(variants: pa.Array, sizes: pa.Array | None) -> pa.Array:
    """An option such as "7g" or "Indoor / 7g" says what its price is for."""
    distinct = variants.dictionary_encode()
    found = pc.extract_regex(distinct.dictionary, rf"(?i)^(?:[^\d]* / )?(?P<size>{WEIGHT})(?: / [^\d]*)?$")
    weights = pc.struct_field(found, "size").take(distinct.indices)
    return weights if sizes is None else pc.coalesce(weights, sizes)
