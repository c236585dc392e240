"""conformance.md: the laws on well-known reducers. `pytest reports/test_conformance.py -m "" --regen-all`
updates it. Each test runs one reducer and checks its line, and the default run has only the quick ones.

The quick profile's inputs are fixed, so the table does not change with unrelated code.
"""

from dataclasses import dataclass, field
from functools import partial
from inspect import getdoc, isclass
from pathlib import Path
from pkgutil import resolve_name

import pytest

from reports import test_witnesses as witnesses
from shadowcheck.laws import check_laws

TABLE = Path(__file__).with_name("conformance.md")
SHIFT, SINGLE = "shift_changes_nothing", "float32_agrees_with_float64"
CONSTANT, TRANSFORM = "constant_column_changes_nothing", "transform_agrees_with_the_fit"
COVARIANCE = {
    SHIFT: witnesses.test_covariance_pca_cancels_in_float64,
    SINGLE: witnesses.test_covariance_pca_cancels_in_float32,
}
INNER_PRODUCTS = {SHIFT: witnesses.test_uncentred_inner_products_cancel_in_float64}
BATCH, INVERSE = "transform_does_not_depend_on_its_batch", "inverse_transform_undoes_transform"
REFIT, DEGENERATE = "second_fit_equals_a_fresh_one", "degenerate_data_is_mapped_or_refused"
TRUNCATION = dict.fromkeys(
    [
        INVERSE,
        "row_order_changes_nothing",
        "axes_keep_the_most_variance",
        "scores_are_centred_uncorrelated_and_ordered",
        "reported_variances_match_the_map",
    ],
    witnesses.test_incremental_pca_truncates_after_each_batch,
)
LINEAR_KERNEL = INNER_PRODUCTS | {SINGLE: witnesses.test_the_linear_kernel_cancels_in_float32}
PCA, KERNEL_PCA = "sklearn.decomposition:PCA", "sklearn.decomposition:KernelPCA"
INCREMENTAL = "sklearn.decomposition:IncrementalPCA"
LDA = "sklearn.discriminant_analysis:LinearDiscriminantAnalysis"
TWO = {"n_components": 2}
CHAOTIC = {"family": "neighbors", "examples": 3, "max_rows": 200}


@dataclass
class Row:
    """A class or function, its parameters, a witness for each law that it breaks, and the run's options."""

    path: str
    parameters: dict
    failures: dict = field(default_factory=dict)
    options: dict = field(default_factory=dict)

    def outcomes(self):
        loaded = resolve_name(self.path)
        reducer = loaded(**self.parameters) if isclass(loaded) else partial(loaded, **self.parameters)
        return check_laws(reducer, shrink=False, **{"examples": 20} | self.options)


