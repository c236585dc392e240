"""What a measure is: a statistic gathered block by block, and a formula on it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal, NamedTuple, TypeVar

import numpy as np

from shadowcheck.measures.blocks import Block
from shadowcheck.measures.deferred import lazy
from shadowcheck.measures.sampling import canonical_order
from shadowcheck.measures.spaces import Space
from shadowcheck.measures.ties import Ranks
from shadowcheck.validation import Array

GROUPS = 32

Formula = TypeVar("Formula", bound=Callable[..., Any])
# What a statistic needs of each query row: nothing, its neighbours in the map, its distances to all rows,
# or only each pair's distance once.
Reads = Literal["nothing", "map neighbors", "rows", "pairs"]


@dataclass(frozen=True, eq=False)
class Setup:
    """What to measure, already checked: the measures' `names`, X, and the `maps` under any keys.

    `labels` are codes, and `sample` is a number of query rows. `exact` sorts every pair at sizes that would
    take histograms. A sweep of all rows leaves so many `remembered` neighbours in each space, for `nearest`
    to return. A sample's interval comes from so many `groups` of its rows; two are quickest, where only the
    value is wanted.
    """

    x: Space
    maps: Mapping[Any, Space]
    k: int
    names: Sequence[str] = ()
    labels: Array | None = None
    sample: int | None = None
    rng: Any = 0
    n_jobs: int | None = None
    exact: bool = False
    remembered: int = 0
    groups: int = GROUPS
    use_rep: str | None = None
    _done: dict[Any, Any] = field(default_factory=dict, init=False)

    @property
    def sampled(self) -> bool:
        return self.sample is not None and self.sample < self.x.n

    @lazy
    def order(self) -> Array:
        return canonical_order(self.x, self.maps.values(), self.labels)

    @lazy
    def seed(self) -> int:
        return int(np.random.default_rng(self.rng).integers(2**63))

    @lazy
    def rows(self) -> Array:
        """The query rows: all in order, or a sample in random order."""
        if not self.sampled:
            return np.arange(self.x.n)
        return self.order[np.random.default_rng(self.seed).choice(self.x.n, self.sample, replace=False)]

    def once(self, work: Callable[[Space, "Setup"], Any]) -> Any:
        """`work(x, setup)`, done for the first embedding that needs it."""
        if work not in self._done:
            self._done[work] = work(self.x, self)
        return self._done[work]


class Neighbors(NamedTuple):
    """The members of one space's k-neighbourhoods, with their ranks there and in the other space."""

    row: Array
    column: Array
    own: Ranks
    other: Ranks


class View:
    """The same query rows in X and in one embedding. Their `weights` are 1 but in a weighted sample."""

    def __init__(self, x: Block, y: Block, setup: Setup, weights: Array) -> None:
        self.x, self.y, self.k, self.n, self.weights = x, y, setup.k, setup.x.n, weights
        self.labels: Any = setup.labels

    @lazy
    def x_neighbors(self) -> Neighbors:
        return Neighbors(*self.x.near, self.y.ranks_of(self.x.near.row, self.x.near.column))

    @lazy
    def y_neighbors(self) -> Neighbors:
        return Neighbors(*self.y.near, self.x.ranks_of(self.y.near.row, self.y.near.column))

    def sum_by_row(self, row: Array, values: Array) -> Array:
        return np.bincount(row, values, len(self.x.rows))


class Statistic:
    """Totals over query rows, for one embedding. Totals of different rows are merged with `+`."""

    reads: Reads = "rows"
    weighted = False  # whether a few rows can carry the total, so that a sample must seek them out

    def __init__(self, setup: Setup, y: Space) -> None:
        self.setup, self.y = setup, y

    def zero(self) -> Any:
        return []

    def add(self, total: Any, view: View) -> None:
        raise NotImplementedError

    def summarise(self, total: Any) -> Any:
        """What formulas receive."""
        return np.concatenate(total)

    def pointwise(self, summary: Any) -> Array | None:
        return None

    def curves(self, summary: Any) -> dict[str, Array]:
        return {}


class PairSums(Statistic):
    """Totals over pairs. Without a sample, each comes once."""

    reads = "pairs"
    weighted = True

    def add_pairs(self, total: Any, dd: Array, ee: Array, weight: float) -> None:
        """Some pairs' squared distances in X and in the map."""
        raise NotImplementedError


class RowValues(Statistic):
    """One value for each query row."""

    def __init__(self, setup: Setup, y: Space, values: Callable[[View], Array], reads: Reads) -> None:
        super().__init__(setup, y)
        self.values, self.reads = values, reads

    def add(self, total: list[Array], view: View) -> None:
        total.append(self.values(view))

    def pointwise(self, summary: Array) -> Array:
        return summary


class Bounded(NamedTuple):
    """An approximation, with limits that allow for how it was approximated."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Measure:
    """A measure. `limits` are the values that it can take; `small_k` says that it needs k < n / 2."""

    summary: str
    statistic: Callable[[Setup, Space], Statistic]
    formula: Callable[[Any], Any]
    higher_is_better: bool = True
    limits: tuple[float, float] = (0, 1)
    needs_labels: bool = False
    small_k: bool = False


MEASURES: dict[str, Measure] = {}


def define(
    statistic: Callable[[Setup, Space], Statistic] | None = None, reads: Reads = "rows", **traits: Any
) -> Callable[[Formula], Formula]:
    """Make a measure of a function of a statistic's summary. Its docstring's first line describes it.

    With no statistic, the function `reads` a View and gives each row's value; the measure is their mean.
    """

    def register(function: Formula) -> Formula:
        name, summary = function.__name__, (function.__doc__ or "").partition("\n")[0]
        if statistic is None:
            MEASURES[name] = Measure(
                summary, partial(RowValues, values=function, reads=reads), np.mean, **traits
            )
        else:
            MEASURES[name] = Measure(summary, statistic, function, **traits)
        return function

    return register


def ratio(top: float, bottom: float) -> float:
    """A quotient that is undefined, and so NaN, when the divisor is zero."""
    return top / bottom if bottom else np.nan
