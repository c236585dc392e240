"""`check_laws`: adapting reducers, inferring families, and what an outcome says."""

import json
import os
import pickle
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from inspect import getsourcelines
from pathlib import Path
from types import FunctionType

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.base import BaseEstimator
from sklearn.cross_decomposition import PLSSVD
from sklearn.decomposition import NMF, PCA, FastICA, KernelPCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.manifold import MDS, TSNE, Isomap
from sklearn.neighbors import NeighborhoodComponentsAnalysis
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import StandardScaler
from sklearn.random_projection import GaussianRandomProjection

from shadowcheck import InputError, recording
from shadowcheck.laws import LAWS, check_laws
from shadowcheck.laws.subject import Subject
from shadowcheck.report.laws import outcome_entry
from shadowcheck.report.output import to_json
from tests.laws.correct import FullPCA, MyPCA, pca
from tests.laws.faulty import DropsTheLastChunk, RefusesOneRow, draws_without_a_seed

SHAPE = "output_is_finite_and_of_the_right_shape"


class Subclassed(PCA):
    pass


class FitAndTransformOnly:
    def fit(self, X):
        self.mean = X.mean(axis=0)

    def transform(self, X):
        return (X - self.mean)[:, :2]


class Unfinished(MyPCA):
    def fit_transform(self, X):
        return pca(X)

    def transform(self, X):
        raise NotImplementedError


class WantsItsTrainingRows(Unfinished):
    def transform(self, X, **options):
        raise ValueError("Pass X_train.")


class ForgetsThatItWasFitted(Unfinished):
    def transform(self, X):
        raise ValueError("Call fit first.")


class Restless(PCA):
    def __sklearn_tags__(self):
        return replace(super().__sklearn_tags__(), non_deterministic=True)


class SeededWhenBuilt:
    """It reads its seed once, in the constructor, into a state that no copy carries."""

    shared = None

    def __init__(self, random_state=None):
        self.random_state = random_state
        SeededWhenBuilt.shared = np.random.default_rng(random_state)

    def fit_transform(self, X):
        return X @ self.shared.normal(size=(X.shape[1], 2))


class SeedsGloballyAndDropsAnArgument:
    def __init__(self, random_state=None, unused=None):
        self.random_state = random_state
        np.random.seed(random_state)  # noqa: NPY002

    def fit_transform(self, X):
        return X @ np.random.normal(size=(X.shape[1], 2))  # noqa: NPY002


class RenamesItsArgument(BaseEstimator):
    def __init__(self, k=2):
        self.n_components = k

    def fit_transform(self, X):
        return pca(X, self.n_components)


def floats_only(X):
    if X.dtype.kind != "f":
        raise TypeError("Convert to float first.")
    return pca(X)


def one(reducer, law=SHAPE, **options):
    [outcome] = check_laws(reducer, laws=[law], **{"examples": 10, "max_rows": 100} | options)
    return outcome


def names(outcomes, status):
    return [outcome.law for outcome in outcomes if outcome.status == status]


@pytest.mark.parametrize(
    ("reducer", "given", "family"),
    [
        (Subclassed(), None, "pca"),
        (type("PCA", (MyPCA,), {})(), None, "any"),
        (FastICA(), None, "any"),
        (KernelPCA(), None, "mds"),
        (KernelPCA(kernel="rbf"), None, "kernel"),
        (KernelPCA(kernel="poly"), None, "any"),
        (Isomap(p=1), None, "any"),
        (TSNE(metric="cosine"), None, "any"),
        (LinearDiscriminantAnalysis(priors=np.array([0.1, 0.9])), None, "any"),
        (MDS(metric_mds=False), None, "any"),
        (MDS(), "mds", "smacof"),
        (PCA(), "distance", "distance"),
    ],
)
def test_the_family_follows_the_class_and_its_parameters(reducer, given, family):
    assert Subject(reducer, given).family == family


def test_without_a_family_only_the_laws_for_any_reducer_apply():
    outcomes = check_laws(FullPCA(), examples=3, max_rows=100)
    assert names(outcomes, "failed") == []
    assert set(names(outcomes, "passed")) == {name for name in LAWS if "any" in LAWS[name].families}
    assert outcomes[-1].reason == "The family is any, and the law is for neighbors."


