"""From a shop's robots.txt, through its sitemaps, to the pages that may be products'."""

from collections import deque
from dataclasses import dataclass, field

from leafly_crawler.crawl.paging import MAX_TOTAL
from leafly_crawler.crawl.shops.site import NotOffered, Site, is_barred, refuse_if_gated
from leafly_crawler.fetch.failures import Drifted, Forbidden, Missing, PageFailed, SentHome
from leafly_crawler.fetch.robots import sitemaps_in
from leafly_crawler.sources import shop_addresses
from leafly_crawler.sources.pages import Drift
from leafly_crawler.sources.reply import Reply
from leafly_crawler.sources.sitemaps import Sitemap, TooLarge, is_of_products, is_off_limits, read_sitemap

USUAL_PATHS = ("/sitemap.xml", "/sitemap_index.xml", "/wp-sitemap.xml", "/xmlsitemap.php")
MAX_SITEMAPS = 1_000


@dataclass
class Sitemaps:
    site: Site
    limit: int = MAX_SITEMAPS
    pages: dict[str, bool] = field(default_factory=dict)  # whether each is named or placed as a product's
    skipped: int = 0  # pages that are plainly no product's, or another language's copy
    gaps: list[str] = field(default_factory=list)  # why pages may be missing
    absence: str | None = None  # why there is no sitemap at all
    refusal: Forbidden | None = None
    _asked: set[str] = field(default_factory=set)
    _waiting: deque[str] = field(default_factory=deque)
    _is_read: bool = False

    async def product_count(self) -> int:
        """0 where the sitemaps do not tell."""
        await self.read()
        return 0 if self.gaps else sum(self.pages.values())

    async def read(self) -> None:
        if self._is_read:
            return
        self._is_read = True
        try:
            await self._read_roots()
            while self._waiting and len(self._asked) < self.limit and len(self.pages) <= MAX_TOTAL:
                if failure := await self._read_one(self._waiting.popleft()):
                    self.gaps.append(f"a sitemap could not be read: {failure}")
        except PageFailed as failure:
            self.refusal = failure if isinstance(failure, Forbidden) else None
            self.gaps.insert(0, str(failure))
        if (self._waiting and len(self._asked) >= self.limit) or len(self.pages) > MAX_TOTAL:
            self.gaps.append(f"the limit is {self.limit:,} sitemaps and {MAX_TOTAL:,} pages")
        kept = sorted(shop_addresses.in_one_language(self.pages), key=lambda url: not self.pages[url])[:MAX_TOTAL]
        self.skipped += len(self.pages) - len(kept)
        self.pages = {url: self.pages[url] for url in kept}

    async def _read_roots(self) -> None:
        """Those that robots.txt names, or else the first of the usual addresses that has one."""
        try:
            named = await self.site.try_path("/robots.txt", lambda reply: sitemaps_in(reply.text, reply.url or ""))
        except NotOffered:
            named = []
        has_root, reasons = False, []
        for url in shop_addresses.worth_reading(named)[: self.limit]:
            failure = await self._read_one(url)
            has_root |= failure is None
            is_stale = isinstance(failure, Missing | SentHome | Drifted) or (is_barred(failure) and not has_root)
            if failure and is_stale and not is_of_products(url):
                reasons.append(str(failure))
            elif failure:
                self.gaps.append(f"a sitemap could not be read: {failure}")
        for path in USUAL_PATHS:
            if not has_root and self.site.home + path not in self._asked:
                self._asked.add(self.site.home + path)
                try:
                    self._take(path, await self.site.try_path(path, _sitemap_if_any))
                    has_root = True
                except NotOffered as failure:
                    reasons.append(str(failure))
        self.absence = None if has_root else next(iter(reasons), "none could be read")

    async def _read_one(self, url: str) -> PageFailed | None:
        """A refusal is raised, as it ends the reading."""
        if (url := self.site.at_home(url)) in self._asked or is_off_limits(url):
            return None
        self._asked.add(url)
        try:
            sitemap = await self.site.get(url, _sitemap, may_leave=True)
        except Forbidden:
            raise
        except PageFailed as failure:
            return failure
        self._take(url, sitemap)
        return None

    def _take(self, url: str, sitemap: Sitemap) -> None:
        self._waiting += shop_addresses.worth_reading(sitemap.sitemaps)
        if len(self._waiting) > MAX_TOTAL:
            raise PageFailed(f"its sitemaps name more than {MAX_TOTAL:,} others")
        of_products = is_of_products(url)
        if sitemap.unusable and of_products:
            self.gaps.append(f"{sitemap.unusable:,} entries of {url} are not web addresses")
        for page in map(self.site.at_home, sitemap.pages):
            if (is_product := shop_addresses.is_product_page(page, of_products)) is False:
                self.skipped += 1
            elif len(self.pages) <= MAX_TOTAL:
                self.pages[page] = bool(is_product or self.pages.get(page))


def _sitemap_if_any(reply: Reply) -> Sitemap | None:
    try:
        return read_sitemap(reply.body, reply.url)
    except Drift:
        return None
    except TooLarge as error:
        raise PageFailed(f"{error} at {reply.url}") from None


def _sitemap(reply: Reply) -> Sitemap:
    if (sitemap := _sitemap_if_any(reply)) is None:
        refuse_if_gated(reply)
        raise Drift("the sitemap")
    return sitemap
