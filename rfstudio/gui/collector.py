"""Python's garbage collector runs on whichever thread allocates, but Qt objects must die on their own."""

import gc

from PySide6.QtCore import QObject, QTimer

_TICKS_PER_FULL_COLLECTION = 20


def collect_on_this_thread(owner: QObject) -> None:
    def collect() -> None:
        gc.collect(2 if gc.get_count()[2] >= _TICKS_PER_FULL_COLLECTION else 1)

    gc.disable()
    timer = QTimer(owner)
    timer.timeout.connect(collect)
    timer.start(500)
