"""A plan's examination of its site, through the same gate as a crawl and within a few requests."""

from leafly_crawler.crawl.examination import Examination
from leafly_crawler.crawl.options import Options
from leafly_crawler.crawl.plan import Plan
from leafly_crawler.fetch.failures import Stop
from leafly_crawler.fetch.request import ROBOTS, Request
from leafly_crawler.spiders.polite import PoliteSpider
from leafly_crawler.storage.archive import NOT_SENT, Answer, Tag


class DoctorSpider(PoliteSpider):
    name = "doctor"

    def __init__(self, options: Options, plan: Plan) -> None:
        super().__init__(options, plan)
        self.answers: list[tuple[str, Answer]] = []  # each with the kind of page that was asked for
        self.examination = Examination(self.pages, self.gate.interval)

    def record(self, tag: Tag, answer: Answer) -> None:
        if answer.status > NOT_SENT:
            self.answers.append((tag.task, answer))

    async def download(self, request: Request) -> Answer:
        """Retries and redirects count too."""
        allowed = self.plan.doctor_requests
        # The first page waits at the gate while robots.txt is read, so that one request is kept for it.
        if len(self.answers) >= allowed - (request.tag == ROBOTS):
            kind, last = self.answers[-1]
            problem = f"HTTP {last.status}" if last.status > 0 else last.body.decode()
            raise Stop("partial", f"The {allowed} requests are used up. The last, for a {kind}, got {problem}.")
        return await super().download(request)

    async def work(self) -> None:
        await self.plan.examine(self.examination)
