"""Web addresses, and their one cleaner: a site may write a visitor's session or e-mail address into any link."""

import re
from functools import lru_cache
from hashlib import sha256
from urllib.parse import parse_qsl, unquote, urlencode, urljoin, urlsplit, urlunsplit

from leafly_crawler.sources.reply import host_of

MASK = "-"  # in place of a part of a path that looks like a key

NAMES_A_PRODUCT = re.compile(
    r"(?:id_)?(?:product|prod|item|art|article|goods)s?[-_]?(?:id|no|nr|number|code)?|id|p|pid|sku|slug|handle", re.I
)
_NAMES_A_PLACE = re.compile(
    r"variant|variation_id|page|page_id|type|post_type|route|main_page|controller|(?:store|dispensary)[-_]?(?:id)?",
    re.I,
)
_PLAIN_VALUE = re.compile(r"[\w ./-]{1,100}")
_SESSION_IN_PATH = re.compile(r"/\([A-Z]\([^/]*\)\)(?![^/])|;[^/]*|&[^/&=]*=[^/]*")  # ASP.NET's, and Java's
_BEFORE_A_KEY = re.compile(r"sessions?|sid|tokens?|auth|(?:api[-_]?)?key", re.I)
_SECRET = re.compile(r"\AeyJ|@[\w-]+\.(?!jpe?g|png|webp|gif|avif)[a-z]{2}|(?i:sess|token|sid|key|auth)\w{0,9}[=:]")
_KEY = re.compile(r"[0-9a-f]{8}(?:[-_][0-9a-f]{4}){3}[-_][0-9a-f]{12}|(?=[a-z]{0,23}[0-9])[0-9a-z]{24}", re.I)
_SWITCH = re.compile(r"(?=[a-z][A-Z]|[A-Z]{2}[a-z]|[A-Za-z][0-9]|[0-9][A-Za-z])")
_MEASURE = re.compile(r"(?<![a-z0-9])[0-9x]{1,9}(?:ml|mg|g|oz|vg|pg|mah|ohm|w|mm|pk|k)(?![a-z0-9])", re.I)
_PICTURE = re.compile(r"\.(?:jpe?g|png|webp|gif|avif|svg)\Z", re.I)
_IN_TEXT = re.compile(r"""https?://[^\s"'<>]+|(?:(?<=href=["'])|(?<=src=["']))[^"'<>]+""")
_QUERY_IN_NAME = re.compile(r"\?([^/]*?)((?:\.(?:jsonl?|html?|csv|txt|gz|zip))*)(?![^/])")


def web_address(address: str | None, base: str | None = None) -> str | None:
    """A whole http(s) address, or None."""
    try:
        whole = urljoin(base or "https:", (address or "").strip())
        return whole if address and urlsplit(whole).scheme in ("http", "https") and host_of(whole) else None
    except ValueError:
        return None


def query_of(url: str | None) -> dict[str, str]:
    return dict(parse_qsl((url or "").partition("#")[0].partition("?")[2]))


def page_number(url: str | None) -> int | None:
    page = query_of(url).get("page", "1")
    return int(page) if url and page.isdecimal() and len(page) < 10 else None


@lru_cache(maxsize=1024)  # a product's options share its addresses
def public_address(address: str | None, is_picture: bool = False) -> str | None:
    """The address without a password, a key in its path, a fragment, or any query but what names a product or page.

    A picture is often named by a checksum, so its own name stays. One that cleaning would lose has no address.
    """
    try:
        parts = urlsplit(address or "")
    except ValueError:
        return None
    steps = _SESSION_IN_PATH.sub("", parts.path).split("/")
    kept = [
        MASK if _is_key(step) or (step and _BEFORE_A_KEY.fullmatch(before)) else step
        for before, step in zip(["", *steps], steps, strict=False)
    ]
    query = urlencode([pair for pair in parse_qsl(parts.query.replace("&amp;", "&")) if is_public(*pair)], safe="/")
    if is_picture:
        is_unnamed = parts.query and not query and kept[-1] != MASK and not _PICTURE.search(steps[-1])
        if is_unnamed or kept[:-1] != steps[:-1] or _SECRET.search(unquote(steps[-1])):
            return None
        kept = steps
    return urlunsplit((parts.scheme, parts.netloc.rpartition("@")[2], "/".join(kept), query, "")) or None


def is_public(key: str, value: str) -> bool:
    """Whether a part of a query is kept."""
    is_known = NAMES_A_PRODUCT.fullmatch(key) or _NAMES_A_PLACE.fullmatch(key)
    return bool(is_known and _PLAIN_VALUE.fullmatch(value)) and not _is_key(value)


def with_public_addresses(text: str) -> str:
    """Text, such as a description, with each address in it cleaned."""
    if "://" not in text and "href=" not in text and "src=" not in text:
        return text
    return _IN_TEXT.sub(lambda found: public_address(found[0]) or "", text)


def public_file_name(name: str) -> str:
    """wget names a file after its address. A checksum stands for what is dropped, so that names stay distinct."""

    def cleaned(found: re.Match[str]) -> str:
        parts = found[1].split("&")
        dropped = [part for part in parts if "=" in part and not is_public(*part.split("=", 1))]
        kept = [part for part in parts if part not in dropped]
        if dropped:
            kept.insert(0, sha256("&".join(dropped).encode(errors="replace")).hexdigest()[:6] + "~")
        return f"?{'&'.join(kept)}{found[2]}"

    return _QUERY_IN_NAME.sub(cleaned, name)


def _is_key(step: str) -> bool:
    """Random text keeps switching between small letters, capitals and digits, as words do not."""
    step = unquote(step)
    if len(step) < 6:
        return False
    if _SECRET.search(step) or _KEY.search(step):
        return True
    is_mixed = len(step) >= 16 and step not in (step.lower(), step.upper())
    return is_mixed and len(_SWITCH.findall(_MEASURE.sub("", step))) >= max(5, len(step) // 4)
