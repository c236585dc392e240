"""Each kind of verdict is computed, and each can turn into `failed`."""

import numpy as np
import pytest

from shadowcheck import InputError
from shadowcheck.claims import (
    above,
    across_seeds,
    at_least,
    at_most,
    below,
    corrects,
    equals,
    holds,
    matches,
    read_figure,
    within,
)

DRAWS = [0.48, 0.49, 0.50, 0.51, 0.52]
SKEWED = -np.log(np.linspace(0, 1, 2002)[1:-1])


@pytest.mark.parametrize(
    ("judge", "evidence", "verdict"),
    [
        (matches, ("0.250", 0.2504), "reproduced"),
        (matches, ("0.250", 0.2506), "failed"),
        (matches, ("0.25", 0.2506), "reproduced"),
        (matches, ("27.4%", 0.2744), "reproduced"),
        (matches, ("27.4%", 0.2746), "failed"),
        (matches, ("16", 15), "failed"),
        (matches, ("16", np.nan), "failed"),
        (matches, ("<0.001", 0.0009), "reproduced"),
        (matches, ("<0.001", 0.001), "failed"),
        (matches, ("≥99%", 0.989), "failed"),
        (matches, ("0.91 ± 0.02", 0.92), "failed"),
        # Student's t for 4 degrees of freedom is 4.604 at 99% and 8.610 at 99.9%, so DRAWS predict
        # 0.5 ± 0.0797 for the printed figure, and 0.5 ± 0.1491 for ours.
        (within, ("0.510", 0.51, DRAWS), "reproduced"),
        (within, ("0.579", 0.51, DRAWS), "consistent"),
        (within, ("0.581", 0.51, DRAWS), "failed"),
        (within, ("0.419", 0.51, DRAWS), "failed"),
        (within, ("0.500", 0.649, DRAWS), "consistent"),
        (within, ("0.500", 0.651, DRAWS), "failed"),
        (within, ("0.500", 99.0, DRAWS), "failed"),
        (within, ("0.500", np.nan, DRAWS), "failed"),
        (within, ("0.500", 0.51, [*DRAWS, np.nan]), "failed"),
        # Many draws speak for themselves: a bell curve fitted to these would reach below 10 and stop at 13.6.
        (within, ("14.5", 11, 10 + SKEWED), "consistent"),
        (within, ("9.5", 11, 10 + SKEWED), "failed"),
        (within, ("16.0", 11, 10 + SKEWED), "failed"),
        (holds, ([True, True], ""), "reproduced"),
        (holds, ([True, False], ""), "failed"),
        (holds, ([np.array([True, False]), True], ""), "failed"),
        (holds, ([], ""), "failed"),
        (holds, (np.nan, ""), "failed"),
        (holds, (True, np.nan), "failed"),
        (holds, ([above("", "", 1, 2)], ""), "failed"),
        (equals, ([2, 2 + 1e-12], 2), "reproduced"),
        (equals, ([2, 2 - 1e-6], 2), "failed"),
        (equals, ([2, np.nan], 2), "failed"),
        (equals, ([], 2), "failed"),
        (equals, (2, [2, 2]), "failed"),
        (at_most, ([1, 2], 2), "reproduced"),
        (at_most, ([1, 2.1], 2), "failed"),
        (at_most, ([1, np.nan], 2), "failed"),
        (at_most, ([], 2), "failed"),
        (at_most, (1, np.inf), "failed"),
        (at_least, ([2, 3], 2), "reproduced"),
        (at_least, ([1.9, 3], 2), "failed"),
        (below, (1.9, 2), "reproduced"),
        (below, (2, 2), "failed"),
        (above, (2.1, 2), "reproduced"),
        (above, (2, 2), "failed"),
        (across_seeds, ([True, True, False],), "reproduced"),
        (across_seeds, ([True, True, False, False],), "fragile"),
        (across_seeds, ([False, True, True],), "failed"),
        (across_seeds, ([np.nan, True, True],), "failed"),
        (across_seeds, ([True],), "failed"),
        (across_seeds, ([],), "failed"),
        (corrects, ("The right statement", [True, True], ""), "corrected"),
        (corrects, ("The right statement", [True, False], ""), "failed"),
    ],
)
def test_the_verdict_follows_the_evidence_and_only_a_failure_is_false(judge, evidence, verdict):
    claim = judge("id", "A statement", *evidence)
    assert (claim.verdict, bool(claim)) == (verdict, verdict != "failed")


def test_an_interval_keeps_to_its_range_and_a_wide_one_is_no_evidence():
    near_one = within("id", "", "0.97", 0.99, [0.95, 0.97, 0.99, 0.99, 1.0], limits=(-1, 1))
    assert (near_one.verdict, near_one.tolerance.split()[2]) == ("consistent", "1.000")
    for limits in [(-1, 1), (-np.inf, np.inf)]:
        wide = within("id", "", "0.814", 0.818, [0.49, 0.62, 0.78, 0.82, 0.87], limits=limits)
        assert wide.failed
        assert "too wide" in wide.note


def test_a_percentage_has_its_interval_in_percent():
    assert within("id", "", "50.0%", 0.51, DRAWS).tolerance.startswith("42.03% to 57.97%")


