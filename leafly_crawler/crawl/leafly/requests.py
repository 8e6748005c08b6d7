"""Requests for the site's pages."""

from leafly_crawler.fetch.addresses import origin
from leafly_crawler.fetch.failures import Disallowed, Missing
from leafly_crawler.fetch.request import Request
from leafly_crawler.sources.leafly.urls import is_directory_url
from leafly_crawler.storage.archive import Tag


def page_request(base_url: str, url: str, tag: Tag) -> Request:
    def check_redirect(target: str) -> None:
        if is_directory_url(target) and not is_directory_url(url):
            raise Missing(f"{url} redirects to {target}")
        if origin(target) != origin(base_url):
            raise Disallowed(f"{url} redirects to {target}, which is not on the site")

    return Request(url, tag, base_url, check_redirect=check_redirect)
