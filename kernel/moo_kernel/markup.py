"""Draws views as HTML.

An untrusted notebook keeps only inline styles with literal values, and GitHub not even those:
so text whose spacing matters is in `pre`, columns are in `table`, and what is long is in `details`.
The extension brings the `moo-` elements and classes to life. Without it they do nothing.
"""

from __future__ import annotations

import re
from base64 import b64encode
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from html import escape
from itertools import groupby
from typing import TypeVar

from moo_engine.views import data as v
from moo_engine.views.ansi import coloured
from moo_engine.views.text import Line, lay_out, plain_text
from moo_kernel.colours import BOLD, COLOURS, GREY, RED, code_lines, colour_rule, highlighted
from moo_kernel.picture import title_of, to_svg

_T = TypeVar("_T")
_OPEN_LINES = 100  # A longer view has its middle folded away.
_LAST_LINES = 5
_MOST_STYLED_LINES = 1000  # A longer fold is plain text, which costs a browser one node and not several a line.
_FOLD_LINES = 10_000
_OPEN_CHARACTERS = 1000  # Of a value.

_TYPE = "font-family:Menlo,Consolas,'DejaVu Sans Mono',monospace;font-size:13px;line-height:1.45"
_PRE = f"margin:0;padding:0;border:none;background-color:transparent;{_TYPE};white-space:pre-wrap;word-break:normal"
_CELL = "text-align:left;vertical-align:top;border:none;max-width:none;padding:1px 16px 1px 0"
_ROW = '<tr style="background-color:transparent;border:none">'
# An object or a verb, wherever one is written. A bare name counts only where a line of it is meant.
_REFERENCE = re.compile(
    r"(?<![\w$#&])((?:#[0-9]+\b|\$[A-Za-z_]\w*|[a-z_]\w*(?=:[\w@*-]+[^,:()]{0,80}, line ))(?::[A-Za-z_@][\w@*-]*)?)"
    r"(?=[^,:()]{0,80}, line ([0-9]+)|)"
)
# What a wrapped line is indented past: spaces, a tree's branches, a diff's sign, or a line's number.
_MARGIN = re.compile(r"[ │├└─]*(?:[+-]|[0-9]+(?=  ))? *")
_CARETS = re.compile(r"( +)(\^+)")
_NEVER_WRAPPED = 14  # Characters. A line or a table's cell that is no longer than this fits anywhere.
_WIDEST_MARGIN = 38
_TINT = "background-color:rgba(128,128,128,0.13)"


def to_html(view: v.View) -> str:
    # Without these classes, `$thing and $room` would be set as mathematics.
    return f'<div class="moo-view tex2jax_ignore mathjax_ignore" style="{_TYPE};padding-top:4px">{_draw(view)}</div>'


def _draw(view: v.View) -> str:
    match view:
        case v.Group():
            return "".join([f'<div style="margin:0 0 6px 0">{part}</div>' for part in _parts(view)])
        case v.Section():
            body = f'<div style="margin:2px 0 0 16px">{_draw(v.Group(view.body))}</div>'
            section = _details(title := _text(view.title), body, is_open=not view.folded)
            return f"<moo-section>{section}</moo-section>" if "<moo-link" in title else section
        case v.Result():
            return _result(view)
        case v.Transcript():
            return _folded(view.lines, _conversation, lambda lines: plain_text(v.Transcript(lines)))
        case v.Table():
            table = _folded(
                view.rows, lambda rows: _table(view.headings, rows), lambda rows: plain_text(view._replace(rows=rows))
            )
            return f"<moo-table>{table}</moo-table>" if view.headings else table
        case v.Tree():
            return _tree(view)
        case v.Terminals():
            names = escape(" ".join(map(v.visible, view.names)))
            return f'<moo-play data-names="{names}">{_lines(lay_out(view))}</moo-play>'
        case v.Listing():
            # The source is highlighted whole: by itself, a line that starts with `@` would be taken for a command.
            code = code_lines("\n".join(map(v.visible, view.source.split("\n"))))
            margins = [[span for span in line if span.style != "code"] for line in lay_out(view)]
            lines = [margin + line for margin, line in zip(margins, code, strict=True)]
            return _rows([*enumerate(lines, view.first_line or 1)], "line", max(map(len, map(_plain, margins))))
        case v.Failure():
            style = f"border-left:3px solid {RED};padding:2px 0 2px 8px"
            return f'<div class="moo-failure" style="{style}">{_lines(lay_out(view))}</div>'
        case v.RoomMap() if view.rooms:
            return _picture(view)
    return _lines(lay_out(view))


def _parts(group: v.Group) -> Iterator[str]:
    """Plain lines that follow one another are one block."""
    for is_plain, run in groupby(group.parts, lambda part: isinstance(part, v.Lines | v.Notice)):
        parts = list(run)
        yield from [_lines(lay_out(v.Group(parts)))] if is_plain else map(_draw, parts)