@pytest.mark.parametrize(
    ("reducer", "law", "reason"),
    [
        (pca, "transform_does_not_alter_the_model", "no transform"),
        (FitAndTransformOnly(), "transform_agrees_with_the_fit", "no fit_transform"),
        (PCA(2, copy=False), "input_is_left_unchanged", "copy=False"),
        (PCA(2, svd_solver="full"), "sparse_agrees_with_dense", "a CSR array: The reducer raised TypeError"),
        (PCA(2, whiten=True), "flat_data_is_recovered_exactly", "whiten=True"),
        (PCA(0.9), "flat_data_is_recovered_exactly", "chooses how many"),
        (Unfinished(), "transform_does_not_depend_on_its_batch", "NotImplementedError"),
        (lambda X: X[:, :2], "dataframe_agrees_with_array", "Not supported. Given a DataFrame"),
        (WantsItsTrainingRows(), "transform_agrees_with_the_fit", "raised ValueError: Pass"),
        (floats_only, "integers_agree_with_floats", "Convert to float first"),
        (KernelPCA(2), "inverse_transform_undoes_transform", "fit_inverse_transform"),
        (type("Local", (MyPCA,), {})(), "pickling_changes_nothing", "cannot name"),
        (PCA(2, random_state=np.random.RandomState(0)), "second_fit_equals_a_fresh_one", "a generator"),
        (TSNE(), "precomputed_distances_give_the_same_map", 'init="pca" cannot be used'),
        (MyPCA(), "reported_variances_match_the_map", "has no explained_variance_"),
        (MyPCA(), "precomputed_distances_give_the_same_map", "no Euclidean metric"),
        (Restless(), "same_seed_gives_the_same_result", "tags say"),
    ],
)
def test_a_law_that_does_not_apply_is_skipped_with_its_reason(reducer, law, reason):
    outcome = one(reducer, law, family="pca")
    assert outcome.status == "skipped"
    assert reason in outcome.reason


@pytest.mark.parametrize(
    ("reducer", "tried"),
    [
        (FitAndTransformOnly(), "rows"),
        (make_pipeline(StandardScaler(), GaussianRandomProjection(7)), "rows"),
        (make_pipeline(PCA(20), StandardScaler()), "rows"),
        (PCA(3).fit_transform, "rows"),
        (make_pipeline(StandardScaler(), LinearDiscriminantAnalysis()), "rows"),
        (PLSSVD(), "rows"),
        (RenamesItsArgument(3), "rows"),
        (lambda X: np.log1p(X[:, :2] / 1e-3), "non-negative rows"),
        (lambda X: PCA(40, svd_solver="full").fit_transform(X)[:, :2], "examples of 2"),
        (NeighborhoodComponentsAnalysis(2, max_iter=2), "rows"),
        (lambda X: NMF(2, max_iter=5, random_state=0).fit_transform(X), "non-negative rows"),
        (lambda X: PCA(9, svd_solver="full").fit_transform(X), "rows"),
        (lambda X: Isomap(n_neighbors=40).fit_transform(X), "examples of 1"),
        (lambda X, seed: X @ np.random.default_rng(seed).random(X.shape[1]), "rows"),
    ],
)
def test_the_data_suits_the_reducer(reducer, tried):
    outcomes = check_laws(reducer, examples=3, max_rows=100)
    assert names(outcomes, "failed") == []
    assert tried in outcomes[0].reason


def test_an_unsupervised_reducer_may_require_a_y_that_it_ignores():
    assert names(check_laws(lambda X, y: pca(X), family="pca", examples=2, max_rows=100), "failed") == []


def test_the_users_estimator_is_never_touched():
    reducer = make_pipeline(PCA(2, random_state=np.random.RandomState(1)), GaussianRandomProjection(2))
    before = pickle.dumps(reducer)
    assert names(check_laws(reducer, examples=2, max_rows=100), "failed") == []
    assert pickle.dumps(reducer) == before


@pytest.mark.parametrize(
    ("reducer", "reason"),
    [
        (lambda X: X if len(X) == 8 else 1 / 0, "raised ZeroDivisionError"),
        (lambda X: X if len(X) == 8 else exit(3), "raised SystemExit"),
        (lambda X: X if len(X) == 8 else os._exit(0), "raised SystemExit: os._exit(0)"),
        (lambda X: None, "The output must be"),
        (lambda X: (), "The output must be"),
        (lambda X: X * np.nan, "must be finite, but has NaN"),
        (lambda X: X * 1j, "must hold real numbers"),
        (lambda X: X[1:], "has shape (7, 3), but the input has 8 row(s)"),
    ],
)
def test_an_exception_or_unusable_output_is_a_result(reducer, reason):
    outcome = one(reducer)
    assert outcome.status == "failed"
    assert reason in outcome.reason
    assert outcome.counterexample.observed is None


