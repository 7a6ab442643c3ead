"""Says why the window cannot open on this computer, and what to do about it. Nothing here needs Qt."""

import ctypes
import os
import re
import sys
from pathlib import Path

_MISSING = re.compile(r"(lib[\w+.-]+?)\.so\.(\d+)\S*: cannot open shared object file")
_DEBIAN_PACKAGES = {
    "libgthread-2.0": "libglib2.0-0",
    "libglib-2.0": "libglib2.0-0",
    "libgobject-2.0": "libglib2.0-0",
}
_WITHOUT_A_SCREEN = "Start it from a desktop, or use “rfstudio analyze FILE”, which needs no screen."


def explain_missing_library(error: Exception) -> str | None:
    """None if the error is about something else."""
    if not (missing := _MISSING.search(str(error))):
        return None
    name, version = missing.groups()
    package = _DEBIAN_PACKAGES.get(name, name.lower() + ("-" if name[-1].isdigit() else "") + version)
    return (
        f"The window needs the system library {name}.so.{version}, which is not installed. "
        f"On Debian or Ubuntu, run: sudo apt install {package}"
    )


def explain_no_platform(plugins: Path, complaint: str) -> str:
    """Qt's own message blames the same library whatever is wrong."""
    display = os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    if sys.platform != "linux" or os.environ.get("QT_QPA_PLATFORM", "xcb") not in ("xcb", "wayland"):
        return f"The window cannot start: {complaint}"
    if not display:
        return f"There is no screen to open the window on (DISPLAY is not set). {_WITHOUT_A_SCREEN}"
    try:
        ctypes.CDLL(str(plugins / "platforms" / "libqxcb.so"))
    except OSError as error:
        return explain_missing_library(error) or f"The window cannot start: {error}"
    return f"The screen “{display}” does not answer, so the window cannot open. {_WITHOUT_A_SCREEN}"
