"""A survey of PCA, LDA and CCA. It prints no figures, so its statements are checked on real data."""

from collections.abc import Iterator

import numpy as np
from scipy import linalg
from sklearn.datasets import load_iris, load_linnerud

from shadowcheck.geometry import random_projection
from shadowcheck.linear import cca, lda, pca
from shadowcheck.studies.claims import EXACT, Value, corrects, equals, holds
from shadowcheck.studies.figures import Figure, Panel, Points
from shadowcheck.studies.linear_reduction.eigenfaces import digits, face_sections, sheet
from shadowcheck.studies.linear_reduction.splits import accuracy, beats, training_half
from shadowcheck.studies.study import Article, Options, Section, Table
from shadowcheck.validation import Array

ARTICLE = Article(
    title="Linear dimensionality reduction",
    summary="The article surveys three classical methods: principal component analysis (PCA), linear "
    "discriminant analysis (LDA) and canonical correlation analysis (CCA). It ends with their use in face "
    "recognition, as eigenfaces and Fisherfaces.",
    unchecked={
        "ICA and NMF came from signal processing, and CCA was common in early multimodal work.": "This is "
        "history. ICA and NMF are only named; the laws command tests them as reducers.",
        "Eigenfaces make recognition fast and robust, and serve for expressions too.": "No speed or "
        "disturbance is stated, and our pictures have no labels for expression.",
        "OpenCV's contrib module offers eigenfaces and Fisherfaces.": "It describes another library.",
    },
)
RIVALS = 1000


def sections(options: Options) -> Iterator[Section]:
    iris, seeds = load_iris(), range(200 if options.thorough else 20)
    species = iris.target_names[iris.target]
    yield _principal(iris.data, species)
    yield _discriminant(iris.data, species)
    yield _two_classes(iris.data[iris.target > 0], iris.target[iris.target > 0] - 1, seeds)
    yield _canonical(*load_linnerud(return_X_y=True))
    yield _two_views(seeds)
    yield from face_sections(options)


def _numbered(*columns: Array) -> list[list[Value]]:
    return [[str(axis), *row] for axis, row in enumerate(np.transpose(columns).round(4).tolist(), 1)]


def _by_species(title: str, scores: Array, species: Array) -> Panel:
    return Panel(title, [Points(scores[species == name, :2], str(name)) for name in np.unique(species)])


def _directions(X: Array, seed: int = 0) -> Array:
    """The centred rows along many random directions, one a column."""
    return (X - X.mean(axis=0)) @ np.random.default_rng(seed).normal(size=(X.shape[1], RIVALS))


def _principal(X: Array, species: Array) -> Section:
    full, plane, standard = pca(X), pca(X, 2), pca(X, correlation=True)
    centred, rng = X - X.mean(axis=0), np.random.default_rng(0)
    total = (centred**2).sum()
    shadows = [random_projection(centred, 2, rng=rng) for _ in range(RIVALS)]
    best_kept = max((shadow**2).sum() for shadow in shadows) / total
    least_lost = min(np.linalg.lstsq(shadow, centred)[1].sum() for shadow in shadows) / total
    kept, lost = (plane.scores**2).sum() / total, ((X - plane.reconstruct(plane.scores)) ** 2).sum() / total
    panels = [
        _by_species("Covariance", full.scores, species),
        _by_species("Correlation", standard.scores, species),
    ]
    return Section(
        "Principal component analysis",
        "The data are Fisher's 150 iris flowers, with four measurements each. PCA's plane competes with "
        "1,000 random ones. (The article writes N - K for the axes dropped, where it means d - K.)",
        [
            Figure("Iris on the first two principal axes of either matrix.", panels, columns=2),
            Table(
                "Eigenvalues",
                ["Axis", "Covariance", "Correlation"],
                _numbered(full.variances, standard.variances),
            ),
            equals(
                "pca-rotates",
                "PCA centres the data and turns it rigidly.",
                full.scores @ full.scores.T,
                centred @ centred.T,
            ),
            holds(
                "pca-variance",
                "The leading axes keep the most variance.",
                kept >= best_kept,
                f"{kept:.2%}; the best random plane keeps {best_kept:.2%}",
            ),
            holds(
                "pca-loss",
                "Dropping the other axes loses the least.",
                lost <= least_lost,
                f"{lost:.3%}; the best fit from a random plane loses {least_lost:.3%}",
            ),
            equals(
                "pca-decorrelates",
                "The new features are uncorrelated.",
                np.corrcoef(full.scores.T),
                np.eye(4),
            ),
            *(
                equals(
                    f"pca-{name}",
                    f"The eigenvectors and eigenvalues of the {name} matrix are those that the SVD gives.",
                    matrix @ model.axes,
                    model.axes * model.variances,
                )
                for name, matrix, model in [
                    ("covariance", np.cov(X.T), full),
                    ("correlation", np.corrcoef(X.T), pca(X / X.std(axis=0, ddof=1))),
                ]
            ),
        ],
    )


def _fisher_ratios(scores: Array, labels: Array) -> Array:
    within = sum(
        scores[labels == label].var(axis=0) * np.mean(labels == label) for label in np.unique(labels)
    )
    return scores.var(axis=0) / within - 1


