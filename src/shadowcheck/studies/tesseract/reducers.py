"""The tesseract's 16 vertices in two dimensions, by PCA, MDS, Isomap and t-SNE."""

import warnings
from dataclasses import replace

import numpy as np
import pandas as pd
import plotly.express as px
from numpy.typing import NDArray
from scipy.spatial.distance import pdist
from scipy.stats import spearmanr
from sklearn.decomposition import PCA
from sklearn.manifold import MDS, TSNE, Isomap

from shadowcheck import geometry, linear
from shadowcheck.claims import (
    EXACT,
    Claim,
    Figure,
    Section,
    Table,
    above,
    across_seeds,
    below,
    corrects,
    equals,
    holds,
    read_figure,
)
from shadowcheck.findings import detect
from shadowcheck.studies.figures import TEMPLATE
from shadowcheck.studies.tesseract.shadows import HEXAGON, PRINTED, VERTICES, scores, stress, wireframe
from shadowcheck.studies.workers import in_workers

MEASURES = ["stress", "spearman", "inversion_rate"]
LIMITS = {"Stress": (0, 1), "Spearman correlation": (-1, 1), "Inversion rate": (0, 1)}
# The plane of the article's PCA picture. Which one a solver returns differs between machines.
PLANE = np.vstack([[0, 0], HEXAGON])
HEXAGONAL = VERTICES @ PLANE
SOLVERS = ("full", "covariance_eigh", "arpack", "randomized")


def solved_pca(vertices: NDArray, solver: str = "full") -> NDArray:
    """The two axes that a solver picks, even where the data does not determine them."""
    return PCA(2, svd_solver=solver, random_state=0).fit_transform(vertices)


def mds(vertices: NDArray, starts: int, seed: int = 0) -> NDArray:
    """The best of several random starts. scikit-learn's rule for stopping moves between its releases."""
    stopping = {"max_iter": 500, "eps": 1e-6, "normalized_stress": False}
    return MDS(2, n_init=starts, init="random", random_state=seed, **stopping).fit_transform(vertices)


def tsne(vertices: NDArray, init: str, seed: int = 0) -> NDArray:
    return TSNE(perplexity=5, init=init, max_iter=1000, random_state=seed).fit_transform(vertices)


def _isomap(order: NDArray) -> NDArray:
    """The vertices are fitted in this order, which settles the tied eigenvalues, and then put back."""
    return Isomap(n_neighbors=4, eigen_solver="dense").fit_transform(VERTICES[order])[np.argsort(order)]


def four_maps() -> Section:
    """The article's table of four methods."""
    rng = np.random.default_rng(0)
    orders = [np.arange(16), *(rng.permutation(16) for _ in range(1000))]
    runs = {
        "PCA": [HEXAGONAL],
        "MDS": [mds(VERTICES, 8)],
        "Isomap": in_workers(_isomap, orders),
        "t-SNE": in_workers(tsne, [VERTICES], ["random"], range(21)),
    }
    maps = {method: run[0] for method, run in runs.items()}
    ours = np.array([scores(shadow, MEASURES) for shadow in maps.values()])
    draws = [
        pd.DataFrame([row], [method], list(LIMITS))
        for method in ("Isomap", "t-SNE")
        for row in in_workers(scores, runs[method][1:], [MEASURES])
    ]
    table = PRINTED.compared("map", "Distances kept by each method", ours, draws=draws, limits=LIMITS)
    pca_stress, *pca_ranks = table.claims[:3]
    is_pca = _is_an_answer_of_pca()
    by_rounding, ranges = _rank_figures(pca_ranks)
    by_chance = [cell.varying("consistent") for cell in table.claims if cell.may_be]
    others = np.delete(ours[:, 0], 1)
    return Section(
        "Four maps in two dimensions",
        "The inversion rate is how often the farther of two pairs is drawn as the nearer; a tie counts half. "
        "The article's PCA picture is the shadow on the plane x = 0, y + z + w = 0. MDS takes the best of 8 "
        "starts. Isomap (4 neighbours) meets tied eigenvalues, so it is repeated over 1,000 row orders, "
        "and t-SNE (perplexity 5) over 20 further random starts.",
        [
            Figure(
                "The same sixteen vertices by four methods. PCA's picture is the tidiest and the worst: it "
                "has them in seven places.",
                [wireframe(*pair) for pair in maps.items()],
                2,
                place="key",
            ),
            table.revised(_as_tied_answer(pca_stress, is_pca), *by_rounding, *by_chance),
            is_pca,
            above(
                "mds-best", "Each other method has more stress than MDS.", others, ours[1, 0], reason="MDS's"
            ).varying(),
            ranges,
        ],
    )


