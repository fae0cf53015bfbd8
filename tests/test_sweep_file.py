import pytest
from studies import simulate, small_sweep, write_study, write_sweep

from omicsweep.jobs.presets import sweep_text
from omicsweep.jobs.sweeps.preparation import prepare
from omicsweep.jobs.sweeps.sweep_file import read_sweep
from omicsweep.storage import InputError


@pytest.fixture
def job(tmp_path):
    return lambda **keys: prepare(small_sweep(tmp_path, **keys), tmp_path / "run")


@pytest.fixture
def preset(tmp_path):
    sweep = write_study(tmp_path, *simulate()) | {"preset": "microaibiome"}
    return lambda **keys: prepare(sweep | keys, tmp_path / "run")


def shape(job):
    return {(p.ablation, p.zero_scheme): [s.name for s in p.steps] for p in job.pipelines}


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"modles": {}}, "unknown key 'modles'. Did you mean 'models'"),
        ({"dataset": {"grop": "x"}}, "datasets.study: unknown key 'grop'. Did you mean 'group'"),
        ({"dataset": {"group": {"colum": "x"}}}, "datasets.study.group: .* mean 'column'"),
        ({"pipeline": ["standardise"]}, "pipeline: .* Did you mean 'standardize'"),
        ({"pipeline": [{"correlation_filter": {"treshold": 1}}]}, "Did you mean 'threshold'"),
        ({"pipeline": [{"select": {"method": "rfe_forrest"}}]}, "Did you mean 'rfe_forest'"),
        ({"pipeline": [{"select": {"keep": 1.5}}]}, "select: keep is 1.5, but should be"),
        ({"pipeline": [{"zeros": 1, "clr": 2}]}, "is not a step"),
        ({"models": ["random_forrest"]}, "models.random_forrest: .* mean 'random_forest'"),
        ({"models": {"svm": {"c": 1}}}, "models.svm: unknown key 'c'. Did you mean 'C'"),
        ({"models": {"svm": {"C": [1, -1]}}}, "C is -1, but should be greater than 0"),
        ({"models": {"svm": {"C": []}}}, "C is an empty list"),
        ({"models": {"m": {"class": "nowhere.Model"}}}, "cannot be imported"),
        ({"models": {"m": {"class": "sklearn.svm.SVCC"}}}, "Did you mean 'SVC'"),
        ({"models": {"m": {"class": "sklearn.svm.SVC", "kernal": 1}}}, "Did you mean 'kernel'"),
        ({"models": {"m": {"class": "sklearn.decomposition.PCA"}}}, "needs fit and predict"),
        ({"ablations": {"a": {"drop": ["crl"]}}}, "ablations.a: unknown step 'crl'"),
        ({"ablations": {"a": {"set": {"logistic.c": 1}}}}, "Did you mean 'C'"),
        ({"ablations": {"a": {"models": ["logistc"]}}}, "Did you mean 'logistic'"),
        ({"ablations": {"a_1": {}, "a": {"each": {"logistic.C": [1]}}}}, "two ablations"),
        ({"zero_schemes": ["halfmin"]}, "zero_schemes: .*half_min"),
        ({"validation": {"scheme": "k-fold"}}, "Did you mean 'kfold'"),
        ({"validation": {"fold": 3}}, "Did you mean 'folds'"),
        ({"validation": ["kfold", "kfold"]}, "two entries are named"),
        ({"validation": {"datasets": ["stud"]}}, "Did you mean 'study'"),
        ({"validation": "cohort"}, "needs a cohort column"),
        ({"tune_by": "auc"}, "Did you mean 'auroc'"),
        ({"seeds": ["a"]}, "seeds.0: Input should be a valid integer"),
        ({"preset": "microbiome"}, "Did you mean 'microaibiome'"),
        ({"pipeline": ["clr"]}, "clr cannot take zeros"),
        ({"pipeline": ["standardize", "zeros"]}, "zeros cannot take negative values"),
        ({"models": {"svm": {"C": [*range(1, 200)], "gamma": [*range(1, 200)]}}}, "limit is"),
        ({"models": {"svm": {"C": [*range(1, 200)]}}, "seeds": [*range(9999)]}, "limit is"),
    ],
)
def test_a_mistake_names_its_key_and_the_nearest_valid_one(job, keys, message):
    with pytest.raises(InputError, match=message):
        job(**keys)


