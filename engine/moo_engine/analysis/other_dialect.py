"""Tells a mistake from a feature of the other MOO dialect."""

from __future__ import annotations

from moo_engine.analysis.remarks import Remark
from moo_engine.runtime.dialect import Dialect
from moo_engine.syntax import nodes as n
from moo_engine.syntax.check import ProgramTree
from moo_engine.syntax.clauses import clauses_of, parse_clause
from moo_engine.syntax.parser import parse
from moo_engine.syntax.problems import CompileError, Problem
from moo_engine.views.namespace import Namespace


def _other(namespace: Namespace) -> Dialect:
    relative = namespace.presentation.relative
    return relative() if relative else namespace.dialect


def _lacks(namespace: Namespace, what: str) -> str:
    return f"{namespace.dialect.title} has no {what}; that is {_other(namespace).title}'s."


def _lacking(namespace: Namespace, node: n.Node, what: str) -> Remark:
    return Remark("dialect", node.start, node.end, _lacks(namespace, what))


def foreign_function(namespace: Namespace, name: str) -> str:
    """What to say of a built-in that only the other dialect has; otherwise nothing."""
    return _lacks(namespace, f"{name.lower()}()") if name.lower() in _other(namespace).builtins else ""


def foreign_constant(namespace: Namespace, variable: n.Variable) -> Remark | None:
    syntax = _other(namespace).syntax
    known = {name.lower(): name for name in (*syntax.constants, *syntax.errors)}
    name = known.get(variable.name.lower())
    return _lacking(namespace, variable, f"`{name}`")._replace(raises="E_VARNF") if name else None


def foreign_syntax(namespace: Namespace, source: str) -> tuple[ProgramTree, list[Remark]] | None:
    """For text that does not parse: its tree in the other dialect, and what makes it that dialect's."""
    texts = [(keyword, source[start:end]) for keyword, start, end in clauses_of(source)]
    broken = next((each for each in texts if isinstance(parse_clause(*each, namespace.syntax), Problem)), None)
    if broken is None or isinstance(parse_clause(*broken, _other(namespace).syntax), Problem):
        return None  # As it mostly is while someone types, and parsing the whole again would double the wait.
    try:
        tree = parse(source, _other(namespace).syntax, lenient=True)
    except CompileError:
        return None
    remarks = [_lacking(namespace, node, what) for node in n.walk(*tree.body) if (what := _feature(namespace, node))]
    return (tree, remarks) if remarks else None


def _feature(namespace: Namespace, node: n.Node) -> str:
    match node:
        case n.MapOf():
            return "maps"
        case n.ForList(key=str()):
            return "`for` with two variables"
        case n.Bound(symbol="^"):
            return "^ for the first index"
        case n.Unary(operator="~"):
            return "~ operator"
        case n.Binary() if node.operator not in namespace.syntax.precedence:
            return f"{node.operator} operator"
        case n.Property(name=n.Literal(value=str() as name)) if name.startswith(":"):
            return "waif properties"
        case n.Literal(value=value) if getattr(value, "name", "E_NONE") not in namespace.syntax.errors:
            return value.name  # type: ignore[union-attr]
    return ""
