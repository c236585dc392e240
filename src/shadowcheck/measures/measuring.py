"""`measure`: check the arguments, then run the engine."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from shadowcheck.errors import InputError, check_name
from shadowcheck.measures.definition import MEASURES, Setup
from shadowcheck.measures.engine import evaluate
from shadowcheck.measures.parallel import check_jobs
from shadowcheck.measures.scores import Scores
from shadowcheck.measures.spaces import as_space
from shadowcheck.validation import Array, as_labels, as_list, check_integer, check_same_rows

DEFAULT_MEASURES = (
    "stress",
    "pearson",
    "spearman",
    "inversion_rate",
    "trustworthiness",
    "continuity",
    "neighbor_recall",
)
DEFAULT_K = 20
MIN_SAMPLE = 2


def measure(
    X: Any,
    Y: Any,
    names: str | Iterable[str] | None = None,
    *,
    k: int | None = None,
    metric: str = "euclidean",
    labels: Any = None,
    sample: int | None = None,
    rng: Any = 0,
    n_jobs: int | None = None,
) -> Scores:
    """Score the embedding Y of the data X. Rows are matched by position.

    `metric` describes X, and Y is Euclidean. `k` defaults to min(20, (n - 1) // 2). `sample=m` estimates
    from m query rows, drawn by `rng`, against all n. `n_jobs=None` means your joblib setting, or else
    every core. docs/measures.md has each formula and its source.

    >>> square = [[0, 0], [0, 1], [1, 0], [1, 1]]
    >>> shadow = [[0], [0], [1], [1]]
    >>> measure(square, shadow, ["stress", "neighbor_recall"])
    Scores(stress=0.5210, neighbor_recall=0.5000; n=4, k=1, sample=None)
    """
    options = {"k": k, "metric": metric, "labels": labels, "sample": sample, "rng": rng, "n_jobs": n_jobs}
    return measure_many(X, {"Y": Y}, names, **options)["Y"]


def measure_many(
    X: Any,
    embeddings: Mapping[str, Any],
    names: str | Iterable[str] | None = None,
    *,
    k: int | None = None,
    metric: str = "euclidean",
    labels: Any = None,
    sample: int | None = None,
    rng: Any = 0,
    n_jobs: int | None = None,
) -> dict[str, Scores]:
    """`measure` for several named embeddings of one X. The work on X is done once."""
    names = check_measures(names)
    x = as_space(X, metric)
    ys = [as_space(Y, name=name) for name, Y in embeddings.items()]
    for y in ys:
        check_same_rows(x.n, y.n, (x.name, y.name))
    for space in (x, *ys):
        if space.is_point:
            raise InputError(
                f"{space.name} is one single point: its {space.n} rows coincide, within the rounding of "
                f"{space.data.dtype}. It has no scores; `audit` reports such an embedding as collapsed."
            )
    check_jobs(n_jobs)
    setup = Setup(
        x, choose_k(k, x.n, names), _codes(labels, x.n, names), query_rows(x.n, sample, rng), n_jobs
    )
    return dict(zip(embeddings, evaluate(setup, ys, names, rng), strict=True))


def check_measures(names: str | Iterable[str] | None) -> list[str]:
    """The measures asked for, each once."""
    chosen = DEFAULT_MEASURES if names is None else as_list(names)
    if not chosen:
        raise InputError("names is empty. Name a measure, or leave names out for the default set.")
    for name in chosen:
        check_name("measure", name, MEASURES)
    return list(dict.fromkeys(chosen))


def choose_k(k: int | None, n: int, names: Iterable[str]) -> int:
    """The neighbourhood size: the default, or the given one if these measures allow it."""
    if k is None:
        return min(DEFAULT_K, (n - 1) // 2)
    if strict := [name for name in names if MEASURES[name].small_k]:
        return check_integer(k, "k", 1, (n - 1) // 2, f"{strict[0]} needs k < n / 2, and n is {n}")
    return check_integer(k, "k", 1, n - 2, f"n is {n}")


def query_rows(n: int, sample: int | None, rng: Any) -> Array:
    """Every row in order, or a sample in random order."""
    try:
        generator = np.random.default_rng(rng)
    except (TypeError, ValueError):
        raise InputError(f"rng must be a whole number from 0 or a NumPy Generator, but is {rng!r}.") from None
    if sample is None or check_integer(sample, "sample", MIN_SAMPLE) >= n:
        return np.arange(n)
    return generator.choice(n, sample, replace=False)


def _codes(labels: Any, n: int, names: Iterable[str]) -> Array:
    codes = np.zeros(0, np.intp) if labels is None else as_labels(labels, n)
    for name in names:
        if MEASURES[name].needs_labels and not codes.any():
            given = "none were given" if labels is None else "all rows have the same one"
            raise InputError(f"{name} needs labels of at least two classes, but {given}. Pass labels.")
    return codes
