"""The first pass: read each file's replies, put their rows on disk, and remember their pages and stores."""

from collections import Counter, defaultdict
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from leafly_crawler.importing.files.captures import Saved
from leafly_crawler.importing.files.contents import Contents
from leafly_crawler.importing.files.inputs import Input, Refused
from leafly_crawler.importing.menus.names import store_in
from leafly_crawler.importing.menus.pages import Page
from leafly_crawler.importing.menus.spool import Spool
from leafly_crawler.importing.menus.wrappers import Wrapper, own_keys
from leafly_crawler.importing.named_dates import day_in
from leafly_crawler.schema.dispensaries import Dispensary
from leafly_crawler.schema.listings import LISTINGS, RANGES
from leafly_crawler.schema.rejects import REJECTS, Reject
from leafly_crawler.sources.pages import Drift, Unreadable, is_challenge, is_synthetic
from leafly_crawler.sources.public_addresses import public_address
from leafly_crawler.sources.reply import Reply
from leafly_crawler.sources.source import NotAMenu, Reading
from leafly_crawler.sources.values import BadValue
from leafly_crawler.storage.delimited import encoding_advice

NO_PAGE = -1
_LINES_TRIED = 50  # before JSON Lines are taken for a table


@dataclass
class _Tally:
    """What one file's replies came to."""

    read: Counter[str] = field(default_factory=Counter)  # by platform
    lost: list[tuple[str, str]] = field(default_factory=list)  # each one's place in the file, and the reason
    not_menu: str | None = None
    stores: int = 0


class Collector:
    def __init__(self, scratch: Path, encoding: str) -> None:
        self._encoding = encoding
        self.pages: list[Page] = []
        self.stores: dict[tuple[str, str], Dispensary] = {}  # by platform and the platform's own id
        self.notes: Counter[str] = Counter()
        self.is_synthetic = False
        self.listings = Spool(scratch / "listings.arrow", LISTINGS, RANGES)
        self.supplements = Spool(scratch / "supplements.arrow", LISTINGS, RANGES)
        self.rejects = Spool(scratch / "rejects.arrow", REJECTS)
        self._files_read: dict[object, str] = {}

    def read(self, file: Input, contents: Contents) -> None:
        """Settles the file, unless it holds no platform's reply and may be a table."""
        identity = file.sha256, file.name.rpartition("/")[0], day_in(file.name)
        if twin := self._files_read.get(identity):
            file.settle("skipped", f"it is a copy of {twin}")
            return
        tally, stop = _Tally(), None
        try:
            self._read_replies(file, contents, tally)
        except Refused as error:
            stop = str(error)
        if file.rows:
            self._files_read[identity] = file.name
        if tally.read:
            lost = [Reject("import", "listing", why, source=f"{file.name}, {place}") for place, why in tally.lost]
            self.rejects.add(lost if contents.kind == "JSON Lines" else [], NO_PAGE)
        _settle(file, contents, tally, stop)

    def close(self) -> None:
        for spool in (self.listings, self.supplements, self.rejects):
            spool.close()

    def _read_replies(self, file: Input, contents: Contents, tally: _Tally) -> None:
        from leafly_crawler.sources.known import source_of  # slow to load, and a table needs none

        is_capture = contents.kind in ("HAR", "WARC")
        for number, saved in enumerate(contents.replies(), 1):
            try:
                if saved.reply is None:
                    raise Unreadable(saved.loss)
                if source := source_of(saved.reply):
                    reply = _in_utf8(saved.reply, self._encoding)
                    self._keep(file, source.PLATFORM, source.read(reply), saved, reply, tally)
                elif contents.kind == "HTML" and is_challenge(saved.reply.body):
                    raise Unreadable("it is a site's check for robots, and not the page that was asked for")
                elif not is_capture and (saved.place or tally.read):
                    raise Unreadable("it is not a platform's reply or product")
            except NotAMenu as error:
                tally.not_menu = f"it is {error}"
            except (Drift, Unreadable, BadValue) as error:
                tally.lost.append((saved.place, str(error)))
            if not is_capture and not tally.read and number >= (_LINES_TRIED if saved.place else 1):
                return

    def _keep(self, file: Input, platform: str, reading: Reading, saved: Saved, reply: Reply, tally: _Tally) -> None:
        tally.read[platform] += 1
        tally.stores += len(reading.stores)
        self.is_synthetic |= is_synthetic(reply.body)
        self.notes.update(f"{platform}: {note}" for note in reading.notes)
        for store in reading.stores:
            self._describe(platform, store)
        source = ", ".join(filter(None, [file.name, saved.place]))
        self.rejects.add([replace(reject, source=source) for reject in reading.rejects], NO_PAGE)
        url = reply.url if reply.is_html else None  # an API's address is no product's, and may hold a key
        wrappers, ids_under = list(map(Wrapper, reading.menus)), defaultdict(set)
        for menu, wrapper in zip(reading.menus, wrappers, strict=True):
            ids_under[wrapper.store_id].add(menu.store_id)  # one name around several stores is a chain's
        for menu, wrapper, keys in zip(reading.menus, wrappers, own_keys(reading.menus), strict=True):
            path = f"{file.folder}/{file.name}{keys}"
            time, currency = reply.fetched_at or wrapper.time, wrapper.currency
            store_id = menu.store_id or saved.store_id or wrapper.store_id
            if store_id and len(ids_under[wrapper.store_id]) == 1 and (described := wrapper.store(store_id)):
                self._describe(platform, described)
            store_path = (*filter(None, [reply.host]), *store_in(path))
            asked = saved.selection if platform != "web_page" else None  # a product's page is no list to filter
            stated = menu.total, menu.selection or asked or wrapper.selection, menu.page, saved.has_request
            page = Page(file.name, platform, store_id, menu.store_slug, store_path, time, day_in(path), *stated)
            if not self.pages or not self.pages[-1].is_continued_by(page):
                self.pages.append(page)
            for item in menu.items:
                for listing in item.listings:
                    listing.url, listing.fetched_at = listing.url or url, time
                    listing.currency = listing.currency or currency
                self.pages[-1].add(item)
                (self.supplements if item.is_supplement else self.listings).add(item.listings, len(self.pages) - 1)
                self.rejects.add([replace(reject, source=source) for reject in item.rejects], len(self.pages) - 1)
                file.rows += len(item.listings)

    def _describe(self, platform: str, store: Dispensary) -> None:
        """What was said of the store first stands."""
        store.url, store.website = public_address(store.url), public_address(store.website)
        known = self.stores.setdefault((platform, store.dispensary_id), store)
        if known is not store and known != store:
            stated = {name: value for name, value in asdict(known).items() if value not in (None, "")}
            self.stores[platform, store.dispensary_id] = replace(store, **stated)


