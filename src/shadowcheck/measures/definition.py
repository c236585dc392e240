"""What a measure is: a statistic gathered block by block, and a formula on it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal, NamedTuple, TypeVar

import numpy as np

from shadowcheck.measures.blocks import Block
from shadowcheck.measures.deferred import lazy
from shadowcheck.measures.spaces import Space
from shadowcheck.measures.ties import Ranks
from shadowcheck.validation import Array

Formula = TypeVar("Formula", bound=Callable[..., Any])


@dataclass(frozen=True, eq=False)
class Setup:
    """What the embeddings of one call share. `rows` are the query rows, and `labels` are codes."""

    x: Space
    k: int
    labels: Array
    rows: Array
    n_jobs: int | None
    _done: dict[Any, Any] = field(default_factory=dict)

    @property
    def sampled(self) -> bool:
        return len(self.rows) < self.x.n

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
    """The same query rows in X and in one embedding."""

    def __init__(self, x: Block, y: Block, setup: Setup) -> None:
        self.x, self.y, self.k, self.n, self.labels = x, y, setup.k, setup.x.n, setup.labels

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

    reads: Literal["rows", "pairs", "nothing"] = "rows"  # each pair once is half the work of whole rows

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


class RowValues(Statistic):
    """One value for each query row."""

    def __init__(self, setup: Setup, y: Space, values: Callable[[View], Array]) -> None:
        super().__init__(setup, y)
        self.values = values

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
    statistic: Callable[[Setup, Space], Statistic] | None = None, **traits: Any
) -> Callable[[Formula], Formula]:
    """Make a measure of a function of a statistic's summary. Its docstring's first line describes it.

    With no statistic, the function takes a View and gives each row's value; the measure is their mean.
    """

    def register(function: Formula) -> Formula:
        name, summary = function.__name__, (function.__doc__ or "").partition("\n")[0]
        if statistic is None:
            MEASURES[name] = Measure(summary, partial(RowValues, values=function), np.mean, **traits)
        else:
            MEASURES[name] = Measure(summary, statistic, function, **traits)
        return function

    return register


def ratio(top: float, bottom: float) -> float:
    """A quotient that is undefined, and so NaN, when the divisor is zero."""
    return top / bottom if bottom else np.nan
