import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from studies import simulate, small_sweep

from omicsweep.jobs.results.verdict import verdict
from omicsweep.storage import InputError


def with_clinic(effect):
    matrix, samples = simulate(120, classes="ab", effect=effect)
    rng = np.random.default_rng(0)
    age = rng.normal(60 + 8 * (samples["kind"] == "a"), 8).round(1)
    return matrix, samples.assign(age=age, stage=rng.choice(["I", "II", "III"], 120))


@pytest.mark.parametrize(("effect", "adds"), [(3, True), (0, False)])
def test_the_omics_are_tested_against_the_covariates(sweep, tmp_path, effect, adds):
    matrix, samples = with_clinic(effect)
    content = small_sweep(
        tmp_path, (matrix, samples), {"covariates": ["Age", "stage"]}, seeds=[0, 1, 2]
    )
    finished = sweep(content)
    sizes = finished.summary.set_index("ablation")["n_features"].to_dict()
    assert sizes == {"full": 16, "clinical_only": 3, "with_clinical": 19}
    test = finished.comparisons.query("family == 'clinical' and ablation == 'with_clinical'")
    assert (test["low"].item() > 0) == adds
    assert "adding the omics changes" in verdict(finished, finished.scopes[0]).findings[-1]
    ours = finished.predictions.query("ablation == 'clinical_only' and seed == 0 and fold == 0")
    X = pd.get_dummies(samples[["age", "stage"]], drop_first=True)
    train = X.index.difference(ours["sample"])
    theirs = make_pipeline(StandardScaler(), LogisticRegression()).fit(
        X.loc[train], samples["kind"][train]
    )
    np.testing.assert_allclose(
        ours.filter(like="p_"), theirs.predict_proba(X.loc[ours["sample"]]), atol=1e-6
    )


@pytest.mark.parametrize(
    ("column", "message"), [("kind", "gives the label away"), ("age", "'>89' are not numbers")]
)
def test_a_covariate_that_cannot_serve_is_refused(sweep, tmp_path, column, message):
    matrix, samples = with_clinic(1)
    samples["age"] = samples["age"].astype(str).mask(np.arange(120) == 7, ">89")
    with pytest.raises(InputError, match=message):
        sweep(small_sweep(tmp_path, (matrix, samples), {"covariates": column}))
