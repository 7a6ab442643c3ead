"""Lets a worker have its drawing done on the window's thread.

Widgets exist only there. Text documents must too: they connect signals while they hold the GIL, and the window's
thread may be waiting for the GIL while it holds Qt's lock on connections.
"""

from concurrent.futures import Future, wait
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from rfstudio.progress import Progress
from rfstudio.render.slices import Sliced

T = TypeVar("T")

_SECONDS_BETWEEN_CHECKS = 0.05


class WindowThread(QObject):
    _slice_wanted = Signal(object, object, object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._slice_wanted.connect(self._run_slice, Qt.ConnectionType.QueuedConnection)

    def run(self, work: Sliced[T], progress: Progress) -> T:
        """Waits, on a worker's thread, until the window's thread has done all the work."""
        result: Future[T] = Future()
        self._slice_wanted.emit(work, progress, result)
        while not wait([result], _SECONDS_BETWEEN_CHECKS).done:
            progress.check()  # a window that is closing draws no more, and waits for this thread
        return result.result()

    def _run_slice(self, work: Sliced[Any], progress: Progress, result: Future[Any]) -> None:
        try:
            progress.check()
            progress.report(next(work))
        except StopIteration as end:
            result.set_result(end.value)
        except Exception as error:
            work.close()
            result.set_exception(error)
        else:  # a queued signal could run ahead of waiting timers, so that two slices made one stall
            QTimer.singleShot(1, self, partial(self._run_slice, work, progress, result))
