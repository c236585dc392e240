"""Claims about one printed figure, a bound, an identity or a condition. Each of them can give `failed`."""

import operator
from collections.abc import Sequence
from dataclasses import replace
from math import inf
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from shadowcheck.claims.claim import EXACT, Claim, Value, value_text, verdict_if
from shadowcheck.claims.printed import PrintedFigure, find_figure, read_figure
from shadowcheck.errors import InputError

RELATIONS = {"<": operator.lt, "≤": operator.le, ">": operator.gt, "≥": operator.ge}


def matches(
    id: str,
    statement: str,
    printed: str | PrintedFigure,
    computed: float,
    *,
    tolerance: float | None = None,
    note: str = "",
) -> Claim:
    """`reproduced` if the computed value rounds to the printed digits.

    Parameters
    ----------
    id, statement
        A name that is unique in the study, and what is claimed.
    printed
        The figure as text; see `read_figure`. A bound such as "<0.001" is checked as one.
    computed
        The value. Against a percentage, it is a fraction.
    tolerance
        How far off it may be. The default is half a unit in the last printed place.
    note
        Further evidence for the report.

    Examples
    --------
    >>> [matches("pi", "Pi", printed, np.pi).verdict for printed in ("3.14", "3.15", "<4")]
    ['reproduced', 'failed', 'reproduced']
    """
    figure, value = read_figure(printed), _as_number(computed, id)
    if figure.relation:
        claim = _bounded(id, statement, value, figure.relation, figure.value, note=note)
        return replace(claim, printed=figure.text, figure=figure, tolerance=figure.text)
    allowed = figure.half_unit if tolerance is None else _checked(tolerance, id)
    close = abs(value - figure.value) <= allowed * (1 + EXACT)
    if not close and tolerance is None:
        note = f"{note} {_scale_hint(figure, value)}".strip()
    return Claim(
        id,
        statement,
        verdict_if(close),
        value,
        printed=figure.text,
        figure=figure,
        tolerance=f"±{allowed * 100:g}%" if figure.percent else f"±{allowed:g}",
        band=(figure.value - allowed, figure.value + allowed),
        note=note,
    )


def _scale_hint(figure: PrintedFigure, value: float) -> str:
    for factor in (100, 1000, 0.01, 0.001, -1):
        if figure.value and abs(value * factor - figure.value) <= figure.half_unit:
            return f"It would match if multiplied by {factor}: check the unit and sign."
    return ""


def at_most(
    id: str,
    statement: str,
    computed: ArrayLike,
    bound: float,
    *,
    reason: str = "",
    unit: str = "",
    note: str = "",
) -> Claim:
    """`reproduced` if no computed value is over the bound. The one nearest to failing is shown.

    Parameters
    ----------
    id, statement
        A name that is unique in the study, and what is claimed.
    computed
        One number or many. None at all, or NaN, fails.
    bound
        The limit, which must be finite.
    reason
        Why the limit is there and not elsewhere. The report shows it beside the limit.
    unit
        Shown after the value and the limit. With "%", fractions are shown as percentages.
    note
        Further evidence for the report.

    Examples
    --------
    >>> at_most("alarms", "False alarms are rare.", [0.02, 0.07], 0.05, reason="the stated rate", unit="%")
    failed: False alarms are rare: computed 7%, required ≤ 5% (the stated rate).
    """
    return _bounded(id, statement, computed, "≤", bound, reason, unit, note)


def at_least(
    id: str,
    statement: str,
    computed: ArrayLike,
    bound: float,
    *,
    reason: str = "",
    unit: str = "",
    note: str = "",
) -> Claim:
    """`reproduced` if no computed value is under the bound.

    Parameters
    ----------
    id, statement, computed, bound, reason, unit, note
        As in `at_most`.

    Examples
    --------
    >>> at_least("recall", "Recall", 0.9, 0.9).verdict
    'reproduced'
    """
    return _bounded(id, statement, computed, "≥", bound, reason, unit, note)


def below(
    id: str,
    statement: str,
    computed: ArrayLike,
    bound: float,
    *,
    reason: str = "",
    unit: str = "",
    note: str = "",
) -> Claim:
    """`reproduced` if every computed value is under the bound.

    Parameters
    ----------
    id, statement, computed, bound, reason, unit, note
        As in `at_most`.

    Examples
    --------
    >>> below("falls", "Each step falls.", np.diff([3, 2, 2]), 0).verdict
    'failed'
    """
    return _bounded(id, statement, computed, "<", bound, reason, unit, note)


def above(
    id: str,
    statement: str,
    computed: ArrayLike,
    bound: float,
    *,
    reason: str = "",
    unit: str = "",
    note: str = "",
) -> Claim:
    """`reproduced` if every computed value is over the bound.

    Parameters
    ----------
    id, statement, computed, bound, reason, unit, note
        As in `at_most`.

    Examples
    --------
    >>> above("rises", "Each step rises.", np.diff([1, 2, 4]), 0).verdict
    'reproduced'
    """
    return _bounded(id, statement, computed, ">", bound, reason, unit, note)


