"""What `leafly validate` prints."""

from collections.abc import Iterator

from leafly_crawler.storage.manifest import ValidationRecord
from leafly_crawler.study.validate.record import as_percent


def score_lines(record: ValidationRecord, notes: list[str]) -> Iterator[str]:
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
