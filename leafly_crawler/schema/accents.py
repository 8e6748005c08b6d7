"""Letters without their accents, so that two spellings of a word compare equal."""

import re
import unicodedata

_MARKS = re.compile("[\u0300-\u036f]+")


def without_accents(text: str) -> str:
    if text.isascii():
        return text
    # Marks go first too: putting a long run of them in order takes quadratic time.
    return _MARKS.sub("", unicodedata.normalize("NFKD", _MARKS.sub("", text)))
