import ctypes
import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from rfstudio import system
from rfstudio.__main__ import main

pytestmark = pytest.mark.skipif(
    sys.platform != "linux", reason="only Linux can lack a screen or these libraries"
)


@pytest.fixture(autouse=True)
def messages(monkeypatch):
    """What would have been handed to the desktop's message tool."""
    shown = []
    monkeypatch.setattr(system, "shutil", SimpleNamespace(which=lambda name: name == "kdialog"))
    monkeypatch.setattr(
        system, "subprocess", SimpleNamespace(Popen=lambda command, **_: shown.append(command), DEVNULL=None)
    )
    return shown


def absent(library):
    return f"{library}: cannot open shared object file: No such file or directory"


def test_the_named_packages_are_those_that_the_set_up_installs():
    packages = (Path(__file__).parents[1] / "packaging" / "debian-libraries.txt").read_text().split()
    for library in (
        "libEGL.so.1",
        "libglib-2.0.so.0",
        "libdbus-1.so.3",
        "libxkbcommon-x11.so.0",
        "libX11-xcb.so.1",
    ):
        sentence = system.explain_missing_library(OSError(absent(library)))
        assert library in sentence
        assert sentence.split()[-1] in packages


def test_the_library_that_is_really_missing_is_named(monkeypatch):
    def load(_):
        raise OSError(absent("libxcb-icccm.so.4"))

    monkeypatch.setattr(ctypes, "CDLL", load)
    monkeypatch.setenv("DISPLAY", ":0")
    monkeypatch.delenv("QT_QPA_PLATFORM")
    assert system.explain_no_platform(Path(), "xcb-cursor0 is needed").endswith("apt install libxcb-icccm4")


def test_qt_failing_to_load_is_a_sentence(monkeypatch, capsys, messages):
    class Unloadable:
        def __getattr__(self, _):
            raise ImportError(absent("libEGL.so.1"))

    monkeypatch.setitem(sys.modules, "rfstudio.gui.app", Unloadable())
    assert main([]) == 2
    assert capsys.readouterr().err.endswith("apt install libegl1\n")
    assert [(command[0], command[-1].split()[-1]) for command in messages] == [("kdialog", "libegl1")]


@pytest.mark.parametrize(
    ("screen", "cause"), [({}, "no screen"), ({"DISPLAY": "broken"}, "“broken” does not answer")]
)
def test_without_a_screen_there_is_one_sentence_and_no_abort(screen, cause):
    unset = ("DISPLAY", "WAYLAND_DISPLAY", "XDG_SESSION_TYPE", "QT_QPA_PLATFORM")
    environment = {name: value for name, value in os.environ.items() if name not in unset} | screen
    done = subprocess.run([sys.executable, "-m", "rfstudio"], env=environment, capture_output=True, text=True)
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1)
    assert cause in done.stderr
