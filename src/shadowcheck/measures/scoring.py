"""Measures as scikit-learn scorers."""

from dataclasses import dataclass
from inspect import signature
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


def scorer(name: str, **options: Any) -> Scorer:
    """A `scoring=` for GridSearchCV and its like. Greater is better, so stress and its like are negated.

    `options` go to `measure`, and `y` gives the labels. A reducer with no `transform`, such as t-SNE, is
    fitted afresh to the rows being scored.

    >>> from sklearn.decomposition import PCA
    >>> line = [[0, 0], [1, 2], [3, 6], [7, 14]]
    >>> scorer("trustworthiness")(PCA(1).fit(line), line)
    1.0
    """
    check_name("measure", name, MEASURES)
    allowed = [p.name for p in signature(measure).parameters.values() if p.kind is p.KEYWORD_ONLY]
    for option in options:
        check_name("option", option, [known for known in allowed if known != "labels"])
    return Scorer(name, options)
