"""What happened to the neighbourhoods of a sheet: how their edges were stretched, and in which directions."""

import numpy as np

from shadowcheck.findings.definition import detector
from shadowcheck.findings.evidence import Map
from shadowcheck.findings.graphs import CLOSE, HIGHEST_SHEET, Graph, Sites
from shadowcheck.findings.results import Check, Finding
from shadowcheck.validation import Array

RIPPED = 5  # times the usual length
PARTED = 3  # the same, for an edge between separate islands of the map
ANISOTROPY = 2
SQUASHED_SHARE = 0.25


def stretches(source: Graph, target: Graph) -> tuple[Array, Array]:
    """How many times its usual length each firm edge of `source` has in `target`, and which are short.

    An edge that is long or one-sided counts as 0: it may jump between layers that a faithful map separates.
    """
    near, lengths = source.neighbours[:, :CLOSE], source.lengths[:, :CLOSE]
    drawn = target.lengths_of(near)
    before, after = (source.usual(np.median(edges, axis=1)) for edges in (lengths, drawn))
    # Where the map shrinks almost to nothing, an ordinary edge would look many times too long.
    after = np.maximum(after, before * np.median(after / before) / 2)
    before = np.minimum(before[:, None], before[near]) + source.width[:, None]
    after = np.maximum(after[:, None], after[near]) + target.width[:, None]
    mutual = source.mutual[:, :CLOSE]
    if source.dimension == 1:  # no short edge crosses a random gap in a curve, so long ones must count
        return mutual * drawn / after / np.maximum(1, lengths / before), mutual
    return (mutual & (lengths <= 2 * before)) * drawn / after, lengths <= before


def ends(graph: Graph, edges: Array) -> Array:
    """How many of the marked edges end at each row."""
    targets = graph.neighbours[:, : edges.shape[1]][edges]
    return edges.sum(axis=1) + np.bincount(targets, minlength=graph.n)


def not_a_sheet(code: str, view: Map) -> Check:
    local = min(view.data.fine.dimension, view.data.coarse.dimension)
    reason = (
        f"X is not sheet-like: its neighbourhoods spread in more than {HIGHEST_SHEET} dimensions"
        if local > HIGHEST_SHEET
        else f"X is locally {local}-dimensional, so no {view.dimension}-D map could lay it flat"
    )
    return Check(code, "not_applicable", reason)


@detector(local=True)
def squashed(view: Map, margin: float = 1) -> Finding | Check:
    """The map stretches one direction of a sheet far more than another."""
    sites = view.data.sheet(view.dimension)
    if sites is None:
        return not_a_sheet("squashed", view)
    if sites.dimension == 1:
        return Check("squashed", "not_applicable", "X is locally a curve, which has only one direction")
    anisotropy = sites.usual(_anisotropy(sites, view.coordinates(sites.origins)))
    marked = anisotropy > ANISOTROPY ** ((1 + margin) / 2)
    if marked.mean() < margin * SQUASHED_SHARE:
        return sites.clear("squashed", "most neighbourhoods are stretched alike in every direction")
    ratio = np.median(anisotropy[marked])
    return sites.finding(
        "squashed",
        marked * anisotropy,
        f"Around {{rows}} the map stretches one direction {'over 100' if ratio > 100 else f'{ratio:.1f}'} "
        "times as much as another.",
        "Do not read shapes, angles or widths there. Check that the axes were not scaled separately, "
        "or try a method that keeps lengths, such as Isomap.",
    )


def _anisotropy(sites: Sites, points: Array) -> Array:
    """The condition number of the linear map that best takes each neighbourhood to its image."""
    variances, directions, thickness = sites.frames
    images = points[sites.neighbours]
    images -= images.mean(axis=1, keepdims=True)
    fitted = directions.transpose(0, 2, 1) @ images
    gains = np.linalg.svd(fitted / np.sqrt(variances)[:, :, None], compute_uv=False)
    # A neighbourhood that is a line or a tube, or whose image is scrambled, has no stretch to speak of.
    telling = variances[:, -1] > np.maximum(0.01 * variances[:, 0], 3 * thickness)
    telling &= (fitted**2).sum(axis=(1, 2)) > 0.5 * (images**2).sum(axis=(1, 2))
    ratios = np.ones(sites.n)
    ratios[telling] = gains[telling, 0] / np.maximum(gains[telling, -1], 1e-6 * gains[telling, 0])
    return ratios
