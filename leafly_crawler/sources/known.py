"""What a source is, and every one of them. A new one is a module with the names of `Source`, and a line here."""

from typing import Protocol

from leafly_crawler.sources import dispense, dutchie, jane, joint, shopify, sweed, web_page, weedmaps, woocommerce
from leafly_crawler.sources.leafly import saved as leafly
from leafly_crawler.sources.menus import Reading, Traits
from leafly_crawler.sources.reply import Reply


class Source(Protocol):
    """A module with these four names."""

    @property
    def PLATFORM(self) -> str: ...

    @property
    def TRAITS(self) -> Traits: ...

    def recognises(self, reply: Reply) -> bool:
        """Whether the reply is this platform's, judged by its content. It is asked of every file, so it is quick."""

    def read(self, reply: Reply) -> Reading:
        """Raises Drift, Unreadable or NotAMenu. Of the ids it fills menu_item_id and variant_id: see `menus.place`."""


# The first to recognise a reply reads it, so the source for any page with product markup comes last.
SOURCES: list[Source] = [leafly, weedmaps, dutchie, jane, sweed, dispense, joint, shopify, woocommerce, web_page]
TRAITS = {source.PLATFORM: source.TRAITS for source in SOURCES}


def source_of(reply: Reply) -> Source | None:
    return next((source for source in SOURCES if source.recognises(reply)), None)


def dispensary_id(platform: str, store_id: str) -> str:
    return store_id if TRAITS[platform].has_bare_ids else f"{platform}:{store_id}"
