"""A product as Shopify's products.json and WooCommerce's Store API give it."""

from html import escape
from typing import Any

from leafly_crawler.demo.shops.catalogue import Option, Product, decimal, slug

Json = dict[str, Any]

SYNTHETIC = {"leafly-crawler": "synthetic"}
_DATES = {"created_at": "2025-03-01T09:00:00-08:00", "updated_at": "2026-01-15T09:00:00-08:00"}


def image(product: Product, url: str) -> str:
    return f"{url}/images/{product.id}.png"


def shopify_product(product: Product, url: str) -> Json:
    good = product.good
    choices = [option.values or ("Default Title",) for option in product.options]
    return {
        "id": product.id,
        "title": good.name,
        "handle": product.handle,
        "body_html": f"<p>{escape(good.description)}</p>",
        "published_at": _DATES["created_at"],
        **_DATES,
        "vendor": good.brand,
        "product_type": good.category,
        "tags": [good.category],
        "variants": [_shopify_variant(product, option) for option in product.options],
        "images": [{"id": product.id, "position": 1, "variant_ids": [], "src": image(product, url)}],
        "options": [
            {"name": name, "position": place + 1, "values": list(dict.fromkeys(values[place] for values in choices))}
            for place, name in enumerate(good.option_names or ["Title"])
        ],
    }


def _shopify_variant(product: Product, option: Option) -> Json:
    values = (*(option.values or ["Default Title"]), None, None)
    no_former_price = (None, "0.00", decimal(option.cents))[product.number % 3]
    return {
        "id": option.id,
        "title": option.title or "Default Title",
        "option1": values[0],
        "option2": values[1],
        "option3": values[2],
        "sku": str(option.id),
        "requires_shipping": True,
        "taxable": True,
        "featured_image": None,
        "available": option.in_stock,
        "price": decimal(option.paid),
        "grams": 85,
        "compare_at_price": decimal(option.cents) if option.sale_cents else no_former_price,
        "position": option.id - product.id,
        "product_id": product.id,
        **_DATES,
    }


def woocommerce_product(product: Product, url: str, currency: str) -> Json:
    good, names = product.good, product.good.option_names
    variations = [
        {
            "id": option.id,
            "attributes": [{"name": n, "value": slug(v)} for n, v in zip(names, option.values, strict=True)],
        }
        for option in product.options
        if names
    ]
    attributes = [
        {
            "id": place + 1,
            "name": name,
            "taxonomy": f"pa_{slug(name)}",
            "has_variations": True,
            "terms": [{"name": v, "slug": slug(v)} for v in dict.fromkeys(o.values[place] for o in product.options)],
        }
        for place, name in enumerate(names)
    ]
    return _woocommerce_entry(product, product.options, url, currency) | {
        "type": "variable" if names else "simple",
        "description": f"<p>{escape(good.description)}</p>",
        "categories": [{"name": good.category, "slug": slug(good.category)}],
        "brands": [{"name": escape(good.brand), "slug": slug(good.brand)}],
        "attributes": attributes,
        "variations": variations,
        "has_options": bool(names),
    }


def woocommerce_variation(product: Product, option: Option, url: str, currency: str) -> Json:
    chosen = zip(product.good.option_names, option.values, strict=True)
    return _woocommerce_entry(product, [option], url, currency) | {
        "id": option.id,
        "parent": product.id,
        "type": "variation",
        "variation": ", ".join(f"{name}: {value}" for name, value in chosen),
    }


def _woocommerce_entry(product: Product, options: list[Option], url: str, currency: str) -> Json:
    """A product with several options shows the lowest of each price."""
    paid, regular = sorted({option.paid for option in options}), sorted({option.cents for option in options})
    shown = " &ndash; ".join(decimal(cents) for cents in sorted({paid[0], paid[-1]}))
    is_struck = len(paid) == len(regular) == 1 and paid != regular
    return SYNTHETIC | {
        "id": product.id,
        "name": escape(product.good.name),
        "slug": product.handle,
        "parent": 0,
        "variation": "",
        "permalink": url + product.path,
        "sku": str(options[0].id),
        "short_description": "",
        "description": "",
        "on_sale": any(option.sale_cents for option in options),
        "prices": {
            "price": str(paid[0]),
            "regular_price": str(regular[0]),
            "sale_price": str(paid[0]),
            "price_range": {"min_amount": str(paid[0]), "max_amount": str(paid[-1])} if paid[1:] else None,
            "currency_code": currency,
            "currency_minor_unit": 2,
        },
        "price_html": f"<del>{decimal(regular[0])}</del> <ins>{shown}</ins>" if is_struck else shown,
        "average_rating": "0",
        "review_count": 0,
        "images": [{"id": product.id, "src": image(product, url)}],
        **{key: [] for key in ("categories", "tags", "brands", "attributes", "variations")},
        "has_options": False,
        "is_purchasable": True,
        "is_in_stock": any(option.in_stock for option in options),
        "weight": "0.085",
        "add_to_cart": {"url": f"{url}/cart?add-to-cart={product.id}"},
    }
