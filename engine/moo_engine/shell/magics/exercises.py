"""The magic with which a test checks an exercise fairly."""

from __future__ import annotations

from moo_engine.shell.arguments import Word
from moo_engine.shell.batch.trial import is_testing
from moo_engine.shell.magic import magic
from moo_engine.shell.shell import Shell
from moo_engine.tools.testing.staging import clear_stage
from moo_engine.views.errors import ShellError


@magic("understanding")
def stage(shell: Shell, *names: Word) -> None:
    """In a test, put these players and things in an empty room, as if no one had played with them.

        %%test the lamp lights
        %stage alice bob lamp
        alice> light lamp

    Every waiting task is ended. The players are connected and carry nothing. Each thing is emptied and
    unlocked, and gets back the name and values that its `%%object` gave it. A room is emptied, and stays
    where it is. Code runs as the wizard again. The end of the test takes all this back.

    The players are plain programmers again, even if they were recycled. The objects that the world was
    opened with get back their verbs, and those that the named ones inherit from get back their values.
    A verb that was added to them or to the players stays, unless it overrides one, or has the name of a
    command of the named things. To keep your changes to such an object, name it too: `%stage alice $room`.
    While the world is being served, such changes all stay.
    """
    if not is_testing(shell):
        raise ShellError("%stage works only inside a %%test, which takes back what it does.", takes_back=True)
    with shell.conversation.muted():
        clear_stage(shell.session, names)
