"""Progress and notices on standard error."""

import contextlib
import sys
import threading
from collections.abc import Iterable, Iterator

from rfstudio import words
from rfstudio.data.notices import Change, Notice
from rfstudio.present.notices import condense
from rfstudio.progress import Progress

_ADVICE = {
    Change.USE_COLUMNS: "To use a column anyway: --use COLUMN",
    Change.IGNORE_COLUMNS: "To leave a column out: --ignore COLUMN",
    Change.SET_TASK: "For the other reading: --task {}",
}


def print_notices(notices: Iterable[Notice]) -> None:
    for notice in condense(notices):
        offer = notice.offer
        advice = (
            f" ({_ADVICE[offer.change].format(offer.value)})" if offer and offer.change in _ADVICE else ""
        )
        print(f"{'Warning' if notice.is_warning else 'Note'}: {notice.text}{advice}", file=sys.stderr)


@contextlib.contextmanager
def shown_progress() -> Iterator[Progress]:
    """A Progress that a terminal shows on one line. A pipe or a file gets nothing."""
    progress, finished = Progress(), threading.Event()

    def show() -> None:
        width = 0
        while sys.stderr.isatty() and not finished.wait(0.2):
            status = progress.status
            left = f", about {words.duration(status.seconds_left)} left" if status.seconds_left else ""
            width = max(width, len(status.text + left))
            print(f"\r{status.text + left:{width}}", end="", file=sys.stderr, flush=True)
        if width:
            print(f"\r{'':{width}}\r", end="", file=sys.stderr, flush=True)

    watcher = threading.Thread(target=show)
    watcher.start()
    try:
        yield progress
    finally:
        finished.set()
        watcher.join()
