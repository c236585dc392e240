"""Hits on planted faults and false alarms on faithful maps: `python -m tests.benchmarks.finding_rates`.

The thresholds were set on seeds under 100, with the "roll" bend, scikit-learn's roll, a circle, round
clusters and Gaussian clouds. Seeds under 7000 have been seen since. After changing a detector, measure on
a fresh `--first-seed`.
"""

import argparse
import zlib
from collections import Counter

import numpy as np
from sklearn.manifold import Isomap

from shadowcheck.findings import CODES, detect
from shadowcheck.linear import pca
from tests.findings.cases import cut, fold, resize_hole, sheet, similar, slit

BENDS = ["tight roll", "wave", "gutter", "flat"]


def any_sheet(rng, n, bends=BENDS, hole=0.0):
    noise, uneven, width = rng.uniform(0.01, 0.3), rng.uniform(1, 5), rng.uniform(22, 35)
    return sheet(rng, rng.choice(bends), n, width=width, noise=noise, uneven=uneven, hole=hole)


def flat_map(rng, n, fault, hole=0.0):
    X, flat = any_sheet(rng, n, hole=hole)
    return X, similar(rng, fault(flat))


def sphere(rng, n, lopsided=1):
    points = rng.normal(size=(n, 3)) + np.array([rng.uniform(0, lopsided), 0, 0])
    return points / np.linalg.norm(points, axis=1, keepdims=True)


def torus(rng, n):
    around, through = rng.uniform(0, 2 * np.pi, (2, n))
    radius = rng.uniform(2, 4) + np.cos(through)
    return np.c_[radius * np.cos(around), radius * np.sin(around), np.sin(through)]


def trefoil(rng, n):
    t = rng.uniform(0, 2 * np.pi, n)
    knot = np.c_[np.sin(t) + 2 * np.sin(2 * t), np.cos(t) - 2 * np.cos(2 * t), -np.sin(3 * t)]
    return knot + rng.normal(0, 0.005, knot.shape), t[:, None]


def helix(rng, n):
    t = rng.uniform(0, 4 * np.pi, (n, 1))
    return np.c_[np.cos(t), np.sin(t), t / 3] + rng.normal(0, 0.005, (n, 3)), t


