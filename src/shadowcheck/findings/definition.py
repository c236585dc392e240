"""What a detector is: a function from one map to a finding, or to the reason why there is none."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from inspect import signature
from typing import TypeVar

from shadowcheck.findings.evidence import Map
from shadowcheck.findings.results import Check, Finding

FEWEST_DISTINCT = 40  # rows, so that a neighbourhood is a small part of the data
LENIENT = 0.5  # of the margin, for `Check.suspect`

Search = TypeVar("Search", bound=Callable[..., Finding | Check])


@dataclass(frozen=True)
class Detector:
    """One kind of finding. `detector` explains the fields."""

    code: str
    summary: str
    search: Callable[..., Finding | Check]
    version: int
    local: bool

    def run(self, view: Map) -> tuple[Finding | None, Check]:
        outcome = self._refusal(view) or self.search(view)
        finding: Finding | None
        if isinstance(outcome, Finding):
            finding = outcome
            check = Check(self.code, "found", finding.message, finding.extent, sample=finding.sample)
        else:
            finding, check = None, outcome
        if check.status in ("found", "clear") and "margin" in signature(self.search).parameters:
            lenient = self.search(view, margin=LENIENT)
            if isinstance(lenient, Finding):
                check = replace(check, suspect=max(check.suspect, lenient.extent))
        return finding, replace(check, version=self.version)

    def _refusal(self, view: Map) -> Check | None:
        if not self.local:
            return None
        if (count := view.data.fine.distinct) < FEWEST_DISTINCT:
            reason = f"neighbourhoods need {FEWEST_DISTINCT} distinct rows, and {count} were found"
            return Check(self.code, "not_applicable", reason)
        return Check(self.code, "not_applicable", "the map is a single point") if view.y.is_point else None


DETECTORS: dict[str, Detector] = {}


def detector(*, version: int = 1, local: bool = False) -> Callable[[Search], Search]:
    """Make a finding of a function of a `Map`. Its name is the code, and its docstring's first line says it.

    Raise `version` when the meaning changes, so that stored baselines are not compared with it.
    A `local` one looks at neighbourhoods, and so needs enough rows and a map that is more than a point.
    If the function takes a `margin`, it is called again with half of it, for `Check.suspect`.
    """

    def register(search: Search) -> Search:
        summary = (search.__doc__ or "").partition("\n")[0]
        DETECTORS[search.__name__] = Detector(search.__name__, summary, search, version, local)
        return search

    return register
