"""What a reader may trust in a map, as concluded from the checks.

"no" takes a finding, and "yes" takes evidence that the map agrees with X. All between is "cannot tell".
"""

from collections.abc import Sequence

import numpy as np

from shadowcheck.findings.evidence import Map
from shadowcheck.findings.islands import REAL_GAP
from shadowcheck.findings.results import Answer, Check, Finding, Trust
from shadowcheck.findings.strays import invented_strays
from shadowcheck.findings.wording import counted
from shadowcheck.validation import Array

NEAR = 0.1  # of the data: neighbours in the map that lie within it in X are alike
MOST_ROWS, TOO_FEW_ROWS = 0.9, 0.7  # shares of rows with such neighbours, for a yes and for a no
WIDESPREAD = 0.01  # the extent from which faults of single rows count against all neighbours
SAME_SEPARATION = 0.1
SAME_RATIO = 1.5

TrustAndReason = tuple[Trust, str]


def answer(view: Map, findings: Sequence[Finding], checks: Sequence[Check]) -> tuple[Answer, ...]:
    """One answer for each topic."""
    reader = _Reader(view, findings, checks)
    topics = reader.neighbours, reader.gaps, reader.overlaps, reader.distances, reader.sizes, reader.outliers
    return tuple(Answer(topic.__name__, *(reader.void or topic())) for topic in topics)


class _Reader:
    def __init__(self, view: Map, findings: Sequence[Finding], checks: Sequence[Check]) -> None:
        self.view, self.checks = view, {check.code: check for check in checks}
        self.found = {finding.code: finding for finding in findings if finding.about == "map"}
        self.void: TrustAndReason | None = None
        if view.y.is_point:
            self.void = "no", "The map is a single point."
        elif "no_better_than_chance" in self.found and not view.is_linear:
            self.void = "no", "The map is no better than one with its rows shuffled."

    def _objection(self, *codes: str, extent: float = 0) -> TrustAndReason | None:
        """The first of these findings that was made, or else the reason why the first code does not apply."""
        for code in codes:
            if code in self.found and self.found[code].extent >= extent:
                return "no", self.found[code].message
        if (check := self.checks[codes[0]]).status not in ("found", "clear"):
            return "cannot tell", f"{check.reason[0].upper()}{check.reason[1:]}."
        return None

    def neighbours(self) -> TrustAndReason:
        if verdict := self._objection("misplaced", "folded", extent=WIDESPREAD):
            return verdict
        share = float(np.mean(self.view.placement.intrusion <= NEAR))
        reason = f"For {share:.0%} of rows, those drawn beside them are among the nearest tenth in X."
        if share < TOO_FEW_ROWS:
            return "no", reason
        if self.checks["concentrated"].status == "found":
            return "cannot tell", self.checks["concentrated"].reason
        return "yes" if share >= MOST_ROWS else "cannot tell", reason

    def gaps(self) -> TrustAndReason:
        if verdict := self._objection("torn", "hole_invented"):
            return verdict
        seams = self.view.seams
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
        if verdict := self._objection("folded", "merged"):
            return verdict
        if self.checks["merged"].status != "clear":
            if self.view.data.sheet(self.view.dimension) is None:
                return "cannot tell", "No unconnected parts of X overlap, but labels are needed to say more."
            return "yes", "Rows that are drawn together are a few steps apart in X."
        before, after = (profile.separation for profile in self.view.profiles)
        worst = np.unravel_index(np.argmax(before - after), before.shape)
        if before[worst] - after[worst] <= SAME_SEPARATION:
            return "yes", "Every two groups are told apart about as well in the map as in X, or better."
        first, second = (self.view.groups.spoken(self.view.groups.names[group]) for group in worst)
        return "cannot tell", (
            f"Neighbours tell {first} from {second} {after[worst]:.0%} of the time in the map, "
            f"and {before[worst]:.0%} in X."
        )

    def distances(self) -> TrustAndReason:
        if verdict := self._objection("misleading_distance"):
            return verdict
        data, drawn = self.view.profiles
        pairs = np.triu_indices(self.view.groups.count, 1)
        # Centres that coincide in both spaces have no distance to speak of.
        known = np.minimum(data.distance_error, drawn.distance_error)[pairs] < 0.25
        scales = (drawn.floored(drawn.distance) / data.floored(data.distance))[pairs][known]
        return _proportional(scales, "distances between groups")

    def sizes(self) -> TrustAndReason:
        if verdict := self._objection("misleading_size"):
            return verdict
        data, drawn = self.view.profiles
        if not (data.spread.any() and drawn.spread.any()):
            return "cannot tell", "Every group is a single point, in X or in the map."
        return _proportional(drawn.floored(drawn.spread) / data.floored(data.spread), "widths of groups")

    def outliers(self) -> TrustAndReason:
        if verdict := self._objection("hidden_outliers", "dominated", "misplaced"):
            return verdict
        sites = self.view.data.fine
        if invented := int(invented_strays(self.view).sum()):
            return "no", f"The map sets apart {counted(invented, 'row')} that X does not."
        if self.checks["hidden_outliers"].suspect:
            return "cannot tell", "Some rows that stand somewhat apart in X look ordinary in the map."
        where = f", in a sample of {sites.sample:,} rows" if sites.sample else ""
        return "yes", f"No row stands far apart in only one of X and the map{where}."


def _proportional(scales: Array, what: str) -> TrustAndReason:
    if len(scales) < 2:
        return "cannot tell", f"The {what} are too slight to compare."
    factor = scales.max() / scales.min()
    if factor <= SAME_RATIO:
        return "yes", f"The {what} are in proportion to those in X, within a factor of {factor:.1f}."
    return (
        "cannot tell",
        f"None is clearly wrong, but the {what} are out of proportion by up to {factor:,.1f} times.",
    )
