import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from leafly_crawler.schema.arrays import distinct_rows
from leafly_crawler.schema.listings import LISTINGS
from mapreduce_jobs.runtime.engine import wire
from mapreduce_jobs.runtime.engine.flow import Flow, JobPlan, by_hash, by_range, split
from mapreduce_jobs.runtime.engine.inputs import read_batches
from mapreduce_jobs.runtime.launcher import make_plan
from tests.jobs.support import listings

texts = st.lists(st.text(max_size=4), min_size=1)


@given(st.lists(st.none() | st.text()), st.sampled_from([wire.COMPACT, wire.QUICK]))
def test_any_text_survives_the_shuffle_as_one_line(values, codec):
    table = pa.table({"text": pa.array(values, pa.string())})
    line = wire.BatchProtocol().write("stream:00001", wire.encode(table, codec))
    key, payload = wire.BatchProtocol().read(line)
    assert line.splitlines() == [line]
    assert (key, wire.decode(payload)) == ("stream:00001", table)


@given(texts, texts)
def test_sorted_ranges_are_a_sorted_table(keys, boundaries):
    table = pa.table({"key": keys})
    parts = split(table, by_range(table["key"], sorted(boundaries)))
    assert [key for _, part in parts for key in sorted(part["key"].to_pylist())] == sorted(keys)


def test_a_key_has_its_bucket_in_every_process():
    assert by_hash(pa.array(["a", "b", None, "a"]), 1000).tolist() == [907, 681, 0, 907]


@given(st.lists(st.tuples(st.none() | st.integers(0, 3), st.none() | st.sampled_from("ab")), min_size=1))
def test_distinct_rows_rebuild_the_table(rows):
    numbers, letters = zip(*rows, strict=True)
    table = pa.table({"number": pa.array(numbers, pa.int64()), "letter": pa.array(letters, pa.string())})
    unique, positions = distinct_rows(table)
    assert len(unique) == len(set(rows))
    assert unique.take(positions) == table


def test_no_batch_carries_another_buckets_values():
    evidence = pa.table({"listing_id": pa.array(["a" * 64, "z" * 64]).dictionary_encode()})
    flow = Flow(["features"], JobPlan(buckets=2, boundaries=["m"]))
    batches = [*flow._hold({"evidence": evidence}), *flow.flush()]
    sent = [wire.decode(wire.encode(batch))["listing_id"].chunk(0).buffers()[-1].to_pybytes() for _, batch in batches]
    assert [b"z" * 64 in content for content in sent] == [False, True]


def test_unique_ids_save_a_shuffle():
    stages = ["screen", "clean", "features", "match"]
    assert Flow(stages, JobPlan(1, [])).steps == [["screen"], ["clean", "features"], ["match"]]
    assert Flow(stages, JobPlan(1, [], ids_are_unique=True)).steps == [["screen", "clean", "features"], ["match"]]


@pytest.mark.parametrize("has_statistics", [True, False])
def test_empty_columns_come_back_and_nearly_empty_ones_are_read(tmp_path, has_statistics):
    lists = pa.array([[], None, []], pa.list_(pa.string()))
    table = pa.table({"empty": pa.nulls(3, pa.string()), "late": [None, None, 1.5], "lists": lists})
    pq.write_table(table, path := tmp_path / "part.parquet", row_group_size=2, write_statistics=has_statistics)
    assert pa.concat_tables(read_batches(str(path))).to_pydict() == table.to_pydict()
    assert pa.concat_tables(read_batches(str(path), ["empty"])) == table.select(["empty"])


def test_texts_that_all_start_alike_still_fill_the_buckets_evenly(tmp_path):
    texts = [f"{'This product is for adults. ' * 20}Lot {n * 7919 % 8000}" for n in range(8000)]
    table = LISTINGS.conform(pa.table({"listing_id": list(map(str, range(8000))), "description": texts}))
    pq.write_table(table, path := tmp_path / "part.parquet")
    plan, _ = make_plan([str(path)], 4, {})
    sizes = [len(part) for _, part in split(table, by_range(table["description"], plan.text_boundaries))]
    assert len(sizes) == 4 and max(sizes) < 3000


def test_distinct_rows_of_many_varied_columns_stay_distinct():
    table = pa.table({str(n): [*range(100), 0] for n in range(12)} | {"last": [0] * 100 + [1]})
    unique, positions = distinct_rows(table)
    assert len(unique) == 101 and unique.take(positions) == table


def test_a_long_repeated_text_makes_more_buckets_though_its_file_is_small(tmp_path):
    rows = listings(*[{"name": "Mango Ice", "description": "word " * 10_000}] * 2_000)
    pq.write_table(rows, tmp_path / "part.parquet")
    assert make_plan([str(tmp_path / "part.parquet")], 1, {})[0].buckets == 2
