"""A crawl's state in words, and what to do next."""

from collections import Counter
from dataclasses import asdict
from pathlib import Path

from leafly_crawler.errors import quoted
from leafly_crawler.storage.manifest import CrawlCounts, CrawlManifest

_STAGE_NOUNS = {"product": "Product pages", "browser": "Browser pages", "strain": "Strain pages", "image": "Images"}
_NEXT = {
    "complete": "leafly process {run}",
    "listed": "scrapy crawl products, with the same arguments, reads the menus.",
    "partial": "run the same crawl command again to retry what is missing, or go on with: leafly process {run}",
    "blocked": "mend the cause or wait some hours, then run the same crawl command again. If the site still refuses, "
    "ask its owner: this crawler does not get round a block.",
    "drifted": "the site has changed. Mend the parser (docs/runbook.md), run leafly replay {run}, then the same crawl "
    "command again.",
    "interrupted": "run the same crawl command again to go on.",
    "failed": "mend the cause, then run the same crawl command again to go on.",
    "running": "wait, or stop it with Ctrl-C. It can be resumed.",
}


def _store_lines(counts: CrawlCounts) -> list[str]:
    return [
        f"Stores: {counts.stores_listed:,} ({counts.stores_with_menu:,} with a menu, "
        f"{counts.stores_without_menu:,} without, {counts.stores_gone:,} gone)",
        f"Menus: {_wholeness(counts)}",
        f"Products: {counts.items_found:,} of the {counts.items_expected:,} that those menus state; "
        f"{counts.rows_fetched:,} price options, {counts.rows_rejected:,} of them rejected",
    ]


def _shop_lines(manifest: CrawlManifest) -> list[str]:
    counts = manifest.counts
    aliases = f"; second addresses of a shop: {counts.stores_gone:,}" if counts.stores_gone else ""
    lines = [
        f"Shops: {counts.stores_with_menu:,} ({_wholeness(counts)}){aliases}",
        f"Products: {counts.items_found:,}; {counts.rows_fetched:,} options, {counts.rows_rejected:,} of them rejected",
    ]
    pages = sum((Counter(shop.pages) for shop in manifest.shops or []), Counter[str]())
    for title, numbers in (("Rows by platform", manifest.platforms), ("Pages of sitemaps", pages)):
        if shown := ", ".join(f"{name} {number:,}" for name, number in numbers.items()):
            lines.append(f"{title}: {shown}")
    return lines


def _wholeness(counts: CrawlCounts) -> str:
    return (
        f"{counts.stores_whole:,} whole, {counts.stores_incomplete:,} incomplete, {counts.stores_failed:,} failed, "
        f"{counts.stores_pending:,} not read yet"
    )


def summary(manifest: CrawlManifest, run: Path, max_problems: int | None = 10) -> str:
    counts, status = manifest.counts, manifest.status
    lines = [f"{run}: {status}. {manifest.message or ''}".rstrip()]
    if manifest.synthetic:
        lines.append("Synthetic data from the practice site: not for research.")
    lines += _store_lines(counts) if manifest.shops is None else _shop_lines(manifest)
    for stage, outcomes in manifest.details.items():
        shown = ", ".join(f"{number:,} {name.replace('_', ' ')}" for name, number in asdict(outcomes).items() if number)
        lines.append(f"{_STAGE_NOUNS[stage]}: {shown}")
    lines.append(f"Requests: {counts.requests:,}")
    lines += [f"Note: {note}" for note in manifest.detail_notes or []]
    lines += [f"Warning: {warning}" for warning in manifest.warnings]
    problems = [p for p in manifest.problems if p.menu_status != "pending" or status == "partial"]
    problems.sort(key=lambda problem: problem.menu_status == "pending")
    lines += [f"  {p.slug}: {p.menu_status}, {p.reason}" for p in problems[:max_problems]]
    if max_problems and len(problems) > max_problems:
        lines.append(f"  and {len(problems) - max_problems:,} more: see leafly status {quoted(run)}")
    advice = _NEXT[status]
    if status == "complete" and (manifest.scope.shard or manifest.scope.queue):
        advice = "this folder is one worker's share. Join all of them with: leafly merge {run} OTHERS... --out MERGED"
    elif status == "partial" and manifest.merged:
        advice = "merge again with every worker's folder, or crawl the rest with --out {run} and no --shard or --queue."
    lines.append(f"Next: {advice.format(run=quoted(run))}")
    # Reasons quote the site, whose text must not steer the terminal.
    return "\n".join("".join(c if c.isprintable() else "?" for c in line) for line in lines)
