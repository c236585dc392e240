"""One detector for each way in which a map fails while its scores look fine."""

from shadowcheck.findings.catalogue import CODES, detect
from shadowcheck.findings.definition import DETECTORS
from shadowcheck.findings.results import Answer, Check, Finding

__all__ = ["CODES", "DETECTORS", "Answer", "Check", "Finding", "detect"]
