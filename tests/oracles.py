"""Brute-force definitions of the measures, from whole distance matrices. They share no code with src.

Here only equal numbers tie, so give them points whose ties are exact, such as integers.
"""

from fractions import Fraction
from functools import cache
from itertools import combinations
from math import lcm

import numpy as np
from scipy import stats
from scipy.spatial.distance import cdist, pdist, squareform
from sklearn.isotonic import IsotonicRegression


def brute_force(X, Y, k, labels=None, metric="euclidean"):
    """Every measure's value, and the per-row values of those that have them."""
    X, Y = np.asarray(X, float), np.asarray(Y, float)
    d, e = pdist(X, metric), pdist(Y)
    D, E = squareform(d), squareform(e)
    rows = neighbor_values(D, E, k, labels)
    if labels is not None:
        rows |= class_values(Y, E, np.asarray(labels))
    rows["triplet_accuracy"] = triplet_values(D, E)
    values = pair_values(d, e) | curve_values(D, E) | density_values(D, E, k)
    if labels is not None:
        values |= centroid_values(X, Y, np.asarray(labels), k)
    return values | {name: row.mean() for name, row in rows.items()}, rows


def pair_values(d, e):
    varies = np.ptp(d) > 0 and np.ptp(e) > 0
    classes = stats.rankdata(d, "dense")
    fitted = IsotonicRegression().fit_transform(classes, e)
    return {
        "stress": np.linalg.norm(d - (d @ e) / (e @ e) * e) / np.linalg.norm(d),
        "raw_stress": np.linalg.norm(d - e) / np.linalg.norm(d),
        "nonmetric_stress": np.linalg.norm(e - fitted) / np.linalg.norm(e),
        "pearson": np.corrcoef(d, e)[0, 1] if varies else np.nan,
        "spearman": np.corrcoef(stats.rankdata(d), stats.rankdata(e))[0, 1] if varies else np.nan,
        "kendall": stats.kendalltau(d, e).statistic if varies else np.nan,
        "inversion_rate": inversion_rate(d, e),
    }


def inversion_rate(d, e):
    if len(d) > 500:  # too many comparisons to list, so undo the ties' part in SciPy's tau-b
        untied = [(len(v) ** 2 - (np.unique_counts(v).counts ** 2).sum()) / 2 for v in (d, e)]
        return (1 - stats.kendalltau(d, e).statistic * np.sqrt(untied[1] / untied[0])) / 2
    farther = d[:, None] < d
    faults = (e[:, None] > e) + (e[:, None] == e) / 2
    return faults[farther].mean() if farther.any() else np.nan


def ranks(D):
    """From each i, how many others are nearer than j and how many tie with it. Column i is left out."""
    others = D[~np.eye(len(D), dtype=bool)].reshape(len(D), -1)
    first, last = (stats.rankdata(others, method, axis=1).astype(int) for method in ("min", "max"))
    return first - 1, last - first + 1


def weights(ranked, k):
    return np.clip((k - ranked[0]) / ranked[1], 0, 1)


def neighbor_values(D, E, k, labels=None):
    n, x, y = len(D), ranks(D), ranks(E)
    recall = np.minimum(weights(x, k), weights(y, k)).sum(axis=1) / k
    rows = {
        "trustworthiness": venna_kaski(y, x, k),
        "continuity": venna_kaski(x, y, k),
        "neighbor_recall": recall,
        "lcmc": recall - k / (n - 1),
        "mrre_false": rank_error(y, x, k),
        "mrre_missing": rank_error(x, y, k),
    }
    if labels is not None:
        same = np.equal.outer(labels, labels)[~np.eye(n, dtype=bool)].reshape(n, -1)
        rows["neighborhood_hit"] = (weights(y, k) * same).sum(axis=1) / k
        rows["knn_accuracy"] = votes(weights(y, k), np.asarray(labels))
        rows["class_trustworthiness"] = venna_kaski(y, x, k, ~same)
        rows["class_continuity"] = venna_kaski(x, y, k, same)
    return rows


def votes(shares, labels):
    credits = np.zeros(len(labels))
    for i, line in enumerate(shares):
        tally = {name: round(line[np.delete(labels, i) == name].sum(), 10) for name in set(labels)}
        winners = [name for name in tally if tally[name] == max(tally.values())]
        credits[i] = (labels[i] in winners) / len(winners)
    return credits


def triplet_values(D, E):
    rates = [inversion_rate(np.delete(D[i], i), np.delete(E[i], i)) for i in range(len(D))]
    return 1 - np.nan_to_num(rates)


@cache
def mean_excess(nearer, tied, k):
    tied_ranks = nearer + np.arange(1, tied + 1)
    return (tied_ranks[tied_ranks > k] - k).mean()


