"""A few rows, one column or one repeated row that make up most of what is seen."""

import numpy as np

from shadowcheck.findings.catalogue import detector
from shadowcheck.findings.evidence import DataEvidence, MapEvidence
from shadowcheck.findings.graphs import CLOSE, PROBES, TINY, worst_first
from shadowcheck.findings.margins import FEW, ORDINARY
from shadowcheck.findings.results import Check, Finding
from shadowcheck.findings.wording import counted, identified, times
from shadowcheck.measures import Space
from shadowcheck.validation import Array, as_dense

REMOTE = 4  # times as far out as all the others
OWNED = 0.8  # of an axis's variance
ONE_COLUMN = 0.95  # of a typical squared distance
REPEATED = 0.005  # of the rows
UNUSUAL = 5  # times as often as a typical row


@detector(local=True)
def dominated(evidence: MapEvidence, margin: float = 1) -> Finding | Check:
    """A few rows set the map's extent or own an axis, or one column makes X's distances."""
    clear = Check("dominated", "clear", "no few rows set the map's extent, and no column X's distances")
    return _by_rows(evidence, margin) or _by_column(evidence.data) or clear


def _by_rows(evidence: MapEvidence, margin: float) -> Finding | None:
    """This sees every row, at any size."""
    rows, what = _remote_rows(evidence.coordinates, margin * REMOTE)
    if not len(rows):
        return None
    data = evidence.data
    in_data, in_map = (_how_far_out(space, rows[0], data.shuffled[:PROBES]) for space in (data.x, evidence.y))
    if in_data >= ORDINARY:
        advice = "These rows are far out in X too. Check them for errors, and map the rest alone."
    elif evidence.is_linear:
        advice = "The projection magnifies directions in which only these rows vary. Look at further axes."
    else:
        advice = (
            "These rows are ordinary in X: the reducer threw them out. Try more neighbours or a new seed."
        )
    return Finding(
        "dominated",
        f"{what} by {counted(len(rows), 'row')} ({identified(rows, data.dataset.ids, 5)}). The furthest is "
        f"{times(in_map)} as far from the others as a typical row is, and {times(in_data)} in X.",
        advice,
        len(rows) / data.x.n,
        rows,
        about="data" if in_data >= min(in_map / 2, REMOTE) else "map",
    )


def _remote_rows(points: Array, factor: float) -> tuple[Array, str]:
    """The rows that set the extent, or else those that own an axis, and the words for what they do."""
    offsets = np.abs(points - np.median(points, axis=0))
    radii = np.linalg.norm(offsets, axis=1)
    if len(rows := _beyond_the_rest(radii, factor)):
        return rows, "The map's extent is set"
    for axis, along in enumerate(offsets.T, start=1):
        rows, visible = _beyond_the_rest(along, factor), along.max() > radii.max() / REMOTE
        if visible and (along[rows] ** 2).sum() > OWNED * (along**2).sum():
            return rows, f"Axis {axis} of the map is taken up"
    return np.arange(0), ""


def _beyond_the_rest(lengths: Array, factor: float) -> Array:
    """The rows, furthest first, whose length is `factor` times that of all but a few."""
    few = max(int(FEW * len(lengths)), 1)
    rest = np.partition(lengths, -few - 1)[-few - 1]
    return worst_first(lengths * (lengths >= factor * rest) * (rest > 0))


def _how_far_out(space: Space, row: int, probes: Array) -> float:
    typical = np.median(space.distances(probes, probes))
    return float(np.median(space.distances([row], probes)) / typical) if typical else np.inf


def _by_column(data: DataEvidence) -> Finding | None:
    columns, rows = data.columns, data.shuffled[: 4 * PROBES]
    if columns is None or columns.count < 3:
        return None
    squares = (columns.scaled(rows[1:]) - columns.scaled(rows[:-1])) ** 2
    totals = squares.sum(axis=1)
    differ = np.flatnonzero(totals)
    if len(differ) < CLOSE:
        return None
    column = int(np.argmax(squares[differ].T @ (1 / totals[differ])))
    own = as_dense(squares[:, [column]]).ravel()[differ]
    share = np.median(own / totals[differ])
    # A metric may scale the columns itself, or ignore their sizes.
    lengths = data.x.paired(rows[1:], rows[:-1])[differ]
    agreement = lengths @ np.sqrt(own) / (np.linalg.norm(lengths) * np.sqrt(own.sum()) + TINY)
    if min(share, agreement) < ONE_COLUMN:
        return None
    name = f"'{columns.names[column]}'" if columns.names else f"{column} (counting from 0)"
    percent = "over 99%" if share > 0.99 else f"{share:.0%}"
    return Finding(
        "dominated",
        f"Column {name} of X makes {percent} of a typical squared distance, "
        f"so the other {columns.count - 1:,} hardly count.",
        "If the columns are in different units, standardise them, and then make and audit the map again.",
        1.0,
        np.arange(data.x.n),
        about="data",
    )


@detector()
def repeated_rows(evidence: MapEvidence, margin: float = 1) -> Finding | Check:
    """One row fills a real share of X."""
    graph = evidence.data.distinct
    copies = np.bincount(graph.node_of[graph.node_of >= 0])
    marked = copies >= margin * max(CLOSE, REPEATED * copies.sum(), UNUSUAL * np.median(copies))
    if not marked.any():
        return graph.clear("repeated_rows", "no row of X is repeated far more often than the others")
    which = "one and the same in X" if marked.sum() == 1 else f"copies of just {marked.sum():,} rows of X"
    return graph.finding(
        "repeated_rows",
        marked * copies,
        f"{{rows}} are {which}.",
        "Look for a constant that stands in for missing or failed input. "
        "Whatever shape the map gives these rows is not in the data.",
        about="data",
    )
