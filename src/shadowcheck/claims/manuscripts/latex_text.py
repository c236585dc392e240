"""LaTeX as the text that it prints, with the macros that tables use and those that the author defines."""

import re
import unicodedata
from functools import cache
from typing import Any

from pylatexenc import latex2text, latexwalker
from pylatexenc.macrospec import EnvironmentSpec, MacroSpec

# Each macro's arguments, as pylatexenc spells them: [ is optional, { required and * a star.
PRINT_LAST_ARGUMENT = {
    **dict.fromkeys(["multicolumn", "resizebox"], "*{{{"),
    **dict.fromkeys(["textcolor", "colorbox", "rotatebox", "parbox", "scalebox", "raisebox", "href"], "[{{"),
    **dict.fromkeys(["makecell", "thead", "shortstack", "num", "tablenum", "mbox", "texttt", "textsf"], "[{"),
    **dict.fromkeys(["ensuremath", "underline"], "{"),
    "multirow": "[{[{[{",
    "makebox": "[[{",
    "caption": "*[{",
    "captionof": "{[{",
}
PRINT_NOTHING = {
    **dict.fromkeys(["toprule", "midrule", "bottomrule", "addlinespace", "hdashline", "footnotemark"], "["),
    **dict.fromkeys(["cellcolor", "rowcolor", "color", "arrayrulecolor", "footnote", "cmidrule"], "[{"),
    **dict.fromkeys(["label", "cline", "hhline", "Xhline", "noalign", "tnote", "phantom", "hphantom"], "{"),
    **dict.fromkeys(["cite", "citep", "citet", "citealp", "hspace", "vspace", "vphantom"], "*[[{"),
    **dict.fromkeys(["hline", "bf", "bfseries", "boldmath", "it", "itshape", "em", "rm", "sc", "tt"], ""),
    **dict.fromkeys(["tiny", "scriptsize", "footnotesize", "small", "normalsize", "large"], ""),
    **dict.fromkeys(["centering", "scriptstyle", "displaystyle", "xspace", "strut", "hfill"], ""),
    **dict.fromkeys(["endhead", "endfirsthead", "endfoot", "endlastfoot", "tabularnewline"], ""),
    "specialrule": "{{{",
    "rule": "[{{",
}
PRINT_AS = {
    "SI": ("[{{", "#2 #3"),
    "qty": ("[{{", "#2 #3"),
    "textsuperscript": ("{", "^#1"),
    "textsubscript": ("{", "_#1"),
    "percent": ("", r"\%"),
    "textless": ("", "<"),
    "textgreater": ("", ">"),
    "newline": ("", " "),
    "\\": ("*[", " "),
    "dag": ("", "†"),
    "ddag": ("", "‡"),
}
TABULARS = {
    **dict.fromkeys(["tabular", "longtable", "tblr", "NiceTabular"], "[{"),
    **dict.fromkeys(["tabular*", "tabularx", "tabulary", "xltabular"], "{[{"),
}
ENVIRONMENTS = TABULARS | {"minipage": "[[[{"}
DEFINITION = re.compile(
    r"\\(?:(?:(?:re)?new|provide)command\*?\s*\{?\s*\\(?P<name>[a-zA-Z]+)\s*\}?\s*(?:\[(?P<count>\d)\])?"
    r"|def\s*\\(?P<def_name>[a-zA-Z]+)(?P<parameters>(?:#\d)*))\s*(?=\{)"
)


class Typesetter(latex2text.LatexNodes2Text):
    """Parses and prints LaTeX, knowing the macros that `source` defines."""

    def __init__(self, source: str = "") -> None:
        super().__init__()
        self.bodies = dict(PRINT_AS)
        walker = latexwalker.LatexWalker(source)
        for definition in DEFINITION.finditer(source):
            count = int(definition["count"] or 0) + (definition["parameters"] or "").count("#")
            body = walker.get_latex_braced_group(definition.end())[0].latex_verbatim()
            self.bodies[definition["name"] or definition["def_name"]] = "{" * count, body
        arguments = {name: spec for name, (spec, _) in self.bodies.items()}
        arguments |= PRINT_LAST_ARGUMENT | PRINT_NOTHING
        self.syntax = latexwalker.get_default_latex_context_db()
        self.syntax.add_context_category(
            "tables",
            macros=[MacroSpec(name, spec) for name, spec in arguments.items()],
            environments=[EnvironmentSpec(name, spec) for name, spec in ENVIRONMENTS.items()],
            prepend=True,
        )

    def parse(self, source: str, start: int = 0) -> list[Any]:
        return latexwalker.LatexWalker(source, self.syntax).get_latex_nodes(start)[0]

    def text(self, nodes: list[Any]) -> str:
        # Mathematical bold digits become plain ones. Superscripts must stay what they are.
        letters = (
            unicodedata.normalize("NFKC", letter) if ord(letter) > 0xFFFF else letter
            for letter in self.nodelist_to_text(nodes)
        )
        return " ".join("".join(letters).split())

    def macro_node_to_text(self, node: Any) -> str:
        name, arguments = node.macroname, node.nodeargd.argnlist if node.nodeargd else []
        if name in PRINT_NOTHING:
            return ""
        if name in PRINT_LAST_ARGUMENT:
            return self.nodelist_to_text(arguments[-1:])
        if name in self.bodies:
            given = {f"#{n}": part.latex_verbatim() for n, part in enumerate(arguments, 1) if part}
            body = re.sub(r"#\d", lambda number: given.get(number[0], ""), self.bodies[name][1])
            return self.nodelist_to_text(self.parse(body)) + node.macro_post_space
        if self.latex_context.get_macro_spec(name):
            return super().macro_node_to_text(node)
        # An unknown macro before braces is taken for a style. Any other may print a figure, so it stays.
        styles = node.parsing_state.s[node.pos + node.len :].startswith("{")
        return " " + self.nodelist_to_text(arguments[-1:]) if styles or arguments else f"\\{name} "

    def environment_node_to_text(self, node: Any) -> str:
        return self.nodelist_to_text(node.nodelist)


def latex_text(source: str) -> str:
    """What a fragment of LaTeX prints."""
    return _plain().text(_plain().parse(source))


@cache
def _plain() -> Typesetter:
    return Typesetter()
