"""What a reader must know before using a panel's figures."""

import re
from collections import defaultdict
from collections.abc import Iterator

import pandas as pd
import pyarrow as pa

from leafly_crawler.storage.provenance import cautions
from leafly_crawler.study.compare.cautions import comparability, named
from leafly_crawler.study.compare.menus import HOW_TO_STATE_WHOLE, NO_TOTAL
from leafly_crawler.study.compare.wave import Wave

SMALLEST_JUDGED_MENU = 10
VISITS_THAT_SHOW_A_CAP = 4
NO_STORE = "the menu without a store"


def panel_cautions(
    waves: list[Wave], menu_rows: pa.Table, doubts: set[str | None], visit_lengths: "pd.Series[int] | None"
) -> Iterator[str]:
    yield from _of_each_wave(waves)
    if len(waves) == 1:
        yield "There is only one wave, so nothing can change."
        return
    yield from comparability(waves)

    menus = menu_rows.to_pandas().fillna({"dispensary_id": NO_STORE})
    if cut := int((~menus["is_whole"]).sum()):
        yield f"{cut:,} of {len(menus):,} menus are missing or not whole. What they lack is unobserved, never an exit."
    if NO_TOTAL in doubts:
        yield f"Some saved menus state no total, so they may be first pages. {HOW_TO_STATE_WHOLE}"
    if len(menus) and menus[menus["listed"] > 0].groupby("dispensary_id").size().max() == 1:
        yield (
            "No store is in more than one wave, so no listing can be followed. Give each store the same id or name "
            "in every wave, for example with --column dispensary_id=HEADER."
        )
    listed = menus[menus["listed"] > 0].set_index("dispensary_id")["listed"]
    yield from _doubtful_exits(menus, listed if visit_lengths is None else visit_lengths.rename({"": NO_STORE}))


def _of_each_wave(waves: list[Wave]) -> Iterator[str]:
    """Cautions that differ only in their figures are given once."""
    alike: dict[str, dict[int, str]] = defaultdict(dict)
    for number, wave in enumerate(waves, 1):
        for caution in cautions(wave.manifest):
            alike[re.sub(r":.*\d.*", "", caution)][number] = caution
    for said in alike.values():
        (first, caution), *others = said.items()
        if len(set(said.values())) > 1:
            yield f"Wave {first}: {caution} Likewise, with other figures: wave {named([str(n) for n, _ in others])}."
        else:
            yield caution if len(said) == len(waves) else f"Wave {named(list(map(str, said)))}: {caution}"


def _doubtful_exits(menus: pd.DataFrame, lengths: "pd.Series[int]") -> Iterator[str]:
    """A table does not say whether its menus are whole. These two patterns suggest that they are not."""
    before = menus.groupby("dispensary_id")["listed"].shift()
    exits = menus.assign(before=before)[(menus["menu_status"] == "imported") & (menus["removed"] > 0)]
    exits = exits[exits["before"] >= SMALLEST_JUDGED_MENU]
    waves_with_exits = exits["dispensary_id"].value_counts()
    capped = [
        str(store)
        for store, own in lengths.groupby(level=0)
        if waves_with_exits.get(store, 0) > 1
        and own.value_counts().max() >= max(VISITS_THAT_SHOW_A_CAP, 0.9 * len(own))
    ]
    if capped:
        yield (
            f"At {named(capped)}, as many listings leave as arrive, as on a first page or a page of new "
            "arrivals. Leaving such a page is not an exit. If they are not whole, add --set menu_status=incomplete."
        )
    halved = exits[exits["removed"] > exits["before"] / 2]
    if len(halved):
        places = [f"{row.dispensary_id} in wave {row.wave}" for row in halved.itertuples()]
        yield (
            f"Over half of a menu's listings were removed at once: {named(places)}. Check that the menu was not cut "
            "short, and that its names or ids did not change. A menu_status column can mark a cut menu as incomplete."
        )
