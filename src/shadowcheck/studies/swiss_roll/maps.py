"""Three methods on three rolls: their scores, their shapes and their audits."""

from dataclasses import replace
from itertools import product

import numpy as np
from numpy.polynomial import Polynomial
from numpy.typing import NDArray
from scipy.sparse.csgraph import connected_components
from sklearn.neighbors import kneighbors_graph

from shadowcheck.claims import (
    Claim,
    Figure,
    Section,
    Table,
    above,
    across_seeds,
    at_least,
    below,
    corrects,
    equals,
    holds,
    matches,
    read_figure,
    read_table,
)
from shadowcheck.geometry import swiss_roll
from shadowcheck.linear import pca
from shadowcheck.studies.swiss_roll.trials import (
    LEAST,
    NEIGHBORS,
    PRINTED,
    RADII,
    STEADY,
    Trial,
    Trials,
    samples,
)

METHODS = ("Isomap", "LLE", "t-SNE")
CAPTION = "Score by size of the hole"
CELLS = read_table(PRINTED.file, CAPTION)
SCORES = CELLS.map(lambda cell: read_figure(cell).value)


def the_roll() -> Section:
    """The data."""
    length, width = np.ptp(swiss_roll().sheet, axis=0)
    whole, _, roll = samples(0).values()
    beside = roll.sheet[np.abs(roll.sheet[:, 0] - roll.centre[0]) < 2, 1] > roll.centre[1]
    return Section(
        "The roll",
        "Each sample has 1,500 points from a pool of 6,000, outside a hole of radius 0, 4 or 8. A map's "
        "score is the correlation of its better axis with the winding angle, which the colours show.",
        [
            Figure(
                "The roll with a hole of radius 8, and the sheet it was wound from.",
                [Trial(roll, roll.points).plot("Rolled"), Trial(roll, roll.sheet).plot("True sheet")],
                2,
            ),
            PRINTED.matches("length", "The sheet's length", length),
            PRINTED.matches("width", "The sheet's width", width),
            above(
                "passages",
                "The large hole leaves a narrow passage on each side (the emptier is shown).",
                [beside.sum(), (~beside).sum()],
                0,
                unit="points",
            ),
            below(
                "pca-cannot",
                "PCA cannot unroll it.",
                Trial(whole, pca(whole.points, 2).scores).score,
                SCORES.min(axis=None),
                reason="the worst score that the article prints",
            ),
        ],
    )


