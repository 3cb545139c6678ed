"""The keywords of the commands, and how they are spelt for the library."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from datetime import timedelta
from typing import Callable, TypedDict, Union

from ._errors import UsageError

AnyPath = Union[str, bytes, "os.PathLike[str]"]
Paths = Union[AnyPath, Iterable[AnyPath]]
Numbers = Union[int, str, Iterable[int]]
Words = Union[str, Iterable[str]]
Time = Union[str, int, timedelta]
Progress = Union[bool, Callable[[float], object], None]


class Reading(TypedDict, total=False):
    """The flags of `npupipe export` that say what to read. `from_` is --from."""

    steps: Numbers | None
    from_: Time | None
    until: Time | None
    devices: Numbers | None
    streams: Numbers | None
    names: Words | None
    drop: bool
    analyses: Words | None
    what_if: Words | None
    labels: bool
    chip: str | None
    peak_tflops: float | None
    peak_gb_per_s: float | None
    torch: bool
    pmu: str | int | None
    arch: str | None
    topology: AnyPath | None
    cube_cores: int | None
    threads: int | None
    memory_mib: int | None


REPEATED = {"input", "pair", "plugin", "what-if"}  # an item of these may hold a comma
TIMES = {"from", "until"}
PATHS = {"input", "output", "plugin", "topology"}


def is_path(value: object) -> bool:
    return isinstance(value, (str, bytes, os.PathLike))


def items_of(value: object) -> list[object]:
    is_one = is_path(value) or isinstance(value, Mapping)  # a Profile is no list of its tables' names
    return list(value) if isinstance(value, Iterable) and not is_one else [value]


def spell_item(name: str, item: object) -> bytes:
    if isinstance(item, (str, bytes, os.PathLike)):
        return os.fsencode(item)
    if isinstance(item, bool):
        return b"true" if item else b"false"
    if isinstance(item, timedelta):
        return b"%dus" % (item // timedelta(microseconds=1))
    return f"{item}ns".encode() if name in TIMES and hasattr(item, "__index__") else str(item).encode()


def spell(keywords: Mapping[str, object]) -> list[bytes]:
    """NAME=VALUE for each keyword that is not None."""
    arguments = []
    for keyword, value in keywords.items():
        if value is None:
            continue
        name = keyword.rstrip("_").replace("_", "-")
        given = items_of(value)
        if name in PATHS and (wrong := [item for item in given if not is_path(item)]):
            raise UsageError(f"{keyword} must be a path, and not {type(wrong[0]).__name__}")
        items = [spell_item(name, item) for item in given]
        if any(b"\0" in item for item in items):
            raise UsageError(f"{keyword} holds a zero byte")
        arguments += [f"{name}=".encode() + item for item in (items if name in REPEATED else [b",".join(items)])]
    return arguments
