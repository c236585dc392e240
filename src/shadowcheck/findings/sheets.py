"""What happened to X's neighbourhoods: torn apart, squashed flat, or laid on one another."""

from dataclasses import replace

import numpy as np

from shadowcheck.findings.evidence import Map
from shadowcheck.findings.graphs import HIGHEST_SHEET, Graph, Sites, gather, links, paired
from shadowcheck.findings.results import Check, Finding
from shadowcheck.validation import Array

CLOSE = 10  # neighbours that the tests of tearing and folding look at
RIPPED = 5  # times the usual length
PARTED = 3  # the same, for an edge between separate pieces of the map
SMALLEST_PIECE = 0.02
ANISOTROPY = 2
SQUASHED_SHARE = 0.25
FOLDED_SHARE = 0.01


def stretches(source: Graph, target: Graph) -> tuple[Array, Array]:
    """How many times its usual length each firm edge of `source` has in `target`, and which are short.

    An edge that is long or one-sided counts as 0: it may jump between layers that a faithful map separates.
    """
    near, lengths = source.neighbours[:, :CLOSE], source.lengths[:, :CLOSE]
    drawn = gather(target.space, np.arange(source.n)[:, None], near)[:, 0]
    before, after = (source.usual(np.median(edges, axis=1)) for edges in (lengths, drawn))
    # Where the map shrinks almost to nothing, an ordinary edge would look many times too long.
    after = np.maximum(after, before * np.median(after / before) / 2)
    before = np.minimum(before[:, None], before[near]) + source.space.width()
    after = np.maximum(after[:, None], after[near]) + target.space.width() + np.finfo(np.float32).tiny
    mutual = lengths <= lengths[near, -1] + source.space.width()
    if source.dimension == 1:  # no short edge crosses a random gap in a curve, so long ones must count
        return mutual * drawn / after / np.maximum(1, lengths / before), mutual
    return (mutual & (lengths <= 2 * before)) * drawn / after, lengths <= before


def ends(graph: Graph, edges: Array) -> Array:
    """Marks the rows at both ends of the marked edges."""
    marked = edges.sum(axis=1) > 0
    marked[graph.neighbours[:, :CLOSE][edges]] = True
    return marked


def torn(view: Map) -> Finding | Check:
    sites = view.data.fine
    drawn = view.graph(sites)
    stretch, short = stretches(sites, drawn)
    here, there = np.broadcast_arrays(drawn.pieces[:, None], drawn.pieces[sites.neighbours[:, :CLOSE]])
    large = np.bincount(drawn.pieces) >= SMALLEST_PIECE * sites.n
    parted = (stretch > PARTED) & (here != there) & large[here] & large[there]
    islands = len(np.union1d(here[parted], there[parted])) if parted.sum() >= 3 else 0
    seam = ends(sites, (stretch > RIPPED) | parted)
    # A cut across a sheet passes about sqrt(n) rows, and stray edges touch fewer.
    long_enough = seam.sum() >= (2 if sites.dimension == 1 else np.sqrt(sites.n) / 2)
    if not (islands or (long_enough and (stretch[short] > PARTED).any())):
        return sites.clear("torn", "no seam along which close neighbours in X are pulled apart")
    split = f", and connected data is split into {islands} islands" if islands else ""
    finding = sites.finding(
        "torn",
        seam,
        f"{{rows}} are drawn far from a close neighbour in X{split}.",
        "Do not read the gaps at these rows as gaps in the data. "
        "Try a larger perplexity or more neighbours, or one more dimension.",
    )
    return replace(finding, islands=islands)


def not_a_sheet(code: str, view: Map) -> Check:
    local = min(view.data.fine.dimension, view.data.coarse.dimension)
    reason = (
        f"X is not sheet-like: its neighbourhoods spread in more than {HIGHEST_SHEET} dimensions"
        if local > HIGHEST_SHEET
        else f"X is locally {local}-dimensional, so no {view.dimension}-D map could lay it flat"
    )
    return Check(code, "not_applicable", reason)


def squashed(view: Map) -> Finding | Check:
    sites = view.data.sheet(view.dimension)
    if sites is None:
        return not_a_sheet("squashed", view)
    if sites.dimension == 1:
        return Check("squashed", "not_applicable", "X is locally a curve, which has only one direction")
    anisotropy = sites.usual(_anisotropy(sites, view.coordinates(sites.rows)))
    marked = anisotropy > ANISOTROPY
    if marked.mean() < SQUASHED_SHARE:
        return sites.clear("squashed", "most neighbourhoods are stretched alike in every direction")
    ratio = np.median(anisotropy[marked])
    return sites.finding(
        "squashed",
        marked,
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


def folded(view: Map) -> Finding | Check:
    sheet = view.data.sheet(view.dimension)
    sites = sheet or view.data.fine
    beside = view.graph(sites).neighbours[:, :CLOSE]
    # Off a sheet, any map overlays rows of one piece. Separate pieces can still be kept apart.
    suspect = np.ones(beside.shape, bool) if sheet else sites.pieces[:, None] != sites.pieces[beside]
    rows, others = np.nonzero(suspect)[0], beside[suspect]
    far = paired(sites.space, rows, others) > 1.5 * sites.radius[rows]
    rows, others = rows[far], others[far]
    if sheet:
        step = links(sites.neighbours[:, :CLOSE])
        two_hops = (step := step + step.T) @ step
        rows = rows[two_hops[rows].multiply(two_hops[others]).sum(axis=1) == 0]
    marked = np.bincount(rows, minlength=sites.n) >= 2
    if marked.sum() >= max(CLOSE, FOLDED_SHARE * sites.n):
        return sites.finding(
            "folded",
            marked,
            "{rows} are drawn among rows from a distant part of X.",
            "Do not read closeness there as similarity. "
            "Try one more dimension, or a method that follows neighbours, such as Isomap or UMAP.",
        )
    if sheet is None:
        return not_a_sheet("folded", view)
    return sites.clear("folded", "neighbours in the map are a few steps apart in X")
