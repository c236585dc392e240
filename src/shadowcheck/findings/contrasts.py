"""Statements about groups that the picture makes and the data contradicts."""

import numpy as np

from shadowcheck.findings.definition import detector
from shadowcheck.findings.evidence import Map
from shadowcheck.findings.graphs import worst_first
from shadowcheck.findings.groups import FEWEST_ROWS, Groups
from shadowcheck.findings.results import Check, Finding
from shadowcheck.findings.wording import counted, times
from shadowcheck.validation import Array

APART, MIXED = 0.9, 0.75  # separations in X and in the map
NOTICEABLE = 1.5  # a ratio of two lengths that nobody would miss in a picture
OPPOSITE_SIZE, OPPOSITE_DISTANCE = 1.1, 1.2  # how far X must say the reverse
DISTORTED = 3  # without a reversal, how many times the map's ratio must be off
SIGMAS = 3  # standard errors by which the two spaces must disagree
NEARBY = 20  # groups that a reader might call near to one
MOST_NAMED = 1_000


@detector()
def merged(view: Map, margin: float = 1) -> Finding | Check:
    """Labelled groups that are apart in X are drawn on each other."""
    if not view.groups.labelled:
        return Check("merged", "not_applicable", "there are no labels")
    if refusal := _too_few("merged", view, 2):
        return refusal
    data, drawn = view.profiles
    before, after = data.separation, drawn.separation
    rows = 4 / (1 / data.sampled[:, None] + 1 / data.sampled)
    error = np.sqrt((before * (1 - before) + after * (1 - after)) / rows)
    lost, give = before - after, (1 - margin) * (APART - MIXED) / 2
    marked = (before >= APART - give) & (after <= MIXED + give) & (lost > margin * SIGMAS * error)
    cases = np.argwhere(np.triu(marked))
    if not len(cases):
        return Check("merged", "clear", "no two groups that are apart in X are drawn on each other")
    cases = cases[worst_first(lost[tuple(cases.T)])]
    worst, (first, second) = tuple(cases[0]), _spoken(view.groups, cases[0])
    return _finding(
        "merged",
        view.groups,
        cases,
        f"{first} and {second} are drawn on each other, but are apart in X: neighbours tell them apart "
        f"{after[worst]:.0%} of the time in the map, and {before[worst]:.0%} in X.{_more(cases, 'pair')}",
        "Do not read this overlap as likeness. "
        + (
            "The projection drops the directions in which they differ: try further axes, or map them alone."
            if view.is_linear
            else "Map these groups alone, or try fewer neighbours, another seed or one more dimension."
        ),
    )


@detector()
def misleading_size(view: Map, margin: float = 1) -> Finding | Check:
    """The widths of groups in the map belie how much they vary in X."""
    if refusal := _too_few("misleading_size", view, 2):
        return refusal
    spreads = [profile.floored(profile.spread) for profile in view.profiles]
    before, after = (spread[:, None] / spread for spread in spreads)
    variance = np.sum([profile.spread_error**2 for profile in view.profiles], axis=0)
    severity = _severity(before, after, variance[:, None] + variance, OPPOSITE_SIZE)
    cases = np.argwhere(severity >= margin)
    if not len(cases):
        return Check("misleading_size", "clear", "no group's width clearly belies how much it varies in X")
    cases = cases[worst_first(_badness(before, after)[tuple(cases.T)])]
    worst, (first, second) = tuple(cases[0]), _spoken(view.groups, cases[0])
    return _finding(
        "misleading_size",
        view.groups,
        cases,
        f"In the map {first} is {times(after[worst])} as wide as {second}, but in X it varies "
        f"{times(before[worst])} as much.{_more(cases, 'pair')}",
        "Do not read a group's width as its variety; the group table has each spread in X. "
        + (
            "A projection shows only the variation along its axes."
            if view.is_linear
            else "t-SNE and UMAP even out density, so width follows the number of rows. Try densMAP."
        ),
    )


