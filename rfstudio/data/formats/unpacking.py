"""Opens binary files in a child process, under a cap on memory and time.

Their readers are native code, which a damaged file can crash or send allocating without end. The child
imports as little as it can, so that a workbook opens at once.
"""

import contextlib
import importlib.util
import pickle
import re
import sys
from pathlib import Path
from typing import Any, BinaryIO

from rfstudio import words
from rfstudio.data import limits
from rfstudio.data.limits import Unreadable
from rfstudio.processes import ChildFailed, run_child
from rfstudio.progress import Progress

LOCKED = "it is protected by a password. Save a copy without one"

_COVER_NOTE = re.compile(r"read ?me|notes?|about|info\w*|cover|contents|meta ?data|legend|codebook", re.I)
_LEAST_ROWS_OF_A_TABLE = 5


def unpack(kind: str, path: Path, sheet: str | None, progress: Progress) -> Any:
    arguments = ["unpack", kind, str(path.absolute()), sheet or ""]
    try:
        result = pickle.loads(run_child(arguments, progress, limits.seconds_allowed(path.stat().st_size)))
    except ChildFailed as error:
        raise Unreadable(str(error)) from error
    if isinstance(result, Unreadable):
        raise result
    return result


def unpack_here(kind: str, path: Path, sheet: str, output: BinaryIO) -> None:
    """The child's side."""
    _cap_memory(limits.memory_allowed(path.stat().st_size))
    result: object
    try:
        if kind == "workbook":
            result = _workbook(path, sheet)
        else:
            result = _parquet(path) if kind == "parquet" else _statistics(kind, path)
    except Unreadable as refusal:
        result = refusal
    except MemoryError:
        result = Unreadable("it needs far more memory than its size suggests")
    except Exception as error:  # each library has its own, and any of them means the same here
        result = Unreadable(_cause(error))
    pickle.dump(result, output, pickle.HIGHEST_PROTOCOL)


def _cause(error: Exception) -> str:
    if type(error).__name__ == "PasswordError":
        return LOCKED
    if "Cell limit exceeded" in str(error):
        return "a sheet spans more than 100,000,000 cells. Is there a stray cell far from the table?"
    return f"it is damaged, cut off or not a table ({words.shorten(str(error), 120)})"


def _cap_memory(size: int) -> None:
    if sys.platform != "win32":
        import resource

        with contextlib.suppress(ValueError, OSError):  # macOS may refuse, and a lower cap may be in force
            resource.setrlimit(resource.RLIMIT_DATA, (size, size))
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def _workbook(path: Path, wanted: str) -> tuple[list[str], str, list[list[Any]], int]:
    """The sheets' names, the one that was read, its rows, and the number of empty rows above them."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        with path.open("rb") as file:  # by content, since the name's ending may be wrong
            book = CalamineWorkbook.from_filelike(file)
    except CalamineError:
        if "EncryptedPackage".encode("utf-16-le") in path.read_bytes():
            raise Unreadable(LOCKED) from None
        book = CalamineWorkbook.from_path(path)  # going by the name, it says what is wrong
    tables = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    visible = [sheet.name for sheet in tables if sheet.visible == SheetVisibleEnum.Visible]
    names = visible + [sheet.name for sheet in tables if sheet.name not in visible]
    candidates = visible or names
    if wanted:
        candidates = (
            [wanted]
            if wanted in names
            else [name for name in names if name.strip().casefold() == wanted.strip().casefold()]
        )
        if not candidates:
            raise Unreadable(f"it has no sheet called {words.quoted(wanted)}, only {words.names(names, 12)}")

    sheet = None
    for name in candidates:  # the first that is more than a cover note, or else the largest
        other = book.get_sheet_by_name(name)
        is_table = (
            not _COVER_NOTE.fullmatch(name.strip())
            and other.width > 1
            and other.height >= _LEAST_ROWS_OF_A_TABLE
        )
        if sheet is None or is_table or other.width * other.height > sheet.width * sheet.height:
            sheet = other
        if is_table:
            break
    if sheet is None or sheet.start is None:
        raise Unreadable(f"its sheet {words.quoted(wanted)} is empty" if wanted else "it is empty")
    limits.check_shape(sheet.height, sheet.width)
    rows, (top, left) = sheet.to_python(), sheet.start
    # A cell that is merged downwards belongs to each of its rows.
    for (first, column), (last, _) in sheet.merged_cell_ranges or ():
        if first >= top and 0 <= column - left < sheet.width:
            for row in rows[first - top + 1 : last - top + 1]:
                row[column - left] = rows[first - top][column - left]
    return names, sheet.name, rows, top


def _statistics(kind: str, path: Path) -> tuple[Any, dict[str, dict[Any, str]]]:
    """A DataFrame, and the value labels of its columns."""
    import pyreadstat

    read = getattr(pyreadstat, f"read_{kind}")
    _, about = read(path, metadataonly=True)
    limits.check_shape(about.number_rows or 0, about.number_columns or 0)
    frame, about = read(path)
    labels = about.variable_value_labels
    if kind == "sas7bdat":  # SAS keeps its labels in a catalogue beside the table
        catalogues = (path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat"))
        if catalogue := next(filter(Path.exists, catalogues), None):
            formats = pyreadstat.read_sas7bcat(catalogue)[1].value_labels
            labels = {
                name: formats[format_]
                for name, format_ in about.variable_to_label.items()
                if format_ in formats
            }
    return frame, labels


def _parquet(path: Path) -> tuple[Any, dict[str, dict[Any, str]]]:
    if importlib.util.find_spec("pyarrow") is None:
        why = (
            "this download does not read Parquet"
            if getattr(sys, "frozen", False)
            else "the extra “parquet” is not installed"
        )
        raise Unreadable(f"{why}. Save the table as CSV instead")
    from pyarrow import parquet

    file = parquet.ParquetFile(path)
    limits.check_shape(file.metadata.num_rows, file.metadata.num_columns)
    frame = file.read(use_threads=False).to_pandas(use_threads=False)
    return frame.reset_index(drop=not any(frame.index.names)), {}
