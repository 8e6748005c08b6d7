"""The practice site: an invented state, served on loopback in the shapes of the real site's pages."""

from leafly_crawler.demo.generator import GeneratedMarket, generate_listings
from leafly_crawler.demo.site import Site, serve

__all__ = ["GeneratedMarket", "Site", "generate_listings", "serve"]
