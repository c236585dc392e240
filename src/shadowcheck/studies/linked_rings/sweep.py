"""How each clusterer fails as the noise rises."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import plotly.express as px
from scipy.sparse.csgraph import connected_components
from sklearn.neighbors import kneighbors_graph

from shadowcheck.claims import Claim, Figure, Section, Table, across_seeds, below, corrects
from shadowcheck.geometry import linked_rings
from shadowcheck.studies.figures import TEMPLATE
from shadowcheck.studies.linked_rings.clusterers import (
    FIRST,
    METHODS,
    NEIGHBORS,
    PERFECT,
    PRINTED,
    all_labels,
    ari,
    spectral_labels,
)
from shadowcheck.studies.workers import in_workers

NOISES = np.arange(2, 31, 2) / 100
FIRST_SEEDS = [0, 1, 2]  # the article's


def sweep_sections(seeds: range) -> Iterator[Section]:
    index = pd.MultiIndex.from_product([NOISES, seeds], names=["noise", "seed"])
    # A row for each noise. `runs[name]` has a column for each seed.
    runs = pd.DataFrame(in_workers(_run, NOISES, seeds), index).unstack()
    yield _sweep(runs)
    yield _dip(runs)


def _run(noise: float, seed: int) -> dict[str, float]:
    """Four scores, DBSCAN's clusters, and the parts and cross edges of spectral clustering's own graph."""
    labels = all_labels(noise, seed)
    graph = kneighbors_graph(linked_rings(noise, rng=seed)[0], NEIGHBORS, include_self=True)
    return {
        **{method: ari(labels[method]) for method in METHODS},
        "clusters": labels["DBSCAN"].max() + 1,
        "parts": connected_components(graph)[0],
        "crossings": (graph + graph.T)[FIRST][:, ~FIRST].nnz,
    }


def _sweep(runs: pd.DataFrame) -> Section:
    # Each method's curves: a column of means for each three seeds, the article's first.
    curves = {method: runs[method].T.groupby(lambda seed: seed // 3).mean().T for method in METHODS}
    ours = pd.DataFrame({method: curves[method][0] for method in METHODS})
    in_text = [("DBSCAN", 0.14), ("DBSCAN", 0.16), ("Spectral", 0.2), ("GMM", 0.02), ("GMM", 0.3)]
    quoted = [
        PRINTED.matches(
            f"{method.lower()}-at-{noise:.2f}",
            f"{method}'s mean ARI at noise {noise:.2f}.",
            ours.loc[noise, method],
        )
        for method, noise in in_text
    ]
    late = runs["clusters"].loc[0.2:, FIRST_SEEDS]
    fewest, most = late.loc[0.3].min(), late.loc[0.3].max()
    labels = {"value": "ARI", "variable": "method"}
    plot = px.line(ours, symbol="variable", labels=labels, template=TEMPLATE)
    table = ours.map("{:.3f}".format)
    table["Edges between rings"] = runs["crossings"][FIRST_SEEDS].mean(axis=1).map("{:.1f}".format)
    table.loc[0.04, "Spectral"] = "see the dip, below"  # the solver's choice, so not for a snapshot
    rows = [[f"{noise:.2f}", *row] for noise, row in table.iterrows()]
    return Section(
        "How each method breaks",
        "Noise runs from 0.02 to 0.30, and each score is the mean of seeds 0 to 2. Further sets of three "
        "seeds test the conclusions. The article counts 0.97 as full marks, and we allow 0.95. "
        "DBSCAN's noise label counts as a cluster.",
        [
            Figure("Agreement as noise grows.", [plot]),
            Table("The sweep", ["Noise", *table], rows),
            *quoted,
            *_shapes_of_curves(curves),
            corrects(
                "one-lump",
                "From noise 0.20, DBSCAN merges everything into one lump.",
                "Its score is near 0 there, but it mostly finds several clusters, and more as noise grows.",
                [np.mean(late > 1) > 0.5, fewest > late.loc[0.2].max()],
                f"{fewest} to {most} clusters at noise 0.30",
                rule="over one cluster in most runs, and more at 0.30 than at 0.20",
            ),
        ],
    )


def _shapes_of_curves(curves: dict[str, pd.DataFrame]) -> list[Claim]:
    kmeans, gmm, spectral, dbscan = curves.values()
    ranges = pd.DataFrame({method: curve.max() - curve.min() for method, curve in curves.items()})
    earlier = spectral.loc[0.06:0.14, 1:].min() >= PERFECT
    full_marks, fall = f"ARI ≥ {PERFECT}", "over half of the whole fall within two steps"
    return [
        across_seeds(
            "spectral-perfect",
            "Spectral clustering has full marks from noise 0.06 to 0.16.",
            spectral.loc[0.06:0.16].min() >= PERFECT,
            rule=full_marks,
            note=f"Up to noise 0.14 it is true at {earlier.sum()} of the others.",
        ),
        across_seeds(
            "spectral-cliff", "Spectral clustering then falls off a cliff.", _has_cliff(spectral), rule=fall
        ),
        across_seeds(
            "dbscan-perfect",
            "DBSCAN has full marks to noise 0.14.",
            dbscan.loc[:0.14].min() >= PERFECT,
            rule=full_marks,
        ),
        across_seeds(
            "dbscan-cliff",
            "DBSCAN then falls off a cliff.",
            _has_cliff(dbscan),
            rule=fall,
            note=f"At the article's seeds it rebounds to {dbscan.loc[0.18, 0]:.2f} at noise 0.18.",
        ),
        across_seeds(
            "dbscan-zero",
            "From noise 0.20 DBSCAN scores about 0.",
            (dbscan < kmeans).loc[0.2:].all(),
            rule="under k-means, which the article calls the floor",
        ),
        across_seeds(
            "gmm-gradual",
            "GMM falls at every step, with no cliff.",
            (gmm.diff().max() < 0) & ~_has_cliff(gmm),
            rule=f"never {fall}",
        ),
        across_seeds(
            "kmeans-flat",
            "k-means moves least of the four, and always stays under GMM.",
            (ranges.idxmin(axis=1) == "k-means") & (kmeans < gmm).all(),
        ),
    ]


def _has_cliff(curves: pd.DataFrame) -> pd.Series:
    past_dip = curves.loc[0.06:]
    return past_dip.diff(-2).max() > (past_dip.max() - past_dip.min()) / 2


def _dip(runs: pd.DataFrame) -> Section:
    starts = np.reshape(in_workers(_from_start, range(20), FIRST_SEEDS), (20, -1))
    failing = (starts < PERFECT).any(axis=0)
    parts, crossings = (runs[name].loc[0.04, FIRST_SEEDS] for name in ("parts", "crossings"))
    low_noise = runs["parts"].loc[:0.1].to_numpy() > 2
    return Section(
        "Spectral clustering's dip at low noise",
        "A graph in three parts has eigenvalue 0 three times, so the two eigenvectors that spectral "
        "clustering keeps are the solver's choice. We repeat the fit from 20 starts.",
        [
            PRINTED.matches(
                "dip",
                "Spectral's mean ARI at noise 0.04, from the worst of those starts.",
                starts.mean(axis=1).min(),
            ).varying("consistent"),
            PRINTED.matches("dip-seeds", "Seeds, of three, at which it can fail there.", failing.sum()),
            corrects(
                "dip-cause",
                "The dip comes from edges that join the rings by mistake.",
                "No edge joins them. As the article also suggests, one ring's graph is in pieces.",
                [failing == (parts > 2), crossings == 0, failing.any()],
                f"{parts.max()} parts",
                rule="it fails at just those seeds whose graph has over two parts",
            ),
            below(
                "dip-rare",
                "Such a break is rare at noise up to 0.10.",
                low_noise.mean(),
                1 / 15,
                reason="the article met one in its 15 graphs",
                unit="%",
                note=f"It is in {low_noise.sum()} of {low_noise.size} graphs.",
            ),
        ],
    )


def _from_start(start: int, seed: int) -> float:
    return ari(spectral_labels(linked_rings(0.04, rng=seed)[0], start))
