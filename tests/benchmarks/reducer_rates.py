"""Hits and false alarms on maps by real reducers: `python -m tests.benchmarks.reducer_rates`.

Each map is judged as the reducer left it, and with each fault planted in it. The truth comes from how X was
made, or from coordinates by brute force. A map that is neither plainly faulty nor plainly sound counts for
neither rate. Seeds under 200 have been seen. After changing a detector, take a fresh `--first-seed`.
"""

import argparse
import tempfile
from collections import defaultdict
from itertools import permutations
from pathlib import Path

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import pdist

from shadowcheck.findings import detect
from tests.benchmarks.reducer_maps import SHAPES, fitted
from tests.findings import oracles


def plainly(faulty, sound):
    return True if faulty else False if sound else None


def overstated(before, after):
    """The truth about ratios of lengths: reversed or 4 times off, against never reversed and under 2.25."""
    before, after = np.maximum(before, 1e-9), np.maximum(after, 1e-9)
    faulty = ((after >= 2) & (before <= 0.75)) | (after / before >= 4)
    doubtful = ((after >= 1.3) & (before <= 1)) | (after / before >= 2.25)
    return plainly(faulty.any(), not doubtful.any())


def truth_of_groups(X, Y, labels, traits):
    before, after = (oracles.separations(points, labels) for points in (X, Y))
    merged = plainly(
        any(before[pair] >= 0.95 and after[pair] <= 0.65 for pair in before),
        all(before[pair] - after[pair] < 0.1 for pair in before),
    )
    truth = {"merged": merged, "folded": merged if "apart" in traits else None}
    groups = np.unique(labels)
    sizes = [oracles.spreads(points, labels) for points in (X, Y)]
    truth["misleading_size"] = overstated(*([s[a] / s[b] for a, b in permutations(groups, 2)] for s in sizes))
    if len(groups) > 2:
        gaps = [oracles.centre_distances(points, labels) for points in (X, Y)]
        ratios = ([d[a, c] / max(d[a, b], 1e-9) for a, b, c in permutations(groups, 3)] for d in gaps)
        truth["misleading_distance"] = overstated(*ratios)
    return truth


def is_split(Y, labels, gap, share):
    """Whether white space, as wide as this share of the map, parts two such shares of any label's rows."""
    island = fcluster(linkage(Y, "single"), gap * np.quantile(pdist(Y), 0.95), "distance")
    parts = (np.sort(np.bincount(island[labels == label])) for label in np.unique(labels))
    return any(sizes[-2] >= max(share * len(Y), 10) for sizes in parts)


def truth_as_left(X, Y, labels, traits, reducer):
    truth = {} if labels is None else truth_of_groups(X, Y, labels, traits)
    truth["repeated_rows"] = False
    if "connected" in traits or "apart" in traits:
        parts = np.zeros(len(X)) if labels is None else labels
        whole = "apart" in traits and not is_split(Y, parts, 0.015, 0.01)
        truth["torn"] = plainly(is_split(Y, parts, 0.06, 0.05), whole or reducer == "PCA")
    if reducer != "PCA" or "isotropic" not in traits:
        truth["no_better_than_chance"] = False
    if "tails" not in traits:
        truth |= {"hidden_outliers": False, "dominated": False}
    if "outliers" in traits:
        truth["hidden_outliers"] = plainly((oracles.isolation(Y)[:5] < 1.5).any(), False)
    if "connected" in traits and "sheet" not in traits:
        truth["folded"] = False
    return truth


