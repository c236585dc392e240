"""Gaps that the data does not have, and distant parts of it laid on one another."""

from dataclasses import replace

import numpy as np
from scipy import ndimage

from shadowcheck.findings.definition import detector
from shadowcheck.findings.evidence import Map
from shadowcheck.findings.graphs import CLOSE, Sites, links, touches, worst_first
from shadowcheck.findings.islands import CUT, REAL_GAP, Seams
from shadowcheck.findings.results import Check, Finding
from shadowcheck.findings.sheets import PARTED, RIPPED, ends, stretches
from shadowcheck.findings.wording import times
from shadowcheck.validation import Array

FRINGE = 2  # times the neighbourhood radius that is typical of an island
FOLDED_SHARE = 0.01  # of a sheet
OVERLAID = 0.4  # two parts' shares of each other as neighbours in the map add up to 1 if fully mixed


@detector(version=2, local=True)
def torn(view: Map, margin: float = 1) -> Finding | Check:
    """The map opens a gap where the data has none."""
    sites, seams = view.data.fine, view.seams
    cut, ripped = seams.ratio >= margin * CUT, np.zeros(sites.n)
    if view.data.sheet(view.dimension) is not None:
        ripped, parted = _rips(view)
        cut |= parted
    if not (cut.any() or ripped.any()):
        return sites.clear("torn", "no gap in the map runs through data as dense as that beside it")
    message, groups = "{rows} are drawn far from a close neighbour in X.", []
    islands = len(np.unique(seams.pairs[cut]))
    if islands:
        worst = worst_first(cut * (1 + seams.ratio))
        sides = [_sides(view, pair) for pair in seams.pairs[worst]]
        groups = [tuple(dict.fromkeys(filter(None, names))) for names in sides]
        message = (
            f"Connected data is split into {islands} islands, with {{rows}} on the seams. "
            f"The worst gap{_where(view, sides[0])} is crossed by {times(seams.ratio[worst[0]])} as many "
            "of X's neighbour links as the middle of an island is."
        )
    finding = sites.finding(
        "torn",
        ripped + ends(sites, seams.edges(cut)),
        message,
        "Do not read the gaps at these rows as gaps in the data. "
        "Try a larger perplexity or more neighbours, or one more dimension.",
    )
    return replace(finding, islands=islands, groups=tuple(dict.fromkeys(filter(None, groups))))


def _rips(view: Map) -> tuple[Array, Array]:
    """On a sheet, single edges tell: how many are ripped at each site, and which seams they cross."""
    sites, seams = view.data.fine, view.seams
    stretch, short = stretches(sites, view.graph(sites))
    stretch[touches(sites.neighbours[:, :CLOSE], sites.of_rows(view.placement.suspect))] = 0
    if sites.dimension > 1:  # a curve's seams have too few edges for their ratio to clear them
        stretch[_between_fringes(sites, seams)[:, :CLOSE]] = 0
    keys = seams.pair_of[:, :CLOSE][seams.across[:, :CLOSE] & (stretch > PARTED)]
    parted = np.array([np.count_nonzero(keys == key) >= 3 for key in seams.keys], dtype=bool)
    ripped = ends(sites, stretch > RIPPED)
    # A cut across a sheet passes about sqrt(n) rows, and stray edges touch fewer.
    long_enough = np.count_nonzero(ripped) >= (2 if sites.dimension == 1 else np.sqrt(sites.n) / 2)
    return ripped * (long_enough and (stretch[short] > PARTED).any()), parted


def _between_fringes(sites: Sites, seams: Seams) -> Array:
    """Marks the edges across real gaps. A narrow neck has few edges too, but is as dense as its islands."""
    typical = ndimage.median(sites.radius, seams.island + 1, np.arange(seams.count + 1))
    sparse = sites.radius > FRINGE * np.array(typical)[seams.island + 1]
    return seams.edges(seams.ratio <= REAL_GAP) & touches(sites.neighbours, sparse)


def _sides(view: Map, islands: Array) -> list[str]:
    return [view.groups.commonest(np.flatnonzero(view.islands == island)) for island in islands]


