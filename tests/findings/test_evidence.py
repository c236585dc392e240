"""What the detectors are built from, against SciPy, brute force or a case worked by hand."""

import numpy as np
import pytest
from scipy import sparse
from scipy.sparse.csgraph import shortest_path
from scipy.spatial.distance import cdist, pdist, squareform
from scipy.stats import rankdata, spearmanr
from sklearn.decomposition import PCA

from shadowcheck import InputError
from shadowcheck.findings import (
    axes,
    chance,
    collapse,
    columns,
    detect,
    dominance,
    groups,
    loops,
    sheets,
    wording,
)
from shadowcheck.findings.columns import Columns
from shadowcheck.findings.graphs import NeighborGraph, worst_first
from shadowcheck.findings.groups import Groups, GroupStatistics
from shadowcheck.findings.islands import Seams, find_islands, find_parts
from shadowcheck.measures import as_space, sizes
from tests.findings import oracles
from tests.findings.cases import evidence_of, found, statuses

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def graph_of(points, rows=None):
    return NeighborGraph.among(as_space(points), np.arange(len(points)) if rows is None else rows, n_jobs=1)


def columns_of(table):
    return Columns(table, np.arange(table.shape[0]))


@pytest.mark.parametrize(
    ("ratio", "words"),
    [
        (1000.1, "over 1,000"),
        (1000, "1,000"),
        (9.96, "10"),
        (9.94, "9.9"),
        (2, "2.0"),
        (0.001, "0.0010"),
        (0.00099, "under 0.001"),
    ],
)
def test_a_ratio_has_two_digits(ratio, words):
    assert wording.times(ratio) == f"{words} times"


def test_a_list_is_cut_after_eight():
    assert wording.identified(range(8), None) == "0, 1, 2, 3, 4, 5, 6, 7, counting from 0"
    assert wording.identified([2, 0, 1], "abc", most=2) == "'c', 'a' and 1 more"


def test_the_worst_come_first_and_equals_keep_their_order():
    severity = np.tile([0, 0.5, 2, -1], 20)
    assert worst_first(severity).tolist() == [*range(2, 80, 4), *range(1, 80, 4)]


def test_an_unknown_code_is_refused_by_name():
    with pytest.raises(InputError, match=r"finding 'torm'.*'torn'"):
        detect([0, 1, 2], [0, 1, 2], "torm")


def test_the_default_rng_is_zero_and_another_draws_other_rows(rng, monkeypatch):
    monkeypatch.setattr(sizes, "AUDIT_ALL_ROWS", 50)
    X = np.r_[np.zeros((60, 2)), rng.normal(size=(60, 2))]
    seeds = {}, {"rng": 0}, {"rng": 1}
    default, zero, one = (set(found(X, X, "repeated_rows", **seed)["repeated_rows"].rows) for seed in seeds)
    assert default == zero != one


@pytest.mark.parametrize(("code", "fewest"), [(chance.CODE, 10), ("torn", 40), ("hole_lost", 150)])
def test_a_check_applies_from_its_stated_number_of_rows(rng, code, fewest):
    X = rng.random((fewest, 2))
    assert statuses(X, X, code) == {code: "clear"}
    assert statuses(X[1:], X[1:], code) == {code: "not_applicable"}


def test_a_graph_without_duplicates_is_that_of_the_distinct_rows(rng):
    points = rng.normal(size=(60, 3))
    copy_of = rng.permutation(np.r_[:60, [0] * 50, [1] * 3, 2])
    examined = rng.permutation(len(copy_of))[:-5]
    graph = graph_of(points[copy_of], examined).without_duplicates()
    assert sorted(copy_of[graph.rows]) == sorted(set(copy_of[examined]))
    assert np.flatnonzero(graph.node_of >= 0).tolist() == sorted(examined)
    assert (copy_of[graph.rows[graph.node_of[examined]]] == copy_of[examined]).all()
    assert (graph.neighbors == oracles.neighbours(points[copy_of[graph.rows]], 15)).all()
    assert graph.rows[graph.order].tolist() == [row for row in examined if row in graph.rows]


