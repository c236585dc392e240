"""Faithful maps and planted faults, shared by the tests and by the script that measures the rates.

A sheet is a flat region bent into 3-D without stretching, so the flat region is its faithful map.
"""

import numpy as np
from scipy.integrate import cumulative_trapezoid
from scipy.stats import ortho_group

from shadowcheck.findings import CODES, detect
from shadowcheck.findings.evidence import DataEvidence, MapEvidence
from shadowcheck.measures.dataset import as_dataset

LENGTH = 60.0

# Curvature along the length u. The rolls keep their layers about 5 and 7 apart.
BENDS = {
    "flat": lambda u: 0 * u,
    "roll": lambda u: 1 / np.sqrt(9 + 2.2 * u),
    "tight roll": lambda u: 1 / np.sqrt(4 + 1.6 * u),
    "wave": lambda u: 0.2 * np.sin(u / 6),
    "gutter": lambda u: 0 * u + 0.08,
}


def statuses(X, Y, codes=CODES, **options):
    """How each check ends, without the cost of scores and references."""
    return {check.code: check.status for check in detect(X, Y, codes, n_jobs=1, **options)[1]}


def found(X, Y, codes=CODES, **options):
    return {finding.code: finding for finding in detect(X, Y, codes, n_jobs=1, **options)[0]}


def evidence_of(X, Y, rng=0, **options):
    dataset = as_dataset(X, {"map": Y}, **options)
    return MapEvidence(DataEvidence(dataset, rng=rng, n_jobs=1), dataset.ys["map"])


def bend(u, name):
    """The points at arc lengths `u` along a plane curve."""
    grid = np.linspace(0, LENGTH, 4001)
    heading = cumulative_trapezoid(BENDS[name](grid), grid, initial=0)
    curve = cumulative_trapezoid(np.exp(1j * heading), grid, initial=0)
    points = np.interp(u, grid, curve)
    return np.c_[points.real, points.imag]


def sheet(rng, name="roll", n=1000, *, width=25.0, noise=0.05, uneven=1.0, hole=0.0):
    """X and its true map, centred on the hole. Density falls by the factor `uneven` along the length."""
    flat = rng.uniform(-0.5, 0.5, (12 * n, 2))
    flat = flat[rng.random(len(flat)) < uneven ** -(flat[:, 0] + 0.5)] * [LENGTH, width]
    flat = flat[np.hypot(*flat.T) >= hole][:n]
    X = np.c_[bend(flat[:, 0] + LENGTH / 2, name), flat[:, 1]]
    return X + rng.normal(0, noise, X.shape), flat


def circle(rng, n=500, noise=0.002):
    """X in 3-D, and the angle of each row."""
    angle = rng.uniform(0, 2 * np.pi, n)
    return np.c_[np.cos(angle), np.sin(angle), 0 * angle] + rng.normal(0, noise, (n, 3)), angle


def clusters(rng, n=600, count=5, columns=10):
    """Unit Gaussians whose centres lie far apart in the first two columns, and their labels."""
    labels = rng.integers(count, size=n)
    X = rng.normal(size=(n, columns))
    X[:, :2] += 15 * np.c_[labels * 2, labels % 2]
    return X, labels


def blobs(rng, centres, spreads=1.0, each=80, columns=12):
    """Round Gaussians about the centres, each row's first two offsets from its own, and labels a, b, ..."""
    centres, group = np.array(centres, float), np.arange(len(centres)).repeat(each)
    offsets = rng.normal(size=(len(group), columns))
    X = offsets * np.broadcast_to(spreads, len(centres))[group, None]
    X[:, : centres.shape[1]] += centres[group]
    return X, offsets[:, :2], np.array(list("abcdefghij"))[group]


def drawn_at(places, offsets, widths=1.0):
    """A map of `blobs`, with each at its place and of its width."""
    each = len(offsets) // len(places)
    return (
        np.repeat(places, each, axis=0) + offsets * np.broadcast_to(widths, len(places)).repeat(each)[:, None]
    )


def similar(rng, X):
    """A rotated, rescaled and shifted copy."""
    turn = ortho_group.rvs(X.shape[1], random_state=rng) if X.shape[1] > 1 else -np.eye(1)
    return (X @ turn + rng.normal(0, 10, X.shape[1])) * 10 ** rng.uniform(-3, 3)


def cut(flat, gap, at=0.0):
    """Pull the sheet apart across its width."""
    return flat + np.outer(flat[:, 0] > at, [gap, 0])


def slit(flat, gap, at=0.0):
    """Open a wedge from one edge to the other, where the sheet still holds together."""
    depth = (flat[:, 1] - flat[:, 1].min()) / np.ptp(flat[:, 1])
    return flat + np.outer((flat[:, 0] > at) * depth, [gap, 0])


def fold(flat, at=0.0):
    """Lay the part beyond `at` back over the rest."""
    return np.c_[at - np.abs(flat[:, 0] - at), flat[:, 1]]


def resize_hole(flat, old, new):
    """Move rows along the radius so that a hole of radius `old` has radius `new`, keeping all areas."""
    radius = np.hypot(*flat.T)[:, None]
    return flat * np.sqrt(radius**2 - old**2 + new**2) / radius
