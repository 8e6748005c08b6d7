"""Where a run's data came from and how far to trust it, in words."""

from collections.abc import Iterator
from datetime import datetime
from pathlib import PurePath
from urllib.parse import urlsplit

from leafly_crawler.schema.places import STATE_NAMES, state_code
from leafly_crawler.storage.run import Manifest

_STATUSES = {
    "partial": "some stores or items are missing",
    "listed": "the stores were listed, but their menus were not read",
    "blocked": "the site refused the crawler before it had finished",
    "drifted": "the site's pages were not as the parsers expect",
}


def is_shop_crawl(manifest: Manifest) -> bool:
    return (manifest.get("scope") or {}).get("plan") == "shops" or bool(manifest.get("options", {}).get("shops"))


def source_of(manifest: Manifest) -> str:
    """The names of the imported files, or the place that was crawled."""
    options = manifest.get("options", {})
    if manifest.get("kind") == "import":
        names = [PurePath(file).name or file for file in options.get("files", [])]
        return ", ".join(names) if len(names) <= 3 else f"{names[0]} and {len(names) - 1} more files"
    if is_shop_crawl(manifest):
        shops = [shop for shop in manifest.get("shops") or [] if shop["menu_status"] != "gone"]
        hosts = [shop["dispensary_id"].partition(":")[2] for shop in shops]
        return f"{len(hosts):,} online shops" if len(hosts) > 3 else ", ".join(hosts) or "online shops"
    state = STATE_NAMES.get(state_code(options.get("state") or "") or "")
    city = (options.get("city") or "").replace("-", " ").title()
    return ", ".join(filter(None, [city, state])) or "a list of stores"


def site_of(manifest: Manifest) -> str:
    if manifest.get("synthetic"):
        return "the synthetic practice site"
    if is_shop_crawl(manifest):
        return "the shops' own sites"
    return str(urlsplit(manifest.get("options", {}).get("base_url") or "").hostname or "the site")


def date_of(manifest: Manifest) -> str:
    """When the data are from, as a phrase such as "crawled on 3 May 2026". A day of import is called that."""
    if manifest.get("kind") != "import":
        return _dated("crawled", manifest.get("started_at"), manifest.get("finished_at"))
    if not manifest.get("collected_from"):
        return _dated("imported", manifest.get("started_at"), manifest.get("finished_at"))
    collected = _dated("collected", manifest["collected_from"], manifest.get("collected_to"))
    if not (undated := manifest.get("counts", {}).get("rows_undated")):
        return collected
    rows = manifest["counts"]["rows_fetched"] - manifest["counts"]["rows_rejected"]
    return f"{collected} for {rows - undated:,} of {rows:,} rows, and on unknown dates for the rest"


def _dated(verb: str, *stamps: str | None) -> str:
    days = list(dict.fromkeys(f"{time.day} {time:%B %Y}" for time in map(datetime.fromisoformat, filter(None, stamps))))
    return f"{verb} from {days[0]} to {days[1]}" if len(days) == 2 else " on ".join([verb, *days])


def notes(manifest: Manifest) -> list[str]:
    """The run's warnings, without the folders of the user's own machine."""
    warnings: list[str] = manifest.get("warnings", [])
    for file in manifest.get("options", {}).get("files", []):
        if name := PurePath(file).name:
            warnings = [warning.replace(file, name) for warning in warnings]
    return warnings


def cautions(manifest: Manifest) -> list[str]:
    """What a reader must know before using any number from the run."""
    found = []
    if manifest.get("synthetic"):
        found.append("SYNTHETIC: these data come from the practice site and describe no real market.")
    if subset := manifest.get("subset"):
        found.append(f"A subset: {subset['rows_kept']:,} of the {subset['rows_in']:,} rows of {subset['parent']}.")
    if (status := manifest.get("status")) != "complete":
        found.append(f"This run is {status}: {_STATUSES.get(str(status), 'it has not finished')}.")
    if manifest.get("kind") == "import":
        found += _gaps(manifest)
    shops = [shop["menu_status"] for shop in manifest.get("shops") or [] if shop["menu_status"] != "gone"]
    if short := len(shops) - shops.count("complete"):
        found.append(f"Shops whose catalogue was not read whole: {short:,} of {len(shops):,}.")
    process = manifest.get("process", {})
    fetched, processed = manifest.get("counts", {}).get("rows_fetched"), process.get("rows_in")
    if None not in (fetched, processed) and fetched != processed:
        found.append(f"The tables were made from {processed:,} rows and the run now has {fetched:,}. Process it again.")
    elif (earlier := process.get("source_status", status)) != status:
        found.append(f"The tables were made while the run was {earlier}. Process it again.")
    return found


def collected_counts(manifest: Manifest) -> dict[str, int]:
    """The counts of what was collected. A subset's own call a menu incomplete when it has merely lost rows."""
    parent = (manifest.get("subset") or {}).get("parent_records") or {}
    return dict(parent.get("counts") or manifest.get("counts", {}))


def scope_limits(manifest: Manifest) -> list[str]:
    """How a crawl falls short of its place. Its status does not say, since that speaks only of the stores in scope."""
    scope, found = manifest.get("scope") or manifest.get("options", {}), []
    if most := scope.get("max_stores"):
        stores = "one store" if most == 1 else f"{most:,} stores"
        found.append(f"The crawl was limited to {stores}, not chosen at random, so it may not be the whole market.")
    if shard := scope.get("shard"):
        found.append(f"This is shard {shard.replace('/', ' of ')} of a crawl, and holds only that share of the stores.")
    if scope.get("queue") and not manifest.get("merged"):
        found.append("This is one worker's share of a crawl, and holds only the stores that it took.")
    if scope.get("stores") or is_shop_crawl(manifest):
        found.append("The stores are those of the researcher's own list.")
    if manifest.get("listing_complete") is False:
        found.append("The list of stores was not read in full.")
    return found


def _gaps(manifest: Manifest) -> Iterator[str]:
    """An import is complete when its files have been read, however little of each menu they hold."""
    counts = collected_counts(manifest)
    if incomplete := counts.get("stores_incomplete"):
        menus = incomplete + counts.get("stores_whole", 0) + counts.get("stores_imported", 0)
        yield (
            f"Incomplete menus: {incomplete:,} of {menus:,}. The files hold only part of each, such as its first page, "
            "which is not a random sample of its products."
        )
    if lost := sum(file["outcome"] in ("refused", "partly_read") for file in manifest.get("inputs", [])):
        yield f"Files that could not be read, or only in part: {lost:,}. manifest.json names them, under inputs."
