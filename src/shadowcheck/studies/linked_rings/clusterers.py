"""The four clusterers, and how each does at the article's low noise."""

import warnings

import numpy as np
import pandas as pd
import plotly.express as px
from numpy.typing import NDArray
from sklearn.cluster import DBSCAN, KMeans, SpectralClustering
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture
from sklearn.neighbors import kneighbors_graph

from shadowcheck.claims import Claim, Figure, Section, across_seeds, at_most, corrects, equals, holds
from shadowcheck.geometry import linked_rings
from shadowcheck.studies.claims import Printed
from shadowcheck.studies.figures import SCENE, TEMPLATE
from shadowcheck.studies.workers import in_workers

PRINTED = Printed("linked-rings")
METHODS = ["k-means", "GMM", "Spectral", "DBSCAN"]
NEIGHBORS = 10
QUIET = 0.05
PERFECT = 0.95  # the article itself counts 0.97 as full marks
_, RINGS = linked_rings()
FIRST = RINGS == 0


def make_kmeans() -> KMeans:
    return KMeans(2, init="k-means++", n_init=10, random_state=0)


def _mixture() -> GaussianMixture:
    return GaussianMixture(2, covariance_type="full", init_params="kmeans", n_init=1, random_state=0)


def spectral_labels(points: NDArray, start: int = 0) -> NDArray:
    model = SpectralClustering(
        2, affinity="nearest_neighbors", n_neighbors=NEIGHBORS, eigen_solver="arpack", random_state=start
    )
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Graph is not fully connected")  # which is the point here
        return model.fit_predict(points)


def all_labels(noise: float, seed: int) -> dict[str, NDArray]:
    points, _ = linked_rings(noise, rng=seed)
    return {
        "k-means": make_kmeans().fit_predict(points),
        "GMM": _mixture().fit_predict(points),
        "Spectral": spectral_labels(points),
        "DBSCAN": DBSCAN(eps=0.25, min_samples=5).fit_predict(points),
    }


def ari(labels: NDArray) -> float:
    return adjusted_rand_score(RINGS, labels)


def contest_section(seeds: range) -> Section:
    runs = in_workers(all_labels, [QUIET], seeds)
    scores = pd.DataFrame(runs).map(ari)
    leaders = scores[["Spectral", "DBSCAN"]].min(axis=1)
    ordered = (scores["k-means"] < scores["GMM"]) & (scores["GMM"] < leaders)
    points, _ = linked_rings(QUIET)
    gap = float(np.linalg.norm(points[FIRST].mean(axis=0) - points[~FIRST].mean(axis=0)))
    own_ring = RINGS[kneighbors_graph(points, 1).indices] == RINGS
    x, y, z = points.T
    plots = []
    for method, labels in runs[0].items():
        clusters = (labels + 1).astype(str)
        plot = px.scatter_3d(x=x, y=y, z=z, color=clusters, labels={"color": "cluster"}, template=TEMPLATE)
        plots.append(plot.update_layout(title=f"{method}: ARI {ari(labels):.2f}", scene=SCENE))
    return Section(
        "Four clusterers",
        "Each ring has radius 1 and 400 points, with Gaussian noise of 0.05. The adjusted Rand index (ARI) "
        "is 1 when the clusters are the rings and 0 for a guess. The Gaussian mixture (GMM) has full "
        "covariances, spectral clustering uses 10 neighbours, and DBSCAN has eps 0.25 and min_samples 5.",
        [
            PRINTED.compared("contest", "Agreement with the rings", scores.loc[0].to_numpy()),
            Figure(
                "The clusters that each method finds. k-means cuts through both rings.", plots, 2, place="key"
            ),
            across_seeds(
                "ranking", "k-means is last, GMM third, and both connection-based methods lead.", ordered
            ),
            equals(
                "own-neighbour", "A point's nearest neighbour is on its ring.", own_ring.mean(), 1, unit="%"
            ),
            corrects(
                "centroids",
                "The two rings have almost the same centroid.",
                "The centroids are one radius apart. k-means fails because no plane separates linked rings.",
                abs(gap - 1) < 4 / np.sqrt(400),
                f"{gap:.3f} radii apart",
                rule="1 ±0.2 (four standard errors)",
            ),
            *_how_they_miss(points),
        ],
    )


def _how_they_miss(points: NDArray) -> list[Claim]:
    kmeans, mixture = make_kmeans().fit(points), _mixture().fit(points)
    first, second = kmeans.cluster_centers_
    side = (points - (first + second) / 2) @ (second - first) > 0
    larger = np.array([np.bincount(kmeans.labels_[ring == RINGS]).max() / 400 for ring in (0, 1)])
    variances, axes = np.linalg.eigh(mixture.covariances_)
    thickness, normals = np.sqrt(variances[:, 0]), np.abs(axes[:, :, 0]).argmax(axis=1)
    wrong = mixture.predict(points) != RINGS
    if wrong.mean() > 0.5:  # the clusters' numbers are arbitrary
        wrong = ~wrong
    off_axis = np.linalg.norm(points[wrong, 1:], axis=1)
    return [
        holds(
            "kmeans-plane",
            "k-means cuts space with a plane, which gives each ring to both clusters.",
            [*(side == kmeans.labels_), *(larger < 1)],
            f"the rings' larger parts are {larger[0]:.1%} and {larger[1]:.1%}",
            rule="each point on its side of the plane",
            note="The article calls the parts halves; they are nearer two to one, hence an ARI above 0.",
        ),
        holds(
            "gmm-flat",
            "GMM lays a flat Gaussian in each ring's plane, as thick as the noise.",
            [np.abs(thickness - QUIET) < 4 * QUIET / np.sqrt(800), set(normals) == {1, 2}],
            f"{thickness.min():.4f} and {thickness.max():.4f} radii thick",
            rule=f"{QUIET} ±{4 * QUIET / np.sqrt(800):.3f} (four standard errors)",
        ),
        at_most(
            "gmm-errors",
            "GMM errs only near the line where the rings' planes cross.",
            off_axis,
            4 * QUIET * np.sqrt(2),
            reason="four times the noise from each plane",
            unit="radii",
            note=f"It misplaces {len(off_axis)} points; the farthest is shown.",
        ),
    ]
