"""Keeps compiled kernels on disk.

numba's own cache misses edits to a callee in another file, and then gives wrong results. This one is
keyed on every kernel source. Its files carry a checksum, and any failure only costs a compilation.
"""

import contextlib
import functools
import hashlib
import logging
import os
import pickle
import sys
import uuid
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numba
import platformdirs
from numba.core import caching, compiler, serialize

log = logging.getLogger(__name__)


@functools.cache
def fingerprint() -> str:
    digest = hashlib.sha256(f"{numba.__version__} {sys.implementation.cache_tag}".encode())
    for source in sorted(Path(__file__).parent.glob("*.py")):
        digest.update(source.read_bytes())
    return digest.hexdigest()[:16]


def cache_folder() -> Path:
    root = os.environ.get("RFSTUDIO_CACHE") or platformdirs.user_cache_dir("rfstudio", appauthor=False)
    return Path(root) / f"kernels-{fingerprint()}"


class NotCached(Exception):
    """A kernel would have to be compiled, and the caller asked to know instead."""


@contextlib.contextmanager
def refusing_to_compile() -> Iterator[None]:
    KernelCache.may_compile = False
    try:
        yield
    finally:
        KernelCache.may_compile = True


class KernelCache(caching.NullCache):
    """One file per kernel, argument types and processor."""

    may_compile = True

    def __init__(self, kernel_name: str) -> None:
        self._kernel_name = kernel_name

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        path = cache_folder() / self._file_name(signature, context.codegen())
        try:
            return compiler.CompileResult._rebuild(context, *pickle.loads(zlib.decompress(path.read_bytes())))
        except (OSError, zlib.error):
            if not self.may_compile:
                raise NotCached(self._kernel_name) from None
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        path = cache_folder() / self._file_name(signature, compiled.codegen)
        draft = path.with_suffix(f".{uuid.uuid4().hex}")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            draft.write_bytes(zlib.compress(serialize.dumps(compiled._reduce())))
            draft.replace(path)
        except OSError as error:
            log.info("Could not keep the compiled kernel %s: %s", self._kernel_name, error)
            with contextlib.suppress(OSError):
                draft.unlink()

    def _file_name(self, signature: Any, codegen: Any) -> str:
        variant = hashlib.sha256(f"{signature} {codegen.magic_tuple()}".encode()).hexdigest()[:16]
        return f"{self._kernel_name}-{variant}.bin"
