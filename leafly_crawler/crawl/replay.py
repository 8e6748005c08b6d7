"""Rebuilding raw/ from the archive: the crawl's own readers, with the archive in place of the site."""

import asyncio
from dataclasses import replace

from leafly_crawler.crawl.committing import keep_store, keep_store_list, validated, without_alias
from leafly_crawler.crawl.entries import StoreEntry
from leafly_crawler.crawl.folder import close_out
from leafly_crawler.crawl.images import ArchivedImages
from leafly_crawler.crawl.items import StoreItem
from leafly_crawler.crawl.leafly.browser_records import ArchivedBrowserPages
from leafly_crawler.crawl.leafly.details import ProductPages, StrainPages, plan_stage, read_detail
from leafly_crawler.crawl.leafly.directory import own_stores, read_listing
from leafly_crawler.crawl.leafly.store_reader import read_menu, read_store_page
from leafly_crawler.crawl.ledger import Ledger, open_ledger
from leafly_crawler.crawl.scope import Scope
from leafly_crawler.crawl.tally import SHOWN_FACTS, verdict
from leafly_crawler.errors import InputError
from leafly_crawler.fetch.failures import Stop
from leafly_crawler.fetch.fetching import Archived
from leafly_crawler.storage.archive import Archive
from leafly_crawler.storage.run import Manifest, Run


def replay(run: Run) -> Manifest:
    """All or nothing: a replay that fails or is killed leaves the run as it was."""
    if run.read_manifest().get("kind") != "crawl":
        raise InputError(f"{run.path} is not a crawl, so it has no archive to replay.")
    with run.locked("crawl"), open_ledger(run) as ledger:
        run.upgrade()
        with ledger.transaction():
            asyncio.run(_rebuild(run, ledger))
        close_out(run, ledger)
    return run.read_manifest()


async def _rebuild(run: Run, ledger: Ledger) -> None:
    manifest, archive = run.read_manifest(), Archive(run)
    if not ledger.fact("scope"):
        ledger.note(**{name: manifest[name] for name in SHOWN_FACTS})
    scope, pages = Scope(**ledger.fact("scope")), Archived(ledger, archive)
    made = max(ledger.request_count(), manifest["counts"]["requests"])
    ledger.forget_pages()
    for tag, answer, place in archive.scan():
        ledger.log_request(tag, answer, place)
    if (kept := ledger.request_count()) < made:
        raise InputError(f"{run.archive} holds only {kept:,} of the crawl's {made:,} requests. Nothing was changed.")

    stop = await _list_stores(ledger, pages, scope)
    if stop and manifest["counts"]["stores_listed"]:
        raise InputError(f"{stop.message} Nothing was changed.")
    for entry in ledger.stores():
        await _read_store(ledger, pages, scope, entry)
    for stage in (
        ProductPages(pages, scope.base_url),
        ArchivedBrowserPages(ledger, archive),
        StrainPages(pages, scope.base_url),
        ArchivedImages(pages, run),
    ):
        if stage.name in manifest["details"] or ledger.request_count(f"{stage.name}/"):
            await plan_stage(
                stage, ledger, ((entry.slug, ledger.menu(entry.slug).listings) for entry in ledger.stores())
            )
        for key, _ in list(ledger.detail_outcomes(stage.name)):
            for reading in ledger.readings(f"{stage.name}/{key}"):
                if detail := ledger.detail(stage.name, key):
                    ledger.save_details(stage.name, [await read_detail(stage, detail, reading)])

    before = ledger.fact("status")
    status, message = (stop.status, stop.message) if stop else verdict(ledger, menus_asked_for=before != "listed")
    # A replay fetches nothing, so a crawl that was stopped still is.
    if status == "drifted" or before not in ("blocked", "interrupted", "failed"):
        ledger.note(status=status, message=message)
    ledger.note(is_settled=False)


async def _list_stores(ledger: Ledger, pages: Archived, scope: Scope) -> Stop | None:
    readings, known = ledger.readings("listing"), ledger.store_list()
    ledger.note(store_list=None)
    stop = None
    for reading in readings:
        try:
            keep_store_list(ledger, scope, await read_listing(pages, scope, reading))
        except Stop as error:
            stop = error
    if known and (not readings or scope.queue):  # it came from a file, or from another worker
        keep_store_list(ledger, scope, known)
    elif scope.stores:
        keep_store_list(ledger, scope, own_stores(scope, []))
    return None if ledger.store_list() else stop


async def _read_store(ledger: Ledger, pages: Archived, scope: Scope, entry: StoreEntry) -> None:
    listed = replace(entry, is_mine=True)
    for reading in ledger.readings(f"store/{entry.slug}"):
        read = await read_store_page(pages, scope.base_url, listed, reading)
        if read.page_read or not entry.page_read:  # the last good one: a kill may have lost an earlier one's row
            entry = without_alias(ledger, read)
            keep_store(ledger, StoreItem(entry))
    for reading in ledger.readings(f"menu/{entry.slug}") if entry.page_read else []:
        keep_store(ledger, validated(await read_menu(pages, scope.base_url, entry, reading)))