def planted(X, Y, labels, traits, rng):
    """Each fault's code and name, with X and the map that have it."""
    n, breadth = len(X), np.quantile(pdist(Y), 0.95)
    some = rng.choice(n, n // 50, replace=False)
    moved, thrown, repeated, outlying, scaled = Y.copy(), Y.copy(), X.copy(), X.copy(), X.copy()
    moved[some] = Y[np.roll(some, 1)]
    yield "misplaced", "2% of rows misaligned", X, moved
    moved = Y.copy()
    moved[: n // 20] = np.roll(Y[: n // 20], 1, axis=0)
    yield "misplaced", "a block of 5% off by one", X, moved
    thrown[some[0]] += 30 * breadth
    yield "dominated", "one row thrown far out", X, thrown
    scaled[:, -1] *= 30 * np.sqrt(X.var(axis=0).sum()) / X[:, -1].std()
    yield "dominated", "one column in other units", scaled, Y
    repeated[np.r_[some, :10]] = X.mean(axis=0)
    yield "repeated_rows", "2% of rows and ten more constant", repeated, Y
    away = rng.normal(size=(3, X.shape[1]))
    outlying[some[:3]] += 3 * np.quantile(pdist(X), 0.95) * away / np.linalg.norm(away, axis=1, keepdims=True)
    yield "hidden_outliers", "three rows moved far out in X", outlying, Y
    yield "no_better_than_chance", "rows shuffled", X, rng.permutation(Y)
    if "connected" in traits:
        beyond = Y[:, 0] > np.quantile(Y[:, 0], rng.uniform(0.2, 0.8))
        yield "torn", "cut and drawn half its breadth apart", X, Y + np.outer(beyond, [breadth / 2, 0])
    if labels is not None:
        yield from planted_in_groups(X, Y, labels, traits, rng)


def planted_in_groups(X, Y, labels, traits, rng):
    groups = np.unique(labels)
    centre = {group: Y[labels == group].mean(axis=0) for group in groups}
    apart = [pair for pair, separation in oracles.separations(X, labels).items() if separation >= 0.95]
    first, second = (labels == group for group in apart[rng.integers(len(apart))])
    overlaid = Y.copy()
    overlaid[first] = rng.choice(Y[second], first.sum()) + rng.normal(
        0, Y[second].std(axis=0) / 20, (first.sum(), 2)
    )
    yield "merged", "one group drawn on another", X, overlaid
    if "apart" in traits:
        yield "folded", "one group drawn on another", X, overlaid
    shrunk = Y.copy()
    shrunk[first] = Y[first].mean(axis=0) + (Y[first] - Y[first].mean(axis=0)) / 10
    yield "misleading_size", "one group shrunk ten times", X, shrunk
    if len(groups) > 2:
        gaps = oracles.centre_distances(X, labels)
        group, near = min(gaps, key=gaps.get)
        far = max((other for other in groups if other != group), key=lambda other: gaps[group, other])
        shifted = Y.copy()
        shifted[labels == near] += centre[group] - centre[near] + 4 * (centre[far] - centre[group])
        yield "misleading_distance", "the nearest group drawn four times past the furthest", X, shifted


def judge(name, seed, cache, tally):
    """Add to `tally[code, case]` whether the finding was made, and on which map."""
    (X, labels, maps), traits = fitted(name, seed, cache), SHAPES[name].traits
    for reducer, Y in maps.items():
        where = f"{name} {reducer} {seed}"
        truth = truth_as_left(X, Y, labels, traits, reducer)
        found = {finding.code: finding for finding in detect(X, Y, [*truth, "misplaced"], labels=labels)[0]}
        for code, faulty in truth.items():
            if faulty is not None:
                tally[code, "faulty as left" if faulty else "sound"].append((code in found, where))
        # Reducers do leave strays, so this one is false if a row that it names is not far in both spaces.
        rows = found["misplaced"].rows if "misplaced" in found else np.arange(0)
        least = np.minimum(oracles.passed_over(X, Y, rows), oracles.passed_over(Y, X, rows))
        tally["misplaced", "sound"].append(((least < 0.05).any(), where))
        tally["misplaced", "any row, as left"].append((len(rows) > 0, where))
        tally["misplaced", "1% of rows, as left"].append((len(rows) >= len(X) / 100, where))
        for code, fault, data, drawn in planted(X, Y, labels, traits, np.random.default_rng(seed)):
            tally[code, fault].append((bool(detect(data, drawn, code, labels=labels)[0]), where))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first-seed", type=int, default=200)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--cache", type=Path, help="a folder in which to keep the fitted maps")
    options = parser.parse_args()
    tally = defaultdict(list)
    with tempfile.TemporaryDirectory() as scratch:
        for seed in range(options.first_seed, options.first_seed + options.seeds):
            for name in SHAPES:
                judge(name, seed, options.cache or Path(scratch), tally)
    for (code, case), outcomes in sorted(tally.items()):
        wrong = [where for found, where in outcomes if found == (case == "sound")]
        detail = "" if "as left" in case and code == "misplaced" else f"; wrong: {wrong}"
        print(f"{code}, {case}: found in {sum(found for found, _ in outcomes)} of {len(outcomes)}{detail}")


if __name__ == "__main__":
    main()
