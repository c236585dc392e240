"""Count the claims that a fault in geometry, linear or measures turns to `failed`.

Run `python scripts/plant_faults.py [STUDY]...`. A fault wraps one public function, as the studies see it.
A study that only crashes counts for nothing.
To keep this short, a fit or an audit is made once for each input, and work that never called the faulty
function is not repeated.
"""

import pickle
import sys
from dataclasses import replace
from itertools import product

import joblib
import numpy as np
from sklearn import manifold

import shadowcheck
from shadowcheck import findings, geometry, linear
from shadowcheck.studies import STUDIES, workers
from shadowcheck.studies.running import FINISHES, run_study
from shadowcheck.studies.study import opened


def result(change):
    return lambda true, *args, **options: change(true(*args, **options))


def field(name, change):
    return result(lambda found: replace(found, **{name: change(getattr(found, name))}))


def first_input(change):
    return lambda true, first, *args, **options: true(change(first), *args, **options)


def scores(change):
    return lambda true, X, Y, names: {
        name: change(name, value) for name, value in true(X, Y, names).by_name.items()
    }


def stretched(values):
    return values * np.linspace(1, 1.1, np.shape(values)[-1])


def wobbly(values, size):
    return values + np.random.default_rng(0).normal(0, size, np.shape(values))


def trailing_axes(true, X, count=None, **options):
    model = true(X, **options)
    last = slice(None, -(count or model.axes.shape[1]) - 1, -1)
    return replace(
        model, scores=model.scores[:, last], axes=model.axes[:, last], loadings=model.loadings[last]
    )


def unpunched(true, *args, **options):
    roll = true(*args, **options)
    return replace(roll, centre=roll.centre + np.array([0, 30]))


FAULTS = {
    (geometry, "hypercube"): {
        "one axis is longer": result(stretched),
        "the last axis is flat": result(lambda cube: cube * (np.arange(cube.shape[1]) < cube.shape[1] - 1)),
    },
    (geometry, "hypercube_faces"): {
        "a face is missed": lambda true, d, k: true(d, k)[: None if k == 1 else -1],
        "edges join the wrong vertices": lambda true, d, k: true(d, k) ^ ([0, 3] if k == 1 else 0),
    },
    (geometry, "edge_lengths"): {
        "lengths are squared": result(np.square),
        "city-block lengths": lambda _, points, edges: np.abs(np.diff(points[edges], axis=1)).sum(
            axis=(1, 2)
        ),
    },
    (geometry, "edge_angles"): {"radians": result(np.radians)},
    (geometry, "distance_classes"): {
        "pairs count twice": result(lambda found: {length: 2 * count for length, count in found.items()})
    },
    (geometry, "distance_cv"): {"the mean over the deviation": result(lambda cv: 1 / cv)},
    (geometry, "coincident_pairs"): {
        "a point meets itself": result(lambda pairs: np.vstack([pairs, [0, 0]]))
    },
    (geometry, "parallel_projection"): {
        "x is dropped for w": first_input(lambda points: points[:, ::-1]),
        "the shadow is oblique": lambda true, points: true(points) + points[:, -1:] / 2,
    },
    (geometry, "perspective_projection"): {
        "the camera is too far": lambda true, points, camera=3: true(points, 1.5 * camera),
        "there is no perspective": lambda _, points, camera=3: points[:, :-1],
    },
    (geometry, "plane_rotation"): {
        "degrees": lambda true, plane, angle, **more: true(plane, np.radians(angle), **more)
    },
    (geometry, "double_rotation"): {
        "the angles are swapped": lambda true, first, second: true(second, first)
    },
    (geometry, "random_rotation"): {"it also stretches": result(stretched)},
    (geometry, "random_projection"): {
        "the axes are not orthonormal": result(lambda shadow: shadow.cumsum(axis=1))
    },
    (geometry, "hidden_axis"): {"no square root": result(np.square)},
    (geometry, "swiss_roll"): {
        "the angles are noisy": field("angle", lambda angle: wobbly(angle, 1)),
        "the sheet is a tenth too large": field("sheet", lambda sheet: 1.1 * sheet),
        "the hole misses the sheet": unpunched,
    },
    (geometry, "graph_paths"): {"paths are a tenth short": result(lambda found: (0.9 * found[0], found[1]))},
    (geometry, "linked_rings"): {
        "the noise is doubled": lambda true, noise=0.05, **options: true(2 * noise, **options),
        "the rings are not linked": result(lambda made: (made[0] + np.outer(made[1], [3, 0, 0]), made[1])),
    },
    (geometry, "ring_points"): {"the rings are not linked": result(lambda rings: (rings[0], rings[1] + 3))},
    (geometry, "graph_laplacian"): {
        "one-way edges weigh 1": first_input(lambda graph: graph.maximum(graph.T)),
        "the sign is wrong": result(lambda laplacian: -laplacian),
    },
    (linear, "pca"): {
        "the trailing axes are kept": trailing_axes,
        "the variances divide by n": lambda true, X, *args, **options: field(
            "spreads", lambda spreads: spreads * np.sqrt(1 - 1 / len(X))
        )(true, X, *args, **options),
        "the axes are skewed": field("axes", lambda axes: axes.cumsum(axis=1)),
        "the scores are skewed": field("scores", lambda found: found.cumsum(axis=1)),
    },
    (linear, "lda"): {"the axes are noise": field("axes", lambda axes: wobbly(0 * axes, 1))},
    (linear, "cca"): {
        "the views' rows are misaligned": lambda true, X, Y: true(X, np.roll(Y, 1, axis=0)),
        "the correlations are squared": field("correlations", np.square),
    },
    (linear, "procrustes"): {"the rotation is transposed": field("rotation", np.transpose)},
    (linear, "span"): {"the rank is one short": field("axes", lambda axes: axes[:, :-1])},
    (linear, "mahalanobis"): {
        "no square root": field("distances", np.square),
        "distances are scaled by the dimension": result(
            lambda found: replace(found, distances=found.distances / np.sqrt(found.rank))
        ),
    },
    (shadowcheck, "measure"): {
        "the map's last column is ignored": lambda true, X, Y, names: true(X, Y[:, :-1], names),
        "stress is squared": scores(lambda name, value: value**2 if name == "stress" else value),
        "each score is taken from 1": scores(lambda name, value: 1 - value),
    },
}


