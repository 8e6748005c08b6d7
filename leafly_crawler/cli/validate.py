"""`leafly validate`"""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from leafly_crawler.errors import InputError, quoted
from leafly_crawler.provenance import cautions
from leafly_crawler.storage.manifest import ValidationRecord
from leafly_crawler.storage.run import Run
from leafly_crawler.study.statements import as_percent, out_of_date
from leafly_crawler.study.validation.listings import Listings

DEFAULT_N, DEFAULT_SEED = 400, 1
Paths = list[Path] | None


def command(
    folder: Annotated[Path, typer.Argument(metavar="RUN", help="A processed run's folder.")],
    more: Annotated[Paths, typer.Argument(metavar="[FILE...]", help="The further files after --coded.")] = None,
    n: Annotated[int | None, typer.Option("--n", min=1, max=20_000, help="Listings to sample. Default: 400.")] = None,
    seed: Annotated[int | None, typer.Option(min=0, max=2**32, help="Fixes the sample. Default: 1.")] = None,
    coders: Annotated[list[str] | None, typer.Option(help="How many coders, or names: ana,ben. Default: 2.")] = None,
    out: Annotated[Path | None, typer.Option(help="The folder for the sheets, or for the disagreements.")] = None,
    coded: Annotated[Paths, typer.Option(metavar="FILE...", help="Filled sheets, and settled disagreements.")] = None,
    encoding: Annotated[str, typer.Option(help="Encoding of sheets saved as CSV, such as cp1252.")] = "utf-8",
) -> None:
    """Write a sample for people to code, or measure the rules' accuracy against their filled sheets."""
    run = Run(folder)
    if coded:
        if (n, seed) != (None, None) or coders:
            raise InputError("--n, --seed and --coders draw a sample. With --coded, the run already knows them.")
        _score(run, [*coded, *(more or ())], out, encoding)
    elif more:
        raise InputError(f"{more[0]} was not expected. Put --coded before filled sheets, and commas between coders.")
    elif out:
        _draw(run, n or DEFAULT_N, DEFAULT_SEED if seed is None else seed, coders or [], out)
    else:
        raise InputError("Give --out DIR to write sheets for coders, or --coded FILE... to score the filled ones.")


def _draw(run: Run, n: int, seed: int, coders: list[str], out: Path) -> None:
    from leafly_crawler.study.validation.blank_sheets import coder_names, write_sheets

    listings = Listings(run)
    design, sheets = write_sheets(listings, n, seed, coder_names(coders), out)
    if n >= listings.count:
        print(f"The sheets hold all {listings.count:,} listings of the run.")
    else:
        print(f"Sampled {n:,} of {listings.count:,} listings, in {len(design.sizes)} strata of form, with seed {seed}.")
    for path, is_written in sheets.items():
        print(f"Wrote {path}" if is_written else f"Left {path} as it is, since it has been edited.")
    for line in cautions(listings.manifest):
        print(line)
    print(f"Next, when they are filled: leafly validate {quoted(run.path)} --coded {' '.join(map(quoted, sheets))}")


def _score(run: Run, files: list[Path], out: Path | None, encoding: str) -> None:
    from leafly_crawler.study.validation.scores import score

    record, notes, disagreements = score(run, files, out, encoding)
    print(*_score_lines(record, notes), *cautions(run.read_manifest()), sep="\n")
    print(f"Wrote {', '.join(record.tables)} in {run.tables}", *out_of_date(run), sep="\n")
    if disagreements:
        print(f"Disagreements ({record.disagreements:,}): {disagreements}")
        print("Fill its settled column and add it after --coded. To put the settled values in the run:")
        print(f"  leafly process {quoted(run.path)} --corrections {quoted(disagreements)}")


def _score_lines(record: ValidationRecord, notes: list[str]) -> Iterator[str]:
    coders = ", ".join(f"{who} ({count:,})" for who, count in record.coders.items())
    yield f"Coded: {record.listings:,} of the run's {record.population:,} listings, by {coders}."
    yield from notes
    table = [["field", "values", "precision (95% interval)", "recall (95% interval)", "agreement", "kappa"]]
    for name, row in record.fields.items():
        shares = (row.agreement, ".1%"), (row.kappa, ".2f")
        agreement = ["-" if share is None else format(share, spec) for share, spec in shares]
        table.append(
            [name, f"{row.by_coders:,.0f}", as_percent(row, "precision"), as_percent(row, "recall"), *agreement]
        )
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    yield ""
    yield from ("  ".join(map(str.ljust, cells, widths)).rstrip() for cells in table)
    yield ""
    if not record.listings_coded_twice:
        yield "No listing was coded by two coders, so there is no agreement to measure."
    if record.tied:
        yield f"Answers on which the coders are tied: {record.tied:,}. Until they are settled, each counts equally."
    if corrected := record.corrected_listings:
        yield f"Listings that have corrections: {corrected:,}. The rules' own values were scored."
    yield from record.cautions
