"""Loops that one space has and the other lacks."""

import numpy as np

from shadowcheck.findings.definition import detector
from shadowcheck.findings.evidence import Map
from shadowcheck.findings.graphs import HIGHEST_SHEET, pieces
from shadowcheck.findings.loops import Loops
from shadowcheck.findings.results import Check, Finding
from shadowcheck.findings.sheets import RIPPED, ends, not_a_sheet, stretches
from shadowcheck.validation import Array

FEWEST_SITES = 150
SMALLEST_PIECE = 0.02  # of the rows


@detector(local=True)
def hole_lost(view: Map) -> Finding | Check:
    """A loop of X is filled in or cut open."""
    return _missing(
        "hole_lost",
        view,
        "A loop of X is filled in or cut open in the map; {rows} lie along it.",
        "The data has a gap or a cycle here that the map hides. Try fewer neighbours or one more dimension.",
    )


@detector(local=True)
def hole_invented(view: Map) -> Finding | Check:
    """The map shows a loop that X does not have."""
    return _missing(
        "hole_invented",
        view,
        "The map shows a loop that X does not have; {rows} lie along it.",
        "Do not read it as a cycle or a gap in the data. Try more neighbours, or another seed.",
    )


def _missing(code: str, view: Map, message: str, advice: str) -> Finding | Check:
    sites = view.data.coarse
    if sites.n < FEWEST_SITES:
        return Check(
            code, "not_applicable", f"loops need {FEWEST_SITES} distinct rows, and {sites.n} were found"
        )
    if sites.dimension > HIGHEST_SHEET:
        return not_a_sheet(code, view)
    lost = code == "hole_lost"
    source, target = (view.data.loops, view.loops) if lost else (view.loops, view.data.loops)
    marked = np.zeros(sites.n, dtype=bool)
    for size, steps in source.large:
        if _is_cut(steps, source, target) or target.fills(steps, source.filled * size):
            marked[steps] = True
    if marked.any():
        return sites.finding(code, marked, message, advice)
    where, other = ("X", "the map") if lost else ("the map", "X")
    kept = f"every large loop of {where} is in {other} too" if source.large else f"{where} has no large loop"
    return sites.clear(code, kept)


def _is_cut(steps: Array, source: Loops, target: Loops) -> bool:
    """Whether a step is pulled apart between two islands, or along with short edges near it.

    A step that merely jumps between layers is neither.
    """
    apart = target.graph.space.paired(*steps.T) > 3 * target.graph.radius[steps].max(axis=1)
    if not apart.any():
        return False
    island = pieces(target.edges)
    here, there = island[steps[apart].T]
    large = np.bincount(island) >= SMALLEST_PIECE * len(island)
    if ((here != there) & large[here] & large[there]).any():
        return True
    stretch, short = stretches(source.graph, target.graph)
    seam = ends(source.graph, short & (stretch > RIPPED))
    return bool(seam[source.graph.neighbours[steps[apart]]].any())