def venna_kaski(own, other, k, counted=True):
    n = len(own[0])
    intruding = np.maximum(weights(own, k) - weights(other, k), 0) * counted
    penalty = np.zeros(n)
    for i, j in zip(*np.nonzero(intruding), strict=True):
        penalty[i] += intruding[i, j] * mean_excess(other[0][i, j], other[1][i, j], k)
    return 1 - 2 * penalty / (k * (2 * n - 3 * k - 1))


@cache
def mean_rank_error(own, other, k):
    """Walk through both classes at the same pace, in steps that divide both."""
    steps = lcm(own[1], other[1])
    here, there = (nearer + 1 + np.arange(steps) * tied // steps for nearer, tied in (own, other))
    return np.mean(abs(there - here) / here * (here <= k))


def rank_error(own, other, k):
    n = len(own[0])
    errors = np.zeros(n)
    for i, j in zip(*np.nonzero(own[0] < k), strict=True):
        errors[i] += mean_rank_error((own[0][i, j], own[1][i, j]), (other[0][i, j], other[1][i, j]), k)
    return 1 - errors / sum(abs(n - 2 * rank + 1) / rank for rank in range(1, k + 1))


def kept_shares(D, E):
    """Q_NX for K = 1 .. n - 1."""
    n, x, y = len(D), ranks(D), ranks(E)
    return np.array([np.minimum(weights(x, K), weights(y, K)).sum() / (n * K) for K in range(1, n)])


def curve_values(D, E):
    n, q = len(D), kept_shares(D, E)
    sizes = np.arange(1, n - 1)
    r = ((n - 1) * q[:-1] - sizes) / (n - 1 - sizes)
    peak = np.argmax((q[:-1] - sizes / (n - 1)).round(11))
    return {
        "rnx_auc": (r / sizes).sum() / (1 / sizes).sum(),
        "q_local": q[: peak + 1].mean(),
        "q_global": q[peak:].mean(),
    }


def density_values(D, E, k):
    p, q = (np.exp(-((M / M.max()) ** 2) / 0.1).sum(axis=1) for M in (D, E))
    radii = [np.sqrt((np.sort(M, axis=1)[:, 1 : k + 1] ** 2).mean(axis=1)) for M in (D, E)]
    correlation = np.nan
    if all(np.ptp(r) > 1e-14 * r.max() for r in radii):
        logs = [np.log(np.where(r > 0, r, r[r > 0].min())) for r in radii]
        correlation = np.corrcoef(logs)[0, 1] if all(np.ptp(v) > 1e-14 for v in logs) else np.nan
    return {
        "density_l1": abs(p / p.sum() - q / q.sum()).sum(),
        "density_kl": stats.entropy(p, q),
        "density_correlation": correlation,
    }


def centroid_values(X, Y, labels, k):
    """In exact fractions, since means of whole numbers tie only in those."""
    names, between, apart = list(np.unique(labels)), [], []
    for points in (X, Y):
        points = np.array([[Fraction(value) for value in row] for row in points])
        means = np.array([points[labels == name].mean(axis=0) for name in names])
        between.append(((means[:, None] - means) ** 2).sum(axis=2).astype(float))
        to_means, shares = ((points[:, None] - means) ** 2).sum(axis=2), []
        for a, b in combinations(range(len(names)), 2):
            margins = [(to_means[:, q] - to_means[:, p])[labels == names[p]] for p, q in [(a, b), (b, a)]]
            shares.append(np.mean([(margin > 0) + (margin == 0) / 2 for margin in np.concatenate(margins)]))
        apart.append(np.array(shares))
    k, (d, e) = min(k, (len(names) - 1) // 2), map(squareform, between)
    return {
        "class_recall": neighbor_values(*between, k)["neighbor_recall"].mean() if k else np.nan,
        "centroid_spearman": stats.spearmanr(d, e).statistic if np.ptp(d) and np.ptp(e) else np.nan,
        "label_trustworthiness": 1 - np.maximum(apart[0] - apart[1], 0).mean(),
        "label_continuity": 1 - np.maximum(apart[1] - apart[0], 0).mean(),
    }


def class_values(Y, E, labels):
    names = list(np.unique(labels))
    centred = Y - Y[0]
    to_centroids = cdist(centred, [centred[labels == name].mean(axis=0) for name in names])
    best = np.isclose(to_centroids, to_centroids.min(axis=1, keepdims=True), rtol=0, atol=1e-15 * E.max())
    consistency, silhouette = np.zeros((2, len(Y)))
    for i, label in enumerate(labels):
        consistency[i] = best[i, names.index(label)] / best[i].sum()
        mates = (labels == label).sum() - 1
        within = E[i, labels == label].sum() / max(mates, 1)
        between = min(E[i, labels == name].mean() for name in names if name != label)
        silhouette[i] = (between - within) / max(within, between) if mates and within != between else 0
    return {"distance_consistency": consistency, "silhouette": silhouette}
