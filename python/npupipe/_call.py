"""Runs a command of the library to its end: progress, Ctrl-C, errors and warnings."""

from __future__ import annotations

import ctypes
import json
import sys
import time
import warnings
import weakref
from collections.abc import Mapping
from typing import Any

from ._arguments import Progress, spell
from ._errors import Error, LossWarning, ProfileWarning, UsageError
from ._library import BAD_USAGE, DONE, RUNNING, library

TICK_MS = 100
QUIET_SECONDS = 0.5


class ProgressLine:
    """A percentage on standard error, for work that is not over at once."""

    def __init__(self) -> None:
        self._start = time.monotonic()
        self._shown = ""

    def __call__(self, share: float) -> None:
        line = f"npupipe: {share:4.0%}"
        if line != self._shown and time.monotonic() - self._start >= QUIET_SECONDS:
            self._shown = line
            print(f"\r{line}", end="", file=sys.stderr, flush=True)

    def wipe(self) -> None:
        if self._shown:
            print(f"\r{' ' * len(self._shown)}\r", end="", file=sys.stderr, flush=True)


def is_watched() -> bool:
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())


class Call:
    """A call that has succeeded. It keeps its tables in memory for as long as it lives."""

    def __init__(self, command: str, keywords: Mapping[str, object], progress: Progress) -> None:
        arguments = spell(keywords)
        array = (ctypes.c_char_p * len(arguments))(*arguments)
        self.handle: int = library().npupipe_call_start(command.encode(), array, len(arguments))
        if not self.handle:
            raise MemoryError("npupipe cannot start a thread")
        free = weakref.finalize(self, library().npupipe_call_free, self.handle)
        # At exit, other threads may still use the call.
        free.atexit = False  # type: ignore[misc]
        try:
            status = self._wait(progress)
        except BaseException:
            free()  # this stops the work, and waits until it has stopped
            raise
        text = library().npupipe_call_result(self.handle).decode(errors="surrogateescape")
        self.result: dict[str, Any] = json.loads(text)
        self._warn()
        if status != DONE:
            errors = [message for message, _ in self._messages("errors")]
            raise (UsageError if status == BAD_USAGE else Error)("\n".join(errors))

    def __reduce__(self) -> str:
        raise TypeError("npupipe's tables cannot be pickled or copied; make a data frame of them first")

    def _wait(self, progress: Progress) -> int:
        """Python handles signals between two waits."""
        line = ProgressLine()
        if progress is None:
            progress = is_watched()
        show = progress if callable(progress) else line if progress else None
        try:
            while (status := library().npupipe_call_wait(self.handle, TICK_MS)) == RUNNING:
                if show is not None:
                    show(library().npupipe_call_progress(self.handle))
        finally:
            line.wipe()
        if callable(progress) and status == DONE:
            progress(1.0)
        return int(status)

    def _messages(self, kind: str) -> list[tuple[str, bool]]:
        """Each message, and whether the profile that it is about is complete. One of several profiles is named."""
        messages = []
        parts = self.result.get("parts", [])
        for part in parts if len(parts) > 1 else []:
            own = [] if part["state"] == "filtered_out" else part[kind]
            if kind == "warnings" and part["state"] == "unchanged" and not part["complete"]:
                own = [f"data was lost; see {part['output']}/stats.json"]
            place = part["input"]
            messages += [(each if place in each else f"{place}: {each}", part["complete"]) for each in own]
        return messages + [(each, self.result.get("complete", True)) for each in self.result[kind]]

    def _warn(self) -> None:
        for message, is_complete in [(note, True) for note in self.result["notes"]] + self._messages("warnings"):
            # The levels are this method, __init__, the public function, and its caller.
            warnings.warn(message, ProfileWarning if is_complete else LossWarning, stacklevel=4)