def _where(view: Map, names: list[str]) -> str:
    first, second = map(view.groups.spoken, names)
    if not all(names):
        return ""
    return f", within {first}," if first == second else f", between {first} and {second},"


@detector(version=2, local=True)
def folded(view: Map, margin: float = 1) -> Finding | Check:
    """Distant parts of X are drawn on each other."""
    sheet = view.data.sheet(view.dimension)
    sites = sheet or view.data.fine
    beside = view.graph(sites).neighbours[:, :CLOSE]
    astray = np.isin(sites.origins, view.data.fine.examined[view.placement.suspect])
    far = (sites.lengths_of(beside) > 1.5 * sites.radius[:, None]) & ~touches(beside, astray)
    layers: list[tuple[int, int]] = []
    if sheet:
        strangers = _distant_on_sheet(sites, beside, far).sum(axis=1)
    else:
        strangers, layers = _overlaid_parts(view, beside, view.data.parts, margin)
    strangers *= strangers >= 2
    if np.count_nonzero(strangers) < margin * max(CLOSE, FOLDED_SHARE * sites.n * bool(sheet)):
        kept = "neighbours in the map are a few steps apart in X"
        return sites.clear("folded", kept if sheet else "no unconnected parts of X are drawn on each other")
    groups = _layer_names(view, layers, strangers > 0)
    which = ", such as {} among {}".format(*map(view.groups.spoken, groups[0])) if groups else ""
    finding = sites.finding(
        "folded",
        strangers,
        f"{{rows}} are drawn among rows from {'a distant' if sheet else 'an unconnected'} part of X{which}.",
        "Do not read closeness there as similarity. "
        + (
            "Try one more dimension, or a method that follows neighbours, such as Isomap or UMAP."
            if view.is_linear
            else "Try another seed, fewer neighbours or one more dimension, and check the reducer's metric."
        ),
    )
    return replace(finding, groups=groups)


def _layer_names(view: Map, layers: list[tuple[int, int]], mixed: Array) -> tuple[tuple[str, ...], ...]:
    """For each two overlaid parts, the groups of their `mixed` sites, if these are two."""
    origins = view.data.fine.origins
    named = {
        part: view.groups.commonest(origins[mixed & (view.data.parts == part)]) for part in np.unique(layers)
    }
    pairs = (tuple(named[part] for part in pair) for pair in layers)
    return tuple(dict.fromkeys(pair for pair in pairs if len(set(pair) - {""}) == 2))


def _distant_on_sheet(sites: Sites, beside: Array, far: Array) -> Array:
    """Marks those of the `far` neighbours in the map that are over four steps away in X."""
    step = links(sites.neighbours[:, :CLOSE])
    two_steps = (step + step.T) @ (step + step.T)
    distant = far.copy()
    distant[far] = two_steps[np.nonzero(far)[0]].multiply(two_steps[beside[far]]).sum(axis=1) == 0
    return distant


def _overlaid_parts(
    view: Map, beside: Array, part: Array, margin: float
) -> tuple[Array, list[tuple[int, int]]]:
    """How many of each row's neighbours in the map are of a part overlaid with its own, and those pairs.

    Off a sheet, any map overlays rows of one part. Unconnected parts can still be kept apart.
    """
    sites, count = view.data.fine, part.max() + 2
    astray = sites.of_rows(view.placement.suspect)
    part = np.where(astray | (part < 0), count - 1, part)

    tally = np.bincount((part[:, None] * count + part[beside]).ravel(), minlength=count**2)
    shares = tally.reshape(count, count) / np.maximum(np.bincount(part, minlength=count) * CLOSE, 1)[:, None]
    shares[-1] = shares[:, -1] = 0
    np.fill_diagonal(shares, 0)
    mixing = shares + shares.T
    overlaid = mixing >= margin * OVERLAID
    pairs = np.argwhere(np.triu(overlaid))
    layers = [(first, second) for first, second in pairs[worst_first(mixing[tuple(pairs.T)])]]
    return overlaid[part[:, None], part[beside]].sum(axis=1), layers
