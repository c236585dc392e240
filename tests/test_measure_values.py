"""Reference values, peers, and the inputs on which other tools go wrong."""

import numpy as np
import pytest
from scipy.spatial.distance import pdist
from sklearn.datasets import load_digits, load_iris
from sklearn.decomposition import PCA
from sklearn.manifold import trustworthiness

from shadowcheck import InputError, geometry, measure
from shadowcheck.measures import MEASURES, as_space, measure_many, nearest
from shadowcheck.measures.order_sorted import count_inversions
from shadowcheck.measures.ties import rank_all, rank_at
from tests.oracles import brute_force, kept_shares, neighbor_values, pair_values, squareform
from tests.routes import as_if_large

TABLE = [
    "stress",
    "spearman",
    "kendall",
    "inversion_rate",
    "trustworthiness",
    "continuity",
    "neighbor_recall",
]
ORDER = ["spearman", "kendall", "inversion_rate", "nonmetric_stress"]
TESSERACT = geometry.hypercube(4)
HEXAGONAL = np.array([[0, 1, -1, 0] / np.sqrt(2), [0, 1, 1, -2] / np.sqrt(6)]).T


def normal(*shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape)


@pytest.mark.parametrize(
    ("Y", "expected"),
    [
        (TESSERACT[:, :3], [0.216553, 0.830087, 0.776585, 0.121795, 0.856061, 0.905303, 0.583333]),
        (
            TESSERACT[:, :3] * 3 / (3 - TESSERACT[:, 3:]),
            [0.250340, 0.654104, 0.555439, 0.189103, 0.856061, 0.893939, 0.583333],
        ),
        (TESSERACT @ HEXAGONAL, [0.371061, 0.515838, 0.483595, 0.278846, 0.673295, 0.769886, 0.437500]),
    ],
    ids=["parallel", "perspective", "hexagonal"],
)
def test_tesseract_shadows_have_their_reference_values_in_any_row_order(Y, expected):
    for seed in range(3):
        order = np.random.default_rng(seed).permutation(16)
        assert list(measure(TESSERACT[order], Y[order], TABLE, k=3).values()) == pytest.approx(
            expected, abs=5e-7
        )


def test_digits_have_their_reference_values():
    X = load_digits().data
    expected = [0.368069, 0.582371, 0.421021, 0.289449, 0.829007, 0.942123, 0.179712]
    scores = measure(X, PCA(2, svd_solver="full").fit_transform(X), TABLE)
    assert list(scores.values()) == pytest.approx(expected, abs=5e-7)


def test_values_agree_with_zadu_and_scikit_learn_without_ties():
    from tests.peers import ZADU_NAMES, zadu  # slow to import

    X, labels = normal(900, 8), np.arange(900) % 3
    X[:, 0] += 2 * labels
    Y = X[:, :2] + normal(900, 2, seed=1) / 3
    scores = measure(X, Y, ZADU_NAMES, labels=labels)
    expected = zadu(X, Y, ZADU_NAMES, labels)
    assert {name: scores[name] for name in expected} == pytest.approx(expected, abs=1e-9)
    assert scores["trustworthiness"] == pytest.approx(trustworthiness(X, Y, n_neighbors=20), abs=1e-12)
    assert scores["continuity"] == pytest.approx(trustworthiness(Y, X, n_neighbors=20), abs=1e-12)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("dimension", [6, 8, 10])
def test_a_rotated_hypercube_is_perfect(dimension, dtype):
    cube = geometry.hypercube(dimension).astype(dtype)
    turned = cube @ geometry.random_rotation(dimension).astype(dtype)
    names = ["trustworthiness", "continuity", "neighbor_recall", "spearman", "kendall"]
    assert dict(measure(cube, turned, names, k=10)) == pytest.approx(dict.fromkeys(names, 1), abs=1e-12)


def test_offset_points_match_themselves():
    X = normal(200, 5) + 1e8
    assert measure(X, X)["trustworthiness"] == 1


def test_two_places_each_taken_twice_are_perfect():
    assert measure([[0, 0], [0, 0], [5, 5], [5, 5]], [0, 0, 1, 1], k=1)["trustworthiness"] == 1


def test_a_duplicate_row_is_scored():
    X = np.round(load_iris().data * 10)  # whole millimetres, so that the oracle's ties are exact
    expected = brute_force(X, X[:, 2:], 20)[0]
    assert dict(measure(X / 10, X[:, 2:] / 10, expected)) == pytest.approx(expected, abs=1e-9)


def test_shuffled_rows_score_as_chance_past_any_block_size():
    X = normal(20_000, 3)
    scores = measure(X, np.random.default_rng(1).permutation(X[:, :2]), ["trustworthiness", "continuity"])
    assert list(scores.values()) == pytest.approx([0.5, 0.5], abs=0.005)  # ten standard errors