ROWS = {
    "PCA": Row(PCA, TWO, COVARIANCE),
    "PCA, full": Row(PCA, TWO | {"svd_solver": "full"}),
    "PCA, arpack": Row(PCA, TWO | {"svd_solver": "arpack"}),
    "PCA, randomized": Row(PCA, TWO | {"svd_solver": "randomized"}),
    "IncrementalPCA": Row(
        INCREMENTAL,
        TWO,
        TRUNCATION | {CONSTANT: witnesses.test_incremental_pca_sizes_its_batches_by_the_columns},
    ),
    "IncrementalPCA, tolerance 0.05": Row(INCREMENTAL, TWO, options={"tolerance": 0.05}),
    "KernelPCA": Row(KERNEL_PCA, TWO, LINEAR_KERNEL, {"max_rows": 601}),
    "KernelPCA, with inverse": Row(
        KERNEL_PCA,
        TWO | {"fit_inverse_transform": True},
        LINEAR_KERNEL | {INVERSE: witnesses.test_kernel_pca_inverse_loses_the_mean},
        {"max_rows": 601},
    ),
    "KernelPCA, rbf": Row(
        KERNEL_PCA,
        TWO | {"kernel": "rbf"},
        INNER_PRODUCTS | {CONSTANT: witnesses.test_the_default_bandwidth_counts_the_columns},
    ),
    "TruncatedSVD": Row("sklearn.decomposition:TruncatedSVD", TWO),
    "SparsePCA": Row(
        "sklearn.decomposition:SparsePCA",
        TWO,
        {
            BATCH: witnesses.test_sparse_pca_flattens_one_row,
            INVERSE: witnesses.test_sparse_pca_shrinks_its_scores,
        },
        {"examples": 5, "max_rows": 30},
    ),
    "FactorAnalysis": Row("sklearn.decomposition:FactorAnalysis", TWO),
    "FastICA": Row("sklearn.decomposition:FastICA", TWO),
    "NMF": Row("sklearn.decomposition:NMF", TWO),
    "LDA": Row(LDA, TWO),
    "LDA, eigen": Row(
        LDA,
        TWO | {"solver": "eigen"},
        dict.fromkeys([DEGENERATE, CONSTANT], witnesses.test_eigen_lda_refuses_a_constant_column),
    ),
    "CCA": Row("sklearn.cross_decomposition:CCA", TWO),
    "PLSCanonical": Row("sklearn.cross_decomposition:PLSCanonical", TWO),
    "PLSRegression": Row("sklearn.cross_decomposition:PLSRegression", TWO),
    "PLSSVD": Row("sklearn.cross_decomposition:PLSSVD", TWO),
    "ClassicalMDS": Row("sklearn.manifold:ClassicalMDS", TWO, INNER_PRODUCTS),
    "MDS": Row("sklearn.manifold:MDS", TWO | {"init": "random", "n_init": 1}, options={"max_rows": 200}),
    "Isomap": Row("sklearn.manifold:Isomap", TWO, options={"examples": 10, "max_rows": 601}),
    "LLE": Row(
        "sklearn.manifold:LocallyLinearEmbedding",
        TWO,
        {TRANSFORM: witnesses.test_lle_transform_averages_over_neighbours},
        {"examples": 10, "max_rows": 250},
    ),
    "SpectralEmbedding": Row(
        "sklearn.manifold:SpectralEmbedding",
        TWO,
        {"sparse_agrees_with_dense": witnesses.test_spectral_embedding_switches_affinity_on_sparse_input},
        {"examples": 10, "max_rows": 601},
    ),
    "t-SNE": Row("sklearn.manifold:TSNE", TWO, options=CHAOTIC),
    "scanpy's PCA": Row("scanpy:pp.pca", {"n_comps": 2}, options={"family": "pca"}),
    "UMAP": Row("umap:UMAP", TWO, {BATCH: witnesses.test_umap_transform_depends_on_its_batch}, CHAOTIC),
    "openTSNE": Row(
        "openTSNE.sklearn:TSNE",
        TWO,
        {TRANSFORM: witnesses.test_opentsne_transform_places_rows_afresh},
        CHAOTIC | {"examples": 2, "max_rows": 100},
    ),
    "PaCMAP": Row(
        "pacmap:PaCMAP",
        TWO,
        {
            TRANSFORM: witnesses.test_pacmap_transform_places_rows_afresh,
            REFIT: witnesses.test_pacmap_keeps_the_pairs_of_its_first_fit,
        },
        CHAOTIC,
    ),
    "TriMap": Row(
        "trimap:TRIMAP", {}, {REFIT: witnesses.test_trimap_keeps_the_triplets_of_its_first_fit}, CHAOTIC
    ),
    "PHATE": Row(
        "phate:PHATE",
        TWO | {"verbose": 0},
        {BATCH: witnesses.test_phate_cannot_transform_one_row},
        {"examples": 3, "max_rows": 60},
    ),
}
QUICK = ["PCA", "PCA, full", "IncrementalPCA", "KernelPCA", "TruncatedSVD", "LDA", "PLSSVD"]
NOTES = list(dict.fromkeys(witness for row in ROWS.values() for witness in row.failures.values()))
PAGE = """\
# Well-known reducers against the laws

Each reducer has two components and otherwise its defaults, except as named. It meets every
[law](../docs/laws.md#the-laws) that applies to it, on the first fixed inputs of the quick profile.
"Examples" gives the number of small ones for each law, and the bound on the rows of the large ones if it
is not the default. To run it all again: `pytest reports/test_conformance.py -m "" --regen-all`.

| Reducer | Family | Examples | Laws held | Laws that it fails |
| --- | --- | --- | --- | --- |
{lines}

## What happens

A failure is not always a bug: some are documented approximations. Each is confirmed by the test named
here, which is in [test_witnesses.py](test_witnesses.py) and uses no shadowcheck.

{notes}
"""


def line(name, outcomes):
    row = ROWS[name]
    examples = str(row.options.get("examples", 20))
    if "max_rows" in row.options:
        examples += f", to {row.options['max_rows']} rows"
    held = sum(outcome.status == "passed" for outcome in outcomes)
    failed = [
        f"{outcome.law.replace('_', ' ')} ({NOTES.index(row.failures[outcome.law]) + 1})"
        for outcome in outcomes
        if outcome.status == "failed"
    ]
    return f"| {name} | {outcomes[0].family} | {examples} | {held} | {'; '.join(failed) or 'none'} |"


def page_with(name, new_line):
    """The page as it is stored, with one reducer's line replaced."""
    stored = TABLE.read_text("utf-8").splitlines()
    lines = {text.split(" | ")[0].removeprefix("| "): text for text in stored} | {name: new_line}
    notes = [
        f"{number}. {' '.join(getdoc(witness).split())} (`{witness.__name__}`)"
        for number, witness in enumerate(NOTES, 1)
    ]
    return PAGE.format(lines="\n".join(lines[row] for row in ROWS if row in lines), notes="\n".join(notes))


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[] if name in QUICK else [pytest.mark.slow]) for name in ROWS]
)
def test_the_laws_find_exactly_the_witnessed_failures(name, file_regression):
    if name == "TriMap":
        pytest.importorskip("trimap", reason="TriMap needs PyTorch, so no extra installs it")
    outcomes = ROWS[name].outcomes()
    failures = {outcome.law: outcome.reason for outcome in outcomes if outcome.status == "failed"}
    # Before the table, so that updating it cannot approve a new failure or a missed one.
    assert failures.keys() == ROWS[name].failures.keys(), str(failures)
    text = page_with(name, line(name, outcomes))
    file_regression.check(text, fullpath=TABLE, extension=".md", encoding="utf-8", newline="\n")


def test_the_table_has_a_line_for_every_reducer():
    text = TABLE.read_text("utf-8")
    assert [name for name in ROWS if f"\n| {name} | " not in text] == []
