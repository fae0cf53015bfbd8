import numpy as np
import pytest
from sklearn.metrics import log_loss
from studies import simulate, small_sweep

from omicsweep.engine.models import Ensemble
from omicsweep.jobs.sweeps.preparation import prepare
from omicsweep.storage import InputError

PAIR = ["knn", "svm"]


def noisy_members(n=300):
    rng = np.random.default_rng(0)
    truth = rng.integers(3, size=n)
    odds = np.exp(rng.normal(size=(2, n, 3)) + np.array([[[2]], [[1.5]]]) * np.eye(3)[truth])
    return odds / odds.sum(axis=2, keepdims=True), truth


def test_weights_match_a_search_over_the_simplex():
    members, truth = noisy_members()
    members[0, :10] = np.roll(np.eye(3)[truth[:10]], 1, axis=1)  # sure and wrong
    weights = Ensemble(PAIR, calibrate=False).blend(members, truth)["weights"]
    grid = np.linspace(0, 1, 201)
    best = min(grid, key=lambda w: log_loss(truth, w * members[0] + (1 - w) * members[1]))
    assert 0 < best < 1
    np.testing.assert_allclose(weights, [best, 1 - best], atol=0.005)


def test_calibration_on_a_worked_example():
    held_out = np.array([[0.9, 0.1], [0.7, 0.3], [0.4, 0.6], [0.2, 0.8]])
    blend = Ensemble(["svm"]).blend([held_out], np.array([0, 0, 1, 1]))
    # Isotonic regression gives 0 and 1, clipped to 1/4 and 3/4, then averaged with the input.
    np.testing.assert_allclose(Ensemble.combine(blend, [np.array([[0.05, 0.95]])]), [[0.15, 0.85]])


def test_ablations_reuse_the_members_and_everything_is_reported(sweep, tmp_path):
    members = [{"gbm": {"n_estimators": 5}}, {"random_forest": {"n_estimators": 20}}, "svm"]
    content = small_sweep(tmp_path, models={"ensemble": {"members": members}})
    assert sweep(content).fits == {"zeros": 9, "clr": 9, "gbm": 9, "random_forest": 9, "svm": 9}
    content["ablations"] = {
        "full": {},
        "equal": {"set": {"ensemble.weights": "equal", "ensemble.calibrate": False}},
    } | {
        str(i): {"set": {"ensemble.members": [member], "ensemble.calibrate": False}}
        for i, member in enumerate(members)
    }
    finished = sweep(content)
    assert not finished.fits
    p = {
        name: t.filter(like="p_").to_numpy() for name, t in finished.predictions.groupby("ablation")
    }
    np.testing.assert_allclose(p["equal"], (p["0"] + p["1"] + p["2"]) / 3)
    weights = finished.ensemble_weights.query("ablation == 'full'")
    assert list(weights["member"]) == ["gbm", "random_forest", "svm"]
    assert weights["weight"].sum() == pytest.approx(1)
    assert set(finished.learning_curves["member"]) == {"gbm", "random_forest", "svm"}


def test_members_are_tuned_only_as_a_list_of_lists(tmp_path):
    def candidates(members):
        content = small_sweep(tmp_path, simulate(), models={"ensemble": {"members": members}})
        return prepare(content, tmp_path / "run").pipelines[0].models["ensemble"]

    assert [e.member_names for e in candidates(PAIR)] == [PAIR]
    assert [e.member_names for e in candidates([PAIR, ["gbm"]])] == [PAIR, ["gbm"]]
    with pytest.raises(InputError, match=r"members: unknown model 'gmb'.*Did you mean 'gbm'"):
        candidates(["gmb"])
