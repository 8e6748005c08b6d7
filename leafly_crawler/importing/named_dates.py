"""The date in the name of a file, a folder or a sheet."""

import re
from contextlib import suppress
from datetime import UTC, datetime

_MONTH, _DAY = "(0[1-9]|1[0-2])", "(0[1-9]|[12][0-9]|3[01])"
_PAST_TWELVE = "(1[3-9]|2[0-9]|3[01])"
_CLOCK = r"(?:[T_ -]?(?P<hour>[01][0-9]|2[0-3])[-_:.]?(?P<minute>[0-5][0-9])(?:[-_:.]?[0-5][0-9])?Z?)?"
_YEAR_FIRST = re.compile(rf"(?<![0-9])(20[0-9]{{2}})([-_./]?){_MONTH}\2{_DAY}{_CLOCK}(?![0-9])")
_MONTH_FIRST = re.compile(rf"(?<![0-9]){_MONTH}([-_.]){_PAST_TWELVE}\2(20[0-9]{{2}})(?![0-9])")
_DAY_FIRST = re.compile(rf"(?<![0-9]){_PAST_TWELVE}([-_.]){_MONTH}\2(20[0-9]{{2}})(?![0-9])")
_SINCE_1970 = re.compile(r"(?<![0-9a-zA-Z])(1[5-8][0-9]{8})(?:[0-9]{3})?(?![0-9a-zA-Z])")


def day_in(name: str) -> datetime | None:
    """The last date in a path, with its time of day if it has one."""
    for found in reversed(list(_YEAR_FIRST.finditer(_year_first(name)))):
        with suppress(ValueError):
            clock = int(found["hour"] or 0), int(found["minute"] or 0)
            return datetime(int(found[1]), int(found[3]), int(found[4]), *clock, tzinfo=UTC)
    return None


def without_dates(name: str) -> str:
    return _YEAR_FIRST.sub("", _year_first(name))


def _year_first(name: str) -> str:
    """Only dates that can be read in one way are rewritten, so 03-04-2025 stays."""
    name = _SINCE_1970.sub(lambda found: f"{datetime.fromtimestamp(int(found[1]), UTC):%Y-%m-%dT%H%M}", name)
    return _DAY_FIRST.sub(r"\4-\3-\1", _MONTH_FIRST.sub(r"\4-\1-\3", name))
