"""The result of an audit."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any

from shadowcheck.findings import Check, Finding
from shadowcheck.measures import Scores
from shadowcheck.validation import Array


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
    """The verdict on one embedding.

    `findings` are ranked by extent, and `checks` holds one entry for every code, found or not.
    `chance` and `pca` estimate each score for shuffled rows and for a PCA with as many columns;
    `pca` is empty where X has no coordinates. An undefined score is NaN.
    `reliability` is the share of each row's k neighbours that the map keeps, NaN for rows not queried.
    `use_rep` is the part of an AnnData that was the data. `inputs` says of the data, each embedding and the
    labels which columns were used or left out, and how the rows were matched.
    """

    name: str
    scores: Scores
    findings: tuple[Finding, ...]
    checks: tuple[Check, ...] = field(repr=False)
    chance: Mapping[str, float] = field(repr=False)
    pca: Mapping[str, float] = field(repr=False)
    embedding: Array = field(repr=False)
    ids: Array | None = field(repr=False)
    reliability: Array = field(repr=False)
    shepard: Shepard = field(repr=False)
    curve: Curve = field(repr=False)
    use_rep: str | None = None
    inputs: tuple[Mapping[str, Any], ...] = field(default=(), repr=False)

    def _repr_html_(self) -> str:
        return Comparison({self.name: self})._repr_html_()


class Comparison(dict[str, Audit]):
    """Audits of one X by name. A notebook shows them side by side."""

    def _repr_html_(self) -> str:
        return import_module("shadowcheck.report.audit_page").notebook_html(self)
