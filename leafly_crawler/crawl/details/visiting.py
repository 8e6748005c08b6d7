"""Running the stages that come after the menus, within the budget of `--details auto`."""

import math
from collections import Counter
from collections.abc import Iterator
from itertools import islice

import orjson

from leafly_crawler.crawl.details.stage import Stage, plan_stage, read_detail
from leafly_crawler.crawl.entries import Detail
from leafly_crawler.crawl.progress import duration
from leafly_crawler.crawl.readings import new_reading
from leafly_crawler.crawl.session import Session
from leafly_crawler.crawl.team.alone import Team, Work


class DetailStages:
    def __init__(self, session: Session, seconds_a_request: float) -> None:
        self._session, self._seconds_a_request = session, seconds_a_request
        self._ledger, self._team = session.ledger, session.team
        self._is_auto = session.options.details == "auto"
        pages = {entry.slug: entry.menu_pages for entry in self._ledger.stores() if entry.is_mine}
        pages |= {slug: orjson.loads(result)["pages"] for slug, result in self._team.shared("stores")}
        # Pages decide the plan, which is then the same on every resume. Requests also count retries and redirects.
        self._budget = self._pages_left = self._requests_left = sum(pages.values())
        self._failed_now: set[tuple[str, str]] = set()
        self._notes: list[str] = []

    async def run(self, stages: list[Stage]) -> None:
        for stage in stages:
            try:
                await self._run(stage)
            finally:
                await stage.close()
        self._ledger.note(detail_notes=self._notes)

    async def _run(self, stage: Stage) -> None:
        await plan_stage(stage, self._ledger, self._menus())
        if not (self._is_auto and stage.sample):
            return await self._visit(stage, stage.name, None)
        self._requests_left -= self._ledger.requests_behind_outcomes(stage.name)
        allowed = min(stage.sample, self._pages_left)
        await self._visit(stage, f"{stage.name}-sample", allowed)
        is_worthwhile = not allowed or any(outcome == "filled" for _, outcome in self._planned(stage, allowed))
        if is_worthwhile:
            allowed = self._pages_left
            await self._visit(stage, stage.name, allowed)
        outcomes = Counter(outcome for _, outcome in self._planned(stage, None))
        self._pages_left -= min(allowed, outcomes.total())
        if left := outcomes[None]:
            why = (
                f"they are over the budget of {self._budget:,} requests"
                if is_worthwhile
                else f"the first {allowed} were missing or added nothing, so --details auto stopped"
            )
            self._notes.append(f"{left:,} {stage.noun} were left: {why}. --details all fetches them.")
        return None

    def _menus(self) -> Iterator[tuple[str, bytes]]:
        yield from ((entry.slug, self._ledger.menu(entry.slug).listings) for entry in self._ledger.stores())
        yield from self._team.shared("menus")

    def _planned(self, stage: Stage, limit: int | None) -> Iterator[tuple[str, str | None]]:
        return islice(self._ledger.detail_outcomes(stage.name, only_needed=self._is_auto), limit)

    async def _visit(self, stage: Stage, batch: str, limit: int | None) -> None:
        session, ledger, progress = self._session, self._ledger, self._session.progress
        last_request = math.inf if limit is None else session.page_requests + self._requests_left
        self._catch_up(stage)
        fresh = [key for key, outcome in self._planned(stage, limit) if outcome is None]
        retries = [key for key, outcome in self._planned(stage, limit) if outcome == "failed"]
        retries = [key for key in retries if (stage.name, key) not in self._failed_now]
        if total := len(fresh) + len(retries):
            progress.say(f"{total:,} {stage.noun} to fetch: at least {duration(total * self._seconds_a_request)}.")
            progress.begin(stage.noun, total)

        def keep(detail: Detail) -> None:
            ledger.save_details(stage.name, [detail])
            self._team.share(stage.name, detail.key, orjson.dumps(detail))
            progress.advance()
            if detail.outcome == "failed":
                self._failed_now.add((stage.name, detail.key))

        async def visit(key: str) -> None:
            detail = ledger.detail(stage.name, key)
            if detail and detail.outcome in (None, "failed") and session.page_requests < last_request:
                keep(await read_detail(stage, detail, new_reading()))

        def give_up(key: str, reason: str) -> None:
            keep(Detail(key, "", outcome="failed", reason=reason))

        at_once = min(stage.at_once or session.options.concurrency, session.options.concurrency)
        await self._team.work(Work(batch, fresh, visit, give_up, at_once))
        await Team().work(Work(batch, retries, visit, give_up, at_once))
        if limit is not None:
            self._requests_left = int(last_request) - session.page_requests
        self._catch_up(stage)

    def _catch_up(self, stage: Stage) -> None:
        self._ledger.save_details(stage.name, (Detail(**orjson.loads(v)) for _, v in self._team.shared(stage.name)))
