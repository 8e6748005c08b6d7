"""Turn text as menus serve it into plain text."""

import html
import re
import unicodedata

import pyarrow as pa
import pyarrow.compute as pc

from leafly_crawler.schema.arrays import distinct
from mapreduce_jobs.steps.cleaning.markup import without_markup

# html.unescape alone also reads entities without a semicolon, which turns "&copy=1" in a URL into a sign.
_ENTITY = re.compile(r"&(?:amp;)*(#\d{1,7};|#[xX][0-9a-fA-F]{1,6};|[a-zA-Z][a-zA-Z0-9]{1,31};)")
# UTF-8 that was read as Latin-1 or Windows-1252 starts with one of these.
_MOJIBAKE = re.compile("[\xc2-\xc5\xe2\xef\xf0][^\x00-\x7f]|[\xc2\xc3](?!\\w)|[\x80-\x9f]")
# What is left of a no-break space in such text once something has trimmed it. It stops the repair of the rest.
_HALF_A_SPACE = re.compile(r"\xc2(?=[ \t\r\n<&]|$)")
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f\xad\u200b\u200c\u200e\u200f\u2060\ufeff]")
# Putting combining marks in order takes quadratic time, and no script stacks this many on a letter.
_MOST_MARKS = 30
_RUN_OF_SIGNS = re.compile(rf"[^\w\s\x00-\x7f]{{{_MOST_MARKS + 1},}}")
# RE2 syntax: text without any of this is already plain, and Python need not look at it.
_NEEDS_REPAIR = r"[^\n -;=-~‘’“”–—•…™®°×éñ]|&#?\w+;|[ \n]{2}|^[ \n]|[ \n]$|^$"


def plain_text(text: str, *, one_line: bool = False) -> str | None:
    """Repair encoding, drop markup and tidy spaces. Blocks become lines; a blank becomes null."""
    if not text.isascii() and _MOJIBAKE.search(text):
        from ftfy import fix_encoding  # slow to load, and most tasks never need it

        text = fix_encoding(_HALF_A_SPACE.sub(" ", text)).replace("â„¢", "™")  # ftfy leaves this one after a letter
    if "<" in text:
        text = without_markup(text)
    if "&" in text:  # after the tags have gone, as "&lt;0.3%" is not markup
        text = _ENTITY.sub(lambda entity: html.unescape("&" + entity[1]), text)
        if "<" in text:  # markup that was escaped once too often
            text = without_markup(text)
    if not text.isprintable():
        text = _INVISIBLE.sub("", text)
    if not text.isascii():
        text = unicodedata.normalize("NFC", _RUN_OF_SIGNS.sub(_with_few_marks, text))
    lines = [text] if one_line else text.splitlines()
    return "\n".join(filter(None, [" ".join(line.split()) for line in lines])) or None


def plain_column(column: pa.ChunkedArray, *, one_line: bool = True) -> pa.Array:
    values, positions = distinct(column)
    dirty = pc.fill_null(pc.match_substring_regex(values, _NEEDS_REPAIR + r"|\n" * one_line), False)
    repaired = [plain_text(text, one_line=one_line) for text in values.filter(dirty).to_pylist()]
    return pc.replace_with_mask(values, dirty, pa.array(repaired, pa.string())).take(positions)


def _with_few_marks(run: re.Match[str]) -> str:
    beyond = (sign for sign in run[0][_MOST_MARKS:] if not unicodedata.category(sign).startswith("M"))
    return run[0][:_MOST_MARKS] + "".join(beyond)
