"""Measures as scikit-learn scorers."""

from dataclasses import dataclass
from typing import Any

from shadowcheck.errors import check_name
from shadowcheck.measures.definition import MEASURES
from shadowcheck.measures.measuring import measure


@dataclass(frozen=True)
class Scorer:
    name: str
    options: dict[str, Any]

    def __call__(self, estimator: Any, X: Any, y: Any = None) -> float:
        from sklearn.base import clone

        Y = (
            estimator.transform(X)
            if hasattr(estimator, "transform")
            else clone(estimator).fit_transform(X, y)
        )
        known = MEASURES[self.name]
        value = measure(X, Y, self.name, labels=y if known.needs_labels else None, **self.options)[self.name]
        return value if known.higher_is_better else -value


def scorer(
    name: str,
    *,
    k: int | None = None,
    metric: str = "euclidean",
    align: str | None = None,
    sample: int | None = None,
    rng: Any = 0,
    n_jobs: int | None = None,
) -> Scorer:
    """A `scoring=` for GridSearchCV and its like. Greater is better, so stress and its like are negated.

    `y` gives the labels. A reducer with no `transform`, such as t-SNE, is fitted afresh to the rows being
    scored.

    Parameters
    ----------
    name : str
        The measure.
    k, metric, align, sample, rng, n_jobs
        As for `measure`.

    Returns
    -------
    callable
        `score(estimator, X, y=None)`.

    Examples
    --------
    >>> from sklearn.decomposition import PCA
    >>> line = [[0, 0], [1, 2], [3, 6], [7, 14]]
    >>> scorer("trustworthiness")(PCA(1).fit(line), line)
    1.0
    """
    check_name("measure", name, MEASURES)
    options = {"k": k, "metric": metric, "align": align, "sample": sample, "rng": rng, "n_jobs": n_jobs}
    return Scorer(name, options)
