"""The report of a run."""

from leafly_crawler import provenance
from leafly_crawler.publish.report import places, quality
from leafly_crawler.publish.report.directory import count_brands, directory_of
from leafly_crawler.publish.report.facts import Facts, facts_of
from leafly_crawler.publish.report.limits import limits_of
from leafly_crawler.publish.report.methods import inputs_of, methods_of
from leafly_crawler.publish.report.numbers import count, counted
from leafly_crawler.publish.report.parts import Headline, Page
from leafly_crawler.publish.report.sample import Sample
from leafly_crawler.publish.report.views import samples_of, views_of
from leafly_crawler.publish.report.wording import subject_of
from leafly_crawler.storage.manifest import CrawlManifest
from leafly_crawler.storage.run import Run
from leafly_crawler.study.areas.outlines import read_outlines

LISTING = {"listing": "one price option at one store, such as one size or one flavor of a product."}
_PRODUCT = {"product": "a menu item at one store, with all its options. The same item at two stores counts twice."}
_OFFER = {"offer": "one strength or size in which a product is sold, however many flavors it comes in."}


def run_page(run: Run, shareable: bool) -> Page:
    facts = facts_of(run, shareable)
    samples = samples_of(facts.products)
    stores = [places.store_map(facts.stores, read_outlines(run)), places.areas(run), places.coverage(run)]
    checks = [quality.unfinished(facts), quality.accuracy(facts), quality.fill_rates(samples), quality.flags(facts)]
    has_offers = any(measure.is_choice for sector in facts.products.sectors for measure in sector.measures.strengths)
    return Page(
        title=f"{subject_of(facts.products.main_sectors)}: {_scope(facts)}",
        lead=_lead(facts),
        dates=provenance.date_of(facts.manifest) if facts.is_dated else "",
        is_synthetic=facts.manifest.synthetic,
        limits=limits_of(facts),
        counts=_counts(facts, samples),
        views=list(views_of(facts, samples)),
        places=list(filter(None, stores)),
        directory=directory_of(samples, facts.stores),
        flows=quality.flows(facts),
        quality=list(filter(None, checks)),
        notes=quality.notes(facts),
        terms=LISTING | _PRODUCT | (_OFFER if has_offers else {}),
        methods=methods_of(facts),
        inputs=None if isinstance(facts.manifest, CrawlManifest) else inputs_of(facts.manifest.inputs, shareable),
    )


def _scope(facts: Facts) -> str:
    """A place's name alone would claim all its stores."""
    manifest, source = facts.manifest, provenance.source_of(facts.manifest)
    if facts.plan and not facts.plan.has_premises:
        source = counted(facts.stores_with_listings, facts.plan.wording.store)
    elif not facts.is_import and (provenance.scope_limits(manifest) or manifest.status != "complete"):
        source = counted(facts.stores_with_listings, "store") + ("" if source.startswith("a list") else f" in {source}")
    return f"a subset of {source}" if manifest.subset else source


def _lead(facts: Facts) -> str:
    manifest, date = facts.manifest, provenance.date_of(facts.manifest)
    if isinstance(manifest, CrawlManifest):
        return f"Advertised strength, prices and marketing on {provenance.site_of(manifest)}, {date}."
    tables = " and in tables" if facts.products.platforms["table"] else ""
    source = f"on {facts.platforms}{tables}" if facts.platforms else f"in {provenance.source_of(manifest)}"
    return f"Advertised strength, prices and marketing {source}, {date}."


def _counts(facts: Facts, samples: list[Sample]) -> list[Headline]:
    products, accessories = facts.products, facts.products.accessories
    n = sum(len(sample.store_of_product) for sample in samples)
    stores, named = facts.stores_with_listings, len(facts.stores)
    tiles = {
        "listing": (
            products.rows,
            f"{counted(accessories, 'accessory', 'accessories')} among them" * bool(accessories),
        ),
        "product": (n, "not counting accessories" * bool(accessories)),
        "store": (stores, f"with listings, of {named:,}" if named > stores else "with listings"),
        "brand": (count_brands(samples), ""),
    }
    return [
        Headline(count(number), noun + "s" * (number != 1), detail)
        for noun, (number, detail) in tiles.items()
        if number or noun == "listing"
    ]
