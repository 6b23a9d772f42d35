"""The Pygments lexer: it colours the tokens of `scan` in verbs, object definitions and whole cells."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import Any

from pygments.lexer import Lexer
from pygments.token import Comment, Error, Generic, Keyword, Name, Number, Operator, Punctuation, String, Text
from pygments.token import _TokenType as TokenType

from moo_engine.syntax import line_forms as forms
from moo_engine.syntax.rules import PRESET_VARIABLES, TYPE_NAMES
from moo_engine.syntax.scan import Nesting, Token, scan

Coloured = Iterator[tuple[TokenType, str]]

_PLAIN_KINDS = {"space": Text.Whitespace, "comment": Comment.Multiline, "object": Name.Constant, "other": Error}
_CONSTANTS = frozenset([*TYPE_NAMES, "MAP", "ANON", "WAIF", "BOOL", "TRUE", "FALSE"])
_DECLARATIONS = frozenset("object endobject define property override verb endverb".split())
# COOL's words are names in MOO, so each counts only where no variable could stand: with a name or bracket after it.
_COOL_WORDS = frozenset("object parents verb blocked method var ignore raise at to num str obj list map err".split())
_COOL_LINES = frozenset("endobject endmethod endat do".split())
_SOURCE_FILE = re.compile(r"(?:\s*//.*)*+\s*(?:object|define) +(?!in\b)[#$\w]")
_LINES = re.compile(r"([^\r\n]*)(\r\n?|\n|\Z)")


class MooLexer(Lexer):
    """`NAME> ` starts a typed line if `is_player(NAME)`; by default, for any name."""

    name = "LambdaMOO"
    aliases = ["lambdamoo"]  # noqa: RUF012
    filenames = ["*.moo"]  # noqa: RUF012
    mimetypes = ["text/x-lambdamoo"]  # noqa: RUF012

    def __init__(self, is_player: Callable[[str], bool] = bool, **options: Any) -> None:
        super().__init__(**options)
        self.is_player = is_player

    def get_tokens_unprocessed(self, text: str) -> Iterator[tuple[int, TokenType, str]]:
        reader, offset = _Reader(self.is_player, _SOURCE_FILE.match(text) is not None), 0
        for line, ending in _LINES.findall(text):
            for kind, piece in *reader.line(line), (Text.Whitespace, ending):
                if piece:
                    yield offset, kind, piece
                    offset += len(piece)


class _Reader:
    """What a line is depends on those above it."""

    def __init__(self, is_player: Callable[[str], bool], in_object: bool) -> None:
        self._is_player = is_player
        self._nesting = Nesting()
        self._in_comment = self._in_body = self._in_verb = self._in_test = False
        self._in_object = in_object

    def line(self, line: str) -> Coloured:
        if self._in_body and line.strip() == ".":
            self._in_body = self._in_object = self._in_verb = self._in_comment = self._in_test = False
            self._nesting = Nesting()
            yield Keyword.Namespace, line
        elif self._in_object:
            yield from self._object_line(line)
        elif self._in_verb or not self._nesting.is_at_rest:
            yield from self._code_line(line)
        elif magic := forms.MAGIC.fullmatch(line):
            if magic[1] == "%%":
                self._in_body, self._in_object = True, magic[2].lower() == "object"
                self._in_verb, self._in_test = magic[2].lower() == "verb", magic[2].lower() == "test"
            yield Keyword.Namespace, line[: magic.start(3)]
            # Arguments may be paths and prose, so only what is surely MOO is coloured.
            for kind, piece in _colour(list(scan(magic[3]))):
                yield kind if kind in (String, Name.Constant, Name.Variable.Global) else Text, piece
        elif self._in_test and (expected := forms.EXPECTATION.fullmatch(line)):
            yield Name.Tag, line[: expected.end(3)]
            yield Generic.Output, line[expected.end(3) :]
        elif (named := forms.NAMED_LINE.fullmatch(line)) and self._is_player(named[1]):
            yield from self._typed(line, named[2] or "")
        elif own := forms.OWN_LINE.fullmatch(line):
            yield from self._typed(line, own[1] or own[2] or "")
        else:
            yield from self._code_line(line)

    def _typed(self, line: str, command: str) -> Coloured:
        yield Generic.Prompt, line.removesuffix(command)
        if forms.PROGRAM_COMMAND.fullmatch(command):
            self._in_body = self._in_verb = True
        if command.startswith(";"):
            yield from _colour(list(scan(command)))
        else:
            yield Text, command

    def _code_line(self, line: str) -> Coloured:
        if self._in_comment or not line.rstrip().endswith("?") or not self._nesting.is_at_rest:
            self._nesting.feed(line)  # A question leaves nothing open.
        return _colour(self._tokens(line))

    def _tokens(self, line: str) -> list[Token]:
        lead = "/* " if self._in_comment else ""
        tokens = list(scan(f"{lead}{line}\n"))
        self._in_comment = tokens[-1].kind == "comment"
        tokens[-1] = tokens[-1]._replace(text=tokens[-1].text[:-1])
        tokens[0] = tokens[0]._replace(text=tokens[0].text[len(lead) :])
        return tokens

    def _object_line(self, line: str) -> Coloured:
        if self._in_verb and not forms.VERB_END.fullmatch(line):
            yield from _colour(self._tokens(line))
            return
        self._in_verb = forms.VERB_HEADER.fullmatch(line) is not None
        tokens, rest, is_first = self._tokens(line), line, True
        for kind, piece in _colour(tokens):
            if kind is Operator and rest.startswith("//"):
                self._in_comment = False
                yield Comment.Single, rest
                return
            rest = rest[len(piece) :]
            if is_first and piece.lower() in _DECLARATIONS:
                kind = Keyword.Declaration
            elif kind is Name and rest.startswith(":"):
                kind = Name.Tag
            elif self._in_verb and piece.lower() in ("this", "none", "any"):
                kind = Keyword.Type
            elif kind in (Name.Builtin, Name.Function, Name.Attribute):
                kind = Name
            is_first = is_first and kind is Text.Whitespace
            yield kind, piece


def _colour(tokens: list[Token]) -> Coloured:
    solid = [token for token in tokens if token.kind not in ("space", "comment")]
    texts = ["", *[token.text for token in solid], ""]
    neighbours = {
        token.start: (texts[place], texts[place + 2], texts[place - 1][:1] == "#") for place, token in enumerate(solid)
    }
    for kind, text, start in tokens:
        yield _PLAIN_KINDS.get(kind) or _kind_of(kind, text, *neighbours[start]), text


def _starts_operand(word: str, after: str) -> bool:
    return (after.isidentifier() and after.lower() != "in") or after[:1] in ("#", '"') or (word, after) == ("at", "(")


def _kind_of(kind: str, text: str, before: str, after: str, follows_object: bool) -> TokenType:
    match kind:
        case "string":
            return String.Doc if (before, after) == ("", ";") else String
        case "number":
            return Number.Integer if text.isdigit() else Number.Float
        case "keyword":
            return Operator.Word if text.lower() == "in" else Keyword
        case "symbol" if text == "$" and after.isidentifier():
            return Name.Variable.Global
        case "symbol":
            return Punctuation if text in "()[]{},;.:" else Operator
    if named := {"$": Name.Variable.Global, ".": Name.Attribute, ":": Name.Function}.get(before):
        return named
    if (text.lower() in _COOL_LINES and not after) or (text.lower() in _COOL_WORDS and _starts_operand(text, after)):
        return Keyword
    if before == "@" and follows_object:
        return Name.Constant  # The server in COOL's #13@east.
    if after == "(":
        return Name.Builtin
    if text.upper().startswith("E_"):
        return Name.Exception
    if text.upper() in _CONSTANTS and (text.isupper() or text in ("true", "false")):
        return Keyword.Constant
    return Name.Builtin.Pseudo if text.lower() in PRESET_VARIABLES else Name
