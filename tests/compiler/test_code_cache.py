"""A verb that comes from the cache folder does just what one compiled afresh does."""

import os
from pathlib import Path

import pytest

from moo_engine import MooException, World, to_literal
from moo_engine.platform import cache
from moo_engine.syntax.nodes import Return
from moo_engine.syntax.parser import lark_parser
from tests.cells import Cells
from tests.conftest import TESTS

DEFINE = 'add_verb(#2, {owner, bits, "v"}, {"this", "none", "this"}); set_verb_code(#2, "v", lines);'


@pytest.fixture(autouse=True)
def folder(cache_folder):
    return cache_folder / "verbs"


def call(code, bits="rxd", owner="#3", setup="", name="cases.db"):
    """In a new world: what the verb gives, and whether it had to be lowered."""
    world = World(TESTS / "worlds" / name)
    world.eval(f"owner = {owner}; {setup} {DEFINE}", bits=bits, lines=code.split("\n"))
    try:
        result = to_literal(world.eval("return #2:v();"))
    except MooException as error:
        result = str(error).partition("\n")[0]
    return result, world.server.db.objects[world.eval("return #2;")].verbs[-1].routine._lowered is not None


@pytest.mark.parametrize(
    "code",
    [
        "l = {#3, E_PERM, 1.5}; return {E_PERM in l, #3.name, l[2] == E_PERM, `l[4] ! E_RANGE', ticks_left() > 0};",
        'for i in [1..3]\nx = "B" in {"a", "b"};\nendfor\nreturn x + #3.absent;',
        "try return 1 / 0; except e (ANY) return e; endtry",
    ],
)
def test_the_second_world_compiles_nothing(code):
    (first, was_lowered), (second, is_lowered) = call(code), call(code)
    assert first == second and was_lowered and not is_lowered


def test_a_cached_verb_suspends_and_forks():
    code = 'fork (0) #2.name = "forked"; endfork for i in [1..3] suspend(1); endfor return {i, #2.name};'
    assert call(code)[0] == call(code)[0] == '{3, "forked"}'


def test_a_dialects_constants_stay_themselves():
    code = "return {true, E_FILE, true == (1 ? true | 0), typeof(false)};"
    assert call(code, name="cases-toast.db")[0] == "{true, E_FILE, 1, 14}"
    assert call(code, name="cases-toast.db") == ("{true, E_FILE, 1, 14}", False)


def test_all_that_the_code_depends_on_is_in_its_key():
    code = 'return {length("ab"), #3.name = "W"};'
    protect = 'add_property($server_options, "protect_length", 1, {#3, "r"}); load_server_options();'
    assert call(code)[0] == '{2, "W"}'
    assert call(code, owner="#4")[0].endswith("Permission denied")
    assert call(code, owner="#4", bits="rx")[0] == "{2, E_PERM}"
    assert call(code, owner="#4", bits="rx", setup=protect)[0] == "{E_PERM, E_PERM}"


def test_a_listing_is_kept_apart_for_each_form():
    def listings():
        world = World(TESTS / "worlds" / "cases.db")
        found = world.eval("return {verb_code(#0, 1), verb_code(#0, 1, 0, 0), verb_code(#0, 1, 1)};")
        return found, world.server.db.objects[world.eval("return #0;")].verbs[0].program._tree is not None

    (first, was_parsed), (second, is_parsed) = listings(), listings()
    assert first == second and first[0] != first[1] and was_parsed and not is_parsed


def test_an_error_in_a_cached_verb_is_still_pointed_out():
    def report():
        run = Cells()
        run("lamp = create($thing);\n%%verb lamp:rub\nreturn 1 + this.descripton;")
        return run.fails("lamp:rub()")

    first = report()
    assert "^^^^^^^^^^" in first and report() == first


@pytest.mark.parametrize(
    "damage", [lambda data: data[:-3], lambda data: b"", lambda data: data.replace(b"abc", b"abd")]
)
def test_a_damaged_file_is_not_used(folder, damage):
    call('return "abc";')
    for file in folder.iterdir():
        file.write_bytes(damage(file.read_bytes()))
    assert call('return "abc";') == ('"abc"', True)


def test_damaged_tables_of_the_parser_are_not_used(cache_folder):
    syntax = World().server.dialect.syntax
    lark_parser.__wrapped__(syntax)
    (file,) = (cache_folder / "tables").iterdir()
    file.write_bytes(file.read_bytes().replace(b"return", b"retorn"))
    assert [*map(type, lark_parser.__wrapped__(syntax).parse("return 1;"))] == [Return]


def test_another_release_of_the_engine_has_its_own_files(monkeypatch):
    call("return 1;")
    monkeypatch.setattr(cache, "_ENGINE", b"another")
    assert call("return 1;") == ("1", True)


@pytest.mark.skipif(not hasattr(os, "getuid"), reason="needs Unix permissions")
def test_a_folder_that_others_can_write_is_not_used(folder):
    call("return 1;")
    folder.chmod(0o777)
    cache._folder.cache_clear()
    assert call("return 1;") == ("1", True)


def test_the_oldest_files_go_when_the_folder_is_full(folder, monkeypatch):
    monkeypatch.setattr(cache, "_MOST_BYTES", 25_000)
    for number in range(5):
        cache.remember("verbs", str(number), bytes(10_000))
        os.utime(Path(folder, cache._name(str(number))), (number, number))
    assert [cache.recall("verbs", str(number)) is not None for number in range(5)] == [False] * 3 + [True] * 2
