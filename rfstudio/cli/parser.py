"""The flags of every command."""

import argparse
import importlib
from collections.abc import Sequence
from pathlib import Path

from rfstudio import __version__

_COMMANDS = ("analyze", "compile")
_OVERVIEW = """commands:
  rfstudio [FILE]          open the window
  rfstudio analyze FILE    train a forest and report on it
  rfstudio compile         compile the engine now instead of at its first use

A command explains its options with --help."""


def parse(argv: Sequence[str]) -> argparse.Namespace:
    if argv and argv[0] in _COMMANDS:
        parser = argparse.ArgumentParser(f"rfstudio {argv[0]}", allow_abbrev=False)
        if argv[0] == "analyze":
            _add_analysis_flags(parser)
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
    add("file", type=Path, metavar="FILE", help="the table")
    add("--target", metavar="COLUMN", help="the column to predict (default: guessed)")
    add("--task", choices=("classification", "regression"), type=str.lower, help="default: guessed")
    add("--trees", type=_positive, default=500, metavar="L", help="the number of trees (default: 500)")
    add("--features", type=_features_per_node, metavar="p|sqrt|log2|all", help="features tried per node")
    add("--seed", type=int, default=0, metavar="S", help="the same seed gives the same forest (default: 0)")
    add("--threads", type=_positive, metavar="N", help="default: all cores; never changes a result")
    add("--ignore", action="append", default=[], metavar="COLUMN", help="leave a column out; may be repeated")
    add("--use", action="append", default=[], metavar="COLUMN", help="use a column that would be left out")
    add("--out", type=Path, metavar="DIR", help="write the results there as CSV files")
    add("--json", action="store_true", help="print the summary as JSON")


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
