"""The points that the page's script draws, with all that it says about each."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from shadowcheck.auditing import Audit
from shadowcheck.findings import Finding
from shadowcheck.validation import Array

GRID = 1_000_000  # positions are whole numbers up to this
LISTED_CASES = 100
KEPT_SHARE = 0.05  # of the drawn points may go to the worst rows of one finding


def points_data(audits: Sequence[Audit], most: int) -> dict[str, Any]:
    """Lists by point. The first `drawn` are drawn, and the rest are only their true neighbours.

    `rows` has each point's row of X. Everything else refers to points, not rows.
    """
    first = audits[0]
    drawn = drawn_rows(audits, most)
    near = first.neighbors[drawn]
    rows = np.r_[drawn, np.setdiff1d(near[near >= 0], drawn)]
    point_of = np.full(first.scores.n, -1)
    point_of[rows] = np.arange(len(rows))
    examined = np.flatnonzero((near >= 0).any(axis=1))
    return {
        "drawn": len(drawn),
        "rows": rows.tolist(),
        "ids": None if first.ids is None else [str(name) for name in first.ids[rows]],
        "labels": None if first.labels is None else _groups(first.labels, rows),
        "neighbors": dict(zip(examined.tolist(), point_of[near[examined]].tolist(), strict=True)),
        "sampled": bool((first.neighbors < 0).any()),
        "maps": [_map(audit, rows, point_of) for audit in audits],
    }


def drawn_rows(audits: Sequence[Audit], most: int) -> Array:
    """At most `most` rows, in random order so that no label covers another.

    The worst rows of each finding go before the scored ones, and those before the rest.
    """
    first, generator = audits[0], np.random.default_rng(0)
    turn = generator.random(first.scores.n) + np.isnan(first.reliability)
    for audit in audits:
        for finding in audit.findings:
            if not _is_of_whole_groups(finding, audit):
                turn[finding.rows[: int(KEPT_SHARE * most)]] = -1
    return generator.permutation(np.argsort(turn)[:most])


def _is_of_whole_groups(finding: Finding, audit: Audit) -> bool:
    """Whether the fault lies in groups as such, so that no row of them is worse than another."""
    if not finding.groups:
        return False
    touched = set(audit.membership[finding.rows])
    return sum(name in touched for name in audit.membership) == len(finding.rows)


def _map(audit: Audit, rows: Array, point_of: Array) -> dict[str, Any]:
    x, y = _positions(audit.embedding)[:, rows].tolist()
    return {
        "name": audit.name,
        "x": x,
        "y": y,
        "reliability": np.nan_to_num(100 * audit.reliability[rows], nan=-1).round().astype(int).tolist(),
        "islands": _groups(audit.membership, rows) if audit.labels is None else None,
        "findings": [_finding(finding, audit, point_of) for finding in audit.findings],
    }


def _finding(finding: Finding, audit: Audit, point_of: Array) -> dict[str, Any]:
    points = point_of[finding.rows]
    return {
        "code": finding.code,
        "message": finding.message,
        "rowCount": len(finding.rows),
        "points": points[points >= 0].tolist(),
        "cases": finding.groups[:LISTED_CASES],
        "ofGroups": _is_of_whole_groups(finding, audit),
    }


def _groups(membership: Array, rows: Array) -> dict[str, Any]:
    """The `names`, largest group first, and the position among them `of` each point, or -1."""
    names = [name for name, _ in Counter(membership).most_common() if name]
    position = {name: number for number, name in enumerate(names)}
    return {"names": names, "of": [position.get(name, -1) for name in membership[rows]]}


def _positions(embedding: Array) -> Array:
    """Two coordinates on a grid, which a browser draws well at any offset and scale."""
    plane = embedding[:, :2].astype(float)
    plane /= np.abs(plane).max() or 1
    plane -= plane.min(axis=0)
    plane /= plane.max() or 1
    in_order = np.linspace(1, 0, len(plane))  # the second coordinate of a map that has only one
    return (GRID * np.vstack([plane.T, in_order])[:2]).round().astype(int)
