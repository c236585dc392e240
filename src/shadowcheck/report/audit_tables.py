"""The tables of scores and of groups, as text for the terminal, the page and Markdown alike."""

from dataclasses import dataclass
from statistics import median

from shadowcheck.measures import MEASURES
from shadowcheck.report.audit_data import Entry

# The measures that need no labels.
FAMILIES = {
    "Neighbourhoods": "trustworthiness continuity neighbor_recall lcmc mrre_false mrre_missing "
    "rnx_auc q_local q_global",
    "Distances": "stress raw_stress nonmetric_stress pearson spearman kendall "
    "inversion_rate triplet_accuracy",
    "Density": "density_l1 density_kl density_correlation",
}
SHOWN_GROUPS = 12
GROUP_NOTE = (
    "Spread is the median distance within a group, as a multiple of the median group's. "
    "Nearest goes by the distance between centres. "
    "Purity is the share of a group's neighbours that are its own."
)


@dataclass(frozen=True)
class ScoreRow:
    """One measure: its score in each map, whether that is the best, and its value in each reference."""

    family: str
    measure: str
    meaning: str
    better: str
    scores: list[tuple[str, bool]]
    references: list[str]


@dataclass(frozen=True)
class GroupRow:
    """One group. Each pair of values is that in the data and that in the map."""

    name: str
    rows: int
    spread: tuple[float, float]
    nearest: tuple[str, str]
    purity: tuple[str, str]


def references(document: Entry) -> dict[str, dict[str, str]]:
    """The columns that a score can be held against: by title, the text for each measure that has one."""
    entries = document["embeddings"]
    columns = {"X itself": _rounded(entries[0]["in_data"], 3)}
    columns |= {f"X's top {_axes(entry['dimension'])}": _rounded(entry["pca"], 2) for entry in entries}
    columns["shuffled"] = {name: _range([e["chance"][name] for e in entries]) for name in document["better"]}
    return {title: column for title, column in columns.items() if column}


def score_rows(document: Entry) -> list[ScoreRow]:
    """A row for each measure, with those of a family together."""
    entries, columns = document["embeddings"], references(document).values()
    rows = [
        ScoreRow(
            _family(name),
            name,
            MEASURES[name].summary,
            better,
            list(zip([_score(entry, name) for entry in entries], _best(entries, name, better), strict=True)),
            [column.get(name, "") for column in columns],
        )
        for name, better in document["better"].items()
    ]
    return sorted(rows, key=lambda row: [*FAMILIES, "Labels", "Other"].index(row.family))


def score_note(document: Entry) -> str:
    entries, notes = document["embeddings"], []
    if len(entries) > 1:
        notes.append("* marks the best map, and any that cannot be told from it.")
    if document["sample"]:
        notes.append(f"~ marks an estimate from {document['sample']:,} query rows, with its 95% interval.")
    elif any(entry["estimated"] for entry in entries):
        notes.append("~ marks a binned value, with bounds that hold the exact one.")
    if entries[0]["in_data"]:
        notes.append("'X itself' is the label score in the data: a map well above it overstates the classes.")
    if entries[0]["pca"]:
        notes.append("X's top PCs are a plain PCA with as many columns as the map.")
    return " ".join(
        [*notes, "'Shuffled' is a map with its rows shuffled. References may be rough estimates."]
    )


def group_rows(entry: Entry) -> list[GroupRow]:
    """The groups that findings name first, each finding's worst before any second worst, then the largest."""
    if len(entry["groups"]) < 2:
        return []
    urgency: dict[str, float] = {}
    for finding in entry["findings"]:
        for place, names in enumerate(finding["groups"]):
            urgency |= {name: max(urgency.get(name, 0), 1 / (1 + place)) for name in names}
    groups = sorted(entry["groups"], key=lambda group: (-urgency.get(group["group"], 0), -group["rows"]))
    spreads = (_relative([group[key] or 0 for group in groups]) for key in ("spread_data", "spread_map"))
    return [
        GroupRow(
            group["group"],
            group["rows"],
            (spread_data, spread_map),
            (group["nearest_data"], group["nearest_map"]),
            (percent(group["purity_data"]), percent(group["purity_map"])),
        )
        for group, spread_data, spread_map in zip(groups, *spreads, strict=True)
    ]


def percent(share: float | None) -> str:
    return "unknown" if share is None else f"{share:.0%}"


def number(value: float | None, digits: int = 3) -> str:
    if value is None:
        return "undefined"
    return f"{value:z.{digits}f}" if abs(value) < 1e4 else f"{value:.{digits}e}"


def _relative(lengths: list[float]) -> list[float]:
    """The two spaces have different units. Groups that are points would make a unit of zero."""
    unit = median([length for length in lengths if length] or [1])
    return [length / unit for length in lengths]


def _family(measure: str) -> str:
    if MEASURES[measure].needs_labels:
        return "Labels"
    return next((family for family, names in FAMILIES.items() if measure in names.split()), "Other")


def _axes(count: int) -> str:
    return "PC" if count == 1 else f"{count} PCs"


def _best(entries: list[Entry], measure: str, better: str) -> list[bool]:
    """A map is among the best if no other's interval lies wholly beyond its own, at the digits shown."""
    sign = 1 if better == "higher" else -1
    ends = [entry["intervals"][measure] for entry in entries]
    spans = [sorted(round(sign * end, 3) for end in pair if end is not None) for pair in ends]
    bar = max((span[0] for span in spans if span), default=0)
    best = [bool(span) and span[-1] >= bar for span in spans]
    return [False] * len(best) if all(best) else best


def _score(entry: Entry, measure: str) -> str:
    if measure not in entry["estimated"]:
        return number(entry["scores"][measure])
    score, low, high = map(number, [entry["scores"][measure], *entry["intervals"][measure]])
    return f"~{score}" if score == low == high else f"~{score} [{low}, {high}]"


def _rounded(values: Entry, digits: int) -> dict[str, str]:
    return {name: number(value, digits) for name, value in values.items()}


def _range(values: list[float | None]) -> str:
    known = [value for value in values if value is not None]
    ends = min(known, default=None), max(known, default=None)
    return " to ".join(dict.fromkeys(number(end, 2) for end in ends))
