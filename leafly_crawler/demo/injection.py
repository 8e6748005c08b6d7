"""When a fault strikes, for the practice site and the practice shops."""

from dataclasses import dataclass
from random import Random
from re import Pattern
from typing import Generic, TypeVar

Fault = TypeVar("Fault")


@dataclass
class Injection(Generic[Fault]):
    fault: Fault
    kind: str | None
    path: Pattern[str]
    after: int
    times: float
    chance: float = 1

    def strikes(self, kind: str, path: str, rng: Random | None = None) -> bool:
        """Counts the request, so ask once for each. `rng` is needed for a chance below 1."""
        if self.kind not in (None, kind) or not self.path.search(path):
            return False
        self.after -= 1
        is_due = self.after < 0 < self.times and (rng is None or rng.random() < self.chance)
        self.times -= is_due
        return is_due
