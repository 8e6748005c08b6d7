"""Count the links in a run's descriptions or in text files. Each output line is: URL, domain, count.

python -m mapreduce_jobs.links -r local RUN_OR_TEXT_FILES > links.tsv
"""

from collections import Counter
from collections.abc import Iterable, Iterator

from mrjob.protocol import TextProtocol

from mapreduce_jobs.runtime.text_job import TextJob
from mapreduce_jobs.steps.urls import domain, snippets, urls

SNIPPETS_HELD = 500_000

Pairs = Iterator[tuple[str, str]]


class Links(TextJob):
    INTERNAL_PROTOCOL = TextProtocol  # a URL holds no tab or newline

    def mapper_init(self) -> None:
        self.seen: Counter[bytes] = Counter()

    def mapper(self, _: None, line: bytes) -> Pairs:
        for text, _form, listings in self.texts(line):
            self.seen.update(snippets(text) * listings)
            if len(self.seen) > SNIPPETS_HELD:
                yield from self.mapper_final()

    def mapper_final(self) -> Pairs:
        seen, self.seen = self.seen, Counter()
        return ((url, str(count)) for snippet, count in seen.items() for url in urls(snippet))

    def combiner(self, url: str, counts: Iterable[str]) -> Pairs:
        yield url, str(sum(map(int, counts)))

    def reducer(self, url: str, counts: Iterable[str]) -> Iterator[tuple[None, str]]:
        yield None, f"{url}\t{domain(url)}\t{sum(map(int, counts))}"


if __name__ == "__main__":
    Links.run()
