import numpy as np
import pandas as pd
import pytest
from lime.lime_tabular import LimeTabularExplainer
from scipy import stats
from scipy.special import expit, softmax
from studies import labelled, simulate, small_sweep

from omicsweep.engine.classifier import Classifier
from omicsweep.engine.explaining.effects import rank_effects
from omicsweep.engine.explaining.lime import lime_weights
from omicsweep.engine.explaining.players import Players
from omicsweep.engine.explaining.shap_values import shap_values
from omicsweep.engine.models import KNN, MODELS, SVM, Ensemble
from omicsweep.engine.models.user_model import UserModel
from omicsweep.jobs import explain
from omicsweep.storage import InputError

EXACT = {
    "adaboost": "TreeExplainer",
    "gbm": "TreeExplainer",
    "logistic": "LinearExplainer",
    "random_forest": "TreeExplainer",
    "sklearn.ensemble.ExtraTreesClassifier": "TreeExplainer",
    "sklearn.linear_model.LogisticRegression": "LinearExplainer",
    "xgboost": "TreeExplainer",
    "xgboost.XGBClassifier": "TreeExplainer",
}


def trained(model, data):
    n_classes, blend = data.labels.max() + 1, {}
    if isinstance(model, Ensemble):
        held_out = np.random.default_rng(0).dirichlet(np.ones(n_classes), (3, len(data)))
        blend = model.blend((held_out + np.eye(n_classes)[data.labels]) / 2, data.labels)
    return Classifier.train(model, blend, data, 0, n_classes)


def added_up(found):
    total = found.base + found.values.sum(axis=1) + found.rest
    if found.unit == "probability":
        return total
    return expit(total) if total.shape[1] == 2 else softmax(total, axis=1)


@pytest.mark.filterwarnings("ignore:Stochastic Optimizer")
@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize("name", sorted({*MODELS, *EXACT, "sklearn.naive_bayes.GaussianNB"}))
def test_shap_values_add_up_to_the_output_and_find_the_markers(name, n_classes):
    model = MODELS[name]() if name in MODELS else UserModel.build({"class": name})
    train, test = labelled(n_classes=n_classes), labelled(18, n_classes=n_classes, seed=1)
    classifier = trained(model, train)
    found = shap_values(classifier, train, test.values, 0)
    assert found.method == EXACT.get(name, "PermutationExplainer")
    np.testing.assert_allclose(added_up(found), classifier.probabilities(test.values), atol=1e-4)
    if name != "baseline":
        assert set(np.argsort(-np.abs(found.values).sum(axis=(0, 2)))[:n_classes]) == {
            *range(n_classes)
        }


@pytest.mark.parametrize(
    ("model", "features", "method"),
    [(SVM(kernel="linear"), 12, "Linear"), (KNN(), 4, "Exact"), (SVM(), 700, "Permutation")],
)
def test_narrow_wide_and_linear_models_add_up_too(model, features, method):
    train = labelled(40, features, n_classes=2)
    classifier, rows = trained(model, train), labelled(3, features, seed=1).values
    found = shap_values(classifier, train, rows, 0)
    assert (found.method, len(found.columns)) == (f"{method}Explainer", min(features, 500))
    np.testing.assert_allclose(added_up(found), classifier.probabilities(rows), atol=1e-6)


def test_lime_agrees_with_the_lime_package():
    train = labelled(features=6)
    train.values[:, 1] *= 5
    classifier, row = trained(MODELS["logistic"](), train), train.values.mean(axis=0)
    theirs = LimeTabularExplainer(
        train.values, discretize_continuous=False, sample_around_instance=True, random_state=0
    ).explain_instance(row, classifier.probabilities, labels=[1], num_features=6)
    expected = [weight for _, weight in sorted(theirs.as_map()[1])]
    np.testing.assert_allclose(
        lime_weights(Players(classifier, train), row, 0)[:, 1], expected, atol=0.01
    )


def test_effects_match_scipys_mann_whitney_with_ties_and_gaps():
    data = labelled(60, 5)
    values = np.where(np.random.default_rng(0).random((60, 5)) < 0.1, np.nan, data.values.round())
    effect, p = rank_effects(values, data.labels)
    sides = values[data.labels == 1], values[data.labels != 1]
    theirs = stats.mannwhitneyu(
        *sides, use_continuity=False, method="asymptotic", nan_policy="omit"
    )
    pairs = np.prod([(~np.isnan(side)).sum(axis=0) for side in sides], axis=0)
    np.testing.assert_allclose(
        [effect[:, 1], p[:, 1]], [2 * theirs.statistic / pairs - 1, theirs.pvalue]
    )


@pytest.mark.parametrize("model", ["random_forest", "ensemble"])
def test_explain_describes_the_models_that_were_scored(sweep, client, tmp_path, model):
    matrix, samples = simulate(effect=3)
    matrix = matrix.rename(columns={"f00": "[Eubacterium] <b>"})
    models = {"random_forest": {"max_depth": [1, None]}, "ensemble": {"members": ["knn", "svm"]}}
    pipeline = ["zeros", "clr", {"select": {"method": "anova", "keep": 6}}]
    finished = sweep(small_sweep(tmp_path, (matrix, samples), models=models, pipeline=pipeline))
    tables = explain(finished.path, client, model=model, samples=["S005"], quiet=True).tables
    top = pd.read_csv(finished.path / "tables/shap.csv").groupby("class").first()
    assert top["feature"].to_dict() == {"a": "[Eubacterium] <b>", "b": "f01", "c": "f02"}
    assert set(top["direction"]) == {"up"}
    scored = finished.predictions.query("model == @model and sample == 's005'")
    assert tables["waterfalls"]["shap"].sum() == pytest.approx(
        scored.filter(like="p_").max(axis=None), abs=1e-5
    )
    markers = tables["biomarkers"].head(3)
    assert set(markers["feature"]) == set(top["feature"]) and (markers["fdr"] < 1e-6).all()
    assert markers["mean_abs_lime"].min() > tables["biomarkers"]["mean_abs_lime"][3:].max()
    figures = {path.stem for path in finished.path.glob("figures/*.svg")}
    assert {"shap_bars", "shap_beeswarm", "word_cloud", "waterfall-s005"} <= figures
    with pytest.raises(InputError, match="unknown held-out sample 's999'"):
        explain(finished.path, client, samples=["s999"], quiet=True)