def far_clusters(n):
    return normal(n, 4) * 1e-3 + 1e3 * normal(3, 4, seed=1)[np.arange(n) % 3]


HARD = {
    "offset": lambda n: np.round(normal(n, 4) * 30) + 1e8,
    "tight clusters far apart": far_clusters,
    "integers": lambda n: np.random.default_rng(0).integers(-100, 100, (n, 4), dtype=np.int8),
    "float32 lattice": lambda n: np.round(normal(n, 4) * 3).astype(np.float32),
    "wide, tight clusters": lambda n: normal(n, 300) + 30 * normal(3, 300, seed=1)[np.arange(n) % 3],
    "tighter than the screen can see": lambda n: np.tile(far_clusters(n), 3),
    "wide counts": lambda n: np.random.default_rng(0).poisson(20, (n, 300)),
    "booleans": lambda n: normal(n, 12) > 0,
    "ten orders of magnitude": lambda n: normal(n, 4) * np.geomspace(1e-4, 1e2, n)[:, None],
}


@pytest.mark.parametrize("kind", HARD)
def test_hard_inputs_match_brute_force_at_a_compiled_size(kind):
    X = HARD[kind](850)
    Y = X[:, :3]
    d, e = pdist(X.astype(float)), pdist(Y.astype(float))
    rows = neighbor_values(squareform(d), squareform(e), 20)
    scores = measure(X, Y, [*rows, "stress", "raw_stress", "pearson", *ORDER])
    for name, expected in (pair_values(d, e) | {name: row.mean() for name, row in rows.items()}).items():
        assert scores[name] == pytest.approx(expected, abs=1e-7 if name in ORDER[:3] else 1e-9), name


@pytest.mark.parametrize(
    ("x_scale", "y_scale"), [(1e200, 1e200), (1e-200, 1e-200), (1e200, 1e-200), (1e307, 1)]
)
def test_extreme_scales_change_nothing(x_scale, y_scale):
    X, labels = normal(40, 4), np.arange(40) % 5
    expected = brute_force(X, X[:, :2], 19, labels)[0]
    expected["raw_stress"] = expected["raw_stress"] if x_scale == y_scale else 1
    scores = measure(X * x_scale, X[:, :2] * y_scale, MEASURES, labels=labels)
    assert dict(scores) == pytest.approx(expected, abs=1e-12)


def test_a_huge_constant_column_changes_nothing():
    X = normal(30, 3)
    with_constant = measure(np.column_stack([X, np.full(30, 1e18)]), X[:, :2])
    assert dict(with_constant) == pytest.approx(dict(measure(X, X[:, :2])), abs=1e-12)


def test_correlations_are_undefined_when_all_distances_are_equal():
    simplex = np.eye(6) @ geometry.random_rotation(6)
    for X, Y in [(simplex, normal(6, 2)), (normal(6, 2), simplex)]:
        assert np.isnan(list(measure(X, Y, ["pearson", "spearman", "kendall"]).values())).all()
    assert np.isnan(measure(simplex, normal(6, 2))["inversion_rate"])
    assert measure(normal(6, 2), simplex)["inversion_rate"] == 0.5


def test_curves_are_returned_for_every_size():
    X = np.round(normal(25, 3))
    curves = measure(X, X[:, :2], "q_local").curves
    sizes, kept = np.arange(1, 24), kept_shares(squareform(pdist(X)), squareform(pdist(X[:, :2])))[:-1]
    np.testing.assert_allclose(curves["q_nx"], kept)
    np.testing.assert_allclose(curves["lcmc"], kept - sizes / 24)
    np.testing.assert_allclose(curves["r_nx"], (24 * kept - sizes) / (24 - sizes))


def test_embeddings_measured_together_score_as_they_do_alone():
    X = normal(40, 4)
    maps = {"first": X[:, :2], "second": X[:, 1:]}
    names = [name for name in MEASURES if not MEASURES[name].needs_labels]
    for name, scores in measure_many(X, maps, names).items():
        assert dict(scores) == pytest.approx(brute_force(X, maps[name], 19)[0], abs=1e-12)


def test_a_short_run_is_a_class_and_a_long_one_keeps_its_order():
    short, long = [0, 1, 2, 3, 4], [10, 11, 12, 12, 13, 14, 14.5]
    ordered = np.array([*short, *long, 20, 21.5, np.inf, 0, 0, np.inf])
    nearer, tied = rank_all(ordered, 1)
    assert nearer.tolist() == [0, 0, 0, 0, 0, 5, 6, 7, 7, 9, 10, 11, 12, 13, 14, 15, 15, 17]
    assert tied.tolist() == [5, 5, 5, 5, 5, 1, 1, 2, 2, 1, 1, 1, 1, 1, 1, 2, 2, 1]
    np.testing.assert_array_equal(rank_at(ordered, 1, np.arange(18)), [nearer, tied])