def _discriminant(X: Array, species: Array) -> Section:
    model = lda(X, species)
    ratio, rival = _fisher_ratios(model.scores, species)[0], _fisher_ratios(_directions(X), species).max()
    angle = float(np.degrees(linalg.subspace_angles(model.axes[:, :1], model.axes[:, 1:])[0]))
    within = np.mean([np.cov(X[species == name].T) for name in model.classes], axis=0)
    panels = [_by_species("PCA", pca(X).scores, species), _by_species("LDA", model.scores, species)]
    return Section(
        "Linear discriminant analysis",
        "The Fisher ratio is the scatter between the classes over the scatter within them. The article "
        "describes two classes, which give one axis. To ask about a basis we use all three iris species, "
        "since c classes give at most c - 1 axes.",
        [
            Figure("LDA uses the labels, and draws each species together.", panels, columns=2),
            Table(
                "LDA's axes", ["Axis", "Fisher ratio", "Share"], _numbered(model.fisher_ratios, model.shares)
            ),
            holds(
                "lda-ratio",
                "LDA's first axis has the highest Fisher ratio.",
                ratio >= rival,
                f"{ratio:.2f}; the best of 1,000 random directions has {rival:.2f}",
            ),
            corrects(
                "lda-orthogonal",
                "LDA projects onto an orthogonal basis.",
                "Its axes are orthogonal with respect to the within-class scatter, but not at right angles.",
                [90 - angle > EXACT, np.abs(model.axes.T @ within @ model.axes - np.eye(2)).max() < EXACT],
                f"iris's two axes meet at {angle:.1f} degrees",
            ),
        ],
    )


def _two_classes(X: Array, labels: Array, seeds: range) -> Section:
    scores = []
    for seed in seeds:
        train = training_half(labels, seed)
        row = []
        for space in lda(X[train], labels[train]).transform(X), pca(X[train], 1).transform(X), X:
            means = np.array([space[train & (labels == label)].mean(axis=0) for label in (0, 1)])
            row.append(accuracy(means, np.arange(2), space[~train], labels[~train]))
        scores.append(row)
    by_lda, by_pca, unreduced = np.transpose(scores)
    first, second = X[labels == 0], X[labels == 1]
    normal = np.linalg.solve(np.cov(first.T) + np.cov(second.T), second.mean(axis=0) - first.mean(axis=0))
    agrees = lda(X, labels).predict(X) == ((X - X.mean(axis=0)) @ normal > 0)
    return Section(
        "LDA as a classifier",
        "The classes are the two iris species that overlap. A random half trains, and each other flower "
        "goes to the nearer class mean.",
        [
            holds(
                "lda-boundary",
                "LDA classifies by a linear boundary, that of two Gaussians with a shared covariance.",
                agrees,
                f"the same class for {agrees.sum()} of {len(X)} flowers",
            ),
            beats("lda-over-pca", "With the labels, LDA finds a better axis than PCA does.", by_lda, by_pca),
            beats(
                "lda-over-original",
                "Classes are told apart better on LDA's axis than in the original space.",
                by_lda,
                unreduced,
                note="Both use the nearer mean. LDA's own boundary is linear in the original space too.",
            ),
        ],
    )


def _canonical(X: Array, Y: Array) -> Section:
    model = cca(X, Y)
    rival = np.abs(np.corrcoef(_directions(X).T, _directions(Y, 1).T)[:RIVALS, RIVALS:]).max()
    reached = np.corrcoef(model.x.scores.T, model.y.scores.T)[:3, 3:]
    panels = [
        Panel(f"Correlation {value:.4f}", [Points(np.column_stack([x, y]))], "exercises", "body")
        for value, x, y in zip(model.correlations, model.x.scores.T, model.y.scores.T, strict=True)
    ]
    return Section(
        "Canonical correlation analysis",
        "The Linnerud data give two views of 20 men: three exercises and three body measurements.",
        [
            Figure("The three pairs of canonical axes.", panels),
            Table(
                "Canonical correlations",
                ["Pair", "Correlation"],
                _numbered(model.correlations),
            ),
            holds(
                "cca-correlation",
                "CCA finds the most correlated pair of directions.",
                reached[0, 0] >= rival,
                f"{reached[0, 0]:.4f}; the best of a million random pairs has {rival:.4f}",
            ),
            equals(
                "cca-aligns",
                "It aligns the views: each axis correlates with its partner alone.",
                reached,
                np.diag(model.correlations),
            ),
        ],
    )


def _two_views(seeds: range) -> Section:
    data = digits()
    left, right = (half.reshape(len(half), -1) for half in np.split(data.pictures, 2, axis=2))
    scores = []
    for seed in seeds:
        train = training_half(data.people, seed)
        first, second = pca(left[train], 15), pca(right[train], 15)
        model, seen, hidden = cca(first.scores, second.scores), first.transform(left[~train]), right[~train]
        guess = second.reconstruct(model.predict(seen))
        shared = np.corrcoef(model.x.transform(seen)[:, 0], model.y.transform(second.transform(hidden))[:, 0])
        separate = np.corrcoef(seen.T, second.transform(hidden).T)[:15, 15:]
        explained = 1 - ((hidden - guess) ** 2).sum() / ((hidden - second.centre.mean) ** 2).sum()
        scores.append([shared[0, 1], np.abs(separate).max(), explained])
    by_cca, by_pca, gains = np.transpose(scores)
    wholes = [
        np.dstack([left[~train][:9].reshape(9, 8, 4), half[:9].reshape(9, 8, 4)]) for half in (hidden, guess)
    ]
    return Section(
        "One view from another",
        "The left and right halves of handwritten digits are the views. Each is reduced to 15 principal "
        "axes, CCA is fitted on a random half of the digits, and it is judged on the rest.",
        [
            sheet("Held-out digits (top), and their right halves predicted from the left.", wholes, (8, 8)),
            beats(
                "cca-shared",
                "On new data, CCA's first pair correlates more than any pair of the views' own axes.",
                by_cca,
                by_pca,
            ),
            beats(
                "cca-predicts",
                "CCA generates one view from the other, explaining variance that the mean picture does not.",
                gains,
                0,
            ),
        ],
    )
