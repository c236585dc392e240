"""The neighbour graph that Isomap and its kin start from."""

import numpy as np

from shadowcheck.geometry import graph_paths
from shadowcheck.laws.outcomes import Undecided
from shadowcheck.laws.subject import Subject
from shadowcheck.validation import Array

USUAL_NEIGHBOURS = 5


def geodesics(subject: Subject, X: Array, sources: Array) -> Array:
    """Path lengths from the `sources` to all rows in the reducer's graph. Undecided if it is in pieces."""
    count = int(subject.largest("n_neighbors")) or USUAL_NEIGHBOURS
    # Some graph methods count a point as its own neighbour.
    lengths, _ = graph_paths(X, sources, k=max(1, count - (subject.family == "graph")))
    if np.isinf(lengths).any():
        raise Undecided("The neighbour graph is in pieces, so there is no single right map.")
    return lengths


def skip_graph_in_pieces(subject: Subject, X: Array) -> None:
    """Leave the example undecided if the reducer works on a graph that X leaves in pieces."""
    if subject.family in ("graph", "isomap"):
        geodesics(subject, X, np.array([0]))
