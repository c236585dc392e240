"""Every law catches a planted fault, and raises no alarm on correct reducers."""

from functools import partial

import numpy as np
import pytest
from sklearn.cross_decomposition import CCA, PLSSVD
from sklearn.decomposition import PCA, TruncatedSVD
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.manifold import MDS, TSNE, Isomap

from shadowcheck.laws import LAWS, check_laws
from tests.laws import correct
from tests.laws.correct import FullPCA, MyMDS, MyPCA, landmark_mds, pca, randomised_pca
from tests.laws.faulty import CRASHES, FAULTS, AscendingEigenvalues, draws_its_seed_from_the_data

CORRECT = [
    (MyPCA(), "pca"),
    (FullPCA(), "pca"),
    (MyMDS(), "mds"),
    (MyMDS("precomputed"), "mds"),
    (partial(pca, n_components=1), "pca"),
    (PCA(5, svd_solver="full", whiten=True), None),
    (PCA(0.9, svd_solver="full"), None),
    (correct.mds, "mds"),
    (correct.isomap, "isomap"),
    (correct.lda, "lda"),
    (correct.cca, "cca"),
    (correct.random_plane, None),
    (correct.Interpolating(), "neighbors"),
]
FROM_LIBRARIES = [
    (PCA(2, svd_solver="full"), None),
    (TruncatedSVD(), None),
    (LinearDiscriminantAnalysis(), None),
    (CCA(), None),
    (PLSSVD(), None),
    (PCA(2, svd_solver="randomized"), None),
    (MDS(), None),
    (Isomap(), None),
    (TSNE(perplexity=10), None),
]


def test_no_law_lacks_a_planted_fault():
    assert {law for law, _, _ in FAULTS} == set(LAWS)


@pytest.mark.parametrize(("law", "reducer", "family"), FAULTS)
def test_a_planted_fault_is_caught_and_its_script_fails_again(law, reducer, family):
    [outcome] = check_laws(reducer, family=family, laws=[law], shrink=False)
    assert outcome.status == "failed"
    crashes = reducer in CRASHES or type(reducer) in CRASHES
    assert ("raised" in outcome.reason) == crashes, "the law must see the fault, not a slip in planting it"
    with pytest.raises(AssertionError):
        exec(outcome.counterexample.reproduce, {})


def false_alarms(outcomes):
    assert sum(outcome.status == "passed" for outcome in outcomes) >= 3
    return [str(outcome) for outcome in outcomes if outcome.status == "failed"]


@pytest.mark.parametrize(("reducer", "family"), CORRECT)
def test_correct_reducers_pass(reducer, family):
    assert false_alarms(check_laws(reducer, family=family, examples=15, max_rows=250)) == []


@pytest.mark.parametrize(
    ("right", "fault", "family", "tolerance"),
    [(randomised_pca, {"iterations": 0}, "pca", 1e-3), (landmark_mds, {"power": 1}, "mds", 0.25)],
)
def test_a_tolerance_tells_an_approximation_from_its_broken_twin(right, fault, family, tolerance):
    options = {"family": family, "examples": 15, "max_rows": 700, "shrink": False}
    assert false_alarms(check_laws(right, **options))
    assert false_alarms(check_laws(right, tolerance=tolerance, **options)) == []
    outcomes = check_laws(partial(right, **fault), tolerance=tolerance, **options)
    failure = next(outcome for outcome in outcomes if outcome.status == "failed")
    assert f"tolerance={tolerance}" in failure.counterexample.reproduce


def test_a_tolerance_does_not_excuse_a_random_projection():
    law = "rotation_changes_nothing"
    [outcome] = check_laws(correct.random_plane, family="distance", tolerance=0.1, laws=[law], shrink=False)
    assert outcome.status == "failed"


def test_a_deterministic_family_cannot_be_unstable_on_every_example():
    law = "rotation_changes_nothing"
    [outcome] = check_laws(draws_its_seed_from_the_data, family="distance", laws=[law], examples=15)
    assert (outcome.status, outcome.counterexample) == ("failed", None)


@pytest.mark.slow
@pytest.mark.parametrize(("reducer", "family"), CORRECT + FROM_LIBRARIES)
def test_correct_reducers_pass_the_long_random_profile(reducer, family):
    outcomes = check_laws(reducer, family=family, profile="long")
    print(outcomes[0].reducer, sum(outcome.examples for outcome in outcomes), "examples")
    assert false_alarms(outcomes) == []


@pytest.mark.parametrize("gap", [0, 1e-15, 1e-13, 1e-11, 1e-9, 1e-7, 1e-5, 1e-3])
def test_tied_and_nearly_tied_eigenvalues_are_no_fault(gap):
    rng = np.random.default_rng(0)
    turn, rotation = np.linalg.qr(rng.normal(size=(2, 4, 4)))[0]
    X = np.vstack([np.eye(4), -np.eye(4)]) * [2, 1 + gap, 1, 0.5] @ turn
    offset = 1e4 * rng.normal(size=4)
    inputs = {
        "row_order_changes_nothing": {"order": rng.permutation(8)},
        "rotation_changes_nothing": {"rotation": rotation},
        "shift_changes_nothing": {"offset": offset},
        "float32_agrees_with_float64": {"offset": offset},
        "axes_keep_the_most_variance": {},
        "scores_are_centred_uncorrelated_and_ordered": {},
    }
    for law, extra in inputs.items():
        LAWS[law].replay(MyPCA(), family="pca", X=X, **extra)
    with pytest.raises(AssertionError):
        LAWS["axes_keep_the_most_variance"].replay(AscendingEigenvalues(), family="pca", X=X)
