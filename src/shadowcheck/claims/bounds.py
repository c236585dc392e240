"""Claims that take a value and a bound, so that the report shows both."""

import operator
from math import inf

import numpy as np
from numpy.typing import ArrayLike

from shadowcheck.claims.claim import Claim, value_text, verdict_if

RELATIONS = {"<": operator.lt, "≤": operator.le, ">": operator.gt, "≥": operator.ge}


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
    return bounded(id, statement, computed, "≤", bound, reason, unit, note)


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
    return bounded(id, statement, computed, "≥", bound, reason, unit, note)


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
    return bounded(id, statement, computed, "<", bound, reason, unit, note)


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
    return bounded(id, statement, computed, ">", bound, reason, unit, note)


def bounded(
    id: str,
    statement: str,
    computed: ArrayLike,
    relation: str,
    bound: float,
    reason: str = "",
    unit: str = "",
    note: str = "",
) -> Claim:
    values, upper = np.asarray(computed, dtype=float), relation in "<≤"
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
