"""`audit` and `compare`: references, kinds of input, large inputs and refusals."""

import subprocess
import sys
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import pdist, squareform
from sklearn.decomposition import PCA
from sklearn.metrics import silhouette_score

from shadowcheck import InputError, audit, compare, measure, recording
from shadowcheck.auditing import references
from shadowcheck.findings import CODES
from shadowcheck.measures import METRICS, sizes, sweep
from shadowcheck.measures.definition import Setup
from tests.findings import oracles
from tests.findings.cases import clusters, cut, evidence_of, fold, sheet, similar

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

X, FLAT = sheet(np.random.default_rng(0), n=300)
BROKEN = cut(fold(FLAT, at=15), 20, at=-15)

LOCAL = {"torn", "folded", "squashed", "hole_lost", "hole_invented", "misplaced", "hidden_outliers", "merged"}


def rows_found(result):
    return {finding.code: finding.rows.tolist() for finding in result.findings}


@pytest.fixture(scope="module")
def result():
    return audit(X, BROKEN)


def test_scores_are_those_of_measure_and_every_code_is_accounted_for(result):
    assert dict(result.scores) == dict(measure(X, BROKEN))
    assert [check.code for check in result.checks] == list(CODES)
    assert [finding.code for finding in result.findings] == ["folded", "torn"]
    assert result.findings[0].extent > result.findings[1].extent
    assert {check.code for check in result.checks if check.status == "found"} == {"folded", "torn"}


def test_references_are_chance_and_the_pca_of_the_same_dimension(result):
    assert result.pca == pytest.approx(dict(measure(X, PCA(2).fit_transform(X))))
    expected = {"spearman": 0, "inversion_rate": 0.5, "trustworthiness": 0.5, "neighbor_recall": 20 / 299}
    assert {name: result.chance[name] for name in expected} == pytest.approx(expected, abs=0.05)


def test_the_pca_reference_uses_every_row_of_two_thousand_and_is_close_beyond():
    rng = np.random.default_rng(0)
    points, labels = rng.normal(size=(2400, 4)) * [3, 2, 1, 1], rng.integers(2, size=2400)
    # 2,000 of 2,400 rows give a share near a half with a standard error of 0.0046.
    for n, tolerance in [(1100, 1e-9), (2400, 3 * 0.0046)]:
        drawn = PCA(2).fit_transform(points[:n])
        data = evidence_of(points[:n], drawn, labels=labels[:n]).data
        expected = measure(points[:n], drawn, "knn_accuracy", labels=labels[:n])
        setup = Setup(data.x, data.dataset.ys, 20, ["knn_accuracy"], labels[:n], n_jobs=1)
        assert references.pca(data, setup) == {2: pytest.approx(dict(expected), abs=tolerance)}


def test_reliability_and_the_curve_count_kept_neighbours(result):
    before, after = (np.argsort(squareform(pdist(points)))[:, 1:] for points in (X, BROKEN))

    def kept(k):
        return np.array([len(set(a[:k]) & set(b[:k])) / k for a, b in zip(before, after, strict=True)])

    assert result.reliability == pytest.approx(kept(20))
    expected = [(299 * kept(k).mean() - k) / (299 - k) for k in result.curve.k]
    assert result.curve.r_nx == pytest.approx(expected)


@pytest.mark.parametrize("metric", ["euclidean", "cosine", "sqeuclidean"])
def test_the_shepard_histogram_is_in_the_users_units(metric):
    shepard = audit(X, FLAT, metric=metric).shepard
    edges = [shepard.x_edges * (1 + 1e-12), shepard.y_edges * (1 + 1e-12)]
    assert (shepard.counts == np.histogram2d(pdist(X, metric), pdist(FLAT), edges)[0]).all()


def test_compare_equals_separate_audits_and_records_each(result, monkeypatch):
    heard = []
    monkeypatch.setattr(recording, "listeners", [heard.append])
    results = compare(X, {"line": FLAT[:, 0], "broken": BROKEN})
    assert heard == list(results.values())
    assert rows_found(results["broken"]) == rows_found(result)
    assert results["broken"].chance == result.chance
    assert results["line"].pca["stress"] > results["broken"].pca["stress"]


