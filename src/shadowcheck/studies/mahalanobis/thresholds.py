"""Beyond the article: false alarms of fixed and of calibrated thresholds on the distance."""

import numpy as np
from scipy import stats

from shadowcheck.linear import mahalanobis, span
from shadowcheck.studies.claims import holds
from shadowcheck.studies.figures import Figure, Panel, curve
from shadowcheck.studies.study import Section, Table
from shadowcheck.validation import Array

ALARM_RATE = 0.05


def fixed_threshold(dims: Array, distances: Array) -> Section:
    fixed = (distances**2 > stats.chi2.isf(ALARM_RATE, 2)).mean(axis=1)
    scaled = (distances**2 > stats.chi2.isf(ALARM_RATE, dims)[:, None]).mean(axis=1)
    rates = {"fixed at d = 2": fixed, "chi-square for each d": scaled}
    return Section(
        "A fixed threshold raises false alarms",
        "None of the article's queries is an anomaly, so every alarm on them is false. Each threshold aims "
        "at 5%. Uniform data has light tails, so the chi-square one errs on the safe side.",
        [
            *_alarms("False alarms on the article's data", dims, rates),
            holds(
                "fixed-threshold",
                "A threshold set in 2 dimensions ends up flagging every normal point.",
                [*(np.diff(fixed) >= 0), fixed[0] <= ALARM_RATE, fixed[-1] == 1],
                f"from {fixed[0]:.1%} to {fixed[-1]:.1%}",
            ),
            holds(
                "chi-square-uniform",
                "A chi-square threshold keeps false alarms under 5% in every dimension.",
                scaled <= ALARM_RATE,
                f"at most {scaled.max():.1%}",
            ),
        ],
        beyond=True,
    )


def calibrated_threshold(fits: int) -> Section:
    rng, dims = np.random.default_rng(0), 2 ** np.arange(1, 7)
    trials = np.array([[_false_alarms(rng, int(dim)) for dim in dims] for _ in range(fits)])
    (known, naive, exact), errors = trials.mean(axis=0).T, 4 * stats.sem(trials).T
    rates = {"chi-square, known covariance": known, "chi-square, 100 rows": naive, "F, 100 rows": exact}
    claims = [
        holds(
            id,
            f"{statement} gives 5% false alarms in every dimension (within four standard errors).",
            np.abs(rate - ALARM_RATE) < error,
            f"{rate.min():.1%} to {rate.max():.1%}",
        )
        for id, statement, rate, error in [
            ("chi-square-exact", "With a known covariance, the chi-square threshold", known, errors[0]),
            ("f-exact", "With an estimated covariance, the F threshold", exact, errors[2]),
        ]
    ]
    too_low = holds(
        "chi-square-small-sample",
        "With an estimated covariance, the chi-square threshold is too low once d nears the sample's size.",
        naive[-1] > ALARM_RATE + errors[1, -1],
        f"{naive[-1]:.1%} at d = {dims[-1]}",
    )
    return Section(
        "A calibrated threshold holds its rate",
        "For Gaussian data with known mean and covariance, the squared distance is chi-square with d degrees "
        "of freedom. If both are estimated from n rows, it is d (n + 1)(n - 1) / (n (n - d)) times "
        f"F(d, n - d). Each rate comes from {fits} samples of 100 rows, with 100 queries each.",
        [*_alarms("False alarms on Gaussian data", dims, rates), *claims, too_low],
        beyond=True,
    )


def _false_alarms(rng: np.random.Generator, dim: int, rows: int = 100) -> list[float]:
    sample, queries = rng.normal(size=(2, rows, dim))
    known = mahalanobis(span(sample).whitened, queries).distances ** 2  # the true mean and covariance
    estimated = mahalanobis(sample, queries).distances ** 2
    chi_square = stats.chi2.isf(ALARM_RATE, dim)
    exact = stats.f.isf(ALARM_RATE, dim, rows - dim) * dim * (rows**2 - 1) / (rows * (rows - dim))
    return [np.mean(known > chi_square), np.mean(estimated > chi_square), np.mean(estimated > exact)]


def _alarms(caption: str, dims: Array, rates: dict[str, Array]) -> tuple[Figure, Table]:
    lines = [curve(dims, 100 * rate, name) for name, rate in rates.items()]
    rows = [[str(dim), *(f"{rate[step]:.1%}" for rate in rates.values())] for step, dim in enumerate(dims)]
    panel = Panel("", lines, "dimension d", "false alarms (%)", log_x=True)
    return Figure(f"{caption}.", [panel], columns=1), Table(caption, ["d", *rates], rows)
