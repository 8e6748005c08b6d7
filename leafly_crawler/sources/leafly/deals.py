"""A price option's deal, and whether it amounts to a sale price."""

from leafly_crawler.sources.leafly.strain import Details
from leafly_crawler.sources.values import Json, aside, moment, number, text, yes_no


def deal_details(deal: Json, price: float | None, notes: set[str]) -> Details:
    if not deal:
        return {}
    kind, active, days = aside(text, deal, "kind", notes), aside(yes_no, deal, "active", notes), deal.get("daysOfWeek")
    if kind is None:
        notes.add("a deal without a kind")
    is_live = active or deal.get("active") is None
    return {
        "sale_price": _sale_price(deal, price, notes) if kind == "sale" and is_live else None,
        "deal_title": aside(text, deal, "title", notes),
        "deal_kind": kind,
        "deal_discount_type": aside(text, deal, "discountType", notes),
        "deal_discount_amount": aside(number, deal, "discountAmount", notes),
        "deal_is_active": active,
        "deal_starts_at": aside(moment, deal, "startsAt", notes),
        "deal_ends_at": aside(moment, deal, "endsAt", notes),
        "deal_days": [str(day) for day in days if isinstance(day, str | int)] if isinstance(days, list) else None,
    }


def _sale_price(deal: Json, price: float | None, notes: set[str]) -> float | None:
    """The price that the site shows, in dollars. It is never worked out from the discount."""
    cents = aside(number, deal, "discountedPrice", notes)
    if cents is None or cents < 0:
        notes.add("a sale without a discountedPrice")
        return None
    if price is not None and cents / 100 >= price:
        notes.add("a sale whose discountedPrice is not below the price")
        return None
    return cents / 100
