"""The forms that data can take, the metrics, and bad input."""

import pickle
import tracemalloc
from inspect import signature
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from anndata import AnnData
from scipy import sparse
from scipy.spatial.distance import pdist, squareform
from sklearn.decomposition import PCA
from sklearn.manifold import SpectralEmbedding, trustworthiness
from sklearn.metrics import pairwise_distances, silhouette_score
from sklearn.model_selection import GridSearchCV

from shadowcheck import InputError, measure, scorer
from shadowcheck.measures import DEFAULT_MEASURES, METRICS, as_space, measure_many, sweep
from shadowcheck.measures.dataset import as_dataset
from shadowcheck.measures.metrics import ALIASES, SET_METRICS
from tests.oracles import brute_force, centroid_values
from tests.routes import as_if_large

RNG = np.random.default_rng(0)
X = RNG.random((30, 6)) * (RNG.random((30, 6)) < 0.8)
Y = RNG.normal(size=(30, 2))
D = squareform(pdist(X))


def assert_scores(scores, expected, tolerance=1e-10):
    assert dict(scores) == pytest.approx({name: expected[name] for name in scores}, abs=tolerance)


def test_every_container_gives_the_arrays_scores(tmp_path):
    np.save(tmp_path / "X.npy", X)
    mapped = np.load(tmp_path / "X.npy", mmap_mode="r")
    expected = brute_force(X, Y, 14)[0]
    forms = [X.tolist(), pd.DataFrame(X), np.asfortranarray(X), mapped, X.astype(">f8"), X.astype(object)]
    for form in [*forms, sparse.csr_matrix(X), sparse.coo_array(X), sparse.csc_array(X)]:
        assert_scores(measure(form, Y), expected)
        with as_if_large():
            assert_scores(measure(form, sparse.csr_array(Y), ["stress", "continuity"], n_jobs=1), expected)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("metric", [metric for metric in METRICS if metric != "precomputed"])
def test_each_metric_matches_scipy_on_the_whole_matrix(metric, form):
    data = np.random.default_rng(1).random((30, 40)) < 0.5 if metric in SET_METRICS else X
    name = ALIASES.get(metric, metric)
    expected = brute_force(data, Y, 5, metric=name)[0]
    with as_if_large():
        assert_scores(measure(form(data), Y, expected, k=5, metric=metric, n_jobs=1), expected)


@pytest.mark.parametrize(("data", "metric"), [(sparse.csr_array(X), "euclidean"), (D, "precomputed")])
def test_class_means_are_found_without_dense_coordinates(data, metric):
    labels = np.arange(30) % 5
    expected = centroid_values(X, Y, labels, 14)
    with as_if_large():
        assert_scores(measure(data, Y, expected, labels=labels, metric=metric, n_jobs=1), expected)


@pytest.mark.parametrize("metric", ["cosine", "correlation", "seuclidean", "mahalanobis"])
@pytest.mark.parametrize("scale", [1e200, 1e-200])
def test_scale_free_metrics_ignore_extreme_scales(metric, scale):
    assert_scores(measure(X * scale, Y, metric=metric), brute_force(X, Y, 14, metric=metric)[0])


@pytest.mark.parametrize("metric", ["euclidean", "cosine", "correlation"])
def test_sparse_rows_that_nearly_coincide_keep_their_distances(metric):
    close = np.column_stack([X / 1e3 + [1, 2, 3, 4, 5, 6], np.zeros((30, 3))])
    assert_scores(measure(sparse.csr_array(close), Y, metric=metric), measure(close, Y, metric=metric), 1e-9)


def test_thinly_filled_columns_of_both_signs_give_the_dense_distances():
    """With one sign alone, a wrong product looks like cancellation and is quietly recomputed."""
    rng = np.random.default_rng(2)
    thin = rng.normal(size=(30, 200)) * (rng.random((30, 200)) < 0.05)
    with as_if_large():
        assert_scores(measure(sparse.csr_array(thin), Y, n_jobs=1), brute_force(thin, Y, 14)[0])


def test_a_sparse_matrix_is_never_made_dense():
    wide = sparse.random_array((300, 100_000), density=1e-3, rng=0, format="csr")
    tracemalloc.start()
    measure(wide, np.random.default_rng(0).normal(size=(300, 2)), metric="cosine")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 300 * 100_000 * 8 / 4


