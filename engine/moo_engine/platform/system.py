"""Where Windows, macOS, Linux and a browser differ: permissions, locks, command lines and the names of time zones."""

from __future__ import annotations

import errno
import os
import re
import shlex
import sys
import time
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path, PurePath
from shutil import which

IS_WINDOWS = sys.platform == "win32"
IS_BROWSER = sys.platform == "emscripten"
NO_PORTS = "a page in a browser cannot use network ports. Install moolab on your computer for that"

_OWNER_ONLY = ["/inheritance:r", "/grant:r", "*S-1-3-4:F", "*S-1-5-18:F"]  # The file's owner, and the system.
# By hours east of Greenwich in winter: the zone's name then, and in summer.
_ZONES = {
    -10: "HST HDT", -9: "AKST AKDT", -8: "PST PDT", -7: "MST MDT", -6: "CST CDT", -5: "EST EDT", -4: "AST ADT",
    -3.5: "NST NDT", 0: "GMT BST", 1: "CET CEST", 2: "EET EEST", 9: "JST JDT", 10: "AEST AEDT", 12: "NZST NZDT",
}  # fmt: skip
_has_locks: dict[int, bool] = {}  # By device.


def make_private(path: Path) -> bool:
    """Let only its owner read a file. False if its drive cannot do that, as a memory stick's often cannot."""
    try:
        if not IS_WINDOWS:
            path.chmod(0o600)
            return not path.stat().st_mode & 0o077
        import subprocess  # Imported late: it is slow to import, and only Windows needs it.

        # By its full name, since Windows looks in the current folder first.
        icacls = os.path.join(os.environ.get("SYSTEMROOT", r"C:\Windows"), "System32", "icacls.exe")
        return not subprocess.run([icacls, path.absolute(), *_OWNER_ONLY], capture_output=True).returncode
    except OSError:
        return False


def _probe_in(folder: Path) -> Path:
    return folder / f".moolab-{os.getpid()}-{os.urandom(6).hex()}.tmp"


def can_write(path: Path) -> bool:
    """Whether a file can be changed, or a folder added to. Windows says yes of every folder, so there it is tried."""
    if not (IS_WINDOWS and path.is_dir()):
        return os.access(path, os.W_OK)
    try:
        (probe := _probe_in(path)).touch()
        probe.unlink()
    except OSError:
        return False
    return True


def has_locks(folder: Path) -> bool:
    """Whether files there can be locked. On some network drives they cannot."""
    if IS_WINDOWS or IS_BROWSER:
        return True
    import fcntl

    with suppress(OSError):  # Nothing can be learnt of a folder that cannot be written.
        if (device := folder.stat().st_dev) not in _has_locks:
            with (probe := _probe_in(folder)).open("xb") as file:
                try:
                    fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    _has_locks[device] = True
                except OSError as error:
                    _has_locks[device] = error.errno not in (errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP)
            probe.unlink()
        return _has_locks[device]
    return True


def file_uri(path: PurePath) -> str:
    r"""With no authority, which SQLite refuses: `\\server\share\x` is `file:////server/share/x`."""
    uri = path.as_uri()
    return uri if uri.startswith("file:///") else uri.replace("file://", "file:////", 1)


def quoted(word: str | os.PathLike[str]) -> str:
    """As one word of a command that the user can paste into their shell."""
    word = os.fspath(word)
    if not IS_WINDOWS:
        return shlex.quote(word)
    return word if re.fullmatch(r"[\w.:/\\=+-]+", word) else '"{}"'.format(word.replace('"', '""'))


def command_words(command: str) -> list[str]:
    """Split a command such as $EDITOR. On Windows a backslash is no escape, and a bare path may hold spaces."""
    if not IS_WINDOWS:
        return shlex.split(command)
    words = [command] if os.path.isfile(command) else re.findall(r'(?:"[^"]*"|[^\s"])+', command)
    words = [word.replace('"', "") for word in words]
    return [which(word) or word for word in words[:1]] + words[1:]  # `code` is code.cmd, which only a search finds.


def zone_name(moment: time.struct_time) -> str:
    """As Unix gives it, such as PDT. Windows says "Pacific Daylight Time", in the user's language."""
    if not (IS_WINDOWS or IS_BROWSER):
        return moment.tm_zone
    offset, is_summer = moment.tm_gmtoff, moment.tm_isdst > 0
    if names := _ZONES.get(offset / 3600 - is_summer):
        return "UTC" if offset == 0 and not time.daylight else names.split()[is_summer]
    hours, minutes = divmod(abs(offset) // 60, 60)
    return f"{'-' if offset < 0 else '+'}{hours:02}{minutes or ''}"


def how_to_install(extra: str, *packages: str) -> str:
    """A sentence that says how to add one of moolab's extras, with the tool that installed moolab."""
    if IS_BROWSER:
        return "A browser cannot have that. Install moolab on your computer."
    if Path(sys.prefix, "uv-receipt.toml").exists():
        return f"""In moolab's folder, run: uv tool install --reinstall ".[{extra}]\""""
    python, wanted = quoted(sys.executable), " ".join(map(quoted, packages))
    command = f"{python} -m pip install" if find_spec("pip") else f"uv pip install --python {python}"
    return f"Add it with `{command} {wanted}` (it is moolab's extra, [{extra}])."
