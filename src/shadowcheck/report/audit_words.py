"""The wording that the terminal and the page share. Both read the audit's JSON document."""

from collections.abc import Sequence

from shadowcheck.report import audit_tables as tables  # templates reach it through this module

Entry = tables.Entry

QUESTIONS = {
    "neighbours": "Are points drawn together alike?",
    "gaps": "Are the gaps real?",
    "overlaps": "Are the overlaps real?",
    "distances": "Are nearer groups more alike?",
    "sizes": "Are wider groups more varied?",
    "outliers": "Are the strays real, and all shown?",
}
STATUSES = {"clear": "clear", "not_applicable": "not applicable", "not_run": "not run"}
NAMED_ROWS, NAMED_CASES = 5, 3


def setting(document: Entry) -> str:
    text = f"{document['n']:,} rows, k = {document['k']}, metric {document['metric']}."
    return f"{text} The data is {document['use_rep']}." if document["use_rep"] else text


def file_line(file: Entry) -> str:
    """Which columns of a file were used, and how its rows were matched."""
    parts = [" x ".join(f"{size:,}" for size in file["shape"])]
    parts += [f"used {_some(file['columns'])}"] if file["columns"] else []
    parts += [f"ids from {file['id_column']}"] if file["id_column"] else []
    parts += [f"left out {_some(file['left_out'], 20)}"] if file["left_out"] else []
    parts += [f"rows matched by {file['matched_by']}"] if file["matched_by"] else []
    return f"{file['file']}: {'; '.join(parts)}"


def map_findings(entry: Entry) -> list[Entry]:
    return [finding for finding in entry["findings"] if finding["about"] == "map"]


def data_findings(document: Entry) -> list[tuple[Entry, Entry]]:
    """Each finding about the data once, with the first embedding that lists it."""
    firsts: dict[tuple[str, str], tuple[Entry, Entry]] = {}
    for entry in document["embeddings"]:
        for finding in entry["findings"]:
            if finding["about"] == "data":
                firsts.setdefault((finding["code"], finding["message"]), (entry, finding))
    return list(firsts.values())


def extent(finding: Entry) -> str:
    return "<0.1%" if 0 < finding["extent"] < 0.001 else f"{finding['extent']:.1%}"


def concerns(finding: Entry) -> str:
    """The worst few of a finding's cases and rows."""
    sentences = []
    if cases := [" | ".join(names) for names in finding["groups"]]:
        title = "Worst groups" if len(cases) > NAMED_CASES else "Groups"
        sentences.append(f"{title}: {'; '.join(cases[:NAMED_CASES])}.")
    if count := finding["row_count"]:
        title, rows = ("Ids", finding["ids"]) if finding["ids"] else ("Rows (from 0)", finding["rows"])
        more = f" and {count - NAMED_ROWS:,} more" if count > NAMED_ROWS else ""
        sentences.append(f"{title}: {', '.join(map(str, rows[:NAMED_ROWS]))}{more}.")
    return " ".join(sentences)


def other_checks(entry: Entry) -> list[tuple[str, str]]:
    """The checks that found nothing, as (status, text), with those that share a reason together."""
    codes: dict[tuple[str, str], list[str]] = {}
    for status, word in STATUSES.items():
        for check in entry["checks"]:
            if check["status"] == status:
                codes.setdefault((word, _qualifier(check)), []).append(check["code"])
    return [(word, ", ".join(alike) + qualifier) for (word, qualifier), alike in codes.items()]


def _qualifier(check: Entry) -> str:
    if check["status"] != "clear":
        return f" ({check['reason']})"
    return f" (in a sample of {check['sample']:,} rows)" if check["sample"] else ""


def _some(names: Sequence[str], most: int = 8) -> str:
    if len(names) <= most:
        return ", ".join(names)
    return f"{', '.join(names[:3])}, ..., {', '.join(names[-2:])} ({len(names):,} columns)"