def test_mahalanobis_and_seuclidean_drop_what_does_not_vary():
    shares = np.column_stack([X, 10 - X.sum(axis=1)])
    assert_scores(measure(shares, Y, metric="mahalanobis"), brute_force(X, Y, 14, metric="mahalanobis")[0])
    padded = np.column_stack([X, np.ones(30)])
    assert_scores(measure(padded, Y, metric="seuclidean"), brute_force(X, Y, 14, metric="seuclidean")[0])


@pytest.mark.parametrize(
    "distances", [D, pdist(X), pairwise_distances(X)], ids=["square", "condensed", "product"]
)
def test_precomputed_distances_score_as_their_points(distances):
    expected = brute_force(X, Y, 14)[0]
    with as_if_large():
        assert_scores(measure(distances, Y, expected, metric="precomputed", n_jobs=1), expected)


@pytest.mark.parametrize(
    ("data", "metric"),
    [(X, "l2"), (sparse.csr_array(X), "euclidean"), (D, "precomputed"), (pdist(X), "precomputed")],
)
def test_a_subset_keeps_its_distances_through_pickling(data, metric):
    rows, columns = np.array([9, 3, 20, 4]), np.array([2, 0, 1])
    space = pickle.loads(pickle.dumps(as_space(data, metric).subset(rows)))
    assert (space.n, space.metric) == (4, metric)
    with as_if_large():
        np.testing.assert_allclose(space.distances([1, 3]) * space.unit, D[np.ix_(rows[[1, 3]], rows)])
    np.testing.assert_allclose(space.distances([3], columns)[0] * space.unit, D[4, rows[columns]])


def test_scores_say_how_they_were_made():
    scores = measure(X, Y, metric="Cosine", rng=3, sample=30)
    assert tuple(scores) == DEFAULT_MEASURES
    assert (len(scores), scores.n, scores.k, scores.metric, scores.sample, scores.rng) == (
        7,
        30,
        14,
        "cosine",
        None,
        3,
    )
    assert scores.interval == {name: (value, value) for name, value in scores.items()}
    assert scores.rows.tolist() == list(range(30))
    assert measure(np.vstack([X, X + 1]), np.vstack([Y, Y + 1]), "lcmc").k == 20
    assert measure(X, Y, "neighbor_recall", k=28).k == 28
    assert repr(measure(X, X, "stress")) == "Scores(stress=0.0000; n=30, k=14, sample=None)"


def with_value(array, place, value):
    array = array.copy()
    array[place] = value
    return array


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"X": X[:7], "Y": Y[:7], "k": 5}, r"k must be a whole number from 1 to 3 \(trustworthiness needs"),
        ({"k": 2.5}, "k must be a whole number from 1 to 14 .*but is 2.5"),
        ({"k": 0}, "k must be a whole number from 1"),
        ({"k": 29, "names": "lcmc"}, "from 1 to 28"),
        ({"Y": Y[:-1]}, "X has 30 rows but Y has 29"),
        ({"X": X[:2], "Y": Y[:2]}, "X must be a table .* at least 3 row"),
        ({"X": []}, r"shape is \(0, 1\)"),
        ({"X": X.reshape(30, 3, 2)}, r"shape is \(30, 3, 2\)"),
        ({"X": with_value(X, (4, 2), np.nan)}, "X must be finite, but has NaN at row 4, column 2"),
        ({"X": sparse.csr_array(with_value(X, (4, 2), np.inf))}, "has inf at row 4, column 2"),
        ({"Y": with_value(Y, (0, 1), -np.inf)}, "Y must be finite, but has -inf at row 0, column 1"),
        ({"X": np.ma.masked_equal(X, 0)}, "masked entries"),
        ({"X": X * 1j}, "real numbers"),
        ({"X": [["a", 1.5, None]] * 30}, "Drop text columns"),
        ({"X": pd.DataFrame(X).assign(size=[*range(29), "big"])}, "row 29 .* column 'size': 'big' is not"),
        ({"X": pd.DataFrame({"kind": ["a", "b"] * 15})}, "no column of features"),
        ({"X": np.broadcast_to(0.0, (10**6, 10**4))}, "past the limit"),
        ({"X": np.ones((30, 3))}, "X is one single point"),
        ({"X": np.ones((30, 3)), "metric": "mahalanobis"}, "X is one single point"),
        ({"names": ["stres"]}, "Unknown measure 'stres'. Did you mean 'stress'"),
        ({"names": []}, "^names is empty. Name a measure"),
        ({"metric": "cosin"}, "Unknown metric 'cosin'. Did you mean 'cosine'"),
        ({"names": "silhouette"}, "silhouette needs labels .* none were given"),
        ({"names": "silhouette", "labels": ["a"] * 30}, "all rows have the same one"),
        ({"labels": [0, 1]}, "one entry for each of 30 rows"),
        ({"labels": ["a", None] * 15}, "missing value in row 1"),
        ({"sample": 1}, "^sample must be a whole number of at least"),
        ({"rng": -1}, "^rng must be .* but is -1"),
        ({"n_jobs": 0}, "^n_jobs must be .* but is 0"),
        ({"X": D}, 'looks like distances. Pass metric="precomputed"'),
        ({"X": with_value(X, 5, 0), "metric": "cosine"}, "undefined for row 5 of X, which is all zeros"),
        ({"X": with_value(X, 5, 0.1), "metric": "correlation"}, "row 5 of X, which is constant"),
        (
            {"X": with_value(X, [5, 6], 0), "metric": "braycurtis"},
            "metric 'braycurtis' is undefined between row 5 and some row .are there rows of zeros, "
            "or negative values",
        ),
        ({"metric": "precomputed"}, r"X must be n x n .* shape is \(30, 6\)"),
        ({"X": pdist(X)[1:], "metric": "precomputed"}, r"shape is \(434,\)"),
        ({"X": -pdist(X), "metric": "precomputed"}, "X must hold distances, but it has a negative entry"),
        ({"X": with_value(D, (3, 3), 1), "metric": "precomputed"}, "diagonal is not zero in row 3"),
        ({"X": np.triu(D), "metric": "precomputed"}, "but it is not symmetric. Average"),
        (
            {"X": sparse.csr_array(D), "metric": "precomputed"},
            "^X is sparse, .* must hold every pair: a missing entry is not a distance of 0",
        ),
    ],
)
def test_bad_input_is_refused_with_its_cause(arguments, message):
    with pytest.raises(InputError, match=message):
        measure(**{"X": X, "Y": Y, **arguments})


