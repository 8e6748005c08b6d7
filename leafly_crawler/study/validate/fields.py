"""The columns that a person may fill, as each sector defines them."""

from dataclasses import dataclass, field, replace
from functools import cache

import pyarrow as pa

from leafly_crawler.schema.columns import Column
from leafly_crawler.storage.delimited import header_key
from mapreduce_jobs.sectors.common.coding import Field, coding_of
from mapreduce_jobs.sectors.common.sector import Sector
from mapreduce_jobs.sectors.known import SECTORS
from mapreduce_jobs.steps.corrections.editing import EXTRACTED, SOURCE_COLUMNS
from mapreduce_jobs.steps.products import PRODUCTS

ID, SECTOR, FORM = "listing_id", "sector", "form"
COLUMNS = {column.name: column for column in PRODUCTS.columns}

SECTOR_FIELD = Field(
    SECTOR,
    "Which kind of product it is. This decides which forms and definitions apply.",
    {
        "cannabis": "Anything with THC, CBD or hemp, wherever it is sold, and the gear for it.",
        "nicotine": "What else a vape or tobacco shop sells, including hardware and liquids with no nicotine.",
    },
)
_WITH_CHOICES = {
    "strain_type": ("indica", "sativa", "hybrid"),
    "thc_basis": ("delta9", "total", "sum", "unknown"),
    "thc_cbd_class": ("thc_dominant", "balanced", "cbd_dominant"),
}


@dataclass(frozen=True)
class Question:
    """A column as it is asked of one sector's listings."""

    column: Column
    field: Field
    forms: tuple[str, ...] = ()  # those that it applies to; empty for all

    @property
    def name(self) -> str:
        return self.column.name

    @property
    def is_list(self) -> bool:
        return bool(pa.types.is_list(self.column.type))

    @property
    def item_type(self) -> pa.DataType:
        return self.column.type.value_type if self.is_list else self.column.type


@dataclass
class Codebook:
    """Every sector's questions. `seen` holds the classes of a run, to which a user's word lists may have added."""

    seen: dict[tuple[str, str], set[str]] = field(default_factory=dict)  # by sector and column

    def question(self, sector: str, name: str) -> Question | None:
        if (asked := _questions(sector).get(name)) and asked.field.choices:
            added = dict.fromkeys(sorted(self.seen.get((sector, name), set()) - set(asked.field.choices)), "")
            return (
                replace(asked, field=replace(asked.field, choices={**asked.field.choices, **added})) if added else asked
            )
        return asked

    def coded(self, sector: Sector) -> list[Question]:
        return [asked for each in coding_of(sector).fields if (asked := self.question(sector.name, each.name))]


def coded_names(sectors: list[Sector] = SECTORS) -> list[str]:
    """In the order of a sheet, with the lists of words last."""
    names = dict.fromkeys(each.name for sector in sectors for each in coding_of(sector).fields)
    return [SECTOR] * (len(sectors) > 1) + sorted(names, key=lambda name: COLUMNS[name].type == pa.list_(pa.string()))


def column_named(header: str) -> str | None:
    """The column of products that a header means, however it is cased and spaced, with or without its unit."""
    return _by_key().get(_key(header)) or _by_key().get(_key(header.partition("(")[0]))


def _key(header: str) -> str:
    return header_key(header).replace("percent", "pct").replace("flavour", "flavor")


@cache
def _by_key() -> dict[str, str]:
    return {_key(name): name for name in COLUMNS} | {"flavor": "flavors", "claim": "claims"}


@cache
def _questions(sector_name: str) -> dict[str, Question]:
    (sector,) = (sector for sector in SECTORS if sector.name == sector_name)
    coding = coding_of(sector)
    own = {*SOURCE_COLUMNS, "strain_type", *(column.name for column in sector.columns if column.name in EXTRACTED)}
    plain = {name: Field(name, COLUMNS[name].meaning, dict.fromkeys(_WITH_CHOICES.get(name, ()), "")) for name in own}
    fields = plain | {each.name: each for each in (SECTOR_FIELD, *coding.fields)}
    return {name: Question(COLUMNS[name], each, coding.applies.get(name, ())) for name, each in fields.items()}
