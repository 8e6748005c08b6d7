import pytest

from leafly_crawler.api import load_tables
from leafly_crawler.errors import InputError
from mapreduce_jobs.steps.tables import TABLES


def test_missing_values_do_not_change_a_columns_type(run):
    tables = load_tables(str(run.path))
    assert list(tables) == list(TABLES)
    kinds = tables["products"].dtypes[["listing_id", "brand", "price", "pack_count", "is_medical", "fetched_at"]]
    assert list(map(str, kinds)) == ["str", "str", "float64", "Int64", "boolean", "datetime64[us, UTC]"]


def test_a_partial_run_warns_and_an_unknown_table_is_refused(run):
    with run.edit_manifest() as manifest:
        manifest.status = "partial"
    with pytest.warns(UserWarning, match="is partial"):
        assert list(load_tables(run.path, "rejects")) == ["rejects"]
    with pytest.raises(InputError, match="The tables are products"):
        load_tables(run.path, "product")
