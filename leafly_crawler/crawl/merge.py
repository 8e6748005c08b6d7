"""Joining the folders of a crawl's workers or shards into one run."""

import os
import shutil
from contextlib import ExitStack
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from leafly_crawler.crawl.commits import keep_directory, keep_store, without_alias
from leafly_crawler.crawl.details import KEY_COLUMNS
from leafly_crawler.crawl.entries import StoreItem
from leafly_crawler.crawl.folder import close_out
from leafly_crawler.crawl.ledger import Ledger, ledger_path, open_ledger
from leafly_crawler.crawl.options import Scope, shard_of
from leafly_crawler.crawl.plans import plan_of
from leafly_crawler.crawl.status import verdict
from leafly_crawler.errors import InputError
from leafly_crawler.storage.archive import Archive
from leafly_crawler.storage.manifest import CrawlManifest
from leafly_crawler.storage.run import Run

# Shards without a common id are one crawl only if they were begun together.
LONGEST_SPREAD_OF_STARTS = timedelta(hours=1)


def merge(folders: list[Path], out: Path, same_crawl: bool = False) -> CrawlManifest:
    """The result appears whole or not at all, and is an ordinary crawl's folder: it can be resumed or replayed."""
    runs = [Run(folder) for folder in {folder.resolve(): folder for folder in folders}.values()]
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise InputError(f"{out} is not empty, and a run is never overwritten. Give another --out.")
    with ExitStack() as held:
        sources = {}
        for run in runs:
            run.read_manifest()
            if not ledger_path(run).exists():
                raise InputError(f"{run.path} has no {ledger_path(run).name}. Copy the whole of each worker's folder.")
            held.enter_context(run.locked("crawl"))
            sources[run] = held.enter_context(open_ledger(run))
        gaps = _missing_workers(sources, same_crawl)
        beside = out.resolve().parent
        beside.mkdir(parents=True, exist_ok=True)
        draft = Run(Path(held.enter_context(TemporaryDirectory(prefix=".merging-", dir=beside)), "run"))
        with open_ledger(draft) as ledger:
            with ledger.transaction():
                _join(sources, draft, ledger)
                _conclude(sources, ledger, gaps)
            manifest = close_out(draft, ledger)
        draft.path.replace(out)
    return manifest


def _missing_workers(sources: dict[Run, Ledger], same_crawl: bool) -> list[str]:
    """Refuses folders that are not parts of one crawl."""
    scopes = {run: Scope(**ledger.fact("scope")) for run, ledger in sources.items()}
    (first, scope) = next(iter(scopes.items()))
    teams = [ledger.fact("team") for ledger in sources.values()]
    list_option = plan_of(sources[first]).wording.stores
    for run, other in scopes.items():
        if not (other.queue or other.shard):
            raise InputError(f"{run.path} is a crawl of its own, made without --queue or --shard, and not a share.")
        if differences := replace(scope, shard=None).differences(replace(other, shard=None), list_option):
            raise InputError(f"{first.path} and {run.path} are different crawls: {differences}.")
    if scope.queue:
        crawls = {team["crawl"] for team in teams}
        if len(crawls) > 1:
            raise InputError(f"These folders are from different crawls of the queue: {', '.join(sorted(crawls))}.")
        absent = {worker for team in teams for worker in team["workers"]} - {team["worker"] for team in teams}
        return [f"The folder of worker {worker} is missing." for worker in sorted(absent)]
    shards = [shard_of(scope.shard) for scope in scopes.values()]
    if len({of for _, of in shards}) > 1 or len(set(shards)) < len(shards):
        shown = ", ".join(str(scope.shard) for scope in scopes.values())
        raise InputError(f"These folders are from different crawls: their shards are {shown}.")
    if not same_crawl:
        _require_one_crawl(list(sources.values()))
    total = shards[0][1]
    return [f"Shard {number}/{total} is missing." for number in range(1, total + 1) if (number, total) not in shards]


def _require_one_crawl(shards: list[Ledger]) -> None:
    ids = {ledger.fact("options").get("crawl_id") for ledger in shards}
    starts = [datetime.fromisoformat(ledger.fact("started_at")) for ledger in shards]
    if len(ids) > 1:
        why = f"their --crawl-id is {' and '.join(sorted(name or 'not given' for name in ids))}"
    elif not any(ids) and max(starts) - min(starts) > LONGEST_SPREAD_OF_STARTS:
        why = f"they have no --crawl-id, and were begun from {min(starts):%F %H:%M} to {max(starts):%F %H:%M} UTC"
    else:
        return
    raise InputError(f"These shards may be from different crawls: {why}. If they are one, add --same-crawl.")


def _join(sources: dict[Run, Ledger], run: Run, ledger: Ledger) -> None:
    scope = Scope(**next(iter(sources.values())).fact("scope")).whole()
    ledger.note(scope=scope)
    directories = [directory for source in sources.values() if (directory := source.directory())]
    for directory in sorted(directories, key=lambda directory: directory.shortfall is None):  # a whole one stands
        keep_directory(ledger, scope, directory)
    for source_run, source in sources.items():
        for entry in source.stores():
            kept = ledger.store(entry.slug)
            if entry.is_mine and (kept is None or entry.merit >= kept.merit):
                item = without_alias(ledger, StoreItem(entry))  # two shards may each have read one shop
                if item.entry is entry:
                    ledger.save_store(entry, source.menu(entry.slug))
                else:
                    keep_store(ledger, item)
        for stage in KEY_COLUMNS:
            details = (source.detail(stage, key) for key, _ in source.detail_outcomes(stage))
            ledger.save_details(stage, filter(None, details))
        ledger.copy_requests(source)
        Archive(source_run).mend(source.last_archived(), ledger.log_request)
        for path in Archive(source_run).files():
            run.reserve(run.archive / path.name)
            shutil.copyfile(path, run.archive / path.name)
        for path in filter(source_run.is_intact, source_run.written(source_run.path / "images")):
            with run.replacing(run.path / path.relative_to(source_run.path)) as copy:
                shutil.copyfile(path, copy)


def _conclude(sources: dict[Run, Ledger], ledger: Ledger, gaps: list[str]) -> None:
    def facts(name: str) -> list[Any]:
        return [fact for source in sources.values() if (fact := source.fact(name))]

    ledger.note(
        options=facts("options")[0] | {"queue": None, "shard": None},
        synthetic=bool(facts("synthetic")),
        started_at=min(map(str, facts("started_at"))),
        finished_at=max(map(str, facts("finished_at")), default=None),
        detail_notes=list(dict.fromkeys(note for notes in facts("detail_notes") for note in notes)),
        merged={"folders": [os.fspath(run.path) for run in sources], "gaps": gaps},
    )
    status, message = verdict(plan_of(ledger), ledger)
    for source in sources.values():
        if status == "partial" and source.fact("status") in ("blocked", "drifted") and _has_unread(ledger):
            status, message = source.fact("status"), source.fact("message")
    ledger.note(status=status, message=message)


def _has_unread(ledger: Ledger) -> bool:
    return not ledger.directory() or any(entry.store.menu_status == "pending" for entry in ledger.stores())
