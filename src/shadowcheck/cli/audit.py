"""`shadowcheck audit`: judge embeddings that are stored in files."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from shadowcheck.errors import InputError

Texts = list[str] | None


def _gate(text: str, metavar: str) -> Any:
    return typer.Option(help=text, metavar=metavar, rich_help_panel="The gate")


def _files(text: str, metavar: str) -> Any:
    return typer.Option(help=text, metavar=metavar, rich_help_panel="When a file is ambiguous")


def _tolerance(text: str) -> tuple[str, float]:
    """From "stress=0.05", or from "0.02" with the empty name, which stands for everything."""
    name, _, number = text.rpartition("=")
    try:
        return name.strip(), float(number)
    except ValueError:
        raise InputError(f"--tolerance must be NUMBER or MEASURE=NUMBER, but is {text!r}.") from None


def audit(
    data: Annotated[
        str, typer.Argument(help="CSV, npy, npz, Parquet, h5ad, zarr or mtx; a part as FILE:PART.")
    ],
    embeddings: Annotated[
        list[str], typer.Argument(help="One or more maps of it, such as cells.h5ad:X_umap.")
    ],
    k: Annotated[int | None, typer.Option("-k", help="Neighbours of each point; 20 by default.")] = None,
    metric: Annotated[
        str, typer.Option(help="Of the data: cosine, precomputed, SciPy's names.")
    ] = "euclidean",
    labels: Annotated[str | None, typer.Option(help="Classes: a file, or a column of the data.")] = None,
    measure: Annotated[Texts, typer.Option(help="A measure in place of the default set. Repeatable.")] = None,
    sample: Annotated[int | None, typer.Option(help="Estimate the scores from this many query rows.")] = None,
    exact: Annotated[bool, typer.Option("--exact", help="Query all rows, even past 20,000.")] = False,
    rng: Annotated[int, typer.Option(help="The seed of every sample.")] = 0,
    jobs: Annotated[int | None, typer.Option(help="Threads; every core by default.")] = None,
    html: Annotated[Path | None, typer.Option(help="Write one offline page.")] = None,
    points: Annotated[
        Path | None, typer.Option(help="Write each point's scores and findings as CSV.")
    ] = None,
    markdown: Annotated[
        Path | None, typer.Option(help="Write a short summary, for a pull request or a CI job's page.")
    ] = None,
    json: Annotated[bool, typer.Option("--json", help="Print JSON alone on standard output.")] = False,
    require: Annotated[
        Texts, _gate("Such as 'trustworthiness>=0.9' or 'misplaced<=0.02'. Repeatable.", "EXPR")
    ] = None,
    forbid: Annotated[Texts, _gate("Fail on this finding. Repeatable.", "CODE")] = None,
    baseline: Annotated[
        list[Path] | None,
        _gate("Fail if worse than this accepted --json result, or folder of them. Repeatable.", "FILE"),
    ] = None,
    tolerance: Annotated[
        Texts, _gate("The least worsening to allow; 0.01 by default. Repeatable.", "[MEASURE=]NUMBER")
    ] = None,
    align: Annotated[str | None, _files("Match rows by id or by position.", "id|position")] = None,
    header: Annotated[Texts, _files("The line that names the columns, or none.", "[FILE:]LINE")] = None,
    separator: Annotated[Texts, _files("One of , ; | tab space.", "[FILE:]MARK")] = None,
    decimal: Annotated[Texts, _files("A point or a comma.", "[FILE:]MARK")] = None,
    id_column: Annotated[Texts, _files("The column of ids.", "[FILE:]NAME")] = None,
    keep: Annotated[Texts, _files("A column that is a feature.", "[FILE:]NAME")] = None,
    drop: Annotated[Texts, _files("A column that is not.", "[FILE:]NAME")] = None,
) -> None:
    """Say what can be trusted in embeddings of DATA, and optionally fail a build on it."""
    from shadowcheck.auditing import compare, default_names
    from shadowcheck.files import Flags, load, split_file
    from shadowcheck.gate.judging import Gate
    from shadowcheck.measures.measuring import check_measures
    from shadowcheck.report.audit_data import audit_document, points_table
    from shadowcheck.report.audit_page import audit_html, audit_markdown
    from shadowcheck.report.audit_terminal import print_audit, print_failures, print_outcome
    from shadowcheck.report.output import check_outputs, to_json, write_files

    chosen = check_measures(measure) if measure else ()
    gate = Gate(require or (), forbid or (), baseline or (), dict(map(_tolerance, tolerance or ())), chosen)
    names = check_measures(gate.measures(default_names(labels is not None)))
    read = [split_file(text)[0] for text in (data, *embeddings, labels or "")]
    read += gate.baseline.paths if gate.baseline else []
    check_outputs(filter(None, [html, points, markdown]), filter(None, read))

    flags = Flags(*(values or () for values in (header, separator, decimal, id_column, keep, drop)))
    files = load(data, embeddings, labels=labels, distances=metric.lower() == "precomputed", flags=flags)
    if gate.baseline:
        gate.baseline.runs(files.embeddings)  # refuses other embeddings before the long work
    audits = compare(
        files.data,
        files.embeddings,
        names=names,
        k=k,
        metric=metric,
        labels=files.labels,
        align=align,
        sample=sample,
        exact=exact,
        rng=rng,
        n_jobs=jobs,
    )
    document = audit_document(audits, gate.judge(audits))

    texts = {points: points_table(audits)} if points else {}
    if html:
        texts[html] = audit_html(audits, document)
    if markdown:
        texts[markdown] = audit_markdown(document)
    write_files(texts)
    print_failures(document, stderr=json)
    if json:
        sys.stdout.write(to_json(document))
    else:
        print_audit(document)
    print_outcome(document, stderr=json)
    raise typer.Exit(0 if document["passed"] else 1)
