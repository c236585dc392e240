"""The tesseract's 16 vertices in two dimensions, by PCA, MDS, Isomap and t-SNE."""

import warnings

import numpy as np
from scipy.spatial.distance import pdist
from scipy.stats import spearmanr
from sklearn.manifold import Isomap

from shadowcheck import geometry
from shadowcheck.auditing import audit
from shadowcheck.measures import measure
from shadowcheck.studies.claims import (
    Claim,
    across_seeds,
    corrects,
    equals,
    holds,
    matches,
    read_figure,
    within,
)
from shadowcheck.studies.figures import Figure, Histogram, Line, Mark, Panel
from shadowcheck.studies.fitting import mds, solved_pca, tsne
from shadowcheck.studies.study import Item, Section, Table, spread
from shadowcheck.studies.tesseract.shadows import COLUMNS, HEXAGON, VERTICES, drawing, stress
from shadowcheck.validation import Array

MEASURES = {**COLUMNS, "inversion_rate": "Inversion rate"}
# The article's PCA picture. Which plane a solver returns differs between machines, so it is fixed here.
HEXAGONAL = VERTICES[:, 1:] @ HEXAGON
SOLVERS = ("full", "covariance_eigh", "arpack", "randomized")


def four_maps() -> Section:
    """The article's table of four methods."""
    rng = np.random.default_rng(0)
    orders = [np.arange(16), *(rng.permutation(16) for _ in range(2000))]
    isomaps = spread(_isomap, zip(orders))
    tsnes = [tsne(VERTICES, 5, init="random", seed=seed) for seed in range(21)]
    maps = {"PCA": HEXAGONAL, "MDS": mds(VERTICES, 8), "Isomap": isomaps[0], "t-SNE": tsnes[0]}
    stresses = {name: stress(picture) for name, picture in maps.items()}
    best = min(stresses, key=stresses.__getitem__)
    pca, rounding = _pca_row()
    rows = [
        pca,
        _row("MDS", "0.300 0.587 21.8%", [maps["MDS"]]),
        _row("Isomap", "0.362 0.505 27.2%", isomaps),
        _row("t-SNE", "0.320 0.526 24.5%", tsnes),
    ]
    items: list[Item] = [
        Figure(
            "Sixteen vertices in each picture; PCA's has them in seven places.",
            [drawing(*pair) for pair in maps.items()],
            4,
        ),
        Table("Distances kept by each method", ["Method", *MEASURES.values()], rows),
        holds("mds-best", "MDS has the least stress of the four.", best == "MDS", best),
        rounding,
    ]
    text = (
        "The inversion rate is how often the farther of two pairs is drawn as the nearer; a tie counts half. "
        "PCA's plane is x = 0, y + z + w = 0, which gives the article's picture. MDS takes the best of 8 "
        "starts. Isomap (4 neighbours) meets tied eigenvalues, so it is repeated over 2,000 row orders, "
        "and t-SNE (perplexity 5) over 20 further random starts."
    )
    return Section("Four maps in two dimensions", text, items)


def _isomap(order: Array) -> Array:
    return Isomap(n_neighbors=4, eigen_solver="dense").fit_transform(VERTICES[order])[np.argsort(order)]


def _scores(picture: Array) -> list[float]:
    scores = measure(VERTICES, picture, list(MEASURES))
    return [scores[name] for name in MEASURES]


def _row(method: str, printed: str, pictures: list[Array]) -> list[Claim | str]:
    """One method's claims, from its first picture and any repeats."""
    columns = np.transpose([_scores(picture) for picture in pictures])
    cells: list[Claim | str] = [method]
    for (name, title), figure, (ours, *draws) in zip(MEASURES.items(), printed.split(), columns, strict=True):
        claim = f"{method.lower()}-{name.replace('_', '-')}", f"{title} of {method}", figure, ours
        cells.append(within(*claim, draws) if draws else matches(*claim))
    return cells


def _pca_row() -> tuple[list[Claim | str], Table]:
    """PCA's two rank figures come from rounding: the same picture plus 1e-16 of noise gives others."""
    noisy = HEXAGONAL + np.random.default_rng(0).normal(scale=1e-16, size=(200, *HEXAGONAL.shape))
    blind = np.transpose([_scores_blind_to_ties(picture) for picture in noisy])
    exact, *others = np.array([_scores(picture) for picture in [HEXAGONAL, *noisy]])
    cells: list[Claim | str] = ["PCA", matches("pca-stress", "Stress of PCA", "0.371", exact[0])]
    ranges = []
    for column, (name, printed) in enumerate({"spearman": "0.436", "inversion_rate": "27.4%"}.items(), 1):
        (published, half_unit), ours, draws = read_figure(printed), exact[column], blind[column - 1]
        evidence = [
            abs(ours - published) > half_unit,
            draws.min() < published < draws.max(),
            np.allclose(others, exact, atol=1e-12),
        ]
        statement = f"{MEASURES[name]} of the tesseract's PCA: {printed}."
        correction = (
            "Many distances in that picture are equal, and rounding error put them in an arbitrary order. "
            "We treat them as ties."
        )
        cells.append(
            corrects(f"pca-{name.replace('_', '-')}", statement, correction, evidence, ours, printed=printed)
        )
        ranges.append([MEASURES[name], draws.min(), draws.max(), ours])
    caption = "PCA's picture with noise of 1e-16, 200 times"
    return cells, Table(
        caption,
        ["Measure", "Lowest, ties ignored", "Highest, ties ignored", "Ties respected"],
        ranges,
        varying=True,
    )


