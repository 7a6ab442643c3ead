"""The processor that the bundle's kernels are compiled for, at build time and at run time alike."""

import os
import sys

_machine = os.environ.get("PROCESSOR_ARCHITECTURE", "") if sys.platform == "win32" else os.uname().machine
_is_x86 = _machine.lower() in ("x86_64", "amd64")

# x86-64-v2 is what numpy itself requires, so the kernels exclude no computer that could run the rest.
PROCESSOR_SETTINGS = {
    "NUMBA_CPU_NAME": "x86-64-v2" if _is_x86 else "generic",
    "NUMBA_CPU_FEATURES": "+sse2" if _is_x86 else "+neon",  # not empty, which Windows reads as unset
}
