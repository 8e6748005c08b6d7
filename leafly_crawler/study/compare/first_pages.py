"""A table does not say whether its menus are whole. These are the signs, across waves, that one is only a page."""

from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np
import pandas as pd

from leafly_crawler.study.compare.keys import NO_ID, Keys
from leafly_crawler.study.compare.menus import CAPPED, LACKING, Menus, Suspects
from leafly_crawler.study.compare.visits import visit_lengths
from leafly_crawler.study.compare.wave import Wave

SMALLEST_JUDGED_MENU = 10
SHARE_THAT_SHOWS_A_CAP = 0.9

Store = str | None


def first_pages(waves: list[Wave]) -> list[Suspects]:
    """For each wave, the stores whose menu looks like a page of a longer one, with the reason."""
    found: list[Suspects] = [{} for _ in waves]
    if len(waves) < 2 or not any(Menus(wave, {}).unchecked for wave in waves):
        return found
    lengths: dict[Store, dict[int, int]] = defaultdict(dict)
    visits: dict[Store, list[int]] = defaultdict(list)
    latest: dict[Store, tuple[int, Keys]] = {}
    changing: set[Store] = set()
    for number, wave in enumerate(waves):
        for store, length in visit_lengths(wave.run.parts(wave.run.raw_products)):
            visits[store].append(length)
        for store, menu in _menus(wave):
            lengths[store][number] = len(menu["id"])
            if store in latest:
                for (place, own), (_, other) in (latest[store], (number, menu)), ((number, menu), latest[store]):
                    if lacking := _lacking(own, other):
                        changing.add(store)
                    if _is_most(lacking, len(other["id"])):
                        found[place][store] = LACKING
            latest[store] = number, menu
    for store, of_wave in lengths.items():
        is_capped = store in changing and (_is_fixed(list(of_wave.values())) or _is_fixed(visits[store]))
        longest = max(of_wave.values())
        for number, length in of_wave.items():
            if is_capped or _is_most(longest - length, longest):
                found[number][store] = CAPPED if is_capped else LACKING
    return found


def _menus(wave: Wave) -> Iterator[tuple[Store, Keys]]:
    rows, keys, _ = wave.listings()
    for at in pd.Series(keys["store"]).groupby(keys["store"]).indices.values():
        yield rows["dispensary_id"][int(at[0])].as_py(), {name: keys[name][at] for name in ("id", "words")}


def _lacking(menu: Keys, other: Keys) -> int:
    """How many of the other menu's listings this one has neither by id nor by their words."""
    by_id = (other["id"] != NO_ID) & np.isin(other["id"], menu["id"])
    return int((~by_id & ~np.isin(other["words"], menu["words"])).sum())


def _is_most(part: int, length: int) -> bool:
    return length >= SMALLEST_JUDGED_MENU and part > length / 2


def _is_fixed(lengths: list[int]) -> bool:
    if len(lengths) < 2:
        return False
    ((usual, times),) = Counter(lengths).most_common(1)
    return usual >= SMALLEST_JUDGED_MENU and times >= SHARE_THAT_SHOWS_A_CAP * len(lengths)