@pytest.mark.parametrize("outcomes", list(np.ndindex(2, 2, 2, 2, 2)))
def test_stopping_once_settled_gives_the_verdict_of_all_seeds(outcomes):
    remaining = iter([True, *outcomes])
    assert (
        across_seeds("", "", remaining, others=5).verdict == across_seeds("", "", [True, *outcomes]).verdict
    )
    assert (len(list(remaining)) == 2) == (len(set(outcomes[:3])) == 1)


def test_too_few_seeds_to_settle_a_conclusion_fail():
    assert across_seeds("", "", iter([True, True]), others=4).failed


def test_a_varying_claim_fails_with_a_verdict_that_it_did_not_name():
    fragile = across_seeds("id", "A statement", [True, False])
    assert fragile.varying("reproduced", "fragile").verdict == "fragile"
    assert fragile.varying("reproduced").verdict == "failed"
    assert [matches("", "", "1", ours).varying("consistent").verdict for ours in (1, 2)] == [
        "consistent",
        "failed",
    ]


def test_the_published_value_is_a_number_where_it_can_be():
    published = [holds("id", "", True, "", printed=text).published for text in ("27.4%", "about 0", "")]
    assert published == [0.274, "about 0", None]


def test_a_value_in_the_wrong_unit_gets_a_hint():
    assert "multiplied by 100" in matches("", "", "91.2", 0.912).note


@pytest.mark.parametrize(
    ("printed", "value", "half_unit"),
    [
        ("0.91 ± 0.02", 0.91, 0.005),
        ("**0.912**", 0.912, 0.0005),
        ("\N{MINUS SIGN}0.25", -0.25, 0.005),
        ("$-$0.25", -0.25, 0.005),
        ("$0.912$", 0.912, 0.0005),
        (r"91.2\%", 0.912, 0.0005),
        (r"$\mathbf{91.2}_{\pm 0.3}$\%", 0.912, 0.0005),
        ("91.2 +/- 0.3%", 0.912, 0.0005),
        ("12 (34%)", 12, 0.5),
        ("<0.001", 0.001, 0.0005),
        ("1,234", 1234, 0.5),
        ("1{,}234.5", 1234.5, 0.05),
        ("1.234,5", 1234.5, 0.05),
        ("1\N{THIN SPACE}234", 1234, 0.5),
        ("0,912", 0.912, 0.0005),
        (".05**", 0.05, 0.005),
        ("1.20e-3", 0.0012, 5e-6),
        (r"$1.2\times10^{-3}$", 0.0012, 5e-5),
        ("1.2 \N{MULTIPLICATION SIGN} 10⁻³", 0.0012, 5e-5),
        ("(1.2 ± 0.3) x 10^-3", 0.0012, 5e-5),
        ("10³", 1000, 500),
        ("0.612† [0.600, 0.624]", 0.612, 0.0005),
        ("12.5 ms", 12.5, 0.05),
        ("54.7°", 54.7, 0.05),
    ],
)
def test_figures_are_read_as_people_print_them(printed, value, half_unit):
    figure = read_figure(printed)
    assert (figure.value, figure.half_unit) == pytest.approx((value, half_unit), rel=1e-12)


@pytest.mark.parametrize(
    "printed",
    ["high", "0.1-0.3", "44/100", "1.2.3", "0.9 0.8", "2^10", "1e999", r"0.91\foo{2}", "", 0.5, "1" * 999],
)
def test_what_is_not_one_figure_is_refused(printed):
    with pytest.raises(InputError, match=r"Cannot read|must be text"):
        matches("id", "", printed, 0.5)


@pytest.mark.parametrize(
    ("printed", "computed", "text"),
    [
        ("0.217", 0.216553, "0.2166"),
        ("27.4%", 0.278846, "27.88%"),
        ("16", 16, "16"),
        ("1.27e-04", 0.000127284, "1.273e-04"),
        ("3e-14", 3.21e-14, "3.2e-14"),
        ("89", 89.37, "89.4"),
        ("", -3e-16, "0"),
        ("", 123456.7, "123457"),
    ],
)
def test_the_computed_value_has_one_digit_more_than_the_printed(printed, computed, text):
    assert holds("", "", True, computed, printed=printed).shown == text


@pytest.mark.parametrize(
    ("printed", "size"), [("(0.25)", 0.25), ("**(25%)**", 0.25), ("(£1,250)", 1250), ("€(0.25)", 0.25)]
)
def test_brackets_alone_do_not_settle_the_sign(printed, size):
    with pytest.raises(InputError, match="could be negative"):
        matches("id", "", printed, size)
    assert read_figure(printed, brackets="positive").value == size
    assert read_figure(printed, brackets="negative").value == -size
    assert isinstance(holds("id", "", True, size, printed=printed).published, str)


@pytest.mark.parametrize(
    ("printed", "value"), [("(-2.5)", -2.5), ("(+2.5)", 2.5), ("(0.00)", 0), ("(2.5 ± 1)", 2.5), ("2 (1)", 2)]
)
def test_brackets_leave_a_clear_sign_as_it_is(printed, value):
    assert read_figure(printed).value == read_figure(printed, brackets="negative").value == value
