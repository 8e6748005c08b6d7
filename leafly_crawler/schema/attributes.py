"""The `attributes` column: a JSON object of labels and values, with a price option's own before its product's."""

import json
from collections.abc import Iterable

Attribute = tuple[str, str]  # a label and its value, as the source gives them


def written(*levels: Iterable[Attribute]) -> str | None:
    """A label's first value stands, so give the option's attributes before the product's."""
    stated: dict[str, str] = {}
    for level in levels:
        for label, value in level:
            if label.strip() and value.strip():
                stated.setdefault(label, value)
    return json.dumps(stated, ensure_ascii=False) if stated else None


def parsed(attributes: str | None) -> list[Attribute]:
    return list(json.loads(attributes).items()) if attributes else []
