"""A cell as a person typed it, as a column's value."""

import re
from enum import Enum
from typing import Any

import pyarrow as pa

from leafly_crawler.schema.columns import COUNT, TEXT, YES_NO
from leafly_crawler.storage.delimited import header_key
from leafly_crawler.study.validate.amounts import Unreadable, read_amount, read_amounts
from leafly_crawler.study.validate.fields import Question
from mapreduce_jobs.sectors.common.found import as_text

NOT_STATED = "none"
# What R, Stata and pandas write for an empty cell. Unlike "none", nobody typed it.
_EMPTY = {"", "NA", ".", "nan", "NaN", "<NA>"}
_NOTHING = {"", "na", "none", "null", "nil", "notstated", "unstated", "notapplicable", "notgiven", "missing", "ns"}
_YES, _NO = {"y", "yes", "true", "t", "1", "1.0", "x", "✓", "✔"}, {"n", "no", "false", "f", "0", "0.0"}


class Silence(Enum):
    EMPTY = "empty"
    UNSURE = "unsure"


def is_empty(text: str) -> bool:
    return text.strip() in _EMPTY


def read_answer(text: str, question: Question) -> Any:
    """The value in the column's own type, or a Silence. Raises Unreadable."""
    plain = text.strip().casefold()
    if is_empty(text):
        return Silence.EMPTY
    if plain in ("?", "unsure") or ("?" in plain and (question.field.choices or question.column.type != TEXT)):
        return Silence.UNSURE
    if question.item_type == YES_NO and plain in _YES | _NO:
        return plain in _YES
    is_of_words = question.is_list and question.item_type == TEXT
    if re.sub(r"[-–—/\[\]._\s]", "", plain) in _NOTHING or (is_of_words and plain in _NO):
        return [] if is_of_words else False if question.item_type == YES_NO else None
    if question.item_type == YES_NO:
        raise Unreadable("is neither yes nor no")
    if question.item_type == TEXT:
        return _words(plain, question) if question.is_list else _word(text.strip(), question)
    text = next((number for word, number in question.field.spellings.items() if _stem(word) == _stem(plain)), text)
    if question.is_list:
        return read_amounts(text, question.column)
    amount = read_amount(text, question.column)
    return int(amount) if question.item_type == COUNT else amount


def as_typed(value: Any) -> str:
    """Text that `read_answer` reads back."""
    if isinstance(value, list | tuple):
        return "; ".join(map(as_typed, value)) or NOT_STATED
    if isinstance(value, bool):
        return "yes" if value else "no"
    # A fourth decimal keeps 1.125 from looking like thousands.
    return NOT_STATED if value is None else re.sub(r"^(\d+\.\d{3})$", r"\g<1>0", as_text(value))


def allowed(question: Question) -> str:
    if question.item_type == YES_NO:
        return "yes or no"
    if question.field.choices:
        return f"{'any' if question.is_list else 'one'} of: {', '.join(question.field.choices)}"
    if pa.types.is_integer(question.item_type):
        return "a whole number"
    return f"{'numbers' if question.is_list else 'a number'}, in {question.column.unit}"


def _word(text: str, question: Question) -> str:
    choices, spellings = question.field.choices, question.field.spellings
    if not choices:
        is_code = question.name in ("currency", "ratio_order")
        return " ".join((text.upper() if is_code else text if question.name == "brand" else text.casefold()).split())
    known = {_stem(spelling): word for spelling, word in (*spellings.items(), *zip(choices, choices, strict=True))}
    if _stem(text) not in known:
        subject = f"has {text!r}, which " * question.is_list
        raise Unreadable(f"{subject}is not among {', '.join(choices)}")
    return known[_stem(text)]


def _words(text: str, question: Question) -> list[str]:
    words = set()
    for part in filter(header_key, re.split(r"[^\w -]+", text)):
        try:
            words.add(_word(part.strip(), question))
        except Unreadable:
            words |= {_word(word, question) for word in re.findall(r"\w+", part) if word != "and"}
    return sorted(words)


def _stem(word: str) -> str:
    """Pre-Rolls and preroll agree, as do Accessories and accessory."""
    return re.sub(r"ies$", "y", header_key(word).replace("flavour", "flavor")).removesuffix("s").removesuffix("e")
