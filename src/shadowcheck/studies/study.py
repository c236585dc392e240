"""Finding a study: one of ours by name, or an author's by its file."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import chdir, contextmanager
from importlib import import_module
from os import PathLike
from pathlib import Path
from types import ModuleType

from shadowcheck.claims import Article, Options, Section
from shadowcheck.errors import InputError, check_name
from shadowcheck.studies import STUDIES

Target = str | PathLike[str]
Contents = tuple[Article, Callable[[Options], Iterable[Section]]]


def find_study(target: Target) -> tuple[str, Path | None]:
    """A study's name, and its file unless it is one of ours."""
    file = Path(target)
    if file.suffix != ".py":
        if file.is_file() and str(target) not in STUDIES:
            raise InputError(
                f"{file} is not a study. Write a .py file that reads its tables with read_table."
            )
        check_name("study", str(target), STUDIES)
        return str(target), None
    if not file.is_file():
        raise InputError(f"The study {file} does not exist.")
    return file.stem, file


@contextmanager
def opened(name: str, file: Path | None) -> Iterator[Contents]:
    """A study's article and sections. A file runs in its own folder, and can import its neighbours."""
    if file is None:
        yield _contents(import_module(f"shadowcheck.studies.{name.replace('-', '_')}"))
        return
    path, loaded = file.absolute(), set(sys.modules)
    module = ModuleType("__study__")
    module.__file__ = str(path)
    sys.path.insert(0, str(path.parent))
    try:
        with chdir(path.parent):
            # Dataclasses look for their module. Worker processes must not, so that they get functions whole.
            sys.modules[module.__name__] = module
            exec(compile(path.read_bytes(), path, "exec"), vars(module))
            del sys.modules[module.__name__]
            yield _contents(module)
    finally:
        sys.path.remove(str(path.parent))
        for new in sys.modules.keys() - loaded:  # another study may have neighbours of the same names
            if Path(getattr(sys.modules[new], "__file__", None) or "").parent == path.parent:
                del sys.modules[new]


def _contents(module: ModuleType) -> Contents:
    article, sections = getattr(module, "ARTICLE", None), getattr(module, "sections", None)
    if not isinstance(article, Article) or not callable(sections):
        raise InputError(
            "A study must define ARTICLE = Article(title=...) and a function sections(options) that yields "
            "each Section."
        )
    return article, sections
