"""A few rows, one column or one repeated row that make up most of what is seen."""

from dataclasses import replace

import numpy as np

from shadowcheck.findings.definition import detector
from shadowcheck.findings.evidence import Map
from shadowcheck.findings.graphs import CLOSE, PROBES, TINY, worst_first
from shadowcheck.findings.results import Check, Finding
from shadowcheck.findings.wording import counted, listed, times
from shadowcheck.measures import Space
from shadowcheck.validation import Array, as_dense

FEW = 0.01  # of the rows
REMOTE = 4  # times as far out as all the others
FAR_OUT = 2  # times as far from the others as a typical row
OWNED = 0.8  # of an axis's variance
ONE_COLUMN = 0.95  # of a typical squared distance
REPEATED = 0.005  # of the rows
UNUSUAL = 5  # times as often as a typical row


@detector(local=True)
def dominated(view: Map, margin: float = 1) -> Finding | Check:
    """A few rows set the map's extent or own an axis, or one column makes X's distances."""
    clear = Check("dominated", "clear", "no few rows set the map's extent, and no column X's distances")
    return _by_rows(view, margin) or _by_column(view) or clear


def _by_rows(view: Map, margin: float) -> Finding | None:
    """This sees every row, at any size."""
    points, n = view.coordinates(slice(None)), view.y.n
    points -= np.median(points, axis=0)
    few = max(int(FEW * n), 1)
    radii = np.linalg.norm(points, axis=1)
    remoteness, what = _beyond_the_rest(radii, few), "The map's extent is set"
    for axis in range(view.dimension):
        along = np.abs(points[:, axis])
        owners = _beyond_the_rest(along, few)
        visible = along.max() > radii.max() / REMOTE
        owned = (along[owners >= margin * REMOTE] ** 2).sum() > OWNED * (along**2).sum()
        if remoteness.max() < margin * REMOTE and visible and owned:
            remoteness, what = owners, f"Axis {axis + 1} of the map is taken up"
    rows = worst_first(remoteness * (remoteness >= margin * REMOTE))
    if not len(rows):
        return None
    in_data, in_map = (_how_far_out(space, rows[0], view.data.probes) for space in (view.data.x, view.y))
    ids = view.data.dataset.ids
    names = f"{listed(rows, 5)}, counting from 0" if ids is None else listed([f"'{n}'" for n in ids[rows]], 5)
    if in_data >= FAR_OUT:
        advice = "These rows are far out in X too. Check them for errors, and map the rest alone."
    elif view.is_linear:
        advice = "The projection magnifies directions in which only these rows vary. Look at further axes."
    else:
        advice = (
            "These rows are ordinary in X: the reducer threw them out. Try more neighbours or a new seed."
        )
    return Finding(
        "dominated",
        f"{what} by {counted(len(rows), 'row')} ({names}). The furthest is {times(in_map)} as far "
        f"from the others as a typical row is, and {times(in_data)} in X.",
        advice,
        len(rows) / n,
        rows,
        about="data" if in_data >= min(in_map / 2, REMOTE) else "map",
    )


def _beyond_the_rest(lengths: Array, few: int) -> Array:
    """Each length over the greatest of all but the `few` greatest."""
    rest = np.partition(lengths, -few - 1)[-few - 1]
    return lengths / rest if rest > 0 else np.zeros(len(lengths))


def _how_far_out(space: Space, row: int, probes: Array) -> float:
    typical = np.median(space.distances(probes, probes))
    return float(np.median(space.distances([row], probes)) / typical) if typical else np.inf


def _by_column(view: Map) -> Finding | None:
    data, columns = view.data, view.data.columns
    if columns is None or columns.count < 3:
        return None
    rows = data.shuffled[: 4 * PROBES]
    table = columns.table[rows].astype(float) / np.abs(columns.bounds.astype(float)).max()
    squares = (table[1:] - table[:-1]) ** 2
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
    return Finding(
        "dominated",
        f"Column {name} of X makes {'over 99%' if share > 0.99 else f'{share:.0%}'} of a typical squared "
        f"distance, so the other {columns.count - 1:,} hardly count.",
        "If the columns are in different units, standardise them, and then make and audit the map again.",
        1.0,
        np.arange(data.x.n),
        about="data",
    )


@detector()
def repeated_rows(view: Map, margin: float = 1) -> Finding | Check:
    """One row fills a real share of X."""
    sites = view.data.fine
    copies = np.bincount(sites.site_of)
    fewest = max(CLOSE, REPEATED * len(sites.examined), UNUSUAL * np.median(copies))
    marked = copies >= margin * fewest
    if not marked.any():
        return sites.clear("repeated_rows", "no row of X is repeated far more often than the others")
    which = "one and the same in X" if marked.sum() == 1 else f"copies of just {marked.sum():,} rows of X"
    finding = sites.finding(
        "repeated_rows",
        marked * copies,
        f"{{rows}} are {which}.",
        "Look for a constant that stands in for missing or failed input. "
        "Whatever shape the map gives these rows is not in the data.",
    )
    return replace(finding, about="data")
