"""`%rename` in a project, where the files are the truth: they are edited, and the world reads them again."""

from __future__ import annotations

from pathlib import Path

from moo_engine.analysis.editor.file_set import BaseWorld, FileSet
from moo_engine.analysis.editor.navigation import rename_member, use_places
from moo_engine.analysis.outline import outline_of_file
from moo_engine.analysis.remarks import edited
from moo_engine.analysis.renaming import Renaming
from moo_engine.db.objects import Verb
from moo_engine.formats.documents import SCRIPT, files_under
from moo_engine.formats.files import FormatError, read_text
from moo_engine.formats.rewriting import planned_rewrite, rewrite_all
from moo_engine.project.building import Project
from moo_engine.project.config import TESTS, shown
from moo_engine.project.watching import project_of, watcher_of
from moo_engine.shell.batch.test_files import DocumentRunner
from moo_engine.shell.batch.trial import is_testing
from moo_engine.shell.shell import Shell
from moo_engine.shell.workbench import open_session
from moo_engine.values.types import SYSTEM
from moo_engine.views.data import Notice, View
from moo_engine.views.errors import ShellError
from moo_engine.views.wording import counted


def rename_in_project(shell: Shell, plan: Renaming, verbs: list[Verb]) -> list[View]:
    """Nothing, unless the plan concerns a project's files. `verbs` are all that it changes."""
    db, target, key = shell.namespace.db, plan.target, plan.target.names.lower()
    if is_testing(shell) or isinstance(shell.supervisor, DocumentRunner):  # A test's world is thrown away.
        return []
    if (project := project_of(shell.session)) is None or (watcher := watcher_of(shell.session)) is None:
        return []
    labels, written = {number: label for label, number in project.numbers().items()}, dict(project.verbs())
    if target.definer is SYSTEM and not target.is_verb and f"${key}" in labels.values():
        raise ShellError(
            f"A project would make ${key} anew under another name, and lose its values.", "Rename it in an editor."
        )
    is_defined = any(each in written for each in plan.verbs) or (
        not target.is_verb and (source := project.source_of(target.definer)) is not None and f".{key}" in source.spans
    )
    if not is_defined:
        if any(each in written for each in verbs):
            raise ShellError("The project's files use this name but do not define it, so they would stop working.")
        return []
    project.update()  # So that a file which does not build stops this before any is written.
    files = _files(project)
    number = files.draft.resolve(labels[target.definer])
    edits, in_files = rename_member(files, target._replace(definer=number), plan.new)  # type: ignore[arg-type]
    assert in_files
    family = [] if target.is_verb else db.descendants(db.objects[target.definer])
    slots = {each.id: each.slots[key] for each in family if key in each.slots}
    documents = files.documents()
    rewrites = [
        planned_rewrite(Path(path), edited(documents[path][1].text, set(own)), project.sources.config.encoding)
        for path, own in edits.items()
    ]
    rewrite_all(rewrites)
    try:
        watcher.reload(shell.session)
    except FormatError as error:
        rewrite_all([each.reversed() for each in rewrites])
        project.sources.read()
        raise ShellError(f"Nothing was renamed, since the files would no longer build. {error}") from None
    shell.session.rewrites += tuple(rewrites)
    names = ", ".join([str(shown(Path(path))) for path in edits])
    for holder, slot in slots.items():  # The files give only first values.
        db.set_value(db.objects[holder], plan.new.lower(), slot.value)
        db.set_property_info(db.objects[holder], plan.new.lower(), slot.owner, slot.perms)
    left = [
        f"{shown(Path(path))}:{documents[path][1].text.count(chr(10), 0, start) + 1}"
        for path, start, _ in use_places(files, [use for use in in_files.left if use.code.document in files.scripts])
    ]
    notes = [Notice(f"Possible uses in tests, left as written: {', '.join(left)}.", "warning")] if left else []
    return [Notice(f"Edited {counted(len(edits), 'file')}: {names}."), *notes]


def _files(project: Project) -> FileSet:
    config = project.sources.config
    files = FileSet(
        BaseWorld(open_session(config.core, config.dialect, config.encoding, keeps=False).namespace), "world's"
    )
    for path, file in project.sources.files.items():
        files.put(str(path), outline_of_file(file.text))
    tests = files_under(config.folder / TESTS, lambda folder: False) if (config.folder / TESTS).is_dir() else ()
    files.scripts = {
        str(each): outline_of_file(read_text(each, config.encoding)) for each in tests if each.suffix == SCRIPT
    }
    return files
