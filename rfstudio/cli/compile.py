"""`rfstudio compile`"""

import argparse

from rfstudio.kernels.cache import cache_folder
from rfstudio.study.warmup import exercise_kernels


def run(_: argparse.Namespace) -> None:
    exercise_kernels()
    print(f"The engine is compiled. Its folder is {cache_folder()}")
