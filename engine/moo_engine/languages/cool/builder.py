"""Turns each rule of cool.lark into a node, as lark reduces it."""

from __future__ import annotations

from typing import Any

from lark import Token, Transformer

from moo_engine.languages.cool import nodes as c
from moo_engine.languages.cool.errors import error_named
from moo_engine.languages.cool.values import BITS, IDENTIFIER, OBJECT, TYPE_NAMES, read_object, unescape
from moo_engine.syntax import nodes as n
from moo_engine.syntax.builder import Builder as MooBuilder
from moo_engine.syntax.problems import CompileError, Problem
from moo_engine.syntax.rules import Syntax
from moo_engine.values.types import Value, parse_digits

Parts = list[Any]

# The manuals' names for two built-ins. Listings use the server's, so that they compile there too.
ALIASES = {"quit": "disconnect", "dump": "sync"}


def _literal(token: Any, value: Value) -> n.Literal:
    return n.Literal(token.start_pos, token.end_pos, value)


def _variable(token: Any) -> n.Variable:
    return n.Variable(token.start_pos, token.end_pos, _name(token))


def _name(token: Any) -> str:
    name: str = token.value.strip('"')
    if not IDENTIFIER.fullmatch(name):
        raise CompileError("", [Problem("syntax error", token.start_pos, token.end_pos, frozenset(["a name"]))])
    return name


