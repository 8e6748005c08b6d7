"""One listing as the rules see it."""

from collections.abc import Callable, Hashable, Iterable
from typing import Any, NamedTuple, TypeVar

from mapreduce_jobs.sectors.nicotine.passages import Passage

Result = TypeVar("Result")


class Stated(NamedTuple):
    """A number that a passage gives, in the column's unit."""

    value: float
    text: str
    origin: str


class Description:
    """All the options of a product share its description, so what is read from it is kept."""

    def __init__(self, passages: tuple[Passage, ...]) -> None:
        self.passages = passages
        self.specs = [passage for passage in passages if passage.is_spec]
        self.prose = [passage for passage in passages if not passage.is_spec]
        self._results: dict[Hashable, Any] = {}

    def once(self, read: Callable[..., Result], *arguments: Hashable) -> Result:
        if (key := (read, arguments)) not in self._results:
            self._results[key] = read(self, *arguments)
        result: Result = self._results[key]
        return result


Reader = Callable[..., Iterable[Stated]]


class Listing(NamedTuple):
    option: Passage  # the variant and the size field
    name: Passage
    brand: Passage
    category: Passage
    description: Description
    is_blurb: bool  # the description is shared by many of the store's products

    @property
    def title(self) -> tuple[Passage, Passage]:
        return self.option, self.name

    def by_rank(self, read: Reader, *arguments: Hashable) -> list[list[Stated]]:
        """What `read` finds in the option, the name, the lists of features and the prose: the surest first."""
        titled = [[*read(self.option, *arguments)], [*read(self.name, *arguments)]]
        return titled + self.description.once(described, read, *arguments)


def described(description: Description, read: Reader, *arguments: Hashable) -> list[list[Stated]]:
    ranks = (description.specs, description.prose)
    return [[one for passage in rank if passage.has_number for one in read(passage, *arguments)] for rank in ranks]


def values_of(stated: Iterable[Stated]) -> list[float]:
    return sorted({one.value for one in stated})


def surest(ranks: Iterable[list[Stated]]) -> list[Stated]:
    return next((rank for rank in ranks if rank), [])
