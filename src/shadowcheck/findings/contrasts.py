"""Statements about groups that the map makes and the data contradicts."""

import numpy as np

from shadowcheck.findings.catalogue import detector
from shadowcheck.findings.evidence import MapEvidence
from shadowcheck.findings.graphs import firsts, worst_first, worst_pairs
from shadowcheck.findings.groups import MOST_GROUPS, Groups
from shadowcheck.findings.margins import FEWEST_ROWS, NOTICEABLE, SIGMAS
from shadowcheck.findings.results import Check, Finding
from shadowcheck.findings.wording import counted, times
from shadowcheck.validation import Array

APART, MIXED = 0.9, 0.75  # separations in X and in the map
OPPOSITE_SIZE, OPPOSITE_DISTANCE = 1.1, 1.2  # how far X must say the reverse
DISTORTED = 3  # without a reversal, how many times the map's ratio must be off
NEARBY = 20  # groups that a reader might call near to one


@detector()
def merged(evidence: MapEvidence, margin: float = 1) -> Finding | Check:
    """Labelled groups that are apart in X are drawn on each other."""
    reason = "there are no labels" if evidence.data.classes is None else _why_too_few(evidence, 2)
    if reason:
        return Check("merged", "not_applicable", reason)
    groups, (data, drawn) = evidence.groups, evidence.statistics
    before, after = data.separation, drawn.separation
    rows = 4 / (1 / data.sampled[:, None] + 1 / data.sampled)
    error = np.sqrt((before * (1 - before) + after * (1 - after)) / rows)
    lost, give = before - after, (1 - margin) * (APART - MIXED) / 2
    marked = (before >= APART - give) & (after <= MIXED + give) & (lost > margin * SIGMAS * error)
    cases = worst_pairs(np.triu(marked * lost))
    if not len(cases):
        return Check("merged", "clear", "no two groups that are apart in X are drawn on each other")
    worst, (first, second) = tuple(cases[0]), map(groups.spoken, groups.names[cases[0]])
    return _finding(
        "merged",
        groups,
        cases,
        f"{first} and {second} are drawn on each other, but are apart in X: neighbours tell them apart "
        f"{after[worst]:.0%} of the time in the map, and {before[worst]:.0%} in X.",
        "Do not read this overlap as likeness. "
        + (
            "The projection drops the directions in which they differ: try further axes, or map them alone."
            if evidence.is_linear
            else "Map these groups alone, or try fewer neighbours, another seed or one more dimension."
        ),
    )


@detector()
def misleading_size(evidence: MapEvidence, margin: float = 1) -> Finding | Check:
    """The widths of groups in the map belie how much they vary in X."""
    if reason := _why_too_few(evidence, 2):
        return Check("misleading_size", "not_applicable", reason)
    groups, (data, drawn) = evidence.groups, evidence.statistics
    in_data, in_map = data.floored(data.spread), drawn.floored(drawn.spread)
    before, after = in_data[:, None] / in_data, in_map[:, None] / in_map
    variance = data.spread_error**2 + drawn.spread_error**2
    cases = worst_pairs(_overstated(before, after, variance[:, None] + variance, OPPOSITE_SIZE, margin))
    if not len(cases):
        return Check("misleading_size", "clear", "no group's width clearly belies how much it varies in X")
    worst, (first, second) = tuple(cases[0]), map(groups.spoken, groups.names[cases[0]])
    return _finding(
        "misleading_size",
        groups,
        cases,
        f"In the map {first} is {times(after[worst])} as wide as {second}, but in X it varies "
        f"{times(before[worst])} as much.",
        "Do not read a group's width as its variety; the group table has each spread in X. "
        + (
            "A projection shows only the variation along its axes."
            if evidence.is_linear
            else "t-SNE and UMAP even out density, so width follows the number of rows. Try densMAP."
        ),
    )


