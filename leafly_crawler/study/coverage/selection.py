"""Which rows of a licence list are active stores of the run's state. A value in doubt is refused, never guessed."""

import re
import shlex
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date

from leafly_crawler.errors import InputError
from leafly_crawler.prose import first_of
from leafly_crawler.study.coverage.licences import Choices, LicenceList, is_active, is_store, plain
from leafly_crawler.study.coverage.sites import state_key
from leafly_crawler.tabular.cells import moment

_OPTIONS = {"status": "--active", "kind": "--kind", "expires": "--as-of"}
_TIME_OF_DAY = re.compile(r"[T ]\d\d?:\d\d.*")


def keep_state(listed: LicenceList, given: str | None, run_states: set[str]) -> None:
    stated = Counter(licence.site.state for licence in listed.counted if licence.site.state)
    if given:
        states = {state_key(given)}
    elif stated:  # a stray row from another state does not make it that state's list
        states = {state for state, n in stated.items() if n * 20 >= max(stated.values())}
    elif len(run_states) > 1:
        raise InputError(
            f"The list does not say which state it is of, and the run has stores in {', '.join(sorted(run_states))}. "
            f"Say which with --state, as in --state {min(run_states)}."
        )
    else:
        states = run_states
        listed.notes += [
            f"The list names no state, so it is taken to be of {state}, as the run is." for state in states
        ]
    if run_states and not states & run_states:
        raise InputError(
            f"The list is of {', '.join(sorted(states))}, and the run's stores are in {', '.join(sorted(run_states))}."
        )
    listed.states = sorted(states & run_states or states)
    if len(listed.states) == 1:
        listed.counted = [
            replace(row, site=replace(row.site, state=row.site.state or listed.states[0])) for row in listed.counted
        ]
    listed.leave_out([None if listed.covers(row.site) else "other state" for row in listed.counted])
    if not listed.counted:
        raise InputError(f"The list has no licence in {', '.join(listed.states)}: it has {_tally(stated)}.")


def keep_active_stores(listed: LicenceList, choices: Choices, collected: date) -> None:
    headers = listed.headers
    for name, given in ("status", choices.active), ("kind", choices.kinds), ("expires", choices.as_of):
        if given and name not in headers:
            raise InputError(
                f"{_OPTIONS[name]} needs the list's {name} column. Say which it is with --column {name}=HEADER."
            )

    if "kind" not in headers:
        listed.notes.append("The list gives no kind of licence, so every licence is taken to be a store's.")
    elif len(set(listed.column("kind"))) == 1:  # a list of one kind is of stores, unless it says otherwise
        _keep_values(listed, "kind", choices.kinds, lambda kind: is_store(kind) is not False)
    else:
        _keep_values(listed, "kind", choices.kinds, is_store)

    listed.others.clear()  # a store's own farm must not keep it from a match, as its lapsed licence does

    if "status" in headers:
        statuses = set(listed.column("status"))
        _keep_values(listed, "status", choices.active, lambda status: is_active(status, statuses, headers["status"]))
    if choices.as_of or ("status" not in headers and "expires" in headers):
        _keep_unexpired(listed, choices.as_of, collected)
    elif "status" not in headers:
        listed.notes.append("The list gives no status and no date of expiry, so every licence is taken to be active.")
    else:
        headers.pop("expires", None)


def _keep_values(listed: LicenceList, name: str, given: Sequence[str], judge: Callable[[str], bool | None]) -> None:
    """Those that the user gave with the field's option, or else those whose words pass. An empty cell does not."""
    cells, header, option = listed.column(name), listed.headers[name], _OPTIONS[name]
    values = Counter(cells)
    for value in given:
        if plain(value) not in map(plain, values):
            raise InputError(f"{option} {value!r}: the column {header!r} holds only {_tally(values)}.")
    verdicts: dict[str, bool | None]
    if given:
        verdicts = {value: plain(value) in map(plain, given) for value in values}
    else:
        verdicts = {value: judge(value) if value else False for value in values}
    kept = [value for value in values if verdicts[value]]
    doubtful = Counter(cell for cell in cells if verdicts[cell] is None)
    if doubtful:
        example = kept[:3] or list(doubtful)[:1]
        raise InputError(
            f"The column {header!r} holds {_tally(doubtful)}, and it is not clear whether such a licence is "
            f"{'active' if name == 'status' else 'for a store'}. Name each value that counts, as in: "
            f"{' '.join(f'{option} {shlex.quote(value)}' for value in example)}. Its values are {_tally(values)}."
        )
    if not kept:
        raise InputError(
            f"No row of the list is an active store licence: the column {header!r} holds {_tally(values)}. "
            f"Name the values that count with {option}."
        )
    listed.kept[name] = sorted(kept)
    listed.leave_out([None if verdicts[cell] else cell or f"no {name}" for cell in cells])


def _keep_unexpired(listed: LicenceList, given: date | None, collected: date) -> None:
    """A licence with no date of expiry has not expired."""
    day, cells = given or collected, listed.column("expires")
    days = _days(cells, listed.headers["expires"])
    has_expired = [days.get(cell, day) < day for cell in cells]
    expired = sum(has_expired)
    if expired == len(cells) or (not given and expired > len(cells) / 2):
        raise InputError(
            f"{expired:,} of the list's {len(cells):,} licences had expired by {day}, so it may be older than that. "
            "Give the list's own date with --as-of YYYY-MM-DD."
        )
    listed.leave_out([f"expired before {day}" if is_over else None for is_over in has_expired])
    if not given:
        listed.notes.append(f"The list gives no status, so a licence is active unless it expired before {day}.")


def _days(cells: list[str], header: str) -> dict[str, date]:
    """The month comes first, unless some date of the column shows that the day does."""
    readings = {cell: moment(_TIME_OF_DAY.sub("", cell)) for cell in sorted(set(cells)) if cell}
    for cell, read in readings.items():
        if not read.has_value:
            raise InputError(
                f"The column {header!r} holds {cell[:40]!r}, which is not a date. Mend it, or count every licence "
                "with --column expires="
            )
    if any(read.american is None for read in readings.values()):
        return {cell: (read.european or read.american).date() for cell, read in readings.items()}
    return {cell: read.american.date() for cell, read in readings.items()}


def _tally(values: Counter[str]) -> str:
    return first_of([f"{repr(value[:60]) if value else 'empty'} ({n:,})" for value, n in values.most_common()], 20)
