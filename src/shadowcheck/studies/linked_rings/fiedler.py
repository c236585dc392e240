"""Spectral clustering taken apart: the neighbour graph's Laplacian and its Fiedler vector."""

from dataclasses import dataclass

import numpy as np
import plotly.express as px
import plotly.graph_objects as go
from numpy.typing import NDArray
from scipy import linalg
from sklearn.metrics import adjusted_rand_score
from sklearn.neighbors import kneighbors_graph

from shadowcheck.claims import Figure, Section, above, across_seeds, equals
from shadowcheck.geometry import graph_laplacian, linked_rings
from shadowcheck.studies.figures import SCENE, TEMPLATE
from shadowcheck.studies.linked_rings.clusterers import (
    FIRST,
    NEIGHBORS,
    PERFECT,
    PRINTED,
    QUIET,
    RINGS,
    make_kmeans,
    spectral_labels,
)
from shadowcheck.studies.workers import in_workers

LOUD = 0.18


@dataclass(frozen=True)
class RingGraph:
    """A neighbour graph's edges within and between the rings, and its Fiedler vector."""

    inner_weight: float
    cross_weight: float
    cross_edges: int
    eigenvalue: float
    fiedler: NDArray

    @property
    def agreement(self) -> float:
        """The share of points whose ring the vector's sign gives."""
        return float(np.mean((self.fiedler > 0) == RINGS))


def _graph(noise: float, seed: int) -> RingGraph:
    laplacian = graph_laplacian(kneighbors_graph(linked_rings(noise, rng=seed)[0], NEIGHBORS)).toarray()
    # Adding a constant lifts the constant eigenvector away, so a double zero leaves no choice to the solver.
    values, vectors = linalg.eigh(laplacian + 1, subset_by_index=(0, 0))
    fiedler = vectors[:, 0] * np.sign(vectors[:, 0] @ RINGS)
    cross = -laplacian[FIRST][:, ~FIRST]
    inner = -np.triu(laplacian, 1).sum() - cross.sum()
    return RingGraph(inner, cross.sum(), int(np.count_nonzero(cross)), float(values[0]), fiedler)


def _plots(noise: float, graph: RingGraph) -> list[go.Figure]:
    x, y, z = linked_rings(noise)[0].T
    solid = px.scatter_3d(x=x, y=y, z=z, color=graph.fiedler, title=f"Noise {noise}", template=TEMPLATE)
    solid.update_layout(scene=SCENE, coloraxis_colorbar_title="Fiedler value")
    by_point = px.scatter(
        y=graph.fiedler,
        color=(RINGS + 1).astype(str),
        labels={"x": "point", "y": "Fiedler value", "color": "ring"},
        title=f"{graph.cross_edges} edges between the rings",
        template=TEMPLATE,
    )
    return [solid, by_point]


def laplacian_section(seeds: range) -> Section:
    quiet = _graph(QUIET, 0)
    graphs = in_workers(_graph, [LOUD], seeds)
    loud, agreement = graphs[0], np.array([graph.agreement for graph in graphs])
    by_steps = make_kmeans().fit_predict(quiet.fiedler[:, None])
    (at_once,) = in_workers(spectral_labels, [linked_rings(QUIET)[0]])
    levels = len(np.unique(loud.fiedler.round(6)))
    plots = _plots(QUIET, quiet) + _plots(LOUD, loud)
    return Section(
        "The Laplacian and its Fiedler vector",
        "Each point is joined to its 10 nearest, and a one-way edge weighs a half. The Fiedler vector is the "
        "Laplacian's lowest eigenvector that is orthogonal to the constant one. When the graph is in two "
        "parts, eigenvalue 0 is double, and a solver's second vector may be any mixture of the two.",
        [
            Figure("The Fiedler vector on the rings, and point by point.", plots, 2),
            PRINTED.matches("quiet-edges", "Edges between the rings at noise 0.05.", quiet.cross_edges),
            equals(
                "membership",
                "With no edge between the rings, the Fiedler vector is the membership table, at eigenvalue "
                "0.",
                [*quiet.fiedler, quiet.eigenvalue],
                [*(2 * RINGS - 1) / np.sqrt(len(RINGS)), 0],
            ),
            equals(
                "three-steps",
                "Graph, eigenvector and k-means in turn give spectral clustering's answer (ARI 1).",
                adjusted_rand_score(by_steps, at_once),
                1,
            ),
            PRINTED.matches("loud-edges", "Edges between the rings at noise 0.18.", loud.cross_edges),
            equals(
                "inner-edges",
                "Thousands of edges stay inside: of all the weight, only those few edges' crosses.",
                loud.inner_weight + loud.cross_weight,
                len(RINGS) * NEIGHBORS / 2,
                note=f"The edges between the rings weigh {loud.cross_weight:g}.",
            ),
            PRINTED.matches("eigenvalue", "The second eigenvalue at noise 0.18.", loud.eigenvalue),
            above(
                "continuous",
                "The vector is then no longer a table of two values.",
                levels,
                2,
                reason="one for each ring",
                unit="values",
            ),
            across_seeds(
                "sign-separates",
                "At noise 0.18 the Fiedler vector's sign still separates the rings.",
                agreement >= PERFECT,
                rule=f"≥ {PERFECT:.0%} of the points",
                note=f"It places {agreement[0]:.1%} at the article's seed; "
                f"the median over the seeds is {np.median(agreement):.1%}.",
            ),
        ],
    )
