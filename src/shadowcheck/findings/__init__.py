"""One detector for each way in which a map fails while its scores look fine."""

# Importing a module enters its detectors. Findings of equal extent keep this order.
from shadowcheck.findings import collapse, axes, chance, tears, sheets, contrasts, strays, dominance  # noqa: F401, I001
from shadowcheck.findings.catalogue import DETECTORS, detect
from shadowcheck.findings.results import Answer, Check, Finding

CODES = tuple(DETECTORS)

__all__ = ["CODES", "DETECTORS", "Answer", "Check", "Finding", "detect"]
