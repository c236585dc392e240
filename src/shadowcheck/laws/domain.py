"""The data that suits a reducer: from its tags and parameters where it has them, and else from trials."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from itertools import product
from math import ceil
from typing import TYPE_CHECKING, Literal

import numpy as np

from shadowcheck.errors import InputError
from shadowcheck.laws.outcomes import Violation
from shadowcheck.laws.recipes import Recipe
from shadowcheck.validation import Array

if TYPE_CHECKING:
    from shadowcheck.laws.subject import Subject

MOST_NEEDED_ROWS = 2000
AMPLE_ROWS = 100  # enough for the default neighbour count or perplexity of any well-known reducer
AMPLE_COLUMNS = 51  # enough for the usual first step, a PCA to 50 columns
SPARE_COLUMNS = 4
WIDEST_TRIAL = 15

Target = Literal["labels", "view"] | None


@dataclass(frozen=True)
class Domain:
    """The smallest data that a reducer is tried on, and what it takes as y."""

    components: int
    min_rows: int
    min_columns: int
    non_negative: bool
    target: Target

    def recipe(self, rows: int, columns: int) -> Recipe:
        return Recipe(rows, columns, self.components, self.target, self.non_negative)

    def example(self) -> tuple[Array, Array | None]:
        """One fixed (X, y) of the smallest size."""
        inputs = self.recipe(self.min_rows, self.min_columns).inputs()
        return inputs["X"], inputs.get("y")


def find_domain(subject: Subject) -> Domain:
    """The first likely domain on which the reducer runs. If it raises on all of them, it is refused."""
    components, errors = subject.components, []
    signs = [False, True] if subject.family == "any" else [False]
    if subject.tagged("input_tags.positive_only"):
        signs = [True]
    targets = _targets(subject)
    rows = _count_rows(subject, components, supervised=targets[0] is not None)
    shapes = [(rows, components + 1), (max(rows, AMPLE_ROWS), components + 1)]
    if components < AMPLE_COLUMNS:
        shapes.append((max(rows, 2 * AMPLE_ROWS), AMPLE_COLUMNS))
    domains = [
        Domain(components, *shape, sign, target) for shape, target, sign in product(shapes, targets, signs)
    ]
    for domain in domains:
        try:
            subject.fit(*domain.example())
        except Violation as violation:
            errors.append(violation)
        else:
            return domain
    for domain, error in zip(domains, errors, strict=True):
        if error.__cause__ is None:  # it ran, and its output is at fault, which the laws will report
            return domain
    raise InputError(
        f"{subject.name} cannot be run as given: it raised an error on every trial, from "
        f"{shapes[0][0]} rows by {shapes[0][1]} columns to {shapes[-1][0]} by {shapes[-1][1]}. "
        f"{str(errors[0]).rstrip('.')}. {_advice(subject)}"
    ) from errors[0].__cause__


def count_components(subject: Subject) -> int:
    """The declared number of components, or else the width of a trial fit if that is narrow, or else 2."""
    if declared := int(max(0, subject.largest("n_components"))):
        return declared
    rows = _count_rows(subject, WIDEST_TRIAL, supervised=True) + AMPLE_ROWS
    wide = Domain(WIDEST_TRIAL, rows, WIDEST_TRIAL + 1, True, _targets(subject)[0])
    with suppress(Violation):
        width = subject.fit(*wide.example()).embedding.shape[1]
        if width < WIDEST_TRIAL:
            return width
    return 2


def _targets(subject: Subject) -> list[Target]:
    """What to offer as y, likeliest first. Families other than these four are unsupervised by definition."""
    if subject.family in ("lda", "cca"):
        return ["labels" if subject.family == "lda" else "view"]
    needs_y = subject.requires_y or subject.tagged("target_tags.required")
    if not needs_y or subject.family not in ("any", "distance"):
        return [None]
    return ["view", "labels", None] if subject.tagged("regressor_tags") else ["labels", "view", None]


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


def _advice(subject: Subject) -> str:
    if isinstance(subject.parameter("n_components"), str):
        return "Set n_components to a small whole number, such as 2."
    return "Mend that, change its parameters, or wrap it in a function of X that prepares what it needs."
