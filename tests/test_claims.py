"""Each kind of verdict is computed, and each can turn into `failed`."""

from dataclasses import replace
from math import inf

import numpy as np
import pytest

from shadowcheck import InputError, recording
from shadowcheck.claims import (
    Article,
    Claim,
    Figure,
    Film,
    Options,
    Section,
    Study,
    Table,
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
from shadowcheck.claims.printed import PrintedFigure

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
        (holds, (np.array([]), ""), "failed"),
        (holds, (np.array([True, None]), ""), "failed"),
        (equals, ([2, None], 2), "failed"),
        (equals, ([2, 2], [2, None]), "failed"),
        (at_most, ([1, None], 2), "failed"),
        (matches, ("1", None), "failed"),
        (within, ("0.500", 0.51, [*DRAWS, None]), "failed"),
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


@pytest.mark.parametrize(
    ("printed", "computed", "factor"),
    [
        ("91.2", 0.912, 100),
        ("12", 0.0124, 1000),
        ("0.912", 91.2, 0.01),
        ("1.5", 1500, 0.001),
        ("2", -2.5, -1),
    ],
)
def test_a_value_in_the_wrong_unit_gets_a_hint(printed, computed, factor):
    hint = f"It would match if multiplied by {factor}: check the unit and sign."
    assert matches("", "", printed, computed).note == hint
    assert matches("", "", printed, computed, note="N.").note == f"N. {hint}"
    assert matches("", "", printed, computed, tolerance=0).note == ""


@pytest.mark.parametrize(("printed", "computed"), [("0", 5), ("2", 3), ("1", 1)])
def test_no_hint_where_it_would_mislead(printed, computed):
    assert matches("", "", printed, computed).note == ""


def claim(verdict, computed, printed="", **fields):
    figure = read_figure(printed) if printed else None
    return Claim("id", "S.", verdict, computed, printed=printed, figure=figure, **fields)


SEEDS = "at half of the other seeds"
HELD = "true at the article's seed and"
WHOLE_CLAIMS = [
    (matches, ("2", 2.5), {}, claim("reproduced", 2.5, "2", tolerance="±0.5", band=(1.5, 2.5))),
    (
        matches,
        ("50%", 0.75),
        {"tolerance": 0.25},
        claim("reproduced", 0.75, "50%", tolerance="±25%", band=(0.25, 0.75)),
    ),
    (matches, ("2", 2), {"tolerance": 0}, claim("reproduced", 2, "2", tolerance="±0", band=(2, 2))),
    (matches, (">=2", 1), {}, claim("failed", 1, ">=2", tolerance=">=2", band=(2, inf))),
    (
        within,
        ("<2", 1, []),
        {},
        claim("reproduced", 1, "<2", tolerance="<2", band=(-inf, 2), may_be=("reproduced",)),
    ),
    *(
        row
        for judge, relation, verdict, worst, band in [
            (at_most, "≤", "failed", 3, (-inf, 2)),
            (below, "<", "failed", 3, (-inf, 2)),
            (at_least, "≥", "reproduced", 2, (2, inf)),
            (above, ">", "failed", 2, (2, inf)),
        ]
        for row in [
            (judge, ([2, 3], 2), {}, claim(verdict, worst, tolerance=f"{relation} 2", band=band)),
            (
                judge,
                ([2, 3], 2),
                {"reason": "why", "unit": "s"},
                claim(verdict, worst, unit="s", tolerance=f"{relation} 2 s (why)", band=band),
            ),
        ]
    ),
    (
        equals,
        (3, 2),
        {"tolerance": 1, "unit": "°"},
        claim("reproduced", 3, unit="°", tolerance="2° ±1", band=(1, 3)),
    ),
    (equals, (2.0, 2), {"tolerance": 0}, claim("reproduced", 2, tolerance="2 ±0", band=(2, 2))),
    (equals, ([1, 2], [1, 2]), {}, claim("reproduced", "all 2 equal", tolerance="exactly")),
    (equals, ([True, True], 1), {}, claim("reproduced", "all 2 equal", tolerance="1 exactly")),
    (equals, ([1e-9, 0], 0), {}, claim("reproduced", "all 2 equal", tolerance="0 ±1e-09")),
    (equals, ([1e-10, 0], 0), {"tolerance": 0}, claim("failed", "off by 1e-10", tolerance="0 ±0")),
    (
        equals,
        ([0.5, 0.75], 0.5),
        {"tolerance": 0.3, "unit": "%"},
        claim("reproduced", "off by 25%", tolerance="50% ±30%"),
    ),
    (equals, ([1, 2], [1, 2, 3]), {}, claim("failed", "shape (2,) against (3,)", tolerance="exactly")),
    (holds, ((-0.5, 1), "all"), {}, claim("reproduced", "all")),
    (
        holds,
        ([above("", "mean", 3, 2), True], 3),
        {"printed": "3", "rule": "R"},
        claim("reproduced", 3, "3", tolerance="R; mean > 2"),
    ),
    (across_seeds, ([1, 1, 1, 0],), {}, claim("reproduced", f"{HELD} 2 of 3 others", tolerance=SEEDS)),
    (across_seeds, ([1, 1, 1, 0, 0],), {}, claim("reproduced", f"{HELD} 2 of 4 others", tolerance=SEEDS)),
    (across_seeds, ([1, 1],), {"others": 0}, claim("failed", f"{HELD} 0 of 0 others", tolerance=SEEDS)),
    (across_seeds, ([1],), {"others": 2}, claim("failed", f"{HELD} 0 of 0 others", tolerance=SEEDS)),
    (
        across_seeds,
        ([0, 1],),
        {"others": 2, "rule": "R"},
        claim(
            "failed",
            "false at the article's seed, true at 1 of 1 others, which settles it for 2",
            tolerance=f"R; {SEEDS}",
        ),
    ),
    (
        across_seeds,
        ([],),
        {},
        claim("failed", "false at the article's seed, true at 0 of 0 others", tolerance=SEEDS),
    ),
]


@pytest.mark.parametrize(("judge", "evidence", "options", "expected"), WHOLE_CLAIMS)
def test_a_claim_has_all_that_the_report_shows(judge, evidence, options, expected):
    assert judge("id", "S.", *evidence, **options) == expected
    assert judge("id", "S.", *evidence, **options, note="N.") == replace(expected, note="N.")


def test_a_correction_has_the_right_statement():
    assert corrects("id", "S.", "T.", True, 3) == claim("corrected", 3, correction="T.")
    assert corrects("id", "S.", "T.", False, 3, printed="4", rule="R") == claim(
        "failed", 3, "4", correction="T.", tolerance="R"
    )


OUTSIDE = "The printed figure is outside the interval."
UNLIKE = "The computed value is unlike its own repeats."
WIDE = "The interval is too wide to refute anything. Add draws, or state the quantity's limits."


@pytest.mark.parametrize(
    ("printed", "computed", "draws", "limits", "verdict", "objection", "interval", "band"),
    [
        ("0.50", 0.5, DRAWS, (-inf, inf), "reproduced", "", "0.420 to 0.580", (0.3459, 0.6541)),
        ("0.58", 0.5, DRAWS, (0, 1), "consistent", "", "0.420 to 0.580", (0.3459, 0.6541)),
        ("0.59", 0.5, DRAWS, (0, 0.64), "failed", OUTSIDE, "0.420 to 0.580", (0.3459, 0.645)),
        ("0.50", 0.3, DRAWS, (0, 1), "failed", UNLIKE, "0.420 to 0.580", (0.295, 0.6541)),
        ("0.50", 0.7, DRAWS, (0, 1), "failed", UNLIKE, "0.420 to 0.580", (0.3459, 0.705)),
        ("0.50", 0.51, DRAWS, (0.2, 0.8), "failed", WIDE, "0.420 to 0.580", (0.475, 0.525)),
        # Draws that agree leave only the printed figure's half unit, whose ends count.
        ("2", 3, [2.5] * 3, (-inf, inf), "consistent", "", "2.5 to 2.5", (2, 3.5)),
        ("3", 2, [2.5] * 3, (-inf, inf), "consistent", "", "2.5 to 2.5", (1.5, 3)),
        # Without limits, the interval may be as wide as the figure or as its own centre, whichever is larger.
        (
            "0.20",
            0.15,
            np.subtract(DRAWS, 0.35),
            (-inf, inf),
            "consistent",
            "",
            "0.070 to 0.230",
            (-0.0041, 0.3041),
        ),
        (
            "0.10",
            0.17,
            np.subtract(DRAWS, 0.33),
            (-inf, inf),
            "consistent",
            "",
            "0.090 to 0.250",
            (0.0159, 0.3241),
        ),
        (
            "0.10",
            0.15,
            np.subtract(DRAWS, 0.35),
            (-inf, inf),
            "failed",
            WIDE,
            "0.070 to 0.230",
            (0.125, 0.175),
        ),
        # The k-th of 1,000 draws is above a further one with probability k / 1,001.
        (
            "1500",
            1400,
            range(1001, 2001),
            (-inf, inf),
            "consistent",
            "",
            "1005.0 to 1996.0",
            (1000.5, 2000.5),
        ),
    ],
    ids=range(12),
)
def test_an_interval_and_its_band(printed, computed, draws, limits, verdict, objection, interval, band):
    judged = within("id", "S.", printed, computed, draws, limits=limits)
    assert judged.band == pytest.approx(band, abs=1e-4)
    tolerance = f"{interval} (99% prediction interval, {len(draws):,} draws)"
    expected = claim(verdict, computed, printed, tolerance=tolerance, may_be=("reproduced", "consistent"))
    assert judged == replace(expected, band=judged.band, note=objection)
    assert (
        within("", "", printed, computed, draws, limits=limits, note="N.").note == f"N. {objection}".strip()
    )


def test_a_claim_reads_as_a_sentence():
    assert repr(Claim("", "It is so...", "reproduced", "in all")) == "reproduced: It is so: in all."
    assert repr(claim("failed", 2, "1", where="a.md:3", note="N.")) == (
        "failed (a.md:3): S: printed 1, computed 2. N."
    )
    assert repr(at_most("", "In X", 0.5, 1, unit="m")) == "reproduced: In X: computed 0.5 m, required ≤ 1 m."


def test_an_asserted_claim_or_table_is_announced(monkeypatch):
    heard, good, bad = [], claim("reproduced", 1), claim("failed", 2)
    monkeypatch.setattr(recording, "listeners", [heard.append])
    assert good
    assert not Table("T", "abc", [[good, "text", bad]])
    assert heard == [good, good, bad]


def test_a_study_gathers_its_claims_in_reading_order():
    first, second = claim("reproduced", 1), claim("failed", 2)
    items = [Figure("F", []), Table("T", "ab", [["text", first]]), second]
    study = Study("s", Article(title="A"), [Section("", "", items[:2]), Section("", "", items[2:])])
    assert (study.items, study.claims) == (items, [first, second])


def test_the_parts_of_a_study_start_plain():
    assert Options() == Options(thorough=False, faces=None)
    assert Article(title="A") == Article(title="A", original="", summary="", lesson="", unchecked={})
    assert Figure("F", []) == Figure("F", [], 3, place="section")
    assert Film("F", [], {}) == Film("F", [], {}, "", place="section")
    assert Section("", "", []).beyond is False
    assert Study("s", Article(title="A"), []).file is None
    assert vars(Claim("id", "S.", "failed", 1)) == {
        **{"id": "id", "statement": "S.", "verdict": "failed", "computed": 1, "figure": None, "band": None},
        **dict.fromkeys(["printed", "unit", "tolerance", "note", "correction", "where"], ""),
        "may_be": (),
    }


ITEMS = "The items of section 'A' must be a list of claims, tables and figures"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (
            lambda: matches("a", "", "1", [1, 2]),
            "The computed value of 'a' must be one number, but is [1, 2].",
        ),
        (lambda: holds("a", "", True, {}), "The computed value of 'a' must be one number, but is {}."),
        (
            lambda: matches("a", "", "1", 1, tolerance=-1),
            "The tolerance of 'a' must be finite and at least 0, but is -1.",
        ),
        (
            lambda: equals("a", "", 1, 1, tolerance=inf),
            "The tolerance of 'a' must be finite and at least 0, but is inf.",
        ),
        (lambda: within("a", "", "1", 1, [1, 2]), "'a' needs at least 3 draws, but has 2. Add seeds."),
        (
            lambda: claim("failed", 1).varying("odd"),
            "Unknown verdict 'odd'. Choose from: reproduced, consistent, fragile, corrected, failed.",
        ),
        (
            lambda: read_figure("1", brackets="odd"),
            "Unknown meaning of brackets 'odd'. Choose from: negative, positive.",
        ),
        (
            lambda: read_figure("(1)"),
            "(1) could be negative, as in accounts, or positive, as a standard error is. "
            'Pass brackets="negative" or brackets="positive" to compared or read_figure.',
        ),
        (lambda: Section("A", "", claim("failed", 1)), f"{ITEMS}, but are a Claim."),
        (lambda: Section("A", "", [0.5]), f"{ITEMS}, but one is a float."),
    ],
    ids=range(10),
)
def test_a_mistake_is_named(call, message):
    with pytest.raises(InputError) as refusal:
        call()
    assert str(refusal.value) == message


