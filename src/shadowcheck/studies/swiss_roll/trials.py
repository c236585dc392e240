"""The samples, the fits and what is measured on each."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from sklearn.manifold import Isomap, LocallyLinearEmbedding

from shadowcheck.auditing import audit
from shadowcheck.findings import Finding
from shadowcheck.geometry import Roll, swiss_roll
from shadowcheck.studies.fitting import tsne
from shadowcheck.studies.study import spread
from shadowcheck.validation import Array

RADII = (0, 4, 8)
METHODS = ("Isomap", "LLE", "t-SNE")


@dataclass(frozen=True)
class Trial:
    """A map of a roll, the article's score for it, and what the audit found, by code."""

    roll: Roll
    map: Array
    score: float
    findings: dict[str, Finding]
    clear: set[str]


# By method and radius: a trial for each seed, the article's first.
Trials = dict[tuple[str, int], list[Trial]]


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
    return LocallyLinearEmbedding(n_neighbors=10, n_components=2, reg=1e-3, random_state=seed).fit_transform(
        points
    )


def score(picture: Array, angle: Array) -> float:
    """The article's score: the larger absolute correlation of a map's axis with the winding angle."""
    return float(np.abs(np.corrcoef(angle, picture.T)[0, 1:]).max())


def examine(roll: Roll, picture: Array) -> Trial:
    """Score and audit a map."""
    result = audit(roll.points, picture, names=["stress"], n_jobs=1)
    findings = {finding.code: finding for finding in result.findings}
    clear = {check.code for check in result.checks if check.status == "clear"}
    return Trial(roll, picture, score(picture, roll.angle), findings, clear)


def run_trials(seeds: Sequence[int]) -> Trials:
    """Every method on every sample."""
    # The slow t-SNE fits go first, so that the workers finish together.
    trials = iter(spread(_trial, product(METHODS[::-1], RADII, seeds)))
    return {key: [next(trials) for _ in seeds] for key in product(METHODS[::-1], RADII)}


def _trial(method: str, radius: int, seed: int) -> Trial:
    roll = samples(seed)[radius]
    return examine(roll, embed(method, roll.points, seed))
