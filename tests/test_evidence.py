"""Each statistic against an independent implementation, a worked example or a simulation."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics
from sklearn.calibration import calibration_curve
from sklearn.model_selection import StratifiedKFold
from statsmodels.stats.contingency_tables import mcnemar as their_mcnemar
from statsmodels.stats.multitest import multipletests

from omicsweep.engine.evidence.bootstrap import Bootstrap
from omicsweep.engine.evidence.calibration import net_benefit, reliability
from omicsweep.engine.evidence.confounding import column_probabilities
from omicsweep.engine.evidence.estimates import corrected_t, from_draws, holm, mcnemar
from omicsweep.engine.evidence.stability import mean_jaccard, nogueira
from omicsweep.engine.metrics import METRICS, Predictions

SEEDS = st.integers(0, 10**6)


@given(SEEDS, st.integers(2, 4))
def test_a_weighted_metric_equals_that_of_repeated_rows(seed, n_classes):
    rng = np.random.default_rng(seed)
    truth, p = rng.integers(n_classes, size=25), rng.dirichlet(np.ones(n_classes), 25).round(1)
    times, positive = rng.poisson(1, (3, 25)), 1 if n_classes == 2 else None
    for name, metric in METRICS.items():
        weighted = metric.score(Predictions(truth, p, positive, times.astype(float)))
        repeated = [Predictions(truth.repeat(t), p.repeat(t, axis=0), positive) for t in times]
        np.testing.assert_allclose(weighted, [*map(metric.score, repeated)], 0, 1e-9, err_msg=name)


@given(SEEDS)
def test_the_corrected_t_is_the_plain_one_with_a_wider_error(seed):
    differences = np.random.default_rng(seed).normal(0.02, 0.05, 10)
    plain = stats.ttest_1samp(differences, 0)
    assert corrected_t(differences, 0).p == pytest.approx(plain.pvalue)
    assert corrected_t(differences, 0)[1:3] == pytest.approx(plain.confidence_interval())
    t = plain.statistic / np.sqrt(1 + 10 * 0.25)
    assert corrected_t(differences, 0.25).p == pytest.approx(2 * stats.t.sf(abs(t), 9))


def test_equal_scores_do_not_differ():
    assert corrected_t(np.zeros(5), 0.25).p == 1
    assert np.isnan(corrected_t(np.array([0.1, np.nan]), 0.25).p)


@given(st.integers(0, 60), st.integers(0, 60))
def test_mcnemar_matches_statsmodels(b, c):
    expected = their_mcnemar([[9, b], [c, 9]], exact=True).pvalue
    assert mcnemar(b, c) == pytest.approx(expected)


@pytest.mark.parametrize("p", [[0.01, 0.04, 0.03, 0.005, 0.5, 0.04, 0.9], [0.2]])
def test_holm_matches_statsmodels_and_skips_undefined_tests(p):
    adjusted = holm(np.array([np.nan, *p]))
    np.testing.assert_allclose(adjusted, [np.nan, *multipletests(p, method="holm")[1]])


def test_reliability_matches_scikit_learn():
    rng = np.random.default_rng(0)
    p = rng.random(300) ** 3
    happened = rng.random(300) < p
    ours = reliability(p, happened)
    observed, forecast = calibration_curve(happened, p, n_bins=10, strategy="uniform")
    np.testing.assert_allclose([ours["observed"], ours["forecast"]], [observed, forecast])


def test_net_benefit_by_hand():
    """At 0.25, four of five are treated, two rightly: 2/5 - 2/5 x 1/3."""
    p, happened = np.array([0.9, 0.6, 0.4, 0.3, 0.1]), np.array([1, 0, 1, 0, 0], bool)
    found = net_benefit(p, happened, np.array([0.25, 0.5]))
    assert found["net_benefit"] == pytest.approx([4 / 15, 0])
    assert found["treat_all"] == pytest.approx([2 / 5 - 3 / 5 / 3, -1 / 5])


def test_stability_by_hand_and_by_chance():
    chosen = [set("ab"), set("ac"), set("ab")]
    assert mean_jaccard(chosen) == pytest.approx((1 / 3 + 1 + 1 / 3) / 3)
    # For sets of one size it is the mean of Kuncheva's (shared - k^2/d) / (k - k^2/d).
    kuncheva = np.mean([(shared - 0.8) / 1.2 for shared in (1, 2, 1)])
    assert nogueira(chosen, 5) == pytest.approx(kuncheva)
    rng = np.random.default_rng(0)
    random = [set(rng.permutation(500)[:300]) for _ in range(10)]
    assert (mean_jaccard(random), nogueira(random, 500)) == pytest.approx((0.43, 0), abs=0.02)


def test_a_column_predicts_by_its_training_frequencies():
    rng = np.random.default_rng(0)
    labels = rng.integers(3, size=400)
    plate = (labels + rng.binomial(1, 0.2, 400) + 1400).astype(str).astype(object)
    plate[-1] = "new"
    train, test = np.arange(300), np.arange(300, 400)
    p = column_probabilities(plate, labels, train, test)
    table = pd.crosstab(plate[train], labels[train], normalize="index")
    np.testing.assert_allclose(p[:-1], table.loc[plate[test[:-1]]], atol=0.04)
    np.testing.assert_allclose(p[-1], np.bincount(labels[train]) / 300)
    depth = (labels + rng.normal(0, 0.2, 400)).astype(str).astype(object)
    assert (column_probabilities(depth, labels, train, test).argmax(1) == labels[test]).mean() > 0.7


def test_the_bootstrap_interval_matches_scipys_and_widens_for_copies():
    rng = np.random.default_rng(0)
    truth = rng.integers(2, size=150)
    score = 1 / (1 + np.exp(-rng.normal(truth, 1)))
    theirs = stats.bootstrap(
        (truth, score),
        metrics.roc_auc_score,
        paired=True,
        n_resamples=400,
        method="percentile",
        rng=0,
    )
    for copies in (1, 4):
        rows = np.arange(150).repeat(copies)
        fold = Predictions(truth[rows], np.column_stack([1 - score, score])[rows], 1)
        (draws,) = Bootstrap([rows]).fold_means([METRICS["auroc"]], [fold])
        ours = from_draws(np.array(0), draws)
        assert ours[1:3] == pytest.approx(theirs.confidence_interval, abs=0.015)


def guesses(rng, truth, skill=0.0):
    p = 1 / (1 + np.exp(-rng.normal(skill * (2 * truth - 1), 1)))
    parts = np.split(np.arange(len(truth)), 5)
    return [Predictions(truth[rows], np.column_stack([1 - p, p])[rows], 1) for rows in parts]


@pytest.mark.parametrize("name", ["accuracy", "auroc"])
def test_on_noise_the_best_of_100_is_inflated_and_the_corrected_score_is_not(name):
    rng, metric, truth = np.random.default_rng(0), METRICS[name], np.arange(100) % 2
    bootstrap, raw, corrected = Bootstrap(np.split(np.arange(100), 5)), [], []
    for _ in range(12):
        candidates = [guesses(rng, truth) for _ in range(100)]
        raw.append(max(np.mean([*map(metric.score, folds)]) for folds in candidates))
        corrected.append(np.nanmean(bootstrap.corrected_best(metric, candidates)))
    assert np.mean(raw) > 0.6
    assert np.mean(corrected) == pytest.approx(0.5, abs=0.025)
    skilled = guesses(rng, truth, skill=1.5)
    kept = np.nanmean(bootstrap.corrected_best(metric, [*candidates, skilled]))
    assert kept == pytest.approx(np.mean([*map(metric.score, skilled)]), abs=0.01)


def test_the_paired_test_keeps_its_level_where_the_plain_one_does_not():
    """Two equally good classifiers, each on its own features, in 3 x 5 folds."""
    rng, labels, p = np.random.default_rng(0), np.arange(80) % 2, []
    folds = [
        StratifiedKFold(5, shuffle=True, random_state=s).split(labels, labels) for s in range(3)
    ]
    splits = [split for seed in folds for split in seed]

    def accuracy(x, train, test):
        centres = [x[train][labels[train] == c].mean(axis=0) for c in (0, 1)]
        nearest = np.argmin([((x[test] - c) ** 2).sum(axis=1) for c in centres], axis=0)
        return np.mean(nearest == labels[test])

    for _ in range(300):
        first, second = rng.normal(0.4 * labels[:, None], 1, (2, 80, 5))
        d = np.array([accuracy(first, *split) - accuracy(second, *split) for split in splits])
        p.append([corrected_t(d, 0.25).p, corrected_t(d, 0).p])
    corrected, plain = (np.array(p) < 0.05).mean(axis=0)
    assert 0.015 < corrected < 0.09
    assert plain > 0.2
