"""Small replies in the platforms' shapes, and folders of them."""

import json


def weedmaps(ids, total, store=7, page=1, price=30, category=None):
    items = [
        {
            "id": n,
            "type": "menu_item",
            "attributes": {
                "name": f"Product {n}",
                "category_name": category or ("Flower", "Edibles")[n % 2],
                "prices": {"price_eighth": price},
            },
            "relationships": {"listing": {"data": {"id": store}}},
        }
        for n in ids
    ]
    return {"meta": {"page": page, "per_page": 100, "total": total}, "data": items}


def dutchie(ids, total, category=None, store="7"):
    items = [
        {"id": n, "DispensaryID": store, "Name": f"Product {n}", "Options": ["1g"], "recPrices": [9]}
        | {"type": category or ("Flower", "Vaporizers")[n % 2]}
        for n in ids
    ]
    return {"data": {"filteredProducts": {"products": items, "queryInfo": {"totalCount": total}}}}


def sweed(ids, total, page=1):
    items = [{"id": n, "name": f"Product {n}", "variants": [{"id": n, "price": 20, "promoPrice": None}]} for n in ids]
    return {"list": items, "total": total, "page": page, "pageSize": 24}


def as_bytes(content):
    if isinstance(content, bytes):
        return content
    return (content if isinstance(content, str) else json.dumps(content)).encode()


def save(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(as_bytes(content))
    return folder


def menus(imported):
    return {s["dispensary_id"]: (s["menu_status"], s["items_found"], s["items_expected"]) for s in imported.stores}


def outcomes(imported):
    return {file["file"].removeprefix("in/"): file["outcome"] for file in imported.manifest["inputs"]}
