"""The magics that every world has. A new one goes in the module for its subject."""

from moo_engine.shell.magic import magics_in
from moo_engine.shell.magics import (
    building,
    checking,
    editing,
    exercises,
    looking,
    players,
    practice,
    serving,
    shipping,
    time,
    understanding,
    worlds,
)
from moo_engine.world.language import LANGUAGES

_OF_LANGUAGES = {name: magic for each in LANGUAGES.values() for name, magic in each.magics().items()}
MAGICS = _OF_LANGUAGES | magics_in(
    building, checking, editing, exercises, looking, players, practice, serving, shipping, time, understanding, worlds
)
