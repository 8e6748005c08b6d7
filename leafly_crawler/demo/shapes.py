"""Stores, items and strains as JSON, under the keys that the real site uses."""

from collections import Counter
from datetime import UTC, datetime, timedelta
from functools import cache
from typing import Any

import orjson

from leafly_crawler.demo.market import Deal, Item, Option, Store, Strain
from leafly_crawler.schema.places import slugify

Json = dict[str, Any]

STORES_A_PAGE = 30
ITEMS_A_PAGE = 18
REVIEW = {"id": 1, "text": "Kind staff, and the queue moved fast.", "authorUsername": "practice_customer", "rating": 5}


def directory(listed: list[Store], state: str, page: int) -> Json:
    """As on the real site, the results are not confined to the place, and a paid slot counts among the 30."""
    stores = [_listed_store(store) for store in listed[(page - 1) * STORES_A_PAGE : page * STORES_A_PAGE]]
    sponsored = [stores.pop()] if page == 1 and len(stores) > 1 else []
    cities = Counter(store.city for store in listed if store.state == state)
    return {
        "cities": [{"city": city, "count": count, "state": state} for city, count in cities.most_common()],
        "page": page,
        "pageLocation": {"countryCode": "US", "stateCode": state, "isUserLocation": False},
        "storeLocatorResults": {
            "data": {"organicStores": stores, "sponsoredStores": sponsored, "spotlightStores": []},
            "metadata": {"totalCount": len(listed)},
        },
    }


def _listed_store(store: Store) -> Json:
    reviews = store.id * 37 % 400 if store.id % 6 else 0
    return {
        "id": store.id,
        "slug": store.slug,
        "name": store.name,
        "path": f"/dispensary-info/{store.slug}",
        "address": _address(store) | {"lat": store.latitude, "lon": store.longitude},
        "configurations": {"deliveryEnabled": store.id % 4 == 0, "pickupEnabled": store.products > 0},
        "featureTier": ("pro" if store.id % 5 else "basic") if store.products else "info",
        "hasMenuItems": store.products > 0,
        "mainTag": store.tag,
        "reviewCount": reviews,
        "reviewRating": (36 + store.id % 14) / 10 if reviews else 0,
        "reviewSnippet": REVIEW if reviews else None,
        "timeZone": "America/Los_Angeles",
    }


def dispensary(store: Store, menu_changes: int = 0) -> Json:
    return _address(store) | {
        "id": store.id,
        "slug": store.slug,
        "name": store.name,
        "locations": [{"lat": store.latitude, "lon": store.longitude}],
        "menuTaxPricing": "tax_inclusive_pricing" if store.includes_tax else "tax_exclusive_pricing",
        "hasMenuItems": store.products > 0,
        "lastMenuUpdate": (datetime(2026, 1, 1, tzinfo=UTC) + timedelta(seconds=menu_changes)).isoformat(),
        "phone": f"775-555-01{store.id % 100:02}",
    }


def _address(store: Store) -> Json:
    street = f"{store.id} Practice Road"
    return {"address1": street, "address2": None, "city": store.city, "state": store.state, "zip": store.zip}


def menu_item(item: Item, store: Store, assets_url: str, page: str = "menu") -> Json:
    """The item as its menu shows it, or its product_page, which may know more."""
    variants = [_variant(option, item.deal) for option in item.options]
    first = variants[0]
    shown = item.strain if item.strain_on in ("menu", page) else None
    catalogue: Json = {
        "id": item.catalogue_id,
        "description": item.description if item.description_on == "catalogue" else None,
        "subcategoryName": item.subcategory,
    }
    if item.description_on == "catalogue":
        catalogue |= {"avgApprovedPublicReviewRating": 4 + item.id % 10 / 10, "countApprovedPublicReviews": 12}
    return first | {
        "menuItemId": item.id,
        "name": item.name,
        "brand": {"slug": _brand_slug(item.brand)} if item.brand else None,
        "brandName": item.brand,
        "productCategory": item.category,
        "description": item.description if item.description_on in ("menu", page) else None,
        "product": catalogue if item.catalogue_id or item.subcategory else None,
        "dispensary": {"id": store.id, "slug": store.slug} | _address(store),
        "dispensaryId": store.id,
        "dispensaryName": store.name,
        "imageUrl": None if item.picture is None else f"{assets_url}/images/{item.picture}.png",
        "isStaffPick": item.id % 11 == 0,
        "orderCount": item.id % 53,
        "viewCount": item.id % 31,
        "priceIncludesTax": None,
        "sortPrice": first["deal"]["discountedPrice"] / 100 if first["deal"] else first["price"],
        "stockQuantity": item.id % 40 or None,
        "strain": _embedded_strain(shown) if shown else None,
        "strainName": shown.name if shown else None,
        "thcContent": item.thc,
        "thcUnit": item.thc_unit,
        "cbdContent": item.cbd,
        "cbdUnit": item.cbd_unit,
        "variants": variants,
    }


def _variant(option: Option, deal: Deal | None) -> Json:
    return {
        "id": option.id,
        "price": option.price,
        "quantity": option.quantity,
        "unit": option.unit,
        "displayQuantity": option.size,
        "medical": option.is_medical,
        "deal": _deal(deal, option.price) if deal and isinstance(option.price, float) else None,
        "offers": [],
    }


def _deal(deal: Deal, price: float) -> Json:
    cents = deal.cents(price)
    return {
        "active": deal.is_active,
        "kind": deal.kind,
        "title": {"sale": f"{deal.percent}% off", "bogo": "Buy one, get one", "bundle": "Any three"}[deal.kind],
        "discountType": "fixed_cent" if deal.is_fixed_price else "percent",
        "discountAmount": cents if deal.is_fixed_price else deal.percent,
        "discountedPrice": cents,
        "totalSavings": round(price * 100) - cents,
        "daysOfWeek": ["friday", "saturday"],
        "startsAt": "2026-01-02T08:00:00.000Z",
        "endsAt": "2036-01-02T08:00:00Z",
    }


def strain(strain: Strain, with_flavors: bool = True) -> Json:
    def voted(names: tuple[str, ...], weight: str) -> Json:
        icon = "/static/icons/placeholder-150.png"
        entries = {name: {"name": name, "icon": icon, weight: 300 - 20 * rank} for rank, name in enumerate(names)}
        return dict(sorted(entries.items()))

    story = " ".join(f"Some who try {strain.name} say that it leaves them feeling {e}." for e in strain.effects) or None
    return {
        "slug": strain.slug,
        "name": strain.name,
        "category": strain.type,
        "averageRating": 4 + len(strain.name) % 10 / 10 if strain.name else None,
        "description": story and f"<p>{story}</p>",
        "descriptionPlain": story,
        "cannabinoids": {"thc": {"displayName": "THC", "percentile25": 17, "percentile50": 19, "percentile75": 22}},
        "effects": voted(strain.effects, "votes"),
        "terps": voted(strain.terpenes, "score"),
    } | ({"flavors": voted(strain.flavors, "votes")} if with_flavors else {})


@cache
def _embedded_strain(embedded: Strain) -> orjson.Fragment:
    return orjson.Fragment(orjson.dumps(strain(embedded, with_flavors=False)))


_brand_slug = cache(slugify)
