"""What the detectors must say, or must not, about any map of a given kind."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from shadowcheck import strategies
from tests.findings.cases import blobs, drawn_at, found, statuses

PLANTED = ["misleading_size", "misleading_distance", "misplaced", "hidden_outliers", "repeated_rows"]
seeds = st.integers(0, 2**32 - 1)
SIZES = {"min_rows": 40, "max_rows": 220, "max_dim": 4}
clouds = st.one_of(
    strategies.clouds(**SIZES),
    strategies.tied_clouds(**SIZES),
    strategies.clouds_with_duplicates(**SIZES),
    strategies.ill_conditioned_clouds(**SIZES),
    strategies.offset_clouds(**SIZES),
    strategies.hypercubes(min_dim=2),
).filter(lambda X: np.ptp(X, axis=0).any())


@given(clouds, st.data())
def test_a_rotated_shifted_rescaled_copy_has_no_finding_about_the_map(X, data):
    Y = data.draw(strategies.rigid_motions(X.shape[1]))(X) * data.draw(strategies.scales())
    by_position, at_random = X[:, 0].argsort().argsort() * 3 // len(X), np.arange(len(X)) % 2
    labels = data.draw(st.sampled_from([None, by_position, at_random]))
    assert [code for code, finding in found(X, Y, labels=labels).items() if finding.about == "map"] == []


@st.composite
def faulty_maps(draw):
    """Four clusters, a map with any choice of blatant faults, and the codes of those faults."""
    rng = np.random.default_rng(draw(seeds))
    places = np.array([[0, 0], [14, 0], [0, 40], [90, 70]])
    X, offsets, labels = blobs(rng, places, each=draw(st.sampled_from([70, 520])), columns=6)
    faults = draw(st.sets(st.sampled_from(PLANTED)))
    if "misleading_distance" in faults:
        places = places[[0, 3, 2, 1]]
    Y = drawn_at(places, offsets, [0.1 if "misleading_size" in faults else 1, 1, 1, 1])
    if "misplaced" in faults:
        Y[1] = places[2]
    if "hidden_outliers" in faults:
        X[-1, 4], Y[-1] = 25, places[3]
    if "repeated_rows" in faults:
        X[2:25], Y[2:25] = X[2], Y[2]
    return X, Y, labels, faults


@settings(max_examples=max(settings().max_examples // 4, 5))
@given(faulty_maps(), seeds)
def test_the_audits_own_rng_changes_no_clear_cut_finding(case, rng):
    X, Y, labels, faults = case
    assert found(X, Y, [*PLANTED, "merged", "torn", "folded"], labels=labels, rng=rng).keys() == faults


@settings(max_examples=max(settings().max_examples // 8, 5))
@given(faulty_maps(), seeds, st.booleans())
def test_the_order_of_the_rows_changes_no_finding(case, seed, labelled):
    X, Y, labels, _ = case

    def outcome(order):
        findings = found(X[order], Y[order], labels=labels[order] if labelled else None)
        return {code: (f.message, f.groups, set(order[f.rows])) for code, f in findings.items()}

    assert outcome(np.random.default_rng(seed).permutation(len(X))) == outcome(np.arange(len(X)))


@given(strategies.clouds(min_rows=5, min_dim=2), st.data())
def test_collapsed_names_exactly_the_rows_that_were_merged(X, data):
    merged = sorted(data.draw(st.sets(st.integers(0, len(X) - 1), min_size=2)))
    Y = X.copy()
    Y[merged] = Y[merged[0]]
    assert found(X, Y, "collapsed")["collapsed"].rows.tolist() == merged


@given(st.integers(3, 7), st.data())
def test_every_shadow_of_a_hypercube_has_arbitrary_axes(dim, data):
    X = data.draw(strategies.hypercubes(min_dim=dim, max_dim=dim))
    shadow = (X @ data.draw(strategies.rotations(dim)))[:, : data.draw(st.integers(1, dim - 1))]
    assert statuses(X, shadow, "arbitrary_axes") == {"arbitrary_axes": "found"}
