import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from studies import simulate, small_sweep

from omicsweep.engine.audit import permuted
from omicsweep.engine.splits import stratified_parts
from omicsweep.jobs.sweeps.preparation import prepare


def trials(tmp_path, validation, study=None, **keys):
    dataset = {"group": "pair", "cohort": "site"}
    sweep = small_sweep(tmp_path, study, dataset, validation=validation, **keys)
    job = prepare(sweep, tmp_path / "run")
    return job, list(dict.fromkeys(cell.trial for cell in job.plan.cells))


@given(st.integers(0, 10**6), st.integers(2, 10))
def test_single_samples_are_dealt_evenly(seed, folds):
    labels = np.random.default_rng(seed).choice(3, 150, p=[0.7, 0.2, 0.1])
    part = stratified_parts(labels, np.arange(150), [1 / folds] * folds, seed)
    for rows in (labels == 0, labels == 1, labels == 2, labels >= 0):
        assert np.ptp(np.bincount(part[rows], minlength=folds)) <= 1


@given(st.integers(0, 10**6))
def test_groups_stay_whole_and_every_class_reaches_every_part(seed):
    groups = np.arange(30).repeat(np.random.default_rng(seed).integers(1, 9, 30))
    labels = np.minimum(groups // 5, 2)
    part = stratified_parts(labels, groups, [0.2] * 5, seed)
    assert len(set(zip(groups, part, strict=True))) == 30
    assert len(set(zip(labels, part, strict=True))) == 15


def test_seeds_give_different_partitions_even_when_no_groups_tie():
    groups = np.arange(20).repeat(np.arange(1, 21))
    parts = [stratified_parts(groups % 2, groups, [0.25] * 4, seed) for seed in range(10)]
    assert len({frozenset(frozenset(groups[p == i]) for i in range(4)) for p in parts}) == 10


@pytest.mark.parametrize("scheme", ["kfold", "holdout", "cohort"])
def test_no_group_straddles_any_split(tmp_path, scheme):
    _, found = trials(tmp_path, scheme, seeds=[0, 1])
    for trial in found:
        study = trial.evaluation.study
        inner = trial.evaluation.scheme.inner(study, trial.split, trial.seed)
        for split in [trial.split, *inner]:
            assert not set(study.groups[split.train]) & set(study.groups[split.test])
        assert sorted(np.concatenate([split.test for split in inner])) == list(trial.split.train)
    distinct = len({tuple(trial.split.test) for trial in found})
    assert distinct == {"kfold": 10, "holdout": 2, "cohort": 4}[scheme]


def test_holdout_has_the_size_and_classes_asked_for(tmp_path):
    _, (trial,) = trials(tmp_path, {"scheme": "holdout", "test_size": 0.25})
    assert list(np.bincount(trial.evaluation.study.labels[trial.split.test])) == [6, 6, 6]


def test_inner_folds_hold_out_cohorts_too(tmp_path):
    _, (trial, *_) = trials(tmp_path, "cohort")
    study = trial.evaluation.study
    inner = trial.evaluation.scheme.inner(study, trial.split, 0)
    held = sorted(tuple(set(study.cohorts[split.test])) for split in inner)
    assert (trial.split.name, held) == ("site0", [("site1",), ("site2",), ("site3",)])


def test_a_group_in_the_held_out_cohort_is_dropped_from_training_and_counted(tmp_path):
    matrix, samples = simulate()
    samples.loc["s000", "site"] = "site1"
    job, (first, *_) = trials(tmp_path, "cohort", (matrix, samples))
    assert 0 not in [*first.split.train, *first.split.test]
    assert any("site0 drops 1 training sample" in note for note in job.notes)


def test_permuted_labels_keep_the_structure_of_groups(tmp_path):
    matrix, samples = simulate()
    samples.loc[["s000", "s002", "s004"], "kind"] = ["b", "c", "a"]
    content = small_sweep(tmp_path, (matrix, samples), {"group": "pair"})
    study = prepare(content, tmp_path / "run").studies["study"].study
    draws = np.array([permuted(study, i).labels.reshape(-1, 2) for i in range(20)])
    assert (np.sort(draws[:, :3]) == np.sort(study.labels.reshape(-1, 2)[:3])).all()
    assert (draws[:, 3:, 0] == draws[:, 3:, 1]).all()
    assert np.ptp(draws, axis=0).all()