def _scores_blind_to_ties(picture: Array) -> tuple[float, float]:
    """Spearman and inversion rate as the usual tools give them, taking each rounded distance at its word."""
    true, drawn = pdist(VERTICES), pdist(picture)
    farther = true[:, None] > true
    return spearmanr(true, drawn).statistic, (1 - np.sign(drawn[:, None] - drawn)[farther].mean()) / 2


def tied_axes(repeats: int) -> Section:
    """Why PCA fails here, and how it compares with random planes."""
    eigenvalues = np.linalg.eigvalsh(np.cov(VERTICES.T))
    overlaps, ours = geometry.coincident_pairs(HEXAGONAL), stress(HEXAGONAL)
    planes = np.array([_random_stresses(VERTICES, seed) for seed in range(repeats + 1)])
    with warnings.catch_warnings(record=True) as warned:
        warnings.simplefilter("always")
        solved = {solver: solved_pca(VERTICES, solver) for solver in SOLVERS}
    box = VERTICES * [4, 3, 2, 1]
    lead = measure(box, solved_pca(box), ["stress"])["stress"] < _random_stresses(box, 0)
    marks: list[Mark] = [
        Histogram(planes[0], "random planes"),
        Line([[ours, 0], [ours, 40]], "PCA", dashed=True),
    ]
    items: list[Item] = [
        matches("pca-points", "Distinct points in PCA's picture", "7", 16 - len(set(overlaps[:, 1]))),
        matches("pca-pairs", "Pairs of vertices that coincide in it", "12", len(overlaps)),
        matches("eigenvalue", "The largest covariance eigenvalue", "1.0667", eigenvalues.max()),
        equals("eigenvalues-tie", "All four eigenvalues are the same, 16/15.", eigenvalues, 16 / 15),
        equals(
            "pca-plane",
            "So that plane is as good a PCA as any: it keeps the most variance possible.",
            HEXAGONAL.var(axis=0, ddof=1).sum(),
            eigenvalues[-2:].sum(),
        ),
        holds(
            "pca-silent",
            "PCA gives no warning that its axes are arbitrary.",
            not warned,
            f"{len(warned)} warnings",
        ),
        matches("planes-least", "Least stress of 200 random planes", "0.312", planes[0].min()),
        matches("planes-greatest", "Their greatest stress", "0.368", planes[0].max()),
        matches("planes-mean", "Their mean stress", "0.334", planes[0].mean()),
        across_seeds(
            "planes-win", "All 200 random planes have less stress than PCA's.", planes.max(axis=1) < ours
        ),
        holds(
            "pca-ordinary",
            "Where variances differ (a 4 x 3 x 2 x 1 box), PCA beats most random planes.",
            lead.mean() > 0.5,
            f"{lead.sum()} of 200",
        ),
        Figure("The stress of 200 random planes, and of PCA's.", [Panel("", marks, "stress", "planes")], 1),
        Table(
            "What each of scikit-learn's PCA solvers returns on this machine",
            ["Solver", "Stress", "Coincident pairs"],
            [
                [solver, stress(picture), len(geometry.coincident_pairs(picture))]
                for solver, picture in solved.items()
            ],
            varying=True,
        ),
    ]
    text = (
        "The tesseract varies equally in every direction, so every plane is a correct answer for PCA, and "
        "rounding picks one."
    )
    return Section("PCA against random planes", text, items)


def _random_stresses(points: Array, seed: int) -> Array:
    rng = np.random.default_rng(seed)
    planes = (geometry.random_projection(points, rng=rng) for _ in range(200))
    return np.array([measure(points, plane, ["stress"])["stress"] for plane in planes])


def audited() -> Section:
    """The audit sees what PCA does not report."""

    def codes(picture: Array) -> list[str]:
        return sorted(finding.code for finding in audit(VERTICES, picture).findings)

    found, turned = codes(HEXAGONAL), codes(VERTICES @ geometry.random_rotation(4))
    flagged = ["arbitrary_axes" in codes(solved_pca(VERTICES, solver)) for solver in SOLVERS]
    items: list[Item] = [
        holds(
            "audit-pca",
            "The audit reports collapsed points and arbitrary axes in the article's PCA.",
            {"collapsed", "arbitrary_axes"} <= set(found),
            ", ".join(found),
        ),
        holds(
            "audit-solvers",
            "It reports arbitrary axes whichever solver ran.",
            flagged,
            f"{sum(flagged)} of {len(flagged)}",
        ),
        holds(
            "audit-control",
            "It reports nothing for a rotated copy of the tesseract.",
            not turned,
            ", ".join(turned) or "no findings",
        ),
    ]
    return Section(
        "What an audit says",
        "shadowcheck's audit is given only the vertices and the picture.",
        items,
        beyond=True,
    )
