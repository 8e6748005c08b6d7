"""Options that several commands take are declared once, as a signature."""

from collections.abc import Callable
from functools import wraps
from inspect import Parameter, Signature, signature
from typing import Any

from leafly_crawler.errors import InputError, switch_of

Command = Callable[..., None]
Given = dict[str, Any]  # the options of a group that the user set, by name


def taking(**groups: Signature) -> Callable[[Command], Command]:
    """Add each group's options to a command, which receives them as one `Given` under the group's name."""

    def decorate(command: Command) -> Command:
        own = {name: p for name, p in signature(command).parameters.items() if name not in groups}
        added = {
            group: [p for name, p in source.parameters.items() if name not in own] for group, source in groups.items()
        }

        @wraps(command)
        def expanded(**values: Any) -> None:
            given = {
                group: {p.name: values[p.name] for p in parameters if values[p.name] != p.default}
                for group, parameters in added.items()
            }
            command(**{name: values[name] for name in own}, **given)

        every = [*own.values(), *(p for parameters in added.values() for p in parameters)]
        vars(expanded)["__signature__"] = Signature([p.replace(kind=Parameter.KEYWORD_ONLY) for p in every])
        expanded.__annotations__ = {p.name: p.annotation for p in every}
        return expanded

    return decorate


def switches(given: Given) -> str:
    return ", ".join(map(switch_of, given))


def pairs_of(typed: list[str] | None, option: str, second: str, if_twice: str) -> dict[str, str]:
    """The values of a repeated COLUMN=VALUE option. `second` and `if_twice` end the two refusals."""
    found: dict[str, str] = {}
    for pair in typed or []:
        column, equals, value = pair.partition("=")
        if not (column and equals):
            raise InputError(f"{option} {pair!r} should be our column, =, and {second}.")
        if found.setdefault(column.strip(), value) != value:
            raise InputError(f"{option} names {column.strip()} twice. {if_twice}")
    return found
