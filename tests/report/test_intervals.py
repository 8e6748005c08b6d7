import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.proportion import proportion_confint

from leafly_crawler.publish.report.intervals import by_store, median_of, share_of, t_quantile


def market(rng, stores=12):
    """Stores of unequal sizes that differ from each other. The true median is 0."""
    store = np.repeat(np.arange(stores), rng.integers(5, 120, stores))
    return rng.normal(size=stores)[store] + rng.normal(size=len(store)), store


def share(is_hit, store):
    return share_of(by_store(store[is_hit]), by_store(store))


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
    assert share(is_hit, store)[-2:] == pytest.approx(expected, abs=1e-5)


def test_a_medians_interval_is_woodruffs():
    values, store = market(np.random.default_rng(2))
    t, middle = stats.t.ppf(0.975, 11), np.median(values)
    ends = 0.5 - t * jackknife_se(values < middle, store), 0.5 + t * jackknife_se(values > middle, store)
    assert median_of(values, store)[-2:] == pytest.approx(np.quantile(values, ends), abs=1e-3)


@pytest.mark.parametrize("stores", [8, 40])
def test_intervals_hold_the_truth_about_95_times_in_100(stores):
    rng, medians, shares = np.random.default_rng(3), [], []
    for _ in range(500):
        values, store = market(rng, stores)
        median, part = median_of(values, store), share(values > 1, store)
        medians += [median.low <= 0 <= median.high] if median.low is not None else []
        shares.append(part.low <= stats.norm.sf(1, scale=2**0.5) <= part.high)
    assert len(medians) > 480
    assert 0.92 < np.mean(medians) < 0.985 and 0.92 < np.mean(shares) < 0.985


def test_a_tied_median_that_could_be_lower_says_so():
    values, store = np.repeat([10.0, 100.0], [90, 110]), np.arange(200) // 10
    assert median_of(values, store)[-2:] == (10, 100)


@pytest.mark.parametrize("store", [np.arange(40) % 4, np.full(40, -1)])
def test_too_few_stores_or_none_give_no_interval(store):
    values = np.arange(40.0)
    assert median_of(values, store).low is None and share(values > 9, store).low is None


def test_no_interval_is_made_up_where_the_stores_cannot_bound_one():
    store = np.repeat(np.arange(5), [100, 100, 1, 1, 1])
    assert median_of(np.arange(203.0), store).low is None
    assert share(store < 0, store).low is None
