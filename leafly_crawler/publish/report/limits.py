"""What a reader must know before using any number, in the order of its weight."""

from collections.abc import Iterator

from leafly_crawler import provenance
from leafly_crawler.publish.report.facts import Facts
from leafly_crawler.publish.report.numbers import counted, listed, share
from leafly_crawler.storage.manifest import CrawlManifest


def limits_of(facts: Facts) -> list[str]:
    manifest = facts.manifest
    return [*provenance.cautions(manifest), *provenance.scope_limits(manifest), *_of_stores(facts), *_of_rows(facts)]


def _of_stores(facts: Facts) -> Iterator[str]:
    manifest = facts.manifest
    if isinstance(manifest, CrawlManifest):
        statuses = facts.statuses
        short = sum(statuses[status] for status in ("incomplete", "failed", "pending"))
        if short and not facts.parent and not manifest.shops:  # the cautions count those
            yield f"{short:,} of {counted(short + statuses['complete'], 'menu')} were not read whole."
    elif (unchecked := manifest.collected_counts.stores_imported) and facts.stores_with_listings:
        yield f"For {counted(unchecked, 'store')}, the files do not say whether the menu is whole."
    if facts.pages_unread:
        yield (
            f"Product pages that were not read: {facts.pages_unread:,}. Their products may lack a description, and so "
            "a flavor or a claim."
        )


def _of_rows(facts: Facts) -> Iterator[str]:
    products = facts.products
    if not products.rows:
        yield "The run has no listings."
        return
    if not facts.stores_with_listings:
        yield "No listing names a store, so there are no figures by store and no intervals."
    elif products.set_apart:
        yield (
            f"{share(products.set_apart / (products.rows - products.accessories))} of the analysed listings "
            f"({products.set_apart:,}) name no store. They are kept out of the stores' figures, and have their own."
        )
    elif (most := max(products.listings_at.values())) > products.rows / 2 and facts.stores_with_listings > 1:
        yield f"One store has {share(most / products.rows)} of the listings, and weighs on every figure."
    if not facts.is_dated:
        yield "The files do not say when the menus were collected."
    if len(facts.states) > 1:
        yield f"The figures take {len(facts.states):,} states together, unless one is chosen."
    elif not facts.states and facts.has_premises:
        doses = ", and no dose limit is applied" * ("cannabis" in products.main_sectors)
        yield f"No listing has a state, so the figures may mix several markets{doses}."
    stated = [currency for currency, _ in products.currencies.most_common() if currency]
    if len(stated) > 1:
        yield f"Prices are in {listed(stated)}, which are never converted or pooled."
    if unstated := products.currencies[None]:
        which = f"{unstated:,} of {products.currencies.total():,} prices have" if stated else "The prices have"
        pooled = "kept apart by the stores' country" if products.countries.are_apart else "taken to share one"
        yield f"{which} no stated currency. They are shown without a sign, and {pooled}."
