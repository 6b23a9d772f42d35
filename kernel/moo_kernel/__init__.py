"""The Jupyter kernel, and `%load_ext moo_kernel` for Python notebooks."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from IPython.core.interactiveshell import InteractiveShell


def load_ipython_extension(ipython: InteractiveShell) -> None:
    from moo_kernel.python_magic import register

    register(ipython)
