"""Which addresses are one shop's."""

from leafly_crawler.fetch.addresses import origin


def host(url: str) -> str:
    """With its port, if that is not the usual one."""
    return origin(url).partition("://")[2]


def shop_key(url: str) -> str:
    """The same for http and https, with www or without."""
    return host(url).removeprefix("www.")
