"""The bundle beside the installed package, on Linux: python -m tests.benchmarks.bundle dist/rfstudio/rfstudio

The windows open on the screen named by DISPLAY, and xdotool watches for them.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd
from sklearn.datasets import make_classification

from rfstudio.examples import EXAMPLES

INSTALLED = [sys.executable, "-m", "rfstudio"]
EMPTY_WINDOW = """from PySide6.QtWidgets import QApplication, QMainWindow
app = QApplication(); window = QMainWindow(); window.setWindowTitle("RF Studio"); window.show(); app.exec()"""


def seconds_to_finish(command, **variables):
    started = time.perf_counter()
    subprocess.run(list(map(str, command)), env=os.environ | variables, check=True, capture_output=True)
    return time.perf_counter() - started


def seconds_to_window(command):
    started, process = time.perf_counter(), subprocess.Popen(command)
    search = ["xdotool", "search", "--all", "--onlyvisible", "--pid", str(process.pid), "--name", "RF Studio"]
    while subprocess.run(search, capture_output=True).returncode:
        time.sleep(0.005)
    seconds = time.perf_counter() - started
    process.kill()
    process.wait()
    return seconds


def in_turn(measure, commands, repeats):
    """The median for each command. They take turns, so that a slow spell hits them alike."""
    rounds = [[measure(command) for command in commands] for _ in range(repeats)]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def compare_engines(bundle, table, n_trees):
    """Starting and reading are taken out by subtracting a run with one tree."""
    commands = [
        [*program, "analyze", table, "--trees", trees]
        for program in (bundle, INSTALLED)
        for trees in (n_trees, 1)
    ]
    times = in_turn(seconds_to_finish, commands, 5)
    ours, installed = times[0] - times[1], times[2] - times[3]
    print(f"{table.name}: bundle {ours:.2f} s, installed {installed:.2f} s, ratio {ours / installed:.2f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    program = parser.parse_args().program.absolute()
    print(f"size: {sum(path.lstat().st_size for path in program.parent.rglob('*')) / 1e6:.0f} MB")
    with tempfile.TemporaryDirectory() as folder:
        analysis = [program, "analyze", EXAMPLES[1].path, "--out", folder]
        first, second = (seconds_to_finish(analysis, RFSTUDIO_CACHE=f"{folder}/unused") for _ in range(2))
        print(f"first analysis {first:.2f} s, second {second:.2f} s, ratio {first / second:.2f}")
        ours, empty = in_turn(seconds_to_window, [[program], [sys.executable, "-c", EMPTY_WINDOW]], 7)
        print(f"window {ours:.2f} s, an empty one {empty:.2f} s, ratio {ours / empty:.2f}")
        print(
            f"installed, first compilation: {seconds_to_finish([*INSTALLED, 'compile'], RFSTUDIO_CACHE=folder):.1f} s"
        )

        features, classes = make_classification(20_000, 20, n_informative=8, random_state=0)
        pd.DataFrame(features).add_prefix("x").assign(y=classes).to_csv(
            table := Path(folder, "generated.csv"), index=False
        )
        compare_engines([program], table, 600)
        compare_engines([program], EXAMPLES[2].path, 10_000)


if __name__ == "__main__":
    main()
