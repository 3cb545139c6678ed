"""The structs of <npupipe/arrow.h>, and a reader of their cells that needs no Arrow library."""

from __future__ import annotations

import ctypes
from collections.abc import Iterator, Sequence
from ctypes import CFUNCTYPE, POINTER, c_int, c_int64, c_void_p
from typing import Any, Union

Cell = Union[str, int, float, None]
RELEASE = CFUNCTYPE(None, c_void_p)


class Array(ctypes.Structure):
    _fields_ = (
        ("length", c_int64),
        ("null_count", c_int64),
        ("offset", c_int64),
        ("n_buffers", c_int64),
        ("n_children", c_int64),
        ("buffers", POINTER(c_void_p)),
        ("children", POINTER(c_void_p)),
        ("dictionary", c_void_p),
        ("release", RELEASE),
        ("private_data", c_void_p),
    )


class Stream(ctypes.Structure):
    _fields_ = (
        ("get_schema", c_void_p),
        ("get_next", CFUNCTYPE(c_int, c_void_p, c_void_p)),
        ("get_last_error", c_void_p),
        ("release", RELEASE),
        ("private_data", c_void_p),
    )


def cells_of(array: Array, kind: str) -> list[Cell]:
    """The library's arrays have no offset."""
    validity, values = array.buffers[:2]
    cells: list[Any]
    if kind == "text":
        ends = (ctypes.c_int32 * (array.length + 1)).from_address(values)[:]
        text = ctypes.string_at(array.buffers[2], ends[-1])
        cells = [text[start:end].decode() for start, end in zip(ends, ends[1:])]
    else:
        cells = ctypes.cast(values, POINTER(ctypes.c_double if kind == "real" else c_int64))[: array.length]
    if validity is None:
        return cells
    bits = ctypes.string_at(validity, (array.length + 7) // 8)
    return [cell if bits[row // 8] >> row % 8 & 1 else None for row, cell in enumerate(cells)]


def rows_of(stream: Stream, kinds: Sequence[str]) -> Iterator[tuple[Cell, ...]]:
    while True:
        batch = Array()
        if stream.get_next(ctypes.byref(stream), ctypes.byref(batch)) != 0:
            raise MemoryError
        if not batch.release:
            return
        try:
            columns = [cells_of(Array.from_address(batch.children[i]), kind) for i, kind in enumerate(kinds)]
        finally:
            batch.release(ctypes.byref(batch))
        yield from zip(*columns)
