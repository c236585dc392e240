"""`measure`: check the arguments, then run the engine."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from shadowcheck.errors import InputError, check_name
from shadowcheck.measures.dataset import SOLE_NAME, Dataset, as_dataset
from shadowcheck.measures.definition import MEASURES, Setup
from shadowcheck.measures.engine import score
from shadowcheck.measures.parallel import check_jobs
from shadowcheck.measures.scores import Scores
from shadowcheck.validation import as_list, check_integer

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
    use_rep: str | None = None,
    align: str | None = None,
    sample: int | None = None,
    exact: bool = False,
    rng: Any = 0,
    n_jobs: int | None = None,
) -> Scores:
    """Score the embedding Y of the data X.

    Parameters
    ----------
    X : array, sparse matrix, DataFrame, Arrow table or AnnData
        The data, a row for each point, or its distances.
    Y : array, DataFrame or str
        The embedding, or its key in an AnnData's `obsm`. Distances in it are Euclidean.
    names : str or list of str, optional
        The measures; by default `DEFAULT_MEASURES`. docs/measures.md has each formula and its source.
    k : int, optional
        Neighbours of each point; by default min(20, (n - 1) // 2).
    metric : str
        The distance in X: a name from SciPy, or "precomputed".
    labels : array, Series or str, optional
        Each row's class, or the name of a column of X or of its `obs`.
    use_rep : str, optional
        The part of an AnnData that is the data. By default, what scanpy built the neighbour graph on,
        else `X`.
    align : {"id", "position"}, optional
        How rows are matched. By default they are joined on ids where both tables have them.
    sample : int, optional
        Estimate from this many query rows, each against all n.
    exact : bool
        Sort every pair for the rank correlations, up to 12,000 rows. Otherwise histograms give them,
        within a guaranteed bound, past 2,500 rows.
    rng : int or numpy.random.Generator
        Draws the sample.
    n_jobs : int, optional
        Threads; by default your joblib setting, or else every core.

    Returns
    -------
    Scores
        A mapping from each measure's name to its value.

    Examples
    --------
    >>> square = [[0, 0], [0, 1], [1, 0], [1, 1]]
    >>> shadow = [[0], [0], [1], [1]]
    >>> measure(square, shadow, ["stress", "neighbor_recall"])
    Scores(stress=0.5210, neighbor_recall=0.5000; n=4, k=1, sample=None)
    """
    names = check_measures(names)
    data = as_dataset(X, {SOLE_NAME: Y}, metric=metric, labels=labels, use_rep=use_rep, align=align)
    _refuse_single_points(data)
    return score(set_up(data, names, k, sample, exact, rng, n_jobs))[SOLE_NAME]


def measure_many(
    X: Any,
    embeddings: Mapping[str, Any] | Iterable[str],
    names: str | Iterable[str] | None = None,
    *,
    k: int | None = None,
    metric: str = "euclidean",
    labels: Any = None,
    use_rep: str | None = None,
    align: str | None = None,
    sample: int | None = None,
    exact: bool = False,
    rng: Any = 0,
    n_jobs: int | None = None,
) -> dict[str, Scores]:
    """Score several named embeddings of one X, doing the work on X once.

    Parameters
    ----------
    X, names, k, metric, labels, use_rep, align, sample, exact, rng, n_jobs
        As for `measure`.
    embeddings : mapping, or list of str
        Each embedding by name, or keys of an AnnData's `obsm`.

    Returns
    -------
    dict
        Each embedding's `Scores`, by name.

    Examples
    --------
    >>> scores = measure_many([0, 1, 3], {"same": [0, 1, 3], "swapped": [1, 0, 3]}, "neighbor_recall")
    >>> round(scores["same"]["neighbor_recall"], 2), round(scores["swapped"]["neighbor_recall"], 2)
    (1.0, 0.67)
    """
    names = check_measures(names)
    data = as_dataset(X, embeddings, metric=metric, labels=labels, use_rep=use_rep, align=align)
    _refuse_single_points(data)
    return score(set_up(data, names, k, sample, exact, rng, n_jobs))


def set_up(
    data: Dataset,
    names: list[str],
    k: int | None,
    sample: int | None,
    exact: bool,
    rng: Any,
    n_jobs: int | None,
) -> Setup:
    """Refuse, before any long work, an option that does not suit this data set."""
    check_jobs(n_jobs)
    try:
        np.random.default_rng(rng)
    except (TypeError, ValueError):
        raise InputError(f"rng must be a whole number from 0 or a NumPy Generator, but is {rng!r}.") from None
    if exact and sample is not None:
        raise InputError(f"exact uses every row, but sample is {sample!r}. Pass only one of them.")
    if sample is not None:
        check_integer(sample, "sample", MIN_SAMPLE)
    for name in names:
        if MEASURES[name].needs_labels and len(data.classes) < 2:
            given = "all rows have the same one" if len(data.classes) else "none were given"
            raise InputError(f"{name} needs labels of at least two classes, but {given}. Pass labels.")
    k = choose_k(k, data.x.n, names)
    return Setup(data.x, data.ys, k, names, data.labels, sample, rng, n_jobs, exact, use_rep=data.use_rep)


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


def _refuse_single_points(data: Dataset) -> None:
    for space in (data.x, *data.ys.values()):
        if space.is_point:
            raise InputError(
                f"{space.name} is one single point: its {space.n} rows coincide, within the rounding of "
                f"{space.data.dtype}. It has no scores; `audit` reports such an embedding as collapsed."
            )
