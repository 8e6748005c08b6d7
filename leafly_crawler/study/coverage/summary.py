"""What `leafly coverage` prints."""

from collections.abc import Iterator

from leafly_crawler.schema.coverage import Outcome
from leafly_crawler.storage.manifest import CoverageRecord
from leafly_crawler.study.coverage.comparison import Coverage
from leafly_crawler.study.coverage.outcomes import Row

COUNTIES_SHOWN = 15
UNMATCHED_SHOWN = 5


def summary_lines(record: CoverageRecord, coverage: Coverage) -> Iterator[str]:
    for part in (_reading(record), _shares(record), _counties(coverage.counties), _unmatched(coverage.rows)):
        if lines := list(part):
            yield from ("".join(filter(str.isprintable, line)) for line in lines)  # names come from other people
            yield ""


def _reading(record: CoverageRecord) -> Iterator[str]:
    read = ", ".join(f"{header} as {name}" for name, header in record.columns.items())
    sheet = f", sheet {record.sheet}" if record.sheet else ""
    yield f"{record.licences_file}{sheet}: {record.rows:,} rows. Read {read}."
    if record.counted:
        yield f"Counted: {'; '.join(f'{name} {_some(values)}' for name, values in record.counted.items())}."
    left_out = record.left_out | ({"repeated": n} if (n := record.licences_repeated) else {})
    if left_out:
        yield f"Left out: {_some([f'{reason} ({n:,})' for reason, n in left_out.items()])}."
    yield from (f"Note: {note}" for note in record.notes)


def _shares(record: CoverageRecord) -> Iterator[str]:
    licences, matched, stores = record.licences, record.licences_matched, record.stores
    of_state = f" in {', '.join(record.states)}" if record.states else ""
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
        if ours := [row for row in left if key in row]:
            yield f"{side.capitalize()}s not matched: {len(ours):,}"
        for row in ours[:UNMATCHED_SHOWN]:
            name = row[f"{side}_name"] or row.get("licence_legal_name") or row.get("licence_number")
            yield "  " + ", ".join(filter(None, [name, row[f"{side}_address"], row[f"{side}_city"]]))[:110]
        if len(ours) > UNMATCHED_SHOWN:
            yield f"  and {len(ours) - UNMATCHED_SHOWN:,} more"
    if any("dispensary_id" in row for row in left):
        yield "A store that is not matched may well hold a licence: it may have moved, or be newer than the list."


def _some(texts: list[str]) -> str:
    return ", ".join(texts[:10]) + (f" and {len(texts) - 10:,} more" if len(texts) > 10 else "")
