"""Figures as plain data. The report draws them, so that no study depends on a plotting library."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass

import numpy as np
from numpy.typing import ArrayLike

from shadowcheck.validation import Array


@dataclass(frozen=True)
class Points:
    """Rows of 2-D or 3-D positions, coloured by a number each, or else by their place in the panel."""

    positions: ArrayLike
    name: str = ""
    colour: ArrayLike | None = None


@dataclass(frozen=True)
class Line:
    """A path through rows of 2-D or 3-D positions. A row of NaN lifts the pen."""

    positions: ArrayLike
    name: str = ""
    _: KW_ONLY
    dashed: bool = False
    dots: bool = False


@dataclass(frozen=True)
class Histogram:
    """The distribution of some values."""

    values: ArrayLike
    name: str = ""


@dataclass(frozen=True)
class Image:
    """A matrix with its first row on top: a grey picture, or a heat map with a colour bar."""

    values: ArrayLike
    _: KW_ONLY
    heat: bool = False


Mark = Points | Line | Histogram | Image


@dataclass(frozen=True)
class Panel:
    """One plot. Without axis titles it is a map: no ticks, and the same scale on every axis."""

    title: str
    marks: Sequence[Mark]
    x: str = ""
    y: str = ""
    _: KW_ONLY
    log_x: bool = False
    log_y: bool = False


@dataclass(frozen=True)
class Figure:
    """Panels in a grid."""

    caption: str
    panels: Sequence[Panel]
    columns: int = 3


@dataclass(frozen=True)
class Film:
    """Panels side by side that a slider steps through, with a button to play them.

    `reels` maps a choice to its frames, each of which holds the same panels and goes with one of `steps`.
    With several reels, a menu named `choice` picks one.
    """

    caption: str
    steps: Sequence[str]
    reels: Mapping[str, Sequence[Sequence[Panel]]]
    choice: str = ""


def curve(x: ArrayLike, y: ArrayLike, name: str = "", *, dashed: bool = False) -> Line:
    """y against x, with a dot at each value where they are few."""
    return Line(np.column_stack([x, y]), name, dashed=dashed, dots=np.size(x) <= 30 and not dashed)


def wires(points: Array, edges: Array, name: str = "") -> Line:
    """A separate stroke for each pair of row numbers."""
    strokes = np.pad(points[edges], [(0, 0), (0, 1), (0, 0)], constant_values=np.nan)
    return Line(strokes.reshape(-1, points.shape[1]), name)
