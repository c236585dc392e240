"""How each clusterer fails as the noise rises."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse.csgraph import connected_components
from sklearn.neighbors import kneighbors_graph

from shadowcheck.claims import Claim, Figure, Section, Table, across_seeds, below, corrects
from shadowcheck.geometry import linked_rings
from shadowcheck.studies import figures
from shadowcheck.studies.linked_rings.clusterers import (
    DENSITY,
    FIRST,
    GMM,
    KMEANS,
    METHODS,
    NEIGHBORS,
    PERFECT,
    PRINTED,
    SPECTRAL,
    all_labels,
    ari,
    spectral_labels,
)
from shadowcheck.studies.workers import in_workers
from shadowcheck.validation import Array

NOISES = np.arange(2, 31, 2) / 100
AT = {noise: step for step, noise in enumerate(NOISES.tolist())}


def sweep_sections(seeds: range) -> Iterator[Section]:
    runs = np.array(in_workers(_run, [(noise, seed) for seed in seeds for noise in NOISES]))
    scores, counts = np.split(runs.reshape(len(seeds), len(NOISES), -1), [len(METHODS)], axis=2)
    clusters, parts, crossings = np.moveaxis(counts, 2, 0)
    yield _sweep(scores, clusters, crossings)
    yield _dip(parts, crossings)


def _run(noise: float, seed: int) -> list[float]:
    """Four scores, DBSCAN's clusters, and the parts and cross edges of spectral clustering's own graph."""
    labels = all_labels(noise, seed)
    graph = kneighbors_graph(linked_rings(noise, rng=seed)[0], NEIGHBORS, include_self=True)
    crossings = (graph + graph.T)[FIRST][:, ~FIRST].nnz
    return [*map(ari, labels), labels[DENSITY].max() + 1, connected_components(graph)[0], crossings]


def _sweep(scores: Array, clusters: Array, crossings: Array) -> Section:
    curves = scores.reshape(-1, 3, *scores.shape[1:]).mean(axis=1)  # one set for each three seeds
    quoted = [
        PRINTED.matches(
            f"{METHODS[method].lower()}-at-{noise:.2f}",
            f"{METHODS[method]}'s mean ARI at noise {noise:.2f}.",
            curves[0, AT[noise], method],
        )
        for method, noise in [(DENSITY, 0.14), (DENSITY, 0.16), (SPECTRAL, 0.2), (GMM, 0.02), (GMM, 0.3)]
    ]
    late = clusters[:3, AT[0.2] :]
    lines = figures.curves(NOISES, dict(zip(METHODS, curves[0].T, strict=True)))
    table = [
        [f"{noise:.2f}", *(f"{score:.3f}" for score in row), f"{edges:.1f}"]
        for noise, row, edges in zip(NOISES, curves[0], crossings[:3].mean(axis=0), strict=True)
    ]
    table[AT[0.04]][1 + SPECTRAL] = "see the dip, below"  # the solver's choice, so not for a snapshot
    return Section(
        "How each method breaks",
        "Noise runs from 0.02 to 0.30, and each score is the mean of seeds 0 to 2. Further sets of three "
        "seeds test the conclusions. The article counts 0.97 as full marks, and we allow 0.95. "
        "DBSCAN's noise label counts as a cluster.",
        [
            Figure("Agreement as noise grows.", [figures.chart("", lines, "noise", "ARI")], 1),
            Table("The sweep", ["Noise", *METHODS, "Edges between rings"], table),
            *quoted,
            *_shapes_of_curves(curves),
            corrects(
                "one-lump",
                "From noise 0.20, DBSCAN merges everything into one lump.",
                "Its score is near 0 there, but it mostly finds several clusters, and more as noise grows.",
                [np.mean(late > 1) > 0.5, late[:, -1].min() > late[:, 0].max()],
                f"{late[:, -1].min():.0f} to {late[:, -1].max():.0f} clusters at noise 0.30",
                rule="over one cluster in most runs, and more at 0.30 than at 0.20",
            ),
        ],
    )


def _shapes_of_curves(curves: Array) -> list[Claim]:
    kmeans, gmm, spectral, dbscan = np.moveaxis(curves, 2, 0)
    past_dip = curves[:, AT[0.06] :]
    cliff = (past_dip[:, :-2] - past_dip[:, 2:]).max(axis=1) > np.ptp(past_dip, axis=1) / 2
    full_marks, fall = f"ARI ≥ {PERFECT}", "over half of the whole fall within two steps"
    conclusions = {
        "spectral-perfect": (
            "Spectral clustering has full marks from noise 0.06 to 0.16.",
            spectral[:, AT[0.06] : AT[0.18]].min(axis=1) >= PERFECT,
            full_marks,
        ),
        "spectral-cliff": ("Spectral clustering then falls off a cliff.", cliff[:, SPECTRAL], fall),
        "dbscan-perfect": (
            "DBSCAN has full marks to noise 0.14.",
            dbscan[:, : AT[0.16]].min(axis=1) >= PERFECT,
            full_marks,
        ),
        "dbscan-cliff": ("DBSCAN then falls off a cliff.", cliff[:, DENSITY], fall),
        "dbscan-zero": (
            "From noise 0.20 DBSCAN scores about 0.",
            (dbscan < kmeans)[:, AT[0.2] :].all(axis=1),
            "under k-means, which the article calls the floor",
        ),
        "gmm-gradual": (
            "GMM falls at every step, with no cliff.",
            (np.diff(gmm) < 0).all(axis=1) & ~cliff[:, GMM],
            f"never {fall}",
        ),
        "kmeans-flat": (
            "k-means moves least of the four, and always stays under GMM.",
            (np.ptp(curves, axis=1).argmin(axis=1) == KMEANS) & (kmeans < gmm).all(axis=1),
            "",
        ),
    }
    earlier = spectral[1:, AT[0.06] : AT[0.16]].min(axis=1) >= PERFECT
    notes = {
        "spectral-perfect": f"Up to noise 0.14 it is true at {earlier.sum()} of the others.",
        "dbscan-cliff": f"At the article's seeds it rebounds to {dbscan[0, AT[0.18]]:.2f} at noise 0.18.",
    }
    return [
        across_seeds(id, statement, outcomes, rule=rule, note=notes.get(id, ""))
        for id, (statement, outcomes, rule) in conclusions.items()
    ]


def _dip(parts: Array, crossings: Array) -> Section:
    starts = np.array(in_workers(_from_start, zip(range(20))))
    failing, split = (starts < PERFECT).any(axis=0), parts[:3, AT[0.04]] > 2
    low_noise = parts[:, : AT[0.12]] > 2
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
                [*(failing == split), *(crossings[:3, AT[0.04]] == 0), split.any()],
                f"{parts[:3, AT[0.04]].max():.0f} parts",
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


def _from_start(start: int) -> list[float]:
    return [ari(spectral_labels(linked_rings(0.04, rng=seed)[0], start)) for seed in range(3)]
