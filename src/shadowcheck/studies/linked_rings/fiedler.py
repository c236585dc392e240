"""Spectral clustering taken apart: the neighbour graph's Laplacian and its Fiedler vector."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg
from sklearn.metrics import adjusted_rand_score
from sklearn.neighbors import kneighbors_graph

from shadowcheck.geometry.rings import graph_laplacian, linked_rings
from shadowcheck.studies.claims import EXACT, across_seeds, equals, holds, matches
from shadowcheck.studies.figures import Figure, Panel, Points
from shadowcheck.studies.linked_rings.clusterers import (
    FIRST,
    NEIGHBORS,
    PERFECT,
    QUIET,
    RINGS,
    make_kmeans,
    spectral_labels,
)
from shadowcheck.studies.study import Section, spread
from shadowcheck.validation import Array

LOUD = 0.18


@dataclass(frozen=True)
class Graph:
    """A neighbour graph's edges within and between the rings, and its Fiedler vector."""

    inner_edges: int
    cross_edges: int
    eigenvalue: float
    fiedler: Array

    @property
    def agreement(self) -> float:
        """The share of points whose ring the vector's sign gives."""
        return float(np.mean((self.fiedler > 0) == RINGS))


def _graph(noise: float, seed: int) -> Graph:
    laplacian = graph_laplacian(kneighbors_graph(linked_rings(noise, rng=seed)[0], NEIGHBORS)).toarray()
    # Adding a constant lifts the constant eigenvector away, so a double zero leaves no choice to the solver.
    values, vectors = linalg.eigh(laplacian + 1, subset_by_index=(0, 0))
    fiedler = vectors[:, 0] * np.sign(vectors[:, 0] @ RINGS)
    cross = np.count_nonzero(laplacian[FIRST][:, ~FIRST])
    return Graph(int(np.count_nonzero(np.triu(laplacian, 1)) - cross), int(cross), float(values[0]), fiedler)


def laplacian_section(seeds: range) -> Section:
    quiet, graphs = _graph(QUIET, 0), spread(_graph, [(LOUD, seed) for seed in seeds])
    loud, agreement = graphs[0], np.array([graph.agreement for graph in graphs])
    by_steps = make_kmeans().fit_predict(quiet.fiedler[:, None])
    levels = len(np.unique(loud.fiedler.round(6)))
    panels = []
    for noise, graph in [(QUIET, quiet), (LOUD, loud)]:
        values = np.column_stack([np.arange(len(RINGS)), graph.fiedler])
        by_ring = [Points(values[ring == RINGS], f"ring {ring + 1}") for ring in (0, 1)]
        panels += [
            Panel(f"Noise {noise}", [Points(linked_rings(noise)[0], colour=graph.fiedler)]),
            Panel(f"{graph.cross_edges} edges between the rings", by_ring, "point", "Fiedler value"),
        ]
    return Section(
        "The Laplacian and its Fiedler vector",
        "Each point is joined to its 10 nearest, and a one-way edge weighs a half. The Fiedler vector is the "
        "Laplacian's lowest eigenvector that is orthogonal to the constant one. When the graph is in two "
        "parts, eigenvalue 0 is double, and a solver's second vector may be any mixture of the two.",
        [
            Figure("The Fiedler vector on the rings, and point by point.", panels, columns=2),
            matches("quiet-edges", "Edges between the rings at noise 0.05.", "0", quiet.cross_edges),
            holds(
                "membership",
                "With no edge between the rings, the Fiedler vector is the membership table.",
                [abs(quiet.eigenvalue) < EXACT, np.ptp(quiet.fiedler - RINGS / np.sqrt(200)) < EXACT],
                f"its sign is right for {quiet.agreement:.1%} of the points",
            ),
            equals(
                "three-steps",
                "Graph, eigenvector and k-means in turn give spectral clustering's answer (ARI 1).",
                adjusted_rand_score(by_steps, spectral_labels(linked_rings(QUIET)[0])),
                1,
            ),
            matches("loud-edges", "Edges between the rings at noise 0.18.", "42", loud.cross_edges),
            holds(
                "inner-edges", "Thousands of edges stay inside.", loud.inner_edges >= 2000, loud.inner_edges
            ),
            matches("eigenvalue", "The second eigenvalue at noise 0.18.", "0.0337", loud.eigenvalue),
            holds("continuous", "The vector then takes hundreds of values, not two.", levels > 400, levels),
            across_seeds(
                "sign-separates",
                "At noise 0.18 the Fiedler vector's sign still separates the rings (95% of the points).",
                agreement >= PERFECT,
                note=f"It places {agreement[0]:.1%} at the article's seed; "
                f"the median over the seeds is {np.median(agreement):.1%}.",
            ),
        ],
    )
