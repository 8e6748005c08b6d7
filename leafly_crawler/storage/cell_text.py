"""A value that a workbook, JSON or Parquet stores with a type, as the text of a cell."""

import json


class Figure(str):
    """The text of a stored number. Its point is a decimal point, whatever the table's other cells use."""

    __slots__ = ()


def cell_text(value: object) -> str:
    match value:
        case str():
            return value if value.isascii() else value.encode(errors="replace").decode()  # half an emoji
        case None:
            return ""
        case float():
            return Figure(repr(value).removesuffix(".0")) if value == value else ""
        case list() | dict():
            return cell_text(json.dumps(value, ensure_ascii=False, default=str))
        case _:
            return str(value)
