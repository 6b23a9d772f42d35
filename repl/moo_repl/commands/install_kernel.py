"""Register the kernel `moo`, and its highlighting, with a Jupyter that is installed in another environment."""

from __future__ import annotations

import argparse
import json
import shutil
import sys
from pathlib import Path

from moo_kernel.shipped import KERNELSPEC, LAB_EXTENSION, folder_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    place = parser.add_mutually_exclusive_group()
    place.add_argument("--user", action="store_true", help="for every Jupyter that this user runs (the default)")
    place.add_argument("--prefix", help="for the Jupyter installed under this folder, such as /usr/local")
    place.add_argument(
        "--sys-prefix", action="store_const", dest="prefix", const=sys.prefix, help="for this environment's Jupyter"
    )


def run(options: argparse.Namespace) -> None:
    from jupyter_core.paths import jupyter_data_dir

    data = Path(options.prefix, "share", "jupyter").expanduser() if options.prefix else Path(jupyter_data_dir())
    kernel, extension = install(data.resolve())
    print(f"Installed the kernel in {kernel}\nand its highlighting in {extension}. Reload JupyterLab if it is open.")


def install(data: Path) -> tuple[Path, Path]:
    """Put the kernelspec, tied to this interpreter, and the extension in one of Jupyter's data folders."""
    kernel, extension = data / "kernels" / "moo", data / "labextensions" / "moolab"
    for source, target in (folder_of(KERNELSPEC), kernel), (folder_of(LAB_EXTENSION), extension):
        if source != target.resolve():
            shutil.copytree(source, target, dirs_exist_ok=True)
    spec = json.loads((path := kernel / "kernel.json").read_text())
    spec["argv"][0] = sys.executable
    path.unlink()  # An installer may have linked it to a cache that other environments share.
    path.write_text(json.dumps(spec, indent=2) + "\n")
    return kernel, extension
