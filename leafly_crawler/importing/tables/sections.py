"""Rows of one cell: a heading such as FLOWER, which says something of the rows below it, or a note."""

import re

from leafly_crawler.importing.tables.vocabulary import is_category, is_strain_type

HEADED = ("category", "strain_type", "dispensary_name")

_LABELLED = re.compile(r"(store|dispensary|shop|retailer|category)(?: name)?\s?:\s*(\S.*)", re.I | re.S)
_NOTE = re.compile(
    r"(?:\w+ )?(?:exported|generated|printed|downloaded|updated|prepared|created|retrieved)\b\W+(?:on|by|at|from|\d)|"
    r"(?:sources?|notes?|disclaimer|warning)\s?:|page \d|(?:all )?prices? (?:are|in|ex|subject|may|do)|end of |"
    r"[*©#†]|copyright|\(?\d[\d,]* (?:rows?|records?|items?|products?|results?)\b|[-=_\s]+$",
    re.I,
)


class Sections:
    """The headings that are in force at some row of a sheet."""

    def __init__(self) -> None:
        self.values: dict[str, str | None] = dict.fromkeys(HEADED)
        self._heading = ""

    def take_title(self, cells: list[str]) -> None:
        """A row above the header counts only where it plainly is a heading."""
        if heading := _plain_heading(" ".join(filter(None, map(str.strip, cells)))):
            self._enter(*heading)

    def take(self, text: str, column: str | None, *, stands_out: bool, is_last: bool) -> str | None:
        """Why a row with only this cell is no product; None if it may be one.

        `stands_out`: it is in capitals, or ends in a colon, in a table of full rows whose names do not.
        """
        if heading := _plain_heading(text) or (column in HEADED and not _NOTE.match(text) and (column, text)):
            self._enter(*heading)
        elif _NOTE.match(text) or (is_last and len(text.split()) > 3 and not re.search(r"\d\s?(?:m?g|oz|ml)\b", text)):
            return "the row is a note"
        elif stands_out:
            self._enter("category", text.strip(": "))
        elif self._heading and not self._heading.isupper():  # a heading that we do not know, or a product
            self._enter("category", None)
            return "the row has one cell, and may be a heading"
        else:
            return None
        return "the row is a section heading"

    def _enter(self, column: str | None, value: str | None) -> None:
        self.values[column or "category"] = value
        if column == "category":
            self.values["strain_type"], self._heading = None, value or self._heading
        elif column == "dispensary_name":
            self.values["strain_type"] = self.values["category"] = None


def _plain_heading(text: str) -> tuple[str, str] | None:
    if labelled := _LABELLED.fullmatch(text):
        return "category" if labelled[1].lower() == "category" else "dispensary_name", labelled[2]
    bare = re.sub(r"\s*\(\d+(?: \w+)?\)$", "", text).strip(" :*-=#_")
    if is_category(bare):
        return "category", bare
    return ("strain_type", bare.lower().removesuffix("s")) if is_strain_type(bare) else None


def may_be_heading(text: str) -> bool:
    return bool(_plain_heading(text)) or text.isupper() or text.endswith(":")
