"""The course and its gradebook, and what a class's pages need of them."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from moo_engine.net.web.options import Say, WebOptions
    from moo_engine.net.web.state import Class
    from moo_engine.world.server import Server


def prepare_class(server: Server, store: Path, options: WebOptions, say: Say) -> Class:
    from moo_kernel.teaching import class_setup  # Every shell is given this function, and few call it.

    return class_setup.prepare_class(server, store, options, say)
