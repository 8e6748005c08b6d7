"""A stratified sample of a run's listings: how it is drawn, kept out of the coders' sight, and weighted."""

import json
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from hashlib import blake2b
from heapq import nsmallest
from math import sqrt
from pathlib import Path

from leafly_crawler.errors import InputError
from leafly_crawler.storage.run import Run
from leafly_crawler.study.validation.codebook import FORM, ID, SECTOR
from leafly_crawler.study.validation.listings import MARK, Listing, Listings

FEWEST = 2  # from a stratum, so that it has a variance
REST = "small strata"
_ITEM = re.compile(r"n(\d{1,6})-seed(\d{1,10})-\d+")


@dataclass(frozen=True)
class Design:
    seed: int
    sizes: dict[str, int]  # each stratum's listings in the run
    strata: dict[str, str]  # each sampled listing's stratum, in the order of the sheets
    marks: dict[str, str]

    @property
    def items(self) -> dict[str, str]:
        """The listing of each label on the sheets. A label outlives an id that a spreadsheet turns into a date."""
        n = len(self.strata)
        digits = len(str(n))
        return {f"n{n}-seed{self.seed}-{at:0{digits}}": key for at, key in enumerate(self.strata, 1)}


def draw(listings: Listings, n: int, seed: int) -> Design:
    """Listings are ranked by a hash of the seed and their id, so the sample does not depend on any library."""
    members = defaultdict(list)
    for rows in listings.batches([FORM]):
        for row in map(listings.uncorrected, rows.to_pylist()):
            members[f"{row[SECTOR]} {row[FORM]}"].append(row[ID])
    if not members:
        raise InputError(f"{listings.run.path} has no listings to sample.")
    if n < listings.count:
        members = _pooled(members, max(1, n // (2 * FEWEST)))
    sizes = {stratum: len(keys) for stratum, keys in sorted(members.items())}
    strata = {
        key: stratum
        for stratum, share in allocate(sizes, n).items()
        for key in nsmallest(share, members[stratum], key=lambda key: _rank(f"draw {seed} {key}"))
    }
    strata = dict(sorted(strata.items(), key=lambda entry: _rank(f"order {seed} {entry[0]}")))
    return Design(seed, sizes, strata, {key: row[MARK] for key, row in listings.find(strata, []).items()})


def allocate(sizes: Mapping[str, int], n: int) -> dict[str, int]:
    """In proportion to the square root of each size: small forms get enough rows, and weights stay moderate."""
    shares = {stratum: min(size, FEWEST, n) for stratum, size in sizes.items()}
    for _ in range(min(n, sum(sizes.values())) - sum(shares.values())):
        with_room = [name for name in sizes if shares[name] < sizes[name]]
        furthest_behind = max(with_room, key=lambda name: sqrt(sizes[name]) / (shares[name] + 0.5))
        shares[furthest_behind] += 1
    return shares


def keep(design: Design, run: Run) -> Path:
    text = json.dumps(asdict(design), indent=1) + "\n"
    path = run.path / "validation" / f"sample-n{len(design.strata)}-seed{design.seed}-{_rank(text).hex()[:8]}.json"
    if not path.exists():
        with run.replacing(path) as draft:
            draft.write_text(text, "utf-8")
    return path


def designs_for(listings: Listings, items: set[str]) -> list[Design]:
    """The run's designs. One that the sheets' labels name and the run has lost is drawn again."""
    designs = []
    for path in sorted(listings.run.path.glob("validation/sample-n*.json")):
        try:
            designs.append(Design(**json.loads(path.read_bytes())))
        except (ValueError, TypeError):
            raise InputError(f"{path} is damaged. Delete it, and the sample will be drawn again.") from None
    named = {(int(match[1]), int(match[2])) for item in items if (match := _ITEM.fullmatch(item))}
    lost = named - {(len(design.strata), design.seed) for design in designs}
    return designs + [draw(listings, n, seed) for n, seed in sorted(lost)[:5]]


def _pooled(members: Mapping[str, list[str]], most: int) -> defaultdict[str, list[str]]:
    pooled: defaultdict[str, list[str]] = defaultdict(list)
    for at, stratum in enumerate(sorted(members, key=lambda name: (-len(members[name]), name)), 1):
        pooled[stratum if len(members) <= most or at < most else REST] += members[stratum]
    return pooled


def _rank(text: str) -> bytes:
    return blake2b(text.encode(), digest_size=8).digest()


@dataclass(frozen=True)
class Weighting:
    strata: dict[str, str]  # of the coded listings that are scored
    sizes: dict[str, int]
    seeds: list[int]  # empty for listings that the user chose
    cautions: list[str]


def weigh(coded: Mapping[str, Listing], designs: Sequence[Design], population: int, is_labelled: bool) -> Weighting:
    """`is_labelled`: the sheets have the item labels of a drawn sample. Samples of the same strata are pooled."""

    def held(design: Design) -> set[str]:
        return {key for key, mark in design.marks.items() if key in coded and coded[key][MARK] == mark}

    best = max(designs, key=lambda design: (len(held(design)), sum(design.sizes.values()) == population), default=None)
    used: list[Design] = []
    strata: dict[str, str] = {}
    for design in sorted(designs, key=lambda design: (-len(held(design)), len(design.strata))):
        if best and design.sizes == best.sizes and held(design) - strata.keys():
            used.append(design)
            strata |= {key: design.strata[key] for key in held(design)}
    if not best or len(strata) <= len(coded) / 2:
        if is_labelled or any(len(coded.keys() & design.strata) > len(coded) / 2 for design in designs):
            raise InputError(
                "These sheets were drawn from other listings than the run now holds, so they cannot be weighted. "
                "Score them against the run that they were drawn from."
            )
        caution = "These listings were not drawn by leafly validate, so they are not weighted, and may not be typical."
        return Weighting(dict.fromkeys(coded, ""), {"": population}, [], [caution])
    cautions = []
    if strays := sorted(coded.keys() - strata.keys()):
        cautions.append(f"Listings left out as changed or not in the sample: {len(strays):,}, such as {strays[0]}.")
    if (drawn_from := sum(best.sizes.values())) != population:
        cautions.append(f"The sample was drawn from {drawn_from:,} listings, and the run now has {population:,}.")
    if missed := sorted(best.sizes.keys() - strata.values()):
        share = sum(best.sizes[stratum] for stratum in missed) / drawn_from
        cautions.append(
            f"No listing was coded of {', '.join(missed)}, so the figures leave out {share:.1%} of the run."
        )
    return Weighting(strata, best.sizes, sorted({design.seed for design in used}), cautions)