@pytest.mark.parametrize("distinct", [1, 2, 5])
def test_a_graph_may_have_fewer_nodes_than_neighbours(distinct):
    graph = graph_of(np.arange(distinct).repeat(20)).without_duplicates()
    assert graph.n == distinct
    assert distinct == 1 or graph.neighbors.shape == (distinct, distinct - 1)


def test_the_tangents_are_the_principal_axes_of_each_neighbourhood(rng):
    points = rng.normal(size=(60, 3)) * [1, 1, 0.02]
    graph = graph_of(points)
    variances, scores, thickness = graph.tangents
    near = points[oracles.neighbours(points, 15)[7]]
    left, values, _ = np.linalg.svd(near - near.mean(axis=0))
    assert [*variances[7], thickness[7]] == pytest.approx((values / cdist(points[[7]], near).max()) ** 2)
    assert np.abs(scores[7].T @ left[:, :2]) == pytest.approx(np.eye(2))


def test_a_seam_takes_three_edges_and_is_set_against_the_thinner_island(rng):
    points = np.r_[rng.random((150, 2)) - [1, 0], rng.random((60, 2))]
    graph, island = graph_of(points), np.repeat([0, 1], [150, 60])
    joined = np.zeros((210, 210), bool)
    np.put_along_axis(joined, oracles.neighbours(points, 15), True, axis=1)
    joined &= joined.T
    tails, heads = np.nonzero(joined[:150, 150:])
    along = points @ (points[150 + heads] - points[tails]).mean(axis=0)
    halves = ((own & (along > np.median(along[own])), own) for own in (island == 0, island == 1))
    cuts = [joined[half][:, own & ~half].sum() for half, own in halves]
    assert Seams(graph, island).ratio == pytest.approx([len(tails) / min(cuts)])
    turn = np.cumsum(Seams(graph, island).of_edges == 0).reshape(210, 15)
    assert [Seams(graph, island, turn <= most).pairs.tolist() for most in (2, 3)] == [[], [[0, 1]]]


@pytest.mark.parametrize(("breadth", "islands"), [(48, [100, 40, 40, 20]), (52, [100, 100])])
def test_a_gap_under_a_fiftieth_of_the_breadth_parts_no_islands(rng, breadth, islands):
    """Three clumps a unit apart, and a fourth that sets the breadth."""
    points = np.repeat([0, 1, 2, breadth], [40, 40, 20, 100])[:, None] + rng.uniform(0, 0.01, (200, 1))
    assert np.bincount(find_islands(graph_of(points), points)).tolist() == islands


def test_the_parts_are_the_separate_solids_from_the_largest_down(rng):
    solid = np.repeat([1, -1, 0], [250, 19, 500])
    points = rng.random((len(solid), 2)) * [3, 1] + 9 * solid[:, None]
    assert (find_parts(graph_of(points, rng.permutation(len(solid)))) == solid).all()


def test_anisotropy_is_the_condition_number_where_a_neighbourhood_has_a_shape_and_keeps_it(rng):
    points = rng.random((100, 2))
    graph = graph_of(points)
    assert sheets._anisotropy(graph, points @ [[0, 3], [0.5, 0]]) == pytest.approx(6)
    assert sheets._anisotropy(graph, points * [1, 0]) == pytest.approx(1e6)
    assert np.median(sheets._anisotropy(graph, rng.permutation(points))) == 1
    with_a_tail = np.r_[points, np.c_[5 + rng.random(20), rng.normal(0, 1e-3, 20)]]
    assert (sheets._anisotropy(graph_of(with_a_tail), with_a_tail * [1, 6])[100:] == 1).all()


@pytest.mark.parametrize(("factor", "rows"), [(3.9, []), (4, [0]), (9, [0])])
def test_a_row_sets_the_extent_from_four_times_as_far_out_as_the_rest(factor, rows):
    points = np.r_[[[factor, 0]], [[-1, 0]], np.tile([[1, 0], [-1, 0], [0, 1], [0, -1]], (10, 1))]
    assert dominance._remote_rows(points + 7, 4)[0].tolist() == rows


