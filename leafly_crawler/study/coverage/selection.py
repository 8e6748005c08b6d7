"""Narrow a licence list to the active stores of the run's state."""

from collections import Counter
from dataclasses import replace
from datetime import date

from leafly_crawler.errors import InputError
from leafly_crawler.study.coverage.licences import Choices, LicenceList
from leafly_crawler.study.coverage.sites import state_key
from leafly_crawler.study.coverage.standing import is_active, is_store
from leafly_crawler.study.coverage.verdicts import counted, judged, unexpired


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
    listed.leave_out([None if row.site.state in ("", *listed.states) else "other state" for row in listed.counted])
    if not listed.counted:
        raise InputError(f"The list has no licence in {', '.join(listed.states)}: it has {counted(stated)}.")


def keep_active_stores(listed: LicenceList, choices: Choices, collected: date) -> None:
    headers = listed.headers
    for name, option, given in (
        ("status", "--active", choices.active),
        ("kind", "--kind", choices.kinds),
        ("expires", "--as-of", choices.as_of),
    ):
        if given and name not in headers:
            raise InputError(f"{option} needs the list's {name} column. Say which it is with --column {name}=HEADER.")

    if "kind" in headers:
        cells = listed.column("kind")
        judge = is_store if len(set(cells)) > 1 else lambda kind: is_store(kind) is not False
        listed.keep("kind", judged(cells, headers["kind"], judge, "--kind", choices.kinds), "--kind")
    else:
        listed.notes.append("The list gives no kind of licence, so every licence is taken to be a store's.")

    listed.others.clear()  # a store's own farm must not keep it from a match, as its lapsed licence does

    if "status" in headers:
        cells, header = listed.column("status"), headers["status"]
        values = set(cells)
        verdicts = judged(cells, header, lambda cell: is_active(cell, values, header), "--active", choices.active)
        listed.keep("status", verdicts, "--active")
    if choices.as_of or ("status" not in headers and "expires" in headers):
        _keep_unexpired(listed, choices.as_of, collected)
    elif "status" not in headers:
        listed.notes.append("The list gives no status and no date of expiry, so every licence is taken to be active.")
    else:
        headers.pop("expires", None)


def _keep_unexpired(listed: LicenceList, given: date | None, collected: date) -> None:
    day, cells = given or collected, listed.column("expires")
    verdicts = unexpired(cells, listed.headers["expires"], day)
    expired = sum(not verdicts[cell] for cell in cells)
    if expired == len(cells) or (not given and expired > len(cells) / 2):
        raise InputError(
            f"{expired:,} of the list's {len(cells):,} licences had expired by {day}, so it may be older than that. "
            "Give the list's own date with --as-of YYYY-MM-DD."
        )
    listed.leave_out([None if verdicts[cell] else f"expired before {day}" for cell in cells])
    if not given:
        listed.notes.append(f"The list gives no status, so a licence is active unless it expired before {day}.")
