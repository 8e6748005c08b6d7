"""Turn text as menus serve it into plain text."""

import html
import re
import unicodedata

import pyarrow as pa
import pyarrow.compute as pc

from leafly_crawler.schema.arrays import distinct

# html.unescape alone also reads entities without a semicolon, which turns "&copy=1" in a URL into a sign.
_ENTITY = re.compile(r"&(?:amp;)*(#\d{1,7};|#[xX][0-9a-fA-F]{1,6};|[a-zA-Z][a-zA-Z0-9]{1,31};)")
# Most texts that are not ASCII have only quotes, dashes and signs. Mojibake has a byte that opens a UTF-8 character, or
# one of Latin-1's control codes, and ftfy is slow to rule it out.
_MAY_BE_MOJIBAKE = re.compile("[\x80-\x9f\xc2-\xf4]")
# What is left of a misread no-break space once something has trimmed it. It stops ftfy's repair of the rest.
_HALF_A_SPACE = re.compile(r"\xc2(?=[ \t\r\n<&]|$)")
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f\xad\u200b\u200c\u200e\u200f\u2060\ufeff]")
# Putting combining marks in order takes quadratic time, and no script stacks this many on a letter.
_MOST_MARKS = 30
_RUN_OF_SIGNS = re.compile(rf"[^\w\s\x00-\x7f]{{{_MOST_MARKS + 1},}}")
# RE2 syntax: text without any of this is already plain, and Python need not look at it.
_NEEDS_REPAIR = r"[^\n -;=-~‘’“”–—•…™®°×éñ]|&#?\w+;|[ \n]{2}|^[ \n]|[ \n]$|^$"


def plain_text(text: str, *, one_line: bool = False) -> str | None:
    """Repair encoding, drop markup and tidy spaces. Blocks become lines; a blank becomes null."""
    if not text.isascii() and _MAY_BE_MOJIBAKE.search(text):
        text = _without_mojibake(text)
    if "<" in text:
        text = _without_markup(text)
    if "&" in text:  # after the tags have gone, as "&lt;0.3%" is not markup
        text = _ENTITY.sub(lambda entity: html.unescape("&" + entity[1]), text)
        if "<" in text:  # markup that was escaped once too often
            text = _without_markup(text)
    if not text.isprintable():
        text = _INVISIBLE.sub("", text)
    if not text.isascii():
        text = unicodedata.normalize("NFC", _RUN_OF_SIGNS.sub(_with_few_marks, text))
    lines = [text] if one_line else text.splitlines()
    return "\n".join(filter(None, [" ".join(line.split()) for line in lines])) or None


def plain_column(column: pa.ChunkedArray, *, one_line: bool = True) -> pa.Array:
    values, positions = distinct(column)
    needs_repair = rf"{_NEEDS_REPAIR}|\n" if one_line else _NEEDS_REPAIR
    dirty = pc.fill_null(pc.match_substring_regex(values, needs_repair), False)
    repaired = [plain_text(text, one_line=one_line) for text in values.filter(dirty).to_pylist()]
    return pc.replace_with_mask(values, dirty, pa.array(repaired, pa.string())).take(positions)


def _without_mojibake(text: str) -> str:
    from ftfy import fix_encoding  # slow to load, and most commands never need it

    return fix_encoding(_HALF_A_SPACE.sub(" ", text)).replace("â„¢", "™")  # ftfy leaves this one after a letter


def _with_few_marks(run: re.Match[str]) -> str:
    beyond = (sign for sign in run[0][_MOST_MARKS:] if not unicodedata.category(sign).startswith("M"))
    return run[0][:_MOST_MARKS] + "".join(beyond)


# HTML

_BLOCKS = "p|div|br|hr|li|ul|ol|dl|dd|dt|tr|table|h[1-6]|blockquote|section|article|header|footer|pre"
_INLINE = (
    "a|abbr|b|big|body|button|center|code|col|colgroup|del|em|figcaption|figure|font|head|html|i|iframe|img|input|ins|"
    "label|link|mark|meta|o:p|s|script|small|span|strike|strong|style|sub|sup|svg|tbody|td|tfoot|th|thead|title|u|wbr"
)
_TAG = re.compile(rf"<(/?)(?:({_BLOCKS})|({_INLINE}))(\s[^<>]*|/)?>", re.IGNORECASE)
# These need no closing tag, and are not words.
_STANDS_ALONE = re.compile("p|div|br|hr|li|ul|ol|dd|dt|tr|td|th|h[1-6]|img|wbr|o:p")
_ATTRIBUTES = re.compile(r"\s+(?:[\w:.-]+\s+){0,2}[\w:.-]+\s*=")
_CLOSING = re.compile(r"</([\w:]+)\s*>")
_HIDDEN = re.compile(r"<!--.*?(-->|\Z)|<(script|style)(?:\s[^<>]*)?>.*?(</\2\s*>|\Z)", re.IGNORECASE | re.DOTALL)
_CODE = re.compile(r"[^{]{0,200}\{[^{}]{0,200}[:;]")
_HREF = re.compile(r"""\bhref\s*=\s*["']?(https?://[^\s"'<>]+)""", re.IGNORECASE)


def _without_markup(text: str) -> str:
    """Drop HTML, and keep words that only look like it: "Gelato <S>", "pick a <style>", "<0.3% THC"."""
    text = _HIDDEN.sub(_unless_only_words, text)
    closed = {name.lower() for name in _CLOSING.findall(text)}
    link = ""

    def replace(tag: re.Match[str]) -> str:
        nonlocal link
        if not _is_markup(tag, closed):
            return tag[0]
        if tag[2]:
            return "\n"
        if tag[3] in ("a", "A"):
            # A link's target is kept after its words: it is often the lab certificate.
            target, found = link, _HREF.search(tag[0])
            link = found[1] if found else ""
            if target and not text.endswith(target, 0, tag.start()):
                return f" ({target}) "
        # A space keeps "THC</b><b>3mg" apart, but must not come between a word and its punctuation.
        return "" if text[tag.end() : tag.end() + 1] in ",.;:!?)%'’" else " "

    return _TAG.sub(replace, text)


def _unless_only_words(hidden: re.Match[str]) -> str:
    """A comment, script or style that is never closed hides nothing, unless it is code that was cut short."""
    return " " if hidden[1] or hidden[3] or _CODE.match(hidden[0]) else hidden[0]


def _is_markup(tag: re.Match[str], closed: set[str]) -> bool:
    name, rest = tag[2] or tag[3], tag[4] or ""
    if tag[1] or _ATTRIBUTES.match(rest):
        return True
    words = rest.rstrip("/").split()
    if name.lower() in closed or _STANDS_ALONE.fullmatch(name.lower()):
        return len(words) <= 1  # such as <td nowrap>
    # Left open in a text that has other markup, as when a description was cut short.
    return bool(closed) and not words and name in ("b", "em", "font", "i", "span", "strong", "u")