@pytest.mark.parametrize(
    ("data", "scale", "metric"),
    [
        (X * 1e200, 1e-200, "euclidean"),
        (X * 1e300, 1e300, "euclidean"),
        (X * 1e-200, 1e200, "euclidean"),
        (X + 1e8, 1, "euclidean"),
        (X.astype(np.float32), 1, "euclidean"),
        (sparse.csr_matrix(X), 1, "euclidean"),
        (X, 1, "sqeuclidean"),
        (pdist(X), 1, "precomputed"),
        (squareform(pdist(X)), 1, "precomputed"),
    ],
)
def test_the_form_of_the_input_does_not_change_the_findings(result, data, scale, metric):
    other = audit(data, BROKEN * scale, metric=metric)
    assert rows_found(other) == rows_found(result)
    assert bool(other.pca) == (metric != "precomputed")


@pytest.mark.parametrize("metric", [metric for metric in METRICS if metric != "precomputed"])
def test_an_unrelated_map_is_caught_under_every_metric(metric):
    rng = np.random.default_rng(0)
    counts = rng.poisson(0.8, (60, 24))
    assert "no_better_than_chance" in rows_found(audit(counts, rng.normal(size=(60, 2)), metric=metric))


@pytest.mark.parametrize(("n", "columns"), [(3, 1), (3, 5), (4, 2), (9, 3), (16, 2), (39, 3)])
def test_too_few_rows_are_never_a_pass(n, columns):
    rng = np.random.default_rng(n)
    points = rng.normal(size=(n, columns))
    result = audit(points, similar(rng, points))
    assert not result.findings
    assert {check.status for check in result.checks if check.code in LOCAL} == {"not_applicable"}


def test_a_map_of_one_point_is_collapsed_and_has_no_scores():
    results = compare(X, {"point": np.ones((300, 2)), "true": FLAT})
    point = results["point"]
    assert (point.findings[0].code, point.findings[0].extent) == ("collapsed", 1)
    assert np.isnan([*point.scores.values(), *point.chance.values(), *point.reliability]).all()
    assert "clear" not in [check.status for check in point.checks if check.code in LOCAL]
    assert point.pca == results["true"].pca


def test_wide_sparse_data_stays_sparse_and_says_what_did_not_run():
    rng = np.random.default_rng(0)
    wide = sparse.random_array((300, 200_000), density=2e-4, rng=rng)
    tracemalloc.start()
    result = audit(wide, rng.normal(size=(300, 2)))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 300 * 200_000 * 8 / 3
    assert result.checks[CODES.index("arbitrary_axes")].status == "not_run"
    assert result.pca["pearson"] > result.chance["pearson"]


def test_labels_add_their_measures_and_names_replace_the_defaults():
    points, labels = clusters(np.random.default_rng(0), 200)
    assert audit(points, points[:, :2], labels=labels).scores["neighborhood_hit"] == 1
    only = audit(points, points[:, :2], names="stress")
    assert list(only.scores) == list(only.chance) == list(only.pca) == ["stress"]
    assert np.isfinite(only.reliability).all()


def test_label_scores_in_x_and_true_neighbours_equal_brute_force():
    rng = np.random.default_rng(0)
    labels = rng.integers(3, size=300)
    points = rng.normal(size=(300, 6)) + labels[:, None]
    result = audit(points, points[:, :2], labels=labels, names=["neighborhood_hit", "silhouette", "stress"])
    near = oracles.neighbours(points, 20)
    hit = (labels[near] == labels[:, None]).mean()
    assert result.in_data == pytest.approx(
        {"neighborhood_hit": hit, "silhouette": silhouette_score(points, labels)}
    )
    assert (result.neighbors == near[:, :10]).all()


@pytest.mark.parametrize("k", [None, 5])
def test_the_neighbours_of_x_are_sought_once(monkeypatch, k):
    searches, search = [], sweep.Nearest.__init__

    def counted(self, setup, y, of_data):
        searches.append((setup.x if of_data else y).name)
        search(self, setup, y, of_data)

    monkeypatch.setattr(sweep.Nearest, "__init__", counted)
    points, labels = clusters(np.random.default_rng(0), 300)
    compare(points, {"first": points[:, :2], "second": points[:, 1:3]}, labels=labels, k=k)
    assert sorted(searches) == ["X", "embedding 'first'", "embedding 'second'"]


def test_the_order_of_the_rows_changes_no_reference(monkeypatch):
    monkeypatch.setattr(sizes, "REFERENCE_ROWS", 250)
    monkeypatch.setattr(references, "QUERIES", (200, 200))
    points, _ = clusters(np.random.default_rng(0), 400)
    first, second = (audit(rows, rows[:, :2], names="trustworthiness") for rows in (points, points[::-1]))
    assert first.chance == pytest.approx(second.chance)
    assert first.pca == pytest.approx(second.pca)
    assert (first.shepard.counts == second.shepard.counts).all()


