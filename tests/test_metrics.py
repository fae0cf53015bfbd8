import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as sk

from omicsweep.engine.metrics import METRICS, Predictions
from omicsweep.engine.scale import detect_scale


def scores(predictions):
    return {name: metric.score(predictions) for name, metric in METRICS.items()}


def sensitivity_at_90(is_class, p):
    false, true, _ = sk.roc_curve(is_class, p, drop_intermediate=False)
    return true[false <= 0.1].max()


@given(st.integers(0, 10**6), st.integers(2, 5), st.integers(10, 80))
def test_metrics_match_scikit_learn(seed, k, n):
    rng = np.random.default_rng(seed)
    truth = np.r_[np.arange(k), rng.integers(k, size=n)]
    p = rng.multinomial(7, np.ones(k) / k, len(truth)) / 7  # with ties and zeros
    called, positive = p.argmax(axis=1), seed % 2 if k == 2 else None
    classes = range(k) if positive is None else [positive]

    def over_classes(score, of=p):
        return np.mean([score(truth == c, of[:, c]) for c in classes])

    is_called = np.eye(k, dtype=bool)[called]
    brier = sk.brier_score_loss(truth, p, scale_by_half=False)
    expected = {
        "accuracy": sk.accuracy_score(truth, called),
        "balanced_accuracy": sk.balanced_accuracy_score(truth, called),
        "macro_precision": sk.precision_score(truth, called, average="macro", zero_division=0),
        "macro_f1": sk.f1_score(truth, called, average="macro"),
        "sensitivity": over_classes(sk.recall_score, is_called),
        "specificity": over_classes(lambda a, b: sk.recall_score(~a, ~b), is_called),
        "kappa": sk.cohen_kappa_score(truth, called),
        "mcc": sk.matthews_corrcoef(truth, called),
        "auroc": over_classes(sk.roc_auc_score),
        "auprc": over_classes(sk.average_precision_score),
        "sensitivity_at_90": over_classes(sensitivity_at_90),
        "brier": brier,
        "brier_mean": brier / k,
        "log_loss": sk.log_loss(truth, p),
    }
    ours = scores(Predictions(truth, p, positive))
    assert ours.keys() - expected.keys() == {"ece"}
    assert {name: ours[name] for name in expected} == pytest.approx(expected)


def test_ece_on_a_worked_example():
    p = np.array([[0.95, 0.05], [0.91, 0.09], [0.35, 0.65], [0.35, 0.65]])
    # Top bin: confidence 0.93, accuracy 0.5. The other: 0.65 and 1.
    assert scores(Predictions(np.array([0, 1, 1, 1]), p))["ece"] == pytest.approx(0.39)


def test_one_class_in_the_test_set_scores_only_what_is_defined():
    ours = scores(Predictions(np.zeros(2, int), np.array([[0.9, 0.1], [0.2, 0.8]]), positive=1))
    assert ours["accuracy"] == ours["specificity"] == 0.5
    assert np.isnan([ours["auroc"], ours["auprc"], ours["sensitivity"]]).all()


def test_scale_detection():
    rng = np.random.default_rng(0)
    logs = rng.normal(7, 2, (30, 200))
    linear = 2**logs
    shares = linear / linear.sum(axis=1, keepdims=True)
    assert detect_scale(logs) == "log"
    assert detect_scale(logs - rng.uniform(0, 14, 200)) == "log"
    assert detect_scale(np.where(logs > 10, np.nan, logs)) == "log"
    assert detect_scale((logs - logs.mean(axis=0)) / logs.std(axis=0)) == "zscore"
    assert detect_scale(linear.round()) == "counts"
    assert [detect_scale(x) for x in (linear, shares, 100 * shares)] == ["linear"] * 3
