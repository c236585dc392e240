"""Gaps that the data does not have, and distant parts of it laid on one another."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from scipy import ndimage

from shadowcheck.findings.catalogue import detector
from shadowcheck.findings.evidence import MapEvidence
from shadowcheck.findings.graphs import CLOSE, NeighborGraph, adjacency, worst_first, worst_pairs
from shadowcheck.findings.islands import CUT, FEWEST_EDGES, REAL_GAP, Seams
from shadowcheck.findings.margins import FEW, ORDINARY
from shadowcheck.findings.results import Check, Finding
from shadowcheck.findings.wording import times
from shadowcheck.validation import Array

RIPPED = 5  # times the usual length
PARTED = 3  # the same, for an edge between separate islands of the map
OVERLAID = 0.4  # two parts' shares of each other as neighbours in the map add up to 1 if fully mixed


@detector(version=2, local=True)
def torn(evidence: MapEvidence, margin: float = 1) -> Finding | Check:
    """The map opens a gap where the data has none."""
    graph, seams = evidence.data.distinct, evidence.seams
    cut, ripped = seams.ratio >= margin * CUT, np.zeros(graph.n)
    if evidence.sheet is not None:
        ripped, parted = _rips(evidence)
        cut |= parted
    if not (cut.any() or ripped.any()):
        return graph.clear("torn", "no gap in the map runs through data as dense as that beside it")
    if evidence.is_linear:
        return graph.clear("torn", "a linear map is continuous, so any gap in it is in X too")
    worst, islands = worst_first(cut * seams.ratio), np.unique(seams.pairs[cut])
    name = {
        island: evidence.groups.majority(np.flatnonzero(evidence.islands == island)) for island in islands
    }
    sides = [(name[first], name[second]) for first, second in seams.pairs[worst]]
    message = "{rows} are drawn far from a close neighbour in X."
    if sides:
        first, second = map(evidence.groups.spoken, sides[0])
        where = f", within {first}," if first == second else f", between {first} and {second},"
        message = (
            f"Connected data is split into {len(islands)} islands, with {{rows}} on the seams. "
            f"The worst gap{where if all(sides[0]) else ''} is crossed by {times(seams.ratio[worst[0]])} "
            "as many of X's neighbour links as the middle of an island is."
        )
    return graph.finding(
        "torn",
        ripped + graph.ends(seams.edges(cut)),
        message,
        "Do not read the gaps at these rows as gaps in the data. "
        "Try a larger perplexity or more neighbours, or one more dimension.",
        islands=len(islands),
        groups=_distinct(map(_distinct, sides)),
    )


def _distinct(items: Iterable[Any]) -> tuple[Any, ...]:
    """Each item that is not empty, once."""
    return tuple(dict.fromkeys(filter(None, items)))


def stretches(source: NeighborGraph, target: NeighborGraph) -> tuple[Array, Array]:
    """How many times its usual length each close edge of `source` has in `target`, and which are short.

    An edge that is long or one-sided counts as 0: it may jump between layers that a faithful map separates.
    """
    near, lengths, drawn = source.neighbors, source.lengths, target.lengths_of(source.neighbors)
    before, after = (source.usual(np.median(edges[:, :CLOSE], axis=1)) for edges in (lengths, drawn))
    # Where the map shrinks almost to nothing, an ordinary edge would look many times too long.
    after = np.maximum(after, before * np.median(after / before) / 2)
    before = np.minimum(before[:, None], before[near]) + source.tie_tolerance[:, None]
    after = np.maximum(after[:, None], after[near]) + target.tie_tolerance[:, None]
    firm = source.mutual & (np.arange(near.shape[1]) < CLOSE)
    if source.dimension == 1:  # no short edge crosses a random gap in a curve, so long ones must count
        return firm * drawn / after / np.maximum(1, lengths / before), firm
    return (firm & (lengths <= ORDINARY * before)) * drawn / after, lengths <= before


def _rips(evidence: MapEvidence) -> tuple[Array, Array]:
    """On a sheet, single edges tell: how many are ripped at each node, and which seams they cross."""
    graph, seams = evidence.data.distinct, evidence.seams
    stretch, short = stretches(graph, evidence.drawn(graph))
    stretch[graph.touching(evidence.of_strays(graph))] = 0
    if graph.dimension > 1:  # a curve's seams have too few edges for their ratio to clear them
        stretch[_between_fringes(seams)] = 0
    crossed = seams.of_edges[(stretch > PARTED) & (seams.of_edges >= 0)]
    parted = np.bincount(crossed, minlength=len(seams.pairs)) >= FEWEST_EDGES
    ripped = graph.ends(stretch > RIPPED)
    # A cut across a sheet passes about sqrt(n) rows, and stray edges touch fewer.
    long_enough = np.count_nonzero(ripped) >= (2 if graph.dimension == 1 else np.sqrt(graph.n) / 2)
    return ripped * (long_enough and (stretch[short] > PARTED).any()), parted


def _between_fringes(seams: Seams) -> Array:
    """Marks the edges across real gaps. A narrow neck has few edges too, but is as dense as its islands."""
    radius, island = seams.graph.radius, seams.island + 1
    typical = np.array(ndimage.median(radius, island, np.arange(seams.count + 1)))
    return seams.edges(seams.ratio <= REAL_GAP) & seams.graph.touching(radius > ORDINARY * typical[island])


@detector(version=2, local=True)
def folded(evidence: MapEvidence, margin: float = 1) -> Finding | Check:
    """Distant parts of X are drawn on each other."""
    graph = evidence.sheet or evidence.data.distinct
    groups: tuple[tuple[str, str], ...] = ()
    if evidence.sheet:
        strangers, fewest = _distant_on_sheet(evidence, graph), max(CLOSE, FEW * graph.n)
        kind, kept = "a distant", "neighbours in the map are a few steps apart in X"
    else:
        (strangers, groups), fewest = _overlaid_parts(evidence, margin), CLOSE
        kind, kept = "an unconnected", "no unconnected parts of X are drawn on each other"
    if np.count_nonzero(strangers >= 2) < margin * fewest:
        return graph.clear("folded", kept)
    which = ", such as {} among {}".format(*map(evidence.groups.spoken, groups[0])) if groups else ""
    return graph.finding(
        "folded",
        strangers * (strangers >= 2),
        f"{{rows}} are drawn among rows from {kind} part of X{which}.",
        "Do not read closeness there as similarity. "
        + (
            "Try one more dimension, or a method that follows neighbours, such as Isomap or UMAP."
            if evidence.is_linear
            else "Try another seed, fewer neighbours or one more dimension, and check the reducer's metric."
        ),
        groups=groups,
    )


def _distant_on_sheet(evidence: MapEvidence, graph: NeighborGraph) -> Array:
    """How many of each node's neighbours in the map are over four steps away in X."""
    drawn = evidence.drawn(graph)
    nodes, slots = np.nonzero(evidence.pulled_apart(drawn, graph)[:, :CLOSE])
    step = adjacency(graph.neighbors[:, :CLOSE])
    two_steps = (step + step.T) @ (step + step.T)
    meetings = two_steps[nodes].multiply(two_steps[drawn.neighbors[nodes, slots]]).sum(axis=1)
    return np.bincount(nodes[meetings == 0], minlength=graph.n)


