"""The first pass: read each file's replies, put their rows on disk, and remember their pages and stores."""

from collections import Counter
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path

from leafly_crawler.importing.files.captures import Saved
from leafly_crawler.importing.files.contents import Contents
from leafly_crawler.importing.files.inputs import Input, Refused
from leafly_crawler.importing.menus.names import day_in, store_in
from leafly_crawler.importing.menus.pages import Page
from leafly_crawler.importing.menus.spool import Spool
from leafly_crawler.schema.dispensaries import Dispensary
from leafly_crawler.schema.listings import LISTINGS, RANGES
from leafly_crawler.schema.rejects import REJECTS, Reject
from leafly_crawler.sources.known import source_of
from leafly_crawler.sources.pages import Drift, Unreadable, is_challenge, is_synthetic
from leafly_crawler.sources.reply import Reply
from leafly_crawler.sources.source import Menu, NotAMenu, Reading
from leafly_crawler.sources.values import BadValue

NO_PAGE = -1
_LINES_TRIED = 50  # before JSON Lines are taken for a table
_TIME_KEYS = ("fetched_at", "scraped_at", "collected_at", "captured_at", "retrieved_at")


@dataclass
class _Tally:
    """What one file's replies came to."""

    read: Counter[str] = field(default_factory=Counter)  # by platform
    lost: list[tuple[str, str]] = field(default_factory=list)  # each one's place in the file, and the reason
    not_menu: str | None = None
    stores: int = 0


class Collector:
    def __init__(self, scratch: Path) -> None:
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
        is_capture = contents.kind in ("HAR", "WARC")
        for number, saved in enumerate(contents.replies(), 1):
            try:
                if saved.reply is None:
                    raise Unreadable("its content was not saved")
                if source := source_of(saved.reply):
                    _check_text(saved.reply)
                    self._keep(file, source.PLATFORM, source.read(saved.reply), saved, saved.reply, tally)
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
        time = reply.fetched_at or _stated_time(reply)
        tally.read[platform] += 1
        tally.stores += len(reading.stores)
        self.is_synthetic |= is_synthetic(reply.body)
        self.notes.update(f"{platform}: {note}" for note in reading.notes)
        for store in reading.stores:
            known = self.stores.setdefault((platform, store.dispensary_id), store)
            if known is not store and known != store:
                stated = {name: value for name, value in asdict(known).items() if value not in (None, "")}
                self.stores[platform, store.dispensary_id] = replace(store, **stated)
        source = ", ".join(filter(None, [file.name, saved.place]))
        self.rejects.add([replace(reject, source=source) for reject in reading.rejects], NO_PAGE)
        for menu in reading.menus:
            page = self._page(file, platform, menu, saved, reply, time)
            for item in menu.items:
                page.add(item)
                for listing in item.listings:
                    listing.url, listing.fetched_at = listing.url or reply.url, time
                (self.supplements if item.is_supplement else self.listings).add(item.listings, len(self.pages) - 1)
                self.rejects.add([replace(reject, source=source) for reject in item.rejects], len(self.pages) - 1)
                file.rows += len(item.listings)

    def _page(self, file: Input, platform: str, menu: Menu, saved: Saved, reply: Reply, time: datetime | None) -> Page:
        path = f"{file.folder}/{file.name}"
        page = Page(
            file.name,
            platform,
            menu.store_id or saved.store_id,
            menu.store_slug,
            (*filter(None, [reply.host]), *store_in(path, menu.page)),
            time,
            day_in(path),
            menu.total,
            menu.selection,
            menu.page,
        )
        if not self.pages or not self.pages[-1].is_continued_by(page):
            self.pages.append(page)
        return self.pages[-1]


def _check_text(reply: Reply) -> None:
    try:
        if reply.is_json and not reply.body.isascii():
            reply.body.decode()
    except UnicodeDecodeError:
        raise Unreadable("its text is not UTF-8, as JSON must be. Save it as UTF-8") from None


def _stated_time(reply: Reply) -> datetime | None:
    """The time that a user's script wrote beside the reply."""
    for key in _TIME_KEYS if reply.is_json and isinstance(reply.json, dict) else ():
        with suppress(TypeError, ValueError, OverflowError):
            time = datetime.fromisoformat(reply.json.get(key))
            return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    return None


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
    elif loss and (stop or contents.kind != "JSON Lines"):
        file.settle("refused", loss)
    elif contents.kind in ("HAR", "WARC"):
        file.settle("skipped", f"it is a {contents.kind} file with no menu of a known platform among its replies")
    elif contents.kind == "HTML":
        file.settle(
            "skipped",
            "it is an HTML page with no menu data in it. Where a page loads its menu afterwards, "
            "save a HAR file from the browser's developer tools; for a table on the page, save that as CSV",
        )
