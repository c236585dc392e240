"""Measures of what an embedding keeps, exact on ties, on one blockwise engine."""

# Importing a module of definitions enters them in MEASURES.
from shadowcheck.measures import centroids, classes, curves, density, moments, neighbors, order  # noqa: F401
from shadowcheck.measures.definition import MEASURES, Measure
from shadowcheck.measures.measuring import DEFAULT_MEASURES, measure, measure_many
from shadowcheck.measures.metrics import METRICS
from shadowcheck.measures.scores import Scores
from shadowcheck.measures.scoring import scorer
from shadowcheck.measures.spaces import Space, as_space
from shadowcheck.measures.sweep import nearest

__all__ = [
    "DEFAULT_MEASURES",
    "MEASURES",
    "METRICS",
    "Measure",
    "Scores",
    "Space",
    "as_space",
    "measure",
    "measure_many",
    "nearest",
    "scorer",
]