def _in_utf8(reply: Reply, encoding: str) -> Reply:
    """--encoding may be meant for the tables beside the replies, so it is not applied to one that is UTF-8."""
    try:
        if reply.is_json and not reply.body.isascii():
            reply.body.decode()
        return reply
    except UnicodeDecodeError:
        try:
            return replace(reply, body=reply.body.decode(encoding).encode())
        except (UnicodeError, LookupError):
            raise Unreadable(f"its text is not {encoding.upper()}. {encoding_advice(encoding)}") from None


def _settle(file: Input, contents: Contents, tally: _Tally, stop: str | None) -> None:
    loss = stop
    if tally.lost and not stop:
        place, why = tally.lost[0]
        loss = f"{len(tally.lost):,} of its replies could not be read. The first is {place}: {why}" if place else why
    if tally.read:
        kind = "stores" if tally.stores and not file.rows else "menu"
        what = f"{' and '.join(sorted(tally.read))} {kind}, in {contents.kind}"
        file.settle("partly_read" if loss else "read", f"it was read as {what}, but {loss}" if loss else what)
    elif tally.not_menu:
        file.settle("skipped", tally.not_menu)
    elif loss and (stop or contents.kind in ("HAR", "WARC") or not tally.lost[0][0]):  # lines may be a table's
        file.settle("refused", loss)
    elif contents.kind in ("HAR", "WARC"):
        file.settle("skipped", f"it is a {contents.kind} file with no menu of a known platform among its replies")
    elif contents.kind == "HTML":
        file.settle(
            "skipped",
            "it is an HTML page with no menu data in it. Where a page loads its menu afterwards, "
            "save a HAR file from the browser's developer tools; for a table on the page, save that as CSV",
        )