def test_printing_a_result_gives_its_answers_and_findings(result):
    text = " ".join(str(result).split())
    assert all(answer.topic in text.lower() for answer in result.answers)
    assert "folded" in text


def test_named_rows_are_joined_and_bare_numbers_are_not_guessed_at(result):
    ids = [f"cell {row}" for row in range(300)]
    joined = audit(pd.DataFrame(X, ids), pd.DataFrame(BROKEN, ids)[::-1])
    assert (rows_found(joined), joined.ids.tolist()) == (rows_found(result), ids)
    assert audit(pd.DataFrame(X), pd.DataFrame(FLAT)).ids is None
    with pytest.raises(InputError, match="unclear which rows"):
        audit(pd.DataFrame(X)[::-1], pd.DataFrame(FLAT[::-1]))


def test_a_large_input_is_estimated_yet_collapse_is_sought_in_every_row(monkeypatch):
    monkeypatch.setattr(sizes, "AUDIT_ALL_ROWS", 2_500)
    points, flat = sheet(np.random.default_rng(0), n=6_000)
    drawn = cut(flat, 20)
    drawn[5_999] = drawn[7]
    result = audit(points, drawn, names=["stress", "trustworthiness"])
    findings = {finding.code: finding for finding in result.findings}
    torn, collapsed = findings["torn"], findings["collapsed"]
    assert result.scores.estimated == {"stress", "trustworthiness"}
    assert np.flatnonzero(np.isfinite(result.reliability)).tolist() == result.scores.rows.tolist()
    assert (collapsed.rows.tolist(), collapsed.sample) == ([7, 5_999], None)
    assert (np.abs(flat[torn.rows, 0]) < 3).all()
    assert torn.sample == np.count_nonzero(result.neighbors[:, 0] >= 0) == 2_500
    assert "of 2,500 sampled rows" in torn.message
    assert result.checks[CODES.index("folded")].sample == 2_500
    left, right = (set(result.membership[side][:-1]) - {""} for side in (flat[:, 0] < 0, flat[:, 0] > 0))
    assert (len(left), len(right), left | right) == (1, 1, {"island 1", "island 2"})


def test_exact_uses_every_row(result, monkeypatch):
    monkeypatch.setattr(sizes, "AUDIT_ALL_ROWS", 100)
    monkeypatch.setattr(references, "QUERIES", (50, 50))
    assert audit(X, BROKEN, names="stress").scores.sample == 50
    forced = audit(X, BROKEN, exact=True)
    assert (dict(forced.scores), rows_found(forced)) == (dict(result.scores), rows_found(result))


def test_shuffled_rows_are_caught_past_any_block_size():
    rng = np.random.default_rng(0)
    points, _ = clusters(rng, 12_000)
    result = audit(points, rng.permutation(points[:, :2]), names="trustworthiness", sample=300)
    assert result.scores["trustworthiness"] == pytest.approx(0.5, abs=0.03)
    assert result.findings[0].code == "no_better_than_chance"


def test_a_small_audit_loads_neither_a_compiler_nor_scikit_learn():
    script = (
        "import sys, numpy, shadowcheck; X = numpy.random.default_rng(0).random((200, 10));"
        "shadowcheck.audit(X, X[:, :2]); print({'numba', 'sklearn', 'pandas'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"X": np.ones((300, 3))}, "All 300 rows of X coincide"),
        ({"X": squareform(pdist(X))}, 'metric="precomputed"'),
        ({"embeddings": {}}, "at least one text name"),
        ({"embeddings": [FLAT]}, "at least one text name"),
        ({"embeddings": {"short": FLAT[1:]}}, "embedding 'short' has 299"),
        ({"ids": ["a"]}, "ids must have one entry for each of 300 rows"),
        ({"columns": ["a"]}, "columns must have one entry for each of 3 columns"),
        ({"exact": True, "sample": 50}, "only one of them"),
        ({"names": "stres"}, "Did you mean 'stress'"),
        ({"k": 150}, "from 1 to 149"),
        ({"rng": "seed"}, "rng must be"),
    ],
)
def test_bad_input_is_refused_with_the_reason(arguments, message):
    with pytest.raises(InputError, match=message):
        compare(**{"X": X, "embeddings": {"true": FLAT}} | arguments)
