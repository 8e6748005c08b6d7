"""A small delimited file, for the table of dose limits."""

from pathlib import Path

from leafly_crawler.tabular.cells import Row
from leafly_crawler.tabular.delimited import split_lines
from leafly_crawler.tabular.headers import IsKnown, find_header
from leafly_crawler.tabular.headers import header_key as header_key
from leafly_crawler.tabular.text import read_lines


def read_table(path: Path, is_known: IsKnown) -> tuple[list[str], list[Row]]:
    """Its header and the rows below it. Where no header is known, it is empty and all rows are given."""
    rows = list(split_lines(read_lines(path, str(path)), is_known, path)[1])
    position, known = find_header([cells for _, cells in rows], is_known)
    return (rows[position][1], rows[position + 1 :]) if known else ([], rows)
