"""Write workbooks for people to fill. Every cell is text, so nothing in it is run as a formula or taken for a date."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from io import BytesIO
from math import ceil
from pathlib import Path
from typing import Any, NamedTuple

from xlsxwriter import Workbook

from leafly_crawler.study.validate.listings import Listing

LONGEST_CELL = 32_000
_WIDTHS = {
    "name": 34,
    "description": 80,
    "listing_id": 12,
    "definition": 90,
    "advice": 130,
    "applies to": 30,
    "coded_values": 30,
}


class Blank(NamedTuple):
    """A column to fill."""

    hint: str
    choices: Sequence[str] = ()


class Page(NamedTuple):
    title: str
    header: Sequence[str]
    rows: Sequence[Mapping[str, str]]
    blanks: Mapping[str, Blank] = {}
    frozen: int = 0  # columns


def shown_text(listing: Listing) -> dict[str, str]:
    """What the source says of a listing. None of it is the rules' work."""

    def figure(name: str) -> str:
        return "" if listing[name] is None else f"{listing[name]:.10g} {listing[f'{name}_unit'] or ''}".strip()

    about = "[About the brand, not this product] " * (listing["description_origin"] == "brand_blurb")
    texts = {name: listing[name] for name in ("name", "variant", "brand")} | {
        "category": " / ".join(filter(None, (listing["source_category"], listing["subcategory"]))),
        "size": listing["size"] or figure("quantity"),
        "potency_fields": "; ".join(f"{n.upper()} {figure(n)}" for n in ("thc", "thca", "cbd") if figure(n)),
        "description": listing["description"] and about + listing["description"],
    }
    return {name: text or "" for name, text in texts.items()}


def filled_columns(rows: Sequence[Mapping[str, str]]) -> list[str]:
    return [name for name in (rows[0] if rows else ()) if any(row[name] for row in rows)]


def write_workbook(path: Path, pages: Sequence[Page]) -> None:
    content = BytesIO()  # XlsxWriter would turn a full disk into an error of its own
    with Workbook(content, {"in_memory": True}) as book:
        book.set_properties({"created": datetime(2000, 1, 1)})  # so that the same sample gives the same bytes
        text = {"num_format": "@", "text_wrap": True, "valign": "top"}
        plain, heading = book.add_format(text), book.add_format(text | {"bold": True, "bottom": 1})
        to_fill = book.add_format(text | {"bg_color": "#FFF9E5", "border": 1, "border_color": "#D9D9D9"})
        for page in pages:
            sheet = book.add_worksheet(page.title)
            widths = [_WIDTHS.get(name, max(13, len(name) + 3)) for name in page.header]
            for at, name in enumerate(page.header):
                sheet.set_column(at, at, widths[at])
                sheet.write_string(0, at, name, heading)
                if blank := page.blanks.get(name):
                    sheet.data_validation(1, at, max(1, len(page.rows)), at, _prompt(name, blank))
            for number, row in enumerate(page.rows, 1):
                cells = [_fitting(row.get(name, "")) for name in page.header]
                for at, (name, cell) in enumerate(zip(page.header, cells, strict=True)):
                    write = sheet.write_string if cell else sheet.write_blank
                    write(number, at, cell, to_fill if name in page.blanks else plain)
                sheet.set_row(number, min(409, 15 * max(map(_lines, cells, widths))))
            sheet.freeze_panes(1, page.frozen)
            sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
    path.write_bytes(content.getvalue())


def _prompt(name: str, blank: Blank) -> dict[str, Any]:
    prompt = {"input_title": name[:32], "input_message": blank.hint[:255], "show_error": False}
    return prompt | ({"validate": "list", "source": list(blank.choices)} if blank.choices else {"validate": "any"})


def _fitting(text: str) -> str:
    if len(text) > LONGEST_CELL:
        return text[:LONGEST_CELL] + " [cut here, at the limit of a cell]"
    return f" {text}" if text.startswith("<r>") else text  # XlsxWriter would copy it into the file as markup


def _lines(text: str, width: int) -> int:
    return sum(max(1, ceil(len(line) / width)) for line in text.split("\n"))
