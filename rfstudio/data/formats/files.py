"""Tells what a file is from its content, since its name often lies, and hands it to the right reader."""

import gzip
import re
import zipfile
import zlib
from dataclasses import replace
from pathlib import Path

from rfstudio import words
from rfstudio.data import limits
from rfstudio.data.formats.arff import is_arff, read_arff
from rfstudio.data.formats.body import end_of_a_row
from rfstudio.data.formats.delimited import read_delimited
from rfstudio.data.formats.text import as_utf8, cleaned, western_notice
from rfstudio.data.formats.typed import grid_from_frame, grid_from_sheet
from rfstudio.data.formats.unpacking import LOCKED, unpack
from rfstudio.data.grid import Grid
from rfstudio.data.limits import Unreadable
from rfstudio.data.options import ImportOptions
from rfstudio.progress import Progress

_ZIP, _GZIP = b"PK\x03\x04", b"\x1f\x8b"
_BINARY_FORMATS = {
    _ZIP: "workbook",
    b"\xd0\xcf\x11\xe0": "workbook",
    b"$FL2": "sav",
    b"$FL3": "sav",
    b"<stata_dta>": "dta",
    bytes(12) + b"\xc2\xea\x81\x60": "sas7bdat",
    b"HEADER RECORD*******LIB": "xport",
    b"PAR1\x15": "parquet",
}
_OLD_STATA = re.compile(rb"[\x66-\x73][\x01\x02]\x01")
_NOT_TABLES = {
    b"%PDF-": "a PDF document",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
    b"GIF8": "a picture",
    b"SQLite format": "a database",
    b"{\\rtf": "a text document",
    b"7z\xbc\xaf": "an archive; unpack it first",
    b"\xfd7zXZ": "an archive; unpack it first",
    b"BZh91AY": "an archive; unpack it first",
}


def read_file(path: Path, options: ImportOptions, progress: Progress, most_bytes: int | None) -> Grid:
    if path.exists() and not path.is_file():
        raise Unreadable("it is a folder" if path.is_dir() else "it is not an ordinary file")
    size = path.stat().st_size
    limits.check_bytes(size)
    with path.open("rb") as file:
        start = file.read(32)
    if thing := next((thing for mark, thing in _NOT_TABLES.items() if start.startswith(mark)), None):
        raise Unreadable(f"it is not a table but {thing}")
    if start.startswith(_ZIP):
        _check_archive(path, size)
    kind = next((kind for mark, kind in _BINARY_FORMATS.items() if start.startswith(mark)), None)
    kind = "dta" if _OLD_STATA.match(start) else kind
    if kind == "workbook":
        sheets, sheet, rows, n_above = unpack(kind, path, options.sheet, progress)
        return grid_from_sheet(sheets, sheet, rows, n_above, options)
    if options.sheet is not None:
        raise Unreadable(f"it is not a workbook, so it has no sheet {words.quoted(options.sheet)}")
    if kind:
        return grid_from_frame(*unpack(kind, path, None, progress))

    data, encoding = as_utf8(
        _gunzip(path, size, progress) if start.startswith(_GZIP) else path.read_bytes(), options.encoding
    )
    notices = (western_notice(data),) if encoding == "cp1252" and not options.encoding else ()
    data = cleaned(data)
    end = end_of_a_row(data, 0, most_bytes) if most_bytes else len(data)
    grid = _read_text(data[:end], options, progress)
    return replace(
        grid,
        found=replace(grid.found, encoding=encoding),
        is_partial=end < len(data),
        notices=grid.notices + notices,
    )


def read_pasted(text: str, options: ImportOptions, progress: Progress) -> Grid:
    return _read_text(cleaned(text.encode(errors="replace")), options, progress)


def _read_text(data: bytes, options: ImportOptions, progress: Progress) -> Grid:
    return read_arff(data, progress) if is_arff(data) else read_delimited(data, options, progress)


def _gunzip(path: Path, size: int, progress: Progress) -> bytes:
    parts, n_bytes = [], 0
    try:
        with gzip.open(path) as file:
            while part := file.read(1 << 22):
                progress.check()
                parts.append(part)
                limits.check_unpacked(size, n_bytes := n_bytes + len(part))
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise Unreadable("it is damaged or cut off") from error
    return b"".join(parts)


def _check_archive(path: Path, size: int) -> None:
    try:
        with zipfile.ZipFile(path) as archive:
            members = archive.infolist()
            is_locked_ods = (
                "META-INF/manifest.xml" in archive.namelist()
                and b"encryption-data" in archive.open("META-INF/manifest.xml").read(1 << 16)
            )
    except (zipfile.BadZipFile, zlib.error, NotImplementedError, RuntimeError, ValueError, EOFError) as error:
        raise Unreadable("it is damaged or cut off") from error
    limits.check_unpacked(size, sum(member.file_size for member in members))
    if is_locked_ods or any(member.flag_bits & 1 for member in members):
        raise Unreadable(LOCKED)
    if not any(member.filename.startswith("xl/") or member.filename == "content.xml" for member in members):
        raise Unreadable(
            "it is an archive or a document, not a workbook. If it holds a table, unpack that first"
        )
