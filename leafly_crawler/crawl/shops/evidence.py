"""Whether a list of products is the whole shop. That it came to an end shows nothing, as a cut list does too."""

from collections.abc import Awaitable, Callable

from leafly_crawler.crawl.shops.catalogue import Catalogue
from leafly_crawler.crawl.shops.sitemap_tree import Sitemaps
from leafly_crawler.sources.shop_addresses import last_step


async def confirm(
    found: Catalogue, count: int, addresses: Callable[[], Awaitable[list[str]]], sitemaps: Sitemaps
) -> None:
    """By the total that the shop states, or else by a sitemap that was read in full and has the same products."""
    if found.total is not None and found.total >= count:
        by_total(found, count)
    else:
        await sitemaps.read()
        found.failure = sitemaps.refusal or found.failure
        by_sitemap(found, count, set(map(last_step, await addresses())), sitemaps)


def by_total(found: Catalogue, count: int) -> None:
    if count < (found.total or 0):
        found.shortfall = f"read {count} of the {found.total} products that the shop states"
    else:
        found.confirmed_by = "total"


def by_sitemap(found: Catalogue, count: int, names: set[str], sitemaps: Sitemaps) -> None:
    listed = {last_step(url) for url in sitemaps.pages if sitemaps.may_be_product(url)}
    if missing := listed - names:
        found.shortfall = f"read {count} products, and the shop's sitemap lists {len(missing)} more that may be ones"
    elif listed and listed == names and not sitemaps.gaps:
        found.confirmed_by = "sitemap"
    else:
        lack = next(iter(sitemaps.gaps), sitemaps.absence or f"the sitemap lists only {len(listed)} of them")
        found.doubt = f"read {count} products, but no total or sitemap confirms that there are no more ({lack})"
