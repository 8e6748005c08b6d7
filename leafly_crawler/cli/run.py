"""`leafly run`"""

from inspect import signature
from pathlib import Path
from typing import Annotated

import typer

from leafly_crawler.cli import crawl
from leafly_crawler.cli.importing import Importing
from leafly_crawler.cli.option_groups import Given, switches, taking
from leafly_crawler.cli.processing import Processing
from leafly_crawler.crawl.options import Options
from leafly_crawler.errors import InputError, quoted
from leafly_crawler.storage.manifest import CrawlManifest
from leafly_crawler.storage.run import EXIT_CODES, Run

DEMO: Given = {"state": "nevada", "contact": "demo@example.org", "rate": 200.0}


@taking(crawling=signature(crawl.command), importing=signature(Importing), processing=Processing.options())
def command(
    out: crawl.Out,
    crawling: Given,
    importing: Given,
    processing: Given,
    files: Annotated[
        list[Path] | None, typer.Argument(metavar="[PATH...]", help="Your own files and folders, in place of a crawl.")
    ] = None,
    demo: Annotated[bool, typer.Option("--demo", help="Crawl the practice site, replacing an earlier demo.")] = False,
    week: Annotated[
        int | None, typer.Option(min=1, max=20, help="With --demo: the site in a later week, with some prices changed.")
    ] = None,
) -> None:
    """Crawl (or read your own files), process, and write RUN/report.html."""
    if week and not demo:
        raise InputError("--week moves the practice site on in time, so it needs --demo.")
    jobs = Processing.of(processing)
    run, status = Run(out), "complete"
    if files:
        if crawling or demo:
            raise InputError("Give your own files or the options of a crawl, not both.")
        with run.undone_if_empty(), run.locked("process"), jobs.getting_ready(files):
            Importing(**importing).read(files, run)
            jobs.process(run)
    elif importing:
        raise InputError(f"Only your own files take {switches(importing)}, and none was given.")
    else:
        status = _crawl_demo(run, crawling, week or 1) if demo else crawl.crawl(Options(out, **crawling))
        if status not in ("complete", "partial"):
            print(f"The crawl is {status}, so it was not processed.")
            raise typer.Exit(EXIT_CODES[status])
        print()
        jobs.process(run)

    from leafly_crawler.publish.report.page import write_report

    print(f"Report: {write_report(run)}")
    print(f"Next: open the report in a browser, or run: leafly export {quoted(out)} --format csv")
    raise typer.Exit(EXIT_CODES[status])


def _crawl_demo(run: Run, given: Given, week: int) -> str:
    from leafly_crawler.demo import GeneratedMarket, serve

    if given.keys() & {"state", "base_url", "contact", "shops"}:
        raise InputError("--demo brings its own site, so it takes no --state, --shops, --base-url or --contact.")
    with serve(GeneratedMarket(week=week)) as site:
        options = Options(run.path, base_url=site.url, **(DEMO | given))
        if run.manifest_path.exists():
            earlier = run.read_manifest()
            if not isinstance(earlier, CrawlManifest) or earlier.options.contact != DEMO["contact"]:
                raise InputError(f"{run.path} holds a run that is not a demo. Choose another --out.")
            with run.locked("crawl"), run.locked("process"):
                # The manifest goes last: while it is there, a folder that a kill left half cleared is still a demo.
                run.remove(*sorted(run.written(run.path), key=lambda path: path == run.manifest_path))
        return crawl.crawl(options)
