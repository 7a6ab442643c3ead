"""Keeps compiled kernels on disk.

numba's own cache misses edits to a callee in another file, and then gives wrong results. This one is
keyed on every kernel source. Its files carry a checksum, and any failure only costs a compilation.
"""

import atexit
import contextlib
import functools
import hashlib
import logging
import os
import pickle
import re
import shutil
import sys
import tempfile
import uuid
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numba
import platformdirs
from numba.core import caching, compiler, serialize

SHIPPED = Path(__file__).with_name("compiled")  # exists only in the bundle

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


def ensure_writable_cache() -> None:
    """Where the cache cannot be written, this process and its children use a temporary one."""
    try:
        cache_folder().mkdir(parents=True, exist_ok=True)
        probe = cache_folder() / uuid.uuid4().hex  # tempfile would retry without end on Windows
        probe.touch()
        probe.unlink()
    except OSError:
        os.environ["RFSTUDIO_CACHE"] = folder = tempfile.mkdtemp(prefix="rfstudio-")
        atexit.register(shutil.rmtree, folder, ignore_errors=True)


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
        name = self._file_name(signature, context.codegen())
        for folder in (SHIPPED / cache_folder().name, cache_folder()):
            with contextlib.suppress(OSError, zlib.error):
                parts = pickle.loads(zlib.decompress((folder / name).read_bytes()))
                return compiler.CompileResult._rebuild(context, *parts)
        if not self.may_compile:
            raise NotCached(self._kernel_name)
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
        # On macOS the target names the running release of the system, which does not affect the code.
        target = re.sub(r"(?<=darwin)[\d.]+", "", str(codegen.magic_tuple()))
        variant = hashlib.sha256(f"{signature} {target}".encode()).hexdigest()[:16]
        return f"{self._kernel_name}-{variant}.bin"
