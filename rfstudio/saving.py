"""Writes a file so that it is either complete or as it was before."""

import contextlib
import os
import shutil
import uuid
from collections.abc import Iterable, Iterator
from pathlib import Path

from rfstudio import words
from rfstudio.errors import InputError


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives a neighbouring file to write, which takes the place of `path` once it is safely on disk."""
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".rfstudio-{uuid.uuid4().hex[:8]}{target.suffix}")
    had_file = False
    try:
        had_file = target.is_file()
        if target.exists() and not had_file:
            raise OSError(0, "it is not a file")
        if had_file and not os.access(target, os.W_OK):
            raise OSError(0, "it is read-only")
        draft.touch(exist_ok=False)
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        if had_file:
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        cause = (
            "its folder does not exist"
            if isinstance(error, FileNotFoundError)
            else error.strerror or str(error)
        )
        kept = " The earlier file is unchanged." * had_file
        raise InputError(f"{words.quoted(path.name)} cannot be written: {cause}.{kept}") from error
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()


def check_destination(path: Path, endings: tuple[str, ...]) -> None:
    """For refusing before the work rather than after it."""
    if path.suffix.lower() not in endings:
        raise InputError(f"{words.quoted(path.name)} must end in {' or '.join(endings)}.")
    if not os.access(path.absolute().parent, os.W_OK) or not path.absolute().parent.is_dir():
        raise InputError(f"{words.quoted(path.name)} cannot be written: its folder is absent or read-only.")


def refuse_to_overwrite(paths: Iterable[Path], sources: Iterable[Path]) -> None:
    existing = list(filter(os.path.exists, paths))
    for source in filter(os.path.exists, sources):
        if any(path.samefile(source) for path in existing):
            raise InputError(
                f"That would overwrite {words.quoted(source.name)}, which is being read. Choose another place."
            )
