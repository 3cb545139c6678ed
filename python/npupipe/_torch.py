"""Makes torch_npu parse with npupipe, by replacing the one method that all of its routes end in."""

from __future__ import annotations

import importlib.util
import os
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from ._torch_parser import MARK, replacement_of, say

PARSER = "torch_npu.profiler.analysis._npu_profiler"
CALLER = "torch_npu.profiler.profiler"  # it imports the parser, wherever a release keeps that


def install() -> None:
    """From now on torch_npu parses with npupipe, in this process and in those that it starts.

    Call it before or after `import torch_npu`. It does not import torch_npu, and it may be called more than once.
    """
    os.environ["NPUPIPE_TORCH"] = "1"
    if PARSER in sys.modules or CALLER in sys.modules:
        replace_parser()
    elif not any(isinstance(finder, ImportWatcher) for finder in sys.meta_path):
        sys.meta_path.insert(0, ImportWatcher())


def replace_parser() -> None:
    try:
        profiler = sys.modules[PARSER].NpuProfiler
        if not hasattr(profiler.analyse, MARK):
            profiler.analyse = staticmethod(replacement_of(profiler.analyse))
    except Exception:
        say(f"torch_npu will parse by itself: this release has no {PARSER}.NpuProfiler.analyse")


class ImportWatcher:
    """A finder of modules that finds nothing itself. It replaces the parser as soon as that has been imported."""

    def __init__(self) -> None:
        self._searching: set[str] = set()

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name not in (PARSER, CALLER) or name in self._searching:
            return None
        self._searching.add(name)
        try:
            spec = importlib.util.find_spec(name)
        finally:
            self._searching.discard(name)
        if spec is not None and spec.loader is not None:
            spec.loader = WatchedLoader(spec.loader)  # type: ignore[assignment]
        return spec


class WatchedLoader:
    def __init__(self, loader: Any) -> None:
        self._loader = loader

    def __getattr__(self, name: str) -> Any:
        return getattr(self.__dict__.get("_loader"), name)

    def exec_module(self, module: ModuleType) -> None:
        self._loader.exec_module(module)
        if module.__name__ == PARSER or PARSER not in sys.modules:
            replace_parser()
