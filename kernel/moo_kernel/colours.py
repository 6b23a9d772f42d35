"""How each style looks, and the highlighting of code.

An untrusted notebook keeps only literal colours, so one set must serve light and dark themes alike.
Each has a contrast of at least 4 to 1 with both white and JupyterLab's near-black. Where the extension runs, its
style sheet puts the theme's own colours in their place.
"""

from __future__ import annotations

from functools import cache
from typing import Any

from moo_engine.syntax.lexer import MooLexer
from moo_engine.views.ansi import HUES
from moo_engine.views.data import VOICES, Span, Style
from moo_engine.views.text import Line

BLUE, ORANGE, GREEN, PURPLE, TEAL, PINK = "#2b78d9", "#c45c12", "#238a42", "#9a5ad9", "#0f868f", "#cf4394"
RED, OCHRE, GREY = "#dc3d3d", "#9c7100", "#787878"

COLOURS: dict[Style, str] = {
    "dim": GREY,
    "error": RED,
    "warning": OCHRE,
    "hint": BLUE,
    "added": GREEN,
    "removed": RED,
    **dict(zip(VOICES, (BLUE, ORANGE, GREEN, PURPLE, TEAL, PINK), strict=True)),
    **dict(zip(HUES, (GREY, RED, GREEN, OCHRE, BLUE, PINK, TEAL), strict=True)),
    # Kinds of token, as Pygments names them.
    "Comment": GREY,
    "Generic.Prompt": BLUE,
    "Keyword": GREEN,
    "Keyword.Constant": PINK,
    "Keyword.Namespace": PURPLE,
    "Keyword.Type": PINK,
    "Literal": TEAL,
    "Literal.String": ORANGE,
    "Name.Builtin": BLUE,
    "Name.Builtin.Pseudo": PURPLE,
    "Name.Constant": PINK,
    "Name.Exception": PINK,
    "Name.Function": BLUE,
    "Name.Variable.Global": PURPLE,
    "Operator.Word": GREEN,
}
BOLD = {"strong", "match", "Keyword", "Operator.Word", *VOICES}
_LONGEST_HIGHLIGHTED = 200_000


def colour_rule(colour: str) -> str:
    """Where a page allows it, the colour leans towards that of the page's own text, and so away from its ground."""
    return f"color:{colour};color:color-mix(in srgb,{colour} 75%,currentcolor);"


@cache
def _style_of(token: Any) -> Style:
    name = ".".join(token)
    return name if name in COLOURS or not name else _style_of(token.parent)


def code_lines(source: str) -> list[Line]:
    """Each line of `source`, in the styles of its tokens."""
    if len(source) > _LONGEST_HIGHLIGHTED:
        return [[Span(line)] for line in source.split("\n")]
    lines: list[Line] = [[]]
    for _, token, text in MooLexer().get_tokens_unprocessed(source + "\n"):
        first, *rest = [Span(part, _style_of(token)) for part in text.split("\n")]
        lines[-1].append(first)
        lines += [[span] for span in rest]
    return lines[:-1]


def highlighted(line: Line) -> Line:
    return [
        part
        for span in line
        for part in (code_lines(span.text)[0] if span.style == "code" and not span.whole else [span])
    ]
