"""Progress and notices on standard error."""

import contextlib
import sys
import threading
from collections.abc import Iterable, Iterator

from rfstudio import words
from rfstudio.data.notices import Change, Notice, Offer
from rfstudio.present.notices import condense
from rfstudio.progress import Progress
from rfstudio.report.command import for_shell


def print_notices(notices: Iterable[Notice]) -> None:
    for notice in condense(notices):
        advice = "".join(f" [{offer.label}: {_as_flags(offer)}]" for offer in notice.offers[:1])
        start = "\r" * sys.stderr.isatty()  # over the line of progress
        print(f"{start}{'Warning' if notice.is_warning else 'Note'}: {notice.text}{advice}", file=sys.stderr)


def _as_flags(offer: Offer) -> str:
    column = for_shell(offer.columns[0]) if len(offer.columns) == 1 else "COLUMN"
    if offer.change is Change.READ_FILE:
        option, value = offer.value
        flag = "--" + option.replace("_", "-")
        return (
            flag if value is True else f"{flag}={for_shell(str(value[-1] if option == 'missing' else value))}"
        )
    if offer.change is Change.ADD_STEP:
        return f"--{offer.value.key} {for_shell(offer.value.argument)}"
    if offer.change is Change.REMOVE_STEP:
        return f"omit --{offer.value.key}"
    return {
        Change.SET_WEIGHT: f"--weight {column}" if offer.columns else "omit --weight",
        Change.USE_COLUMNS: f"--use {column}",
        Change.IGNORE_COLUMNS: f"--ignore {column}",
        Change.READ_COLUMNS: f"--read {column}={offer.value}",
        Change.SET_TASK: f"--task {offer.value}",
        Change.SET_TREES: f"--trees {offer.value}",
        Change.SET_GROUP: f"--group {column}",
        Change.SET_TIME: f"--time {column}",
        Change.SET_EVENT: "--event " + for_shell(f"{''.join(offer.columns)}={offer.value}"),
        Change.DECLINE: f"--no-{offer.value}",
        Change.RESTORE: f"omit --no-{offer.value}",
        Change.DROP_THRESHOLD: "--threshold votes",
        Change.BALANCE: "--balance",
        Change.BRING_ROWS_BACK: "omit --leave-out",
    }[offer.change]


@contextlib.contextmanager
def shown_progress() -> Iterator[Progress]:
    """Yields a Progress that a terminal shows on one line. A pipe or a file gets nothing."""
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
