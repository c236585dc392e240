"""Three methods on three rolls: their scores, their shapes and their audits."""

from collections import Counter
from itertools import product

import numpy as np
from numpy.polynomial import Polynomial

from shadowcheck.geometry import Roll, swiss_roll
from shadowcheck.linear import pca
from shadowcheck.studies.claims import Claim, Value, across_seeds, corrects, holds, matches, within
from shadowcheck.studies.figures import Figure, Panel, Points
from shadowcheck.studies.study import Item, Section, Table
from shadowcheck.studies.swiss_roll.trials import METHODS, RADII, Trial, Trials, examine, samples, score
from shadowcheck.validation import Array

PRINTED = {"Isomap": "0.992 0.992 0.991", "LLE": "0.991 0.988 0.992", "t-SNE": "0.874 0.876 0.814"}
# The lowest score that the article still calls unharmed, at its printed precision.
STEADY = 0.9855
# Rounding alone (row order, float32-sized noise) moved t-SNE's score at radius 8 over 0.814 to 0.830.
# The values are too skewed for a Student interval from a few such repeats.
CHAOS = 0.02


def drawing(title: str, roll: Roll, positions: Array) -> Panel:
    """A roll's points, coloured by winding angle."""
    return Panel(title, [Points(positions, colour=roll.angle)])


def the_roll() -> Section:
    """The data."""
    length, width = np.ptp(swiss_roll().sheet, axis=0)
    whole, _, roll = samples(0).values()
    beside = roll.sheet[np.abs(roll.sheet[:, 0] - roll.centre[0]) < 2, 1] > roll.centre[1]
    flat, perfect = score(pca(whole.points, 2).scores, whole.angle), score(whole.sheet, whole.angle)
    items: list[Item] = [
        Figure(
            "The roll with a hole of radius 8, and the sheet it was wound from.",
            [drawing("Rolled", roll, roll.points), drawing("True sheet", roll, roll.sheet)],
            2,
        ),
        matches("length", "The sheet's length", "89", length),
        matches("width", "The sheet's width", "21", width),
        holds(
            "passages",
            "The large hole leaves a narrow passage on each side.",
            [beside.any(), not beside.all()],
            f"{beside.sum()} and {(~beside).sum()} points",
        ),
        holds(
            "pca-cannot",
            "PCA cannot unroll it: its score is under half that of the true sheet.",
            flat < perfect / 2,
            flat,
        ),
    ]
    text = (
        "Each sample has 1,500 points from a pool of 6,000, outside a hole of radius 0, 4 or 8. A map's "
        "score is the correlation of its better axis with the winding angle, which the colours show."
    )
    return Section("The roll", text, items)


def scores(trials: Trials) -> Section:
    """The article's table."""
    ours = {
        method: np.array([[trial.score for trial in trials[method, radius]] for radius in RADII])
        for method in METHODS
    }
    rows = []
    for method, printed in PRINTED.items():
        cells: list[Claim | str] = [method]
        for radius, figure, by_seed in zip(RADII, printed.split(), ours[method], strict=True):
            claim = f"{method.lower()}-{radius}", f"Score of {method} at radius {radius}", figure, by_seed[0]
            cells.append(within(*claim, by_seed) if method == "t-SNE" else matches(*claim))
        rows.append(cells)
    gap = np.abs(ours["t-SNE"][:, 0] - np.array(PRINTED["t-SNE"].split(), dtype=float)).max()
    statement = f"At the article's seed, t-SNE's three scores are within {CHAOS} of those printed."
    items: list[Item] = [
        Table("Score by size of the hole", ["Method", *(f"Radius {radius}" for radius in RADII)], rows),
        holds("t-sne-near", statement, gap <= CHAOS, gap).varying("reproduced"),
    ]
    for method in METHODS[:2]:
        statement = f"{method} scores 0.986 or more whatever the hole."
        items.append(
            across_seeds(f"{method.lower()}-unharmed", statement, ours[method].min(axis=0) >= STEADY)
        )
    text = (
        "Isomap and LLE use 10 neighbours, and t-SNE perplexity 30. t-SNE magnifies rounding error, so its "
        "figures are judged against other seeds. That interval is wide, so we also require ours to be as "
        "near the article's as rounding allows."
    )
    return Section("The scores", text, items)


