"""Labelled data whose faults are known, for the tests of what an audit shows."""

from functools import cache
from types import SimpleNamespace

import numpy as np

from shadowcheck import compare

MARKUP = "</script><b>%{x}</b> &amp;"
STRAY = 0


@cache
def cell_types():
    """Four types on a plane, and two maps. The bad one draws =B on T, and one row of T among NK."""
    rng, sizes = np.random.default_rng(0), [90, 80, 70, 60]
    labels = np.repeat(["T", "=B", "NK", MARKUP], sizes)
    centres = np.repeat([[0, 0], [20, 0], [0, 45], [50, 40]], sizes, axis=0)
    good = centres + rng.uniform(-3, 3, size=(300, 2))
    bad = good - (labels == "=B")[:, None] * [20, 0]
    bad[STRAY] = [0.1, 45.1]
    X = good @ np.linalg.qr(rng.normal(size=(5, 5)))[0][:2]
    ids, maps = [f"<u>{row}" for row in range(300)], {"good": good, "bad": bad}
    audits = compare(X, maps, labels=labels, ids=ids)
    return SimpleNamespace(X=X, labels=labels, ids=ids, maps=maps, audits=audits)