def test_the_input_is_left_unchanged():
    for metric in ["euclidean", "cosine", "correlation", "seuclidean"]:
        data = X.copy()
        measure(data, Y, metric=metric)
        np.testing.assert_array_equal(data, X)


@pytest.mark.parametrize("name", ["trustworthiness", "stress"])
def test_a_grid_search_prefers_the_better_map(name):
    search = GridSearchCV(PCA(), {"n_components": [1, 6, 2]}, scoring=scorer(name, k=3), cv=2).fit(X)
    assert search.best_params_ == {"n_components": 6}
    assert search.best_score_ == pytest.approx(float(name != "stress"), abs=1e-9)


def test_a_reducer_without_transform_is_fitted_to_the_scored_rows():
    reducer = SpectralEmbedding(affinity="rbf", random_state=0)
    folds = [(np.arange(10), np.arange(10, 30))]
    search = GridSearchCV(reducer, {"n_components": [2]}, scoring=scorer("trustworthiness", k=4), cv=folds)
    expected = trustworthiness(X[10:], reducer.fit_transform(X[10:]), n_neighbors=4)
    assert search.fit(X).best_score_ == pytest.approx(expected)


def test_a_scorer_takes_labels_from_y_and_checks_its_arguments_at_once():
    pca, labels = PCA(2).fit(X), ["a", "b", "c"] * 10
    assert scorer("silhouette")(pca, X, labels) == pytest.approx(silhouette_score(pca.transform(X), labels))
    with pytest.raises(InputError, match="Unknown measure"):
        scorer("trust")
    with pytest.raises(TypeError, match="n_neighbors"):
        scorer("stress", n_neighbors=5)


TABLE = pd.DataFrame(X, index=[f"row {number}" for number in range(30)])
OPTIONS = {"k": 3, "metric": "cosine", "align": "position", "sample": 12, "rng": 5, "n_jobs": 1}


