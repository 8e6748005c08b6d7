"""What the sources for online shops share."""

import html
import re
from collections.abc import Iterable
from urllib.parse import parse_qsl, urljoin, urlsplit

from leafly_crawler.schema.dispensaries import Dispensary
from leafly_crawler.sources.reply import host_of

_ENTITY = re.compile(r"&#?\w{1,30};")


def list_and_sale(paid: float | None, former: float | None) -> tuple[float | None, float | None]:
    """The list and sale prices. Shops leave a former price at zero, equal or even lower when there is no sale."""
    return (former, paid) if paid is not None and former is not None and former > paid else (paid, None)


def currency_code(value: object) -> str | None:
    """A sign such as $ is many currencies', so it gives None."""
    code = value.strip().upper() if isinstance(value, str) else ""
    return code if re.fullmatch("[A-Z]{3}", code) else None


def plain(text: str | None) -> str | None:
    """A name as a visitor reads it."""
    return " ".join(_ENTITY.sub(lambda entity: html.unescape(entity[0]), text or "").split()) or None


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


def shops_at(addresses: Iterable[str | None], name: str | None = None) -> list[Dispensary]:
    """A shop is known by its host."""
    homes = {host: f"{url.partition(':')[0]}://{host}" for url in addresses if url and (host := host_of(url))}
    return [Dispensary(dispensary_id=host, name=name or host, website=home, url=home) for host, home in homes.items()]
