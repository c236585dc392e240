"""Beyond the article: false alarms of fixed and of calibrated thresholds on the distance."""

import numpy as np
import pandas as pd
import plotly.express as px
import plotly.graph_objects as go
from numpy.typing import NDArray
from scipy import stats

from shadowcheck.claims import Figure, Section, Table, above, at_most, holds
from shadowcheck.linear import mahalanobis, span
from shadowcheck.studies.figures import TEMPLATE
from shadowcheck.studies.workers import in_workers

ALARM_RATE = 0.05
SMALL_SAMPLE = 100


def fixed_threshold(dims: NDArray, distances: NDArray) -> Section:
    fixed = (distances**2 > stats.chi2.isf(ALARM_RATE, 2)).mean(axis=1)
    scaled = (distances**2 > stats.chi2.isf(ALARM_RATE, dims)[:, None]).mean(axis=1)
    rates = pd.DataFrame({"fixed at d = 2": fixed, "chi-square for each d": scaled}, dims)
    caption = "Normal points flagged as anomalies. A threshold must grow with the dimension."
    return Section(
        "A fixed threshold raises false alarms",
        "None of the article's queries is an anomaly, so every alarm on them is false. Each threshold aims "
        "at 5%. Uniform data has light tails, so the chi-square one errs on the safe side.",
        [
            Figure(caption, [_plot(rates)], place="key"),
            _table("False alarms on the article's data", rates),
            holds(
                "fixed-threshold",
                "A threshold set in 2 dimensions ends up flagging every normal point.",
                [np.diff(fixed) >= 0, fixed[0] <= ALARM_RATE, fixed[-1] == 1],
                f"from {fixed[0]:.1%} to {fixed[-1]:.1%}",
                rule=f"from at most {ALARM_RATE:.0%} to 100%, never falling",
            ),
            at_most(
                "chi-square-uniform",
                "A chi-square threshold keeps false alarms down in every dimension.",
                scaled,
                ALARM_RATE,
                reason="its aim",
                unit="%",
            ),
        ],
        beyond=True,
    )


def calibrated_threshold(fits: int) -> Section:
    dims = 2 ** np.arange(1, 7)
    trials = np.array(in_workers(_false_alarms, dims.tolist(), [fits]))
    thresholds = ["chi-square, known covariance", "chi-square, 100 rows", "F, 100 rows"]
    rates = pd.DataFrame(trials.mean(axis=1), dims, thresholds)
    known, naive, exact = rates.to_numpy().T
    errors = stats.sem(trials, axis=1).T
    claims = [
        at_most(
            id,
            f"{statement} gives 5% false alarms in every dimension (the greatest miss is shown).",
            np.abs(rate - ALARM_RATE) / error,
            4,
            unit="standard errors",
        )
        for id, statement, rate, error in [
            ("chi-square-exact", "With a known covariance, the chi-square threshold", known, errors[0]),
            ("f-exact", "With an estimated covariance, the F threshold", exact, errors[2]),
        ]
    ]
    too_low = above(
        "chi-square-small-sample",
        f"With an estimated covariance, the chi-square threshold gives too many at d = {dims[-1]}.",
        naive[-1],
        ALARM_RATE + 4 * errors[1, -1],
        reason="four standard errors over its aim",
        unit="%",
    )
    caption = "False alarms on Gaussian data"
    return Section(
        "A calibrated threshold holds its rate",
        "For Gaussian data with known mean and covariance, the squared distance is chi-square with d degrees "
        "of freedom. If both are estimated from n rows, it is d (n + 1)(n - 1) / (n (n - d)) times "
        f"F(d, n - d). Each rate comes from {fits} samples of 100 rows, with 100 queries each.",
        [Figure(f"{caption}.", [_plot(rates)]), _table(caption, rates), *claims, too_low],
        beyond=True,
    )


def _false_alarms(dim: int, fits: int) -> list[list[float]]:
    rows, rates = SMALL_SAMPLE, []
    chi_square = stats.chi2.isf(ALARM_RATE, dim)
    exact = stats.f.isf(ALARM_RATE, dim, rows - dim) * dim * (rows**2 - 1) / (rows * (rows - dim))
    rng = np.random.default_rng(dim)
    for _ in range(fits):
        sample, queries = rng.normal(size=(2, rows, dim))
        known = mahalanobis(span(sample).whitened, queries).distances ** 2  # the true mean and covariance
        estimated = mahalanobis(sample, queries).distances ** 2
        rates.append(
            [np.mean(known > chi_square), np.mean(estimated > chi_square), np.mean(estimated > exact)]
        )
    return rates


def _plot(rates: pd.DataFrame) -> go.Figure:
    labels = {"index": "dimension d", "value": "false alarms", "variable": "threshold"}
    plot = px.line(rates, line_dash="variable", markers=True, log_x=True, labels=labels, template=TEMPLATE)
    return plot.update_xaxes(tickvals=rates.index).update_yaxes(tickformat=".0%")


def _table(caption: str, rates: pd.DataFrame) -> Table:
    rows = [[str(dim), *(f"{rate:.1%}" for rate in row)] for dim, row in rates.iterrows()]
    return Table(caption, ["d", *rates], rows)
