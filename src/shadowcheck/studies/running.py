"""Running a study by name."""

from collections.abc import Callable
from importlib import import_module
from traceback import format_exception_only

from shadowcheck.errors import check_name
from shadowcheck.studies import STUDIES
from shadowcheck.studies.claims import holds
from shadowcheck.studies.study import Article, Options, Section, Study


def run_study(
    name: str, options: Options | None = None, *, on_section: Callable[[Section], object] = id
) -> Study:
    """Recompute one article. A crash ends the study with a failed claim and keeps what came before it."""
    check_name("study", name, STUDIES)
    article = Article(title=name, summary="")
    sections = []
    try:
        module = import_module(f"shadowcheck.studies.{name.replace('-', '_')}")
        article = module.ARTICLE
        for section in module.sections(options or Options()):
            sections.append(section)
            on_section(section)
    except Exception as error:
        crash = holds(
            "finishes", "The study runs to its end.", False, format_exception_only(error)[0].strip()
        )
        sections.append(Section("The study stopped", "Its remaining claims were not checked.", [crash]))
    return Study(name, article, sections)
