"""Guarantee 1, over every registered step and model."""

from functools import cache

import numpy as np
import pytest
from studies import (
    assert_same_predictions,
    every_part,
    simulate,
    small_sweep,
    with_gaps,
)

from omicsweep.engine.operations.matrices import Load
from omicsweep.jobs.sweeps.preparation import prepare

BY_SITE = {"group": "pair", "cohort": "site"}
COHORTS = {"scheme": "cohort", "inner_folds": 3}


def test_a_held_out_cohorts_labels_and_other_rows_change_none_of_its_predictions(sweep, tmp_path):
    def site0(name, study):
        content = every_part(tmp_path / name, study, BY_SITE, validation=COHORTS)
        finished = sweep(content, f"{name}-run")
        assert not finished.failures
        return finished.predictions.query("fold == 'site0'").drop(columns="truth")

    matrix, samples = with_gaps()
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
        own = {node} if isinstance(node.operation, Load) else set()
        return own.union(*map(loads, node.inputs))

    loads = cache(loads)
    plan = prepare(every_part(tmp_path, None, BY_SITE), tmp_path / "run").plan
    for cell in plan.cells:
        split = cell.trial.split
        read = [node.operation.split for node in loads(cell.prediction)]
        assert [own for own in read if {*own.train, *own.test} & set(split.test)] == [split]
        if cell.model in ("logistic", "ensemble"):
            assert len(read) == 3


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
