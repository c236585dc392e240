"""Runs every detector on one map."""

from collections.abc import Callable, Iterable

from shadowcheck.findings import axes, chance, collapse, holes, sheets
from shadowcheck.findings.evidence import Map
from shadowcheck.findings.results import CODES, Check, Finding

FEWEST_SITES = 40

DETECTORS: dict[str, Callable[[Map], Finding | Check]] = {
    detector.__name__: detector
    for detector in (
        collapse.collapsed,
        axes.arbitrary_axes,
        chance.no_better_than_chance,
        axes.zero_variance,
        chance.concentrated,
        sheets.torn,
        sheets.squashed,
        sheets.folded,
        holes.hole_lost,
        holes.hole_invented,
    )
}
NEED_SHAPE = ("torn", "squashed", "folded", "hole_lost", "hole_invented")


def examine(view: Map, codes: Iterable[str] = CODES) -> tuple[tuple[Finding, ...], tuple[Check, ...]]:
    """The findings, widest first, and one check for each code."""
    findings, checks = [], []
    for code in codes:
        outcome = _run(code, view)
        if isinstance(outcome, Finding):
            findings.append(outcome)
            outcome = Check(code, "found", outcome.message)
        checks.append(outcome)
    return tuple(sorted(findings, key=lambda finding: -finding.extent)), tuple(checks)


def _run(code: str, view: Map) -> Finding | Check:
    if code in (*NEED_SHAPE, "concentrated") and (count := view.data.coarse.distinct) < FEWEST_SITES:
        reason = f"neighbourhoods need {FEWEST_SITES} distinct rows, and {count} were found"
        return Check(code, "not_applicable", reason)
    if code in NEED_SHAPE and view.y.is_point:
        return Check(code, "not_applicable", "the map is a single point")
    return DETECTORS[code](view)
