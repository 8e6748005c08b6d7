"""What a reader must know before using a panel's figures."""

from collections import defaultdict
from collections.abc import Iterator

import pandas as pd
import pyarrow as pa

from leafly_crawler.storage.provenance import cautions
from leafly_crawler.study.compare.cautions import comparability, named
from leafly_crawler.study.compare.menus import HOW_TO_STATE_WHOLE, NO_TOTAL
from leafly_crawler.study.compare.wave import Wave

SMALLEST_JUDGED_MENU = 10
CHANGES_THAT_SHOW_A_CAP = 3


def panel_cautions(waves: list[Wave], menu_rows: pa.Table, doubts: set[str | None]) -> Iterator[str]:
    waves_of = defaultdict(list)
    for number, wave in enumerate(waves, 1):
        for caution in cautions(wave.manifest):
            waves_of[caution].append(str(number))
    for caution, numbers in waves_of.items():
        yield caution if len(numbers) == len(waves) else f"Wave{'s' * (len(numbers) > 1)} {named(numbers)}: {caution}"
    if len(waves) == 1:
        yield "There is only one wave, so nothing can change."
        return
    yield from comparability(waves)

    menus = menu_rows.to_pandas().fillna({"dispensary_id": "the rows without a store"})
    if cut := int((~menus["is_whole"]).sum()):
        yield f"{cut:,} of {len(menus):,} menus are missing or not whole. What they lack is unobserved, never an exit."
    if NO_TOTAL in doubts:
        yield f"Some saved menus state no total, so they may be first pages. {HOW_TO_STATE_WHOLE}"
    if len(menus) and menus[menus["listed"] > 0].groupby("dispensary_id").size().max() == 1:
        yield (
            "No store is in more than one wave, so no listing can be followed. Give each store the same id or name "
            "in every wave, for example with --column dispensary_id=HEADER."
        )
    yield from _doubtful_exits(menus)


def _doubtful_exits(menus: pd.DataFrame) -> Iterator[str]:
    """A table does not say whether its menus are whole. These two patterns suggest that they are not."""
    before = menus.groupby("dispensary_id")["listed"].shift()
    exits = menus.assign(before=before)[(menus["menu_status"] == "imported") & (menus["removed"] > 0)]
    exits = exits[exits["before"] >= SMALLEST_JUDGED_MENU]
    same_length = (exits["listed"] == exits["before"]).groupby(exits["dispensary_id"]).agg(["sum", "mean"])
    capped = same_length[(same_length["sum"] >= CHANGES_THAT_SHOW_A_CAP) & (same_length["mean"] >= 0.8)]
    if len(capped):
        yield (
            f"At {named(list(capped.index))}, as many listings leave as arrive, as on a first page or a page of new "
            "arrivals. Leaving such a page is not an exit. If they are not whole, add --set menu_status=incomplete."
        )
    halved = exits[exits["removed"] > exits["before"] / 2]
    if len(halved):
        places = [f"{row.dispensary_id} in wave {row.wave}" for row in halved.itertuples()]
        yield (
            f"Over half of a menu's listings were removed at once: {named(places)}. Check that the menu was not cut "
            "short, and that its names or ids did not change. A menu_status column can mark a cut menu as incomplete."
        )
