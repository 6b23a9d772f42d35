"""The syntax that COOL has and MOO lacks. The rest of its tree is made of MOO's nodes."""

from __future__ import annotations

from moo_engine.languages.cool.values import IDENTIFIER, TYPE_NAMES
from moo_engine.syntax.nodes import Arm, Block, Expression, Items, Node, Statement, Variable, node

KEYWORDS = frozenset(
    "object endobject parents verb blocked method endmethod var ignore if elseif else endif for in endfor "
    "while endwhile do at endat return raise break continue pass to".split()
)
BUILT_IN_VARIABLES = ("this", "player", "caller", "args")


def is_name(text: str) -> bool:
    is_reserved = text.lower() in KEYWORDS or text.lower() in TYPE_NAMES or text.startswith("E_")
    return IDENTIFIER.fullmatch(text) is not None and not is_reserved


CONDITIONAL, UNARY, POSTFIX = 1, 9, 10
PRECEDENCE = {
    "||": 2,
    "&&": 3,
    "in": 4,
    **dict.fromkeys(("==", "!="), 5),
    **dict.fromkeys(("<", "<=", ">", ">="), 6),
    **dict.fromkeys(("+", "-"), 7),
    **dict.fromkeys(("*", "/", "%"), 8),
}


@node
class Parents(Expression):
    """parents"""


@node
class SystemVariable(Expression):
    """$name"""

    name: str


@node
class Slice(Expression):
    """sequence[first..last], where either bound may be left out"""

    sequence: Expression
    first: Expression | None
    last: Expression | None


@node
class Send(Expression):
    """target.name(arguments), or if `computed`, target.(name)(arguments)"""

    target: Expression
    name: Expression
    arguments: Items
    computed: bool


@node
class Pass(Expression):
    """pass(arguments) to ancestor"""

    arguments: Items
    ancestor: Expression | None


@node
class Assignment(Statement):
    """variable[index] = value; where the index is optional"""

    variable: Variable
    index: Expression | None
    value: Expression


@node
class Raise(Statement):
    error: Expression


@node
class CountedExit(Statement):
    """break loops; or continue loops;"""

    keyword: str
    loops: int


@node
class CoolIf(Statement):
    arms: tuple[Arm, ...]
    otherwise: Block | None  # An empty `else` still takes a line of the listing.


@node
class For(Statement):
    """for variable in (first) body endfor, or for variable in [first..last] body endfor"""

    variable: Variable
    first: Expression
    last: Expression | None
    body: Block


@node
class DoWhile(Statement):
    body: Block
    condition: Expression


@node
class At(Statement):
    time: Expression
    body: Block


@node
class Declaration(Node):
    """One variable of a `var` line or of an object. `kind` is its type's number, if it is given one."""

    variable: Variable
    value: Expression | None
    kind: int | None = None


@node
class Template(Node):
    """verb "names" : "prepositions" = method;"""

    names: str
    prepositions: str
    method: str


@node
class Method(Node):
    """`start` and `end` are those of the text between the name and `endmethod`."""

    declarations: tuple[Node, ...]  # Variables, and the literals of ignored errors.
    body: Block
    name: str = ""
    blocked: bool = False


@node
class Definition(Node):
    """object reference ... endobject"""

    reference: Expression
    parents: Items
    variables: tuple[Declaration, ...]
    templates: tuple[Template, ...]
    methods: tuple[Method, ...]
