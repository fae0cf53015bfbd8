"""Guarantee 1, over every registered step and model."""

import numpy as np
import pytest
from studies import EVERY_PART, assert_same_predictions, simulate, small_sweep

from omicsweep.engine.operations import Load, Tune
from omicsweep.jobs.preparation import prepare

BY_SITE = {"group": "pair", "cohort": "site"}
COHORTS = {"scheme": "cohort", "inner_folds": 3}


def test_a_held_out_cohorts_labels_and_other_rows_change_none_of_its_predictions(sweep, tmp_path):
    def site0(name, study):
        content = small_sweep(tmp_path / name, study, BY_SITE, validation=COHORTS, **EVERY_PART)
        finished = sweep(content, f"{name}-run")
        assert not finished.failures
        return finished.predictions.query("fold == 'site0'").drop(columns="truth")

    matrix, samples = simulate()
    held = samples.index[samples["site"] == "site0"]
    plain = site0("plain", (matrix, samples))

    samples.loc[held, "kind"] = np.roll(samples.loc[held, "kind"], 2)
    assert_same_predictions(site0("relabelled", (matrix, samples)), plain)

    matrix.loc[held[1:]] = matrix.loc[held[1:]].to_numpy()[:, ::-1] ** 2 + 1
    changed = site0("changed", (matrix, samples))
    untouched = plain["sample"] == held[0]
    assert_same_predictions(changed[untouched], plain[untouched])
    assert not changed[~untouched].equals(plain[~untouched])


def test_whatever_tunes_a_cell_reads_only_its_training_rows(tmp_path):
    def loads(node):
        own = [node.operation] if isinstance(node.operation, Load) else []
        return own + [load for source in node.inputs for load in loads(source)]

    plan = prepare(small_sweep(tmp_path, None, BY_SITE, **EVERY_PART), tmp_path / "run").plan
    tuned = [cell for cell in plan.cells if isinstance(cell.prediction.operation, Tune)]
    assert tuned
    for cell in tuned:
        training = set(cell.trial.evaluation.study.rows[cell.trial.split.train])
        for load in loads(cell.prediction.inputs[-1]):
            assert {*load.train, *load.test} == training
            assert not set(load.train) & set(load.test)


def test_noise_scores_at_chance_after_selection_and_tuning(sweep, tmp_path):
    scores = []
    for seed in range(4):
        study = simulate(60, 600, classes=("a", "b"), effect=0, seed=seed)
        pipeline = ["zeros", "clr", "standardize", {"select": {"keep": 10}}]
        models = {"logistic": {"C": [0.1, 10]}}
        content = small_sweep(tmp_path / f"{seed}", study, pipeline=pipeline, models=models)
        scores.append(sweep(content, f"run{seed}").summary["accuracy"][0])
    assert np.mean(scores) == pytest.approx(0.5, abs=0.1)


def test_copies_of_a_patient_are_grouped_by_default(sweep, tmp_path):
    matrix, samples = simulate(200, effect=0, classes=("a", "b"))
    matrix.iloc[1::2] = matrix.iloc[::2].to_numpy()
    study = matrix, samples.rename(columns={"pair": "patient"})
    accuracy = {}
    for group in (None, "none"):
        content = small_sweep(tmp_path / "d", study, {"group": group}, models=["random_forest"])
        accuracy[group] = sweep(content, f"run-{group}").summary["accuracy"][0]
    assert accuracy[None] < 0.62 < 0.75 < accuracy["none"]
