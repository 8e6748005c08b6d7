"""Every source. A new one is a module with the names of `Source`, and a line here."""

from leafly_crawler.sources import dispense, dutchie, jane, joint, shopify, sweed, web_page, weedmaps, woocommerce
from leafly_crawler.sources.leafly import saved as leafly
from leafly_crawler.sources.reply import Reply
from leafly_crawler.sources.source import Source

# The first to recognise a reply reads it, so the source for any page with product markup comes last.
SOURCES: list[Source] = [
    leafly,
    weedmaps,
    dutchie,
    jane,
    sweed,
    dispense,
    joint,
    shopify,
    woocommerce,
    web_page,
]


def source_of(reply: Reply) -> Source | None:
    return next((source for source in SOURCES if source.recognises(reply)), None)
