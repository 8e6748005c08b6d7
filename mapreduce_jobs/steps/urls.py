"""Find the links in plain, Markdown or HTML text."""

import re

# Each opens with a literal and looks back from it, which is several times faster than a search that ignores case.
_STARTS = (
    re.compile(rb"://(?i:(?<=(https)://)|(?<=(http)://))"),
    re.compile(rb"\.(?i:(?<=(www)\.))(?<![\w./@-].{4})"),
)
# Up to the next space or tag, and on to the end of the label if this is the target of an HTML link.
_SNIPPET = re.compile(rb"""[^\s<>"]++(?:(?:(?<=')|")[^<>\n]{0,300}+>[^\s<>]++</[aA]>)?""")

# Dashes, curly quotes, arrows, emoji and the like end a link. Letters of any script do not.
_SYMBOLS = r"\x00-\x1f\x7f«»®\u200b-\u2bff\u3000-\u303f\ufe00-\uff20\ufffd\U0001f000-\U0001faff"
_SIGN = rf"""[^\s<>"()\[\]{{}}|\\^`,;&{_SYMBOLS}]"""
_PLAIN = rf"{_SIGN}++|[,;](?!(?i:https?://|www\.))|&(?!(?:nbsp|quot|apos|lt|gt|#0?3[49]|#x27);)"
_URL = re.compile(
    rf"(?i:https?://|(?<![\w./@-])www\.)(?:{_PLAIN}|\((?:{_PLAIN}|\((?:{_PLAIN})*+\))*+\)|\[(?:{_PLAIN})*+\])++",
)
# Where a scraper dropped a tag, the next sentence starts right after the host: www.a.comFounded
_RUN_ON = re.compile(r"((?:https?://)?[\w.-]+?\.(?:com|net|org))[A-Z][\w'-]*+")
_TRAILING = ".,;:!?'*~"
_HOST = re.compile(r"(?i:https?://(?:[^/?#@]*+@)?|(?=www\.\w))(\w[\w-]*+(?:\.[\w-]++)*+|\[[\da-fA-F:]++\])")


def snippets(text: bytes) -> list[bytes]:
    """The short stretches of a text that hold its links. Equal ones need only be read once."""
    found, end = [], 0
    for start in sorted([hit.start(hit.lastindex or 0) for pattern in _STARTS for hit in pattern.finditer(text)]):
        if start >= end and (snippet := _SNIPPET.match(text, start)):
            found.append(snippet[0])
            end = snippet.end()
    return found


def urls(snippet: bytes) -> list[str]:
    """Each link as written. One whose label repeats its target, as in [www.a.org](https://www.a.org), is one link."""
    text = snippet.decode(errors="replace")
    found: list[str] = []
    end = 0
    for match in _URL.finditer(text):
        url = match[0].replace("&amp;", "&").rstrip(_TRAILING)
        between = text[end : match.start()]
        if run_on := _RUN_ON.fullmatch(url):
            url = run_on[1]
        if not domain(url):
            continue
        repeats = bool(found) and _bare(found[-1]) == _bare(url)
        if repeats and between == "](":
            found[-1] = url
        elif not (repeats and between.endswith(">")):
            found.append(url)
        end = match.end()
    return found


def without_links(text: str) -> str:
    return _URL.sub("|", text) if "://" in text or "www." in text else text


def domain(url: str) -> str | None:
    """The host in lower case, or None where the link has no proper one."""
    host = _HOST.match(url)
    return host[1].lower() if host else None


def _bare(url: str) -> str:
    return url.split("://", 1)[-1].rstrip("/")
