"""`leafly validate --out`: a workbook for each coder, with none of the rules' answers."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from leafly_crawler.errors import InputError
from leafly_crawler.schema.columns import YES_NO
from leafly_crawler.storage.folder import Folder
from leafly_crawler.study.validate.answers import allowed
from leafly_crawler.study.validate.design import Design, draw, keep
from leafly_crawler.study.validate.fields import COLUMNS, ID, SECTOR, Question, coded_names
from leafly_crawler.study.validate.grids import ITEM, read_grids
from leafly_crawler.study.validate.listings import TEXT_COLUMNS, Listings
from leafly_crawler.study.validate.workbook import Blank, Page, filled_columns, shown_text, write_workbook
from mapreduce_jobs.steps.run_sectors import sectors_of

SHEETS = "set of coding sheets"
MOST_CODERS = 50
STRAY_SHARE = 0.01
_ADVICE = (
    "Work alone. Do not look at another coder's sheet, or at the program's results.",
    "Answer from the row's own text, and not from what you know of the brand.",
    "Give every row a form, and then fill the columns that apply to that form. The definitions sheet lists them.",
    "Leave a cell empty, or type none, where the listing does not say or could be read in two ways.",
    "Type ? where you cannot decide. That cell is left out of the scores.",
    "A row with no answer at all counts as not coded. Work from the top, and do not skip the hard rows.",
    "A column with no answer at all counts as not coded too. If you coded it and found nothing, type none in one cell.",
    "Where a row's texts disagree, its variant or size outranks its name, and its name outranks its description.",
    "Legal warnings, and text about the shop's other products, say nothing of this product.",
    "Put semicolons between several answers, as in: fruit; sweet",
    "You may sort whole rows, add columns and save as CSV. Leave the item and listing_id columns as they are.",
)


def coder_names(given: Sequence[str]) -> list[str]:
    """From a number of coders, or their names."""
    names = [name.strip() for each in given or ["2"] for name in each.split(",") if name.strip()]
    if len(names) == 1 and names[0].isdecimal():
        names = [str(number) for number in range(1, min(int(names[0][:9]), MOST_CODERS + 1) + 1)]
    names = [re.sub(r"\W+", "-", name).strip("-")[:60] for name in names]
    if not (0 < len(names) <= MOST_CODERS and all(names)) or len(set(map(str.casefold, names))) < len(names):
        raise InputError(f"--coders takes a number from 1 to {MOST_CODERS}, or different names, such as ana,ben.")
    return names


def write_sheets(
    listings: Listings, n: int, seed: int, coders: list[str], out: Path
) -> tuple[Design, dict[Path, bool]]:
    """Returns the design, and for each coder's sheet whether it was written; one that has been edited is not."""
    design, folder = draw(listings, n, seed), Folder(out, SHEETS)
    with folder.undone_if_empty():
        paths = [out / f"coder-{name}.xlsx" for name in coders]
        folder.refuse_if_in_the_way(*paths)
        earlier = [path for path in folder.written(out) if path.exists() and path.name.startswith("coder-")]
        edited = [path for path in earlier if not folder.is_intact(path)]
        for path in edited:
            _refuse_if_of_another_sample(path, design)
        keep(design, listings.run)
        with folder.scratch() as scratch:
            write_workbook(master := scratch / "master", _pages(listings, design))
            drafts = {path: scratch / path.name for path in paths if path not in edited}
            for draft in drafts.values():
                draft.write_bytes(master.read_bytes())
            folder.install(drafts)
        folder.remove(*set(earlier) - set(paths) - set(edited))
    return design, {path: path not in edited for path in paths}


def _refuse_if_of_another_sample(path: Path, design: Design) -> None:
    items = design.items
    rows = [row for grid in read_grids(path, lambda _: False) for _, row in grid.records() if row[ID]]
    if any(row[ITEM] not in items if row.get(ITEM) else row[ID] not in design.strata for row in rows):
        raise InputError(f"{path} has been filled for another sample, and nothing was changed. Choose another --out.")


def _pages(listings: Listings, design: Design) -> list[Page]:
    sectors, book = sectors_of(listings.manifest.sectors), listings.codebook
    found = listings.find(design.strata, TEXT_COLUMNS)
    texts = [shown_text(listings.uncorrected(found[key])) for key in design.strata]
    rows = [{ITEM: item, ID: key} | text for (item, key), text in zip(design.items.items(), texts, strict=True)]
    names = _asked_names(listings)
    asked = [(sector.name, question) for sector in sectors for question in book.coded(sector) if question.name in names]
    if len(sectors) > 1 and (question := book.question(sectors[0].name, SECTOR)):
        asked.insert(0, ("", question))
    blanks = {name: _blank([each for _, each in asked if each.name == name]) for name in names}
    header = [ITEM, ID, *filled_columns(texts), *blanks, "notes"]
    definitions = [line for sector, question in asked for line in _definition(sector, question)]
    return [
        Page("listings", header, rows, blanks | {"notes": Blank("Your own remarks. They are not scored.")}, 3),
        Page("definitions", ["of", "heading", "applies to", "answer", "definition"][len(sectors) == 1 :], definitions),
        Page("instructions", ["advice"], [{"advice": line} for line in _ADVICE]),
    ]


def _asked_names(listings: Listings) -> list[str]:
    """A few stray listings of another sector do not bring its columns to every row."""
    sectors, rows = sectors_of(listings.manifest.sectors), listings.manifest.sectors
    main = [sector for sector in sectors if rows.get(sector.name, listings.count) >= STRAY_SHARE * listings.count]
    return [name for name in coded_names(sectors) if name == SECTOR or name in coded_names(main)]


def _blank(questions: list[Question]) -> Blank:
    first = questions[0]
    words = list(dict.fromkeys(word for question in questions for word in question.field.choices))
    if COLUMNS[first.name].type == YES_NO:
        words = ["yes", "no"]
    hint = " Or ".join(dict.fromkeys(f"{allowed(question)}." for question in questions))
    forms = [form for question in questions for form in question.forms]
    hint += f" For {', '.join(forms)}." * (0 < len(forms) < 6)
    return Blank(hint[0].upper() + hint[1:], () if first.is_list else words)


def _definition(sector: str, question: Question) -> Iterator[dict[str, str]]:
    yield {
        "of": sector,
        "heading": question.name,
        "applies to": ", ".join(question.forms) or "every row",
        "answer": f"{'any' if question.is_list else 'one'} of these:" if question.field.choices else allowed(question),
        "definition": question.field.definition,
    }
    yield from ({"answer": word, "definition": meaning} for word, meaning in question.field.choices.items())
