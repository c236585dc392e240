"""One offline HTML file from a template. Templates extend `base.html` and draw with `plot`."""

import html
import re
from importlib.metadata import version
from platform import python_version
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape
from markupsafe import Markup

# GitHub and GitLab make mentions, references, links and emoji of these even when they are escaped.
# The colon before a line's number is harmless.
_LIVE = re.compile(r"[@#!](?=\w)|:(?!\d+(?:[,;) ]|$))(?=[\w/+-])|(?<=www)(?=\.)", re.IGNORECASE)


def render(template: str, **context: Any) -> str:
    """Fill a file of `report/templates`. In an .html template every value is escaped."""
    return _TEMPLATES.get_template(template).render(context)


def plot(figure: Any, height: int = 420) -> Markup:
    """A plotly figure, or its dict, as an element that `base.html` draws when the page loads."""
    from plotly.io import to_json

    # plotly writes < and > as \u003c and \u003e, so no label can end the script element.
    return Markup(
        '<div class="plot" style="height: {}px"></div><script type="application/json">{}</script>'
    ).format(height, Markup(to_json(figure, validate=False)))


def plot_text(text: object) -> str:
    """Text for a plotly label, which would otherwise be read as markup."""
    return html.escape(str(text), quote=False)


def markdown_text(text: object) -> str:
    """Text for one line of Markdown, such as a table cell. Templates know it as the filter `md`."""
    escaped = re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", " ".join(str(text).splitlines()))
    return _LIVE.sub(r"\g<0><!-- -->", escaped)


def versions() -> dict[str, str]:
    """The versions that a result may depend on."""
    libraries = ("shadowcheck", "numpy", "scipy", "scikit-learn", "numba", "hypothesis")
    return {"Python": python_version()} | {name: version(name) for name in libraries}


def _plotly_script() -> Markup:
    from plotly.offline import get_plotlyjs

    return Markup(get_plotlyjs())


_TEMPLATES = Environment(
    loader=PackageLoader("shadowcheck.report"),
    autoescape=select_autoescape(),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
_TEMPLATES.globals.update(plot=plot, plotly_script=_plotly_script, versions=versions)
_TEMPLATES.filters.update(md=markdown_text)
