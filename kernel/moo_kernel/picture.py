"""Draws a map as SVG. All its text has a ground of its own, so it can be read on any page."""

from __future__ import annotations

import cmath
import textwrap
from collections import defaultdict
from html import escape

from moo_engine.views.data import Room, RoomMap, columns, visible
from moo_engine.views.grid import COMPASS, between
from moo_engine.views.wording import counted
from moo_kernel.colours import COLOURS, GREY

# A point is a complex number: x + yj.
_WIDTH, _COLUMN, _ROW_GAP = 156, 262, 76
_LINE, _PADDING, _LETTER = 16, 9, 6.7
_ROOM_LETTERS, _LABEL_LETTERS, _MOST_OCCUPANTS = 20, 18, 4
_MOST_SIGNS, _SUMMARY_LETTERS = 2, 500
_PAPER, _INK = "#fbfaf6", "#222222"
_DARK = "@media(prefers-color-scheme:dark){rect{fill:#262626}.moo-ink{fill:#e6e6e6}}"


def to_svg(view: RoomMap) -> str:
    names: dict[tuple[int, int], list[str]] = defaultdict(list)
    for way in view.ways:
        names[way.source, way.target].append(way.name)
    signs = _take_signs(view, names)
    captions = [_caption(room, signs[place]) for place, room in enumerate(view.rooms)]
    cells = {(room.column, room.row) for room in view.rooms}
    half = complex(_WIDTH / 2, _PADDING + _LINE * max(map(len, captions)) / 2)
    left, top = min([room.column for room in view.rooms]), min([room.row for room in view.rooms])
    centres = [
        complex((room.column - left) * _COLUMN, (room.row - top) * (2 * half.imag + _ROW_GAP)) for room in view.rooms
    ]
    drawing = _Drawing(half)
    for (source, target), there in names.items():
        back = names.get((target, source), [])
        if source == target:
            drawing.loop(centres[source], there)
        elif source < target or not back:
            a, b = view.rooms[source], view.rooms[target]
            is_blocked = not cells.isdisjoint(between((a.column, a.row), (b.column, b.row)))
            drawing.way(centres[source], centres[target], there, back, bends=is_blocked)
    for room, centre, caption, summary in zip(view.rooms, centres, captions, _summaries(view), strict=True):
        drawing.room(room, centre, caption, summary)
    return drawing.svg(title_of(view))


def title_of(view: RoomMap) -> str:
    return f"A map of {counted(len(view.rooms), 'room')}"


def _summaries(view: RoomMap) -> list[str]:
    """Each room in words, for a screen reader, and for pointing at one that is too small to read."""
    exits: dict[int, list[str]] = defaultdict(list)
    for way in view.ways:
        exits[way.source].append(f"{way.name} to {view.rooms[way.target].title}")
    summaries = []
    for place, room in enumerate(view.rooms):
        people = f" Here: {', '.join([each.text for each in room.occupants])}." if room.occupants else ""
        ways = f"Exits: {', '.join(exits[place])}" if exits[place] else "No exits"
        summaries.append(_shortened(f"{room.title}.{people} {ways}.", _SUMMARY_LETTERS))
    return summaries


def _take_signs(view: RoomMap, names: dict[tuple[int, int], list[str]]) -> dict[int, list[str]]:
    """A far exit with no direction is written in its room, and not drawn: a class's rooms would be a web of lines."""
    signs: dict[int, list[str]] = defaultdict(list)
    pointed = {frozenset(ends) for ends, words in names.items() if any(word.lower() in COMPASS for word in words)}
    for source, target in [*names]:
        a, b = view.rooms[source], view.rooms[target]
        if max(abs(a.column - b.column), abs(a.row - b.row)) > 1 and frozenset((source, target)) not in pointed:
            signs[source].append(f"{', '.join(names.pop((source, target)))} → {b.title.removesuffix(f' ({b.number})')}")
    return signs


def _shortened(text: str, letters: int) -> str:
    text = visible(text).replace("\ufffe", "?").replace("\uffff", "?")  # XML has no way to write these two.
    return text if len(text) <= letters else text[: letters - 1] + "…"


def _caption(room: Room, signs: list[str]) -> list[tuple[str, str]]:
    """Each line in a room's box, with its attributes."""
    name, dim = _shortened(room.title, 200), f'class="moo-dim" fill="{GREY}"'
    letters = _ROOM_LETTERS // 2 if columns(name) > len(name) else _ROOM_LETTERS  # Some letters are twice as wide.
    title = textwrap.wrap(name, letters, max_lines=3, placeholder="…")
    lines = [(line, f'class="moo-ink" fill="{_INK}" font-weight="bold"') for line in title]
    shown = room.occupants if len(room.occupants) <= _MOST_OCCUPANTS else room.occupants[: _MOST_OCCUPANTS - 1]
    lines += [
        (_shortened(name, _ROOM_LETTERS), f'class="moo-person moo-{style}" fill="{COLOURS.get(style, GREY)}"')
        for name, style, *_ in shown
    ]
    if more := len(room.occupants) - len(shown):
        lines.append((f"and {more:,} more", dim))
    if len(signs) > _MOST_SIGNS:
        signs = [f"and {len(signs):,} more exits"]
    lines += [(_shortened(sign, _ROOM_LETTERS + 4), f'{dim} font-size="11"') for sign in signs]
    return lines


