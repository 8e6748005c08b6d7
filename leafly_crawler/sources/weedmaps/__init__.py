"""Saved replies of Weedmaps: menus in its JSON:API and discovery forms, and its store objects."""

from leafly_crawler.sources.reply import Reply
from leafly_crawler.sources.source import NotAMenu, Reading
from leafly_crawler.sources.weedmaps import discovery, json_api, stores

PLATFORM = "weedmaps"


def recognises(reply: Reply) -> bool:
    return any(shape.is_in(reply) for shape in (json_api.ITEM, discovery.ITEM, discovery.SEARCH_HIT, stores.STORE))


def read(reply: Reply) -> Reading:
    reading = Reading()
    reading.menus += json_api.menus(reply, reading.notes)
    reading.stores += stores.stores(reply, reading)
    reading.menus += discovery.menus(reply, reading)
    if not reading.menus and discovery.SEARCH_HIT.is_in(reply):
        raise NotAMenu("a search across stores, which shows one store's offer for each product and is not a menu")
    return reading
