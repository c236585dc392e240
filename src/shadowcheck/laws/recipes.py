"""Examples that are made from a few numbers: the smallest that suits a reducer, and the large ones."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import product
from math import ceil
from typing import TYPE_CHECKING, Literal

import numpy as np

from shadowcheck.errors import InputError
from shadowcheck.laws.violations import Violation
from shadowcheck.validation import Array

if TYPE_CHECKING:
    from shadowcheck.laws.subject import Subject

LEAD = 2  # the kept axes stand this far above the rest, so that the right map is well determined
FAR = 100  # between two far clusters, each of which is about 10 across

# Past 500 rows or columns, and under ten rows a column, scikit-learn's PCA turns to its randomised solver.
MEDIUM, WIDE = (601, 120), (211, 601)
FULL_CHUNKS = (2000, 2048)  # rows that fill the last chunk, for most sizes of chunk
TALL_COLUMNS = 100
CROWDED_ROWS = 1001

MOST_NEEDED_ROWS = 2000
AMPLE_ROWS = 100  # enough for the default neighbour count or perplexity of any well-known reducer
AMPLE_COLUMNS = 51  # enough for the usual first step, a PCA to 50 columns
SPARE_COLUMNS = 4
WIDEST_TRIAL = 15

Companion = Literal["labels", "view", "clusters"] | None


@dataclass(frozen=True)
class Recipe:
    """Normal points in any pose, with a slowly falling spectrum: axis i has a spread of 1 / sqrt(i).

    Parameters
    ----------
    rows, columns : int
        The shape of X.
    components : int
        This many leading axes have twice that spread.
    companion : {"labels", "view", "clusters"}, optional
        Also make class labels or a second view as `y`, or part the rows into two far `clusters`.
    non_negative : bool
        Drop the signs.
    seed : int
        Fixes the entries.

    Examples
    --------
    >>> Recipe(rows=1001, columns=3).inputs()["X"].shape
    (1001, 3)
    """

    rows: int
    columns: int
    components: int = 2
    companion: Companion = None
    non_negative: bool = False
    seed: int = 0

    def inputs(self) -> dict[str, Array]:
        """X and its companion by name, as a law's `replay` takes them."""
        rng = np.random.default_rng(self.seed)
        others: dict[str, Array] = {}
        scores = rng.normal(size=(self.rows, self.columns))
        extent = self.components + 1
        if self.companion == "labels":
            others["y"] = rng.permutation(self.rows) % extent
            scores[:, :extent] += np.diag(np.linspace(4, 2, extent))[others["y"]]
        if self.companion == "view":
            noise = rng.normal(size=(self.rows, extent))
            others["y"] = scores[:, :extent] * np.geomspace(2, 0.3, extent) + noise
        if self.companion == "clusters":
            others["clusters"] = rng.permutation(self.rows) % 2
            scores[:, 0] += FAR * others["clusters"]
        spreads = np.arange(1, self.columns + 1) ** -0.5
        spreads[: self.components] *= LEAD
        pose = np.linalg.qr(rng.normal(size=(self.columns, self.columns)))[0]
        X = scores * spreads @ pose + rng.normal(size=self.columns)
        return {"X": abs(X) if self.non_negative else X} | others


def medium(subject: Subject) -> list[Recipe]:
    """One example at which a library changes its solver. A neighbour embedding pays by the row."""
    return _of_shapes(subject, [WIDE if subject.family == "neighbors" else MEDIUM])


def every_size(subject: Subject) -> list[Recipe]:
    """A medium and a wide example, and tall ones that do and do not fill their last chunk."""
    tall = [] if subject.family == "neighbors" else [rows for rows in FULL_CHUNKS if rows <= subject.max_rows]
    if subject.max_rows - 1 > MEDIUM[0]:
        tall.append(subject.max_rows - 1)  # 4,999 is prime
    return _of_shapes(subject, [MEDIUM, WIDE, *((rows, TALL_COLUMNS) for rows in tall)])


def crowded(subject: Subject) -> list[Recipe]:
    """Many rows in few columns, so that a row's neighbours are a small part of the map."""
    return _of_shapes(subject, [(CROWDED_ROWS, subject.smallest.columns)])


def far_clusters(subject: Subject) -> list[Recipe]:
    return [replace(recipe, companion="clusters") for recipe in every_size(subject)]


