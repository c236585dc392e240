"""The outcomes of the laws, for the terminal and as JSON."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from math import isfinite
from typing import Any

import numpy as np
from rich.console import Console
from rich.text import Text

from shadowcheck.laws import LAWS, Outcome
from shadowcheck.report.terminal import printable

STYLES = {"passed": "green", "failed": "bold red", "skipped": "dim"}


def outcome_entry(outcome: Outcome) -> dict[str, Any]:
    """One outcome as plain data. Large inputs become their recipe, and a value that is not finite null."""
    entry = asdict(outcome)
    if example := entry["counterexample"]:
        if recipe := example.pop("recipe"):
            example["inputs"] = {"recipe": recipe}
        else:
            example["inputs"] = {
                name: np.asarray(value).tolist() for name, value in example["inputs"].items()
            }
        if not isfinite(example["observed"] or 0):
            example["observed"] = None
    return entry


def laws_document(outcomes: Sequence[Outcome]) -> dict[str, Any]:
    """What `shadowcheck laws --json` prints."""
    return {
        "schema": 1,
        "reducer": outcomes[0].reducer,
        "family": outcomes[0].family,
        "counts": _counts(outcomes),
        "laws": [outcome_entry(outcome) for outcome in outcomes],
    }


def print_outcomes(outcomes: Sequence[Outcome]) -> None:
    """Print each failure in full, and then a line for each law, so that the summary is seen last."""
    # Unwrapped, so that the lines which reproduce a failure can be pasted.
    console = Console(soft_wrap=True, markup=False, highlight=False, emoji=False)
    for outcome in outcomes:
        if outcome.status == "failed":
            heading, details = printable(str(outcome)).split("\n", 1)
            console.print(Text(heading, STYLES["failed"]), details, "", sep="\n")
    console.print(printable(f"{outcomes[0].reducer}, family {outcomes[0].family}"), style="bold")
    relevant = [outcome for outcome in outcomes if outcome.family in LAWS[outcome.law].families]
    listed = relevant or outcomes
    width = max(len(outcome.law) for outcome in listed)
    for outcome in listed:
        reason = "See above." if outcome.status == "failed" else printable(outcome.reason)
        console.print(Text(f"{outcome.status:7}", STYLES[outcome.status]), f"{outcome.law:{width}}", reason)
    if len(listed) < len(outcomes):
        console.print(Text("skipped", STYLES["skipped"]), f"{len(outcomes) - len(listed)} for other families")
    console.print(", ".join(f"{count} {status}" for status, count in _counts(outcomes).items()))
    if outcomes[0].family == "any":
        console.print("Only the laws for any reducer were tried. Name a --family to try more.")


def _counts(outcomes: Sequence[Outcome]) -> dict[str, int]:
    counts = Counter(str(outcome.status) for outcome in outcomes)
    return {status: counts[status] for status in STYLES}