def _is_an_answer_of_pca() -> Claim:
    stretched = linear.pca(VERTICES + 1e-3 * HEXAGONAL @ PLANE.T, 2)
    gap = np.abs(stretched.axes @ stretched.axes.T - PLANE @ PLANE.T).max()
    tied = not linear.pca(VERTICES, 2).subspace_determined
    return holds(
        "pca-tied",
        "That plane is one of PCA's tied answers: the tesseract determines none, and PCA returns this one "
        "once it is stretched by a thousandth along it.",
        [tied, stretched.subspace_determined, gap <= EXACT],
        f"{'tied' if tied else 'not tied'}; stretched, {'this' if gap <= EXACT else 'another'} plane",
        rule=f"the same projector, ±{EXACT:g}",
    )


def _as_tied_answer(cell: Claim, is_pca: Claim) -> Claim:
    note = "Computed for one of PCA's tied answers. Other solvers return others."
    return replace(cell, verdict="failed" if cell.failed or is_pca.failed else "consistent", note=note)


def _rank_figures(cells: list[Claim]) -> tuple[list[Claim], Table]:
    """PCA's two rank figures come from rounding: the same picture plus 1e-16 of noise gives others."""
    noisy = HEXAGONAL + np.random.default_rng(0).normal(scale=1e-16, size=(200, *HEXAGONAL.shape))
    blind = np.transpose([_scores_blind_to_ties(shadow) for shadow in noisy])
    steady = np.transpose([scores(shadow, MEASURES[1:]) for shadow in [HEXAGONAL, *noisy]])
    exact = _scores_blind_to_ties(HEXAGONAL, decimals=9)
    claims, rows = [], []
    names = list(LIMITS)[1:]
    for name, cell, draws, repeats, truth in zip(names, cells, blind, steady, exact, strict=True):
        figure = read_figure(cell.printed)
        claim = corrects(
            cell.id,
            f"{name} of the tesseract's PCA: {cell.printed}.",
            "Many distances in that picture are equal, and rounding error put them in an arbitrary order. "
            "We treat them as ties.",
            [
                cell.failed,
                draws.min() < figure.value < draws.max(),
                np.abs(repeats - truth) <= EXACT,
            ],
            cell.computed,
            printed=cell.printed,
            rule="noise gives the printed figure, and leaves ours at that of exactly tied distances",
        )
        claims.append(replace(claim, where=cell.where))
        rows.append([name, *map(figure.alike, [draws.min(), draws.max(), truth])])
    columns = ["Measure", "Lowest, ties ignored", "Highest, ties ignored", "Ties respected"]
    return claims, Table("PCA's picture with noise of 1e-16, 200 times", columns, rows, varying=True)


def _scores_blind_to_ties(shadow: NDArray, decimals: int | None = None) -> tuple[float, float]:
    """Spearman and inversion rate as the usual tools give them, which see a tie only in equal digits."""
    true, drawn = pdist(VERTICES), pdist(shadow)
    if decimals is not None:
        drawn = drawn.round(decimals)
    farther = true[:, None] > true
    concordance = np.sign(drawn[:, None] - drawn)[farther].mean()
    return spearmanr(true, drawn).statistic, (1 - concordance) / 2


