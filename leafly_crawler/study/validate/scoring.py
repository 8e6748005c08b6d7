"""`leafly validate --coded` from end to end."""

from collections import Counter
from collections.abc import Sequence
from itertools import count
from pathlib import Path

from leafly_crawler.schema.columns import YES_NO
from leafly_crawler.schema.validation import ACCURACY, AGREEMENT, DISAGREEMENTS, VALIDATION_TABLES
from leafly_crawler.storage.folder import Folder, checksum
from leafly_crawler.storage.manifest import FieldScore, NamedFile, Stratum, ValidationRecord, from_json
from leafly_crawler.storage.run import Run
from leafly_crawler.study.validate.coded import Coded, sheet_files
from leafly_crawler.study.validate.comparing import (
    ALL,
    Row,
    accuracy_rows,
    agreement_rows,
    cells_by_field,
    disagreement_rows,
)
from leafly_crawler.study.validate.design import designs_for
from leafly_crawler.study.validate.fields import COLUMNS, ID, coded_names
from leafly_crawler.study.validate.grids import COLUMN, ITEM, SETTLED, read_grids
from leafly_crawler.study.validate.listings import TEXT_COLUMNS, Listings
from leafly_crawler.study.validate.sheets import SHEETS
from leafly_crawler.study.validate.weighting import weigh
from leafly_crawler.study.validate.workbook import Blank, Page, filled_columns, shown_text, write_workbook

_HOW_TO_SETTLE = "Type the right answer, or none if the listing does not say. An empty cell changes nothing."


def score(
    run: Run, given: Sequence[Path], out: Path | None, encoding: str
) -> tuple[ValidationRecord, list[str], Path | None]:
    """Returns the record, notes for the user, and the workbook of disagreements if there are any."""
    run.read_manifest()
    files = sheet_files(given)
    grids = [grid for path in files for grid in read_grids(path, coded_names().__contains__, encoding)]
    records = [record for grid in grids for _, record in grid.records()]
    labels = {record.get(ITEM, "").strip() for record in records}
    folder = Folder(out, SHEETS) if out else run
    with folder.undone_if_empty(), run.locked("process"):
        folder.claim()
        listings = Listings(run)
        designs = designs_for(listings, labels)
        ids = {record[ID] for record in records}
        # Of two samples with the same labels, the one with more of these listings is put last, and wins.
        designs.sort(key=lambda design: len(ids & design.strata.keys()))
        items = {item: key for design in designs for item, key in design.items.items() if item in labels}
        found = listings.find({*ids, *items.values()}, [*TEXT_COLUMNS, *coded_names()])
        coded = Coded(listings.codebook, {key: listings.uncorrected(row) for key, row in found.items()}, items)
        coded.read(grids)
        times_coded = Counter(key for answers in coded.coders.values() for key in answers)
        weighting = weigh({key: found[key] for key in times_coded}, designs, listings.count, bool(items))
        cells = cells_by_field(coded, weighting.strata)
        tables: dict[str, list[Row]] = {ACCURACY.name: [], AGREEMENT.name: [], DISAGREEMENTS.name: []}
        for name, own in cells.items():
            tables[ACCURACY.name] += accuracy_rows(name, own, weighting.strata, weighting.sizes)
            tables[AGREEMENT.name] += agreement_rows(name, own, coded)
            tables[DISAGREEMENTS.name] += disagreement_rows(name, own, COLUMNS[name].type == YES_NO)
        every = [cell for own in cells.values() for cell in own]
        sums = {path: checksum(path) for path in files}
        copies = ["Two of the files are the same in every byte, so their agreement is that of a copy."]
        process = run.processing()
        record = ValidationRecord(
            files=[NamedFile(path.name, known) for path, known in sums.items()],
            coders={who: len(answers.keys() & weighting.strata) for who, answers in coded.coders.items()},
            listings=len(weighting.strata),
            listings_coded_twice=sum(times_coded[key] > 1 for key in weighting.strata),
            population=sum(weighting.sizes.values()),
            seeds=weighting.seeds,
            strata={
                name: Stratum(size, list(weighting.strata.values()).count(name))
                for name, size in weighting.sizes.items()
                if weighting.seeds
            },
            fields={name: _headline(name, tables) for name in cells},
            disagreements=len(tables[DISAGREEMENTS.name]),
            settled=sum(cell.reference != cell.commonest for cell in every),
            tied=sum(len(cell.reference) > 1 for cell in every),
            corrected_listings=len(listings.replaced.keys() & weighting.strata),
            cautions=weighting.cautions + copies * (len(set(sums.values())) < len(sums)),
            rules_version=process.rules_version,
            words_digest=process.words_digest,
            sector_option=process.sector_option,
        )
        run.commit(record, {table.name: table.of_rows(tables[table.name]) for table in VALIDATION_TABLES})
        return record, coded.notes, _write_disagreements(folder, tables[DISAGREEMENTS.name], coded)


def _headline(name: str, tables: dict[str, list[Row]]) -> FieldScore:
    """The field's accuracy, with the agreement of all the coders or else of the pair that shares most listings."""
    accuracy = next(row for row in tables[ACCURACY.name] if row["field"] == name)
    agreements = [row for row in tables[AGREEMENT.name] if row["field"] == name]
    agreement = max(agreements, key=lambda row: (row["coders"] == ALL, row["listings"]), default={})
    return from_json(agreement | accuracy, FieldScore)


def _write_disagreements(folder: Folder, rows: list[Row], coded: Coded) -> Path | None:
    """A list that someone has begun to settle stays where it is, and the new one takes the next name."""
    place = folder.path / "validation" if isinstance(folder, Run) else folder.path
    paths = (place / f"disagreements{f'-{number}' * (number > 1)}.xlsx" for number in count(1))
    path = next(path for path in paths if not path.exists() or folder.is_intact(path))
    if not rows:
        folder.remove(path)
        return None
    rows = sorted(rows, key=lambda row: row[ID])
    texts = [shown_text(coded.listings[row[ID]]) for row in rows]
    lines = [
        text | row | {COLUMN: row["field"], SETTLED: row[SETTLED] or ""} for row, text in zip(rows, texts, strict=True)
    ]
    header = [ID, COLUMN, SETTLED, "coded_values", "rules_value", "kind", *filled_columns(texts)]
    with folder.replacing(path) as draft:
        write_workbook(draft, [Page("disagreements", header, lines, {SETTLED: Blank(_HOW_TO_SETTLE)}, 3)])
    return path