@detector()
def misleading_distance(view: Map, margin: float = 1) -> Finding | Check:
    """The map draws a group near to one that it is far from in X, or the reverse."""
    if refusal := _too_few("misleading_distance", view, 3):
        return refusal
    distances = [profile.floored(profile.distance) for profile in view.profiles]
    variances = np.sum([profile.distance_error**2 for profile in view.profiles], axis=0)
    worst_cases = []
    for group in range(view.groups.count):
        others = np.delete(np.arange(view.groups.count), group)
        near = others[np.argsort(distances[1][group, others], kind="stable")[:NEARBY]]
        before, after = (distance[group, others] / distance[group, near, None] for distance in distances)
        variance = variances[group, others] + variances[group, near, None]
        marked = _severity(before, after, variance, OPPOSITE_DISTANCE) >= margin
        if marked.any():
            badness = marked * _badness(before, after)
            at = np.unravel_index(np.argmax(badness), marked.shape)
            worst_cases.append((badness[at], group, near[at[0]], others[at[1]]))
    if not worst_cases:
        return Check("misleading_distance", "clear", "no distance between groups clearly belies that in X")
    cases = np.array([case[1:] for case in sorted(worst_cases, reverse=True)])
    (group, near, far), names = cases[0], _spoken(view.groups, cases[0])
    in_data, in_map = (distance[group, far] / distance[group, near] for distance in distances)
    return _finding(
        "misleading_distance",
        view.groups,
        cases,
        f"In the map {names[0]} is {times(in_map)} as far from {names[2]} as from {names[1]}, but in X it is "
        f"{times(in_data)} as far.{_more(cases, 'group')}",
        "Do not read which groups are related from the layout; the group table has each one's nearest in X. "
        + (
            "A projection shortens some distances more than others."
            if view.is_linear
            else "A method that follows neighbours places groups loosely. Try a PCA of the group means."
        ),
        touched=cases[:, :1],
    )


def _severity(before: Array, after: Array, variance: Array, opposite: float) -> Array:
    """From 1 up where a ratio of lengths in the map, `after`, clearly overstates that in X.

    Either the map shows a noticeable difference and X has the reverse, or the ratio is many times off.
    `variance` is that of the logarithm of their quotient.
    """
    shown, true = np.log(after), np.log(before)
    reversal = np.minimum(shown / np.log(NOTICEABLE), -true / np.log(opposite))
    distortion = (shown - true) / np.log(DISTORTED)
    evidence = (shown - true) / (SIGMAS * np.sqrt(variance) + np.finfo(float).eps)
    return np.minimum(np.maximum(reversal, distortion), evidence)


def _badness(before: Array, after: Array) -> Array:
    """Puts the cases in order: a reversal misleads more than any exaggeration."""
    return 1 - before / after + ((before < 1) & (after > 1))


def _too_few(code: str, view: Map, needed: int) -> Check | None:
    groups = view.groups
    if view.y.is_point:
        return Check(code, "not_applicable", "the map is a single point")
    if groups.count >= needed:
        return None
    if groups.labelled:
        found = f"the labels give {groups.count}"
    else:
        found = f"without labels these are the map's islands, of which it has {groups.count}"
    return Check(code, "not_applicable", f"it takes {needed} groups of {FEWEST_ROWS} rows, and {found}")


def _spoken(groups: Groups, case: Array) -> list[str]:
    return [groups.spoken(groups.names[group]) for group in case]


def _more(cases: Array, noun: str) -> str:
    return f" The same goes for {counted(len(cases) - 1, f'more {noun}')}." if len(cases) > 1 else ""


def _finding(
    code: str, groups: Groups, cases: Array, message: str, advice: str, touched: Array | None = None
) -> Finding:
    """A finding on the rows of the `touched` groups: by default all in the `cases`, worst first."""
    mentions = (cases if touched is None else touched).ravel()
    named, firsts = np.unique(mentions, return_index=True)
    severity = np.zeros(groups.count)
    severity[named] = len(mentions) - firsts
    rows = worst_first(groups.of_members(severity))
    names = tuple(tuple(groups.names[group] for group in case) for case in cases[:MOST_NAMED])
    return Finding(code, message, advice, len(rows) / len(groups.of_rows), rows, groups=names)