def tied_axes(repeats: int) -> Section:
    """Why PCA fails here, and how it compares with random planes."""
    eigenvalues = linear.pca(VERTICES).variances
    overlaps, ours = geometry.coincident_pairs(HEXAGONAL), stress(HEXAGONAL)
    box = VERTICES * [4, 3, 2, 1]
    box_planes = _random_stresses(box, 0)
    planes = in_workers(_random_stresses, [VERTICES], range(repeats + 1))
    solved, warned = zip(*in_workers(_solved, SOLVERS), strict=True)
    plot = px.histogram(x=planes[0], labels={"x": "stress"}, template=TEMPLATE)
    plot.add_vline(ours, line_dash="dot", annotation_text="PCA").update_yaxes(title="random planes")
    rows: list[list[float | str]] = [
        [solver, stress(shadow), len(geometry.coincident_pairs(shadow))]
        for solver, shadow in zip(SOLVERS, solved, strict=True)
    ]
    return Section(
        "PCA against random planes",
        "The tesseract varies equally in every direction, so every plane is a correct answer for PCA, and "
        "rounding picks one.",
        [
            PRINTED.matches("pca-points", "Distinct points in PCA's picture", 16 - len(set(overlaps[:, 1]))),
            PRINTED.matches("pca-pairs", "Pairs of vertices that coincide in it", len(overlaps)),
            PRINTED.matches("eigenvalue", "The largest covariance eigenvalue", eigenvalues.max()),
            equals("eigenvalues-tie", "All four eigenvalues are the same, 16/15.", eigenvalues, 16 / 15),
            equals(
                "pca-silent",
                "PCA does not warn that its axes are arbitrary.",
                sum(warned),
                0,
                unit="warnings",
            ),
            PRINTED.matches("planes-least", "Least stress of 200 random planes", planes[0].min()),
            PRINTED.matches("planes-greatest", "Their greatest stress", planes[0].max()),
            PRINTED.matches("planes-mean", "Their mean stress", planes[0].mean()),
            across_seeds(
                "planes-win",
                "All 200 random planes have less stress than PCA's.",
                np.max(planes, axis=1) < ours,
                rule=f"< {ours:.4f}",
            ),
            below(
                "pca-ordinary",
                "Where variances differ (a 4 x 3 x 2 x 1 box), PCA has less stress than most random planes.",
                stress(linear.pca(box, 2).scores, box),
                float(np.median(box_planes)),
                reason="their median",
            ),
            Figure("The stress of 200 random planes, and of PCA's.", [plot]),
            Table(
                "What each of scikit-learn's PCA solvers returned in one run",
                ["Solver", "Stress", "Coincident pairs"],
                rows,
                varying=True,
            ),
        ],
    )


def _solved(solver: str) -> tuple[NDArray, int]:
    with warnings.catch_warnings(record=True) as warned:
        warnings.simplefilter("always")
        return solved_pca(VERTICES, solver), len(warned)


def _random_stresses(points: NDArray, seed: int) -> NDArray:
    rng = np.random.default_rng(seed)
    return np.array([stress(geometry.random_projection(points, rng=rng), points) for _ in range(200)])


def audited() -> Section:
    """The audit sees what PCA does not report."""
    shadows = [HEXAGONAL, VERTICES @ geometry.random_rotation(4)]
    shadows += [solved_pca(VERTICES, solver) for solver in SOLVERS]
    found, turned, *solved = in_workers(_found, shadows)
    flagged = sum("arbitrary_axes" in codes for codes in solved)
    return Section(
        "What an audit says",
        "shadowcheck's audit is given only the vertices and the picture.",
        [
            holds(
                "audit-pca",
                "The audit reports collapsed points and arbitrary axes in the article's PCA.",
                len(found) == 2,
                ", ".join(found) or "neither",
                rule="both",
            ),
            equals(
                "audit-solvers", "It reports arbitrary axes whichever solver ran.", flagged, 4, unit="solvers"
            ),
            holds(
                "audit-control",
                "It reports neither for a rotated copy of the tesseract.",
                not turned,
                ", ".join(turned) or "neither",
                rule="neither",
            ),
        ],
        beyond=True,
    )


def _found(shadow: NDArray) -> list[str]:
    findings, _ = detect(VERTICES, shadow, ["collapsed", "arbitrary_axes"])
    return sorted(finding.code for finding in findings)
