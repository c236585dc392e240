"""The samples, the fits and what is measured on each."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
from sklearn.manifold import Isomap, LocallyLinearEmbedding

from shadowcheck.claims import Claim, across_seeds
from shadowcheck.findings import detect
from shadowcheck.geometry import Roll, swiss_roll
from shadowcheck.studies.claims import Printed
from shadowcheck.studies.fitting import tsne
from shadowcheck.studies.workers import in_workers
from shadowcheck.validation import Array

PRINTED = Printed("swiss-roll")
RADII = (0, 4, 8)
METHODS = ("Isomap", "LLE", "t-SNE")
SHAPE_CODES = ("torn", "squashed", "folded", "hole_lost", "hole_invented")

Key = tuple[str, int, int]  # method, radius and seed


@dataclass(frozen=True)
class Trial:
    """A map of a roll, and the article's score for it."""

    roll: Roll
    map: Array

    @property
    def score(self) -> float:
        """The larger absolute correlation of a map's axis with the winding angle."""
        return float(np.abs(np.corrcoef(self.roll.angle, self.map.T)[0, 1:]).max())


@dataclass(frozen=True)
class Shape:
    """What the audit `found` wrong with a map's shape, and what it found `clear`."""

    found: list[str]
    clear: list[str]


class Trials:
    """Fits and audits, each made once and only if a claim needs it. Seed 0 is the article's."""

    def __init__(self, others: int, thorough: bool) -> None:
        self.others, self.thorough, self.seeds = others, thorough, range(others + 1)
        # These can settle a conclusion that holds. A thorough run wants the share of all seeds.
        self.first_seeds = self.seeds if thorough else range(1 + (others + 1) // 2)
        self._maps: dict[Key, Trial] = {}
        self._shapes: dict[Key, Shape] = {}

    def fit(self, keys: Iterable[Key]) -> None:
        new = [key for key in dict.fromkeys(keys) if key not in self._maps]
        self._maps |= zip(new, in_workers(_fitted, new), strict=True)

    def examine(self, keys: Iterable[Key]) -> None:
        new = [key for key in dict.fromkeys(keys) if key not in self._shapes]
        self.fit(new)
        self._shapes |= zip(new, in_workers(shape_of, [(self._maps[key],) for key in new]), strict=True)

    def __getitem__(self, key: Key) -> Trial:
        if key not in self._maps:
            self.fit([key])
        return self._maps[key]

    def shape(self, key: Key) -> Shape:
        if key not in self._shapes:
            self.examine([key])
        return self._shapes[key]

    def judge(
        self, id: str, statement: str, test: Callable[[int], object], rule: str, note: str = ""
    ) -> Claim:
        """A conclusion that `test` tries at each seed, until the verdict is settled."""
        outcomes = map(test, self.seeds)
        others = None if self.thorough else self.others
        return across_seeds(id, statement, outcomes, others=others, rule=rule, note=note)


def samples(seed: int) -> dict[int, Roll]:
    """1,500 points for each radius, drawn in turn from one pool by one generator."""
    pool, rng = swiss_roll(seed=seed), np.random.default_rng(seed)
    return {radius: pool.punched(radius, 1500, rng=rng) for radius in RADII}


def embed(method: str, points: Array, seed: int = 0) -> Array:
    """The article's settings: 10 neighbours, or perplexity 30."""
    if method == "t-SNE":
        return tsne(points, 30, seed=seed)
    if method == "Isomap":
        return Isomap(n_neighbors=10, n_components=2).fit_transform(points)
    reducer = LocallyLinearEmbedding(n_neighbors=10, n_components=2, reg=1e-3, random_state=seed)
    return reducer.fit_transform(points)


def shape_of(trial: Trial) -> Shape:
    _, checks = detect(trial.roll.points, trial.map, SHAPE_CODES, n_jobs=1)
    statuses = {check.code: check.status for check in checks}
    found, clear = (
        [code for code in SHAPE_CODES if statuses[code] == status] for status in ("found", "clear")
    )
    return Shape(found, clear)


def _fitted(method: str, radius: int, seed: int) -> Trial:
    roll = samples(seed)[radius]
    return Trial(roll, embed(method, roll.points, seed))
