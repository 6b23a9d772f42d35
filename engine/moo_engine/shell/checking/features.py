"""Tells a mistake from a feature of the other MOO dialect."""

from __future__ import annotations

from moo_engine.dialects import dialect_named
from moo_engine.syntax import nodes as n
from moo_engine.syntax.check import Tree
from moo_engine.syntax.lint.remarks import Remark
from moo_engine.syntax.parser import parse
from moo_engine.syntax.problems import CompileError
from moo_engine.vm.dialect import Dialect

_TITLES = {"lambdamoo": "LambdaMOO", "toaststunt": "ToastStunt"}


def _other(dialect: Dialect) -> Dialect:
    return dialect_named("toaststunt" if dialect.name == "lambdamoo" else "lambdamoo")


def _lacks(dialect: Dialect, what: str) -> str:
    return f"{_TITLES[dialect.name]} has no {what}; that is {_TITLES[_other(dialect).name]}'s."


def _lacking(dialect: Dialect, node: n.Node, what: str) -> Remark:
    return Remark("dialect", node.start, node.end, _lacks(dialect, what))


def foreign_function(dialect: Dialect, name: str) -> str:
    """What to say of a built-in that only the other dialect has; otherwise nothing."""
    return _lacks(dialect, f"{name.lower()}()") if name.lower() in _other(dialect).builtins else ""


def foreign_constant(dialect: Dialect, variable: n.Variable) -> Remark | None:
    syntax = _other(dialect).syntax
    known = {name.lower(): name for name in (*syntax.constants, *syntax.errors)}
    name = known.get(variable.name.lower())
    return _lacking(dialect, variable, f"`{name}`")._replace(raises="E_VARNF") if name else None


def foreign_syntax(dialect: Dialect, source: str) -> tuple[Tree, list[Remark]] | None:
    """For text that does not parse: its tree in the other dialect, and what makes it that dialect's."""
    try:
        tree = parse(source, _other(dialect).syntax, lenient=True)
    except CompileError:
        return None
    remarks = [_lacking(dialect, node, what) for node in n.walk(*tree.body) if (what := _feature(dialect, node))]
    return (tree, remarks) if remarks else None


def _feature(dialect: Dialect, node: n.Node) -> str:
    match node:
        case n.MapOf():
            return "maps"
        case n.ForList(key=str()):
            return "`for` with two variables"
        case n.Bound(symbol="^"):
            return "^ for the first index"
        case n.Unary(operator="~"):
            return "~ operator"
        case n.Binary() if node.operator not in dialect.syntax.precedence:
            return f"{node.operator} operator"
        case n.Property(name=n.Literal(value=str() as name)) if name.startswith(":"):
            return "waif properties"
        case n.Literal(value=value) if getattr(value, "name", "E_NONE") not in dialect.syntax.errors:
            return value.name  # type: ignore[union-attr]
    return ""
