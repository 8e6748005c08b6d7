"""UTF-8 CSV in which no cell can run as a formula."""

import codecs
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from leafly_crawler.publish.exports.flat import FlatTable
from leafly_crawler.schema.columns import TEXT

# Text that already opens with apostrophes gets one more, so that importing can always take exactly one off.
_FORMULA = r"^'*\s*[=+@-]"
_NEGATIVE_NUMBER = r"^-\d+(\.\d+)?$"


def write_csv(flat: FlatTable, path: Path) -> list[str]:
    with path.open("wb") as file:
        file.write(codecs.BOM_UTF8)  # without it, Excel reads UTF-8 as the system's old code page
        names = csv_names(flat.table.names)
        csv.write_csv(pa.schema((name, TEXT) for name in names).empty_table(), file)
        for arrays in flat.batches():
            csv.write_csv(pa.table(list(map(_cells, arrays)), names), file, csv.WriteOptions(include_header=False))
    return []


def csv_names(names: list[str]) -> list[str]:
    return list(_guarded(pa.array(names, TEXT)).to_pylist())


def _cells(values: pa.Array) -> pa.Array:
    if pa.types.is_timestamp(values.type):
        return pc.replace_substring(values.cast(TEXT), " ", "T")
    return _guarded(values) if values.type == TEXT else values


def _guarded(texts: pa.Array) -> pa.Array:
    risky = pc.match_substring_regex(texts, _FORMULA)
    if not risky.true_count:
        return texts
    risky = pc.and_not(risky, pc.match_substring_regex(texts, _NEGATIVE_NUMBER))
    return pc.if_else(risky, pc.binary_join_element_wise("'", texts, ""), texts)