@pytest.mark.parametrize("family", ["pca", "lda", "cca", "mds", "smacof", "isomap", "neighbors"])
@pytest.mark.parametrize("factor", [0, 1e200, 1e-200])
def test_a_degenerate_map_fails_without_a_crash_and_gives_strict_json(family, factor):
    def reducer(X, y=None, n_neighbors=5):
        return factor * np.sin(1e3 * X[:, :2])

    outcomes = check_laws(reducer, family=family, examples=2, max_rows=50, shrink=False)
    assert names(outcomes, "failed")
    assert len(json.loads(to_json([outcome_entry(outcome) for outcome in outcomes]))) == len(LAWS)


def test_a_failure_is_shrunk_repeatably_and_leaves_no_files(tmp_path, monkeypatch):
    def breaks_from_twenty_rows(X):
        return pca(X) + (len(X) >= 20) * X[:, :2]

    monkeypatch.chdir(tmp_path)
    first, second = (one(breaks_from_twenty_rows, "rotation_changes_nothing", family="pca") for _ in range(2))
    example = first.counterexample
    assert example.inputs["X"].shape == (20, 3)
    assert f"observed {example.observed:.3g}, allowed {example.allowed:.3g}" in str(first)
    assert "# First define breaks_from_twenty_rows." in example.reproduce
    assert str(first) == str(second)
    assert list(tmp_path.iterdir()) == []


def test_a_large_failure_is_shrunk_and_given_as_a_recipe():
    outcome = one(DropsTheLastChunk(), "transform_does_not_depend_on_its_batch", max_rows=None)
    example = outcome.counterexample
    assert example.inputs["X"].shape == (1001, 3)
    assert "Recipe(rows=1001, columns=3).inputs()" in example.reproduce
    entry = json.loads(to_json(outcome_entry(outcome)))["counterexample"]
    assert len(json.dumps(entry)) < 1000
    assert list(entry) == ["inputs", "observed", "allowed", "reproduce"]
    with pytest.raises(AssertionError):
        LAWS[outcome.law].replay(DropsTheLastChunk(), **entry["inputs"])


def test_a_large_supervised_failure_shrinks_in_both_sizes():
    def breaks_past_a_hundred_rows(X, y, n_components=2):
        return X[:, :2] * (1 if len(X) <= 100 else np.nan)

    outcome = one(breaks_past_a_hundred_rows, family="lda", max_rows=700)
    assert outcome.counterexample.inputs["X"].shape == (101, 3)


@pytest.mark.parametrize(
    ("options", "most"),
    [({}, 4999), ({"family": "mds"}, 1199), ({"max_rows": 300}, 300), ({"max_rows": 20}, 20)],
)
def test_max_rows_bounds_the_examples(options, most):
    shapes = []

    def records(X, n_components=2):
        shapes.append(X.shape)
        return X[:, :2]

    check_laws(records, laws=[SHAPE], examples=10, **options)
    assert max(shapes)[0] == most
    assert any(columns > rows >= min(most, 200) for rows, columns in shapes)


@pytest.mark.parametrize(
    "reducer",
    [
        SeededWhenBuilt(),
        SeedsGloballyAndDropsAnArgument(),
        make_pipeline(make_union(StandardScaler(), make_pipeline(GaussianRandomProjection(2)))),
        lambda X: X @ np.random.normal(size=(X.shape[1], 2)),  # noqa: NPY002
    ],
)
def test_a_seed_reaches_the_reducer_wherever_it_reads_one(reducer):
    before = pickle.dumps(np.random.get_state())  # noqa: NPY002
    assert one(reducer, "same_seed_gives_the_same_result").status == "passed"
    assert pickle.dumps(np.random.get_state()) == before  # noqa: NPY002


def test_a_reducer_that_ignores_its_seed_fails_only_for_that():
    def restless(X, random_state=None):
        return X @ np.random.default_rng().normal(size=(X.shape[1], 2))

    outcomes = check_laws(restless, examples=3, max_rows=50, shrink=False)
    assert names(outcomes, "failed") == ["same_seed_gives_the_same_result"]


def test_a_reducer_that_ignores_its_seed_only_on_large_data_fails_only_for_that():
    class Sketching(FullPCA):
        def choose(self, vectors):
            noise = np.random.default_rng().normal(size=vectors.shape)
            return super().choose(np.linalg.qr(noise)[0] if len(vectors) > 20 else vectors)

    outcomes = check_laws(Sketching(), examples=2, max_rows=50, shrink=False)
    assert names(outcomes, "failed") == ["same_seed_gives_the_same_result"]


def test_a_neighbour_embedding_with_no_seed_to_set_need_not_repeat():
    outcome = one(draws_without_a_seed, "same_seed_gives_the_same_result", family="neighbors")
    assert outcome.status == "skipped"
    assert "is stochastic, and has no random_state" in outcome.reason


