"""Each statistic against another implementation, and each interval against simulated truth."""

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats
from statsmodels.stats import inter_rater

from leafly_crawler.study.validation.sample import allocate
from leafly_crawler.study.validation.statistics import agreement, ratio_variance, weighted_ratio, with_interval


def rated(random, n, coders, care, shares=(0.6, 0.3, 0.1)):
    truth = random.choice(len(shares), (n, 1), p=shares)
    return np.where(random.random((n, coders)) < care, truth, random.choice(len(shares), (n, coders), p=shares))


@pytest.mark.parametrize(("right", "n"), [(0, 1), (1, 1), (0, 30), (1, 30), (17, 30), (29, 30), (400, 400)])
def test_the_interval_of_an_unweighted_sample_is_scipys(right, n):
    expected = stats.binomtest(right, n).proportion_ci(method="wilsoncc")
    assert with_interval(right / n, n)[1:] == pytest.approx(tuple(expected))
    ones = np.ones(n)
    estimate = weighted_ratio(1.0 * (np.arange(n) < right), ones, 7 * ones, np.zeros(n, int))
    assert estimate == pytest.approx((right / n, *expected), abs=0.005)


def test_kappas_are_those_of_statsmodels():
    answers = rated(np.random.default_rng(1), 200, 3, 0.8)
    cohen = inter_rater.cohens_kappa(inter_rater.to_table(answers[:, :2])[0]).kappa
    share, kappa = agreement(answers[:, :2].tolist())
    assert (share.value, kappa.value) == pytest.approx(((answers[:, 0] == answers[:, 1]).mean(), cohen))
    fleiss = inter_rater.fleiss_kappa(inter_rater.aggregate_raters(answers)[0])
    assert agreement(answers.tolist())[1].value == pytest.approx(fleiss)


def test_kappa_is_absent_with_one_answer_and_uncertain_with_no_disagreement():
    assert agreement([["a", "a"]] * 9)[1] is None
    value, low, high = agreement([["a", "a"], ["b", "b"]] * 10)[1]
    assert value == high == 1 and low < 0.7


def test_the_ratio_and_its_variance_are_those_of_a_weighted_regression():
    random = np.random.default_rng(2)
    given, weights = 1.0 + random.poisson(1, 150), random.uniform(1, 9, 150)
    right, strata = 1.0 * random.binomial(given.astype(int), 0.8), np.zeros(150, int)
    fit = sm.WLS(right, given, weights / given).fit(cov_type="HC1")
    assert weighted_ratio(right, given, weights, strata).value == pytest.approx(fit.params[0])
    assert ratio_variance(right, given, weights, strata) == pytest.approx(fit.bse[0] ** 2)


def test_the_stratified_variance_is_that_of_resampling_within_strata():
    random = np.random.default_rng(3)
    strata = np.repeat([0, 1], 150)
    given, weights = 1.0 * random.poisson(1, 300), np.array([10.0, 3.0])[strata]
    right = 1.0 * random.binomial(given.astype(int), np.array([0.95, 0.3])[strata])

    def ratio(*groups, axis):
        rows = np.concatenate(groups, axis).astype(int)
        return (weights * right)[rows].sum(axis) / (weights * given)[rows].sum(axis)

    resampled = stats.bootstrap(np.split(np.arange(300), 2), ratio, n_resamples=4000, method="basic", rng=random)
    assert ratio_variance(right, given, weights, strata) ** 0.5 == pytest.approx(resampled.standard_error, rel=0.04)


@pytest.mark.parametrize("n", [60, 400])
@pytest.mark.parametrize("accuracy", [(0.7, 0.7, 0.7), (0.995, 0.995, 0.995), (0.97, 1, 1), (1, 0.95, 0.5)])
@pytest.mark.parametrize("values", [1, 3])
def test_the_interval_covers_the_truth(n, accuracy, values):
    """A listing's several values are right or wrong together, which is the worst case."""
    random, sizes = np.random.default_rng(4), np.array([20_000, 4_000, 300])
    counts = np.array([*allocate(dict(zip("abc", sizes, strict=True)), n).values()])
    strata, truth, covered = np.repeat(range(3), counts), sizes @ accuracy / sizes.sum(), []
    for _ in range(400):
        given = 1.0 * random.integers(0, values + 1, n)
        right = given * (random.random(n) < np.array(accuracy)[strata])
        _, low, high = weighted_ratio(right, given, (sizes / counts)[strata], strata)
        covered.append(low <= truth <= high)
    assert np.mean(covered) >= 0.94


@pytest.mark.parametrize(("care", "shares"), [(0.8, (0.6, 0.3, 0.1)), (0.99, (0.5, 0.5)), (0.9, (0.9, 0.1))])
def test_kappas_interval_covers_the_truth(care, shares):
    random = np.random.default_rng(5)
    kappas = [agreement(rated(random, 100, 2, care, shares).tolist())[1] for _ in range(400)]
    assert np.mean([low <= care**2 <= high for _, low, high in kappas]) >= 0.94
