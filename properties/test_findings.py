"""What the detectors must say, or must not, about any map of a given kind."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from shadowcheck import audit, strategies
from tests.findings.cases import statuses

ABOUT_THE_MAP = {
    "collapsed",
    "arbitrary_axes",
    "no_better_than_chance",
    "torn",
    "squashed",
    "folded",
    "hole_lost",
    "hole_invented",
}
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
def test_a_rotated_shifted_rescaled_copy_has_no_fault(X, data):
    Y = data.draw(strategies.rigid_motions(X.shape[1]))(X) * data.draw(strategies.scales())
    assert not {code for code, status in statuses(X, Y).items() if status == "found"} & ABOUT_THE_MAP


@given(strategies.clouds(min_rows=5, min_dim=2), st.data())
def test_collapsed_names_exactly_the_rows_that_were_merged(X, data):
    merged = sorted(data.draw(st.sets(st.integers(0, len(X) - 1), min_size=2)))
    Y = X.copy()
    Y[merged] = Y[merged[0]]
    findings = {finding.code: finding for finding in audit(X, Y, names="stress").findings}
    assert findings["collapsed"].rows.tolist() == merged


@given(st.integers(3, 7), st.data())
def test_every_shadow_of_a_hypercube_has_arbitrary_axes(dim, data):
    X = data.draw(strategies.hypercubes(min_dim=dim, max_dim=dim))
    shadow = (X @ data.draw(strategies.rotations(dim)))[:, : data.draw(st.integers(1, dim - 1))]
    assert statuses(X, shadow)["arbitrary_axes"] == "found"
