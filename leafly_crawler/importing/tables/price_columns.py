"""Tables with several prices in a row: a column for each size or market, or `variants/0/price`. Each becomes a row."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import reduce

import pyarrow as pa
import pyarrow.compute as pc

from leafly_crawler.importing.tables.columns import PRICES
from leafly_crawler.importing.tables.grid import Batch, Grid, as_cells
from leafly_crawler.importing.tables.headers import UNITS, likeliest, words_of
from leafly_crawler.importing.tables.records import OPTION_LISTS
from leafly_crawler.importing.tables.vocabulary import is_size
from leafly_crawler.schema.columns import TEXT

OF_AN_OPTION = "*"  # stands in a header for the option's number or size

Option = dict[str, int | str]  # for each new column, the position of its cells or the one text that it holds

_NUMBERED = re.compile(rf"(.*(?:{OPTION_LISTS}))[/._\[ ](\d+)\]?(?:[/._ ](.+))?|(\D+?)[ _]?(\d)", re.I)
_SIZED = {"(size in header)": "size", "(header)": "variant"}
_TITLES = ("option", "option1", "name", "title", "label")
_SALE = r"sale|discounted|discount|special"
_MARKET = re.compile(r"(?<![a-z])(?:(med|medical)|rec|recreational|adult[ _-]?use)(?![a-z])", re.I)
_SIZES = {
    spelling.strip(): size
    for size, spellings in {
        "0.5g": "half gram, half g",
        "1g": "gram, g, one gram",
        "2g": "two gram, two grams",
        "1/8 oz": "eighth, eighth ounce, eighth oz, 8th, 1/8, 1/8th, 1 8 oz, 1 8",
        "1/4 oz": "quarter, quarter ounce, quarter oz, 1/4, 1 4 oz, 1 4",
        "1/2 oz": "half, half ounce, half oz, 1/2, 1 2 oz, 1 2",
        "1 oz": "ounce, oz, one ounce, full ounce",
        "each": "each, ea",
    }.items()
    for spelling in spellings.split(",")
}
_NO_OFFER = r"(?i)^\W*(?:0*\.?0*|n/?a|null|none|nan|x)\W*$"


def size_in_header(header: str) -> str | None:
    """The size whose price the column holds: price_eighth, "Price (3.5g)", or just 1/8."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|_|(?<!\d)[./]|[-()$€£:]", " ", header[:80]).lower()
    words = [
        w for w in spaced.split() if not re.fullmatch(f"prices?|pricing|per|{_SALE}", w) and w not in UNITS["price"]
    ]
    rest = re.sub(r"^(\d+) (\d) ?g$", r"\1.\2g", " ".join(words))
    return _SIZES.get(rest) or (rest if is_size(rest) else None)


def one_price_a_row(grid: Grid, chosen: set[int]) -> Grid:
    """`chosen` are the columns that the user has named, which stay as they are."""
    free = {n: header for n, header in enumerate(grid.headers) if n not in chosen}
    options, meant = _numbered(free) or _by_market(free) or _sized(free) or ([], {})
    if not options:
        return grid
    used = {cell for option in options for cell in option.values() if isinstance(cell, int)}
    new = list({header: None for option in options for header in option})
    means = {header: meant.get(header) or likeliest(header) for header in new}
    rest = {n: likeliest(header) if n in free else None for n, header in enumerate(grid.headers) if n not in used}
    shared = {h: n for h in new for n in reversed(rest) if rest[n] and rest[n] == means[h]}  # the product's own value
    kept = [n for n in rest if n not in shared.values()]
    priced = [header for header in new if means[header] in PRICES]
    is_by_header = any(isinstance(cell, str) for option in options for cell in option.values())

    def stacked(numbers: pa.Array, arrays: list[pa.Array]) -> Batch:
        absent = pa.nulls(len(numbers), TEXT)
        texts = {n: as_cells(arrays[n]) for n in (*used, *shared.values())}
        own = {header: texts[shared[header]] if header in shared else absent for header in new}
        parts, has_none = [], pa.repeat(True, len(numbers))
        for option in options:
            cells = {h: texts[c] if isinstance(c, int) else pa.repeat(c, len(numbers)) for h, c in option.items()}
            telling = [cells[h] for h in (priced if is_by_header else cells) if h in cells]
            is_blank = reduce(pc.and_, (pc.match_substring_regex(c, _NO_OFFER).fill_null(True) for c in telling))
            before = [pa.nulls(len(numbers), arrays[n].type) if rest[n] in PRICES else arrays[n] for n in kept]
            after = [_or_own(cells.get(h, absent), absent if h in priced else own[h]) for h in new]
            parts.append([each.filter(pc.invert(is_blank)) for each in (numbers, *before, *after)])
            has_none = pc.and_(has_none, is_blank)
        parts.append([each.filter(has_none) for each in (numbers, *(arrays[n] for n in kept), *own.values())])
        numbers, *columns = map(pa.concat_arrays, zip(*parts, strict=True))
        order = pc.sort_indices(numbers)
        return numbers.take(order), [column.take(order) for column in columns]

    batches: Iterator[Batch] = (stacked(*batch) for batch in grid.batches)
    explained = {len(kept) + n: meant[header] for n, header in enumerate(new) if header in meant}
    return replace(grid, headers=[grid.headers[n] for n in kept] + new, batches=batches, meant=explained)


