"""Single rows: drawn where they do not belong, or drawn as ordinary when they are not."""

from collections import Counter
from dataclasses import replace

import numpy as np

from shadowcheck.findings.catalogue import detector
from shadowcheck.findings.evidence import MapEvidence
from shadowcheck.findings.graphs import CLOSE, HIGHEST_SHEET, NeighborGraph
from shadowcheck.findings.islands import VISIBLE
from shadowcheck.findings.margins import NOTICEABLE, ORDINARY
from shadowcheck.findings.results import Check, Finding
from shadowcheck.findings.wording import are, times
from shadowcheck.validation import Array

ISOLATED = 3  # times as far from its neighbours as they are from theirs
ISOLATED_ON_SHEET = 5  # in few dimensions, the tail of a Gaussian reaches 4


@detector(local=True)
def misplaced(evidence: MapEvidence, margin: float = 1) -> Finding | Check:
    """Rows are drawn among strangers, far from where their true neighbours gather."""
    graph, placement = evidence.data.examined, evidence.placement
    marked = placement.severity > margin
    if not marked.any():
        return graph.clear("misplaced", "no row is drawn among strangers and far from its true neighbours")
    message = (
        f"{{rows}} {are(marked.sum())} drawn among strangers, far from the true neighbours. Typically "
        f"{np.median(placement.intrusion[marked]):.0%} of the data is nearer in X than the rows beside it."
    )
    if routes := _routes(evidence, marked):
        route, count = routes[0]
        drawn_in, belongs_to = map(evidence.groups.spoken, route)
        message += (
            f" {count:,} {are(count)} drawn in {drawn_in} but {are(count)} nearest to {belongs_to} in X."
        )
    return graph.finding(
        "misplaced",
        marked * placement.severity,
        message,
        "Do not read these rows' places: they differ from their surroundings along dropped axes."
        if evidence.is_linear
        else "Do not read these rows as strays or as members of the group around them. Check that X and Y "
        "list the same rows in the same order, and that the map was made from this X under this metric. "
        "If so, the reducer left them behind: see whether another seed moves them.",
        groups=tuple(route for route, _ in routes),
    )


def _routes(evidence: MapEvidence, marked: Array) -> list[tuple[tuple[str, str], int]]:
    """The group that rows are drawn in and the other one that they belong to, commonest first."""
    drawn_in, belongs_to = (
        evidence.groups.majority(graph.rows[graph.neighbors[marked, :CLOSE]])
        for graph in (evidence.examined, evidence.data.examined)
    )
    routes = zip(drawn_in, belongs_to, strict=True)
    tally = Counter(route for route in routes if all(route) and route[0] != route[1])
    return sorted(tally.items(), key=lambda item: (-item[1], item[0]))


@detector(local=True)
def hidden_outliers(evidence: MapEvidence, margin: float = 1) -> Finding | Check:
    """Rows that stand far apart in X are drawn as ordinary."""
    graph = evidence.data.distinct
    before, after = _isolation(graph), _isolation(evidence.drawn(graph))
    threshold = ISOLATED if graph.dimension > HIGHEST_SHEET else ISOLATED_ON_SHEET
    marked = _only_here(before, after, ORDINARY + margin * (threshold - ORDINARY))
    if not marked.any():
        return graph.clear("hidden_outliers", "no row that stands far apart in X is drawn as ordinary")
    worst, count = np.argmax(marked * before), np.isin(graph.node_of, graph.nodes[marked]).sum()
    finding = graph.finding(
        "hidden_outliers",
        marked * before,
        f"{{rows}} {are(count)} far apart in X but drawn as ordinary. "
        f"The worst is {times(before[worst])} as far from its neighbours as they are from theirs; "
        f"in the map, {times(after[worst])}.",
        "Do not conclude from the map that there are no outliers: look at these rows in X. "
        + (
            "They stand out along axes that the projection drops."
            if evidence.is_linear
            else "A method that follows neighbours gives every row some, however far away they are."
        ),
    )
    hosts = dict.fromkeys(evidence.groups.membership()[finding.rows])
    return replace(finding, groups=tuple((name,) for name in hosts if name))


def invented_outliers(evidence: MapEvidence) -> int:
    """How many rows the map visibly sets apart, though they are ordinary in X."""
    graph = evidence.data.distinct
    drawn = evidence.drawn(graph)
    visible = drawn.lengths[:, 0] > 2 * VISIBLE * drawn.breadth
    return int((visible & _only_here(_isolation(drawn), _isolation(graph), ISOLATED_ON_SHEET)).sum())


def _isolation(graph: NeighborGraph) -> Array:
    """How many times as far each node is from its neighbours as they are from theirs."""
    reach = np.median(graph.lengths, axis=1) + graph.tie_tolerance
    return reach / graph.usual(reach)


def _only_here(here: Array, there: Array, threshold: float) -> Array:
    """Marks the nodes that are isolated in one space, and ordinary in the other."""
    return (here >= threshold) & (there <= np.minimum(ORDINARY, here / NOTICEABLE))
