"""Three methods on three rolls: their scores, their shapes and their audits."""

from dataclasses import replace
from itertools import product

import numpy as np
from numpy.polynomial import Polynomial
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
)
from shadowcheck.geometry import Roll, swiss_roll
from shadowcheck.linear import pca
from shadowcheck.studies.figures import Plotly, drawing, points
from shadowcheck.studies.swiss_roll.trials import METHODS, PRINTED, RADII, Trial, Trials, samples, shape_of
from shadowcheck.studies.workers import in_workers
from shadowcheck.validation import Array

CAPTION = "Score by size of the hole"
SCORES = PRINTED.table(CAPTION).map(lambda cell: read_figure(cell).value)
# The scores that the article still calls unharmed, at its printed precision.
LEAST, GREATEST = (read_figure(PRINTED.figure(f"sweep-{end}")) for end in ("least", "greatest"))
STEADY = LEAST.value - LEAST.half_unit, GREATEST.value + GREATEST.half_unit


def coloured(title: str, roll: Roll, positions: Array) -> Plotly:
    """A roll's points, coloured by winding angle."""
    return drawing(title, [points(positions, colour=roll.angle)])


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
                [coloured("Rolled", roll, roll.points), coloured("True sheet", roll, roll.sheet)],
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


def scores(trials: Trials) -> Section:
    """The article's table."""
    # The slow t-SNE fits go first, so that the workers finish together.
    tears = product(["t-SNE"], [0, 8] if trials.thorough else [8], trials.first_seeds)
    trials.fit([*product(["t-SNE"], RADII, [0]), *tears, *product(METHODS[:2], RADII, trials.seeds)])
    ours = [[trials[method, radius, 0].score for radius in RADII] for method in METHODS]
    table = PRINTED.compared("score", CAPTION, ours)
    unharmed = [
        across_seeds(
            f"{method.lower()}-unharmed",
            f"{method}'s score is unharmed whatever the hole.",
            [
                min(trials[method, radius, seed].score for radius in RADII) >= STEADY[0]
                for seed in trials.seeds
            ],
            rule=f"≥ {LEAST.text}, the least that the article calls so",
        )
        for method in METHODS[:2]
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
    return replace(claim, tolerance=f"{claim.tolerance} (half the drop)", where=cell.where).varying(
        "consistent"
    )


def shapes(trials: Trials) -> Section:
    """What the article sees in the pictures."""
    first = trials.first_seeds
    controls = trials.seeds if trials.thorough else range(1)
    watched = [("Isomap", 4, first), ("Isomap", 8, first), ("LLE", 4, controls)]
    others = [(method, radius, seed) for method, radius, seeds in watched for seed in seeds]
    trials.examine([*product(METHODS, RADII, [0]), *others])

    def is_open(method: str, radius: int, seed: int) -> bool:
        return "hole_lost" in trials.shape((method, radius, seed)).clear

    def is_split(radius: int, seed: int) -> bool:
        trial = trials["t-SNE", radius, seed]
        return _parts(trial.map) > _parts(trial.roll.points)

    def is_bent(radius: int, seed: int) -> bool:
        return _bend(trials["LLE", radius, seed]) > 0.5

    plots = [
        coloured(f"{method}, radius {radius}: {trial.score:.3f}", trial.roll, trial.map)
        for method, radius in product(METHODS, RADII)
        for trial in [trials[method, radius, 0]]
    ]
    (control,) = in_workers(shape_of, [(_closed_hole(4),)])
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
            trials.judge(
                "isomap-keeps-hole",
                "Isomap keeps both holes open.",
                lambda seed: is_open("Isomap", 4, seed) and is_open("Isomap", 8, seed),
                "hole_lost is clear",
            ),
            across_seeds(
                "lle-bends",
                "LLE bends the sheet with the small hole into a boomerang.",
                [is_bent(4, seed) for seed in trials.seeds],
                rule="a parabola along the sheet explains over half of the second axis",
                note=f"With no hole it bends at {_share([is_bent(0, seed) for seed in trials.seeds])}.",
            ),
            corrects(
                "lle-loses-hole",
                "LLE makes the small hole disappear.",
                "The hole is still open. It is drawn out into a slit, which is easy to miss.",
                [is_open("LLE", 4, 0), "hole_lost" in control.found],
                f"open at {_share([is_open('LLE', 4, seed) for seed in controls])} tried",
                rule="hole_lost is clear, and is found once that hole is pulled shut",
            ),
            trials.judge(
                "t-sne-tears",
                "t-SNE tears the sheet with the large hole into separate pieces.",
                lambda seed: is_split(8, seed),
                "the 10-neighbour graph has more parts in the map than on the roll",
                f"With no hole it does so at {_share([is_split(0, seed) for seed in controls])} tried.",
            ).varying("reproduced", "fragile"),
        ],
    )


def audited(trials: Trials) -> Section:
    """The audit tells apart maps that the score does not."""
    found = {method: [trials.shape((method, radius, 0)).found for radius in RADII] for method in METHODS}
    whole, _, roll = samples(0).values()
    closed = _closed_hole(8)
    truth, shut = in_workers(shape_of, [(Trial(roll, roll.sheet),), (closed,)])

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
                ["hole_lost" in shut.found, at_least("score", "score", closed.score, STEADY[0])],
                closed.score,
                rule="hole_lost is found",
            ),
            matches(
                "perfect-score",
                "The true sheet scores no more than Isomap, since length along it is not linear in the "
                "angle.",
                PRINTED.table(CAPTION).loc["Isomap", "Radius 0"],
                Trial(whole, whole.sheet).score,
            ),
            Table("What it finds in the nine maps", ["Method", *SCORES.columns], rows, varying=True),
        ],
        beyond=True,
    )


def _closed_hole(radius: int) -> Trial:
    """A control: the true sheet, with every point moved towards the centre until the hole is gone."""
    roll = samples(0)[radius]
    offsets = roll.sheet - roll.centre
    return Trial(roll, offsets * np.sqrt(1 - radius**2 / (offsets**2).sum(axis=1, keepdims=True)))


def _bend(trial: Trial) -> float:
    """The share of the second axis's variance that a parabola along the sheet explains."""
    along, across = trial.roll.sheet[:, 0], trial.map[:, 1]
    return float(Polynomial.fit(along, across, 2)(along).var() / across.var())


def _parts(positions: Array) -> int:
    return connected_components(kneighbors_graph(positions, 10), directed=False)[0]


def _share(outcomes: list[bool]) -> str:
    noun = "seeds" if len(outcomes) > 1 else "seed"
    return f"{sum(outcomes)} of {len(outcomes)} {noun}"
