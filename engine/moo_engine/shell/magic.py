"""How a magic is declared: its docstring is its help, and each parameter's type parses and completes it."""

from __future__ import annotations

import pkgutil
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from importlib import import_module
from inspect import Parameter, cleandoc, signature
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from moo_engine.shell.cells import MagicCall
from moo_engine.shell.errors import CellError, ShellError
from moo_engine.shell.views import Span, View

if TYPE_CHECKING:
    from moo_engine.shell.shell import Shell

_F = TypeVar("_F", bound=Callable[..., View | None])
_PARTS = re.compile(r'"(?:[^"\\]|\\.)*"|\s+|.')


class Argument(NamedTuple):
    """Attach one to a parameter's type with `Annotated`: see `arguments.py`."""

    label: str
    parse: Callable[[Shell, str], Any]
    complete: Callable[[Shell, str], Iterable[str]] = lambda shell, text: ()  # Whole words that could replace `text`.
    greedy: bool = False  # As the last parameter, it takes the rest of the line.


class Body(NamedTuple):
    """A parameter named `body` makes a `%%` magic, and gets this."""

    text: str
    line: int  # How many lines of the cell are above it.


@dataclass(frozen=True)
class Magic:
    name: str
    group: str
    function: Callable[..., View | None]

    @property
    def help(self) -> str:
        return cleandoc(self.function.__doc__ or "")

    @cached_property
    def _parameters(self) -> list[Parameter]:
        return list(signature(self.function).parameters.values())[1:]

    @property
    def has_body(self) -> bool:
        return any(parameter.name == "body" for parameter in self._parameters)

    @property
    def title(self) -> str:
        return "%" * (1 + self.has_body) + self.name

    @property
    def positional(self) -> list[Parameter]:
        return [each for each in self._parameters if each.name != "body" and each.kind != Parameter.KEYWORD_ONLY]

    @property
    def options(self) -> dict[str, Parameter]:
        """Keyword-only parameters are written `--name VALUE`, or `--name` if they are bools."""
        named = [each for each in self._parameters if each.name != "body" and each.kind == Parameter.KEYWORD_ONLY]
        return {"--" + each.name.rstrip("_").replace("_", "-"): each for each in named}

    def argument(self, parameter: Parameter) -> Argument:
        argument: Argument = self.function.__globals__[parameter.annotation.removesuffix(" | None")].__metadata__[0]
        return argument

    @property
    def usage(self) -> str:
        parts = [self.title]
        for each in self.positional:
            label = self.argument(each).label or each.name.rstrip("_").upper()
            parts.append(
                f"{label}..."
                if each.kind == each.VAR_POSITIONAL
                else label
                if each.default is each.empty
                else f"[{label}]"
            )
        for flag, each in self.options.items():
            parts.append(f"[{flag}]" if each.annotation == "bool" else f"[{flag} {each.name.rstrip('_').upper()}]")
        return " ".join(parts)

    def run(self, shell: Shell, call: MagicCall) -> View | None:
        if self.has_body != (call.body is not None):
            raise self._misuse(
                f"This magic is written {self.title}, {'with a body' if self.has_body else 'on one line'}."
            )
        given, options = self._separate(words(call.arguments))
        parameters, texts = self.positional, [word.text for word in given]
        if parameters and parameters[-1].kind == Parameter.VAR_POSITIONAL:
            parameters = parameters[:-1] + parameters[-1:] * (len(given) - len(parameters) + 1)
        elif parameters and len(given) > len(parameters) and self.argument(parameters[-1]).greedy:
            rest = given[len(parameters) - 1 :]
            texts[len(parameters) - 1 :] = ["".join([word.gap + word.text for word in rest]).lstrip()]
        if not sum([each.default is each.empty for each in parameters]) <= len(texts) <= len(parameters):
            raise self._misuse(f"{self.title} was given too {'many' if len(texts) > len(parameters) else 'few'} words.")
        values = [self._parse(shell, each, text) for each, text in zip(parameters, texts, strict=False)]
        named = {each.name: text is None or self._parse(shell, each, text) for each, text in options}
        if call.body is not None:
            named["body"] = Body(call.body, call.line + 1)
        return self.function(shell, *values, **named)

    def _parse(self, shell: Shell, parameter: Parameter, text: str) -> Any:
        try:
            return self.argument(parameter).parse(shell, text)
        except CellError as error:
            lines = error.failure.lines
            if len(lines) == 1 or type(error) is CellError:  # It gives no advice, or advice on code alone.
                error.failure = error.failure._replace(lines=[*lines, Span(f"Usage: {self.usage}", "hint")])
            raise

    def _separate(self, found: list[Word]) -> tuple[list[Word], list[tuple[Parameter, str | None]]]:
        given, known = [], self.options
        options: list[tuple[Parameter, str | None]] = []
        remaining = iter(found)
        for word in remaining:
            flag, equals, value = word.text.partition("=")
            if not (known and re.match(r"--[a-z]", flag)):
                given.append(word)
            elif flag not in known:
                raise self._misuse(f"{self.title} has no option {flag}.")
            elif known[flag].annotation == "bool":
                options.append((known[flag], None))
            elif equals or (value := next(remaining, Word("", "")).text):
                options.append((known[flag], value))
            else:
                raise self._misuse(f"{flag} needs a value.")
        return given, options

    def _misuse(self, message: str) -> ShellError:
        return ShellError(message, f"Usage: {self.usage}", takes_back=True)


class Word(NamedTuple):
    gap: str
    text: str


def words(line: str) -> list[Word]:
    """Split at spaces, but for those in quotes or brackets."""
    found, depth = [Word("", "")], 0
    for part in _PARTS.findall(line):
        if part.isspace() and depth <= 0:
            found.append(Word(part, ""))
        else:
            depth += (part in "([{") - (part in ")]}")
            found[-1] = Word(found[-1].gap, found[-1].text + part)
    return [word for word in found if word.text]


def magic(group: str) -> Callable[[_F], _F]:
    """Declare a magic, named as the function is, less a final `_`. Its module goes in `magics`."""

    def declare(function: _F) -> _F:
        function.__dict__["magic"] = Magic(function.__name__.rstrip("_"), group, function)
        return function

    return declare


@cache
def all_magics() -> dict[str, Magic]:
    package = import_module("moo_engine.shell.magics")
    modules = [import_module(f"{package.__name__}.{each.name}") for each in pkgutil.iter_modules(package.__path__)]
    declared = [getattr(member, "magic", None) for module in modules for member in vars(module).values()]
    return {each.name: each for each in declared if isinstance(each, Magic)}


def find_magic(name: str) -> Magic:
    magics = all_magics()
    if name not in magics:
        from moo_engine.shell.spelling import did_you_mean

        hint = did_you_mean(f"%{name}", [each.title for each in magics.values()], "{}")
        raise ShellError(f"There is no magic %{name}.", hint or "%help lists them.", takes_back=True)
    return magics[name]
