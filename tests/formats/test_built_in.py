"""The cached copy of a built-in world is the tree, whatever has become of the copy or the tree."""

import shutil

import pytest

from moo_engine import formats
from moo_engine.formats.built_in import read_built_in
from moo_engine.formats.files import CORES
from moo_engine.values.errors import E_PERM
from moo_engine.values.types import SYSTEM


@pytest.fixture
def tree(tmp_path, cache_folder):
    return shutil.copytree(CORES / "starter", tmp_path / "starter")


def dump(image, path):
    formats.save(image, path, force=True)
    return path.read_bytes()


def unread():
    raise AssertionError("the tree was read again")


def test_the_copy_is_the_same_world(tree, tmp_path):
    first = read_built_in(tree, None, lambda: formats.load(tree))
    again = read_built_in(tree, None, unread)
    assert dump(again, tmp_path / "again.db") == dump(first, tmp_path / "first.db")
    assert again.db.objects[SYSTEM].verbs[0].program.syntax is first.dialect.syntax


def test_an_edited_tree_is_read_again(tree):
    read_built_in(tree, None, lambda: formats.load(tree))
    path = tree / "sysobj.moo"
    path.write_text(path.read_text().replace("endobject", "property added = E_PERM;\nendobject"))
    for read in lambda: formats.load(tree), unread:
        assert read_built_in(tree, None, read).db.value(SYSTEM, "added") is E_PERM


@pytest.mark.parametrize("damage", [lambda data: data[:20_000], lambda data: data.replace(b"c room", b"c doom")])
def test_a_damaged_copy_is_made_again(tree, tmp_path, cache_folder, damage):
    whole = dump(read_built_in(tree, None, lambda: formats.load(tree)), tmp_path / "first.db")
    (copy,) = (cache_folder / "worlds").iterdir()
    copy.write_bytes(damage(copy.read_bytes()))
    for read in lambda: formats.load(tree), unread:
        assert dump(read_built_in(tree, None, read), tmp_path / "again.db") == whole
