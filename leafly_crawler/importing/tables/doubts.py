"""Whole columns whose figures no menu could hold, as they stand. The unit is then asked for, never guessed."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from leafly_crawler.importing.tables.cells import DATE
from leafly_crawler.importing.tables.columns import POTENCIES, Field
from leafly_crawler.importing.tables.staging import Staged
from leafly_crawler.importing.tables.survey import Survey

IMPLAUSIBLE_PRICE = "implausible_price"
HIGHEST_MEDIAN_PRICE = 400

_BARE = r"^[\d.,]+$"


class Doubt(NamedTuple):
    note: str
    fields: tuple[Field, ...] = ()
    withheld: str = ""  # a pattern for those fields' cells that are left unread
    flag: str = ""  # for every row that has a price


def doubts(staged: Staged, surveys: dict[Field, Survey]) -> Iterator[Doubt]:
    by_column = {f.column: (f, survey) for f, survey in surveys.items() if not f.fills_gaps}
    if "price" in by_column and not staged.field("price_unit"):
        yield from _cents(*by_column["price"], staged)
    if "thc" in by_column:
        yield from _fractions({c: by_column[c] for c in POTENCIES if c in by_column}, staged)
    if "size" in by_column:
        yield from _sizes(*by_column["size"], staged)
    if "fetched_at" in by_column:
        yield from _dates(*by_column["fetched_at"])


def _median(figures: Counter[float]) -> float:
    passed, half = 0, figures.total() / 2
    return next((figure for figure in sorted(figures) if (passed := passed + figures[figure]) >= half), 0)


def _cents(field: Field, survey: Survey, staged: Staged) -> Iterator[Doubt]:
    prices = Counter({figure: count for figure, count in survey.bare.items() if figure})
    is_bare = 2 * survey.bare.total() > staged.filled[field] and all(figure.is_integer() for figure in prices)
    if is_bare and field.unit not in ("cents", "dollars") and (median := _median(prices)) > HIGHEST_MEDIAN_PRICE:
        yield Doubt(
            f"the prices in {field.header} are whole numbers around {median:,.0f}, too high for a menu. They are "
            f"flagged {IMPLAUSIBLE_PRICE} and enter no statistic. If they are cents, pass --unit price=cents; if they "
            "are right as they stand, --unit price=dollars.",
            flag=IMPLAUSIBLE_PRICE,
        )


def _fractions(potencies: dict[str, tuple[Field, Survey]], staged: Staged) -> Iterator[Doubt]:
    """Hemp has a THC under 1 too, but beside a CBD over 1."""
    thc, survey = potencies["thc"]
    others = [figure for column, (_, each) in potencies.items() if column != "thc" for figure in each.bare]
    small = sum(count for figure, count in survey.bare.items() if 0 < figure < 1)
    large = sum(count for figure, count in survey.bare.items() if figure > 1)
    is_bare = 2 * survey.bare.total() > staged.filled[thc] and not staged.field("thc_unit")
    if is_bare and thc.unit in ("", "percent") and small > large and max(others, default=0) <= 1:
        fields = tuple(field for field, each in potencies.values() if each.bare and not field.unit)
        options = " ".join(f"--unit {column}=fraction" for column, (_, each) in potencies.items() if each.bare)
        outcome = " They were left unread; if they are percentages, pass --unit thc=percent." if not thc.unit else ""
        yield Doubt(
            f"most figures in {thc.header} are under 1. If 0.2 means 20%, pass {options}.{outcome}",
            () if thc.unit else fields,
            r"^0?[.,]\d+$",
        )


def _dates(field: Field, survey: Survey) -> Iterator[Doubt]:
    """A column that only may be the date of collection is no reason to refuse a file."""
    if field.carried_as and survey.ambiguous and len(survey.conventions) != 1:
        yield Doubt(
            f"{next(iter(survey.ambiguous))!r} in {field.header} could have the day or the month first, so the column "
            "was not read as fetched_at. Write dates as YYYY-MM-DD.",
            (field,),
            ".",
        )


def _sizes(field: Field, survey: Survey, staged: Staged) -> Iterator[Doubt]:
    has_unit = field.unit or staged.field("size_unit")
    if survey.unread:
        yield Doubt(
            f"{survey.unread.total():,} of the sizes in {field.header}, such as {next(iter(survey.unread))!r}, have "
            "become dates, as 1/8 does in a spreadsheet. They were left unread. Format the column as text and type "
            "them again.",
            (field,),
            rf"{DATE}|^\d{{5}}$" + ("" if has_unit else r"|^0?[.,](?:125|25|5)0*$"),
        )
    elif survey.bare and not has_unit:
        advice = "Say which with --unit size=g or --unit size=oz."
        if 0.125 in survey.bare and 3.5 not in survey.bare:
            yield Doubt(
                f"the bare figures in {field.header} may be ounces, and were left unread. {advice}", (field,), _BARE
            )
        elif 2 * survey.bare.total() > staged.filled[field]:
            yield Doubt(
                f"the figures in {field.header} have no unit, and count as grams only where that fits. {advice}"
            )
