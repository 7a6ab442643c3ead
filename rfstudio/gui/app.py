"""Starts the application."""

import sys
from pathlib import Path

from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from rfstudio import __version__
from rfstudio.examples import resource
from rfstudio.gui.collector import collect_on_this_thread
from rfstudio.gui.preferences import Preferences
from rfstudio.gui.window import MainWindow


def run_window(path: Path | None) -> int:
    app = create_application()
    window = MainWindow(Preferences())
    window.show()
    if path:
        window.open_file(path)
    return app.exec()


def create_application() -> QApplication:
    # Workers and the window take turns with the GIL; at the default 5 ms each would keep the other waiting.
    sys.setswitchinterval(0.0005)
    app = QApplication(sys.argv[:1])
    app.setApplicationName("RF Studio")
    app.setApplicationVersion(__version__)
    app.setDesktopFileName("rfstudio")
    app.setWindowIcon(QIcon(str(resource("icons", "rfstudio.svg"))))
    app.setStyle("Fusion")
    collect_on_this_thread(app)
    return app