def _or_own(cells: pa.Array, own: pa.Array) -> pa.Array:
    return pc.if_else(pc.equal(cells.fill_null(""), ""), own, cells)


def market_in_header(header: str) -> tuple[str, str] | None:
    """The market whose price the column holds, and the header without it: "Med Price", specialPriceRec."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header[:80])
    if len(markets := _MARKET.findall(spaced)) != 1:
        return None
    rest = " ".join(_MARKET.sub(" ", spaced).replace("_", " ").replace("()", "").split()).strip(" -/:")
    is_price = likeliest(rest) in PRICES or size_in_header(rest)
    return ("medical" if markets[0] else "recreational", rest) if is_price else None


def _by_market(headers: dict[int, str]) -> tuple[list[Option], dict[str, str]] | None:
    """Beside a plain price, one market's price alone may mean anything, as "Rec. price" does."""
    found = {n: each for n, header in headers.items() if (each := market_in_header(header))}
    if len({market for market, _ in found.values()}) < 2:
        return None
    options: dict[tuple[str, str | None], Option] = {}
    meant = {"(market in header)": "is_medical"}
    for position, (market, rest) in found.items():
        size = size_in_header(rest)
        column = "sale_price" if re.search(_SALE, rest, re.I) else "price" if size else likeliest(rest) or "price"
        unit = next((word for word in words_of(rest) if word in UNITS["price"]), "")
        header = f"{column.replace('_', ' ')} {OF_AN_OPTION} {unit}".strip()
        option = options.setdefault((market, size), {"(market in header)": market})
        option.setdefault(header, position)
        meant[header] = column
        if size:
            option |= dict.fromkeys(_SIZED, size)
            meant |= _SIZED
    return list(options.values()), meant


def _numbered(headers: dict[int, str]) -> tuple[list[Option], dict[str, str]] | None:
    lists: dict[str, dict[int, Option]] = defaultdict(lambda: defaultdict(dict))
    for position, header in headers.items():
        if match := _NUMBERED.fullmatch(header):
            stem, number, part = match[1] or match[4], int(match[2] or match[5]), match[3]
            if part:
                lists[stem][number][f"{stem}/{OF_AN_OPTION}/{part}"] = position
            elif likeliest(stem) in (*PRICES, "size", "variant"):  # lists side by side: size1, price1, size2
                lists[""][number][f"{stem} {OF_AN_OPTION}"] = position
    for stem, options in lists.items():
        new = {header for option in options.values() for header in option}
        meant = {h: "price" for h in new if h.lower().endswith(("prices/*/amount", "prices/*/value"))}
        columns = {meant.get(header) or likeliest(header) for header in new}
        if columns & {*PRICES} and (stem or columns - {*PRICES}):
            titles = (h for title in _TITLES for h in sorted(new) if h.lower().endswith(f"{OF_AN_OPTION}/{title}"))
            return [options[n] for n in sorted(options)], meant | dict.fromkeys(list(titles)[:1], "variant")
    return None


def _sized(headers: dict[int, str]) -> tuple[list[Option], dict[str, str]] | None:
    plain = {likeliest(header) for header in headers.values() if not size_in_header(header)}
    sizes = {n: size for n, header in headers.items() if (size := size_in_header(header))}
    named = {n for n in sizes if re.search(r"pric|[$€£]", headers[n], re.I)}
    if plain & {"price", "size"}:  # "price per gram" is then a rate, and "oz" a weight
        sizes = {n: sizes[n] for n in named if "per" not in words_of(headers[n])}
    elif all(headers[n].lower() in ("g", "oz", "gram", "ounce", "each") for n in sizes.keys() - named):
        sizes = sizes if {"gram", "ounce"} <= {headers[n].lower() for n in sizes} else {n: sizes[n] for n in named}
    is_lone_price = not plain & {"price", "size"} and any(
        n in named and "per" not in words_of(headers[n]) for n in sizes
    )
    if len(set(sizes.values())) < 2 and not is_lone_price:
        return None
    unit = " ".join({word: None for n in sizes for word in words_of(headers[n]) if word in UNITS["price"]})
    price, sale = (f"{each} {OF_AN_OPTION} {unit}".strip() for each in ("price", "sale price"))
    options: dict[str, Option] = {}
    for position, size in sizes.items():
        option = options.setdefault(size, dict.fromkeys(_SIZED, size))
        option.setdefault(sale if re.search(_SALE, headers[position], re.I) else price, position)
    return list(options.values()), _SIZED | {price: "price", sale: "sale_price"}
