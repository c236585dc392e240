"""Each kind of verdict is computed, and each can turn into `failed`."""

import numpy as np
import pytest

from shadowcheck.studies.claims import across_seeds, corrects, equals, holds, matches, within
from shadowcheck.studies.study import compared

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
        # Student's t for 4 degrees of freedom is 4.604 at 99%, so DRAWS predict 0.5 ± 0.0797.
        (within, ("0.510", 0.51, DRAWS), "reproduced"),
        (within, ("0.579", 0.51, DRAWS), "consistent"),
        (within, ("0.581", 0.51, DRAWS), "failed"),
        (within, ("0.419", 0.51, DRAWS), "failed"),
        (within, ("0.500", np.nan, DRAWS), "failed"),
        (within, ("0.500", 0.51, [*DRAWS, np.nan]), "failed"),
        # Many draws speak for themselves: a bell curve fitted to these would reach below 0 and stop at 3.6.
        (within, ("4.5", 1, SKEWED), "consistent"),
        (within, ("-0.5", 1, SKEWED), "failed"),
        (within, ("6.0", 1, SKEWED), "failed"),
        (holds, ([True, True], ""), "reproduced"),
        (holds, ([True, False], ""), "failed"),
        (holds, ([], ""), "failed"),
        (equals, ([2, 2 + 1e-12], 2), "reproduced"),
        (equals, ([2, 2 - 1e-6], 2), "failed"),
        (equals, ([2, np.nan], 2), "failed"),
        (across_seeds, ([True, True, False],), "reproduced"),
        (across_seeds, ([True, True, False, False],), "fragile"),
        (across_seeds, ([False, True, True],), "failed"),
        (corrects, ("The right statement", [True, True], ""), "corrected"),
        (corrects, ("The right statement", [True, False], ""), "failed"),
    ],
)
def test_the_verdict_follows_the_evidence(judge, evidence, verdict):
    assert judge("id", "A statement", *evidence).verdict == verdict


def test_a_varying_claim_fails_with_a_verdict_that_it_did_not_name():
    fragile = across_seeds("id", "A statement", [True, False])
    assert fragile.varying("reproduced", "fragile").verdict == "fragile"
    assert fragile.varying("reproduced").verdict == "failed"


def test_the_published_value_is_a_number_where_it_can_be():
    published = [holds("id", "", True, "", printed=text).published for text in ("27.4%", "about 0", "")]
    assert published == [0.274, "about 0", None]


def test_each_cell_of_a_table_is_judged_against_its_own_figure():
    table = compared("t", "Caption", "Row", {"a": "1 2", "b": "3 4"}, {"Left": [1, 3], "Right": [2, 5]})
    assert [(claim.id, claim.verdict) for claim in table.claims] == [
        ("t-a-left", "reproduced"),
        ("t-a-right", "reproduced"),
        ("t-b-left", "reproduced"),
        ("t-b-right", "failed"),
    ]
