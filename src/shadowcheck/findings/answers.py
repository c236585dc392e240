"""What a reader may trust in a map, as concluded from the checks.

"no" takes a finding, and "yes" takes evidence that the map agrees with X. All between is "cannot tell".
"""

from collections.abc import Sequence

import numpy as np

from shadowcheck.findings.evidence import MapEvidence
from shadowcheck.findings.islands import REAL_GAP, Seams
from shadowcheck.findings.margins import FEW, NOTICEABLE
from shadowcheck.findings.placement import FAR
from shadowcheck.findings.results import Answer, Check, Finding, Trust
from shadowcheck.findings.strays import invented_outliers
from shadowcheck.findings.wording import are, counted
from shadowcheck.measures import sizes
from shadowcheck.validation import Array

MOST_ROWS, TOO_FEW_ROWS = 0.9, 0.7  # shares of rows not drawn among strangers, for a yes and for a no
SAME_SEPARATION = 0.1

TrustAndReason = tuple[Trust, str]


def answer(evidence: MapEvidence, findings: Sequence[Finding], checks: Sequence[Check]) -> tuple[Answer, ...]:
    """One answer for each topic."""
    reader = _Reader(evidence, findings, checks)
    topics = reader.neighbours, reader.gaps, reader.overlaps, reader.distances, reader.sizes, reader.outliers
    return tuple(Answer(topic.__name__, *(reader.void() or topic())) for topic in topics)


class _Reader:
    def __init__(self, evidence: MapEvidence, findings: Sequence[Finding], checks: Sequence[Check]) -> None:
        self.evidence, self.checks = evidence, {check.code: check for check in checks}
        self.found = {finding.code: finding for finding in findings if finding.about == "map"}

    def void(self) -> TrustAndReason | None:
        if self.evidence.y.is_point:
            return "no", "The map is a single point."
        if "no_better_than_chance" in self.found and not self.evidence.is_linear:
            return "no", "The map is no better than one with its rows shuffled."
        return None

    def _objection(self, *codes: str, extent: float = 0) -> TrustAndReason | None:
        """The first of these findings that was made, or else the reason why the first code does not apply."""
        for code in codes:
            if code in self.found and self.found[code].extent >= extent:
                return "no", self.found[code].message
        if (check := self.checks[codes[0]]).status not in ("found", "clear"):
            return "cannot tell", f"{check.reason[0].upper()}{check.reason[1:]}."
        return None

    def neighbours(self) -> TrustAndReason:
        if objection := self._objection("misplaced", "folded", extent=FEW):
            return objection
        # Rows spread evenly from X's centre outwards, so that no draw of the audit's moves the share.
        nodes = self.evidence.examined.node_of[self.evidence.data.canonical]
        nodes = nodes[nodes >= 0]
        evenly = np.linspace(0, len(nodes), min(len(nodes), sizes.REFERENCE_ROWS), endpoint=False, dtype=int)
        share = float(np.mean(self.evidence.placement.exact_intrusion(nodes[evenly]) <= FAR))
        reason = f"For {share:.0%} of rows, those drawn beside them are among the nearest tenth in X."
        if share < TOO_FEW_ROWS:
            return "no", reason
        if self.checks["concentrated"].status == "found":
            return "cannot tell", self.checks["concentrated"].reason
        return "yes" if share >= MOST_ROWS else "cannot tell", reason

    def gaps(self) -> TrustAndReason:
        if objection := self._objection("torn", "hole_invented"):
            return objection
        # `torn` counts the links that the map pulls apart. For a yes, those across a narrow gap count too.
        graph, islands = self.evidence.data.distinct, self.evidence.islands
        seams = Seams(graph, islands[graph.rows], ~graph.touching(self.evidence.of_strays(graph)))
        if seams.count < 2:
            return "cannot tell", "The map has no separate islands."
        worst = seams.ratio.max(initial=0)
        links = f"{worst:.0%} as many neighbours as a cut through an island would"
        if worst > REAL_GAP:
            return "cannot tell", f"X thins out at one gap, but goes on: the gap parts {links}."
        if worst == 0:
            return "yes", f"All {seams.count} islands are apart in X too: hardly a neighbour link joins two."
        return "yes", f"All {seams.count} islands are apart in X too: a gap parts at most {links}."

    def overlaps(self) -> TrustAndReason:
        if objection := self._objection("folded", "merged"):
            return objection
        if self.checks["merged"].status != "clear":
            if self.evidence.sheet is None:
                return "cannot tell", "No unconnected parts of X overlap, but labels are needed to say more."
            return "yes", "Rows that are drawn together are a few steps apart in X."
        groups, (data, drawn) = self.evidence.groups, self.evidence.statistics
        lost = data.separation - drawn.separation
        if lost.max() <= SAME_SEPARATION:
            return "yes", "Every two groups are told apart about as well in the map as in X, or better."
        worst = np.unravel_index(lost.argmax(), lost.shape)
        first, second = (groups.spoken(groups.names[group]) for group in worst)
        return "cannot tell", (
            f"Neighbours tell {first} from {second} {drawn.separation[worst]:.0%} of the time in the map, "
            f"and {data.separation[worst]:.0%} in X."
        )

    def distances(self) -> TrustAndReason:
        if objection := self._objection("misleading_distance"):
            return objection
        data, drawn = self.evidence.statistics
        # Centres that coincide in both spaces have no distance to speak of.
        known = np.triu(np.minimum(data.distance_error, drawn.distance_error) < 0.25, 1)
        scales = drawn.floored(drawn.distance) / data.floored(data.distance)
        return _proportional(scales[known], "distances between groups")

    def sizes(self) -> TrustAndReason:
        if objection := self._objection("misleading_size"):
            return objection
        data, drawn = self.evidence.statistics
        if not (data.spread.any() and drawn.spread.any()):
            return "cannot tell", "Every group is a single point, in X or in the map."
        return _proportional(drawn.floored(drawn.spread) / data.floored(data.spread), "widths of groups")

    def outliers(self) -> TrustAndReason:
        objection = self._objection("hidden_outliers", "dominated") or self._objection(
            "misplaced", extent=FEW
        )
        if objection:
            return objection
        if invented := invented_outliers(self.evidence):
            return "no", f"The map sets apart {counted(invented, 'row')} that X does not."
        if self.checks["hidden_outliers"].suspect:
            return "cannot tell", "Some rows that stand somewhat apart in X look ordinary in the map."
        sample = self.evidence.examined.sample
        where = f", in a sample of {sample:,} rows" if sample else ""
        reason = f"No row stands far apart in only one of X and the map{where}."
        if "misplaced" in self.found:
            count = len(self.found["misplaced"].rows)
            return "cannot tell", f"{reason} But {counted(count, 'row')} {are(count)} misplaced."
        return "yes", reason


def _proportional(scales: Array, what: str) -> TrustAndReason:
    if len(scales) < 2:
        return "cannot tell", f"The {what} are too slight to compare."
    factor = scales.max() / scales.min()
    if factor <= NOTICEABLE:
        return "yes", f"The {what} are in proportion to those in X, within a factor of {factor:.1f}."
    return (
        "cannot tell",
        f"None is clearly wrong, but the {what} are out of proportion by up to {factor:,.1f} times.",
    )
