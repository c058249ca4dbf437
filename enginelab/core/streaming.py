"""Writing past the processor's caches.

A ring of traces is far larger than they are. An ordinary store first reads the line that it overwrites, and waiting
for that takes longer than all the rest of the recording.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, overload
from numpy.typing import DTypeLike, NDArray

from enginelab.core.records import LINE, aligned_zeros


def whole_lines(shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    """Zeros, with the last axis lengthened to whole cache lines."""
    size = np.dtype(dtype).itemsize
    shape = *shape[:-1], math.ceil(shape[-1] * size / LINE) * LINE // size
    return aligned_zeros(math.prod(shape) * size).view(dtype).reshape(shape)


def stream_between(row: NDArray[Any], start: NDArray[Any], stop: NDArray[Any], share: float) -> None:
    """Fill a row of `whole_lines` with what lies a share of the way from `start` to `stop`, which are no shorter."""
    row[:] = (start + share * (stop - start))[: len(row)]


@intrinsic
def _stream(_: Any, row: Any, start: Any, stop: Any, share: Any) -> tuple[Any, Callable[..., None]]:
    def generate(context: Any, builder: ir.IRBuilder, signature: Any, arguments: list[Any]) -> None:
        size = row.dtype.bitwidth // 8
        line = ir.VectorType(arguments[3].type, LINE // size)
        arrays = [context.make_array(signature.args[k])(context, builder, arguments[k]) for k in range(3)]
        shares = line(None)
        for lane in range(line.count):
            shares = builder.insert_element(shares, arguments[3], cgutils.int32_t(lane))
        with cgutils.for_range(builder, builder.udiv(arrays[0].nitems, cgutils.intp_t(line.count))) as loop:
            to, first, last = (builder.gep(builder.bitcast(a.data, line.as_pointer()), [loop.index]) for a in arrays)
            first, last = builder.load(first, align=size), builder.load(last, align=size)
            store = builder.store(builder.fadd(first, builder.fmul(shares, builder.fsub(last, first))), to, align=LINE)
            store.set_metadata("nontemporal", builder.module.add_metadata([cgutils.int32_t(1)]))

    return types.void(row, start, stop, row.dtype), generate


@overload(stream_between, inline="always")
def _compiled(row: Any, start: Any, stop: Any, share: Any) -> Any:
    def compiled(row: Any, start: Any, stop: Any, share: Any) -> None:
        _stream(row, start, stop, share)

    return compiled
