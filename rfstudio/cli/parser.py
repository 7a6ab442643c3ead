"""The flags of every command."""

import argparse
import importlib
from collections.abc import Sequence
from pathlib import Path

from rfstudio import __version__
from rfstudio.data.options import SEPARATORS, Reading

_COMMANDS = ("analyze", "inspect", "compile")
_OVERVIEW = """commands:
  rfstudio [FILE]          open the window
  rfstudio analyze FILE    train a forest and report on it
  rfstudio inspect FILE    show how a table is read
  rfstudio compile         compile the engine now instead of at its first use

A command explains its options with --help."""


def parse(argv: Sequence[str]) -> argparse.Namespace:
    if argv and argv[0] == "unpack":  # internal: see data/formats/unpacking.py
        return argparse.Namespace(command="unpack", given=argv[1:])
    if argv and argv[0] in _COMMANDS:
        parser = argparse.ArgumentParser(f"rfstudio {argv[0]}", allow_abbrev=False)
        if argv[0] == "analyze":
            _add_analysis_flags(parser)
        if argv[0] != "compile":
            _add_table_flags(parser)
        return parser.parse_args(argv[1:], argparse.Namespace(command=argv[0]))

    parser = argparse.ArgumentParser(
        "rfstudio",
        description="RF Studio: understand a table with a random forest.",
        epilog=_OVERVIEW,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("file", nargs="?", type=Path, metavar="FILE", help="a table to open in the window")
    parser.add_argument("--version", action="version", version=f"RF Studio {__version__}")
    if argv and not argv[0].startswith("-") and not Path(argv[0]).exists():
        parser.error(f"“{argv[0]}” is neither a file nor one of the commands ({', '.join(_COMMANDS)}).")
    return parser.parse_args(argv, argparse.Namespace(command=None))


def run(arguments: argparse.Namespace) -> int:
    importlib.import_module(f"rfstudio.cli.{arguments.command}").run(arguments)
    return 0


def _add_analysis_flags(parser: argparse.ArgumentParser) -> None:
    parser.description = "Train a random forest on a table and report its out-of-bag error."
    add = parser.add_argument
    add("--target", metavar="COLUMN", help="the column to predict (default: guessed)")
    add("--task", choices=("classification", "regression"), type=str.lower, help="default: guessed")
    add("--trees", type=_positive, default=500, metavar="L", help="the number of trees (default: 500)")
    add("--features", type=_features_per_node, metavar="p|sqrt|log2|all", help="features tried per node")
    add("--seed", type=int, default=0, metavar="S", help="the same seed gives the same forest (default: 0)")
    add("--threads", type=_positive, metavar="N", help="default: all cores; never changes a result")
    add("--ignore", action="append", default=[], metavar="COLUMN", help="leave a column out; may be repeated")
    add("--use", action="append", default=[], metavar="COLUMN", help="use a column that would be left out")
    add("--out", type=Path, metavar="DIR", help="write the results there as CSV files")


def _add_table_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="the table")
    parser.add_argument("--json", action="store_true", help="print JSON instead of sentences")
    add = parser.add_argument_group("reading the table (all worked out unless given)").add_argument
    add("--sheet", metavar="NAME", help="the sheet of a workbook")
    add("--encoding", metavar="NAME", help="such as utf-8, cp1250 or shift-jis")
    add("--separator", type=_separator, metavar="MARK", help=f"{', '.join(SEPARATORS)}, or one character")
    add("--decimal", type=_decimal, metavar="point|comma", help="the decimal mark")
    add("--header-row", type=_row, metavar="N", help="the row of the file with the names; 0 for none")
    add(
        "--missing",
        action="append",
        default=[],
        metavar="MARK",
        help="one more mark for a gap; may be repeated",
    )
    add("--keep-rows", action="store_true", help="keep rows that look like notes, units, totals or headings")
    add(
        "--read",
        action="append",
        default=[],
        type=_reading,
        metavar="COLUMN=HOW",
        help=f"HOW: {', '.join(Reading)}",
    )


def _separator(text: str) -> str:
    mark = (SEPARATORS | {"\\t": "\t"}).get(text.lower(), text)
    if len(mark) != 1 or not mark.isascii() or mark in '"\n\r\0':
        raise argparse.ArgumentTypeError(
            f"“{text}” is neither {', '.join(SEPARATORS)} nor one plain character"
        )
    return mark


def _decimal(text: str) -> str:
    mark = {"point": ".", "comma": ","}.get(text.lower(), text)
    if mark not in (".", ","):
        raise argparse.ArgumentTypeError(f"“{text}” is neither point nor comma")
    return mark


def _row(text: str) -> int:
    return 0 if text.lower() in ("0", "none") else _positive(text)


def _reading(text: str) -> tuple[str, Reading]:
    column, _, how = text.rpartition("=")
    if not column or how.lower() not in list(Reading):
        raise argparse.ArgumentTypeError(f"“{text}” is not COLUMN=HOW, with HOW one of {', '.join(Reading)}")
    return column, Reading(how.lower())


def _positive(text: str) -> int:
    if not text.strip().isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"“{text}” is not a whole number of at least 1")
    return int(text)


def _features_per_node(text: str) -> int | str:
    if text.lower() in ("sqrt", "log2", "all"):
        return text.lower()
    try:
        return _positive(text)
    except argparse.ArgumentTypeError as error:
        raise argparse.ArgumentTypeError(f"{error}, sqrt, log2 or all") from None
