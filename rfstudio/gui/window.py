"""The main window: a welcome screen until a table is open, then the workspace.

It imports nothing but Qt, so that it can appear before the numerical libraries have loaded.
"""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QMimeData, QSize, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QFileDialog, QMainWindow, QStackedWidget, QWidget

from rfstudio.errors import OUT_OF_MEMORY, InputError
from rfstudio.examples import EXAMPLES
from rfstudio.gui.actions import Actions
from rfstudio.gui.panels.status import StatusBar
from rfstudio.gui.panels.welcome import Welcome
from rfstudio.gui.preferences import Preferences
from rfstudio.gui.startup import Startup
from rfstudio.gui.widgets.banner import Banner
from rfstudio.gui.widgets.basics import column

if TYPE_CHECKING:
    from rfstudio.gui.state import AppState
    from rfstudio.gui.workspace import Workspace

_FILE_FILTER = "Tables (*.csv *.tsv *.txt *.gz *.xlsx);;All files (*)"


class MainWindow(QMainWindow):
    def __init__(self, preferences: Preferences) -> None:
        super().__init__()
        self.state: AppState | None = None
        self.workspace: Workspace | None = None
        self._preferences = preferences
        self._waiting_file: Path | None = None

        self.commands = Actions(self, preferences)
        self.commands.open.triggered.connect(self.ask_for_file)
        self.commands.file_chosen.connect(self.open_file)
        self.banner, self.status = Banner(), StatusBar(self.commands.stop)
        self.welcome = Welcome(self.commands.open, preferences.recent_files)
        self.welcome.file_chosen.connect(self.open_file)
        self._screens = QStackedWidget()
        self._screens.addWidget(self.welcome)
        central = QWidget()
        central.setLayout(column(self.banner, (self._screens, 1), spacing=0))
        self.setCentralWidget(central)
        self.setStatusBar(self.status)
        self.setWindowTitle("RF Studio")
        self.setAcceptDrops(True)
        if not self.restoreGeometry(preferences.geometry):
            self.resize(self.screen().availableSize().boundedTo(QSize(1400, 880)))

        self.startup = Startup(self)
        self.startup.libraries_loaded.connect(self._build_workspace)
        self.startup.lane.failed.connect(self._report)
        self.status.watch(self.startup.lane)
        QTimer.singleShot(0, self, self.startup.begin)

    def ask_for_file(self) -> None:
        recent = self._preferences.recent_files
        folder = recent[0].parent if recent else Path.home()
        name, _ = QFileDialog.getOpenFileName(self, "Open a table", str(folder), _FILE_FILTER)
        if name:
            self.open_file(Path(name))

    def open_file(self, path: Path) -> None:
        self.banner.hide()
        if self.state:
            self.state.open_file(path)
        else:
            self._waiting_file = path

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if _local_files(event.mimeData()):
            event.acceptProposedAction()
            self.welcome.set_armed(True)

    def dragLeaveEvent(self, event: QEvent) -> None:
        self.welcome.set_armed(False)

    def dropEvent(self, event: QDropEvent) -> None:
        self.welcome.set_armed(False)
        paths = _local_files(event.mimeData())
        if len(paths) == 1:
            self.open_file(paths[0])
        else:
            self.banner.say(f"Drop one table at a time, not {len(paths)}.")
        event.acceptProposedAction()

    def closeEvent(self, event: QCloseEvent) -> None:
        self._preferences.geometry = self.saveGeometry()
        self.hide()
        self.startup.lane.stop()
        if self.state:
            self.state.close()
        self.startup.lane.close()
        super().closeEvent(event)

    def _build_workspace(self) -> None:
        from rfstudio.gui.state import AppState
        from rfstudio.gui.workspace import Workspace

        self.state = state = AppState(self.startup.wait_for_kernels, self)
        self.workspace = Workspace(state, self.commands)
        self._screens.addWidget(self.workspace)
        state.opened.connect(self._show_workspace)
        state.failed.connect(self._report)
        self.status.watch(state.reading)
        self.status.watch(state.training)
        if self._waiting_file:
            state.open_file(self._waiting_file)

    def _show_workspace(self, path: Path) -> None:
        assert self.workspace
        self._screens.setCurrentWidget(self.workspace)
        self.setWindowTitle(f"{path.name} – RF Studio".replace("[*]", "[*][*]"))
        if all(path != example.path for example in EXAMPLES):
            self._preferences.remember(path)

    def _report(self, error: Exception) -> None:
        if isinstance(error, InputError):
            self.banner.say(str(error))
        elif isinstance(error, MemoryError):
            self.banner.say(OUT_OF_MEMORY)
        else:
            self.banner.say(f"Something went wrong: {error!r}")
            raise error


def _local_files(dropped: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in dropped.urls() if url.isLocalFile()]