def _bounded(
    id: str,
    statement: str,
    computed: ArrayLike,
    relation: str,
    bound: float,
    reason: str = "",
    unit: str = "",
    note: str = "",
) -> Claim:
    values = np.asarray(computed, dtype=float)
    upper = relation in ("<", "≤")
    nearest_to_failing = np.max if upper else np.min
    worst = float(nearest_to_failing(values)) if values.size else np.nan
    return Claim(
        id,
        statement,
        verdict_if(np.isfinite(bound) and RELATIONS[relation](worst, bound)),
        worst,
        unit=unit,
        tolerance=f"{relation} {value_text(bound, unit)}" + (reason and f" ({reason})"),
        band=(-inf, float(bound)) if upper else (float(bound), inf),
        note=note,
    )


def equals(
    id: str,
    statement: str,
    computed: ArrayLike,
    expected: ArrayLike,
    *,
    tolerance: float = EXACT,
    unit: str = "",
    note: str = "",
) -> Claim:
    """`reproduced` if an identity holds in every entry. A single value is shown; of many, the worst gap.

    Parameters
    ----------
    id, statement, note
        As in `matches`.
    computed, expected
        Numbers. `expected` must broadcast to the shape of `computed`.
    tolerance
        The largest absolute gap allowed.
    unit
        Shown after the values. With "%", fractions are shown as percentages.

    Examples
    --------
    >>> equals("circle", "Points on the unit circle", np.hypot([0.6, 0.28], [0.8, 0.96]), 1).verdict
    'reproduced'
    """
    ours, theirs = np.asarray(computed, dtype=float), np.asarray(expected, dtype=float)
    required = f"±{_checked(tolerance, id):g}"
    if np.asarray(computed).dtype.kind in "iub" and tolerance == EXACT:
        required = "exactly"
    elif unit == "%":
        required = f"±{value_text(tolerance, unit)}"
    if theirs.size == 1:
        required = f"{value_text(theirs.item(), unit)} {required}"
    try:
        gap = np.abs(ours - np.broadcast_to(theirs, ours.shape)).max()
    except ValueError:  # other shapes, or nothing to compare
        shapes = f"shape {ours.shape} against {theirs.shape}"
        return Claim(id, statement, "failed", shapes, tolerance=required, note=note)
    verdict = verdict_if(gap <= tolerance)
    if ours.size == 1:
        band = theirs.item() - tolerance, theirs.item() + tolerance
        return Claim(id, statement, verdict, ours.item(), unit=unit, tolerance=required, band=band, note=note)
    are_equal = gap <= min(tolerance, EXACT)
    evidence = f"all {ours.size:,} equal" if are_equal else f"off by {value_text(gap, unit)}"
    return Claim(id, statement, verdict, evidence, tolerance=required, note=note)


def holds(
    id: str,
    statement: str,
    condition: ArrayLike | Sequence[object],
    computed: Value,
    *,
    printed: str = "",
    rule: str = "",
    note: str = "",
) -> Claim:
    """`reproduced` if every entry of `condition` is true. For a threshold, prefer `at_most` and its kin.

    Parameters
    ----------
    id, statement, note
        As in `matches`.
    condition
        Truth values, or other claims, whose requirements are then shown. Nothing at all, or NaN, fails.
    computed
        The evidence to show, as a number or text. NaN fails.
    printed
        The article's figure, if it has one.
    rule
        What was required, in words, for the report.

    Examples
    --------
    >>> holds("even", "Every count is even.", np.array([2, 4]) % 2 == 0, "2 and 4").verdict
    'reproduced'
    """
    parts: Sequence[Any] = condition if isinstance(condition, list | tuple) else [condition]
    rules = [f"{part.statement} {part.tolerance}" for part in parts if isinstance(part, Claim)]
    value = computed if isinstance(computed, str) else _as_number(computed, id)
    has_evidence = len(parts) > 0 and (isinstance(value, str) or not np.isnan(value))
    required = "; ".join(filter(None, [rule, *rules]))
    return Claim(
        id,
        statement,
        verdict_if(has_evidence and all(map(is_true, parts))),
        value,
        printed=printed,
        figure=find_figure(printed),
        tolerance=required,
        note=note,
    )


def corrects(
    id: str,
    statement: str,
    correction: str,
    evidence: ArrayLike | Sequence[object],
    computed: Value,
    *,
    printed: str = "",
    rule: str = "",
) -> Claim:
    """`corrected` if the evidence is all true: it must both refute `statement` and show `correction`.

    Parameters
    ----------
    id, statement, computed, printed, rule
        As in `holds`.
    correction
        The right statement.
    evidence
        As the `condition` of `holds`.

    Examples
    --------
    >>> corrects("pi", "Pi is 3.", "It is a little more.", 3 < np.pi < 3.2, np.pi).verdict
    'corrected'
    """
    claim = holds(id, statement, evidence, computed, printed=printed, rule=rule)
    return replace(claim, verdict=verdict_if(not claim.failed, "corrected"), correction=correction)


def is_true(condition: Any) -> bool:
    """Whether there are entries and all are true. To Python, NaN would be."""
    if isinstance(condition, Claim):
        return not condition.failed
    entries = np.asarray(condition, dtype=float)
    return entries.size > 0 and bool(np.all(np.abs(entries) > 0))


def _as_number(computed: Any, id: str) -> float:
    try:
        return np.asarray(computed, dtype=float).item()
    except (TypeError, ValueError):
        raise InputError(f"The computed value of {id!r} must be one number, but is {computed!r}.") from None


def _checked(tolerance: float, id: str) -> float:
    if not 0 <= tolerance < inf:
        raise InputError(f"The tolerance of {id!r} must be finite and at least 0, but is {tolerance}.")
    return tolerance
