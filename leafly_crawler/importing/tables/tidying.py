"""Cells without what programs put around them: marks for a missing value, ="…", and lists of one."""

import ast
import json
import warnings
from contextlib import suppress
from string import ascii_lowercase

import pyarrow as pa
import pyarrow.compute as pc

from leafly_crawler.importing.tables.grid import STORED
from leafly_crawler.schema.columns import TEXT
from leafly_crawler.storage.cell_text import cell_text
from leafly_crawler.storage.delimited import MISSING

_LONGEST_WRAPPED = 100_000
# Not in a user's own columns, where NA may be a value. Stata's missing values are a point, alone or before a letter.
_ALSO_MISSING = ("NA", "N/A", "n/a", "N/a", "-", "--", "—", "–", "[]", "{}", ".", *(f".{a}" for a in ascii_lowercase))


def tidied(cells: pa.Array, *, is_ours: bool, is_number: bool, is_text_file: bool) -> pa.Array:
    cells = pc.utf8_trim_whitespace(cells)
    if pc.starts_with(cells, '="').true_count:  # how exports keep a spreadsheet from changing a cell
        cells = pc.utf8_trim_whitespace(pc.replace_substring_regex(cells, r'(?s)^="(.*)"$', r"\1"))
    if not is_text_file and pc.ends_with(cells, STORED).true_count:
        cells = pc.replace_substring_regex(cells, rf"(\d){STORED}$", r"\10" if is_number else r"\1")
    marks = ["", *MISSING, *_ALSO_MISSING] if is_ours else ["", *MISSING]
    if (pc.min(pc.binary_length(cells)).as_py() or 0) <= max(map(len, marks)):
        is_missing = pc.is_in(cells, pa.array(marks, TEXT))
        cells = pc.if_else(is_missing, None, cells) if is_missing.true_count else cells
    if is_text_file and pc.starts_with(cells, "'").true_count:  # keeps a spreadsheet from running a cell of our exports
        cells = pc.replace_substring_regex(cells, r"^'('*\s*[=+@-])", r"\1")
    return cells


def unwrapped(cells: pa.Array) -> pa.Array:
    """A list or an object, as JSON or as pandas saves it, is its text or its name."""
    if not (pc.starts_with(cells, "[").true_count or pc.starts_with(cells, "{").true_count):
        return cells
    is_wrapped = pc.match_substring_regex(cells, r"""^(?:\[[\[{'"\d]|\{['"])""").fill_null(False)
    texts = [_text_of(literal(text)) or None for text in cells.filter(is_wrapped).to_pylist()]
    return pc.replace_with_mask(cells, is_wrapped, pa.array(texts, TEXT))


def literal(text: str) -> object:
    """The list or object that the text spells, in JSON or as Python prints it; otherwise the text."""
    if text.startswith(("[", "{")) and len(text) <= _LONGEST_WRAPPED:
        for parse in json.loads, ast.literal_eval:
            with suppress(ValueError, SyntaxError, RecursionError, MemoryError, TypeError), warnings.catch_warnings():
                warnings.simplefilter("ignore")  # about escapes in what is not our source code
                return parse(text)
    return text


def _text_of(value: object) -> str:
    if isinstance(value, list):
        return " ".join(dict.fromkeys(filter(None, map(_text_of, value)))) if _is_wording(value) else cell_text(value)
    if isinstance(value, dict):
        return next((_text_of(value[key]) for key in ("name", "title") if key in value), cell_text(value))
    return cell_text(value).strip()


def _is_wording(items: list[object]) -> bool:
    """Several figures side by side would read as one."""
    return len(items) == 1 or not any(isinstance(item, int | float) for item in items)
