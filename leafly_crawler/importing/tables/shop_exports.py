"""Shopify's and WooCommerce's product exports, in which a variant's row leaves out what its product's row says."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace

from leafly_crawler.importing.tables.grid import Grid, as_cells, batches_of
from leafly_crawler.importing.tables.request import Reject
from leafly_crawler.storage.delimited import Row, header_key

_ADDED = {"(product)": "menu_item_id", "(variant)": "variant_id", "(options)": "variant"}
_SHOPIFY = {
    "name": "title",
    "description": "bodyhtml description",
    "brand": "vendor",
    "category": "type customproducttype productcategory",
    "price": "variantprice price",
    "former_price": "variantcompareatprice compareatprice",
    "stock_quantity": "variantinventoryqty inventoryquantity",
    "image_url": "imagesrc productimageurl",
}
_SHOPIFY_PRODUCT = "title bodyhtml description vendor type customproducttype productcategory tags published status"
_WOOCOMMERCE = {
    "name": "name",
    "description": "description shortdescription",
    "brand": "brands",
    "category": "categories",
    "price": "regularprice",
    "sale_price": "saleprice",
    "in_stock": "instock",
    "stock_quantity": "stock",
}
_WOOCOMMERCE_PRODUCT = "shortdescription description brands categories tags images"
_SALE_DATES = ("datesalepricestarts", "datesalepriceends")
_SCHEDULED = "Scheduled sale price"
_NO_OPTIONS = "Default Title"

Record = dict[str, str]  # by header key
Records = list[tuple[int, Record]]
SetAside = Callable[[int, str, Record], None]


def with_whole_variants(grid: Grid, reject: Reject, note: Callable[[str], None]) -> Grid:
    """A shop's catalogue is small, and its rows may have been sorted, so it is held in memory."""
    keys = list(map(header_key, grid.headers))
    if {"handle", "urlhandle"} & {*keys} and {"variantprice", "option1value"} & {*keys} and "title" in keys:
        kind, columns, variants = "Shopify export", _SHOPIFY, _shopify
    elif {"type", "name", "regularprice", "parent"} <= {*keys}:
        kind, columns, variants = "WooCommerce export", _WOOCOMMERCE, _woocommerce
    else:
        return grid
    keys = [key if key not in keys[:n] else f"{key} {n}" for n, key in enumerate(keys)]
    records = [
        (number, {key: (cell or "").strip() for key, cell in zip(keys, cells, strict=True)})
        for numbers, arrays in grid.batches
        for number, *cells in zip(numbers.to_pylist(), *(as_cells(each).to_pylist() for each in arrays), strict=True)
    ]

    def set_aside(number: int, reason: str, record: Record) -> None:
        reject(grid.name, number, reason, {key: cell for key, cell in record.items() if cell})

    whole = list(variants(records, set_aside))
    if hidden := sum(map(_is_unpublished, (record for _, record in whole))):
        note(
            f"{grid.name}: {hidden:,} rows are drafts or unpublished. They are kept, with the shop's own status column."
        )
    if scheduled := [record for _, record in whole if record.get("saleprice") and any(map(record.get, _SALE_DATES))]:
        note(
            f"{grid.name}: {len(scheduled):,} rows have a sale between set dates, and the file does not say when it "
            f"was exported. Their reduced price is in the column {_SCHEDULED!r}, and not in sale_price."
        )
        grid, keys = replace(grid, headers=[*grid.headers, _SCHEDULED]), [*keys, _SCHEDULED]
        for record in scheduled:
            record[_SCHEDULED], record["saleprice"] = record["saleprice"], ""
    meant = {n: "" for n, key in enumerate(keys) if key in ("type", _SCHEDULED) or "weight" in key or "grams" in key}
    for column, spellings in columns.items():
        filled = (key for key in spellings.split() if any(record.get(key) for _, record in whole))
        meant |= {keys.index(key): column for key in list(filled)[:1]}
    meant |= {len(keys) + n: column for n, column in enumerate(_ADDED.values())}
    rows: Iterator[Row] = ((number, [record.get(key, "") for key in (*keys, *_ADDED)]) for number, record in whole)
    batches = batches_of(rows, has_figures=False)
    return replace(grid, kind=kind, headers=[*grid.headers, *_ADDED], batches=batches, sections=None, meant=meant)


def _is_unpublished(record: Record) -> bool:
    return record.get("status", "").lower() in ("draft", "archived") or record.get("published", "").lower() in (
        "false",
        "0",
        "-1",
    )


def _ids(product: str, variant: str, title: str) -> Record:
    return dict(zip(_ADDED, (product, variant if product else "", title), strict=True))


def _shopify(records: Records, set_aside: SetAside) -> Iterator[tuple[int, Record]]:
    def handle(record: Record) -> str:
        return record.get("handle") or record.get("urlhandle", "")

    products: dict[str, Record] = defaultdict(dict)
    for _, record in records:
        if record["title"] and handle(record):
            shared = (
                key for key in record if key in _SHOPIFY_PRODUCT.split() or key in ("imagesrc", "productimageurl")
            )
            products[handle(record)] = {key: record[key] for key in shared} | products[handle(record)]
    for number, record in records:
        title = " / ".join(value for n in "123" if (value := record.get(f"option{n}value")))
        if not (title or record["title"] or record.get("variantprice") or record.get("price")):
            set_aside(number, "the row holds only a further picture of its product", record)
            continue
        whole = record | {key: value for key, value in products[handle(record)].items() if not record[key]}
        for key in whole.keys() & {"imagesrc", "productimageurl"}:  # the row's own is just the product's nth picture
            whole[key] = record.get("variantimage") or products[handle(record)].get(key, "")
        yield number, whole | _ids(handle(record), title or _NO_OPTIONS, "" if title == _NO_OPTIONS else title)


def _woocommerce(records: Records, set_aside: SetAside) -> Iterator[tuple[int, Record]]:
    def names(record: Record) -> list[str]:
        return [name for name in (record.get("id") and f"id:{record['id']}", record.get("sku")) if name]

    for _, record in records:
        if "description" in record and not record["parent"]:
            record["description"] = record["description"] or record.get("shortdescription", "")
    products = {name: record for _, record in records for name in names(record)}
    parents = {record["parent"] for _, record in records}
    for number, record in records:
        own_id = record.get("id") or record.get("sku", "")
        if parents.intersection(names(record)):
            set_aside(number, "the row is a product whose variations have rows of their own", record)
        elif "variation" in record["type"].lower():
            parent = products.get(record["parent"], {})
            shared = {key: parent[key] for key in _WOOCOMMERCE_PRODUCT.split() if key in parent and not record[key]}
            title = " / ".join(v for key, v in record.items() if v and key.startswith("attribute") and "value" in key)
            product = parent.get("id") or record["parent"].removeprefix("id:")
            name = parent.get("name") or record["name"]
            yield number, record | shared | {"name": name} | _ids(product, own_id or title, title)
        else:
            yield number, record | _ids(own_id, own_id, "")