class CoolBuilder(Transformer[Token, Any]):
    """One method for each rule. Named tokens are among the parts, for their places in the source."""

    def __init__(self) -> None:
        super().__init__(visit_tokens=False)
        moo = MooBuilder(Syntax((), precedence=c.PRECEDENCE))
        for rule in "items empty evaluate return_ conditional chain group list_ index splice".split():
            setattr(self, rule, getattr(moo, rule))

    # Objects and methods

    def definition(self, p: Parts) -> n.Node:
        variables = tuple([member for member in p[2] if type(member) is c.Declaration])
        templates = tuple([member for member in p[2] if type(member) is c.Template])
        return c.Definition(p[0].start, p[4].end_pos, p[0], p[1] or (), variables, templates, tuple(p[3]))

    def parents(self, p: Parts) -> n.Items:
        return tuple(p[1:])

    def declarations(self, p: Parts) -> Parts:
        return [each for group in p for each in group]

    members = declarations

    def methods(self, p: Parts) -> Parts:
        return p

    locals = pair = methods

    def item(self, p: Parts) -> n.Node:
        return c.Declaration(p[0].start_pos, p[2].end if p[2] else p[0].end_pos, _variable(p[0]), p[2])

    def variables(self, p: Parts) -> Parts:
        for declaration in p[1:]:
            declaration.kind = TYPE_NAMES.index(p[0].lower())
        return p[1:]

    def variable_of_its_type(self, p: Parts) -> Parts:
        return [self.item(p)]

    def template(self, p: Parts) -> Parts:
        names, prepositions = (unescape(token[1:-1]) if token else "" for token in p[:2])
        method = unescape(p[3][1:-1]) if p[3].type == "STRING" else p[3].value
        return [c.Template(p[0].start_pos, p[3].end_pos, names, prepositions, method)]

    def ignore(self, p: Parts) -> Parts:
        return [self.error([token]) for token in p]

    def method(self, p: Parts) -> n.Node:
        initial = [
            c.Assignment(each.start, each.end, each.variable, None, each.value)
            for each in p[0]
            if type(each) is c.Declaration and each.value
        ]
        return c.Method(0, 0, tuple(p[0]), (*initial, *p[1]))

    def method_definition(self, p: Parts) -> n.Node:
        return c.Method(p[1].end_pos, p[3].start_pos, p[2].declarations, p[2].body, _name(p[1]), bool(p[0]))

    # Statements

    def new_block(self, p: Parts) -> Parts:
        return []

    def longer_block(self, p: Parts) -> Any:
        if p[1] is not None:
            p[0].append(p[1])
        return p[0]

    def assign(self, p: Parts) -> n.Node:
        target, index = (p[0].sequence, p[0].index) if type(p[0]) is n.Index else (p[0], None)
        if type(target) is not n.Variable or target.start != p[0].start or target.end - target.start > len(target.name):
            raise CompileError("", [Problem("syntax error", p[1].start_pos, p[1].end_pos)])
        return c.Assignment(p[0].start, p[2].end, target, index, p[2])

    def raise_(self, p: Parts) -> n.Node:
        return c.Raise(p[0].start_pos, p[1].end, p[1])

    def exit(self, p: Parts) -> n.Node:
        return c.CountedExit(p[0].start_pos, (p[1] or p[0]).end_pos, p[0].lower(), parse_digits(p[1] or "1", BITS))

    def elseif(self, p: Parts) -> n.Arm:
        return n.Arm(p[0].start_pos, p[1].end, p[1], tuple(p[2]))

    def if_(self, p: Parts) -> n.Node:
        otherwise = None if p[-2] is None else tuple(p[-2])
        return c.CoolIf(p[0].start_pos, p[-1].end_pos, (self.elseif(p), *p[3:-2]), otherwise)

    def for_list(self, p: Parts) -> n.Node:
        return c.For(p[0].start_pos, p[-1].end_pos, _variable(p[1]), p[3], None, tuple(p[4]))

    def for_range(self, p: Parts) -> n.Node:
        return c.For(p[0].start_pos, p[-1].end_pos, _variable(p[1]), p[3], p[4], tuple(p[5]))

    def while_(self, p: Parts) -> n.Node:
        return n.While(p[0].start_pos, p[-1].end_pos, None, p[1], tuple(p[2]))

    def do(self, p: Parts) -> n.Node:
        return c.DoWhile(p[0].start_pos, p[3].end, tuple(p[1]), p[3])

    def at(self, p: Parts) -> n.Node:
        return c.At(p[0].start_pos, p[-1].end_pos, p[1], tuple(p[2]))

    # Expressions

    def prefixed(self, p: Parts) -> n.Node:
        return n.Unary(p[0].start_pos, p[1].end, p[0].value, p[1])

    def arguments(self, p: Parts) -> n.ListOf:
        return n.ListOf(p[0].start_pos, p[2].end_pos, p[1])

    def bracketed_splice(self, p: Parts) -> n.Node:
        return n.Splice(p[0].start_pos, p[3].end_pos, p[2])

    def message(self, p: Parts) -> n.Node:
        computed = not isinstance(p[1], Token)
        name = p[1] if computed else _literal(p[1], p[1].value)
        return c.Send(p[0].start, (p[2] or name).end, p[0], name, p[2].items if p[2] else (), computed)

    def call(self, p: Parts) -> n.Node:
        return n.Call(p[0].start_pos, p[1].end, ALIASES.get(p[0].lower(), p[0].value), p[1].items)

    def pass_(self, p: Parts) -> n.Node:
        return c.Pass(p[0].start_pos, (p[2] or p[1]).end, p[1].items, p[2])

    def slice_(self, p: Parts) -> n.Node:
        return c.Slice(p[0].start, p[3].end_pos, p[0], p[1], p[2])

    def head(self, p: Parts) -> n.Node:
        return c.Slice(p[0].start, p[2].end_pos, p[0], None, p[1])

    def map_(self, p: Parts) -> n.Node:
        return n.MapOf(p[0].start_pos, p[-1].end_pos, tuple([part for pair in p[1:-1] for part in pair]))

    def own_parents(self, p: Parts) -> n.Node:
        return c.Parents(p[0].start_pos, p[0].end_pos)

    def system_variable(self, p: Parts) -> n.Node:
        return c.SystemVariable(p[0].start_pos, p[1].end_pos, p[1].value)

    def variable(self, p: Parts) -> n.Node:
        return _variable(p[0])

    def number(self, p: Parts) -> n.Node:
        return _literal(p[0], parse_digits(p[0], BITS))

    def string(self, p: Parts) -> n.Node:
        return _literal(p[0], unescape(p[0][1:-1]))

    def error(self, p: Parts) -> n.Node:
        return _literal(p[0], error_named(p[0]))

    def type_(self, p: Parts) -> n.Node:
        return _literal(p[0], TYPE_NAMES.index(p[0].lower()))

    def object_(self, p: Parts) -> n.Node:
        found = OBJECT.match(p[0])
        assert found is not None
        return _literal(p[0], read_object(found, ""))  # Which server is this one is settled later.
