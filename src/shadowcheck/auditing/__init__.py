"""Scores, references and findings for embeddings of one data set."""

from shadowcheck.auditing.results import Audit, Comparison, Curve, Shepard
from shadowcheck.auditing.running import audit, compare, default_names

__all__ = ["Audit", "Comparison", "Curve", "Shepard", "audit", "compare", "default_names"]
