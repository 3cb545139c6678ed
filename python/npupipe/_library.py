"""The functions of <npupipe/calls.h>. ctypes releases the GIL during each of them."""

from __future__ import annotations

import ctypes
import functools
from ctypes import POINTER, c_char_p, c_double, c_int, c_size_t, c_uint32, c_void_p
from pathlib import Path
from typing import Any

PACKAGE = Path(__file__).absolute().parent
PROGRAM = PACKAGE / "bin" / "npupipe"

RUNNING, DONE, FAILED, BAD_USAGE = range(4)
TEXT_VIEWS = 1


@functools.cache
def library() -> ctypes.CDLL:
    loaded = ctypes.CDLL(str(PACKAGE / "lib" / "libnpupipe.so"))
    signatures: tuple[tuple[Any, Any, list[Any]], ...] = (
        (loaded.npupipe_version, c_char_p, []),
        (loaded.npupipe_call_start, c_void_p, [c_char_p, POINTER(c_char_p), c_size_t]),
        (loaded.npupipe_call_wait, c_uint32, [c_void_p, c_uint32]),
        (loaded.npupipe_call_progress, c_double, [c_void_p]),
        (loaded.npupipe_call_result, c_char_p, [c_void_p]),
        (loaded.npupipe_call_open_table, c_int, [c_void_p, c_size_t, c_uint32, c_void_p]),
        (loaded.npupipe_call_free, None, [c_void_p]),
    )
    for function, result, arguments in signatures:
        function.restype = result
        function.argtypes = arguments
    return loaded


@functools.cache
def capsules() -> ctypes.PyDLL:
    """The function of capsule.c, which needs the GIL."""
    loaded = ctypes.PyDLL(str(PACKAGE / "lib" / "libnpupipe_capsule.so"))
    loaded.npupipe_stream_capsule.restype = ctypes.py_object
    loaded.npupipe_stream_capsule.argtypes = [c_void_p]
    return loaded


def version() -> str:
    """The version of npupipe, such as "1.2.3"."""
    return str(library().npupipe_version().decode())
