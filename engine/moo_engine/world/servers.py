"""The server for each dialect. Each is imported only when a world needs it."""

from __future__ import annotations

from importlib import import_module
from typing import Any

from moo_engine.world.cores import Core, core_of
from moo_engine.world.image import Image
from moo_engine.world.server import Server
from moo_engine.world.simulation import Simulation

_CLASSES = {
    "lambdamoo": ("moo_engine.world.server", "Server"),
    "toaststunt": ("moo_engine.world.toaststunt.server", "ToastServer"),
    "cool": ("moo_engine.cool.server", "CoolServer"),
}
# For a language other than MOO.
_CORES = {"cool": ("moo_engine.cool.cores", "CoolCore")}
_SIMULATIONS = {"cool": ("moo_engine.cool.simulation", "CoolSimulation")}


def _load(module: str, name: str) -> Any:
    return getattr(import_module(module), name)


def server_for(image: Image, *, simulated: bool = True) -> Server:
    server: Server = _load(*_CLASSES[image.dialect.name])(image, simulated=simulated)
    if image.stopped_at is not None:  # A simulated clock stands still while its world is closed.
        server.shift_times(server.now() - image.stopped_at)
    return server


def simulation_for(server: Server) -> Simulation:
    own = _SIMULATIONS.get(server.dialect.name)
    return _load(*own)(server) if own else Simulation(server)


def core_for(simulation: Simulation) -> Core:
    own = _CORES.get(simulation.server.dialect.name)
    return _load(*own)(simulation) if own else core_of(simulation)
