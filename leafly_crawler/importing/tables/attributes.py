"""The `attributes` of a table's rows: its other columns, and the labels and values that stand within its cells."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache, partial

import pyarrow as pa
import pyarrow.compute as pc

from leafly_crawler.importing.tables.cells import literal
from leafly_crawler.importing.tables.columns import NO_OPTIONS, Columns, FileColumn, is_size
from leafly_crawler.importing.tables.headers import words_of
from leafly_crawler.importing.tables.stock import BARE_COUNT, STOCK_CELL
from leafly_crawler.schema.arrays import map_distinct
from leafly_crawler.schema.attributes import Attribute, written
from leafly_crawler.schema.columns import TEXT, WORDS
from leafly_crawler.tabular.cells import cell_text
from leafly_crawler.tabular.headers import header_key

LONGEST_VALUE = 200  # a longer cell is prose

# The keys under which programs write a label and its value, the likeliest first.
_LABEL_KEYS = ("label", "name", "key", "title", "attribute", "attributename", "optionname", "code")
_VALUE_KEYS = ("value", "values", "option", "options", "terms", "attributevalue", "optionvalue")
_HOLDER = (
    r"(?:[a-z]+[ _]?)?(?:attributes?|attrs|spec(?:ification)?s|properties|details|facts|features|characteristics|"
    r"info(?:rmation)?|options|fields|meta)"
)
_AROUND_A_LABEL = re.compile(
    rf"^(?:.*/\*/)?(?:{_HOLDER}[/.:] ?)*| \*$| \(product\.metafields\..*\)$|(?:[/.]value)$", re.I
)
_HALF_OF_A_PAIR = re.compile(
    rf"(.*(?:\d|{_HOLDER}|attribute|option))[ _/.]?(?:(name|label|key)|values?|value\(s\)|options?)", re.I
)
_IDENTIFIER = {"id", "ids", "uuid", "sku", "slug", "handle", "url", "link", "barcode", "upc", "ean", "gtin"}
_OWNER = r"(?:.*[/.])?(?:(?:product|item|variant)[ _]?|_)?"
_WEIGHT = re.compile(rf"{_OWNER}(?:weight|wt|grams)[\W_]*(?:in[ _])?(?:g|grams?|oz|ounces|lbs?|kg|value)?\W*", re.I)
_QUANTITY = re.compile(rf"{_OWNER}(?:quantity|qty|amount)\W*", re.I)
_STOCK = r"(?i)^[\d\W]+$|stock|availab|left|sold"
_NO_TITLE = re.compile(
    r"stock|inventory|availab|status|price|cost|currency|tax|ship|fulfil|date|time|_at$|image|descr|unit$|html|^__",
    re.I,
)
_NO_NAME = r"(?i)[\d\W]+|true|false|yes|no|\d{4}-\d\d-\d\d.*"
_PACKS = re.compile(r"packs?(?:[ _]?sizes?)?", re.I)
_NO_VALUE = rf"^(?:https?://|(?:NA|N/A|n/a|-+|—|–|\.|\[\]|\{{\}}|{NO_OPTIONS})$)"
_NESTED = r"""^(?:\[\s*[\[({'"\d]|\{\s*['"])"""
_LABELLED = re.compile(r"([^\W\d_][^:]{0,40}):\s+(\S.*)", re.S)

_quoted = partial(json.dumps, ensure_ascii=False)


def label_of(header: str) -> str:
    """Without the keys that only say where it stands: variations/*/attributes/Strength is Strength."""
    return _AROUND_A_LABEL.sub("", header) or header


def is_bare_count(header: str) -> bool:
    """Count or inventory/count. One that stands among a product's facts, as specs/count does, is of its pack."""
    is_of_a_pack = re.search(rf"(?:{_HOLDER}|pack(?:age|aging)?|box|can)[/.:] ?[^/]*$", header, re.I)
    return not is_of_a_pack and bool(BARE_COUNT.fullmatch(label_of(header)))


def paired_headers(headers: Iterable[str]) -> dict[str, str]:
    """For each column of values, such as "Attribute 1 value(s)", the column that holds their labels."""
    halves = [half for half in map(_HALF_OF_A_PAIR.fullmatch, headers) if half]
    labels = {half[1]: half[0] for half in halves if half[2]}
    return {half[0]: labels[half[1]] for half in halves if not half[2] and half[1] in labels}


class Attributes:
    """Plain cells become JSON in Arrow. Each distinct cell of any other kind is read once."""

    def __init__(self, fields: Iterable[FileColumn], *, is_own_export: bool) -> None:
        self._is_own_export = is_own_export
        self._fields = sorted(fields, key=_precedence)
        self._names = {each.header: each.stored_name for each in self._fields}
        self._pairs = paired_headers(self._names)

    def of(self, columns: Columns) -> Columns:
        """The attributes, and a title for each option that has none."""
        found = [(each, *member) for each in self._fields for member in self._members(each, columns)]
        found = [(each, label, values) for each, label, values in found if values.null_count < len(values)]
        absent = pa.nulls(len(next(iter(columns.values()))), TEXT)
        titles, sizes = columns.get("variant", absent), self._own_size(columns) or absent
        if titles.null_count and (own := [values for each, _, values in found if each.is_of_an_option]):
            titles = pc.coalesce(titles, _map_pairs(_title, _object(own), sizes))
        titles = pc.coalesce(titles, sizes)
        attributes = _object([values for *_, values in found]) if found else absent
        is_as_exported = self._is_own_export and len(found) == 1
        if not is_as_exported and _is_unsettled([(label, values) for _, label, values in found], titles):
            attributes = _map_pairs(_settled, attributes, titles)
        return {"attributes": attributes, "variant": titles}

    def _own_size(self, columns: Columns) -> pa.Array | None:
        is_own = any(each.column == "size" and each.is_of_an_option for each in self._fields)
        return columns["size"] if is_own else None

    def _members(self, each: FileColumn, columns: Columns) -> Iterator[tuple[str | None, pa.Array]]:
        """The column as members of JSON objects, with their label if the header gives it."""
        if each.column == "attributes":
            yield None, map_distinct(columns["attributes"], _as_exported if self._is_own_export else _of_options)
        is_paired = each.header in self._pairs and not self._is_own_export
        if not (each.is_stated or is_paired) or each.header in self._pairs.values():
            return
        cells, label = _as_text(columns[each.stored_name]), label_of(each.header)
        is_own = each.is_of_an_option
        if each.chosen_for:
            yield each.chosen_for, _labelled(each.chosen_for, cells)
        elif each.header in self._pairs:
            labels = _as_text(columns[self._names[self._pairs[each.header]]])
            yield None, _map_pairs(lambda *pair: _json_members(_pair(*pair), is_own), labels, cells)
        elif _IDENTIFIER.isdisjoint(words_of(label)[-1:]) and not _WEIGHT.fullmatch(label):
            holds_labels = re.fullmatch(_HOLDER, label, re.I)
            is_nested = pc.match_substring_regex(cells, f"{_NESTED}|: " if holds_labels else _NESTED)
            if is_nested.true_count:
                nested = pc.if_else(is_nested, cells, None)
                yield None, map_distinct(nested, lambda cell: _json_members(_within(label, literal(cell)), is_own))
                cells = pc.if_else(is_nested, None, cells)
            if each.may_be_stock:
                cells = _without(cells, STOCK_CELL)
            elif _QUANTITY.fullmatch(label):
                cells = _without(cells, _STOCK)
            yield label, _labelled(label, cells)


def _precedence(each: FileColumn) -> tuple[bool, bool, bool]:
    return not each.chosen_for, each.column != "attributes", not each.is_of_an_option


# Columns as JSON


def _as_text(values: pa.Array) -> pa.Array:
    return pc.binary_join(values, ", ") if values.type == WORDS else values.cast(TEXT)


def _without(cells: pa.Array, pattern: str) -> pa.Array:
    return pc.if_else(pc.match_substring_regex(cells, pattern), None, cells)


def _labelled(label: str, cells: pa.Array) -> pa.Array:
    distinct = cells.dictionary_encode()
    values = _without(distinct.dictionary, rf"{_NO_VALUE}|^\s*$")
    values = pc.if_else(pc.greater(pc.utf8_length(values), LONGEST_VALUE), None, values)
    quoted = pc.binary_join_element_wise('"', values, '"', "")
    needs_escapes = pc.match_substring_regex(values, r'["\\\x00-\x1f]').fill_null(False)
    if needs_escapes.true_count:
        escaped = pa.array(map(_quoted, values.filter(needs_escapes).to_pylist()), TEXT)
        quoted = pc.replace_with_mask(quoted, needs_escapes, escaped)
    return pc.binary_join_element_wise(_quoted(label), quoted, ": ").take(distinct.indices)


def _object(members: list[pa.Array]) -> pa.Array:
    listed = pc.binary_join_element_wise("", *members, ", ", null_handling="skip")  # Arrow drops a row of only nulls
    objects = pc.binary_join_element_wise(pc.binary_replace_slice(listed, 0, 2, "{"), "}", "")
    return pc.if_else(pc.equal(listed, ""), None, objects)


def _map_pairs(read: Callable[[str, str], str | None], first: pa.Array, second: pa.Array) -> pa.Array:
    """Once for each distinct pair. Null where `first` is, while a null in `second` is read as an empty text."""
    read = lru_cache(None)(read)
    rows = zip(first.to_pylist(), second.fill_null("").to_pylist(), strict=True)
    return pa.array([read(*row) if row[0] else None for row in rows], TEXT)


def _as_exported(cell: str) -> str | None:
    stated = literal(cell)
    pairs = stated.items() if isinstance(stated, dict) else [("attributes", cell)]
    return _unbraced(written((cell_text(label), cell_text(value)) for label, value in pairs))


def _of_options(cell: str) -> str | None:
    return _json_members(_within("options", literal(cell)), is_own=True)


def _unbraced(attributes: str | None) -> str | None:
    return attributes[1:-1] if attributes else None


def _listed(attributes: str) -> list[Attribute]:
    """With the labels that stand twice."""
    return list(json.loads(attributes, object_pairs_hook=list))


def _is_unsettled(members: list[tuple[str | None, pa.Array]], titles: pa.Array) -> bool:
    """Whether some row may have a label twice, or a list of values beside a title."""
    has_titles = titles.null_count < len(titles)
    if has_titles and any(pc.match_substring_regex(values, '[^"], ').true_count for _, values in members):
        return True
    labels = [label for label, _ in members if label is not None]
    for values in (values for label, values in members if label is None):
        labels += {label for cell in values.drop_null().unique().to_pylist() for label, _ in _listed(f"{{{cell}}}")}
    return len(set(labels)) < len(labels)


def _settled(attributes: str, title: str) -> str | None:
    """Each label once. Of the values in which a product comes, an option has the one that its title names."""
    named = set(title.split(" / "))

    def own(value: str) -> str:
        shared = named.intersection(value.split(", "))
        return shared.pop() if len(shared) == 1 else value

    return written((label, own(value)) for label, value in _listed(attributes))


def _title(attributes: str, size: str) -> str | None:
    parts = []
    for label, value in _listed(attributes):
        if value.isdecimal() and _PACKS.fullmatch(label):
            parts.append(f"{value} pack")
        elif not _NO_TITLE.search(label) and not re.fullmatch(_NO_NAME, value):
            parts.append(value)
    return " / ".join(dict.fromkeys(filter(None, [*parts, size]))) or None


# Labels and values within a cell


def _within(label: str, value: object) -> Iterator[Attribute]:
    """`label` is that of the whole cell."""
    holds_labels = re.fullmatch(rf"{_HOLDER}(?:/\d+)?", label, re.I)
    if isinstance(value, dict):
        keyed = {header_key(str(key)): each for key, each in value.items()}
        names = [keyed[key] for key in _LABEL_KEYS if isinstance(keyed.get(key), str)]
        values = [keyed[key] for key in _VALUE_KEYS if key in keyed]
        if names and values:
            yield names[0], f"{_text(values[0])} {_text(keyed.get('unit'))}".strip()
        else:
            for key, each in value.items():
                yield from _within(str(key) if holds_labels else f"{label}/{key}", each)
    elif isinstance(value, list | tuple):
        if holds_labels:
            for item in value:
                is_pair = isinstance(item, list | tuple) and len(item) == 2
                yield from [(_text(item[0]), _text(item[1]))] if is_pair else _within(label, item)
        elif any(isinstance(item, dict) for item in value):  # pictures and reviews state nothing of the product
            yield from (pair for item in value for pair in _within(label, item) if not pair[0].startswith(f"{label}/"))
        else:
            yield label, _text(value)
    elif holds_labels and isinstance(value, str):
        parts = re.split(r"[|;\n]|, (?=[^,:]+: )", value)
        yield from ((found[1], found[2].strip()) for part in parts if (found := _LABELLED.fullmatch(part.strip())))
    else:
        yield label, _text(value)


def _pair(label: str, value: str) -> list[Attribute]:
    return [(label, _text(literal(value)))]


def _text(value: object) -> str:
    if isinstance(value, dict):
        return next((_text(value[key]) for key in ("name", "label", "value", "title") if key in value), "")
    if isinstance(value, list | tuple):
        return ", ".join(filter(None, map(_text, value)))
    return cell_text(value).strip()


def _json_members(pairs: Iterable[Attribute], is_own: bool) -> str | None:
    short = [(label, value) for label, value in pairs if len(value) <= LONGEST_VALUE and not re.match(_NO_VALUE, value)]
    stated = short if is_own else without_shipping_and_stock(short)
    return _unbraced(written((cell_text(label), cell_text(value)) for label, value in stated))


def without_shipping_and_stock(pairs: list[Attribute]) -> list[Attribute]:
    """A shop lists a parcel's weight among a product's facts: bare, in ounces or more, or beside its dimensions."""
    is_parcel = any(re.search(r"(?i)dimensions|length|height|ship", label) for label, _ in pairs)

    def is_unsure(label: str, value: str) -> bool:
        if _WEIGHT.fullmatch(label):
            return is_parcel or not is_size(value) or bool(re.search("(?i)oz|ounce|lb", value))
        is_of_another_thing = "/" in label and is_bare_count(label)
        return bool((is_of_another_thing or _QUANTITY.fullmatch(label)) and re.search(STOCK_CELL, value))

    return [pair for pair in pairs if not is_unsure(*pair)]
