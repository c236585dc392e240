import numpy as np
import pandas as pd
import pytest
from scipy.stats import ortho_group

from shadowcheck import InputError
from shadowcheck.testing import assert_faithful, assert_same_embedding

Y = np.random.default_rng(0).normal(size=(50, 2))
TURNED = Y @ ortho_group.rvs(2, random_state=0) * [1, -1]


def test_a_faithful_map_passes_and_its_audit_comes_back(sheet):
    result = assert_faithful(*sheet, require=["kendall>=1", "stress<=1e-7"], forbid="collapsed", k=5)
    assert (result.scores.k, result.scores["kendall"]) == (5, 1)


def test_every_broken_rule_is_named_with_its_value(sheet):
    with pytest.raises(
        AssertionError,
        match=r"(?s)2 of 3 rules broke.\nFAIL embedding: no collapsed.*pearson>=0.99: it is 0\.\d+",
    ):
        assert_faithful(
            sheet[0], np.load("heaped.npy"), require=["pearson>=.99", "stress<1"], forbid="collapsed"
        )


def test_an_assertion_that_could_not_fail_is_refused(sheet):
    with pytest.raises(InputError, match="no rule"):
        assert_faithful(*sheet)


@pytest.mark.parametrize(
    "copy", [-Y, TURNED * 1e200, TURNED * 1e-200, TURNED + 1e6, TURNED.astype("f4"), np.c_[Y, np.ones(50)]]
)
def test_sign_rotation_shift_and_scale_are_ignored(copy):
    assert_same_embedding(copy, Y)
    assert_same_embedding(Y, copy)


@pytest.mark.parametrize("distance", [0.01, 1, 1000])
def test_only_the_rows_that_moved_are_named(distance):
    moved = TURNED.copy()
    moved[[7, 31]] += [[2 * distance, 0], [0, distance]]
    with pytest.raises(AssertionError, match=r"2 of 50 rows moved.*: row 7 by \S+, row 31 by \S+$"):
        assert_same_embedding(3 * moved, Y)


def test_the_tolerance_is_a_share_of_the_radius():
    circle = np.c_[np.cos(np.arange(200)), np.sin(np.arange(200))] * 50
    moved = circle.copy()
    moved[0, 0] += 1
    assert_same_embedding(moved, circle, tolerance=0.021)
    with pytest.raises(AssertionError, match=r"row 0 by 0\.02\b"):
        assert_same_embedding(moved, circle, tolerance=0.019)


@pytest.mark.parametrize("other", [Y * [1, 2], Y[::-1], np.ones((50, 2)), Y[:, 0]])
def test_other_shapes_differ(other):
    for pair in [(other, Y), (Y, other)]:
        with pytest.raises(AssertionError, match="differ"):
            assert_same_embedding(*pair)


def test_tables_are_joined_and_their_rows_named_by_index():
    expected = pd.DataFrame(Y, [f"p{i}" for i in range(50)])
    actual = -expected[::-1]
    assert_same_embedding(actual, expected)
    actual.loc["p3"] += 1
    with pytest.raises(AssertionError, match=r"1 of 50 rows.*'p3' by"):
        assert_same_embedding(actual, expected)


@pytest.mark.parametrize(("other", "tolerance"), [(Y[1:], 0.1), (Y * np.nan, 0.1), (Y, np.nan), (Y, -1)])
def test_bad_input(other, tolerance):
    with pytest.raises(InputError):
        assert_same_embedding(other, Y, tolerance=tolerance)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"baseline": []}, "baseline is empty"),
        ({"baseline": {"stress": 0.1}}, "this is a dict"),
        ({"baseline": "."}, "no .json file"),
        ({"baseline": "a.json", "tolerance": "stress=1"}, "must be a number"),
        ({"require": "stress<=1", "tolerance": 0.1}, "or baseline="),
    ],
)
def test_a_baseline_that_could_not_fail_is_refused(sheet, options, message):
    with pytest.raises(ValueError, match=message):
        assert_faithful(*sheet, **options)
