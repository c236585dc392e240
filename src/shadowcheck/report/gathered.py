"""The claims, audits and law outcomes of a pytest run, as JSON and one page."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from shadowcheck.auditing import Audit
from shadowcheck.claims import Claim
from shadowcheck.gate.rules import Ruling
from shadowcheck.report.audit_data import audit_document, ruling_entry
from shadowcheck.report.audit_page import WORDING, figures_html
from shadowcheck.report.output import to_json, write_files
from shadowcheck.report.page import render
from shadowcheck.report.verify_reports import claim_entry

DRAWN_AUDITS = 20


def as_entries(results: Sequence[Any], **context: str) -> list[dict[str, Any]]:
    """One test's recorded results as plain data, which a pytest-xdist worker can send."""
    # pytest asks a failed claim for its truth more than once.
    claims = {id(result): result for result in results if isinstance(result, Claim)}
    entries = [{**context, **claim_entry(claim), "shown": claim.shown} for claim in claims.values()]
    drawn = 0
    for result in results:
        if isinstance(result, Audit):
            drawn += 1
            audits = {result.name: result}
            figures = figures_html(audits) if drawn <= DRAWN_AUDITS else None
            entries.append({**context, **audit_document(audits), "figures": figures})
        elif isinstance(result, Ruling):  # follows the audit that it judges
            audit = next(entry for entry in reversed(entries) if "gate" in entry)
            audit["gate"].append(ruling_entry(result))
            audit["passed"] &= result.passed
        elif not isinstance(result, Claim):
            from shadowcheck.report.laws import outcome_entry  # loads Hypothesis and scikit-learn

            entries.append({**context, **outcome_entry(result)})
    return entries


def write_report(entries: Sequence[dict[str, Any]], page: Path, data: Path) -> None:
    ordered = sorted(entries, key=_failures_first)
    audits = [dict(entry) for entry in ordered if "gate" in entry]
    laws = [entry for entry in ordered if "law" in entry]
    claims = [entry for entry in entries if "may_be" in entry]
    claims.sort(key=lambda claim: claim["verdict"] != "failed")
    audits.sort(key=lambda audit: audit["figures"] is None)
    figures = list(filter(None, [audit.pop("figures") for audit in audits]))[:DRAWN_AUDITS]
    html = render("gathered.html", audits=audits, laws=laws, claims=claims, figures=figures, **WORDING)
    write_files({page: html, data: to_json({"schema": 1, "audits": audits, "laws": laws, "claims": claims})})


def _failures_first(entry: dict[str, Any]) -> tuple[bool, str]:
    return "failed" not in (entry["outcome"], entry.get("status")), entry["test"]