def test_an_error_names_its_input_and_the_reducers_own_line():
    lines, first = getsourcelines(RefusesOneRow)
    line = first + next(number for number, text in enumerate(lines) if "raise" in text)
    reason = one(RefusesOneRow(), "transform_does_not_depend_on_its_batch", shrink=False).reason
    assert f"first 1 row(s): The reducer raised ValueError: Expected a table. (at faulty.py:{line})" in reason


def test_a_transform_that_refuses_all_that_it_takes_fails():
    assert one(ForgetsThatItWasFitted(), "transform_agrees_with_the_fit", shrink=False).status == "failed"


@pytest.mark.parametrize(("module", "status"), [("numpy_umap", "skipped"), ("numpy.linalg", "failed")])
def test_only_the_numerical_libraries_themselves_cannot_refuse(module, status):
    reducer = FunctionType(floats_only.__code__, {"__name__": module, "pca": pca})
    assert one(reducer, "integers_agree_with_floats", shrink=False).status == status


def test_copy_in_a_function_is_no_leave_to_overwrite():
    def in_place(X, copy=False):
        X -= X.mean(axis=0)
        return X[:, :2]

    assert one(in_place, "input_is_left_unchanged").status == "failed"


@settings(max_examples=2, deadline=None, database=None)
@given(st.integers(1, 2))
def test_the_laws_run_and_shrink_inside_a_hypothesis_test(width):
    outcome = one(lambda X: X[:, :width], "rotation_changes_nothing", family="distance")
    assert outcome.counterexample.inputs["X"].shape == (width + 6, width + 1)


def test_the_script_rebuilds_a_pipeline():
    reducer = make_pipeline(StandardScaler(), PCA(n_components=2))
    script = one(reducer, "rotation_changes_nothing", family="pca", shrink=False).counterexample.reproduce
    assert "from sklearn.preprocessing import StandardScaler" in script
    with pytest.raises(AssertionError, match="Largest change in a distance"):
        exec(script, {})


def test_only_the_long_profile_draws_new_examples():
    def seen(profile):
        sums = []
        one(lambda X: sums.append(X.sum()) or X, profile=profile)
        return sums

    assert seen("quick") == seen("quick")
    assert seen("long") != seen("long")


def test_the_manual_states_every_law():
    manual = (Path(__file__).parents[2] / "docs/laws.md").read_text("utf-8")
    assert re.findall(r"^\| `(\w+_\w+)` \| .* \| (.*\.) \|$", manual, re.M) == [
        (law.name, law.statement) for law in LAWS.values()
    ]


def test_threads_get_the_same_outcomes():
    with ThreadPoolExecutor(3) as pool:
        outcomes = list(
            pool.map(lambda _: check_laws(MyPCA(), family="pca", examples=2, max_rows=100), range(3))
        )
    assert outcomes[0] == outcomes[1] == outcomes[2]


def test_outcomes_are_handed_to_the_report(monkeypatch):
    heard = []
    monkeypatch.setattr(recording, "listeners", [heard.append])
    assert check_laws(partial(pca, n_components=1), examples=1, max_rows=50) == heard
    assert heard[0].reducer == "partial(pca, n_components=1)"


@pytest.mark.parametrize(
    ("reducer", "options", "message"),
    [
        (PCA, {}, "must be an instance"),
        ("pca", {}, "must be an instance"),
        (lambda X, k: X, {}, "also needs k"),
        (KernelPCA(kernel="precomputed"), {}, "Wrap it in a function"),
        (GaussianRandomProjection(), {}, "cannot be run as given.*Set n_components to a small"),
        (lambda X: 1 / 0, {}, "cannot be run as given.*ZeroDivisionError"),
        (pca, {"tolerance": -1}, "tolerance is a share"),
        (pca, {"tolerance": float("nan")}, "tolerance is a share"),
        (pca, {"max_rows": 0}, "max_rows must be"),
        (pca, {"laws": []}, "nothing could fail"),
        (TSNE(perplexity=1e9), {}, "past the limit of 2000"),
        (pca, {"family": "PCA"}, "Did you mean 'pca'"),
        (pca, {"laws": ["shift_changes_nothin"]}, "Did you mean 'shift_changes_nothing'"),
        (pca, {"profile": "lung"}, "Did you mean 'long'"),
        (pca, {"examples": 0}, "examples must be"),
    ],
)
def test_bad_input_is_refused(reducer, options, message):
    with pytest.raises(InputError, match=message):
        check_laws(reducer, **options)
