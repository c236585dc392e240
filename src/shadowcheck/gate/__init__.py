"""Requirements, forbidden findings and baselines: what turns an audit into a pass or a failure."""

from shadowcheck.gate.baseline import Baseline, Tolerances
from shadowcheck.gate.judging import Gate
from shadowcheck.gate.runs import group_recall
from shadowcheck.gate.verdicts import Cause, Verdict

__all__ = ["Baseline", "Cause", "Gate", "Tolerances", "Verdict", "group_recall"]
