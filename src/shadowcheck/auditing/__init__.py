"""Scores, references and findings for embeddings of one data set."""

from shadowcheck.auditing.results import Audit, Comparison, Curve, Shepard

__all__ = ["Audit", "Comparison", "Curve", "Shepard"]
