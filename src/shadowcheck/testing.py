"""Assertions about embeddings, and the laws for reducers."""

from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from shadowcheck.auditing import Audit, audit, default_names
from shadowcheck.errors import InputError
from shadowcheck.gate.baseline import EVERYTHING
from shadowcheck.gate.judging import Gate
from shadowcheck.gate.runs import Source
from shadowcheck.inputs import line_up
from shadowcheck.laws import check_laws
from shadowcheck.laws.pytest_support import parametrize_with_laws
from shadowcheck.linear import procrustes
from shadowcheck.linear.centring import lengths
from shadowcheck.measures.dataset import one_each
from shadowcheck.recording import record
from shadowcheck.report.audit_data import audit_document
from shadowcheck.report.audit_words import failure_lines, outcome, setting
from shadowcheck.report.output import to_json, write_files
from shadowcheck.validation import Array, as_list, as_points, check_same_rows

__all__ = ["assert_faithful", "assert_same_embedding", "check_laws", "parametrize_with_laws", "save_baseline"]

NAMED_ROWS = 10
REFITS = 8  # each to the half of the rows that the last fit suited best

Accepted = str | PathLike[str] | Audit


def assert_faithful(
    X: Any,
    Y: Any,
    *,
    require: str | Iterable[str] = (),
    forbid: str | Iterable[str] = (),
    baseline: Accepted | Iterable[Accepted] | None = None,
    tolerance: float | Mapping[str, float] | None = None,
    names: str | Iterable[str] | None = None,
    k: int | None = None,
    metric: str = "euclidean",
    labels: Any = None,
    use_rep: str | None = None,
    align: str | None = None,
    sample: int | None = None,
    exact: bool = False,
    ids: Any = None,
    columns: Any = None,
    rng: Any = 0,
    n_jobs: int | None = None,
) -> Audit:
    """Audit Y, and fail unless every rule holds. The failure leads with its likeliest cause.

    An estimate is judged by its interval. A rule that is misspelt or cannot be judged raises InputError
    rather than passing.

    Parameters
    ----------
    X, Y, names, k, metric, labels, use_rep, align, sample, exact, ids, columns, rng, n_jobs
        As for `audit`.
    require : str or list of str
        Bounds on scores or on findings' extents, such as "trustworthiness>=0.9" or "misplaced<=0.02".
    forbid : str or list of str
        Codes of findings, such as "collapsed".
    baseline : path, Audit, or a list of them
        Accepted runs: files from `save_baseline` or `shadowcheck audit --json`, folders of such files, or
        audits. Y may be worse than they are by about as much as they differ. docs/gating.md has the rule.
    tolerance : float or mapping
        The least worsening to allow, for everything or by measure and finding; 0.01 by default.

    Returns
    -------
    Audit
        The audit that passed.

    Examples
    --------
    >>> line = [[0, 0], [1, 1], [3, 3], [7, 7]]
    >>> _ = assert_faithful(line, [0, 1, 3, 7], require="stress<=0.01", forbid="collapsed")
    >>> assert_faithful(line, [7, 1, 3, 0], require="spearman>=0.9")  # doctest: +ELLIPSIS
    Traceback (most recent call last):
    AssertionError: The gate failed: 1 of 1 rules broke...
    >>> from shadowcheck import audit
    >>> _ = assert_faithful(line, [0, 2, 6, 14], baseline=audit(line, [0, 1, 3, 7]))
    """
    __tracebackhide__ = True
    if not (tolerance is None or isinstance(tolerance, Mapping)):
        tolerance = {EVERYTHING: tolerance}
    sources = [] if baseline is None else _sources(baseline)
    gate = Gate(require, forbid, sources, tolerance, as_list(names or ()))
    if not gate.has_rules:
        raise InputError(
            "With no rule nothing could fail. Pass require=['trustworthiness>=0.9'], forbid= or baseline=."
        )
    result = audit(
        X,
        Y,
        names=gate.measures(default_names(labels is not None)),
        k=k,
        metric=metric,
        labels=labels,
        use_rep=use_rep,
        align=align,
        sample=sample,
        exact=exact,
        ids=ids,
        columns=columns,
        rng=rng,
        n_jobs=n_jobs,
    )
    rulings = gate.judge({result.name: result})
    for ruling in rulings:
        record(ruling)
    if not all(ruling.passed for ruling in rulings):
        document = audit_document({result.name: result}, rulings)
        lines = [line.indent + line.text for line in failure_lines(document)]
        raise AssertionError("\n".join([outcome(document), *lines, setting(document)]))
    return result


