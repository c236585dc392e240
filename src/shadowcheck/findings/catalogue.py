"""Runs the detectors on one map."""

from collections.abc import Iterable
from importlib import import_module
from typing import Any

from shadowcheck.errors import check_name
from shadowcheck.findings.definition import DETECTORS
from shadowcheck.findings.evidence import Data, Map
from shadowcheck.findings.results import Check, Finding
from shadowcheck.measures.dataset import SOLE_NAME, as_dataset
from shadowcheck.measures.parallel import ONE_BLAS_THREAD
from shadowcheck.validation import as_list

# Importing a module enters its detectors. Findings of equal extent keep this order.
for module in ("collapse", "axes", "chance", "tears", "sheets", "holes", "contrasts", "strays", "dominance"):
    import_module(f"shadowcheck.findings.{module}")
CODES = tuple(DETECTORS)

Outcome = tuple[tuple[Finding, ...], tuple[Check, ...]]


def examine(view: Map, codes: Iterable[str] = CODES) -> Outcome:
    """The findings, those about the map first and then the widest, and one check for each code."""
    outcomes = [DETECTORS[code].run(view) for code in codes]
    findings = [finding for finding, _ in outcomes if finding is not None]
    findings.sort(key=lambda finding: (finding.about == "data", -finding.extent))
    return tuple(findings), tuple(check for _, check in outcomes)


def detect(
    X: Any,
    Y: Any,
    codes: str | Iterable[str] = CODES,
    *,
    metric: str = "euclidean",
    labels: Any = None,
    rng: Any = 0,
    n_jobs: int | None = None,
) -> Outcome:
    """Look for some findings alone, and do no work that they do not need.

    Parameters
    ----------
    X, Y, metric, labels, rng, n_jobs
        As for `audit`, which gives the same findings.
    codes : str or list of str
        The findings to look for; by default all.

    Returns
    -------
    findings, checks : tuple
        As in an `Audit`.

    Examples
    --------
    >>> findings, checks = detect([0, 1, 3, 7], [0, 0, 3, 7], "collapsed")
    >>> findings[0].rows.tolist(), checks[0].status
    ([0, 1], 'found')
    """
    codes = as_list(codes)
    for code in codes:
        check_name("finding", code, CODES)
    dataset = as_dataset(X, {SOLE_NAME: Y}, metric=metric, labels=labels)
    with ONE_BLAS_THREAD:
        return examine(Map(Data(dataset, rng=rng, n_jobs=n_jobs), dataset.ys[SOLE_NAME]), codes)
