"""Running the doctor, printing what it found, and saving the pages for a bug report."""

from datetime import UTC, datetime
from pathlib import Path
from tempfile import mkdtemp

from leafly_crawler.crawl.options import Options
from leafly_crawler.fetch.failures import Stop
from leafly_crawler.sources.pages import is_synthetic
from leafly_crawler.spiders.doctor.findings import Finding
from leafly_crawler.spiders.doctor.spider import DoctorSpider
from leafly_crawler.spiders.launch import TERMS
from leafly_crawler.spiders.polite import run_spider

_ADVICE = {
    "complete": "The pages are built as the parsers expect.",
    "partial": "Not every page could be checked. Mend or report the failure before a full crawl.",
    "drifted": "The site differs from what the parsers expect. Do not crawl yet: report it, with the saved pages.",
    "blocked": "The site refuses this crawler. Do not crawl; ask the site for permission.",
    "interrupted": "The check was not finished.",
}


def examine(options: Options) -> str:
    """Return the status with which a crawl would be likely to end."""
    options.out.mkdir(parents=True, exist_ok=True)
    folder = Path(mkdtemp(prefix=f"{datetime.now(UTC):%Y%m%d-%H%M%S}-", dir=options.out))
    if not options.is_loopback:
        print(TERMS, flush=True)
    spider = run_spider(DoctorSpider, options=options)
    stop = spider.ending
    if not (stop is None or isinstance(stop, Stop)):
        raise stop
    verdicts = {finding.verdict for finding in spider.findings}
    status = (
        stop.status if stop else "drifted" if spider.has_drifted else "partial" if "FAILED" in verdicts else "complete"
    )
    lines = [*map(str, _robots(spider) + spider.findings), "", *spider.estimate]
    if any(is_synthetic(answer.body) for _, answer in spider.answers):
        lines.insert(0, "This is the practice site: all its data is synthetic.")
    lines += [stop.message] if stop and stop.message else []
    lines.append(_ADVICE[status] + " Look at the lines marked odd." * ("odd" in verdicts))
    (folder / "report.txt").write_text("\n".join([*lines, "", *_save_pages(spider, folder), ""]), encoding="utf-8")
    print(*lines, sep="\n")
    print(f"Requests made: {len(spider.answers)}. The pages, which may hold customers' reviews, are in {folder}")
    return status


def _robots(spider: DoctorSpider) -> list[Finding]:
    """A page that robots.txt disallows says so in its own line."""
    statuses = [answer.status for kind, answer in spider.answers if kind == "robots"]
    pace = f"requests go {spider.gate.interval:.2g} s apart"
    if not statuses:
        return []
    if statuses[-1] == 200:
        return [Finding("ok", "robots.txt", f"read; {pace}")]
    if statuses[-1] in (404, 410):
        return [Finding("odd", "robots.txt", f"there is none; {pace}")]
    return [Finding("FAILED", "robots.txt", "it could not be read")]


def _save_pages(spider: DoctorSpider, folder: Path) -> list[str]:
    index = []
    for number, (kind, answer) in enumerate(spider.answers, 1):
        extension = "txt" if kind == "robots" or answer.status <= 0 else "html"
        name = f"{number:02}-{kind.replace(' ', '-')}.{extension}"
        (folder / name).write_bytes(answer.body)
        index.append(f"{name}: {f'HTTP {answer.status}' if answer.status > 0 else 'no answer'} from {answer.url}")
    return index
