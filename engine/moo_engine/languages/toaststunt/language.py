"""ToastStunt, as the rest of the engine is given it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from moo_engine.formats.catalogue import FOR_MOO
from moo_engine.languages.lambdamoo.cores import core_of
from moo_engine.languages.toaststunt.dialect import DIALECT
from moo_engine.languages.toaststunt.dump.codec import TEXT_DUMP
from moo_engine.languages.toaststunt.server.server import ToastServer
from moo_engine.world.language import Language
from moo_engine.world.simulation import Simulation

if TYPE_CHECKING:
    from moo_engine.shell.workbench import Workbench


def _workbench() -> Workbench:
    from moo_engine.languages.lambdamoo.workbench import moo_workbench

    return moo_workbench("lambdamoo")


LANGUAGE = Language(DIALECT, ToastServer, Simulation, core_of, (TEXT_DUMP, *FOR_MOO), _workbench)
