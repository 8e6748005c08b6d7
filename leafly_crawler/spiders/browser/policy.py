"""What a page may load: its site's scripts and data, and no pictures, fonts, styles or trackers."""

import re
from urllib.parse import urlsplit

_TRACKER = re.compile(
    r"(?<![a-z])(?:analytics|gtm|gtag|ga|track(?:er|ers|ing)?|pixel|beacon|collect|telemetry|metrics|rum|datadog"
    r"|segment|sentry|ads?|cdn-cgi)(?![a-z])"
)


def may_load(resource_type: str, url: str, page_url: str) -> bool:
    if resource_type not in ("script", "xhr", "fetch"):
        return False
    parts, site = urlsplit(url), (urlsplit(page_url).hostname or "").removeprefix("www.")
    host = parts.hostname or ""
    if resource_type == "script" and "/_next/static/" in parts.path:
        return True  # the page's own code, on whichever host it is kept
    # A product or a strain may be called Fast Track, so the words of a slug say nothing.
    path = re.split("/(?:dispensary-info|strains?)/", parts.path)[0]
    return (host == site or host.endswith(f".{site}")) and not _TRACKER.search(f"{host}{path}".lower())
