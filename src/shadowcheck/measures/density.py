"""Measures of whether dense regions look dense."""

import numpy as np

from shadowcheck.measures.blocks import Block
from shadowcheck.measures.definition import Setup, Statistic, View, define, ratio
from shadowcheck.measures.parallel import block_rows, run, split_tasks
from shadowcheck.measures.spaces import Space
from shadowcheck.validation import Array

BANDWIDTH = 0.1


class Densities(Statistic):
    """Each row's sum of exp(-(distance / largest distance)² / BANDWIDTH), in X and in Y."""

    weighted = True

    def __init__(self, setup: Setup, y: Space) -> None:
        super().__init__(setup, y)
        self.diameters = (setup.once(_squared_diameter), _squared_diameter(y, setup))

    def add(self, total: list[Array], view: View) -> None:
        densities = map(_density, (view.x, view.y), self.diameters)
        total.append(np.column_stack([density * view.weights for density in densities]))

    def summarise(self, total: list[Array]) -> Array:
        densities = np.concatenate(total)
        return (densities / densities.sum(axis=0)).T


def _density(block: Block, diameter: float) -> Array:
    squared = block.squared if block.space.power == 1 else block.squared**2
    terms = squared * (-1 / (BANDWIDTH * diameter**block.space.power))
    return np.exp(terms, out=terms).sum(axis=1) + 1  # the row itself


def _squared_diameter(space: Space, setup: Setup) -> float:
    """A sample's rows are followed twice to their farthest points, which are the likely ends."""
    rows = setup.rows
    for _ in range(3 if setup.sampled else 1):
        tasks = split_tasks(rows, block_rows(space), space.n)
        ends, lengths = np.hstack(list(run(_farthest, tasks, space, setup.sampled, n_jobs=setup.n_jobs)))
        rows = np.unique(ends).astype(np.intp)
    return float(lengths.max())


def _farthest(task: list[Array], space: Space, sampled: bool) -> Array:
    found = []
    for rows in task:
        squared = space.source.squared(rows, slice(0 if sampled else rows[0], None))
        ends = squared.argmax(axis=1)
        found.append([ends, squared[np.arange(len(rows)), ends]])
    return np.hstack(found)


@define(Densities, higher_is_better=False, limits=(0, 2))
def density_l1(densities: Array) -> float:
    """The total gap between the data's density and the map's."""
    return np.abs(densities[0] - densities[1]).sum()


@define(Densities, higher_is_better=False, limits=(0, np.inf))
def density_kl(densities: Array) -> float:
    """The Kullback-Leibler divergence between the data's density and the map's."""
    return (densities[0] * np.log(densities[0] / densities[1])).sum()


class Radii(Statistic):
    """Each row's root-mean-square distance to its k neighbours, in X and in Y, and its weight."""

    weighted = True

    def add(self, total: list[Array], view: View) -> None:
        total.append(np.column_stack([_radius(view.x), _radius(view.y), view.weights]))

    def summarise(self, total: list[Array]) -> Array:
        """The covariance matrix of their logarithms. Radii that differ only by rounding do not vary."""
        *both, weights = np.concatenate(total).T
        logs = []
        for radii, space in zip(both, (self.setup.x, self.y), strict=True):
            # A row with k duplicates has no logarithm, so it counts as the densest of the others.
            radii = np.maximum(radii, radii.min(where=radii > 0, initial=radii.max() or 1))
            lengths = radii ** (1 / space.power)
            logs.append(np.log(radii) * (np.ptp(lengths) > space.tie_tolerance(lengths.max())))
        return np.cov(logs, aweights=weights, bias=True)


def _radius(block: Block) -> Array:
    distances = block.shortlist[1][:, : block.k]
    apart = distances > block.space.tie_tolerance(rows=block.rows[:, None])
    return np.sqrt(np.mean((distances * apart) ** (2 * block.space.power), axis=1))


@define(Radii, limits=(-1, 1))
def density_correlation(covariance: Array) -> float:
    """The correlation of the sizes of each point's neighbourhood, on a log scale."""
    return ratio(covariance[0, 1], np.sqrt(covariance[0, 0] * covariance[1, 1]))