def test_every_entry_point_passes_on_every_option(monkeypatch):
    jobs, run = [], sweep.run
    monkeypatch.setattr(sweep, "run", lambda *work, **more: jobs.append(more["n_jobs"]) or run(*work, **more))
    other_ids = pd.DataFrame(Y, index=TABLE.index[::-1])
    labels, name = np.arange(30) % 3, "class_continuity"
    expected = brute_force(X, Y, 3, labels, "cosine")[1][name]
    one = measure(TABLE, other_ids, name, labels=labels, **OPTIONS)
    many = measure_many(TABLE, {"map": other_ids}, name, labels=labels, **OPTIONS)["map"]
    for scores in (one, many):
        assert (scores.k, scores.metric, scores.sample, scores.rng) == (3, "cosine", 12, 5)
        assert scores[name] == pytest.approx(expected[one.rows].mean())
    reducer = SimpleNamespace(transform=lambda table: other_ids)
    assert scorer(name, **OPTIONS)(reducer, TABLE, labels) == one[name]
    assert set(jobs) == {1}


def test_every_entry_point_has_the_same_defaults():
    def defaults(function):
        return {name: option.default for name, option in signature(function).parameters.items()}

    documented = dict.fromkeys(["k", "labels", "use_rep", "align", "sample", "n_jobs"])
    documented |= {"metric": "euclidean", "exact": False, "rng": 0}
    assert documented.items() <= defaults(measure).items()
    assert documented.items() <= defaults(measure_many).items()
    assert scorer("stress").options.items() <= documented.items()


@pytest.mark.parametrize("function", [measure, lambda X, Y, **more: measure_many(X, [Y], **more)[Y]])
def test_the_scores_name_the_part_of_an_anndata(function):
    cells = AnnData(X[:, :3], obsm={"X_pca": X, "X_umap": Y})
    scores = function(cells, "X_umap", names="stress", use_rep="X_pca")
    stress = brute_force(X, Y, 1)[0]["stress"]
    assert repr(scores) == f"Scores(stress={stress:.4f}; n=30, k=14, sample=None, use_rep='obsm/X_pca')"


def test_an_estimate_is_shown_with_its_interval():
    scores = measure(X, X, ["continuity", "stress"], sample=10)
    assert repr(scores) == (
        "Scores(continuity~1.0000 [0.7000, 1.0000], stress~0.0000 [0.0000, 0.3000]; n=30, k=14, sample=10)"
    )


@pytest.mark.parametrize("distances", [[3.0, 4, 5], squareform([3.0, 4, 5])])
def test_three_precomputed_distances_are_enough(distances):
    assert measure(distances, [[0, 0], [3, 0], [0, 4]], "stress", metric="precomputed")["stress"] < 1e-12


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (
            {"names": []},
            "names is empty. Name a measure, or leave names out for the default set.",
        ),
        (
            {"exact": True, "sample": 5},
            "exact uses every row, but sample is 5. Pass only one of them.",
        ),
        ({"k": 29, "names": "lcmc"}, "k must be a whole number from 1 to 28 (n is 30), but is 29."),
        (
            {"k": 15},
            "k must be a whole number from 1 to 14 (trustworthiness needs k < n / 2, and n is 30), "
            "but is 15.",
        ),
        (
            {"names": "silhouette"},
            "silhouette needs labels of at least two classes, but none were given. Pass labels.",
        ),
        (
            {"names": "silhouette", "labels": [1] * 30},
            "silhouette needs labels of at least two classes, but all rows have the same one. Pass labels.",
        ),
        (
            {"X": np.ones((30, 2), np.float32)},
            "X is one single point: its 30 rows coincide, within the rounding of float32. It has no scores; "
            "`audit` reports such an embedding as collapsed.",
        ),
        (
            {"X": D},
            "X is a 30 x 30 symmetric matrix with a zero diagonal, so it looks like distances. Pass "
            'metric="precomputed" (--metric precomputed), or add a column of zeros if these are features.',
        ),
        (
            {"X": with_value(X, 5, 0), "metric": "cosine"},
            "metric 'cosine' is undefined for row 5 of X, which is all zeros. "
            "Drop such rows or choose another metric.",
        ),
        (
            {"X": with_value(X, [5, 9], 2), "metric": "correlation"},
            "metric 'correlation' is undefined for row 5 of X, which is constant. So are 1 more, 2 in all. "
            "Drop such rows or choose another metric.",
        ),
        (
            {"X": with_value(X, [5, 9], 0), "metric": "dice"},
            "metric 'dice' is undefined between row 5 and some row (are there rows of zeros, or negative "
            "values?). Drop such rows or choose another metric.",
        ),
        (
            {"X": [*range(29), 1e300]},
            "X reaches 1e+300, yet has rows within 1 of each other, and no float holds both squares. "
            "If the large number stands for a missing value, drop its rows or fill it.",
        ),
        (
            {"X": sparse.csr_array(D), "metric": "precomputed"},
            "X is sparse, but precomputed distances must hold every pair: a missing entry is not a "
            "distance of 0. Pass a dense matrix, or the points themselves.",
        ),
        (
            {"X": [1.0], "Y": [0, 1], "metric": "precomputed"},
            'With metric="precomputed", X must be n x n or a vector of n(n-1)/2 distances, with n at least '
            "3, but its shape is (1,). Pass distances, or name the points' metric.",
        ),
        (
            {"X": np.triu(D), "metric": "precomputed"},
            'With metric="precomputed", X must hold distances, but it is not symmetric. '
            "Average it with its transpose.",
        ),
    ],
)
def test_a_refusal_says_what_to_do(arguments, message):
    with pytest.raises(InputError) as refusal:
        measure(**{"X": X, "Y": Y, **arguments})
    assert str(refusal.value) == message