@cache
def _opening(style: v.Style) -> str:
    """The tag that starts a style; empty for plain text."""
    css = (colour_rule(COLOURS[style]) if style in COLOURS else "") + ("font-weight:bold" if style in BOLD else "")
    css += ";background-color:rgba(255,200,0,0.3)" if style == "match" else ""
    return f'<span class="moo-{style.lower().replace(".", "-")}" style="{css}">' if css else ""


def _spans(line: Line) -> str:
    """The text of `line` has been through `visible`. Neighbours that lead to one place are one link."""
    parts: list[str] = []
    for link, run in groupby(highlighted(line), lambda span: span.link):
        first, *rest = run
        if link:
            words = first.text.lstrip(" ")
            parts += first.text.removesuffix(words), _linked(_styled([first._replace(text=words), *rest]), link)
        else:
            parts.append(_styled([first, *rest]))
    return "".join(parts)


def _styled(line: Line) -> str:
    parts = []
    for (style, link, whole), run in groupby(line, lambda span: span[1:]):
        text = "".join([span.text for span in run])
        if whole:
            parts.append(_openable(text, whole))
            continue
        markup = escape(_in_cell(text, link) if link else text, quote=False)
        if not link and style != "Literal.String" and ("#" in text or "$" in text or ", line " in text):
            markup = _REFERENCE.sub(_reference, markup)
        parts.append(f"{_opening(style)}{markup}</span>" if _opening(style) and text else markup)
    return "".join(parts)


def _reference(found: re.Match[str]) -> str:
    return _linked(found[0], v.Link(found[1].replace("*", ""), int(found[2] or 0) if ":" in found[1] else 0))


def _in_cell(text: str, link: v.Link) -> str:
    """A verb's lines are counted from its start, but the reader of a notebook is looking at its cell."""
    if link.target and link.cell_line and text.endswith(f", line {link.line}"):
        return f"{text} (line {link.cell_line} in the editor)"
    return text


def _linked(markup: str, link: v.Link) -> str:
    data = [
        f' data-{name.replace("_", "-")}="{escape(v.visible(str(value)))}"'
        for name, value in link._asdict().items()
        if value
    ]
    return f"<moo-link{''.join(data)}>{markup}</moo-link>"


def _openable(text: str, whole: str) -> str:
    summary = f'<summary style="cursor:pointer">{_text(v.Span(text, "code"))}</summary>'
    return f'<details class="moo-cut" style="display:inline-block">{summary}{_text(v.Span(whole, "code"))}</details>'


def _text(text: v.Text) -> str:
    return _spans(lay_out(v.Lines([text]))[0])


def _pre(markup: str, end: str = "\n") -> str:
    # HTML drops a line break that follows the tag, and one that ends the text makes no line.
    return f'<pre style="{_PRE}">\n{markup}{end}</pre>'


def _details(summary: str, body: str, *, is_open: bool = False) -> str:
    return f'<details{" open" if is_open else ""}><summary style="cursor:pointer">{summary}</summary>{body}</details>'


def _folded(lines: Sequence[_T], draw: Callable[[Sequence[_T]], str], plain: Callable[[Sequence[_T]], str]) -> str:
    if len(lines) <= _OPEN_LINES + 3 * _LAST_LINES:
        return draw(lines)
    middle, folds = lines[_OPEN_LINES:-_LAST_LINES], []
    for start in range(0, len(middle), _FOLD_LINES):
        part = middle[start : start + _FOLD_LINES]
        body = draw(part) if len(middle) <= _MOST_STYLED_LINES else _pre(escape(plain(part), quote=False))
        folds.append(_details(_text(v.Span(f"{len(part):,} more lines", "dim")), body))
    return draw(lines[:_OPEN_LINES]) + "".join(folds) + draw(lines[-_LAST_LINES:])


def _plain(line: Line) -> str:
    return "".join([span.text for span in line])


def _hanging(text: str, start: int = 0) -> str:
    """The attribute that keeps a line clear of its margin when it wraps. The margin is at least `start` wide."""
    margin = _MARGIN.match(text, start)
    if not margin or not margin.end() or len(text) <= _NEVER_WRAPPED:
        return ""
    width = min(margin.end() + 2, _WIDEST_MARGIN)
    return f' style="display:block;padding-left:{width}ch;text-indent:-{width}ch"'


def _underlined(line: Line, start: int, end: int) -> str:
    """`line` with some columns underlined; empty if they hold nothing."""
    parts: tuple[Line, Line, Line] = [], [], []
    column = 0
    for span in highlighted(line):
        for character in span.text:
            parts[(column >= start) + (column >= end)].append(span._replace(text=character))
            column += v.columns(character)
    before, marked, after = map(_spans, parts)
    return f'{before}<u class="moo-fault">{marked}</u>{after}' if _plain(parts[1]).strip() else ""