class Planter:
    """Stands between the studies and the functions under them, and notes which ones are called."""

    def __init__(self):
        self.target, self.fault = None, None
        self.called, self.at_import, self.done = set(), set(), {}
        for target in FAULTS:
            setattr(*target, self._watched(target, getattr(*target)))
        for reducer in (manifold.Isomap, manifold.LocallyLinearEmbedding, manifold.MDS, manifold.TSNE):
            reducer.fit_transform = self._remembered(reducer.fit_transform)
        findings.detect = self._remembered(findings.detect)
        workers.in_workers = self._in_turn

    def run(self, name):
        """A study imported afresh, since its constants too come from `geometry`."""
        for module in [module for module in sys.modules if f"studies.{name.replace('-', '_')}" in module]:
            del sys.modules[module]
        self.called = set()
        with opened(name, None):
            self.at_import = set(self.called)
        return run_study(name)

    def _watched(self, target, true):
        def call(*args, **options):
            self.called.add(target)
            return self.fault(true, *args, **options) if target == self.target else true(*args, **options)

        return call

    def _remembered(self, true):
        results = {}

        def call(*args, **options):
            key = joblib.hash((args, options))
            if key not in results:
                target, self.target = self.target, None  # a result that is kept must be free of the fault
                try:
                    results[key] = true(*args, **options)
                finally:
                    self.target = target
            return results[key]

        return call

    def _in_turn(self, function, *choices):
        return [self._task(function, task) for task in product(*choices)]

    def _task(self, function, task):
        key = joblib.hash((function, task))
        if key in self.done and self.target not in self.done[key][1]:
            return pickle.loads(self.done[key][0])
        before, self.called = self.called, set(self.at_import)
        found = function(*task)
        if self.target is None:
            self.done[key] = pickle.dumps(found), set(self.called)
        self.called |= before
        return found


def main():
    planter, total, total_turned = Planter(), 0, 0
    print(f"{sum(map(len, FAULTS.values()))} faults")
    for name in sys.argv[1:] or STUDIES:
        planter.target = None
        claims = planter.run(name).claims
        if failed := [claim for claim in claims if claim.failed]:
            sys.exit(f"With no fault planted: {failed}")
        used, turned = set(planter.called), set()
        for target in (target for target in FAULTS if target in used):
            for description, fault in FAULTS[target].items():
                planter.target, planter.fault = target, fault
                failed = {claim.id for claim in planter.run(name).claims if claim.failed}
                turned |= failed - {FINISHES}
                crash = ", then a crash" * (FINISHES in failed)
                print(f"  {target[1]}, {description}: {len(failed - {FINISHES})}{crash}", flush=True)
        unmoved = ", ".join(claim.id for claim in claims if claim.id not in turned)
        print(f"{name}: {len(turned)} of {len(claims)} turn. Not: {unmoved or 'none'}", flush=True)
        total, total_turned = total + len(claims), total_turned + len(turned)
    print(f"In all, {total_turned} of {total} ({total_turned / total:.0%})")


if __name__ == "__main__":
    main()