@pytest.mark.parametrize("embeddings", [Y, [Y], 3])
def test_embeddings_must_have_names(embeddings):
    with pytest.raises(InputError) as refusal:
        measure_many(X, embeddings)
    assert str(refusal.value) == (
        'embeddings must map at least one text name to a table, as in {"pca": Y}, '
        "or list keys of an AnnData's obsm."
    )


def test_a_refusal_names_the_embedding():
    with pytest.raises(InputError, match=r"^embedding 'flat' is one single point"):
        measure_many(X, {"good": Y, "flat": 0 * Y})
    with pytest.raises(InputError, match=r"^X has 30 rows but embedding 'short' has 29"):
        measure_many(X, {"short": Y[1:]})


def test_a_data_set_keeps_the_names_of_rows_and_columns():
    found = as_dataset(TABLE.rename(columns=str), {"map": Y}, labels=["b", "a"] * 15)
    assert (found.ids.tolist(), found.columns) == (TABLE.index.tolist(), list("012345"))
    assert (found.classes[found.labels].tolist(), len(found.inputs)) == (["b", "a"] * 15, 3)
    given = as_dataset(X, {"map": Y}, ids=range(30, 60), columns=range(10, 16))
    assert (given.ids.tolist(), given.columns) == ([*range(30, 60)], ["10", "11", "12", "13", "14", "15"])
    assert (given.labels, len(given.classes), len(given.inputs)) == (None, 0, 2)
    assert as_dataset(X, {"map": Y}).columns is None
    assert as_dataset(D, {"map": Y}, metric="Precomputed", columns=["a"]).columns is None
    for name, count in [("ids", "30 rows"), ("columns", "6 columns")]:
        with pytest.raises(InputError) as refusal:
            as_dataset(X, {"map": Y}, **{name: [1, 2]})
        assert str(refusal.value) == f"{name} must have one entry for each of {count}, but has shape (2,)."


@pytest.mark.parametrize(
    ("data", "metric", "fault"),
    [
        (np.r_[1e300, np.ones(434)], "precomputed", "reaches 1e\\+300"),
        (np.r_[1e300, np.arange(29)], "euclidean", "reaches 1e\\+300"),
        (-D, "precomputed", "must hold distances"),
        (with_value(D, (2, 2), np.nan), "precomputed", "must be finite"),
        (with_value(X, 0, 0), "cosine", ", which is all zeros"),
        (with_value(X, 0, np.inf), "euclidean", "must be finite"),
    ],
)
def test_a_space_is_called_by_its_name(data, metric, fault):
    with pytest.raises(InputError, match=f"the cells ?{fault}"):
        as_space(data, metric, name="the cells")
    good = as_space(D if metric == "precomputed" else X, metric, name="the cells")
    assert (good.name, good.metric, good.n) == ("the cells", metric, 30)


def test_labelled_distances_may_list_their_columns_in_any_order():
    ids = [f"cell{row}" for row in range(30)]
    distances = pd.DataFrame(D, ids, ids).iloc[:, ::-1]
    assert_scores(measure(distances, Y, metric="precomputed"), brute_force(X, Y, 14)[0])


@pytest.mark.parametrize("distances", [D, pdist(X)], ids=["square", "condensed"])
def test_precomputed_distances_go_into_histograms_as_their_points_do(distances):
    with as_if_large(binned=True):
        scores = measure(distances, Y, ["spearman", "kendall"], metric="precomputed", n_jobs=1)
    assert_scores(scores, brute_force(X, Y, 14)[0])
