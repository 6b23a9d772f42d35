"""The server for each dialect. Each is imported only when a world needs it."""

from __future__ import annotations

from importlib import import_module

from moo_engine.world.image import Image
from moo_engine.world.server import Server

_CLASSES = {
    "lambdamoo": ("moo_engine.world.server", "Server"),
    "toaststunt": ("moo_engine.world.toaststunt.server", "ToastServer"),
}


def server_for(image: Image, *, simulated: bool = True) -> Server:
    module, name = _CLASSES[image.dialect.name]
    server: Server = getattr(import_module(module), name)(image, simulated=simulated)
    return server