ALIAS_BOMB = "a0: &a0 [1, 1]\n" + "".join(
    f"a{i + 1}: &a{i + 1} [{', '.join([f'*a{i}'] * 9)}]\n" for i in range(12)
)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("models: [svm\nseeds: 1", "line 2 is not valid YAML"),
        ("seeds: 1\nseeds: 2", "duplicate key"),
        ("seeds: !!python/object/apply:os.getcwd []", "not valid YAML"),
        ("", "is not a sweep"),
        ("models: [svm]", "needs the key datasets"),
        ("a: " + "[" * 30 + "]" * 30, "nests deeper"),
        ("a: &a [*a]", "nests deeper"),
        (ALIAS_BOMB, "entries"),
        ("#" * 300_000, "too long"),
    ],
    ids=lambda text: text[:20],
)
def test_bad_files(tmp_path, text, message):
    (tmp_path / "sweep.yaml").write_text(text)
    with pytest.raises(InputError, match=message):
        read_sweep(tmp_path / "sweep.yaml")


def test_the_preset_has_seven_ablations_and_three_zero_schemes(preset):
    job = preset()
    pipelines = shape(job)
    assert len({ablation for ablation, _ in pipelines}) == 7
    assert pipelines["raw", "none"] == ["standardize"]
    assert len(pipelines) == 5 * 3 + 2
    assert len(job.plan.cells) == 17 * 6 * 5


def test_a_presets_ablation_of_a_replaced_step_is_left_out_with_a_note(preset):
    job = preset(pipeline=["zeros", "clr"], zero_schemes=["half_min"])
    assert list(shape(job)) == [("full", "half_min"), ("no_clr", "none")]
    assert "The preset's ablation keep is left out: there is no select." in job.notes


def test_a_scheme_on_the_step_beats_the_presets_but_not_the_users(preset):
    pipeline = [{"zeros": {"scheme": "pseudocount"}}]
    assert list(shape(preset(pipeline=pipeline))) == [("full", "pseudocount")]
    with pytest.raises(InputError, match="Both zero_schemes and the zeros step"):
        preset(pipeline=pipeline, zero_schemes=["half_min"])


def test_ablations_edit_steps_and_models(job):
    ablations = {
        "keep": {"each": {"select.keep": [1, 1.0]}, "models": "sparse"},
        "strong": {"set": {"sparse.C": [1, 2]}},
        "plain": {"pipeline": ["standardize"]},
    }
    models = {"sparse": {"type": "logistic", "l1_ratio": 1}, "knn": None}
    one, all_, strong, plain = job(
        pipeline=["select"], models=models, ablations=ablations
    ).pipelines
    assert (one.ablation, all_.ablation, list(one.models)) == ("keep_1", "keep_1.0", ["sparse"])
    assert one.steps[0].signature() != all_.steps[0].signature()
    assert [(m.C, m.l1_ratio) for m in strong.models["sparse"]] == [(1, 1), (2, 1)]
    assert [step.name for step in plain.steps] == ["standardize"]


def test_paths_start_at_the_sweep_file_and_yaml_keeps_words_and_exponents(tmp_path):
    matrix, samples = simulate()
    write_study(tmp_path, matrix, samples.assign(smoker=["no", "no", "no", "yes"] * 18))
    (tmp_path / "sweep.yaml").write_text(
        "datasets: {d: {matrix: matrix.csv, samples: samples.csv, label: kind,"
        " where: {smoker: no}}}\n"
        "models: {m: {class: sklearn.naive_bayes.GaussianNB, var_smoothing: 1e-6}}"
    )
    job = prepare(tmp_path / "sweep.yaml", tmp_path / "run")
    assert len(job.studies["d"].study.samples) == 54
    assert job.pipelines[0].models["m"][0].arguments == {"var_smoothing": 1e-6}


def test_init_text_is_the_preset_and_keeps_names_as_text(tmp_path):
    dataset = {"matrix": "a: b.csv", "label": "x # y", "cohort": "{site}"}
    (tmp_path / "sweep.yaml").write_text(sweep_text("microaibiome", dataset))
    written = read_sweep(tmp_path / "sweep.yaml").sweep
    content = {"preset": "microaibiome", "datasets": {"a: b": dataset}}
    named = read_sweep(write_sweep(tmp_path / "named.yaml", content)).sweep
    assert (written.datasets, written.models) == (named.datasets, named.models)
    assert written.validation == [*named.validation, {"scheme": "cohort"}]