def figure(text, value, half_unit, percent=False, scientific=False, relation="", error=None, aside=""):
    return PrintedFigure(text, value, half_unit, percent, scientific, relation, error, aside)


@pytest.mark.parametrize(
    "expected",
    [
        figure("<= 2e1", 20, 5, scientific=True, relation="≤"),
        figure("12 (34%) [a]", 12, 0.5, error=figure("34%", 0.34, 0.005, percent=True), aside="[a]"),
        figure("5% ± 2", 0.05, 0.005, percent=True, error=figure("2", 0.02, 0.005, percent=True)),
        figure("5% (2)", 0.05, 0.005, percent=True, error=figure("2", 2, 0.5)),
    ],
    ids=lambda expected: expected.text,
)
def test_a_figure_has_its_bound_error_and_aside(expected):
    assert read_figure(expected.text) == expected


def test_decimal_commas_settle_only_what_is_ambiguous():
    texts = ["1,234", "1.234", "1,234.5", "1,234,567", "0.123"]
    assert [read_figure(text, decimal_comma=True).value for text in texts] == [
        1.234,
        1234,
        1234.5,
        1234567,
        0.123,
    ]
    assert read_figure("5 ± 1,234", decimal_comma=True).error.value == 1.234
    assert read_figure("5 ± 1,234").error.value == 1234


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
        ("+ 1'234", 1234, 0.5),
        ("- 10^2", -100, 50),
        ("1E2", 100, 50),
        ("1.234", 1.234, 0.0005),
        ("1.234.567", 1234567, 0.5),
        ("$~5%$", 0.05, 0.005),
        ("$5%$ ± 1", 0.05, 0.005),
        ("0" * 199 + "1", 1, 0.5),
    ],
)
def test_figures_are_read_as_people_print_them(printed, value, half_unit):
    figure = read_figure(printed)
    assert (figure.value, figure.half_unit) == pytest.approx((value, half_unit), rel=1e-12)


@pytest.mark.parametrize(
    "printed",
    [
        "high",
        "0.1-0.3",
        "44/100",
        "1.2.3",
        "0.9 0.8",
        "2^10",
        "1e999",
        "1e-999",
        "9e308",
        "1 23",
        r"0.91\foo{2}",
        "",
        0.5,
        "0" * 201,
    ],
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
        ("16", 16.25, "16.2"),
        ("16.0", 16, "16.00"),
        ("0.00", -1e-9, "0.000"),
        ("0.0%", -1e-9, "0.00%"),
        ("5%", 0.05, "5.0%"),
        ("1e2", 0.5, "5.0e-01"),
        ("1.0e-3", 0, "0.00000e+00"),
        ("1.234567890123", 1.234567890123, "1.234567890"),
        ("0.000000000000", 0, "0.000000000"),
        ("1", 1e12 + 0.25, "1000000000000"),
        ("1%", 1e9, "100000000000%"),
        ("1", inf, "inf"),
        ("<0.1", 0.000123456, "0.0001235"),
        ("", np.nan, "nan"),
        ("", 2e-12, "2e-12"),
        ("", 1e-12, "0"),
        ("", 999.94, "999.9"),
        ("", 1e15, "1e+15"),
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
