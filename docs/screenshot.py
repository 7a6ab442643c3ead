"""Makes the README's picture: python docs/screenshot.py"""

import tempfile
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QEventLoop, QSettings, QTimer

from rfstudio.examples import EXAMPLES
from rfstudio.gui.app import create_application
from rfstudio.gui.preferences import Preferences
from rfstudio.gui.window import MainWindow


def pause(milliseconds: int) -> None:
    """QTest.qWait would hold the GIL, and starve the workers."""
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()


def wait_until(condition: Callable[[], object]) -> None:
    while not condition():
        pause(20)
    pause(200)


def main() -> None:
    _application = create_application()
    with tempfile.TemporaryDirectory() as folder:
        window = MainWindow(Preferences(QSettings(f"{folder}/preferences.ini", QSettings.Format.IniFormat)))
        window.resize(1280, 800)
        window.show()
        window.open_file(EXAMPLES[1].path)
        wait_until(lambda: window.state and window.state.is_complete)
        for tried in ("all", "sqrt"):
            window.state.change_settings(features_per_node=tried)
            wait_until(lambda: window.state.is_complete)
        window.grab().save(str(Path(__file__).with_name("overview.png")))
        window.close_anyway()


if __name__ == "__main__":
    main()
