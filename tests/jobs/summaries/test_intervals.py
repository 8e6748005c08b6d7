import numpy as np
import pyarrow as pa
import pytest
from scipy import stats
from statsmodels.stats.proportion import proportion_confint

from mapreduce_jobs.stats.groups import ROWS, aggregated
from mapreduce_jobs.stats.intervals import t_quantile
from mapreduce_jobs.stats.medians import describe
from mapreduce_jobs.stats.shares import class_shares, shares


def market(rng, stores=12):
    """Stores of unequal sizes that differ from each other. The true median is 0."""
    store = np.repeat(np.arange(stores), rng.integers(5, 120, stores))
    return rng.normal(size=stores)[store] + rng.normal(size=len(store)), store


def units(values, store, group=0):
    """A store of -1 is none."""
    return pa.table(
        {"group": np.broadcast_to(group, len(store)), "store": pa.array(store, mask=store < 0), "x": values}
    )


def share(is_hit, store):
    (row,) = shares(units(is_hit, store), [], "x").to_pylist()
    return row["share_low"], row["share_high"]


def median_of(values, store):
    (row,) = describe(units(values, store), ["group"], "x").to_pylist()
    return row["median_low"], row["median_high"]


def jackknife_se(is_hit, store):
    left_out = np.array([is_hit[store != each].mean() for each in np.unique(store)])
    return np.sqrt((len(left_out) - 1) * np.mean((left_out - is_hit.mean()) ** 2))


@pytest.mark.parametrize("df", [4, 5, 9, 30, 1419])
def test_t_is_scipys(df):
    assert t_quantile(df) == pytest.approx(stats.t.ppf(0.975, df), abs=0.001)


def test_a_shares_interval_is_wilsons_at_the_effective_size():
    values, store = market(np.random.default_rng(1))
    is_hit = values > 1
    n = is_hit.var() / jackknife_se(is_hit, store) ** 2
    expected = proportion_confint(is_hit.mean() * n, n, 2 * stats.norm.sf(stats.t.ppf(0.975, 11)), "wilson")
    assert n < len(values) / 3
    assert share(is_hit, store) == pytest.approx(expected, abs=1e-5)


def test_a_medians_interval_is_woodruffs():
    values, store = market(np.random.default_rng(2))
    t, middle = stats.t.ppf(0.975, 11), np.median(values)
    ends = 0.5 - t * jackknife_se(values < middle, store), 0.5 + t * jackknife_se(values > middle, store)
    assert median_of(values, store) == pytest.approx(np.quantile(values, ends), abs=1e-3)


@pytest.mark.parametrize("stores", [8, 40])
def test_intervals_hold_the_truth_about_95_times_in_100(stores):
    rng = np.random.default_rng(3)
    markets = pa.concat_tables(units(*market(rng, stores), group) for group in range(500))
    medians = describe(markets, ["group"], "x").to_pandas().dropna()
    parts = shares(
        markets.append_column("is_high", pa.array(markets["x"].to_numpy() > 1)), ["group"], "is_high"
    ).to_pandas()
    true_share = stats.norm.sf(1, scale=2**0.5)
    assert len(medians) > 480
    assert 0.92 < np.mean((medians.median_low <= 0) & (medians.median_high >= 0)) < 0.985
    assert 0.92 < np.mean((parts.share_low <= true_share) & (parts.share_high >= true_share)) < 0.985


def test_a_tied_median_that_could_be_lower_says_so():
    values, store = np.repeat([10.0, 100.0], [90, 110]), np.arange(200) // 10
    assert median_of(values, store) == (10, 100)


@pytest.mark.parametrize("store", [np.arange(40) % 4, np.full(40, -1), np.arange(40) % 8 - 1])
def test_too_few_stores_or_a_row_with_none_give_no_interval(store):
    values = np.arange(40.0)
    assert median_of(values, store) == (None, None) and share(values > 9, store) == (None, None)


def test_no_interval_is_made_up_where_the_stores_cannot_bound_one():
    store = np.repeat(np.arange(5), [100, 100, 1, 1, 1])
    assert median_of(np.arange(203.0), store) == (None, None)
    assert share(store < 0, store) == (None, None)


def test_an_unknown_is_not_a_no():
    values, store = market(np.random.default_rng(4))
    is_unknown = (store == 0) | (values < -1.5)
    (row,) = shares(units(pa.array(values > 1, mask=is_unknown), store), ["group"], "x").to_pylist()
    known = values[~is_unknown] > 1
    assert [row[name] for name in ("n_yes", "n", "n_unknown", "stores")] == [
        known.sum(),
        len(known),
        is_unknown.sum(),
        11,
    ]
    assert (row["share_low"], row["share_high"]) == pytest.approx(share(known, store[~is_unknown]))


def test_stores_that_lack_a_class_count_in_its_interval():
    values, store = market(np.random.default_rng(5))
    rows = units(np.floor(values), store)
    parts, wholes = (aggregated(rows, ["group", *by, "store"], n=ROWS) for by in (["x"], []))
    found = class_shares(parts, wholes, ["group"], ["x"], "n").to_pylist()
    assert len(parts) < len(found) * len(wholes)
    for row in found:
        assert (row["share_low"], row["share_high"]) == pytest.approx(share(np.floor(values) == row["x"], store))
