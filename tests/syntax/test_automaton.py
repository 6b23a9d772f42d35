"""The parser's loop agrees with lark's, and its cached tables can be lost."""

import random

import lark
import pytest

from moo_engine import formats
from moo_engine.dialects import dialect_named
from moo_engine.syntax.automaton import END, Automaton, Grammar
from moo_engine.syntax.parser import grammar_text
from moo_engine.syntax.tables import tables_for

PIECES = (
    """if ELSE endif for in try ANY ( ) [ ] { } ; , . .. : $ ` ' ! => ? | = == - ^ @ " /* # 1e 1. .5 é &. ^. << -> ~"""
).split()


class Shapes:
    def __getattr__(self, rule):
        return lambda parts: lark.Tree(rule, parts)


@pytest.mark.parametrize("dialect", ["lambdamoo", "toaststunt"])
def test_trees_and_errors_are_larks(dialect):
    text, chance = grammar_text(dialect_named(dialect).syntax), random.Random(0)
    ours = Grammar(tables_for(text, "block"), Shapes())
    theirs = lark.Lark(text, start="block", parser="lalr", lexer="basic")
    sources = [verb.program.source for each in formats.load("starter").db.objects.values() for verb in each.verbs]
    for source in sources[:]:
        cut = chance.randrange(len(source))
        sources.append(source[:cut] + chance.choice(PIECES) + source[cut + chance.choice([0, 1, 9999]) :])
    for source in [*sources, "x = [1 -> ~y.:z, 2 -> a[^..$] << 1]; for v, k in (x) endfor /* */"]:
        misfit = (automaton := Automaton(ours)).feed(ours.tokens(source))
        try:
            assert [theirs.parse(source)] == automaton.values and misfit is None
        except lark.UnexpectedCharacters as error:
            assert misfit.start_pos == error.pos_in_stream
        except lark.UnexpectedToken as error:
            assert (misfit.type, automaton.expected()) == (error.token.type, error.accepts or error.expected)
            assert misfit.type == END or misfit.start_pos == error.token.start_pos


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:50], lambda data: b"N"])
def test_damaged_tables_are_made_again(tmp_path, monkeypatch, damage):
    monkeypatch.setattr("platformdirs.user_cache_path", lambda *_, **__: tmp_path)
    words = tables_for('start: "a" "b"', "start").words
    (path,) = tmp_path.iterdir()
    path.write_bytes(damaged := damage(path.read_bytes()))
    assert tables_for('start: "a" "b"', "start").words == words
    assert path.read_bytes() != damaged
