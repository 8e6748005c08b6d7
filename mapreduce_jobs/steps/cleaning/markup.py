"""Drop HTML from a text, and keep words that only look like it: "Gelato <S>", "pick a <style>", "<0.3% THC"."""

import re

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


def without_markup(text: str) -> str:
    text = _HIDDEN.sub(_unless_only_words, text)
    closed, link = {name.lower() for name in _CLOSING.findall(text)}, ""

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
