"""What a dialect decides about source text."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from moo_engine.values.errors import ERRORS
from moo_engine.values.types import Err, Value

STRAY = "STRAY"  # The type of a token that is no terminal of the grammar.
KEYWORDS = frozenset(
    "if elseif else endif for in endfor while endwhile fork endfork "
    "try except finally endtry any return break continue".split()
)

# Variables that a verb finds set. A call hands the command's variables on to the verb it calls.
COMMAND_VARIABLES = ("player", "argstr", "dobj", "dobjstr", "prepstr", "iobj", "iobjstr")
CALL_VARIABLES = ("this", "caller", "verb", "args")
PRESET_VARIABLES = frozenset([*CALL_VARIABLES, *COMMAND_VARIABLES])
TYPE_NAMES: Mapping[str, Value] = {"NUM": 0, "OBJ": 1, "STR": 2, "LIST": 4, "ERR": 3, "INT": 0, "FLOAT": 9}

ASSIGNMENT, CONDITIONAL, UNARY, POSTFIX = 10, 20, 80, 90
PRECEDENCE: Mapping[str, int] = {
    **dict.fromkeys(("&&", "||"), 30),
    **dict.fromkeys(("==", "!=", "<", "<=", ">", ">=", "in"), 40),
    **dict.fromkeys(("+", "-"), 50),
    **dict.fromkeys(("*", "/", "%"), 60),
    "^": 70,  # The one operator that groups to the right.
}


@dataclass(frozen=True, eq=False, repr=False)
class Syntax:
    """The defaults are LambdaMOO's."""

    functions: Collection[str]
    integer_bits: int = 32
    errors: Mapping[str, Err] = field(default_factory=lambda: {error.name: error for error in ERRORS})
    constants: Mapping[str, Value] = field(default_factory=lambda: TYPE_NAMES)
    precedence: Mapping[str, int] = field(default_factory=lambda: PRECEDENCE)
    grammar: str = ""  # Added to moo.lark.
    # By type code, what makes a value from an `Extension`'s parts. Bad parts raise ValueError.
    extensions: Mapping[int, Callable[[list[Any]], Value]] = field(default_factory=dict)
    map_code: int = 10  # Which of them, if any, is a map.
    line_break: str = ""  # What ends a line inside a string, if anything can.
    binds_names: bool = False  # Whether what a name means depends on the object that the code is compiled for.
    # A language other than MOO brings its own `Program.tree` and `Program.listing`, each given the program.
    parse: Callable[[Any], Any] | None = None
    listing: Callable[[Any, bool, bool], list[str]] | None = None

    def written(self, source: str) -> str:
        """As much of a program's source as its author wrote."""
        return source

    def in_moo_nodes(self, tree: Any) -> Any:
        """A program's tree made of MOO's nodes alone, which is how analysis reads any language."""
        return tree

    def is_name(self, text: str) -> bool:
        """Whether `text` can be written as a variable, or bare after a dot or colon."""
        return (
            text.isascii() and text.isidentifier() and text.lower() not in KEYWORDS and text.upper() not in self.errors
        )
