"""What only a sheet can show: how its neighbourhoods were stretched, and which loops came or went."""

import numpy as np

from shadowcheck.findings.catalogue import detector
from shadowcheck.findings.evidence import MapEvidence
from shadowcheck.findings.graphs import HIGHEST_SHEET, NeighborGraph, components
from shadowcheck.findings.loops import Loops
from shadowcheck.findings.margins import FEWEST_ROWS, ORDINARY
from shadowcheck.findings.results import Check, Finding
from shadowcheck.findings.tears import PARTED, RIPPED, stretches
from shadowcheck.validation import Array

SQUASHED_SHARE = 0.25  # of the rows
FEWEST_FOR_LOOPS = 150  # distinct rows


def _not_a_sheet(code: str, evidence: MapEvidence) -> Check:
    local = min(evidence.data.distinct.dimension, evidence.data.coarse.dimension)
    reason = (
        f"X is not sheet-like: its neighbourhoods spread in more than {HIGHEST_SHEET} dimensions"
        if local > HIGHEST_SHEET
        else f"X is locally {local}-dimensional, so no {evidence.dimension}-D map could lay it flat"
    )
    return Check(code, "not_applicable", reason)


@detector(local=True)
def squashed(evidence: MapEvidence, margin: float = 1) -> Finding | Check:
    """The map stretches one direction of a sheet far more than another."""
    graph = evidence.sheet
    if graph is None:
        return _not_a_sheet("squashed", evidence)
    if graph.dimension == 1:
        return Check("squashed", "not_applicable", "X is locally a curve, which has only one direction")
    anisotropy = graph.usual(_anisotropy(graph, evidence.coordinates[graph.rows]))
    marked = anisotropy > ORDINARY ** ((1 + margin) / 2)
    if marked.mean() < margin * SQUASHED_SHARE:
        return graph.clear("squashed", "most neighbourhoods are stretched alike in every direction")
    ratio = np.median(anisotropy[marked])
    factor = "over 100" if ratio > 100 else f"{ratio:.1f}"
    return graph.finding(
        "squashed",
        marked * anisotropy,
        f"Around {{rows}} the map stretches one direction {factor} times as much as another.",
        "Do not read shapes, angles or widths there. Check that the axes were not scaled separately, "
        "or try a method that keeps lengths, such as Isomap.",
    )


def _anisotropy(graph: NeighborGraph, points: Array) -> Array:
    """The condition number of the linear map that best takes each neighbourhood to its image."""
    variances, directions, thickness = graph.tangents
    images = points[graph.neighbors]
    images -= images.mean(axis=1, keepdims=True)
    fitted = directions.transpose(0, 2, 1) @ images
    gains = np.linalg.svd(fitted / np.sqrt(variances)[:, :, None], compute_uv=False)
    # A neighbourhood that is a line or a tube, or whose image is scrambled, has no stretch to speak of.
    telling = variances[:, -1] > np.maximum(0.01 * variances[:, 0], 3 * thickness)
    telling &= (fitted**2).sum(axis=(1, 2)) > 0.5 * (images**2).sum(axis=(1, 2))
    ratios = np.ones(graph.n)
    ratios[telling] = gains[telling, 0] / np.maximum(gains[telling, -1], 1e-6 * gains[telling, 0])
    return ratios


@detector(local=True)
def hole_lost(evidence: MapEvidence) -> Finding | Check:
    """A loop of X is filled in or cut open."""
    return _missing_loops(
        "hole_lost",
        evidence,
        "A loop of X is filled in or cut open in the map; {rows} lie along it.",
        "The data has a gap or a cycle here that the map hides. Try fewer neighbours or one more dimension.",
    )


@detector(local=True)
def hole_invented(evidence: MapEvidence) -> Finding | Check:
    """The map shows a loop that X does not have."""
    return _missing_loops(
        "hole_invented",
        evidence,
        "The map shows a loop that X does not have; {rows} lie along it.",
        "Do not read it as a cycle or a gap in the data. Try more neighbours, or another seed.",
    )


def _missing_loops(code: str, evidence: MapEvidence, message: str, advice: str) -> Finding | Check:
    graph = evidence.data.coarse
    if graph.n < FEWEST_FOR_LOOPS:
        reason = f"loops need {FEWEST_FOR_LOOPS} distinct rows, and {graph.n} were found"
        return Check(code, "not_applicable", reason)
    if graph.dimension > HIGHEST_SHEET:
        return _not_a_sheet(code, evidence)
    loops = {"X": evidence.data.loops, "the map": evidence.loops}
    here, there = ("X", "the map") if code == "hole_lost" else ("the map", "X")
    source, target, marked = loops[here], loops[there], np.zeros(graph.n, dtype=bool)
    if not source.large:
        return graph.clear(code, f"{here} has no large loop")
    for size, steps in source.large:
        if _is_cut(steps, source, target) or target.fills(steps, source.filled * size):
            marked[steps] = True
    if not marked.any():
        return graph.clear(code, f"every large loop of {here} is in {there} too")
    return graph.finding(code, marked, message, advice)


def _is_cut(steps: Array, source: Loops, target: Loops) -> bool:
    """Whether a step is pulled apart between two islands, or along with short edges near it.

    A step that merely jumps between layers is neither.
    """
    apart = steps[target.graph.space.paired(*steps.T) > PARTED * target.graph.radius[steps].max(axis=1)]
    if not len(apart):
        return False
    island = components(target.edges)
    here, there = island[apart.T]
    large = np.bincount(island) >= FEWEST_ROWS
    if ((here != there) & large[here] & large[there]).any():
        return True
    stretch, short = stretches(source.graph, target.graph)
    ripped = source.graph.ends(short & (stretch > RIPPED))
    return bool(ripped[source.graph.neighbors[apart]].any())
