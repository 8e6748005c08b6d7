"""Which rows of a run meet the user's SQL conditions, and how many each one removes."""

import re
from difflib import get_close_matches

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from leafly_crawler.errors import InputError
from leafly_crawler.schema.arrays import with_columns
from leafly_crawler.storage.manifest import SubsetStep
from leafly_crawler.study.subset.parent import Parent
from mapreduce_jobs.steps.products import PRODUCTS

_ROW = "row of the parent"
# The same answer on every machine; then no files, network, extensions or Python objects, and no way to undo that.
_SETTINGS = """
SET TimeZone = 'UTC'; SET threads = 1; SELECT setseed(0);
SET temp_directory = ''; SET enable_external_access = false; SET python_enable_replacements = false;
SET autoinstall_known_extensions = false; SET autoload_known_extensions = false; SET lock_configuration = true
"""
_EXAMPLE = "A condition is SQL, such as: state = 'NV' AND price < 50 AND list_contains(flavors, 'fruit')"


def select(parent: Parent, conditions: list[str]) -> tuple[NDArray[np.bool_], list[SubsetStep]]:
    """Each condition sees only the rows that the earlier ones kept."""
    rows, names = _named_columns(parent, " ".join(conditions).casefold())
    steps: list[SubsetStep] = []
    with duckdb.connect() as database:
        database.execute(_SETTINGS)
        database.register("dispensaries", parent.stores)
        for condition in conditions:
            database.register("products", rows)
            holds = _evaluate(database, condition, names)
            kept = rows.filter(holds)
            steps.append(SubsetStep(condition, len(rows) - len(kept), holds.null_count, len(kept)))
            rows = kept
    is_kept = np.zeros(parent.products.rows, bool)
    is_kept[rows[_ROW].to_numpy()] = True
    return is_kept, steps


def _named_columns(parent: Parent, text: str) -> tuple[pa.Table, list[str]]:
    """The columns that the text may name, and the names of all. A store's is NAME, or store_NAME in any case."""
    own = parent.products.schema.names
    taken = {name.casefold() for name in own}
    of_store = {
        alias: name
        for prefix in ("", "store_")
        for name in parent.stores.column_names
        if (alias := prefix + name).casefold() not in taken
    }
    rows = parent.products.read([name for name in own if name.casefold() in text or name == "dispensary_id"])
    store = pc.index_in(rows["dispensary_id"], parent.stores["dispensary_id"])
    for alias in (alias for alias in of_store if alias.casefold() in text):
        rows = rows.append_column(alias, parent.stores[of_store[alias]].take(store))
    # A table's rows may hold their store's facts, such as zip, which the rows of other files beside them lack.
    for name in set(rows.column_names).intersection(parent.stores.column_names) - set(PRODUCTS.names):
        if rows[name].type == parent.stores[name].type:
            rows = with_columns(rows, {name: pc.coalesce(rows[name], parent.stores[name].take(store))})
    return rows.append_column(_ROW, pa.array(np.arange(len(rows)))), [*own, *of_store]


def _evaluate(database: duckdb.DuckDBPyConnection, condition: str, names: list[str]) -> pa.ChunkedArray:
    try:
        products = database.table("products")
        answer = products.select(duckdb.SQLExpression(f'"{_ROW}"'), duckdb.SQLExpression(condition))
        if [str(kind) for kind in answer.types[1:]] != ["BOOLEAN"]:
            raise InputError(f'--where "{condition}" is not true or false of a row. {_EXAMPLE}')
        found = pa.table(answer).rename_columns([_ROW, "holds"])
        is_one_for_each = len(found) == products.shape[0]
    except duckdb.PermissionException:
        raise InputError(f'--where "{condition}": a condition cannot use files or the network.') from None
    except (duckdb.Error, pa.ArrowException, OSError) as error:
        raise InputError(f'--where "{condition}": {_explained(str(error), names)}') from None
    if not is_one_for_each:
        raise InputError(f'--where "{condition}" does not give one answer for each row. {_EXAMPLE}')
    return found.sort_by(_ROW)["holds"]


def _explained(error: str, names: list[str]) -> str:
    missing = re.search(r'(?:Referenced column|does not have a column named) "(.*?)"', error)
    if not missing:
        return f"{error.splitlines()[0].partition('Error: ')[2].rstrip('.!') or error}. {_EXAMPLE}"
    typed, folded = missing[1].casefold(), {name.casefold(): name for name in names}
    likely = [*get_close_matches(typed, folded, 3, 0.7), *(name for name in folded if name.startswith(f"{typed}_"))]
    advice = f"Did you mean {' or '.join(folded[name] for name in list(dict.fromkeys(likely))[:3])}? " if likely else ""
    return f"there is no column {missing[1]}. {advice}If it is a text, put it in single quotes: '{missing[1]}'."