def _sources(baseline: Any) -> list[Source]:
    if isinstance(baseline, str | Mapping) or not isinstance(baseline, Iterable):
        baseline = [baseline]
    sources: list[Source] = []
    for run in baseline:
        if not isinstance(run, str | PathLike | Audit):
            raise InputError(
                f"A baseline is a path, an Audit or a list of them, but this is a {type(run).__name__}."
            )
        sources.append(audit_document({run.name: run}) if isinstance(run, Audit) else Path(run))
    if not sources:
        raise InputError("baseline is empty, so nothing could fail. Pass at least one accepted run.")
    return sources


def save_baseline(result: Audit, path: str | PathLike[str]) -> None:
    """Store an accepted audit as JSON, for `assert_faithful` and `shadowcheck audit --baseline`.

    Parameters
    ----------
    result : Audit
        From `audit` or `assert_faithful`.
    path : path
        The file to write or replace. Missing folders are made.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> from shadowcheck import audit
    >>> line = [[0, 0], [1, 1], [3, 3], [7, 7]]
    >>> with TemporaryDirectory() as folder:
    ...     save_baseline(audit(line, [0, 1, 3, 7]), f"{folder}/accepted.json")
    ...     _ = assert_faithful(line, [0, 2, 6, 14], baseline=folder)
    """
    if not isinstance(result, Audit):
        raise InputError(f"result must be the Audit of one run, but is a {type(result).__name__}.")
    write_files({Path(path): to_json(audit_document({result.name: result}))})


def assert_same_embedding(
    actual: Any, expected: Any, *, tolerance: float = 1e-4, ids: Any = None, align: str | None = None
) -> None:
    """Fail unless `actual` is `expected` up to sign, rotation, shift and scale, naming the rows that moved.

    Parameters
    ----------
    actual, expected : array or DataFrame
        Two embeddings of the same points.
    tolerance : float
        After Procrustes alignment, no row may be further from its place than this share of the
        root-mean-square radius of `expected`.
    ids : array, optional
        Names for the rows of `expected` in the message; by default a DataFrame's index.
    align : {"id", "position"}, optional
        As for `measure`.

    See Also
    --------
    shadowcheck.linear.procrustes : The alignment, and its source.

    Examples
    --------
    >>> assert_same_embedding([[0, 0], [0, -2], [4, 0]], [[5, 5], [6, 5], [5, 7]])
    """
    __tracebackhide__ = True
    if not 0 <= tolerance < 1:
        raise InputError(f"tolerance is a share of the radius, from 0 to below 1, but is {tolerance!r}.")
    inputs = line_up(expected, {"actual": actual}, align=align, name="expected")
    source = as_points(inputs.embeddings["actual"].values, "actual")
    target = as_points(inputs.data.values, "expected")
    check_same_rows(len(source), len(target), ("actual", "expected"))
    ids = inputs.ids if ids is None else one_each(ids, "ids", len(target), "rows")
    width = max(source.shape[1], target.shape[1])
    source, target = (np.pad(_unit_radius(p), [(0, 0), (0, width - p.shape[1])]) for p in (source, target))
    if source.any() and not target.any():
        raise AssertionError("The embeddings differ: expected is a single point, and actual is not.")
    fit = procrustes(source, target)
    if fit.residuals.max() <= tolerance:
        return
    moves = _moves(source, target)
    moves = moves if moves.max() > tolerance else fit.residuals
    rows = np.argsort(-moves, kind="stable")[: np.count_nonzero(moves > tolerance)]
    named = []
    for row in rows[:NAMED_ROWS]:
        name = f"row {row}" if ids is None else repr(str(ids[row]))
        named.append(f"{name} by {moves[row]:.3g}")
    raise AssertionError(
        f"The embeddings differ: {len(rows)} of {len(target)} rows moved by more than {tolerance:g} of the "
        f"radius, after alignment. Furthest: {', '.join(named)}."
    )


def _unit_radius(points: Array) -> Array:
    centred = points / 2 - points[0] / 2  # exactly zero for equal rows, and safe from overflow
    centred /= np.abs(centred).max() or 1
    centred -= centred.mean(axis=0)
    return centred / (np.sqrt((centred**2).sum() / len(points)) or 1)


def _moves(source: Array, target: Array) -> Array:
    """Residuals of a fit to the steadier rows. In a fit to all, one stray row would shift every other."""
    from_middle = (lengths(points - np.median(points, axis=0)) for points in (source, target))
    ranks = [distances.argsort().argsort() for distances in from_middle]
    moves = np.maximum(*ranks)  # so the first fit is to the rows that are central in both
    for _ in range(REFITS):
        steady = np.argsort(moves)[: (len(moves) + source.shape[1] + 1) // 2]
        fit = procrustes(source[steady], target[steady])
        aligned = fit.scale * (source - source[steady].mean(axis=0)) @ fit.rotation
        moves = lengths(aligned + target[steady].mean(axis=0) - target)
    return moves
