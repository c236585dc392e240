"""`audit` and `compare`: validate once, then gather scores, references and findings."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from shadowcheck.auditing.context import Context
from shadowcheck.auditing.results import Audit, Comparison
from shadowcheck.auditing.tables import column_names, in_order_of, row_ids
from shadowcheck.errors import InputError
from shadowcheck.findings.catalogue import examine
from shadowcheck.findings.evidence import Data, Map
from shadowcheck.measures import DEFAULT_MEASURES, Scores, Space, as_space
from shadowcheck.measures.measuring import check_measures, choose_k, query_rows
from shadowcheck.measures.parallel import check_jobs
from shadowcheck.recording import record
from shadowcheck.validation import Array, as_labels, as_points, check_same_rows

LABEL_MEASURES = ("neighborhood_hit", "class_trustworthiness", "class_continuity")
RELIABILITY = "neighbor_recall"
ALL_ROWS = 20_000
QUERY_DISTANCES = 1_000_000_000
QUERIES = (200, 2_000)


def default_names(labelled: bool) -> tuple[str, ...]:
    """The measures that an audit reports unless told otherwise."""
    return DEFAULT_MEASURES + (LABEL_MEASURES if labelled else ())


def audit(X: Any, Y: Any, **options: Any) -> Audit:
    """Score the embedding Y of the data X, and look for faults that scores miss.

    Takes the options of `compare`: names, k, metric, labels, sample, exact, ids, columns, rng and n_jobs.

    >>> from shadowcheck.geometry import hypercube
    >>> tesseract = hypercube(4)
    >>> result = audit(tesseract, tesseract[:, :3])
    >>> round(result.scores["stress"], 3), [finding.code for finding in result.findings]
    (0.217, ['collapsed', 'arbitrary_axes', 'no_better_than_chance'])
    """
    return compare(X, {"embedding": Y}, **options)["embedding"]


def compare(
    X: Any,
    embeddings: Mapping[str, Any],
    *,
    names: str | Iterable[str] | None = None,
    k: int | None = None,
    metric: str = "euclidean",
    labels: Any = None,
    sample: int | None = None,
    exact: bool = False,
    ids: Any = None,
    columns: Any = None,
    rng: Any = 0,
    n_jobs: int | None = None,
) -> Comparison:
    """Audit several named embeddings of X, doing the work on X once.

    Options are those of `measure`. Past 20,000 rows the scores are marked estimates, unless `exact`.
    `ids` and `columns` name X's rows and columns, and default to a DataFrame's own. Rows are matched
    by position, or by index where both tables name their rows. docs/findings.md has the findings.

    >>> line = [[0, 0], [1, 1], [3, 3], [7, 7]]
    >>> results = compare(line, {"good": [0, 1, 3, 7], "bad": [0, 0, 3, 7]})
    >>> [finding.rows.tolist() for finding in results["bad"].findings if finding.code == "collapsed"]
    [[0, 1]]
    """
    x = as_space(X, metric)
    ys = _read_embeddings(X, x, embeddings)
    ids = row_ids(X, ids, x.n)
    columns = None if x.metric == "precomputed" else column_names(X, columns, x.data.shape[1])
    codes = None if labels is None else as_labels(in_order_of(X, labels, "labels"), x.n)
    names = check_measures(default_names(codes is not None) if names is None else names)
    options = {"k": choose_k(k, x.n, names), "labels": codes, "n_jobs": n_jobs}
    sample = _choose_sample(x.n, sample, exact)
    check_jobs(n_jobs)
    query_rows(x.n, sample, rng)  # refuses a bad sample or rng before any long work
    seed = int(np.random.default_rng(rng).integers(2**32))

    context = Context(Data(x, names=columns, exact=exact, seed=seed, n_jobs=n_jobs), names, options)
    scores = context.score(ys, [*names, RELIABILITY], sample, rng)
    chance, pca = context.references(ys)
    curves, results = context.curves(ys, scores), Comparison()
    for name, y in ys.items():
        points = as_points(y.data, y.name)
        findings, checks = examine(Map(context.data, y, points))
        results[name] = Audit(
            name=name,
            scores=_only(scores[name], names),
            findings=findings,
            checks=checks,
            chance=chance[name],
            pca=pca[points.shape[1]],
            embedding=points,
            ids=ids,
            reliability=_reliability(scores[name]),
            shepard=context.shepard(y),
            curve=curves[name],
        )
        record(results[name])
    return results


def _read_embeddings(X: Any, x: Space, embeddings: Mapping[str, Any]) -> dict[str, Space]:
    if not isinstance(embeddings, Mapping) or not embeddings or any(type(n) is not str for n in embeddings):
        raise InputError('embeddings must map at least one text name to a table, as in {"pca": Y}.')
    if x.is_point:
        raise InputError(f"All {x.n} rows of X coincide, so there is nothing for a map to keep. Check X.")
    ys = {}
    for name, Y in embeddings.items():
        title = "Y" if name == "embedding" else f"embedding {name!r}"
        ys[name] = as_space(in_order_of(X, Y, title), name=title)
        check_same_rows(x.n, ys[name].n, ("X", title))
    return ys


def _choose_sample(n: int, sample: int | None, exact: bool) -> int | None:
    if exact and sample is not None:
        raise InputError(f"exact uses every row, but sample is {sample!r}. Pass only one of them.")
    if exact or sample is not None or n <= ALL_ROWS:
        return sample
    return int(np.clip(QUERY_DISTANCES // n, *QUERIES))


def _reliability(scores: Scores) -> Array:
    values = np.full(scores.n, np.nan)
    values[scores.rows] = scores.pointwise.get(RELIABILITY, np.nan)
    return values


def _only(scores: Scores, names: list[str]) -> Scores:
    """Reliability is always measured, but is not a score unless asked for."""
    fields = {field: getattr(scores, field) for field in ("by_name", "interval", "pointwise")}
    kept: dict[str, Any] = {
        field: {name: values[name] for name in names if name in values} for field, values in fields.items()
    }
    return replace(scores, estimated=scores.estimated & set(names), **kept)
