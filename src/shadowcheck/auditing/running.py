"""`audit` and `compare`: validate once, then gather scores, references and findings."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from shadowcheck.auditing import references
from shadowcheck.auditing.results import Audit, Comparison
from shadowcheck.errors import InputError
from shadowcheck.findings import CODES
from shadowcheck.findings.answers import answer
from shadowcheck.findings.catalogue import examine
from shadowcheck.findings.evidence import DataEvidence, MapEvidence
from shadowcheck.findings.graphs import CLOSE, NEIGHBORS, NeighborGraph
from shadowcheck.findings.islands import ALONG_CURVE
from shadowcheck.measures import DEFAULT_MEASURES, sizes
from shadowcheck.measures.dataset import SOLE_NAME, Dataset, as_dataset
from shadowcheck.measures.definition import Setup
from shadowcheck.measures.engine import score
from shadowcheck.measures.measuring import DEFAULT_K, check_measures, set_up
from shadowcheck.measures.parallel import ONE_BLAS_THREAD
from shadowcheck.recording import record
from shadowcheck.validation import Array

LABEL_MEASURES = ("knn_accuracy", "neighborhood_hit", "class_trustworthiness", "class_continuity")
RELIABILITY = "neighbor_recall"


def default_names(labelled: bool) -> tuple[str, ...]:
    """The measures that an audit reports unless told otherwise.

    Parameters
    ----------
    labelled : bool
        Whether the audit has labels, which add their own measures.

    Examples
    --------
    >>> default_names(labelled=True)[len(DEFAULT_MEASURES) :]
    ('knn_accuracy', 'neighborhood_hit', 'class_trustworthiness', 'class_continuity')
    """
    return DEFAULT_MEASURES + (LABEL_MEASURES if labelled else ())


def audit(
    X: Any,
    Y: Any,
    *,
    names: str | Iterable[str] | None = None,
    k: int | None = None,
    metric: str = "euclidean",
    labels: Any = None,
    use_rep: str | None = None,
    align: str | None = None,
    sample: int | None = None,
    exact: bool = False,
    ids: Any = None,
    columns: Any = None,
    rng: Any = 0,
    n_jobs: int | None = None,
) -> Audit:
    """Score the embedding Y of the data X, and look for faults that scores miss.

    Parameters
    ----------
    X, Y, k, metric, use_rep, align, n_jobs
        As for `measure`.
    names : str or list of str, optional
        Measures in place of the default set.
    labels : array, Series or str, optional
        Each row's class, or the name of a column of X or of its `obs`. They add the label measures,
        and are the groups that findings speak of.
    sample : int, optional
        Estimate the scores from this many query rows. Past 20,000 rows this is automatic.
    exact : bool
        Query every row, at any size.
    ids, columns : array, optional
        Names for X's rows and columns in the result; by default a DataFrame's or an AnnData's own.
    rng : int or numpy.random.Generator
        Draws every sample.

    Returns
    -------
    Audit
        The scores, their references and the findings. docs/findings.md describes each finding.

    Examples
    --------
    >>> from shadowcheck.geometry import hypercube
    >>> tesseract = hypercube(4)
    >>> result = audit(tesseract, tesseract[:, :3])
    >>> round(result.scores["stress"], 3), [finding.code for finding in result.findings]
    (0.217, ['collapsed', 'arbitrary_axes', 'no_better_than_chance'])
    """
    name = Y if isinstance(Y, str) else SOLE_NAME
    data = as_dataset(
        X, {name: Y}, metric=metric, labels=labels, use_rep=use_rep, align=align, ids=ids, columns=columns
    )
    return _audit_all(data, _set_up(data, names, k, sample, exact, rng, n_jobs))[name]


def compare(
    X: Any,
    embeddings: Mapping[str, Any] | Iterable[str],
    *,
    names: str | Iterable[str] | None = None,
    k: int | None = None,
    metric: str = "euclidean",
    labels: Any = None,
    use_rep: str | None = None,
    align: str | None = None,
    sample: int | None = None,
    exact: bool = False,
    ids: Any = None,
    columns: Any = None,
    rng: Any = 0,
    n_jobs: int | None = None,
) -> Comparison:
    """Audit several named embeddings of X, doing the work on X once.

    Parameters
    ----------
    X, names, k, metric, labels, use_rep, align, sample, exact, ids, columns, rng, n_jobs
        As for `audit`.
    embeddings : mapping, or list of str
        Each embedding by name, or keys of an AnnData's `obsm`.

    Returns
    -------
    Comparison
        Each embedding's `Audit`, by name.

    Examples
    --------
    >>> line = [[0, 0], [1, 1], [3, 3], [7, 7]]
    >>> results = compare(line, {"good": [0, 1, 3, 7], "bad": [0, 0, 3, 7]})
    >>> [finding.rows.tolist() for finding in results["bad"].findings if finding.code == "collapsed"]
    [[0, 1]]
    """
    data = as_dataset(
        X, embeddings, metric=metric, labels=labels, use_rep=use_rep, align=align, ids=ids, columns=columns
    )
    if not data.ys or any(not isinstance(name, str) for name in data.ys):
        raise InputError('embeddings must map at least one text name to a table, as in {"pca": Y}.')
    return _audit_all(data, _set_up(data, names, k, sample, exact, rng, n_jobs))


def _set_up(
    data: Dataset, names: Any, k: int | None, sample: int | None, exact: bool, rng: Any, n_jobs: int | None
) -> Setup:
    n = data.x.n
    if data.x.is_point:
        raise InputError(f"All {n} rows of X coincide, so there is nothing for a map to keep. Check X.")
    if not exact and sample is None and n > sizes.AUDIT_ALL_ROWS:
        sample = references.query_rows(n)
    names = check_measures(default_names(data.labels is not None) if names is None else names)
    return set_up(data, names, k, sample, exact, rng, n_jobs)


def _audit_all(dataset: Dataset, setup: Setup) -> Comparison:
    results = Comparison()
    with ONE_BLAS_THREAD:
        data = DataEvidence(dataset, rng=setup.rng, n_jobs=setup.n_jobs, exact=setup.exact)
        maps = {name: MapEvidence(data, y) for name, y in dataset.ys.items()}
        scores = score(replace(setup, remembered=_remembered(setup.k, data.x.n)))
        recalls = scores
        if RELIABILITY not in setup.names:
            recalls = score(replace(setup, names=[RELIABILITY]))
        chance, pca = references.chance(data, setup), references.pca(data, setup)
        curves, in_data = references.curves(data, setup, recalls), references.in_data(setup)
        labels = None if data.classes is None else data.classes.groups.membership()
        neighbors = _true_neighbors(data.examined)
        for name in dataset.ys:
            evidence = maps.pop(name)  # its graphs are freed before the next map's are built
            findings, checks = examine(evidence, CODES)
            results[name] = Audit(
                name=name,
                scores=scores[name],
                findings=findings,
                answers=answer(evidence, findings, checks),
                checks=checks,
                chance=chance[name],
                pca=pca.get(evidence.dimension, {}),
                in_data=in_data,
                embedding=evidence.points,
                ids=dataset.ids,
                labels=labels,
                membership=evidence.groups.membership() if labels is None else labels,
                neighbors=neighbors,
                reliability=recalls[name].of_every_row(RELIABILITY),
                shepard=references.shepard(data, evidence.y),
                curve=curves[name],
                group_columns=_group_columns(evidence),
                pair_columns=_pair_columns(evidence),
                use_rep=dataset.use_rep,
                inputs=dataset.inputs,
            )
            record(results[name])
    return results


def _remembered(k: int, n: int) -> int:
    """The neighbours that the sweep leaves behind for the findings.

    A few beyond k show that the k-th has no tie, so that X's own label scores need no search either.
    """
    return min(max(NEIGHBORS, ALONG_CURVE, min(k, DEFAULT_K) + 4), n - 1)


def _true_neighbors(graph: NeighborGraph) -> Array:
    near = graph.rows[graph.neighbors[:, :CLOSE]]
    neighbors = np.full((len(graph.node_of), near.shape[1]), -1)
    neighbors[graph.rows] = near
    return neighbors


def _group_columns(evidence: MapEvidence) -> dict[str, Array]:
    data, drawn = evidence.statistics
    return {
        "group": evidence.groups.names,
        "rows": evidence.groups.sizes,
        "spread_data": data.spread * evidence.data.x.unit,
        "spread_map": drawn.spread * evidence.y.unit,
        "nearest_data": data.nearest(),
        "nearest_map": drawn.nearest(),
        "purity_data": data.purity(),
        "purity_map": drawn.purity(),
    }


def _pair_columns(evidence: MapEvidence) -> dict[str, Array]:
    (data, drawn), pairs = evidence.statistics, np.triu_indices(evidence.groups.count, 1)
    return {
        "first": evidence.groups.names[pairs[0]],
        "second": evidence.groups.names[pairs[1]],
        "separation_data": data.separation[pairs],
        "separation_map": drawn.separation[pairs],
        "distance_data": data.distance[pairs] * evidence.data.x.unit,
        "distance_map": drawn.distance[pairs] * evidence.y.unit,
    }