@pytest.mark.parametrize(
    ("rest", "height", "rows"), [(0.1, 1.3, [0]), (0.1, 1.2, []), (0.01, 0.24, []), (0.01, 0.3, [0])]
)
def test_a_row_owns_an_axis_with_four_fifths_of_its_variance_if_that_can_be_seen(rest, height, rows):
    """The other forty have a sum of squares of 0.4, or 0.004, and a radius of 1."""
    others = np.tile([[1, rest], [-1, -rest]], (20, 1))
    points = np.r_[[[0, height]], [[0, 0]] * 3, others]
    assert dominance._remote_rows(points, 4)[0].tolist() == rows


@pytest.mark.parametrize(("others", "each", "fewest"), [(50, 1, 10), (50, 3, 15), (2388, 1, 12)])
def test_a_row_is_repeated_from_ten_copies_five_times_the_usual_and_half_a_percent(others, each, fewest):
    for copies, status in [(fewest, "found"), (fewest - 1, "clear")]:
        X = np.sqrt(np.r_[np.zeros(copies), np.arange(1, others + 1).repeat(each)])
        assert statuses(X, X, "repeated_rows") == {"repeated_rows": status}


def test_a_majority_is_over_half():
    named = Groups(np.array([0, 0, 1, 1, 1, -1, -1]), "ab", np.arange(7), labelled=True)
    table = np.array([[0, 1, 2, 3], [0, 2, 3, 4], [5, 6, 5, 0], [0, 1, 1, 5]])
    assert named.majority(table).tolist() == ["", "b", "", "a"]


def test_the_largest_groups_are_judged_by_an_even_share_of_members(monkeypatch):
    def judged(sizes):
        of_rows = np.repeat(np.arange(len(sizes)), sizes)
        named = Groups(of_rows, range(len(sizes)), np.arange(len(of_rows))[::-1], labelled=True)
        assert all(
            (of_rows[rows] == group).all() for group, rows in zip(named.judged, named.members, strict=True)
        )
        return dict(zip(named.names, map(len, named.members), strict=True))

    assert judged([19, 20, 600]) == {"1": 20, "2": 500}
    assert set(judged([400] * 10).values()) == {300}
    assert set(judged([30] * 200).values()) == {20}
    monkeypatch.setattr(groups, "MOST_GROUPS", 2)
    assert judged([30, 20, 40]) == {"0": 30, "2": 40}


def test_the_errors_of_spreads_and_distances_are_their_deviations_over_fresh_samples(rng):
    def sampled():
        points = rng.normal(size=(120, 5)) + 3 * np.outer(np.arange(120) >= 40, np.eye(5)[0])
        named = Groups((np.arange(120) >= 40).astype(int), "ab", np.arange(120), labelled=True)
        stats = GroupStatistics(named, as_space(points), graph_of(points))
        return [
            *np.log([*stats.spread, stats.distance[0, 1]]),
            *stats.spread_error,
            stats.distance_error[0, 1],
        ]

    values, errors = np.hsplit(np.array([sampled() for _ in range(100)]), 2)
    assert errors.mean(axis=0) == pytest.approx(values.std(axis=0), rel=0.2)


