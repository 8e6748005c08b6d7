"""Which rows of a licence list are active stores. A value that leaves it in doubt is refused, never guessed."""

import re
import shlex
from collections import Counter
from collections.abc import Callable, Sequence
from datetime import date

from leafly_crawler.errors import InputError
from leafly_crawler.study.coverage.standing import plain

Verdicts = dict[str, bool]  # for each value of a column, whether its rows count


def judged(
    cells: list[str], header: str, judge: Callable[[str], bool | None], option: str, given: Sequence[str]
) -> Verdicts:
    """By the values that the user gave with the option, or else by their words. An empty cell does not count."""
    values = Counter(cells)
    if given:
        wanted = {plain(value): value for value in given}
        if absent := [value for key, value in wanted.items() if key not in set(map(plain, values))]:
            raise InputError(f"{option} {absent[0]!r}: the column {header!r} holds only {counted(values)}.")
        return {value: plain(value) in wanted for value in values}
    verdicts = {value: judge(value) if value else False for value in values}
    if doubtful := Counter({value: values[value] for value in values if verdicts[value] is None}):
        example = [value for value in values if verdicts[value]][:3] or list(doubtful)[:1]
        raise InputError(
            f"The column {header!r} holds {counted(doubtful)}, and it is not clear whether such a licence is "
            f"{'active' if option == '--active' else 'for a store'}. Name each value that counts, as in: "
            f"{' '.join(f'{option} {shlex.quote(value)}' for value in example)}. Its values are {counted(values)}."
        )
    return {value: bool(verdict) for value, verdict in verdicts.items()}


def unexpired(cells: list[str], header: str, day: date) -> Verdicts:
    """A licence with no date of expiry has not expired."""
    import pandas as pd

    texts = sorted(set(cells) - {""})
    day_first = any(re.match(r"(1[3-9]|2\d|3[01])[/.-]", text) for text in texts)
    verdicts = {"": True}
    for text in texts:
        is_date = re.search(r"\d[-/. ,]+\w+[-/. ,]+\d|[A-Za-z]{3}\.? \d+, \d{4}", text[:40])
        first = day_first and not re.match(r"\d{4}", text)
        read = pd.to_datetime(text, format="mixed", dayfirst=first, errors="coerce") if is_date else pd.NaT
        if pd.isna(read):
            raise InputError(
                f"The column {header!r} holds {text[:40]!r}, which is not a date. Mend it, or count every licence "
                "with --column expires="
            )
        verdicts[text] = read.date() >= day
    return verdicts


def counted(values: Counter[str]) -> str:
    shown = [f"{repr(value[:60]) if value else 'empty'} ({n:,})" for value, n in values.most_common(20)]
    return ", ".join(shown) + (f" and {len(values) - 20:,} more" if len(values) > 20 else "")