def _block(lines: Sequence[Line]) -> str:
    """Carets miss their mark when the line above them wraps, so the extension shows an underline in their place."""
    texts, markups = [*map(_plain, lines)], [f"{_spans(line)}\n" for line in lines]
    for place, text in enumerate(texts):
        carets = place and lines[place - 1] and lines[place - 1][-1].style == "code" and _CARETS.fullmatch(text)
        if carets and (above := _underlined(lines[place - 1], *carets.span(2))):
            markups[place - 1 : place + 1] = f"{above}\n", f'<span class="moo-carets">{markups[place]}</span>'
            texts[place] = ""
    hung = zip(map(_hanging, texts), markups, strict=True)
    return _pre("".join([f"<span{style}>{markup}</span>" if style else markup for style, markup in hung]), "")


def _lines(lines: Sequence[Line]) -> str:
    return _folded(lines, _block, lambda part: "\n".join(map(_plain, part)))


def _rows(rows: Sequence[tuple[int, Line]], name: str, margin: int = 0) -> str:
    """Lines that the extension can tell apart, each by a number of that name."""

    def row(number: int, line: Line) -> str:
        return f'<span class="moo-row" data-{name}="{number}"{_hanging(_plain(line), margin)}>{_spans(line)}\n</span>'

    return _folded(
        rows,
        lambda part: _pre("".join([row(*each) for each in part]), ""),
        lambda part: "\n".join([_plain(line) for _, line in part]),
    )


def _tree(tree: v.Tree) -> str:
    rows = [(depth, line) for (depth, _), line in zip(tree.rows, lay_out(tree), strict=True)]
    return f"<moo-tree>{_rows(rows, 'depth')}</moo-tree>"


def _result(result: v.Result) -> str:
    (_arrow, *value), *remarks = lay_out(result)
    whole = _lines([value, *remarks])
    if len(result.literal) <= _OPEN_CHARACTERS:
        return whole
    return _details(_text([v.Span(result.literal[:200], "code"), v.Span(" … (click for more)", "dim")]), whole)


def _grid(rows: list[str], css: str = "") -> str:
    style = f"margin:0;border:none;border-collapse:collapse;table-layout:auto;{_TYPE};{css}"
    return f'<table style="{style}">{"".join(rows)}</table>'


def _table(headings: Sequence[str], rows: Sequence[Sequence[v.Text]]) -> str:
    def heading(text: str) -> str:
        tag = "th" if text else "td"
        return f'<{tag} style="{_CELL};border-bottom:1px solid {GREY}">{_text(text)}</{tag}>'

    def cell(text: v.Text) -> str:
        css = "white-space:pre-wrap"
        if headings:  # Among many columns, it would be squeezed to a word a line.
            is_short = len(_plain(v.spans(text))) <= _NEVER_WRAPPED
            css = "white-space:pre" if is_short else f"{css};min-width:{_NEVER_WRAPPED}ch"
        return f'<td style="{_CELL};{css}">{_text(text)}</td>'

    head = [map(heading, headings)] if headings else []
    return _grid([f"{_ROW}{''.join(cells)}</tr>" for cells in (*head, *[map(cell, row) for row in rows])])


def said_html(said: v.Said) -> str:
    return _text([*coloured(said.text, {"output": "", "typed": "strong"}.get(said.kind, "dim"))])


def _conversation(lines: Sequence[v.Said]) -> str:
    """A row for each command, and for each run of lines that one player saw, with a bar in their colour."""
    rows = []
    for (who, voice, is_typed), run in groupby(lines, lambda said: (said.who, said.voice, said.kind == "typed")):
        text = "\n".join(map(said_html, run))
        cell = f"{_CELL};padding:1px 8px" + (f";{_TINT}" if is_typed else "")
        bar = f"border-left:3px solid {COLOURS.get(voice, GREY)}"
        name = _text(v.Span(who + (">" if is_typed else ":"), voice))
        rows.append(
            f'{_ROW}<td style="{cell};{bar};white-space:nowrap;width:1%">{name}</td>'
            f'<td style="{cell};padding-left:0">{_pre(text)}</td></tr>'
        )
    return _grid(rows, "width:100%")


def map_text(view: v.RoomMap) -> str:
    """It scrolls sideways, since wrapping would scramble it."""
    return _lines(lay_out(view)).replace(_PRE, f"{_PRE};white-space:pre;overflow:auto")


def _picture(view: v.RoomMap) -> str:
    source = "data:image/svg+xml;base64," + b64encode(to_svg(view).encode()).decode()
    picture = f'<img alt="{title_of(view)}" style="max-width:100%" src="{source}">'
    start = "" if view.start is None else view.start
    text = _details(_text(v.Span("As text", "dim")), f"<div>{map_text(view)}</div>")
    return f'<moo-map data-start="{start}">{picture}{text}</moo-map>'
