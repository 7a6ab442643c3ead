"""Opens a CSV, TSV or xlsx file as a Table."""

import csv
import gzip
import io
from pathlib import Path

import charset_normalizer
import pandas as pd
from python_calamine import CalamineError

from rfstudio import words
from rfstudio.data.table import Table
from rfstudio.errors import InputError

_GAPS = ["", "NA", "NaN", "?"]


def open_table(path: Path) -> Table:
    name = words.quoted(path.name)
    try:
        frame = _read(path)
    except OSError as error:
        raise InputError(f"{name} cannot be read: {error.strerror or error}.") from error
    except pd.errors.EmptyDataError as error:
        raise InputError(f"{name} is empty.") from error
    except (ValueError, EOFError, csv.Error, CalamineError) as error:
        raise InputError(f"{name} is not a table that can be read: {error}") from error
    if frame.empty:
        raise InputError(f"{name} has no rows of data.")
    frame.columns = frame.columns.map(str)
    for column, series in frame.items():
        if series.dtype.kind == "O" and series.nunique() <= max(20, series.count() // 2):
            frame[column] = series.astype("str").astype("category")
    return Table(path.name, frame)


def _read(path: Path) -> pd.DataFrame:
    if path.suffix.lower() == ".xlsx":
        return pd.read_excel(path, engine="calamine", keep_default_na=False, na_values=_GAPS)
    data = gzip.decompress(path.read_bytes()) if path.suffix.lower() == ".gz" else path.read_bytes()
    match = charset_normalizer.from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if match is None:
        raise ValueError("it is not text.")
    text = str(match)
    separator = max(",\t;", key=text.partition("\n")[0].count)
    return pd.read_csv(io.StringIO(text), sep=separator, keep_default_na=False, na_values=_GAPS)
