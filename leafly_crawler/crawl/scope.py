"""What a crawl covers. A folder keeps its scope for good."""

import hashlib
from dataclasses import asdict, dataclass, replace

from leafly_crawler.storage.manifest import CrawlScope


@dataclass(frozen=True)
class Scope(CrawlScope):
    def whole(self) -> "Scope":
        """The crawl that this worker's or shard's is a part of."""
        return replace(self, shard=None, queue=False)

    def is_mine(self, slug: str) -> bool:
        """From a queue, a store is a worker's own only once it has taken it."""
        shard, shards = shard_of(self.shard)
        return not self.queue and shard_number(slug, shards) == shard

    def differences(self, other: "Scope", list_option: str) -> str:
        """`list_option` is the option that takes the plan's list of stores."""
        if self.plan != other.plan:
            return f"a crawl of {self.plan}, against one of {other.plan}"
        mine, theirs = asdict(self), asdict(other)
        switches = {"stores": list_option}
        return "; ".join(
            f"--{switches.get(name, name).replace('_', '-')} {_shown(mine[name])}, against {_shown(theirs[name])}"
            for name in mine
            if mine[name] != theirs[name]
        )


def shard_of(shard: str | None) -> tuple[int, int]:
    number, shards = (shard or "1/1").split("/")
    return int(number), int(shards)


def shard_number(slug: str, shards: int) -> int:
    return int.from_bytes(hashlib.sha256(slug.encode()).digest()[:8]) % shards + 1


def _shown(value: object) -> str:
    if isinstance(value, list):
        return f"a list of {len(value)}"
    return "given" if value is True else str(value or "not given")
