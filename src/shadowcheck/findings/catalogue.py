"""Runs every detector on one map."""

from collections.abc import Callable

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


def examine(view: Map) -> tuple[tuple[Finding, ...], tuple[Check, ...]]:
    """The findings, widest first, and one check for every code."""
    outcomes = [_run(code, view) for code in CODES]
    findings = sorted((each for each in outcomes if isinstance(each, Finding)), key=lambda each: -each.extent)
    checks = (
        each if isinstance(each, Check) else Check(each.code, "found", each.message) for each in outcomes
    )
    return tuple(findings), tuple(checks)


def _run(code: str, view: Map) -> Finding | Check:
    if code in (*NEED_SHAPE, "concentrated") and (count := view.data.fine.n) < FEWEST_SITES:
        reason = f"neighbourhoods need {FEWEST_SITES} distinct rows, and X has {count}"
        return Check(code, "not_applicable", reason)
    if code in NEED_SHAPE and view.y.is_point:
        return Check(code, "not_applicable", "the map is a single point")
    return DETECTORS[code](view)
