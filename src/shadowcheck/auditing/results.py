"""The result of an audit."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from shadowcheck.findings import Answer, Check, Finding
from shadowcheck.measures import Scores
from shadowcheck.validation import Array

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True, eq=False)
class Shepard:
    """`counts[i, j]` pairs lie in bin i of the distances in X and bin j of those in Y."""

    counts: Array
    x_edges: Array
    y_edges: Array


@dataclass(frozen=True, eq=False)
class Curve:
    """Neighbours kept at each neighbourhood size `k`: `r_nx` is 0 for chance and 1 for all."""

    k: Array
    r_nx: Array


@dataclass(frozen=True, eq=False)
class Audit:
    """What an audit found out about one embedding.

    Attributes
    ----------
    name : str
    scores : Scores
        An undefined score is NaN.
    findings : tuple of Finding
        Those about the map, widest first, and then those about X.
    answers : tuple of Answer
        Whether a reader may trust the map's neighbours, gaps, overlaps, distances, sizes and outliers.
    checks : tuple of Check
        One for every code, found or not.
    chance, pca : mapping
        Each score for shuffled rows, and for a PCA with as many columns (empty if X has no coordinates).
    in_data : mapping
        The value in X of each label score that looks at one space alone.
    embedding, ids, labels : array or None
        The map, and each row's id and label. Labels are text.
    membership : array of str
        The name of each row's group, or "". Groups are the labels, or else the map's islands.
    groups, pairs : DataFrame
        The groups of 20 rows or more, and each two of them, in X and in the map. They are built from
        `group_columns` and `pair_columns` when first asked for.
    neighbors : array
        Each row's ten nearest in X, nearest first. In a subsample they are its rows, and others have -1.
    reliability : array
        The share of each row's k neighbours that the map keeps, NaN for rows not queried.
    shepard, curve : Shepard, Curve
    use_rep : str or None
        The part of an AnnData that was the data.
    inputs : tuple of mapping
        For the data, each embedding and the labels: the columns used or left out, and how rows were matched.
    """

    name: str
    scores: Scores
    findings: tuple[Finding, ...]
    answers: tuple[Answer, ...] = field(repr=False)
    checks: tuple[Check, ...] = field(repr=False)
    chance: Mapping[str, float] = field(repr=False)
    pca: Mapping[str, float] = field(repr=False)
    in_data: Mapping[str, float] = field(repr=False)
    embedding: Array = field(repr=False)
    ids: Array | None = field(repr=False)
    labels: Array | None = field(repr=False)
    membership: Array = field(repr=False)
    neighbors: Array = field(repr=False)
    reliability: Array = field(repr=False)
    shepard: Shepard = field(repr=False)
    curve: Curve = field(repr=False)
    group_columns: Mapping[str, Array] = field(repr=False)
    pair_columns: Mapping[str, Array] = field(repr=False)
    use_rep: str | None = None
    inputs: tuple[Mapping[str, Any], ...] = field(default=(), repr=False)

    @cached_property
    def groups(self) -> "DataFrame":
        """By group: `rows`, and `spread`, `nearest` and `purity` in the `_data` and the `_map`."""
        from pandas import DataFrame

        return DataFrame(self.group_columns).set_index("group")

    @cached_property
    def pairs(self) -> "DataFrame":
        """By pair of groups: their `separation` and `distance` in the `_data` and the `_map`."""
        from pandas import DataFrame

        return DataFrame(self.pair_columns).set_index(["first", "second"])

    def __str__(self) -> str:
        return str(Comparison({self.name: self}))

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))

    def _repr_html_(self) -> str:
        return Comparison({self.name: self})._repr_html_()


class Comparison(dict[str, Audit]):
    """Audits of one X by name. `print` gives their answers and findings, and a notebook their page."""

    def __str__(self) -> str:
        # `report` lies above this layer, and loads libraries that only a display needs.
        from shadowcheck.report.audit_terminal import audit_text

        return audit_text(self)

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))

    def _repr_html_(self) -> str:
        from shadowcheck.report.audit_page import notebook_html

        return notebook_html(self)
