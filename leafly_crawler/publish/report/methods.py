"""The methods paragraphs. What a run cannot say is marked as a gap, for the researcher to fill."""

from collections.abc import Iterator
from importlib.metadata import version
from pathlib import PurePath

from leafly_crawler.publish.report.facts import Facts
from leafly_crawler.publish.report.intervals import FEWEST_STORES
from leafly_crawler.publish.report.numbers import count, counted, listed
from leafly_crawler.publish.report.parts import Figure, Row, Sentence
from leafly_crawler.publish.report.wording import capital, in_words, state_name
from leafly_crawler.storage import provenance
from leafly_crawler.storage.run import Manifest
from leafly_crawler.study.corrections.record import corrections_sentence
from leafly_crawler.study.coverage.record import coverage_sentence, current_coverage
from leafly_crawler.study.validate.record import current_validation, validation_sentence

CHECKSUMS_IN_TEXT = 3
NOT_SALES = (
    "Menus are advertised offers from stores that choose to list. They are not sales, not laboratory results and not "
    "a random sample of stores."
)
SYNTHETIC = "These data are synthetic and describe no real market."
_EXTRACTED = {
    "cannabis": "Total THC is THC + 0.877 × THCA where both are given; otherwise the stated THC is used, whose "
    "basis is usually unknown. Infused and plain products were kept apart, and flower and prerolls above 40% THC "
    "count as infused.",
    "nicotine": "Nicotine strengths stated in percent were converted at 10 mg/mL for each point, and each strength or "
    "size in which a product is offered was counted once.",
}


def gap(text: str) -> Sentence:
    return Sentence(f"[{text}]", True)


def methods_of(facts: Facts) -> list[list[Sentence]]:
    collection = _import(facts) if facts.is_import else _crawl(facts)
    paragraphs = [[*collection, *_exclusions(facts)], [*_analysis(facts)], [*_checks(facts)]]
    return [
        [Sentence(each) if isinstance(each, str) else each for each in paragraph if each] for paragraph in paragraphs
    ]


def _crawl(facts: Facts) -> Iterator[str | Sentence]:
    manifest, options = facts.manifest, facts.manifest.get("options", {})
    is_shops, rate = provenance.is_shop_crawl(manifest), options.get("rate")
    pace = f", with the rate limit at {rate:g} requests a second{' for each host' * is_shops}" if rate else ""
    subject = "The catalogues of" if is_shops else "Dispensary menus for"
    source, date, site = provenance.source_of(manifest), provenance.date_of(manifest), provenance.site_of(manifest)
    yield f"{subject} {source} were {date} (UTC), on {site}{pace}."
    if is_shops and facts.platforms:
        yield f"They were read through {facts.platforms}."
    yield from provenance.scope_limits(manifest)
    n, counts = facts.statuses, provenance.collected_counts(manifest)
    stores, with_menu, whole = len(facts.stores), len(facts.stores) - n["no_menu"] - n["gone"], n["complete"]
    if facts.parent:
        stores, with_menu, whole = (counts.get(f"stores_{name}", 0) for name in ("listed", "with_menu", "whole"))
    if is_shops:
        yield f"Of {counted(with_menu, 'catalogue')}, {whole:,} could be shown to have been read whole."
    else:
        had = f"{with_menu:,} had a menu, and {whole:,} of those were read whole, by the site's own count of items"
        yield f"Of {counted(stores, 'store')} in the crawl, {had}."
    if whole < with_menu:
        yield "Rows that were read from the other menus were kept."
    if pages := (manifest.get("details") or {}).get("product"):
        unread = f"; another {facts.pages_unread:,} were not read" if facts.pages_unread else ""
        yield f"Product pages added details to {counted(pages['filled'], 'product')}{unread}."


def _import(facts: Facts) -> Iterator[str | Sentence]:
    manifest, counts = facts.manifest, provenance.collected_counts(facts.manifest)
    yield f"Listings were read from saved files ({provenance.source_of(manifest)})."
    if facts.platforms:
        yield f"The platforms were {facts.platforms}."
    if tables := facts.products.platforms["table"]:
        which = f"{counted(tables, 'row')} from tables" if facts.platforms else "these rows"
        yield gap(f"The platform of {which} is not recorded. Say where and how they were collected.")
    if manifest.get("collected_from"):
        yield f"The menus were {provenance.date_of(manifest)} (UTC)."
        if undated := manifest.get("counts", {}).get("rows_undated"):
            yield gap(f"Say when the {counted(undated, 'undated row')} were collected.")
    else:
        yield gap("The dates of collection are not recorded. State them when importing, with --set date=YYYY-MM-DD.")
    if facts.states:
        yield f"The stores whose state is known are in {listed(map(state_name, facts.states), 10)}."
    menus = {"whole": "were whole by their own totals", "incomplete": "were incomplete", "imported": "stated no total"}
    if said := [f"{counts[f'stores_{key}']:,} {words}" for key, words in menus.items() if counts.get(f"stores_{key}")]:
        yield f"Of the stores' menus, {listed(said)}."
    yield from checksums(manifest)


