"""Which addresses are one shop's."""

from contextlib import suppress

from leafly_crawler.fetch.addresses import origin


def host(url: str) -> str:
    """In ASCII, and with its port if that is not the usual one."""
    name, colon, port = origin(url).partition("://")[2].partition(":")
    with suppress(UnicodeError):
        name = name.encode("idna").decode()
    return name + colon + port


def shop_key(url: str) -> str:
    """The same for http and https, with www or without."""
    return host(url).removeprefix("www.")