@pytest.mark.parametrize("large", [False, True])
def test_gaps_near_the_tolerance_follow_the_rule_on_every_route(large):
    """Float16 points, where a tolerance holds about one gap, so that short and long runs mix."""
    X, Y = (normal(40, 3) + 1).astype(np.float16), (normal(40, 2, seed=1) + 1).astype(np.float16)

    def classes(points, lists, rows):
        space, found = as_space(points), []
        for line, row in zip(lists, rows, strict=True):
            ranks = rank_all(np.sort(line), space.tie_tolerance(np.sort(line), row))
            found.append(ranks.nearer[np.argsort(np.argsort(line))])
        return np.array(found)

    d, e = pdist(X.astype(float)), pdist(Y.astype(float))
    by_row = classes(X, squareform(d), range(40)), classes(Y, squareform(e), range(40))
    assert all(len(set(line)) < 40 for line in by_row[0])
    rows = neighbor_values(*by_row, 8)
    kendall = pair_values(classes(X, [d], [None])[0] * 1.0, classes(Y, [e], [None])[0] * 1.0)["kendall"]
    with as_if_large(n=40) if large else pytest.MonkeyPatch.context():
        scores = measure(X, Y, [*rows, "kendall"], k=8)
    for name, expected in rows.items():
        np.testing.assert_allclose(scores.pointwise[name], expected, atol=1e-12)
    assert scores["kendall"] == pytest.approx(kendall, abs=1e-12)


@pytest.mark.parametrize("length", [1, 2, 63, 64, 65, 1000])
def test_inversions_are_counted_for_any_length(length):
    values = np.random.default_rng(length).integers(0, 50, length, dtype=np.uint32)
    expected = np.triu(values[:, None] > values).sum()
    assert count_inversions(values) == expected
    with as_if_large():
        assert count_inversions(values) == expected


def test_binned_measures_are_marked_close_and_narrow():
    X = normal(120, 5)
    expected = pair_values(pdist(X), pdist(X[:, :2]))
    with as_if_large(40, 120, binned=True):
        scores = measure(X, X[:, :2], ["stress", *ORDER], n_jobs=1)
        copy = measure(X, 3 * X, ORDER, n_jobs=1)
        shuffled = measure(X[::-1], X[::-1, :2], ORDER, n_jobs=1)
    assert scores.estimated == set(ORDER)
    assert list(copy.values()) == pytest.approx([1, 1, 0, 0], abs=1e-7)
    for name in ORDER:
        low, high = scores.interval[name]
        assert low < expected[name] < high
        assert scores[name] == pytest.approx(shuffled[name], abs=1e-12)
        assert high - low < (0.25 if name == "nonmetric_stress" else 0.01)


def test_binned_measures_are_exact_on_lattices():
    cube = geometry.hypercube(6)
    expected = pair_values(pdist(cube), pdist(cube[:, :3]))
    with as_if_large(32, 64, binned=True):
        scores = measure(cube @ geometry.random_rotation(6), cube[:, :3], ORDER, n_jobs=1)
    assert dict(scores) == pytest.approx({name: expected[name] for name in ORDER}, abs=1e-12)
    assert not scores.estimated


@pytest.mark.parametrize("narrow", [2, 5])
def test_distances_are_right_from_any_start(narrow):
    X, rows = normal(1270, 5), np.array([3, 269, 130, 7, 128])
    space, expected = as_space(X), squareform(pdist(X))[rows]
    with as_if_large(narrow=narrow):
        for columns in (slice(0, None), slice(131, None), np.arange(269, 0, -2)):
            squared = space.source.squared(rows, columns)
            np.testing.assert_allclose(np.sqrt(squared) * space.unit, expected[:, columns], atol=1e-13)


def test_nearest_lists_neighbours_in_order():
    X = normal(30, 3)
    distances, space = squareform(pdist(X)), as_space(X)
    with as_if_large():
        columns, lengths = nearest(space, 4, n_jobs=1)
    np.testing.assert_array_equal(columns, np.argsort(distances)[:, 1:5])
    np.testing.assert_allclose(lengths * space.unit, np.sort(distances)[:, 1:5])
    np.testing.assert_array_equal(nearest(space, 4, [7, 2])[0], columns[[7, 2]])
    with pytest.raises(InputError, match="k must be a whole number from 1 to 29"):
        nearest(space, 30)
