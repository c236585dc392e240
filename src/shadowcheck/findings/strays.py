"""Single rows: drawn where they do not belong, or drawn as ordinary when they are not."""

from collections import Counter
from dataclasses import replace

import numpy as np

from shadowcheck.findings.definition import detector
from shadowcheck.findings.evidence import Map
from shadowcheck.findings.graphs import CLOSE, HIGHEST_SHEET, Graph, worst_first
from shadowcheck.findings.islands import VISIBLE
from shadowcheck.findings.results import Check, Finding
from shadowcheck.findings.wording import are, times
from shadowcheck.validation import Array

ISOLATED = 3  # times as far from its neighbours as they are from theirs
ISOLATED_ON_SHEET = 5  # in few dimensions, the tail of a Gaussian reaches 4
ORDINARY = 2
MOST_ROUTED = 2_000  # misplaced rows whose groups are looked up


@detector(local=True)
def misplaced(view: Map, margin: float = 1) -> Finding | Check:
    """Rows are drawn among strangers, far from where their true neighbours gather."""
    sites, placement = view.data.fine, view.placement
    severity = placement.severity * (placement.severity > margin)
    rows = worst_first(severity)
    if not len(rows):
        return sites.clear("misplaced", "no row is drawn among strangers and far from its true neighbours")
    routes = _routes(view, rows[:MOST_ROUTED])
    where = ""
    if routes:
        (drawn_in, belongs_to), count = routes[0]
        drawn_in, belongs_to = view.groups.spoken(drawn_in), view.groups.spoken(belongs_to)
        where = f" {count:,} {are(count)} drawn in {drawn_in} but {are(count)} nearest to {belongs_to} in X."
    finding = sites.finding_on_rows(
        "misplaced",
        severity,
        f"{{rows}} {are(len(rows))} drawn among strangers, far from the true neighbours. Typically "
        f"{np.median(placement.intrusion[rows]):.0%} of the data is nearer in X than the rows beside it."
        + where,
        _misplaced_advice(view, sites.examined[rows]),
    )
    return replace(finding, groups=tuple(route for route, _ in routes))


def _routes(view: Map, rows: Array) -> list[tuple[tuple[str, str], int]]:
    """The group that rows are drawn in and the other one that they belong to, commonest first."""
    examined, graphs = view.data.fine.examined, (view.unmerged, view.data.fine.unmerged)
    drawn_in, belongs_to = (
        [view.groups.commonest(near) for near in examined[graph.neighbours[rows, :CLOSE]]] for graph in graphs
    )
    tally = Counter(route for route in zip(drawn_in, belongs_to, strict=True) if len(set(route) - {""}) == 2)
    return sorted(tally.items(), key=lambda item: (-item[1], item[0]))


def _misplaced_advice(view: Map, rows: Array) -> str:
    if view.is_linear:
        return "Do not read these rows' places: they differ from their surroundings along dropped axes."
    return (
        "Do not read these rows as strays or as members of the group around them. Check that X and Y list "
        "the same rows in the same order, and that the map was made from this X under this metric. "
        "If so, the reducer left them behind: see whether another seed moves them."
    )


@detector(local=True)
def hidden_outliers(view: Map, margin: float = 1) -> Finding | Check:
    """Rows that stand far apart in X are drawn as ordinary."""
    sites = view.data.fine
    before, after = isolation(sites), isolation(view.graph(sites))
    threshold = ISOLATED if sites.dimension > HIGHEST_SHEET else ISOLATED_ON_SHEET
    marked = _unmatched(before, after, ORDINARY + margin * (threshold - ORDINARY))
    if not marked.any():
        return sites.clear("hidden_outliers", "no row that stands far apart in X is drawn as ordinary")
    worst = np.argmax(marked * before)
    finding = sites.finding(
        "hidden_outliers",
        marked * before,
        f"{{rows}} {are(marked[sites.site_of].sum())} far apart in X but drawn as ordinary. "
        f"The worst is {times(before[worst])} as far from its neighbours as they are from theirs; "
        f"in the map, {times(after[worst])}.",
        "Do not conclude from the map that there are no outliers: look at these rows in X. "
        + (
            "They stand out along axes that the projection drops."
            if view.is_linear
            else "A method that follows neighbours gives every row some, however far away they are."
        ),
    )
    hosts = Counter(view.groups.membership()[finding.rows])
    return replace(finding, groups=tuple((name,) for name in hosts if name))


def invented_strays(view: Map) -> Array:
    """Marks the sites that the map visibly sets apart, though they are ordinary in X."""
    drawn = view.graph(view.data.fine)
    visible = drawn.lengths[:, 0] > 2 * VISIBLE * drawn.breadth
    return visible & _unmatched(isolation(drawn), isolation(view.data.fine), ISOLATED_ON_SHEET)


def isolation(graph: Graph) -> Array:
    """How many times as far each row is from its neighbours as they are from theirs."""
    reach = np.median(graph.lengths, axis=1) + graph.width
    return reach / graph.usual(reach)


def _unmatched(here: Array, there: Array, threshold: float) -> Array:
    return (here >= threshold) & (there <= np.minimum(ORDINARY, here / 1.5))
