"""A price option's deal, and whether it amounts to a sale price."""

from datetime import datetime

from leafly_crawler.sources.leafly.strain import Details
from leafly_crawler.sources.values import BadValue, Json, moment, number, or_null, text, yes_no

# A deal with any of these is not simply the price of one unit to whoever comes.
_CONDITIONS = ("promoCode", "windowStartTime", "windowEndTime", "getQuantity", "dealTiers", "dealSegments")


def deal_details(
    deal: Json, price: float | None, is_medical: bool | None, fetched_at: datetime | None, notes: set[str]
) -> Details:
    if not deal:
        return {}
    kind, days = or_null(text, deal, "kind", notes), deal.get("daysOfWeek")
    if kind is None:
        notes.add("a deal without a kind")
    is_sale = kind == "sale" and _is_unconditional(deal, is_medical, fetched_at, notes)
    return {
        "sale_price": _sale_price(deal, price, notes) if is_sale else None,
        "deal_title": or_null(text, deal, "title", notes),
        "deal_kind": kind,
        "deal_discount_type": or_null(text, deal, "discountType", notes),
        "deal_discount_amount": or_null(number, deal, "discountAmount", notes),
        "deal_is_active": or_null(yes_no, deal, "active", notes),
        "deal_starts_at": or_null(moment, deal, "startsAt", notes),
        "deal_ends_at": or_null(moment, deal, "endsAt", notes),
        "deal_days": [str(day) for day in days if isinstance(day, str | int)] if isinstance(days, list) else None,
    }


def _is_unconditional(deal: Json, is_medical: bool | None, fetched_at: datetime | None, notes: set[str]) -> bool:
    """A condition that cannot be read is taken to be unmet."""
    buyers = {True: ["isMedical"], False: ["isRecreational"], None: ["isMedical", "isRecreational"]}[is_medical]
    try:
        starts, ends = moment(deal, "startsAt"), moment(deal, "endsAt")
        return not (
            any(yes_no(deal, key) is False for key in ("active", *buyers))
            or any(deal.get(key) not in (None, "", [], {}, 0) for key in _CONDITIONS)
            or (number(deal, "buyQuantity") or 1) > 1
            or (fetched_at and ((starts and fetched_at < starts) or (ends and fetched_at >= ends)))
        )
    except BadValue as error:
        notes.add(error.note)
        return False


def _sale_price(deal: Json, price: float | None, notes: set[str]) -> float | None:
    """The price that the site shows, in dollars. It is never worked out from the discount."""
    cents = or_null(number, deal, "discountedPrice", notes)
    if cents is None or cents < 0:
        notes.add("a sale without a discountedPrice")
        return None
    if price is not None and cents / 100 >= price:
        notes.add("a sale whose discountedPrice is not below the price")
        return None
    return cents / 100