def least_sizes(subject: Subject, recipe: Recipe) -> dict[str, int]:
    """How far each size of a failing recipe may shrink. It stays as narrow as the reducer needs."""
    rows = 0 if subject.takes_wide_data else 2 * recipe.columns
    return {"columns": subject.smallest.columns, "rows": max(rows, subject.smallest.rows)}


def _of_shapes(subject: Subject, shapes: list[tuple[int, int]]) -> list[Recipe]:
    smallest, recipes = subject.smallest, []
    for wanted_rows, wanted_columns in shapes:
        rows = min(wanted_rows, subject.max_rows)
        columns = min(wanted_columns, 2 * subject.max_rows if subject.takes_wide_data else rows // 4)
        if rows >= smallest.rows:
            recipes.append(replace(smallest, rows=rows, columns=max(columns, smallest.columns)))
    return list(dict.fromkeys(recipes))


def find_smallest(subject: Subject) -> Recipe:
    """The example that the reducer's parameters and tags call for, or else the next on which it runs.

    A function that wraps a library's reducer shows neither parameters nor tags, and needs the fallback.
    """
    candidates, violations = _candidates(subject), []
    for recipe in candidates:
        try:
            subject.fit_recipe(recipe)
        except Violation as violation:
            violations.append(violation)
        else:
            return recipe
    for recipe, failed in zip(candidates, violations, strict=True):
        if failed.__cause__ is None:  # it ran, and its output is at fault, which the laws will report
            return recipe
    advice = "Mend that, change its parameters, or wrap it in a function of X that prepares what it needs."
    if isinstance(subject.parameter("n_components"), str):
        advice = "Set n_components to a small whole number, such as 2."
    first, last = candidates[0], candidates[-1]
    raise InputError(
        f"{subject.name} cannot be run as given: it raised an error on every trial, from "
        f"{first.rows} rows by {first.columns} columns to {last.rows} by {last.columns}. "
        f"{str(violations[0]).rstrip('.')}. {advice}"
    ) from violations[0].__cause__


def _candidates(subject: Subject) -> list[Recipe]:
    """What may suit the reducer, likeliest first."""
    companions = _companions(subject)
    components = _count_components(subject, companions[0])
    rows = _count_rows(subject, components, supervised=companions[0] is not None)
    shapes = [(rows, components + 1), (max(rows, AMPLE_ROWS), components + 1)]
    if components < AMPLE_COLUMNS:
        shapes.append((max(rows, 2 * AMPLE_ROWS), AMPLE_COLUMNS))
    signs = [False, True] if subject.family == "any" else [False]
    if subject.tagged("input_tags.positive_only"):
        signs = [True]
    return [
        Recipe(*shape, components, companion, non_negative)
        for shape, companion, non_negative in product(shapes, companions, signs)
    ]


def _companions(subject: Subject) -> list[Companion]:
    """What to offer as y. Families other than these four are unsupervised by definition."""
    if subject.family in ("lda", "cca"):
        return ["labels" if subject.family == "lda" else "view"]
    needs_y = subject.requires_y or subject.tagged("target_tags.required")
    if not needs_y or subject.family not in ("any", "distance"):
        return [None]
    return ["view", "labels", None] if subject.tagged("regressor_tags") else ["labels", "view", None]


def _count_components(subject: Subject, companion: Companion) -> int:
    """The declared number, or else the width of the map of a wider example, or else 2."""
    if declared := int(max(0, subject.largest("n_components"))):
        return declared
    rows = _count_rows(subject, WIDEST_TRIAL, supervised=True) + AMPLE_ROWS
    wider = Recipe(rows, WIDEST_TRIAL + 1, WIDEST_TRIAL, companion, non_negative=True)
    with suppress(Violation):
        width = subject.fit_recipe(wider).embedding.shape[1]
        if width < WIDEST_TRIAL:
            return width
    return 2


def _count_rows(subject: Subject, components: int, *, supervised: bool) -> int:
    neighbours = max(subject.largest("n_neighbors"), 3 * subject.largest("perplexity") / 2)
    needs = [(components + SPARE_COLUMNS + 2) * (2 if supervised else 1), 2 * neighbours + 2]
    if subject.family in ("graph", "neighbors"):
        needs.append(40 if neighbours else AMPLE_ROWS)
    if not np.max(needs) <= MOST_NEEDED_ROWS:
        raise InputError(
            f"{subject.name} needs examples of {max(needs):g} rows, past the limit of {MOST_NEEDED_ROWS}. "
            "Test it with a smaller n_components, n_neighbors or perplexity."
        )
    return ceil(max(needs))
