"""Saves a DataFrame in each format that is not delimited text."""

import pandas as pd
import pyreadstat
import xlwt


def xls(frame, path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("data")
    for row, cells in enumerate([list(frame.columns), *frame.astype(object).to_numpy().tolist()]):
        for column, cell in enumerate(cells):
            if not pd.isna(cell):
                sheet.write(row, column, cell)
    book.save(path)


def arff(frame, path):
    kinds = {
        name: "numeric" if series.dtype.kind in "if" else f"{{{', '.join(series.dropna().unique())}}}"
        for name, series in frame.items()
    }
    attributes = "".join(f"@ATTRIBUTE '{name}' {kind}\n" for name, kind in kinds.items())
    path.write_text(
        f"% a comment\n@RELATION table\n{attributes}@DATA\n{frame.to_csv(index=False, header=False, na_rep='?')}"
    )


def with_plain_names(write):
    return lambda frame, path: write(
        frame.rename(columns=lambda name: "".join(filter(str.isalnum, name))), path
    )


SAVERS = {
    "xlsx": lambda frame, path: frame.to_excel(path, index=False, startrow=2, startcol=1),
    "xls": xls,
    "ods": lambda frame, path: frame.to_excel(path, index=False, engine="odf"),
    "arff": arff,
    "sav": with_plain_names(pyreadstat.write_sav),
    "dta": with_plain_names(pyreadstat.write_dta),
    "xpt": with_plain_names(pyreadstat.write_xport),
    "parquet": lambda frame, path: frame.to_parquet(path),
}