@detector()
def misleading_distance(evidence: MapEvidence, margin: float = 1) -> Finding | Check:
    """The map draws a group near to one that it is far from in X, or the reverse."""
    if reason := _why_too_few(evidence, 3):
        return Check("misleading_distance", "not_applicable", reason)
    groups, (data, drawn) = evidence.groups, evidence.statistics
    in_data, in_map = data.floored(data.distance), drawn.floored(drawn.distance)
    variances = data.distance_error**2 + drawn.distance_error**2
    severities, triples = np.zeros(groups.count), np.zeros((groups.count, 3), np.intp)
    for group in range(groups.count):
        others = np.delete(np.arange(groups.count), group)
        nearby = others[np.argsort(in_map[group, others], kind="stable")[:NEARBY]]
        before = in_data[group, others] / in_data[group, nearby, None]
        after = in_map[group, others] / in_map[group, nearby, None]
        variance = variances[group, others] + variances[group, nearby, None]
        severity = _overstated(before, after, variance, OPPOSITE_DISTANCE, margin)
        near, far = np.unravel_index(severity.argmax(), severity.shape)
        severities[group], triples[group] = severity[near, far], (group, nearby[near], others[far])
    cases = triples[worst_first(severities)]
    if not len(cases):
        return Check("misleading_distance", "clear", "no distance between groups clearly belies that in X")
    group, near, far = cases[0]
    before, after = in_data[group, far] / in_data[group, near], in_map[group, far] / in_map[group, near]
    name, near_name, far_name = map(groups.spoken, groups.names[cases[0]])
    return _finding(
        "misleading_distance",
        groups,
        cases,
        f"In the map {name} is {times(after)} as far from {far_name} as from {near_name}, but in X it is "
        f"{times(before)} as far.",
        "Do not read which groups are related from the layout; the group table has each one's nearest in X. "
        + (
            "A projection shortens some distances more than others."
            if evidence.is_linear
            else "A method that follows neighbours places groups loosely. Try a PCA of the group means."
        ),
    )


def _overstated(before: Array, after: Array, variance: Array, opposite: float, margin: float) -> Array:
    """Above 0 where a ratio of lengths in the map, `after`, clearly overstates that in X.

    Either the map shows a noticeable difference and X has the reverse, or the ratio is many times off.
    A reversal counts as worse than any exaggeration. `variance` is that of the quotient's logarithm.
    """
    is_reversed = (after >= NOTICEABLE**margin) & (before <= opposite**-margin)
    is_distorted = after / before >= DISTORTED**margin
    is_sure = np.log(after / before) >= margin * SIGMAS * np.sqrt(variance)
    severity = 1 - before / after + ((before < 1) & (after > 1))
    return severity * ((is_reversed | is_distorted) & is_sure)


def _why_too_few(evidence: MapEvidence, needed: int) -> str:
    if evidence.y.is_point:
        return "the map is a single point"
    if (count := evidence.groups.count) >= needed:
        return ""
    if evidence.groups.labelled:
        found = f"the labels give {count}"
    else:
        found = f"without labels these are the map's islands, of which it has {count}"
    return f"it takes {needed} groups of {FEWEST_ROWS} rows, and {found}"


def _finding(code: str, groups: Groups, cases: Array, message: str, advice: str) -> Finding:
    """A finding on the rows of both groups of each pair, or of the first of each triple, worst first."""
    noun, mentions = ("pair", cases.ravel()) if cases.shape[1] == 2 else ("group", cases[:, 0])
    if len(cases) > 1:
        message += f" The same goes for {counted(len(cases) - 1, f'more {noun}')}."
    first_mentions, severity = firsts(mentions), np.zeros(len(groups.every_name))
    severity[groups.judged[mentions[first_mentions]]] = len(mentions) - first_mentions
    rows = worst_first(severity[groups.of_rows])
    names = tuple(map(tuple, groups.names[cases[:MOST_GROUPS]]))
    return Finding(code, message, advice, len(rows) / len(groups.of_rows), rows, groups=names)
