"""What the rules find in one listing: values, the evidence for each, and flags."""

from typing import Any, NamedTuple, Protocol

NAME, FIELD, DESCRIPTION, DERIVED = "name", "field", "description", "derived"


class Quotable(Protocol):
    """Whatever a value can be read from: its words, and the text that they stand in."""

    @property
    def origin(self) -> str: ...
    @property
    def text(self) -> str: ...


class Mention(NamedTuple):
    """A listed term that a text uses."""

    kind: str
    text: str
    origin: str
    doubtful: bool = False


class Derived(NamedTuple):
    """The working for a value that follows from others."""

    text: str
    origin: str = DERIVED


class Evidence(NamedTuple):
    column: str
    value: str
    origin: str
    matched: str
    rule: str


class Findings:
    def __init__(self) -> None:
        self.values: dict[str, Any] = {}
        self.evidence: list[Evidence] = []
        self.flags: set[str] = set()

    def copy(self) -> "Findings":
        """Words may be added to the copy's new columns, but not to the lists that it shares."""
        found = Findings()
        found.values, found.evidence, found.flags = self.values.copy(), self.evidence.copy(), self.flags.copy()
        return found

    def put(self, column: str, value: str | float | bool, source: Quotable, rule: str) -> None:
        if isinstance(value, float):
            value = round(value, 4)
        self.values[column] = value
        self.evidence.append(Evidence(column, as_text(value), source.origin, source.text, rule))

    def add(self, column: str, word: str, source: Quotable, rule: str) -> None:
        """Add a word to a list column. The first source of each word is its evidence."""
        words = self.values.setdefault(column, [])
        if word not in words:
            words.append(word)
            words.sort()
            self.evidence.append(Evidence(column, word, source.origin, source.text, rule))

    def add_term(self, column: str, term: Mention, rule: str) -> None:
        """Add a term's class to a list column. Each distinct term is evidence, so that terms can be counted."""
        if term.kind not in self.values.get(column, ()):
            self.add(column, term.kind, term, rule)
            return
        text = term.text.lower()
        for line in self.evidence:
            if line.value == term.kind and line.column == column and line.matched.lower() == text:
                return
        self.evidence.append(Evidence(column, term.kind, term.origin, term.text, rule))


def as_text(value: str | float | bool) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return value if isinstance(value, str) else f"{value:.10g}"


def near(one: float, other: float, tolerance: float = 0.03) -> bool:
    return abs(one - other) <= tolerance * max(one, other)


def whole_number(quotient: float) -> int | None:
    """The whole number that a quotient of rounded figures stands for."""
    return round(quotient) if abs(quotient - round(quotient)) <= min(0.012 * quotient, 0.35) else None
