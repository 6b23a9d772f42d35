"""COOL, as the rest of the engine is given it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from moo_engine.languages.cool.cores import CoolCore
from moo_engine.languages.cool.dialect import DIALECT
from moo_engine.languages.cool.flat_file import FLAT_FILE
from moo_engine.languages.cool.launcher import CoolLauncher
from moo_engine.languages.cool.server import CoolServer
from moo_engine.languages.cool.simulation import CoolSimulation
from moo_engine.world.language import Language

if TYPE_CHECKING:
    from moo_engine.shell.workbench import Workbench


def _workbench() -> Workbench:
    from moo_engine.languages.cool.workbench.workbench import WORKBENCH

    return WORKBENCH


LANGUAGE = Language(DIALECT, CoolServer, CoolSimulation, CoolCore, (FLAT_FILE,), _workbench, CoolLauncher())