def fitted(seeds: range, thorough: bool) -> Trials:
    """Every map that the claims need if their conclusions hold."""
    settling = seeds if thorough else seeds[: 1 + len(seeds) // 2]
    controls = seeds if thorough else [0]
    trials = Trials()
    trials.fit(
        audited=[
            *product(METHODS, RADII, [0]),
            *product(["Isomap"], [4, 8], settling),
            *product(["LLE"], [4], controls),
            *[("shut", 4, 0), ("shut", 8, 0), ("sheet", 8, 0)],
        ],
        # The slow t-SNE fits go first, so that the workers finish together.
        others=[
            *product(["t-SNE"], RADII, [0]),
            *product(["t-SNE"], [8], settling),
            *product(["t-SNE"], [0], controls),
            *product(["Isomap", "LLE"], RADII, seeds),
        ],
    )
    return trials


def scores(trials: Trials, seeds: range) -> Section:
    """The article's table."""
    ours = [[trials[method, radius, 0].score for radius in RADII] for method in METHODS]
    table = PRINTED.compared("score", CAPTION, ours)
    unharmed = [
        across_seeds(
            f"{method.lower()}-unharmed",
            f"{method}'s score is unharmed whatever the hole.",
            [min(trials[method, radius, seed].score for radius in RADII) >= STEADY[0] for seed in seeds],
            rule=f"≥ {LEAST.text}, the least that the article calls so",
        )
        for method in ("Isomap", "LLE")
    ]
    return Section(
        "The scores",
        "Isomap and LLE use 10 neighbours, and t-SNE perplexity 30. t-SNE magnifies rounding error, so its "
        "last digits cannot be repeated. Its figures are there to show a drop with the large hole, and each "
        "must be met to within half of that drop.",
        [table.revised(*map(_within_half_the_drop, table.claims[-len(RADII) :])), *unharmed],
    )


def _within_half_the_drop(cell: Claim) -> Claim:
    half = round(np.ptp(SCORES.loc["t-SNE"]) / 2, 4)
    claim = matches(cell.id, cell.statement, cell.printed, float(cell.computed), tolerance=half)
    claim = replace(claim, tolerance=f"{claim.tolerance} (half the drop)", where=cell.where)
    return claim.varying("consistent")


def shapes(trials: Trials, seeds: range, thorough: bool) -> Section:
    """What the article sees in the pictures. A thorough run tries every seed, also for the controls."""
    others = None if thorough else len(seeds) - 1
    controls = seeds if thorough else [0]

    def is_open(method: str, radius: int, seed: int) -> bool:
        return trials[method, radius, seed].checks["hole_lost"] == "clear"

    def is_split(radius: int, seed: int) -> bool:
        trial = trials["t-SNE", radius, seed]
        return _parts(trial.embedding) > _parts(trial.roll.points)

    def is_bent(radius: int, seed: int) -> bool:
        return _bend(trials["LLE", radius, seed]) > 0.5

    plots = []
    for method, radius in product(METHODS, RADII):
        trial = trials[method, radius, 0]
        plots.append(trial.plot(f"{method}, radius {radius}: {trial.score:.3f}"))
    return Section(
        "The maps",
        "Holes are judged by shadowcheck's audit. Further seeds are fitted only until they could "
        "no longer change a verdict.",
        [
            Figure(
                "Nine maps with their scores. Isomap's and LLE's scores agree; their maps do not.",
                plots,
                place="key",
            ),
            across_seeds(
                "isomap-keeps-hole",
                "Isomap keeps both holes open.",
                (is_open("Isomap", 4, seed) and is_open("Isomap", 8, seed) for seed in seeds),
                others=others,
                rule="hole_lost is clear",
            ),
            across_seeds(
                "lle-bends",
                "LLE bends the sheet with the small hole into a boomerang.",
                [is_bent(4, seed) for seed in seeds],
                rule="a parabola along the sheet explains over half of the second axis",
                note=f"With no hole it bends at {_share([is_bent(0, seed) for seed in seeds])}.",
            ),
            corrects(
                "lle-loses-hole",
                "LLE makes the small hole disappear.",
                "The hole is still open. It is drawn out into a slit, which is easy to miss.",
                [is_open("LLE", 4, 0), "hole_lost" in trials["shut", 4, 0].found],
                f"open at {_share([is_open('LLE', 4, seed) for seed in controls])} tried",
                rule="hole_lost is clear, and is found once that hole is pulled shut",
            ),
            across_seeds(
                "t-sne-tears",
                "t-SNE tears the sheet with the large hole into separate pieces.",
                (is_split(8, seed) for seed in seeds),
                others=others,
                rule="the 10-neighbour graph has more parts in the map than on the roll",
                note=f"With no hole it does so at {_share([is_split(0, seed) for seed in controls])} tried.",
            ).varying("reproduced", "fragile"),
        ],
    )


def audited(trials: Trials) -> Section:
    """The audit tells apart maps that the score does not."""
    found = {method: [trials[method, radius, 0].found for radius in RADII] for method in METHODS}
    truth, shut = trials["sheet", 8, 0], trials["shut", 8, 0]

    def count(method: str, *codes: str) -> int:
        return sum(any(code in findings for code in codes) for findings in found[method])

    rows = [[method, *(", ".join(codes) or "none" for codes in found[method])] for method in METHODS]
    return Section(
        "What an audit says",
        "The audit is given only the rolled points and a map, never the true sheet.",
        [
            equals(
                "audit-torn",
                "The audit reports t-SNE's maps as torn.",
                count("t-SNE", "torn"),
                3,
                unit="maps",
            ),
            equals(
                "audit-squashed", "It reports LLE's as squashed.", count("LLE", "squashed"), 3, unit="maps"
            ),
            equals(
                "audit-isomap",
                "It reports Isomap's as neither.",
                count("Isomap", "torn", "squashed"),
                0,
                unit="maps",
            ),
            holds(
                "audit-sheet",
                "It finds nothing wrong with the shape of the true sheet.",
                not truth.found,
                ", ".join(truth.found) or "nothing",
                rule="no tear, squash, fold, or lost or invented hole",
            ),
            holds(
                "audit-closed",
                "It reports a lost hole when the sheet's hole is pulled shut, though the score is unharmed.",
                ["hole_lost" in shut.found, at_least("score", "score", shut.score, STEADY[0])],
                shut.score,
                rule="hole_lost is found",
            ),
            matches(
                "perfect-score",
                "The true sheet scores no more than Isomap, since length along it is not linear in the "
                "angle.",
                CELLS.loc["Isomap", "Radius 0"],
                trials["sheet", 0, 0].score,
            ),
            Table("What it finds in the nine maps", ["Method", *SCORES.columns], rows, varying=True),
        ],
        beyond=True,
    )


def _bend(trial: Trial) -> float:
    """The share of the second axis's variance that a parabola along the sheet explains."""
    along, across = trial.roll.sheet[:, 0], trial.embedding[:, 1]
    return float(Polynomial.fit(along, across, 2)(along).var() / across.var())


def _parts(positions: NDArray) -> int:
    return connected_components(kneighbors_graph(positions, NEIGHBORS), directed=False)[0]


def _share(outcomes: list[bool]) -> str:
    noun = "seeds" if len(outcomes) > 1 else "seed"
    return f"{sum(outcomes)} of {len(outcomes)} {noun}"
