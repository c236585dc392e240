"""One detector for each way in which a map fails while its scores look fine."""

from shadowcheck.findings.results import CODES, Check, Finding

__all__ = ["CODES", "Check", "Finding"]
