"""A survey of PCA, LDA and CCA. It prints no figures, so its statements are checked on real data."""

from collections.abc import Iterator

import numpy as np
import plotly.express as px
import plotly.graph_objects as go
from numpy.typing import NDArray
from scipy import linalg
from sklearn.datasets import load_iris, load_linnerud

from shadowcheck.claims import EXACT, Article, Figure, Options, Section, Table, corrects, equals
from shadowcheck.linear import cca, lda, pca
from shadowcheck.studies.claims import beats
from shadowcheck.studies.figures import MAP, TEMPLATE
from shadowcheck.studies.linear_reduction.eigenfaces import face_sections, sheet
from shadowcheck.studies.linear_reduction.faces import digits
from shadowcheck.studies.linear_reduction.splits import accuracy, training_half

ARTICLE = Article(
    title="Linear dimensionality reduction",
    summary="The article surveys three classical methods: principal component analysis (PCA), linear "
    "discriminant analysis (LDA) and canonical correlation analysis (CCA). It ends with their use in face "
    "recognition, as eigenfaces and Fisherfaces.",
    lesson="A linear method keeps what it is asked to keep: PCA the variance, LDA the classes and CCA what "
    "two views share. The best axes for one purpose are not the best for another.",
    unchecked={
        "A few principal scores lose little that recognition needs.": "Neither how few nor how little is "
        "stated. We check that they do better than as many random directions.",
        "ICA and NMF came from signal processing, and CCA was common in early multimodal work.": "This is "
        "history. ICA and NMF are only named; the laws command tests them as reducers.",
        "Eigenfaces make recognition fast and robust, and serve for expressions too.": "No speed or "
        "disturbance is stated, and our pictures have no labels for expression.",
        "OpenCV's contrib module offers eigenfaces and Fisherfaces.": "It describes another library.",
    },
)


def sections(options: Options) -> Iterator[Section]:
    iris, seeds = load_iris(), range(200 if options.thorough else 20)
    species = iris.target_names[iris.target]
    yield _principal(iris.data, species)
    yield _discriminant(iris.data, species)
    yield _two_classes(iris.data[iris.target > 0], iris.target[iris.target > 0] - 1, seeds)
    yield _canonical(*load_linnerud(return_X_y=True))
    yield _two_views(seeds)
    yield from face_sections(options)


def _numbered(*columns: NDArray) -> list[list[float | str]]:
    return [[str(axis), *row] for axis, row in enumerate(np.transpose(columns).round(4).tolist(), 1)]


def _by_species(title: str, scores: NDArray, species: NDArray) -> go.Figure:
    labels = {"color": "species"}
    plot = px.scatter(x=scores[:, 0], y=scores[:, 1], color=species, labels=labels, template=TEMPLATE)
    return plot.update_layout(MAP, title=title)