def uneven_clusters(rng, n):
    """Stretched clusters of unequal size and spread, on a plane, and their labels."""
    labels = rng.choice(6, n, p=rng.dirichlet(np.full(6, 5)))
    spreads = 10 ** rng.uniform(-1, 0, (6, 2))
    return rng.normal(size=(n, 2)) * spreads[labels] + 12 * np.c_[labels // 2, labels % 2], labels


def heavy_tails(rng, n):
    return rng.standard_t(2, (n, rng.integers(2, 8)))


def lattice(rng, n):
    return rng.integers(0, [30, 12, 3], (n, 3)).astype(float)


def copied(rng, X):
    return X, similar(rng, X).astype(rng.choice(["float32", "float64"]))


def buried(rng, points, noise):
    """The shape turned into 20 noisy columns."""
    wide = np.pad(points, [(0, 0), (0, 20 - points.shape[1])])
    return similar(rng, wide + rng.normal(0, noise, wide.shape))


def recovered(rng, points, noise):
    X = buried(rng, points, noise)
    return X, pca(X, points.shape[1]).scores


def polar_cap(rng, n):
    """The azimuthal equidistant map of a cap of 60 degrees, which stretches by at most a fifth."""
    polar, turn = np.arccos(rng.uniform(0.5, 1, (n, 1))), rng.uniform(0, 2 * np.pi, n)
    heading = np.c_[np.cos(turn), np.sin(turn)]
    return np.c_[np.sin(polar) * heading, np.cos(polar)], polar * heading


def isomap(rng, n):
    X, _ = any_sheet(rng, n, ["wave", "flat"])
    return X, Isomap(n_neighbors=12).fit_transform(X)


FAITHFUL = {
    "sheet, unrolled": lambda rng, n: flat_map(rng, n, np.copy),
    "tight roll, unrolled": lambda rng, n: any_sheet(rng, n, ["tight roll"]),
    "sheet with a hole, unrolled": lambda rng, n: flat_map(rng, n, np.copy, rng.uniform(3, 8)),
    "sheet, by Isomap": isomap,
    "helix, by arc length": helix,
    "cap of a sphere, flattened": polar_cap,
    "sphere in noise, by PCA": lambda rng, n: recovered(rng, sphere(rng, n), 0.005),
    "torus in noise, by PCA": lambda rng, n: recovered(rng, torus(rng, n), 0.02),
    "clusters in noise, by PCA": lambda rng, n: recovered(rng, uneven_clusters(rng, n)[0], 0.03),
    "sphere, copied": lambda rng, n: copied(rng, sphere(rng, n)),
    "torus, copied": lambda rng, n: copied(rng, torus(rng, n)),
    "trefoil, copied": lambda rng, n: copied(rng, trefoil(rng, n)[0]),
    "clusters, copied": lambda rng, n: copied(rng, uneven_clusters(rng, n)[0]),
    "heavy tails, copied": lambda rng, n: copied(rng, heavy_tails(rng, n)),
    "lattice with duplicates, copied": lambda rng, n: copied(rng, lattice(rng, n)),
}


def mapped(X, reduce):
    return X, reduce(X)


def pressed_sheet(rng, n, draw):
    """A sheet drawn as a function of its length, with up to a twentieth of its width."""
    X, flat = any_sheet(rng, n)
    along, across = (flat - flat.mean(axis=0)).T
    return X, draw(along / 20, across / 20 * rng.uniform(0, 0.05))


# These lose a dimension, so other findings are right. But they are continuous, and `torn` is not.
THIN = {
    "sheet, to its length": lambda rng, n: pressed_sheet(rng, n, lambda t, _: t[:, None]),
    "sheet, to a band": lambda rng, n: pressed_sheet(rng, n, lambda t, w: np.c_[t, np.sin(2 * t) + w]),
    "torus, to its angle": lambda rng, n: mapped(
        torus(rng, n), lambda X: X[:, :2] / np.hypot(X[:, :1], X[:, 1:2])
    ),
    "cloud, by PCA to 1-D": lambda rng, n: mapped(rng.random((n, 8)), lambda X: pca(X, 1).scores),
}


def one_cluster_collapsed(rng, n):
    X, labels = uneven_clusters(rng, n)
    return X, similar(rng, np.where(labels[:, None] == 0, 0, X))


def two_rows_merged(rng, n):
    return mapped(torus(rng, n), lambda X: similar(rng, X[np.r_[1, 1:n]]))


def tied_box(rng, n):
    X = similar(rng, rng.uniform(size=(n, 5)) * [4, 2, 2, 1, 0.5])
    return X, pca(X, 2).scores


def randomly_projected(rng, n):
    return mapped(buried(rng, torus(rng, n), 0.5), lambda X: X @ rng.normal(size=(20, 2)))


def extra_column(rng, n, weights):
    points = torus(rng, n)
    return np.c_[points, 7 + points @ weights], points


def overlaid_clusters(rng, n):
    points, labels = uneven_clusters(rng, n)
    spread = rng.normal(0, 0.5, (n, 2))
    return buried(rng, points + spread, 0.3), spread + 12 * np.c_[labels // 2, 0 * labels]


def closed_helix(rng, n):
    X, t = helix(rng, n)
    return X, np.c_[np.cos(t / 2), np.sin(t / 2)]


def planted(fault, hole=0.0):
    """A sheet's true map with a fault, whose place or strength is drawn from [0, 1)."""
    return lambda rng, n: flat_map(rng, n, lambda flat: fault(flat, rng.random()), hole)


FAULTS = {
    "collapsed": {"one cluster to a point": one_cluster_collapsed, "two rows merged": two_rows_merged},
    "arbitrary_axes": {
        "sphere, by PCA to 2-D": lambda rng, n: mapped(sphere(rng, n, 0), lambda X: pca(X, 2).scores),
        "box with two equal sides, by PCA": tied_box,
    },
    "no_better_than_chance": {
        "rows shuffled": lambda rng, n: mapped(uneven_clusters(rng, n)[0], rng.permutation),
        "random projection": randomly_projected,
    },
    "zero_variance": {
        "constant column": lambda rng, n: extra_column(rng, n, np.zeros(3)),
        "dependent column": lambda rng, n: extra_column(rng, n, rng.normal(size=3)),
    },
    "concentrated": {
        "300 to 600 uniform columns": lambda rng, n: (
            rng.random((n, rng.integers(300, 600))),
            rng.random((n, 2)),
        )
    },
    "torn": {
        "cut, gap 15": planted(lambda flat, u: cut(flat, 15, 30 * u - 15)),
        "wedge, opening to 30": planted(lambda flat, u: slit(flat, 30, 30 * u - 15)),
        "cut, gap 5 (weak)": planted(lambda flat, u: cut(flat, 5, 30 * u - 15)),
    },
    "squashed": {
        "one axis shrunk 2.5 to 10 times": planted(lambda flat, u: flat / [1, 2.5 + 7.5 * u]),
        "half the sheet shrunk 4 times": planted(lambda flat, u: np.minimum(flat, flat / [4, 1])),
    },
    "folded": {
        "sheet folded over": planted(lambda flat, u: fold(flat, 30 * u - 15)),
        "sphere pressed flat": lambda rng, n: mapped(sphere(rng, n), lambda X: X[:, :2]),
        "clusters overlaid": overlaid_clusters,
    },
    "hole_lost": {
        "hole of radius 8 closed": planted(lambda flat, u: resize_hole(flat, 8, 0), hole=8),
        "sheet cut through its hole": planted(lambda flat, u: cut(flat, 30, 4 * u - 2), hole=8),
        "trefoil cut open": trefoil,
        "hole of radius 4 closed (weak)": planted(lambda flat, u: resize_hole(flat, 4, 0), hole=4),
    },
    "hole_invented": {
        "hole of radius 10 opened": planted(lambda flat, u: resize_hole(flat, 0, 10)),
        "helix closed into a ring": closed_helix,
        "hole of radius 5 opened (weak)": planted(lambda flat, u: resize_hole(flat, 0, 5)),
    },
}


def trials(name, make, seeds, codes=CODES):
    """The number of rows and the outcome of each seed's map."""
    for seed in seeds:
        rng = np.random.default_rng([seed, zlib.crc32(name.encode())])
        n = int(np.exp(rng.uniform(np.log(400), np.log(3000))))
        findings, checks = detect(*make(rng, n), codes, n_jobs=1)
        # Heavy tails do dominate their own copy, which is no alarm about the map.
        of_data = {finding.code for finding in findings if finding.about == "data"} & {"dominated"}
        yield n, {check.code: "clear" if check.code in of_data else check.status for check in checks}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first-seed", type=int, default=7000)
    parser.add_argument("--seeds", type=int, default=40)
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.seeds)
    tally = Counter()
    for name, make in FAITHFUL.items():
        outcomes = list(trials(name, make, seeds))
        tally.update(pair for _, outcome in outcomes for pair in outcome.items())
        alarms = [(code, n) for n, outcome in outcomes for code in CODES if outcome[code] == "found"]
        print(f"{name}: false alarms (code, rows) in {len(seeds)} maps: {alarms}", flush=True)
    for name, make in THIN.items():
        alarms = [n for n, outcome in trials(name, make, seeds, ["torn"]) if outcome["torn"] == "found"]
        print(f"{name}: rows in false alarms of torn, in {len(seeds)} maps: {alarms}", flush=True)
    for code in CODES:
        alarms, clear = tally[code, "found"], tally[code, "clear"]
        print(f"{code}: {alarms} false alarms in the {alarms + clear} faithful maps that it applies to")
        for name, make in FAULTS.get(code, {}).items():
            misses = sorted(n for n, outcome in trials(name, make, seeds, [code]) if outcome[code] != "found")
            print(
                f"  {name}: {len(seeds) - len(misses)}/{len(seeds)} hits; rows in misses: {misses}",
                flush=True,
            )


if __name__ == "__main__":
    main()
