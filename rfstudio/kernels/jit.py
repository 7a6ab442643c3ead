"""The decorators that every kernel shares."""

from collections.abc import Callable
from typing import Any, TypeVar

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic

from rfstudio.kernels.cache import KernelCache

Function = TypeVar("Function", bound=Callable[..., Any])

# Without numba's runtime there is no reference counting, which would dominate in small nodes.
_SHARED = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}

LANES = 16

# numba tests a signed index for wrap-around at every access; hot loops index through this cast instead.
ix: Any = np.uint64


def kernel(function: Function) -> Function:
    """An entry point: called from Python, releases the GIL, and is cached on disk."""
    dispatcher = numba.njit(nogil=True, **_SHARED)(function)
    dispatcher._cache = KernelCache(function.__name__)
    return dispatcher


def step(function: Function) -> Function:
    """A part of a kernel: inlined into its callers, and not callable from Python."""
    return numba.njit(forceinline=True, no_cpython_wrapper=True, **_SHARED)(function)


@intrinsic
def count_smaller(_typing: Any, keys: Any, start: Any, key: Any) -> Any:
    """`(keys[start : start + LANES] < key).sum()` for int32 keys, as one vector comparison.

    The compiler does not vectorise a loop this short by itself.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        int32 = ir.IntType(32)
        vector = ir.VectorType(int32, LANES)
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        block = builder.load(builder.bitcast(builder.gep(data, [arguments[1]]), vector.as_pointer()), align=4)
        first_lane = builder.insert_element(vector(ir.Undefined), arguments[2], int32(0))
        every_lane = builder.shuffle_vector(first_lane, vector(ir.Undefined), vector([0] * LANES))
        smaller = builder.bitcast(builder.icmp_signed("<", block, every_lane), ir.IntType(LANES))
        return builder.zext(builder.ctpop(smaller), ir.IntType(64))

    return numba.int64(keys, numba.int64, numba.int32), generate
