"""`leafly coverage`"""

from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

import typer

from leafly_crawler.cli.option_groups import pairs_of
from leafly_crawler.prose import first_of
from leafly_crawler.provenance import cautions
from leafly_crawler.schema.coverage import Outcome
from leafly_crawler.storage.manifest import CoverageRecord
from leafly_crawler.storage.run import Run
from leafly_crawler.study.coverage.licences import Choices
from leafly_crawler.study.coverage.shares import measure_coverage
from leafly_crawler.study.statements import in_states, out_of_date

COUNTIES_SHOWN = 15
UNMATCHED_SHOWN = 5

Row = dict[str, Any]
Values = list[str] | None


def command(
    folder: Annotated[Path, typer.Argument(metavar="RUN", help="A processed run's folder.")],
    licences: Annotated[Path, typer.Option("--licences", "--licenses", help="The state's list of licences, a table.")],
    column: Annotated[Values, typer.Option(help="Map one of our columns to the list's header, as name=DBA.")] = None,
    active: Annotated[Values, typer.Option(help="A status that counts as active. Repeat it for each.")] = None,
    kind: Annotated[Values, typer.Option(help="A kind of licence that counts as a store. Repeat it for each.")] = None,
    state: Annotated[str | None, typer.Option(help="The list's state, where it does not say.")] = None,
    as_of: Annotated[
        datetime | None, typer.Option(formats=["%Y-%m-%d"], help="Leave out licences that expired before this day.")
    ] = None,
    encoding: Annotated[str, typer.Option(help="Encoding of a text file, such as cp1252.")] = "utf-8",
    sheet: Annotated[str | None, typer.Option(help="The sheet of a workbook to read.")] = None,
) -> None:
    """Match a run's stores to a state's licence list, and give the share of active licences that it holds."""
    run = Run(folder)
    headers = pairs_of(column, "--column", "the list's header, such as name=DBA", "Give one header for it.")
    choices = Choices(headers, active or (), kind or (), state, as_of and as_of.date(), encoding, sheet)
    record, rows, counties = measure_coverage(run, licences, choices)
    for part in _how_read(record), _shares(record), _counties(counties), _unmatched(rows):
        lines = ["".join(filter(str.isprintable, line)) for line in part]  # names come from other people
        if lines:
            print(*lines, "", sep="\n")
    wrote = f"Wrote {' and '.join(str(run.tables / f'{name}.parquet') for name in record.tables)}"
    print(*cautions(run.read_manifest()), wrote, *out_of_date(run), sep="\n")


def _how_read(record: CoverageRecord) -> Iterator[str]:
    read = ", ".join(f"{header} as {name}" for name, header in record.columns.items())
    sheet = f", sheet {record.sheet}" if record.sheet else ""
    yield f"{record.licences_file}{sheet}: {record.rows:,} rows. Read {read}."
    if record.counted:
        yield f"Counted: {'; '.join(f'{name} {first_of(values, 10)}' for name, values in record.counted.items())}."
    reasons = record.left_out | {"repeated": record.licences_repeated}
    left_out = [f"{reason} ({n:,})" for reason, n in reasons.items() if n]
    if left_out:
        yield f"Left out: {first_of(left_out, 10)}."
    yield from (f"Note: {note}" for note in record.notes)


def _shares(record: CoverageRecord) -> Iterator[str]:
    licences, matched, stores = record.licences, record.licences_matched, record.stores
    of_state = in_states(record)
    yield (
        f"Coverage: {'at least ' if record.is_lower_bound else ''}{matched:,} of {licences:,} active store "
        f"licences{of_state} ({record.share:.1%}) are in the run."
    )
    if (with_listings := record.licences_with_listings) != matched:
        yield f"With listings: {with_listings:,} ({with_listings / licences:.1%}). The other stores have no menu here."
    if (premises := record.premises) != licences:
        yield (
            f"Premises: {record.premises_matched:,} of {premises:,} ({record.premises_matched / premises:.1%}), "
            "as some shops hold several licences."
        )
    yield f"Stores: {record.stores_matched:,} of the run's {stores:,}{of_state} are matched to a licence."
    if elsewhere := record.stores_in_other_states:
        yield f"Stores in other states, which were left aside: {elsewhere:,}."
    if record.matched_by:
        yield f"Matched by: {', '.join(f'{evidence} ({n:,})' for evidence, n in record.matched_by.items())}."
    yield from (f"Caution: {caution}" for caution in record.cautions)


def _counties(counties: list[Row]) -> Iterator[str]:
    if counties:
        yield f"{'county':<28} {'licences':>8} {'matched':>8} {'share':>7}"
    for row in sorted(counties, key=lambda row: -row["licences"])[:COUNTIES_SHOWN]:
        county = (row["county"] or "(not given)")[:28]
        yield f"{county:<28} {row['licences']:>8,} {row['licences_matched']:>8,} {row['share']:>7.1%}"
    if len(counties) > COUNTIES_SHOWN:
        yield f"and {len(counties) - COUNTIES_SHOWN:,} more"


def _unmatched(rows: list[Row]) -> Iterator[str]:
    left = [row for row in rows if row["outcome"] == Outcome.NOT_MATCHED]
    for side, key in (("licence", "licence_row"), ("store", "dispensary_id")):
        ours = [row for row in left if key in row]
        if ours:
            yield f"{side.capitalize()}s not matched: {len(ours):,}"
        for row in ours[:UNMATCHED_SHOWN]:
            name = row[f"{side}_name"] or row.get("licence_legal_name") or row.get("licence_number")
            yield "  " + ", ".join(filter(None, [name, row[f"{side}_address"], row[f"{side}_city"]]))[:110]
        if len(ours) > UNMATCHED_SHOWN:
            yield f"  and {len(ours) - UNMATCHED_SHOWN:,} more"
    if any("dispensary_id" in row for row in left):
        yield "A store that is not matched may well hold a licence: it may have moved, or be newer than the list."
