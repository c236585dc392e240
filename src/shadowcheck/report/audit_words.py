"""The wording that the terminal and the page share. Both read the audit's JSON document."""

from collections.abc import Mapping, Sequence
from typing import Any

from shadowcheck.measures import MEASURES

Entry = Mapping[str, Any]

REFERENCES = "Chance is the map with its rows shuffled. Chance and PCA may be estimates."
STATUSES = {"clear": "clear", "not_applicable": "not applicable", "not_run": "not run"}


def setting(document: Entry) -> str:
    text = f"{document['n']:,} rows, k = {document['k']}, metric {document['metric']}."
    if document["use_rep"]:
        text += f" The data is {document['use_rep']}."
    if document["sample"]:
        return f"{text} ~ marks an estimate from {document['sample']:,} query rows, with its 95% interval."
    if any(entry["estimated"] for entry in document["embeddings"]):
        return f"{text} ~ marks a binned value, with bounds that hold the exact one."
    return text


def file_line(file: Entry) -> str:
    """Which columns of a file were used, and how its rows were matched."""
    parts = [" x ".join(f"{size:,}" for size in file["shape"])]
    parts += [f"used {_some(file['columns'])}"] if file["columns"] else []
    parts += [f"ids from {file['id_column']}"] if file["id_column"] else []
    parts += [f"left out {_some(file['left_out'], 20)}"] if file["left_out"] else []
    parts += [f"rows matched by {file['matched_by']}"] if file["matched_by"] else []
    return f"{file['file']}: {'; '.join(parts)}"


def rows_line(finding: Entry) -> str:
    if not finding["row_count"]:
        return ""
    title, listed = ("Ids", finding["ids"]) if finding["ids"] else ("Rows (from 0)", finding["rows"])
    more = finding["row_count"] - 5
    return f"{title}: {', '.join(map(str, listed[:5]))}{f' and {more:,} more' * (more > 0)}."


def other_checks(entry: Entry) -> list[tuple[str, str]]:
    """The checks that found nothing, as (status, text), with those that share a reason together."""
    groups: dict[tuple[str, str], list[str]] = {}
    for status, word in STATUSES.items():
        for check in entry["checks"]:
            if check["status"] == status:
                sampled = "".join(check["reason"].partition("in a sample of")[1:])
                reason = sampled if status == "clear" else check["reason"]
                groups.setdefault((word, reason), []).append(check["code"])
    return [
        (word, ", ".join(codes) + f" ({reason})" * bool(reason)) for (word, reason), codes in groups.items()
    ]


def meaning(measure: str) -> str:
    return MEASURES[measure].summary


def score_table(document: Entry) -> list[list[str]]:
    """A header, then a row for each measure: the embeddings side by side, then chance and PCA."""
    entries, names = document["embeddings"], document["better"]
    pcas = {f"PCA {entry['dimension']}-D": entry["pca"] for entry in entries if entry["pca"]}
    rows = [["measure", "better", *(entry["name"] for entry in entries), "chance", *pcas]]
    for name, better in names.items():
        known = [entry["chance"][name] for entry in entries if entry["chance"].get(name) is not None]
        ends = dict.fromkeys(_shown(end, 2) for end in (min(known, default=None), max(known, default=None)))
        scores = [_score(entry, name) for entry in entries]
        rows.append([name, better, *scores, " to ".join(ends), *(_shown(p[name], 2) for p in pcas.values())])
    return rows


def _score(entry: Entry, name: str) -> str:
    if name not in entry["estimated"]:
        return _shown(entry["scores"][name])
    low, high = map(_shown, entry["intervals"][name])
    return f"~{_shown(entry['scores'][name])} [{low}, {high}]"


def _shown(value: float | None, digits: int = 3) -> str:
    if value is None:
        return "undefined"
    return f"{value:z.{digits}f}" if abs(value) < 1e4 else f"{value:.{digits}e}"


def _some(names: Sequence[str], most: int = 8) -> str:
    if len(names) <= most:
        return ", ".join(names)
    return f"{', '.join(names[:3])}, ..., {', '.join(names[-2:])} ({len(names):,} columns)"
