"""Measures of the gap between the two kernel densities."""

import numpy as np

from shadowcheck.measures.blocks import Block
from shadowcheck.measures.definition import Setup, Statistic, View, define
from shadowcheck.measures.parallel import run, split_blocks, split_tasks
from shadowcheck.measures.spaces import Space
from shadowcheck.validation import Array

BANDWIDTH = 0.1


class Densities(Statistic):
    """Each row's sum of exp(-(distance / largest distance)² / BANDWIDTH), in X and in Y."""

    def __init__(self, setup: Setup, y: Space) -> None:
        super().__init__(setup, y)
        self.diameters = (setup.once(_squared_diameter), _squared_diameter(y, setup))

    def add(self, total: list[Array], view: View) -> None:
        total.append(np.column_stack(list(map(_density, (view.x, view.y), self.diameters))))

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
        tasks = run(_farthest, split_tasks(rows, space.n), space, setup.sampled, n_jobs=setup.n_jobs)
        ends, lengths = np.hstack(list(tasks))
        rows = np.unique(ends).astype(np.intp)
    return float(lengths.max())


def _farthest(task: Array, space: Space, sampled: bool) -> Array:
    found = []
    for rows in split_blocks(task, space.n):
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