def _principal(X: NDArray, species: NDArray) -> Section:
    full, plane, standard = pca(X), pca(X, 2), pca(X, correlation=True)
    centred, eigenvalues = X - X.mean(axis=0), np.linalg.eigvalsh(np.cov(X.T))
    total = (centred**2).sum()
    most = eigenvalues[-2:].sum() / eigenvalues.sum()
    kept = (plane.scores**2).sum() / total
    lost = ((X - plane.reconstruct(plane.scores)) ** 2).sum() / total
    plots = [
        _by_species("Covariance", full.scores, species),
        _by_species("Correlation", standard.scores, species),
    ]
    return Section(
        "Principal component analysis",
        "The data are Fisher's 150 iris flowers, with four measurements each. No plane can keep more than "
        "the two largest eigenvalues, which NumPy gives apart from our PCA. (The article writes N - K for "
        "the axes dropped, where it means d - K.)",
        [
            Figure("Iris on the first two principal axes of either matrix.", plots, 2),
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
            equals("pca-variance", "The two leading axes keep the most variance.", kept, most, unit="%"),
            equals("pca-loss", "Dropping the other axes loses the least.", lost, 1 - most, unit="%"),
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


def _discriminant(X: NDArray, species: NDArray) -> Section:
    model = lda(X, species)
    within = np.mean([np.cov(X[species == name].T) for name in model.classes], axis=0)
    scatter = within * (len(X) - len(model.classes))
    between = np.cov(X.T) * (len(X) - 1) - scatter
    first = model.axes[:, 0]
    ratio = first @ between @ first / (first @ scatter @ first)
    highest = linalg.eigvalsh(between, scatter)[-1]
    angle = float(np.degrees(linalg.subspace_angles(model.axes[:, :1], model.axes[:, 1:])[0]))
    plots = [_by_species("PCA", pca(X).scores, species), _by_species("LDA", model.scores, species)]
    return Section(
        "Linear discriminant analysis",
        "The Fisher ratio is the scatter between the classes over the scatter within them. The article "
        "describes two classes, which give one axis. To ask about a basis we use all three iris species, "
        "since c classes give at most c - 1 axes.",
        [
            Figure(
                "Iris by PCA, which keeps the most variance, and by LDA, which draws each species together.",
                plots,
                2,
                place="key",
            ),
            Table(
                "LDA's axes", ["Axis", "Fisher ratio", "Share"], _numbered(model.fisher_ratios, model.shares)
            ),
            equals(
                "lda-ratio",
                "LDA's first axis has the highest Fisher ratio, which is the scatters' largest eigenvalue.",
                ratio,
                highest,
            ),
            corrects(
                "lda-orthogonal",
                "LDA projects onto an orthogonal basis.",
                "Its axes are orthogonal with respect to the within-class scatter, but not at right angles.",
                [90 - angle > EXACT, np.abs(model.axes.T @ within @ model.axes - np.eye(2)).max() < EXACT],
                f"iris's two axes meet at {angle:.1f} degrees",
                rule=f"under 90°, and orthonormal ±{EXACT:g} under that scatter",
            ),
        ],
    )


def _two_classes(X: NDArray, labels: NDArray, seeds: range) -> Section:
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
            equals(
                "lda-boundary",
                "LDA classifies by a linear boundary, that of two Gaussians with a shared covariance.",
                agrees.sum(),
                len(X),
                unit="flowers",
            ),
            beats(
                "lda-over-pca",
                "With the labels, LDA finds a better axis than PCA does.",
                by_lda,
                by_pca,
                "PCA's",
            ),
            beats(
                "lda-over-original",
                "Classes are told apart better on LDA's axis than in the original space.",
                by_lda,
                unreduced,
                "unreduced",
                note="Both use the nearer mean. LDA's own boundary is linear in the original space too.",
            ),
        ],
    )


def _canonical(X: NDArray, Y: NDArray) -> Section:
    model = cca(X, Y)
    reached = np.corrcoef(model.x.scores.T, model.y.scores.T)[:3, 3:]
    labels = {"x": "exercises", "y": "body"}
    plots = [
        px.scatter(x=x, y=y, labels=labels, title=f"Correlation {value:.4f}", template=TEMPLATE)
        for value, x, y in zip(model.correlations, model.x.scores.T, model.y.scores.T, strict=True)
    ]
    return Section(
        "Canonical correlation analysis",
        "The Linnerud data give two views of 20 men: three exercises and three body measurements.",
        [
            Figure("The three pairs of canonical axes.", plots),
            Table(
                "Canonical correlations",
                ["Pair", "Correlation"],
                _numbered(model.correlations),
            ),
            equals(
                "cca-correlation",
                "CCA finds the most correlated pair of directions: the cosine of the views' least angle.",
                reached[0, 0],
                np.cos(linalg.subspace_angles(X - X.mean(axis=0), Y - Y.mean(axis=0)).min()),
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
        model = cca(first.scores, second.scores)
        hidden = right[~train]
        seen, unseen = first.transform(left[~train]), second.transform(hidden)
        guess = second.reconstruct(model.predict(seen))
        shared = np.corrcoef(model.x.transform(seen)[:, 0], model.y.transform(unseen)[:, 0])
        separate = np.corrcoef(seen.T, unseen.T)[:15, 15:]
        explained = 1 - ((hidden - guess) ** 2).sum() / ((hidden - second.centre.mean) ** 2).sum()
        scores.append([shared[0, 1], np.abs(separate).max(), explained])
    by_cca, by_pca, gains = np.transpose(scores)
    shown = left[~train][:9].reshape(9, 8, 4)
    wholes = [np.dstack([shown, half[:9].reshape(9, 8, 4)]) for half in (hidden, guess)]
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
                "the best such pair",
            ),
            beats(
                "cca-predicts",
                "CCA generates one view from the other, explaining variance that the mean picture does not.",
                gains,
                0,
                "the mean picture",
            ),
        ],
    )