def _overlaid_parts(evidence: MapEvidence, margin: float) -> tuple[Array, tuple[tuple[str, str], ...]]:
    """How many of each node's neighbours in the map are of a part overlaid with its own, and their groups.

    Off a sheet, any map overlays rows of one part. Unconnected parts can still be kept apart.
    """
    graph, parts = evidence.data.distinct, evidence.data.parts
    # Part 0 holds the strays and the nodes of no part.
    part, count = np.where(evidence.of_strays(graph), 0, parts + 1), parts.max() + 2
    beside = part[evidence.drawn(graph).neighbors[:, :CLOSE]]
    tally = np.bincount((part[:, None] * count + beside).ravel(), minlength=count**2).reshape(count, count)
    shares = tally / np.maximum(tally.sum(axis=1, keepdims=True), 1)
    mixing = shares + shares.T
    mixing[0] = mixing[:, 0] = mixing[np.diag_indices(count)] = 0
    overlaid = mixing >= margin * OVERLAID
    strangers = overlaid[part[:, None], beside].sum(axis=1)

    mixed = part * (strangers >= 2)
    name = {layer: evidence.groups.majority(graph.rows[mixed == layer]) for layer in np.unique(mixed)}
    pairs = ((name.get(first), name.get(second)) for first, second in worst_pairs(np.triu(overlaid * mixing)))
    return strangers, _distinct(pair for pair in pairs if len(_distinct(pair)) == 2)
