"""Reads the table that a command names, with the import options given."""

import argparse

from rfstudio.cli.terminal import shown_progress
from rfstudio.data.options import ImportOptions
from rfstudio.data.reading import open_table, reopen_table
from rfstudio.data.roles import find_column
from rfstudio.data.table import Table


def read_as_asked(arguments: argparse.Namespace) -> Table:
    options = ImportOptions(
        sheet=arguments.sheet,
        encoding=arguments.encoding,
        separator=arguments.separator,
        decimal=arguments.decimal,
        header_row=arguments.header_row,
        missing=tuple(mark.strip() for mark in arguments.missing),
        keep_rows=arguments.keep_rows,
    )
    with shown_progress() as progress:
        table = open_table(arguments.file, options, progress)
        for column, reading in arguments.read:
            options = options.with_reading([find_column(table, column)], reading)
        return reopen_table(table.origin, options, progress) if arguments.read and table.origin else table
