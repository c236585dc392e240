"""How often the gate fails a fresh seed of UMAP, and how often it catches a regression and names it.

    python -m tests.benchmarks.gate_rates text.npz MAPS --metric cosine --wrong-metric euclidean --rows 3000

The file has `X` and `labels`, as docstring_vectors.py writes them. The maps are kept in the folder MAPS.
Each is audited once. A trial draws a baseline of good runs, and one more run, from that pool.
"""

import argparse
from collections import Counter
from functools import cache
from pathlib import Path

import numpy as np
from sklearn.neighbors import NearestNeighbors

from shadowcheck import compare
from shadowcheck.gate import shifts
from shadowcheck.gate.judging import Gate
from shadowcheck.report.audit_data import audit_document
from tests.benchmarks import regressions

SEEDS = range(200, 220)  # the rules were worked out on seeds under 200
WRONG_SEEDS = range(220, 226)
GROWN_SEEDS = range(226, 229)
IN_THE_MAP = (
    regressions.misaligned,
    regressions.off_by_one,
    regressions.short_off_by_one,
    regressions.merged_groups,
)
RIGHT_CAUSES = {
    "misaligned": {"misplaced"},
    "off_by_one": {"shifted_rows"},
    "short_off_by_one": {"shifted_rows"},
    "identical_batch": {"repeated_rows"},
    "merged_groups": {"merged_groups", "merged", "folded"},
    "wrong_metric": {"lost_neighbours"},
}


def umap(X, metric, seed, path):
    """The neighbours are exact, as UMAP's own are below 4,096 rows."""
    if not path.exists():
        from umap import UMAP

        lengths, rows = (
            NearestNeighbors(n_neighbors=15, metric=metric, algorithm="brute").fit(X).kneighbors(X)
        )
        reducer = UMAP(metric=metric, random_state=seed, precomputed_knn=(rows, lengths.astype(np.float32)))
        path.parent.mkdir(parents=True, exist_ok=True)
        np.save(path, reducer.fit_transform(X))
    return np.load(path)


def pool(options):
    """Audits by kind and seed."""
    stored, metric = np.load(options.data), options.metric
    X, labels = stored["X"][: options.rows], stored["labels"][: options.rows]

    def fitted(data, kind, metric, seeds):
        return {seed: umap(data, metric, seed, options.maps / f"{kind}-{seed}.npy") for seed in seeds}

    def audited(data, labels, maps):
        labels = None if options.unlabelled else labels
        results = compare(data, {str(seed): Y for seed, Y in maps.items()}, metric=metric, labels=labels)
        return dict(zip(maps, results.values(), strict=True))

    def spoilt(spoil):
        return {seed: spoil(X, Y, labels, np.random.default_rng(seed)) for seed, Y in good.items()}

    good, wrong = fitted(X, metric, metric, SEEDS), options.wrong_metric
    audits = {"good": audited(X, labels, good)}
    for spoil in IN_THE_MAP:
        audits[spoil.__name__] = audited(X, labels, {seed: Y for seed, (_, Y) in spoilt(spoil).items()})
    batches = list(spoilt(regressions.identical_batch).items())[:10]
    audits["identical_batch"] = {seed: audited(data, labels, {seed: Y})[seed] for seed, (data, Y) in batches}
    audits["wrong_metric"] = audited(X, labels, fitted(X, wrong, wrong, WRONG_SEEDS))
    if len(stored["X"]) >= (more := round(1.3 * len(X))):
        grown = stored["X"][:more]
        audits["grown"] = audited(grown, stored["labels"][:more], fitted(grown, "grown", metric, GROWN_SEEDS))
    return audits


def trials(audits, kind, runs, count, rng):
    """The first cause of each trial, or None if it passed. No map is judged against its own seed."""
    documents = {seed: audit_document({result.name: result}) for seed, result in audits["good"].items()}
    for trial in range(count):
        seed, result = list(audits[kind].items())[trial % len(audits[kind])]
        accepted = rng.choice([other for other in documents if other != seed], runs, replace=False)
        rulings = Gate(baseline=[documents[other] for other in accepted]).judge({result.name: result})
        yield next((ruling.causes[0].code for ruling in rulings if ruling.causes), None)


def report(audits, sizes=(4, 5, 1)):
    rng = np.random.default_rng(0)
    for kind in audits:
        for runs in sizes:
            count = 1_000 if kind == "good" and runs >= 4 else 120
            causes = Counter(trials(audits, kind, runs, count, rng))
            right = sum(causes[code] for code in RIGHT_CAUSES.get(kind, ()))
            failed = count - causes.pop(None, 0)
            print(
                f"{kind:16} {len(audits[kind]):2} maps, {runs} runs: {failed / count:6.2%} fail, "
                f"{right / count:6.1%} with the right cause first  {dict(causes)}",
                flush=True,
            )


def parse(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("maps", type=Path)
    parser.add_argument("--metric", default="euclidean")
    parser.add_argument("--wrong-metric", default="cosine")
    parser.add_argument("--rows", type=int)
    parser.add_argument("--unlabelled", action="store_true", help="audit without the labels")
    return parser.parse_args(arguments)


if __name__ == "__main__":
    shifts.shifted_rows = cache(shifts.shifted_rows)  # each map is judged in many trials
    report(pool(parse()))
