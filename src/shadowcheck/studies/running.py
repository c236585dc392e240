"""Running studies by name."""

from collections.abc import Callable, Iterable
from importlib import import_module
from traceback import format_exception_only

from threadpoolctl import threadpool_limits

from shadowcheck.errors import InputError, check_name
from shadowcheck.studies import STUDIES
from shadowcheck.studies.claims import holds
from shadowcheck.studies.study import Article, Options, Section, Study

Listener = Callable[[str, Section], object]


def run_studies(names: Iterable[str], options: Options, *, on_section: Listener | None = None) -> list[Study]:
    """Recompute several articles, refusing a bad folder of faces before any work."""
    names = list(names)
    if options.faces is not None:
        from shadowcheck.studies.faces import read_faces

        if "linear-reduction" not in names:
            raise InputError("--faces is for the linear-reduction study. Name that study, or drop --faces.")
        read_faces(options.faces)
    return [run_study(name, options, on_section=on_section) for name in names]


def run_study(name: str, options: Options | None = None, *, on_section: Listener | None = None) -> Study:
    """Recompute one article. A crash ends the study with a failed claim, and keeps what came before it."""
    check_name("study", name, STUDIES)
    article = Article(title=name, summary="")
    sections = []
    try:
        module = import_module(f"shadowcheck.studies.{name.replace('-', '_')}")
        article = module.ARTICLE
        # On matrices this small, more threads only spin, and on a busy machine they triple the time.
        with threadpool_limits(1):
            for section in module.sections(options or Options()):
                sections.append(section)
                if on_section:
                    on_section(name, section)
    except Exception as error:
        crash = holds(
            "finishes", "The study runs to its end.", False, "".join(format_exception_only(error)).strip()
        )
        sections.append(Section("The study stopped", "Its remaining claims were not checked.", [crash]))
    return Study(name, article, sections)
