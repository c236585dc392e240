"""Laws of fitted attributes: the numbers that a model reports about its map, under scikit-learn's names."""

import numpy as np
from scipy.spatial.distance import pdist

from shadowcheck.laws import examples, recipes
from shadowcheck.laws.law import law
from shadowcheck.laws.subject import Fit, Subject
from shadowcheck.laws.violations import Unsupported, Violation, require
from shadowcheck.validation import Array

VARIANCES = ("explained_variance_", "explained_variance_ratio_", "singular_values_")
# Barnes-Hut and interpolation only estimate the sum that normalises Q. This is an error of a tenth in it.
DIVERGENCE_ERROR = 0.1


def _fit_reporting(subject: Subject, X: Array, *names: str) -> Fit:
    """A fit whose model has at least one of these attributes."""
    fit = subject.fit(X)
    if all(getattr(fit.model, name, None) is None for name in names):
        raise Unsupported(f"The fitted model has no {' or '.join(names)}.")
    return fit


def _require_one_of(fit: Fit, name: str, conventions: list[Array], floor: float = 0) -> None:
    """Require that an attribute, if it is there, starts with the values of one of the `conventions`."""
    if getattr(fit.model, name, None) is None:
        return
    usual = np.ravel(conventions[0])
    reported = np.ravel(getattr(fit.model, name))[: usual.size]
    if reported.size < usual.size or reported.dtype.kind not in "iuf":
        raise Violation(f"{name} must hold {usual.size} real number(s), but is {reported}.")
    error = min(abs(reported - values).max() / max(np.max(values), floor) for values in conventions)
    shown, wanted = (np.array2string(values[:3], precision=4) for values in (reported, usual))
    require(f"{name} starts {shown} where the map gives {wanted}. Relative error", error, fit.allowance)


@law(examples.generic, {"pca", "svd", "mds"}, large=recipes.every_size, cost=2)
def reported_variances_match_the_map(subject: Subject, X: Array) -> None:
    """`explained_variance_`, its ratio and `singular_values_` are those of the map's axes."""
    fit = _fit_reporting(subject, X, *VARIANCES)
    Y, rows = fit.embedding, len(X)
    centred = X - X.mean(axis=0)
    if subject.parameter("whiten"):  # give each axis back the spread that the data has along it
        Y = Y * np.linalg.norm(centred.T @ Y, axis=0) / np.maximum((Y**2).sum(axis=0), np.finfo(float).tiny)
    # A sum of squares may be over n or n - 1, and without centring it may be about the origin.
    sums = [(rows * Y.var(axis=0), (centred**2).sum())]
    if subject.family == "svd":
        sums.append(((Y**2).sum(axis=0), (X**2).sum()))
    variances = [kept / count for kept, _ in sums for count in (rows - 1, rows)]
    _require_one_of(fit, "explained_variance_", variances)
    _require_one_of(fit, "explained_variance_ratio_", [kept / total for kept, total in sums])
    _require_one_of(fit, "singular_values_", [np.linalg.norm(Y, axis=0)])


@law(examples.generic, {"mds", "smacof"}, cost=2)
def reported_stress_matches_the_map(subject: Subject, X: Array) -> None:
    """`stress_` is the map's raw stress, or its normalised stress or Stress-1."""
    fit = _fit_reporting(subject, X, "stress_")
    wanted, actual = pdist(X), pdist(fit.embedding)
    raw = ((wanted - actual) ** 2).sum()
    shares = [raw / (distances**2).sum() for distances in (wanted, actual)]
    # A perfect map has no stress to be relative to.
    _require_one_of(fit, "stress_", [raw, *shares, *np.sqrt(shares)], floor=fit.rounding)


@law(examples.generic, {"neighbors"})
def reported_divergence_is_possible(subject: Subject, X: Array) -> None:
    """`kl_divergence_` is finite, and not below zero by more than an estimate may be.

    Its value depends on affinities that the reducer does not show, so only Gibbs' inequality is checked.
    """
    divergence = np.ravel(_fit_reporting(subject, X, "kl_divergence_").model.kl_divergence_)
    if divergence.dtype.kind not in "iuf" or divergence.size != 1 or not np.isfinite(divergence[0]):
        raise Violation(f"kl_divergence_ must be one finite number, but is {divergence}.")
    require("How far kl_divergence_ is below zero", -divergence[0], DIVERGENCE_ERROR)