def shapes(runs: Trials) -> Section:
    """What the article sees in the pictures."""
    panels = [
        drawing(f"{method}, radius {radius}: {trial.score:.3f}", trial.roll, trial.map)
        for method, radius in product(METHODS, RADII)
        for trial in runs[method, radius][:1]
    ]
    kept = {key: np.array(["hole_lost" in trial.clear for trial in runs[key]]) for key in runs}
    bent = {radius: np.array([_bend(trial) > 0.5 for trial in runs["LLE", radius]]) for radius in (0, 4)}
    split = {radius: np.array([_is_split(trial) for trial in runs["t-SNE", radius]]) for radius in (0, 8)}
    items: list[Item] = [
        Figure("Nine maps with their scores.", panels),
        across_seeds(
            "isomap-keeps-hole", "Isomap keeps both holes open.", kept["Isomap", 4] & kept["Isomap", 8]
        ),
        across_seeds(
            "lle-bends",
            "LLE bends the sheet with the small hole into a boomerang.",
            bent[4],
            note=f"With no hole it bends at {_share(bent[0])}.",
        ),
        corrects(
            "lle-loses-hole",
            "LLE makes the small hole disappear.",
            "The hole is still open. It is drawn out into a slit, which is easy to miss.",
            [kept["LLE", 4][0], "hole_lost" in _closed_hole(4).findings],
            f"open at {_share(kept['LLE', 4])}",
        ),
        across_seeds(
            "t-sne-tears",
            "t-SNE tears the sheet with the large hole into separate pieces.",
            split[8],
            note=f"With no hole it does so at {_share(split[0])}.",
        ).varying("reproduced", "fragile"),
    ]
    text = (
        "Holes and tears are judged by shadowcheck's audit. A map counts as bent when a parabola along the "
        "sheet explains most of its second axis."
    )
    return Section("The maps", text, items)


def audited(trials: Trials) -> Section:
    """The audit tells apart maps that the score does not."""
    found = {method: [trials[method, radius][0].findings for radius in RADII] for method in METHODS}
    roll = samples(0)[8]
    truth, closed = examine(roll, roll.sheet), _closed_hole(8)

    def caught(method: str, code: str) -> Claim:
        hits = [code in findings for findings in found[method]]
        return holds(
            f"audit-{code}", f"The audit reports {method}'s maps as {code}.", hits, f"{sum(hits)} of 3"
        )

    rows: list[list[Value]] = []
    for method in METHODS:
        runs = [trial for radius in RADII for trial in trials[method, radius]]
        counts = Counter(code for trial in runs for code in trial.findings)
        tally = ", ".join(f"{code} {count}" for code, count in counts.most_common())
        rows.append(
            [
                method,
                len(runs),
                min(run.score for run in runs),
                max(run.score for run in runs),
                tally or "none",
            ]
        )
    spared = [not {"torn", "squashed"} & set(findings) for findings in found["Isomap"]]
    items: list[Item] = [
        caught("t-SNE", "torn"),
        caught("LLE", "squashed"),
        holds("audit-isomap", "It reports Isomap's as neither.", spared, f"{sum(spared)} of 3"),
        holds(
            "audit-sheet",
            "It reports nothing for the true sheet.",
            not truth.findings,
            ", ".join(truth.findings) or "no findings",
        ),
        holds(
            "audit-closed",
            "It reports a lost hole when the sheet's hole is pulled shut, though the score stays high.",
            ["hole_lost" in closed.findings, closed.score > 0.95],
            closed.score,
        ),
        holds(
            "perfect-score",
            "Even the true sheet scores under 1, since length along it is not linear in the angle.",
            STEADY < truth.score < 0.999,
            truth.score,
        ),
        Table(
            "Findings over all seeds and radii",
            ["Method", "Maps", "Lowest score", "Highest score", "Findings"],
            rows,
            varying=True,
        ),
    ]
    return Section(
        "What an audit says",
        "The audit is given only the rolled points and a map, never the true sheet.",
        items,
        beyond=True,
    )


def _closed_hole(radius: int) -> Trial:
    """A control: the true sheet, with every point moved towards the centre until the hole is gone."""
    roll = samples(0)[radius]
    offsets = roll.sheet - roll.centre
    return examine(roll, offsets * np.sqrt(1 - radius**2 / (offsets**2).sum(axis=1, keepdims=True)))


def _bend(trial: Trial) -> float:
    """The share of the second axis's variance that a parabola along the sheet explains."""
    along, across = trial.roll.sheet[:, 0], trial.map[:, 1]
    return float(Polynomial.fit(along, across, 2)(along).var() / across.var())


def _is_split(trial: Trial) -> bool:
    return "torn" in trial.findings and trial.findings["torn"].islands >= 2


def _share(outcomes: Array) -> str:
    return f"{outcomes.sum()} of {len(outcomes)} seeds"