def test_separation_counts_a_tie_as_a_half_and_purity_and_nearest_need_no_other_group():
    points = np.tile(np.arange(4.0).repeat(5), 2)
    graph = graph_of(points)
    both = GroupStatistics(
        Groups(np.arange(40) // 20, "ab", np.arange(40), labelled=True), graph.space, graph
    )
    assert (both.separation[0, 1], both.distance[0, 1]) == (0.5, 0)
    one = GroupStatistics(Groups(np.zeros(40, int), "a", np.arange(40), labelled=True), graph.space, graph)
    assert (one.purity().tolist(), one.nearest().tolist()) == ([1], [""])


@pytest.mark.parametrize(
    ("shape", "solvable", "rows"),
    [
        ((8, 10), True, 8),
        ((9, 10), False, 9),
        ((40, 8), True, 10),
        ((500, 20), False, 40),
        ((9, 900), False, 3),
    ],
)
def test_only_what_fits_in_a_block_is_decomposed(rng, monkeypatch, shape, solvable, rows):
    monkeypatch.setattr(columns, "DENSE_CELLS", 80)
    table = columns_of(rng.normal(size=shape))
    assert (table.solvable, len(table.rows)) == (solvable, rows)
    assert table.sample == (rows if rows < shape[0] else None)


def test_a_sparse_table_is_sampled_by_its_stored_numbers(monkeypatch):
    monkeypatch.setattr(columns, "DENSE_CELLS", 8)
    assert len(columns_of(sparse.csr_array(np.tile(np.eye(20), (5, 3)))).rows) == 80 // 4


@pytest.mark.parametrize("most_axes", [5, 4])
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_principal_scores_have_the_distances_of_scikit_learns(rng, monkeypatch, most_axes, form):
    monkeypatch.setattr(columns, "MOST_AXES", most_axes)
    monkeypatch.setattr(columns, "DENSE_CELLS", 150)
    X = rng.normal(size=(30, 5)) * [1, 5, 1, 3, 1] + 1e3
    table = columns_of(form(X))
    assert table.solvable == (most_axes == 5)
    assert pdist(table.principal_scores(2)) == pytest.approx(pdist(PCA(2).fit_transform(X)))


def test_the_unexplained_share_is_that_of_least_squares(rng):
    X, Y = rng.normal(size=(30, 4)) * [4, 3, 2, 1], rng.normal(size=(30, 2)) + 5
    residue = np.linalg.lstsq(np.c_[PCA(2).fit_transform(X), np.ones(30)], Y, rcond=None)[1]
    assert columns_of(X).unexplained(Y, 2) == pytest.approx(residue.sum() / (30 * Y.var(axis=0).sum()))


@pytest.mark.parametrize(
    ("rows", "noise", "linear"), [(8, 0, True), (7, 0, False), (99, 0.005, True), (99, 0.02, False)]
)
def test_a_map_is_linear_within_rounding_given_twice_as_many_rows_as_axes(rng, rows, noise, linear):
    X = rng.normal(size=(rows, 4))
    assert evidence_of(X, X[:, :2] + rng.normal(0, noise, (rows, 2))).is_linear == linear


def test_the_test_of_equal_eigenvalues_is_raised_for_light_tails_only():
    """A ring's squared radius is constant, so its mean square is half what a Gaussian's would be."""
    turn = np.linspace(0, 2 * np.pi, 12, endpoint=False)
    ring = np.c_[2 * np.cos(turn), np.sin(turn)]
    ratio = np.log((4 + 1) ** 2 / (4 * 4 * 1))
    assert axes._gaps(columns_of(ring)) == pytest.approx([(12 - 2) * ratio * 2])
    assert axes._gaps(columns_of(np.r_[ring, np.zeros((38, 2))])) == pytest.approx([(50 - 2) * ratio])


def test_ranks_are_scipys_less_a_half(rng):
    values = rng.integers(9, size=(6, 7))
    assert chance._ranks(values) == pytest.approx(rankdata(values).reshape(6, 7) - 0.5)


def test_the_pairs_are_distinct_and_take_in_every_row():
    for count, pairs in [(7, 21), (1000, 20_000), (1001, 20_020)]:
        first, second = chance._pairs(count)
        assert (
            len({frozenset(pair) for pair in zip(first, second, strict=True) if pair[0] != pair[1]}) == pairs
        )
        assert len(first) == pairs


def test_chance_ends_three_and_a_half_deviations_out():
    assert [chance._beyond_chance(value, [8, 12]) for value in (17, 17.1)] == [False, True]


def test_ten_rows_whose_distances_correlate_by_over_a_half_are_better_than_chance(rng):
    """So few rows rarely beat their own shuffles by 3.5 deviations."""
    X = rng.normal(size=(10, 6))
    for noise in np.geomspace(0.2, 3, 12):
        Y = X + rng.normal(0, noise, X.shape)
        correlation = spearmanr(pdist(X), pdist(Y)).statistic
        assert statuses(X, Y, chance.CODE) == {chance.CODE: "clear" if correlation > 0.5 else "found"}


def test_a_map_that_keeps_only_neighbours_or_only_distances_is_better_than_chance(rng):
    X = rng.normal(size=(100, 20)).repeat(3, axis=0) + rng.normal(0, 0.01, (300, 20))
    only_neighbours = evidence_of(X, rng.normal(size=(100, 2)).repeat(3, axis=0) + X[:, :2] / 1e3)
    X = rng.normal(size=(300, 20)) * rng.uniform(1, 1.3, (300, 1))
    lengths = rankdata(np.linalg.norm(X, axis=1))[:, None]
    directions = rng.normal(size=(300, 2))
    only_distances = evidence_of(
        X, directions / np.linalg.norm(directions, axis=1)[:, None] * (lengths + 200)
    )
    kept = [
        (chance._keeps_neighbors(each), chance._keeps_distances(each, rng))
        for each in (only_neighbours, only_distances)
    ]
    assert kept == [(True, False), (False, True)]


@pytest.mark.parametrize(
    ("deviation", "kept", "main"), [(1.5, [0, 1], True), (1.4, [0, 1], False), (1.5, [0, 2], False)]
)
def test_a_pca_stands_out_from_twice_the_variance_of_the_dropped_axes(deviation, kept, main):
    X = 1e3 * np.r_[np.eye(5), -np.eye(5)] * [deviation + 0.01, deviation - 0.01, 1.2, 1, 0.748]
    assert chance._keeps_main_axes(columns_of(X), X[:, kept]) == main


@pytest.mark.parametrize("dimension", [1, 2, 4])
def test_meetings_by_rounding_are_estimated_from_the_near_misses(rng, dimension):
    points, step = rng.random((300, dimension)) + 1, 0.002 if dimension < 4 else 0.05
    distances, areas = pdist(points), [16, 1000][: 1 + (dimension < 4)]
    reaches = np.array(areas) ** (1 if dimension == 1 else 0.5) * step
    expected = max(
        np.count_nonzero((distances > step / 2) & (distances <= reach)) / (area - 1)
        for area, reach in zip(areas, reaches, strict=True)
    )
    assert collapse._accidents(collapse.KDTree(points), np.full(300, step), 0) == pytest.approx(expected)


@pytest.mark.parametrize(("apart", "status"), [(3e-9, "clear"), (5e-9, "found")])
def test_rows_collapse_only_if_a_copy_would_be_sure_to_part_them(rng, apart, status):
    X = rng.normal(size=(30, 2)) * 50
    X[1] = X[0] + [apart * np.median(pdist(X[np.r_[0, 0, 2:30]])), 0]
    assert statuses(X, X[np.r_[0, 0, 2:30]] / 7, "collapsed") == {"collapsed": status}


def test_a_rings_loop_is_filled_at_a_third_of_its_length():
    steps = np.arange(12)
    paths = shortest_path(sparse.csr_array((np.ones(12), (steps, (steps + 1) % 12))), directed=False)
    assert loops._bars(paths, 9).tolist() == [[1, 4]]
    assert loops._bars(paths, 4).tolist() == [[1, 4]]
    assert loops._bars(paths, 3.9).tolist() == [[1, np.inf]]
    assert loops._bars(squareform([1, 2, 1, 1, 2, 1]), 9).tolist() == [[1, 2]]
    assert loops._bars(paths[:3, :3], 9).shape == (0, 2)


def test_the_four_largest_loops_are_walked_and_measured_in_neighbourhood_radii():
    """With 24 neighbours, a ring of n even steps is n / 12 radii long."""
    counts, turns = [150, 300, 180, 240, 210], []
    for place, count in enumerate(counts):
        turns.append(count * np.exp(2j * np.pi * np.arange(count) / count) + 1000 * place)
    ring, points = np.repeat(range(5), counts), np.concatenate(turns)
    rings = loops.Loops(graph_of(np.c_[points.real, points.imag]), dimension=1, smallest=3, filled=1)
    assert [set(ring[steps].ravel()) for _, steps in rings.large] == [{1}, {3}, {4}, {2}]
    assert [size for size, _ in rings.large] == pytest.approx(
        np.array([300, 240, 210, 180]) / 36, abs=2 * loops.COVER
    )
    assert shortest_path(rings.edges, indices=rings.landmarks[0]).min(axis=0).max() <= loops.COVER


def test_a_truncated_pca_keeps_no_more_axes_than_its_rows_span(rng, monkeypatch):
    monkeypatch.setattr("shadowcheck.findings.columns.MOST_AXES", 2)
    X = rng.normal(size=(4, 9))
    assert pdist(Columns(X, np.arange(4)).principal_scores(6)) == pytest.approx(pdist(X))
