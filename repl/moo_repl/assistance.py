"""Gives prompt_toolkit the shell's completions, colours and findings."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.formatted_text.utils import split_lines
from prompt_toolkit.layout.processors import Processor, Transformation, TransformationInput
from prompt_toolkit.layout.utils import explode_text_fragments
from prompt_toolkit.lexers import Lexer

from moo_engine.analysis.completion import Completions
from moo_engine.analysis.remarks import Remark
from moo_engine.shell.assistance import findings_in
from moo_engine.shell.shell import Shell
from moo_repl.colours import highlighted

_LONGEST_CHECKED = 20_000  # Characters, since a cell is checked at every key.


class CellCompleter(Completer):
    def __init__(self, complete: Callable[[str, int], Completions]) -> None:
        self._complete = complete

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterator[Completion]:
        start, end, items = self._complete(document.text, document.cursor_position)
        for item in items:
            yield Completion(item.text, start - end, display_meta=item.detail or item.kind)


class CellLexer(Lexer):
    def __init__(self, shell: Shell, players: Callable[[], list[str]]) -> None:
        self._shell, self._players = shell, players

    def lex_document(self, document: Document) -> Callable[[int], StyleAndTextTuples]:
        text, players = document.text, [name.lower() for name in self._players()]
        players += [name for line in document.lines if line.startswith("%connect") for name in line.lower().split()]
        if self._shell.playing and not text.startswith(("%", ";", "@pro", ".pro")):
            lines: list[StyleAndTextTuples] = [[("", line)] for line in document.lines]
        else:
            lines = list(split_lines(highlighted(text, lambda name: name.lower() in players)))
        return lambda number: lines[number] if number < len(lines) else []

    def invalidation_hash(self) -> tuple[bool, tuple[str, ...]]:
        return self._shell.playing, tuple(self._players())


class CellFindings(Processor):
    """Underlines what is wrong in the cell that is being typed."""

    def __init__(self, shell: Shell) -> None:
        self._shell = shell
        self._latest: tuple[str, list[Remark]] = "", []

    def forget(self) -> None:
        """The world has changed."""
        self._latest = "", []

    def of(self, document: Document) -> list[Remark]:
        """Less what is only unfinished: the word at the cursor, a syntax error on its line, and what the end lacks."""
        text, cursor = document.text, document.cursor_position
        if self._latest[0] != text:
            self._latest = text, findings_in(self._shell, text) if len(text) <= _LONGEST_CHECKED else []
        line = range(cursor - document.cursor_position_col, cursor + len(document.current_line_after_cursor) + 1)
        is_open = document.is_cursor_at_the_end
        return [
            each
            for each in self._latest[1]
            if not each.start <= cursor <= each.end
            and not (each.code == "syntax" and (each.start in line or (is_open and each.is_unfinished)))
        ]

    def apply_transformation(self, transformation_input: TransformationInput) -> Transformation:
        _, document, number, to_display, fragments, *_ = transformation_input.unpack()
        first = document.translate_row_col_to_index(number, 0)
        last = first + len(document.lines[number])
        for remark in [each for each in self.of(document) if each.start < last and each.end > first]:
            fragments = explode_text_fragments(fragments)
            style = f" underline class:{'error' if remark.is_error else 'warning'}"
            end = remark.end if remark.start >= first else first  # Of several lines, only the first.
            for place in range(to_display(max(remark.start, first) - first), to_display(min(end, last) - first)):
                fragments[place] = fragments[place][0] + style, fragments[place][1]
        return Transformation(fragments)
