"""One sitting of a crawl: taking the folder, recording each answer, and leaving an honest status."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from leafly_crawler.crawl.folder import close_out, write_out
from leafly_crawler.crawl.ledger import Ledger, ledger_path, open_ledger
from leafly_crawler.crawl.options import Options, origin
from leafly_crawler.crawl.progress import Progress
from leafly_crawler.crawl.scope import Scope
from leafly_crawler.crawl.tally import verdict
from leafly_crawler.crawl.team.alone import Team
from leafly_crawler.errors import InputError, LeaflyError
from leafly_crawler.fetch.failures import Stop
from leafly_crawler.fetch.fetching import ROBOTS, new_reading
from leafly_crawler.fetch.gate import retry_after
from leafly_crawler.sources.pages import is_synthetic
from leafly_crawler.storage.archive import Answer, Archive, Tag
from leafly_crawler.storage.clock import now
from leafly_crawler.storage.run import Manifest, Run

# Stock moves, so pages of a half-read menu are used again only if the reading began this recently.
READING_LIFETIME = timedelta(minutes=15)
LONGEST_REMEMBERED_WAIT = 7 * 86400  # seconds, so that an absurd Retry-After does not close a folder for good


@dataclass
class Session:
    options: Options
    scope: Scope
    run: Run
    ledger: Ledger
    archive: Archive
    team: Team
    progress: Progress
    earlier_ending: dict[str, str | None]
    requests: int = 0
    page_requests: int = 0  # without robots.txt, which a resumed crawl reads again

    def record(self, tag: Tag, answer: Answer) -> None:
        self.requests += 1
        self.page_requests += tag != ROBOTS
        if is_synthetic(answer.body) and not self.ledger.fact("synthetic"):
            self.ledger.note(synthetic=True)
            self.progress.say("This is the practice site: all its data is synthetic.")
        if (wait := retry_after(answer)) and origin(answer.url) == origin(self.scope.base_url):
            self.ledger.note(wait_until=time.time() + min(max(wait, self.wait_left), LONGEST_REMEMBERED_WAIT))
        self.ledger.log_request(tag, answer, self.archive.append(tag, answer))

    @property
    def wait_left(self) -> float:
        """Seconds until the site's Retry-After is over."""
        return max(0.0, float(self.ledger.fact("wait_until") or 0) - time.time())

    def reading_for(self, task: str, finished: str) -> str:
        """The reading that a stop cut short, if it is fresh; else a new one."""
        last = max(self.ledger.readings(task), default="")
        is_open = last > finished and datetime.now(UTC) - datetime.fromisoformat(last) < READING_LIFETIME
        return last if is_open else new_reading()

    def end(self, stop: Stop | None, menus_asked_for: bool) -> Manifest:
        status, message = (stop.status, stop.message) if stop else verdict(self.ledger, menus_asked_for)
        is_unchanged = not self.requests and status == self.earlier_ending["status"]
        if is_unchanged and status == "complete" and stop is None:
            self.progress.say("This crawl was complete already, so nothing was fetched. A new one needs a new --out.")
        finished_at = (is_unchanged and self.earlier_ending["finished_at"]) or now()
        self.team.leave(is_finished=stop is None)
        try:
            self.archive.sync()
            self.ledger.note(status=status, message=message, finished_at=finished_at)
            close_out(self.run, self.ledger)
        except (OSError, sqlite3.OperationalError) as error:
            message = cannot_write(error).message
            with suppress(OSError):
                self.run.update_manifest({"status": "failed", "message": message})
            raise LeaflyError(f"{message} Then run the same command again to go on.") from None
        return self.run.read_manifest()

    def fail(self, error: BaseException, menus_asked_for: bool) -> None:
        """An option that is refused before any request leaves an earlier status as it was."""
        status, message = self.earlier_ending["status"], self.earlier_ending["message"]
        if self.requests or status is None or not isinstance(error, InputError):
            status, message = "failed", str(error) or repr(error)
        self.end(Stop(status, message), menus_asked_for)


def cannot_write(error: Exception) -> Stop:
    return Stop("failed", f"The run's folder cannot be written: {error}. If the disk is full, make room.")


@contextmanager
def open_session(options: Options) -> Iterator[Session]:
    run, scope = Run(options.out), options.scope
    with run.locked("crawl"):
        if not ledger_path(run).exists() and run.manifest_path.exists():
            raise InputError(f"{run.path} holds results that are not a crawl to go on with. Give another --out.")
        run.upgrade()
        with open_ledger(run) as ledger, Progress() as progress:
            _hold_to_scope(run, ledger, scope)
            team = _team(options, scope, ledger, progress)
            earlier = {name: ledger.fact(name) for name in ("status", "message", "finished_at")}
            merged = ledger.fact("merged")
            ledger.note(
                scope=scope,
                options=options.recorded(),
                started_at=ledger.fact("started_at") or now(),
                synthetic=bool(ledger.fact("synthetic")),
                merged=merged and merged | {"gaps": []},  # this sitting reads what the missing workers did not
                status="interrupted",
                message="The crawl is running, or was killed.",
                finished_at=None,
                is_settled=False,
            )
            write_out(run, ledger)
            yield Session(options, scope, run, ledger, Archive(run), team, progress, earlier)


def _hold_to_scope(run: Run, ledger: Ledger, scope: Scope) -> None:
    if not ledger.fact("scope") or not (differences := Scope(**ledger.fact("scope")).differences(scope)):
        return
    if ledger.fact("status") != "failed" or ledger.store_list():
        raise InputError(f"{run.path} holds a crawl of another scope: {differences} now. Give another --out.")
    # It failed before it had a list of stores, as after a misspelt city, so there is nothing to lose.
    ledger.forget_pages()
    ledger.note(team=None, synthetic=False, started_at=None)
    run.remove(*Archive(run).files())


def _team(options: Options, scope: Scope, ledger: Ledger, progress: Progress) -> Team:
    if options.queue is None:
        return Team()
    try:
        from leafly_crawler.crawl.team.redis_queue import join_team
    except ModuleNotFoundError:
        raise InputError("--queue needs the redis extra. In the project's folder: pip install '.[redis]'") from None
    team = join_team(options.queue, scope, ledger)
    progress.say(f"Working on crawl {team.crawl_id} of the queue.")
    return team
