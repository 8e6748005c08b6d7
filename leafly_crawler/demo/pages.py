"""The practice site's pages: JSON under the keys that the real site uses, the HTML around it, and what that loads."""

import struct
import zlib
from collections import Counter
from datetime import UTC, datetime, timedelta
from functools import cache
from html import escape
from random import Random
from typing import Any

import orjson

from leafly_crawler.demo.catalogue import PITCHES, STRAIN_NAMES, Strain
from leafly_crawler.demo.market import Deal, MarketStore, MenuItem, PriceOption
from leafly_crawler.schema.places import slugify
from leafly_crawler.sources.reply import SYNTHETIC_MARK
from leafly_crawler.sources.values import Json

STORES_A_PAGE = 30
ITEMS_A_PAGE = 18
REVIEW = {"id": 1, "text": "Kind staff, and the queue moved fast.", "authorUsername": "practice_customer", "rating": 5}

SCRIPTS = 70
# In bytes. The directory's and the missing page's are as captured; the rest are estimates.
PAGE_SIZES = {"directory": 450_000, "menu": 198_000, "store": 198_000, "product": 150_000, "strain": 150_000}
OTHER_PAGE_SIZE = 70_000

AGE_GATE = """<div id="age-gate" style="position:fixed;inset:0;z-index:9;background:#fff;padding:20vh">
<p>This is a practice site, and all on it is invented. Are you 21 or older?</p>
<button data-testid="age-gate-yes-button">Yes</button></div>"""

_LAST_SCRIPT = f"""
if (window.chunks === {SCRIPTS - 1}) {{
  const gate = document.getElementById("age-gate"), opener = document.getElementById("strain-opener");
  gate.querySelector("button").onclick = () => gate.remove();
  if (opener) opener.onclick = async () => {{
    const answer = await (await fetch(opener.dataset.source)).json();
    opener.after(answer.data.strain.name);
  }};
}}"""


def directory(listed: list[MarketStore], state: str, page: int) -> Json:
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


def _listed_store(store: MarketStore) -> Json:
    reviews = store.id * 37 % 400 if store.id % 6 else 0
    paid_tier = "pro" if store.id % 5 else "basic"
    return {
        "id": store.id,
        "slug": store.slug,
        "name": store.name,
        "path": f"/dispensary-info/{store.slug}",
        "address": _address(store) | {"lat": store.latitude, "lon": store.longitude},
        "configurations": {"deliveryEnabled": store.id % 4 == 0, "pickupEnabled": store.products > 0},
        "featureTier": paid_tier if store.products else "info",
        "hasMenuItems": store.products > 0,
        "mainTag": store.tag,
        "reviewCount": reviews,
        "reviewRating": (36 + store.id % 14) / 10 if reviews else 0,
        "reviewSnippet": REVIEW if reviews else None,
        "timeZone": "America/Los_Angeles",
    }


def dispensary(store: MarketStore, menu_changes: int = 0) -> Json:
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


def _address(store: MarketStore) -> Json:
    street = f"{store.id} Practice Road"
    return {"address1": street, "address2": None, "city": store.city, "state": store.state, "zip": store.zip}


def menu_item(item: MenuItem, store: MarketStore, assets_url: str, page: str = "menu") -> Json:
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


def _variant(option: PriceOption, deal: Deal | None) -> Json:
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


def strain_data(strain: Strain, with_flavors: bool = True) -> Json:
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
    return orjson.Fragment(orjson.dumps(strain_data(embedded, with_flavors=False)))


_brand_slug = cache(slugify)


def page(title: str, props: dict[str, Any], content: str, assets_url: str, size: int) -> bytes:
    """A page that is filled with markup up to about `size` bytes."""
    head = f"<title>{escape(title)} | Practice site</title>{_assets(assets_url)}</head><body>"
    top = f"{head}{AGE_GATE}<h1>{escape(title)}</h1>{content}".encode()
    data = script_json({"props": {"pageProps": props}, "buildId": "practice"})
    filler = _filler()
    filler = filler[: filler.rfind(b"\n", 0, max(0, size - len(top) - len(data))) + 1]
    return b"".join(
        [
            b'<!DOCTYPE html><html lang="en"><head><meta charset="utf-8">' + SYNTHETIC_MARK,
            top,
            filler,
            b'<script id="__NEXT_DATA__" type="application/json">',
            data,
            b"</script></body></html>",
        ]
    )


def script_json(data: object) -> bytes:
    return orjson.dumps(data).replace(b"<", b"\\u003c")


def strain_section(source: str) -> str:
    return f'<button id="strain-opener" data-source="{escape(source)}">About this strain</button>'


def script(number: int) -> bytes:
    return (_LAST_SCRIPT if number == SCRIPTS - 1 else "window.chunks = (window.chunks || 0) + 1;").encode()


def picture(number: int) -> bytes:
    """A PNG of one pixel, in a colour of its own."""

    def chunk(content: bytes) -> bytes:
        return struct.pack(">I", len(content) - 4) + content + struct.pack(">I", zlib.crc32(content))

    header = b"IHDR" + struct.pack(">IIBBBBB", 1, 1, 8, 2, 0, 0, 0)
    pixel = b"IDAT" + zlib.compress(b"\0" + (number % 2**24).to_bytes(3))
    return b"\x89PNG\r\n\x1a\n" + chunk(header) + chunk(pixel) + chunk(b"IEND")


@cache
def _assets(url: str) -> str:
    return "".join(
        [
            *(f'<script defer src="{url}/_next/static/chunks/{number}.js"></script>' for number in range(SCRIPTS)),
            f'<script async src="{url}/analytics.js"></script>',
            f'<link rel="preload" as="image" href="{url}/images/logo.png">',
            f"<style>@font-face{{font-family:Shop;src:url({url}/fonts/shop.woff2)}}h1{{font-family:Shop}}</style>",
        ]
    )


@cache
def _filler() -> bytes:
    """Cards, a line each, with about as many tags to the kilobyte as the captured directory has."""
    rng = Random(0)

    def style() -> str:
        return " ".join(f"{rng.choice(['mt', 'px', 'gap', 'text', 'col'])}-{rng.randrange(9)}" for _ in range(12))

    return "".join(
        f'<div class="{style()}" data-card="{rng.getrandbits(64):x}"><span class="{style()}">'
        f'{rng.choice(STRAIN_NAMES)}</span><p class="{style()}">{rng.choice(PITCHES)}</p></div>\n'
        for _ in range(1400)
    ).encode()