def _at(point: complex) -> str:
    return f"{point.real:.0f},{point.imag:.0f}"


def _words(point: complex, text: str, attributes: str) -> str:
    return f'<text x="{point.real:.0f}" y="{point.imag + 4:.0f}" {attributes}>{escape(text)}</text>'


class _Drawing:
    """`half` is the way from the centre of a room's box to its lower right corner."""

    def __init__(self, half: complex) -> None:
        self._half = half
        self._lines: list[str] = []
        self._boxes: list[str] = []
        self._labels: list[str] = []
        self._extent: list[complex] = []

    def room(self, room: Room, centre: complex, caption: list[tuple[str, str]], summary: str) -> None:
        self._boxes.append(f'<g class="moo-room" data-target="{room.number}"><title>{escape(summary)}</title>')
        self._boxes.append(self._box(centre, self._half, f'stroke="{GREY}" stroke-width="1.5"'))
        for place, (text, attributes) in enumerate(caption):
            self._boxes.append(_words(centre + 1j * _LINE * (place - (len(caption) - 1) / 2), text, attributes))
        self._boxes.append("</g>")

    def way(self, source: complex, target: complex, there: list[str], back: list[str], *, bends: bool) -> None:
        """One with rooms in its way bends, to pass them. A name stands by the room it is typed in."""
        along = (target - source) / (abs(target - source) or 1)
        control = (source + target) / 2
        if bends:
            control += along * -1j * 2 * (abs(along.real) * self._half.imag + abs(along.imag) * self._half.real + 40)
        start, end = self._edge(source, control), self._edge(target, control)
        self._arrow(f"M{_at(start)} Q{_at(control)} {_at(end)}", both=bool(back))

        def point(t: float) -> complex:
            return (1 - t) ** 2 * start + 2 * t * (1 - t) * control + t**2 * end

        self._extent.append(point(0.5))
        near = 0.2 if bends else 0.31
        # On a level line, two long names would meet: one goes above it, and one below.
        aside = 13j * along.real if abs(along.imag) < 0.1 and not bends else 0
        self._label(point(near if back and not aside else 0.5 - (0.1 if back else 0)) - aside, there, along)
        if back:
            self._label(point(0.6 if aside else 1 - near) + aside, back, -along)

    def loop(self, centre: complex, names: list[str]) -> None:
        top = centre + complex(self._half.real - 30, -self._half.imag)
        self._arrow(f"M{_at(top - 10)} C{_at(top - 24 - 32j)} {_at(top + 24 - 32j)} {_at(top + 10)}", both=False)
        self._label(top - 34j, names, 0)

    def svg(self, title: str) -> str:
        xs, ys = [point.real for point in self._extent], [point.imag for point in self._extent]
        left, top, width, height = min(xs) - 4, min(ys) - 4, max(xs) - min(xs) + 8, max(ys) - min(ys) + 8
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}" height="{height:.0f}" '
            f'viewBox="{left:.0f} {top:.0f} {width:.0f} {height:.0f}" '
            f'role="group" aria-label="{title}" '
            'font-family="Helvetica,Arial,sans-serif" font-size="12" text-anchor="middle">'
            f"<style>{_DARK}</style>"
            '<marker id="head" viewBox="0 0 10 10" refX="9" refY="5" markerWidth="6" markerHeight="6" '
            f'orient="auto-start-reverse"><path d="M0,0 10,5 0,10z" fill="{GREY}"/></marker>'
            f"{''.join(self._lines + self._boxes + self._labels)}</svg>"
        )

    def _edge(self, centre: complex, toward: complex) -> complex:
        step = toward - centre
        return centre + step / (
            max(abs(step.real) / (self._half.real + 2), abs(step.imag) / (self._half.imag + 2)) or 1
        )

    def _arrow(self, path: str, *, both: bool) -> None:
        heads = 'marker-end="url(#head)"' + (' marker-start="url(#head)"' if both else "")
        self._lines.append(f'<path d="{path}" fill="none" stroke="{GREY}" stroke-width="1.5" {heads}/>')

    def _label(self, centre: complex, names: list[str], heading: complex) -> None:
        text = _shortened(", ".join(names), _LABEL_LETTERS)
        if heading:
            text += " " + "→↘↓↙←↖↑↗"[round(cmath.phase(heading) / (cmath.pi / 4))] + "\ufe0e"  # As text, not an emoji.
        self._labels.append(self._box(centre, complex(len(text) * _LETTER / 2 + 3, 8), ""))
        self._labels.append(_words(centre, text, f'class="moo-ink" fill="{_INK}" font-size="11"'))

    def _box(self, centre: complex, half: complex, attributes: str) -> str:
        corner = centre - half
        self._extent += [corner, centre + half]
        return (
            f'<rect x="{corner.real:.0f}" y="{corner.imag:.0f}" width="{2 * half.real:.0f}" '
            f'height="{2 * half.imag:.0f}" rx="7" fill="{_PAPER}" {attributes}/>'
        )
