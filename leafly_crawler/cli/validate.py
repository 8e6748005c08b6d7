"""`leafly validate`"""

from pathlib import Path
from typing import Annotated

import typer

from leafly_crawler.errors import InputError, quoted
from leafly_crawler.provenance import cautions
from leafly_crawler.storage.run import Run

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
    from leafly_crawler.study.validate.listings import Listings
    from leafly_crawler.study.validate.sheets import coder_names, write_sheets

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
    from leafly_crawler.study.validate.scoring import score
    from leafly_crawler.study.validate.summary import score_lines

    record, notes, disagreements = score(run, files, out, encoding)
    print(*score_lines(record, notes), *cautions(run.read_manifest()), sep="\n")
    print(f"Wrote {', '.join(record.tables)} in {run.tables}")
    if older := [str(path) for path in (run.report, run.exports) if path.exists()]:
        print(f"Made before this, and now out of date: {', '.join(older)}")
    if disagreements:
        print(f"Disagreements ({record.disagreements:,}): {disagreements}")
        print("Fill its settled column and add it after --coded. To put the settled values in the run:")
        print(f"  leafly process {quoted(run.path)} --corrections {quoted(disagreements)}")
