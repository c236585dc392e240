"""The samples, their maps and what is measured on each."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.manifold import TSNE, Isomap, LocallyLinearEmbedding

from shadowcheck.claims import read_figure
from shadowcheck.findings import detect
from shadowcheck.geometry import Roll, swiss_roll
from shadowcheck.studies.claims import Printed
from shadowcheck.studies.figures import MAP, SCENE, TEMPLATE
from shadowcheck.studies.workers import in_workers

PRINTED = Printed("swiss-roll")
# The scores that the article still calls unharmed, at its printed precision.
LEAST, GREATEST = (read_figure(PRINTED.figures[f"sweep-{end}"]) for end in ("least", "greatest"))
STEADY = LEAST.value - LEAST.half_unit, GREATEST.value + GREATEST.half_unit
SHAPE_CODES = ("torn", "squashed", "folded", "hole_lost", "hole_invented")
RADII = (0, 4, 8)
NEIGHBORS = 10

Key = tuple[str, int, int]  # method, radius and seed; seed 0 is the article's


@dataclass(frozen=True)
class Trial:
    """A map of a roll."""

    roll: Roll
    embedding: NDArray

    @property
    def score(self) -> float:
        """The article's: the larger absolute correlation of a map's axis with the winding angle."""
        return float(np.abs(np.corrcoef(self.roll.angle, self.embedding.T)[0, 1:]).max())

    @cached_property
    def checks(self) -> dict[str, str]:
        """The status of each of the audit's checks on the map's shape."""
        _, checks = detect(self.roll.points, self.embedding, SHAPE_CODES, n_jobs=1)
        return {check.code: check.status for check in checks}

    @property
    def found(self) -> list[str]:
        return [code for code in SHAPE_CODES if self.checks[code] == "found"]

    def plot(self, title: str) -> dict[str, Any]:
        """The points, coloured by winding angle. A plain dict is quick enough for a film."""
        solid = self.embedding.shape[1] == 3
        positions = self.embedding / np.abs(self.embedding).max()  # so that three decimals are enough
        trace = {
            "type": "scatter3d" if solid else "scatter",
            **dict(zip("xyz", positions.T.round(3), strict=False)),
            "mode": "markers",
            "marker": {"color": self.roll.angle.round(2), "colorscale": "Viridis", "size": 2 if solid else 4},
        }
        layout = {"scene": SCENE} if solid else MAP
        return {"data": [trace], "layout": {"template": TEMPLATE, "title": {"text": title}, **layout}}


class Trials(dict[Key, Trial]):
    """Maps that claims share. One that was not fitted ahead is fitted when a claim asks for it."""

    def fit(self, audited: Iterable[Key], others: Iterable[Key]) -> None:
        jobs = dict.fromkeys(others, False) | dict.fromkeys(audited, True)
        self.update(zip(jobs, in_workers(_fitted, jobs.items()), strict=True))

    def __missing__(self, key: Key) -> Trial:
        self.fit([], [key])
        return self[key]


def samples(seed: int) -> dict[int, Roll]:
    """1,500 points for each radius, drawn in turn from one pool by one generator."""
    pool, rng = swiss_roll(seed=seed), np.random.default_rng(seed)
    return {radius: pool.punched(radius, 1500, rng=rng) for radius in RADII}


def embed(method: str, roll: Roll, radius: float, seed: int) -> NDArray:
    """A map with the article's settings, or a control: the true sheet, as it is or with its hole shut."""
    if method == "sheet":
        return roll.sheet
    if method == "shut":
        offsets = roll.sheet - roll.centre
        return offsets * np.sqrt(1 - radius**2 / (offsets**2).sum(axis=1, keepdims=True))
    reducers = {
        "Isomap": Isomap(n_neighbors=NEIGHBORS),
        "LLE": LocallyLinearEmbedding(n_neighbors=NEIGHBORS, reg=1e-3, random_state=seed),
        "t-SNE": TSNE(perplexity=30, init="pca", max_iter=1000, random_state=seed),
    }
    return reducers[method].fit_transform(roll.points)


def _fitted(job: tuple[Key, bool]) -> Trial:
    (method, radius, seed), audited = job
    roll = samples(seed)[radius]
    trial = Trial(roll, embed(method, roll, radius, seed))
    if audited:
        _ = trial.checks  # while still in the worker
    return trial