def checksums(manifest: Manifest) -> Iterator[str | Sentence]:
    read = [file for file in manifest.get("inputs") or [] if file.get("sha256") and file["outcome"] != "skipped"]
    if not read:
        yield gap("The checksums of the input files are not recorded. Importing them again records them.")
    elif len(read) <= CHECKSUMS_IN_TEXT:
        yield from (f"The SHA-256 checksum of {PurePath(file['file']).name} is {file['sha256']}." for file in read)
    else:
        yield f"The SHA-256 checksums of the {len(read):,} input files are in the table of inputs."


def _exclusions(facts: Facts) -> Iterator[str | Sentence]:
    process, products = facts.parent.get("process") or facts.manifest["process"], facts.products
    yield (
        f"Of {counted(process['rows_in'], 'row')}, we set aside {process['rejected']:,} as unusable or superseded and "
        f"{process['duplicates']:,} as duplicates, leaving {counted(process['rows_out'], 'listing')}."
    )
    if subset := facts.manifest.get("subset"):
        steps = [f"“{step['condition']}” removed {step['rows_removed']:,}" for step in subset["steps"]]
        yield f"Conditions were then applied in turn: {listed(steps, len(steps))}, leaving {subset['rows_kept']:,}."
    if products.accessories:
        yield f"Accessories ({counted(products.accessories, 'listing')}) were left out of the figures."
    if products.set_apart:
        yield f"Listings that name no store ({products.set_apart:,}) were analysed apart."
    if placeholders := facts.manifest["process"].get("flags", {}).get("placeholder_price"):
        yield f"Placeholder prices ({placeholders:,}) were treated as missing."


def _analysis(facts: Facts) -> Iterator[str | Sentence]:
    manifest, process = facts.manifest, facts.parent.get("process") or facts.manifest["process"]
    made_by = process.get("tool_version") or manifest.get("tool_version") or "of unknown version"
    words = f", with the researchers' own word lists {process.get('words_digest') or ''}".rstrip()
    yield (
        "Form, size, strength, flavors and other features were extracted from each listing's fields, name and "
        f"description by fixed rules (leafly-crawler {made_by}, rules version {process.get('rules_version')}"
        f"{words if process.get('words') else ''}), which make some errors."
    )
    yield from filter(None, (_EXTRACTED.get(sector.name) for sector in facts.products.sectors))
    yield "Prices with different currencies, tax bases or markets were never pooled. Statistics are unweighted."
    if facts.stores_with_listings >= FEWEST_STORES:
        yield (
            "The 95% intervals treat stores as independent clusters, with variances from the delete-one-store "
            "jackknife: Wilson's interval at the effective sample size for shares, and Woodruff's for medians. "
            f"They need {FEWEST_STORES} stores, and allow neither for chains nor for errors of extraction."
        )
    else:
        yield f"No intervals are given, because they need at least {FEWEST_STORES} stores."
    if (present := version("leafly-crawler")) != made_by:
        yield f"The figures were computed from the run's listings by leafly-crawler {present}."
    if checksum := manifest["process"].get("tables", {}).get("products"):
        yield f"The SHA-256 checksum of the table of listings is {checksum}."


def _checks(facts: Facts) -> Iterator[str | Sentence]:
    coverage, is_shops = current_coverage(facts.run), provenance.is_shop_crawl(facts.manifest)
    if record := coverage or facts.parent.get("coverage"):
        yield "" if coverage else "Coverage was measured before the subset was taken."
        yield " ".join([coverage_sentence(record), *record["cautions"]])
    elif not is_shops:
        yield gap("Coverage of licensed stores was not measured. The command leafly coverage measures it.")
    validation = current_validation(facts.run)
    if record := validation or facts.parent.get("validation"):
        yield "" if validation else "The rules were validated before the subset was taken."
        yield in_words(validation_sentence(record), articles=False)
    else:
        yield gap("The rules were not validated on these data. The command leafly validate draws a sample for coders.")
    yield in_words(corrections_sentence(facts.manifest) or "", articles=False)
    yield NOT_SALES.replace(" from stores that choose to list", "") if is_shops else NOT_SALES
    if facts.manifest.get("synthetic"):
        yield SYNTHETIC


def inputs_of(manifest: Manifest, shareable: bool) -> Figure | None:
    rows = [
        Row(
            {
                "File": file["file"],
                "Outcome": file["outcome"].replace("_", " "),
                "Detail": "" if shareable else capital(in_words(file.get("detail") or "")),
                "Rows": count(file["rows"]) if file.get("rows") else "",
                "SHA-256": file.get("sha256") or "",
            }
        )
        for file in manifest.get("inputs") or []
    ]
    return Figure("Input files", "", counted(len(rows), "file"), rows, is_reference=True) if rows else None
