"""Running studies, ours by name and an author's by file."""

from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from traceback import extract_tb, format_exception_only
from typing import Any

from shadowcheck.claims import Article, Claim, Options, Section, Study, Table
from shadowcheck.errors import InputError
from shadowcheck.studies.study import Target, find_study, opened
from shadowcheck.studies.workers import side_by_side

Listener = Callable[[str, Section], object]

FINISHES = "finishes"


def run_study(name: Target, options: Options | None = None) -> Study:
    """Recompute one article. A crash ends the study with a failed claim, and keeps what came before it.

    Parameters
    ----------
    name
        One of `STUDIES`, or the path of a Python file with `ARTICLE` and `sections(options)`.
    options
        Passed to `sections`.

    Examples
    --------
    >>> run_study("my_study.py").claims  # doctest: +SKIP
    """
    return run_studies([name], options or Options())[0]


def run_studies(
    names: Iterable[Target], options: Options, *, on_section: Listener | None = None
) -> list[Study]:
    """As `run_study`, for several. Bad names and a bad folder of faces are refused before any work.

    `on_section` is called with a study's name and each of its sections as that is finished.
    """
    located = [find_study(name) for name in names]
    ours = [name for name, file in located if file is None]
    if repeated := _repeated(name for name, _ in located):
        raise InputError(f"Two studies are called {repeated!r}. Rename one's file, or run them apart.")
    if options.faces is not None:
        from shadowcheck.studies.linear_reduction.faces import read_faces

        if "linear-reduction" not in ours:
            raise InputError("--faces is for the linear-reduction study. Name that study, or drop --faces.")
        read_faces(options.faces)

    def run(name: str, file: Path | None = None) -> Study:
        return _run(name, file, options, on_section)

    done = {name: run(name, file) for name, file in located if file}  # in turn: each changes the folder
    if ours:
        # Limits reach only libraries that are loaded, and threads that import at once can deadlock.
        for name in ours:
            with suppress(Exception), opened(name, None):
                pass
        done |= zip(ours, side_by_side(run, ours), strict=True)
    return [done[name] for name, _ in located]


def _run(name: str, file: Path | None, options: Options, on_section: Listener | None) -> Study:
    article, sections = Article(title=name), []
    try:
        with opened(name, file) as (article, make_sections):
            for section in make_sections(options) or ():
                if not isinstance(section, Section):
                    raise InputError(
                        f"sections must yield each Section, but gave a {type(section).__name__}."
                    )
                sections.append(_seen_from_caller(section, file.parent) if file else section)
                if on_section:
                    on_section(name, section)
    except (Exception, SystemExit) as error:
        where = _place(error, file)
        if file and isinstance(error, InputError):
            raise InputError(f"{where}: {error}") from None
        reason = "".join(format_exception_only(error)).strip()
        crash = Claim(FINISHES, "The study runs to its end.", "failed", reason, where=where)
        sections.append(Section("The study stopped", "Its remaining claims were not checked.", [crash]))
    study = Study(name, article, sections, file)
    if not study.claims:
        raise InputError(f"{file or name} makes no claim. Put claims or compared tables in its sections.")
    if repeated := _repeated(claim.id for claim in study.claims):
        raise InputError(f"{file or name} has two claims with the id {repeated!r}. Give each its own.")
    return study


def _seen_from_caller(section: Section, folder: Path) -> Section:
    """A study names its manuscript from its own folder, but a terminal or an editor follows it from ours."""

    def moved(item: Any) -> Any:
        if isinstance(item, Table):
            return item.revised(*map(moved, item.claims))
        if isinstance(item, Claim) and item.where:
            return replace(item, where=str(folder / item.where))
        return item

    return replace(section, items=list(map(moved, section.items)))


def _place(error: BaseException, file: Path | None) -> str:
    """The last line of the author's file that the error passed."""
    if file is None:
        return ""
    frames = [frame for frame in extract_tb(error.__traceback__) if frame.filename == str(file.absolute())]
    return f"{file}:{frames[-1].lineno}" if frames else str(file)


def _repeated(names: Iterable[str]) -> str | None:
    return next((name for name, uses in Counter(names).items() if uses > 1), None)
