"""What a detector is, and how they are run."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from inspect import signature
from typing import Any

from shadowcheck.errors import check_name
from shadowcheck.findings.evidence import DataEvidence, MapEvidence
from shadowcheck.findings.results import Check, Finding
from shadowcheck.measures.dataset import SOLE_NAME, as_dataset
from shadowcheck.measures.parallel import ONE_BLAS_THREAD
from shadowcheck.validation import as_list

FEWEST_DISTINCT = 40  # rows, so that a neighbourhood is a small part of the data

Search = Callable[..., Finding | Check]


@dataclass(frozen=True)
class Detector:
    """One kind of finding. `detector` explains the fields."""

    search: Search
    version: int
    local: bool

    def run(self, evidence: MapEvidence) -> tuple[Finding | None, Check]:
        code = self.search.__name__
        if self.local and (reason := _why_no_neighborhoods(evidence)):
            return None, Check(code, "not_applicable", reason, version=self.version)
        outcome = self.search(evidence)
        suspect = outcome.extent if isinstance(outcome, Finding) else 0.0
        if "margin" in signature(self.search).parameters:
            lenient = self.search(evidence, margin=0.5)
            suspect = max(suspect, lenient.extent) if isinstance(lenient, Finding) else suspect
        if isinstance(outcome, Finding):
            return outcome, Check(code, "found", outcome.message, suspect, self.version, outcome.sample)
        return None, replace(outcome, suspect=suspect, version=self.version)


def _why_no_neighborhoods(evidence: MapEvidence) -> str:
    if (count := evidence.data.distinct.n) < FEWEST_DISTINCT:
        return f"neighbourhoods need {FEWEST_DISTINCT} distinct rows, and {count} were found"
    return "the map is a single point" if evidence.y.is_point else ""


DETECTORS: dict[str, Detector] = {}


def detector(*, version: int = 1, local: bool = False) -> Callable[[Search], Search]:
    """Enter a function from a `MapEvidence` to a finding, or to the reason for none. Its name is the code.

    Raise `version` when the meaning changes, so that stored baselines are not compared with it.
    A `local` one looks at neighbourhoods, and so needs enough rows and a map that is more than a point.
    If the function takes a `margin`, it is called again with half of it, for `Check.suspect`.
    """

    def register(search: Search) -> Search:
        DETECTORS[search.__name__] = Detector(search, version, local)
        return search

    return register


def examine(evidence: MapEvidence, codes: Iterable[str]) -> tuple[tuple[Finding, ...], tuple[Check, ...]]:
    """The findings, those about the map first and then the widest, and one check for each code."""
    outcomes = [DETECTORS[code].run(evidence) for code in codes]
    findings = [finding for finding, _ in outcomes if finding is not None]
    findings.sort(key=lambda finding: (finding.about == "data", -finding.extent))
    return tuple(findings), tuple(check for _, check in outcomes)


def detect(
    X: Any,
    Y: Any,
    codes: str | Iterable[str] | None = None,
    *,
    metric: str = "euclidean",
    labels: Any = None,
    rng: Any = 0,
    n_jobs: int | None = None,
) -> tuple[tuple[Finding, ...], tuple[Check, ...]]:
    """Look for some findings alone, and do no work that they do not need.

    Parameters
    ----------
    X, Y, metric, labels, rng, n_jobs
        As for `audit`, which gives the same findings.
    codes : str or list of str, optional
        The findings to look for; by default all. docs/findings.md defines each.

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
    codes = as_list(DETECTORS if codes is None else codes)
    for code in codes:
        check_name("finding", code, DETECTORS)
    dataset = as_dataset(X, {SOLE_NAME: Y}, metric=metric, labels=labels)
    with ONE_BLAS_THREAD:
        data = DataEvidence(dataset, rng=rng, n_jobs=n_jobs)
        return examine(MapEvidence(data, dataset.ys[SOLE_NAME]), codes)
