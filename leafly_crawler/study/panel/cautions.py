"""What a reader must know before using a panel's figures."""

import re
from collections import defaultdict
from collections.abc import Iterator

import pyarrow as pa

from leafly_crawler.provenance import cautions
from leafly_crawler.study.compare.cautions import comparability, named
from leafly_crawler.study.compare.menus import CAPPED, HOW_TO_STATE_WHOLE, LACKING, NO_TOTAL
from leafly_crawler.study.compare.wave import Wave

NO_STORE = "the menu without a store"
_SIGNS = {
    NO_TOTAL: "saved menus state no total",
    CAPPED: "as many listings leave as arrive",
    LACKING: "a menu lacks over half of the listings of another wave",
}

Doubts = dict[str | None, set[str | None]]  # each reason for doubting a menu, with its stores


def panel_cautions(waves: list[Wave], menu_rows: pa.Table, doubts: Doubts) -> Iterator[str]:
    yield from _of_each_wave(waves)
    if len(waves) == 1:
        yield "There is only one wave, so nothing can change."
        return
    yield from comparability(waves)

    menus = menu_rows.to_pandas().fillna({"dispensary_id": NO_STORE})
    if cut := int((~menus["is_whole"]).sum()):
        yield f"{cut:,} of {len(menus):,} menus are missing or not whole. What they lack is unobserved, never an exit."
    for reason, sign in _SIGNS.items():
        if stores := sorted(store or NO_STORE for store in doubts.get(reason, ())):
            yield f"At {named(stores)}, {sign}, so such menus may be first pages. {HOW_TO_STATE_WHOLE}"
    if len(menus) and menus[menus["listed"] > 0].groupby("dispensary_id").size().max() == 1:
        yield (
            "No store is in more than one wave, so no listing can be followed. Give each store the same id or name "
            "in every wave, for example with --column dispensary_id=HEADER."
        )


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
