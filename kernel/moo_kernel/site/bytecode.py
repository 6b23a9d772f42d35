"""Compiles the browser's Python when the site is built. Otherwise that is most of what a first visit waits for."""

from __future__ import annotations

import pickle
import subprocess
import sys
from functools import cache
from hashlib import sha256
from importlib.util import MAGIC_NUMBER
from shutil import which

from moo_engine.platform.cache import recall, remember
from moo_kernel.site.errors import SiteError
from moo_kernel.site.pyodide import MAGIC, PYTHON

ADVICE = (
    f"A first visit would start sooner if the site were built with Python {PYTHON} at hand, to compile it. "
    f"`uv python install {PYTHON}` gets that; then build again."
)
# The header says that there is no source to compare with.
_COMPILE = """
import importlib.util, marshal, pickle, sys
header = importlib.util.MAGIC_NUMBER + (1).to_bytes(4, "little") + bytes(8)
sources = pickle.load(sys.stdin.buffer)
compiled = {name + "c": header + marshal.dumps(compile(text, name, "exec")) for name, text in sources.items()}
pickle.dump(compiled, sys.stdout.buffer, 4)
"""


@cache
def compiler() -> tuple[str, ...]:
    """The command for a Python whose bytecode is Pyodide's. Empty if there is none."""
    if MAGIC_NUMBER == MAGIC:
        return (sys.executable,)
    for name, *options in (f"python{PYTHON}",), ("py", f"-{PYTHON}"):
        if found := which(name):
            asking = [found, *options, "-I", "-c", "import importlib.util as u; print(u.MAGIC_NUMBER.hex())"]
            if subprocess.run(asking, stdin=subprocess.DEVNULL, capture_output=True).stdout.split() == [
                MAGIC.hex().encode()
            ]:
                return found, *options
    return ()


def compiled(files: dict[str, bytes], *, keep_docstrings: bool = True) -> dict[str, bytes]:
    """With each module's bytecode in place of its source, if there is a compiler. Raises SiteError."""
    if not compiler():
        return files
    sources = pickle.dumps({name: content for name, content in files.items() if name.endswith(".py")}, 4)
    # Columns for Python's own tracebacks would be a fifth of the download.
    options = ["-I", "-X", "no_debug_ranges", *([] if keep_docstrings else ["-OO"])]
    key = f"{options} {sha256(sources).hexdigest()}"
    if not (result := recall("site", key)):
        done = subprocess.run([*compiler(), *options, "-c", _COMPILE], input=sources, capture_output=True)
        if done.returncode:
            raise SiteError(f"{compiler()[0]} could not compile the site:\n{done.stderr.decode(errors='replace')}")
        remember("site", key, result := done.stdout)
    modules: dict[str, bytes] = pickle.loads(result)
    return {name: content for name, content in files.items() if not name.endswith(".py")} | modules
