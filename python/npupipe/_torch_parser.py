"""What runs in place of torch_npu's NpuProfiler.analyse.

It starts the program, and does not call the library: whatever happens to the program, the user's job goes on. Only
multiprocessing forbids a daemon process to have children, so this works there too.
"""

from __future__ import annotations

import contextlib
import functools
import importlib
import inspect
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Callable

from ._library import PROGRAM

MARK = "is_npupipe"
FULL_ANALYSIS = "tensorboard_trace_handler"
PARAMETERS = ["input_path", "analysis_type", "output_path", "kwargs"]
KEYWORDS = {"async_mode", "export_type", "max_process_number"}


class LeftToTorchError(Exception):
    """Says why npupipe does not do the job."""


def say(line: str) -> None:
    with contextlib.suppress(OSError, ValueError, AttributeError):  # standard error is closed
        sys.stderr.write("npupipe: " + "".join(c if c.isprintable() else ascii(c)[1:-1] for c in line) + "\n")
        sys.stderr.flush()


def replacement_of(original: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(original)
    def analyse(*arguments: Any, **keywords: Any) -> Any:
        try:
            job = Job(original, arguments, keywords)
            if job.is_async:
                return job.start()
        except Exception as error:
            say(f"torch_npu parses by itself: {error}")
        else:
            return job.run()
        return original(*arguments, **keywords)

    setattr(analyse, MARK, True)
    return analyse


def is_profile(folder: Path) -> bool:
    return (folder / "FRAMEWORK").is_dir() or any(path.is_dir() for path in folder.glob("PROF_*"))


class Job:
    """One call of the parser. Making it raises an exception if the whole call is left to torch_npu."""

    def __init__(self, original: Callable[..., Any], arguments: tuple[Any, ...], keywords: dict[str, Any]) -> None:
        signature = inspect.signature(original)
        if list(signature.parameters) != PARAMETERS:
            raise LeftToTorchError(f"npupipe does not know this release's NpuProfiler.analyse{signature}")
        bound = signature.bind(*arguments, **keywords)
        bound.apply_defaults()
        path, kind, _, options = bound.arguments.values()
        if kind != FULL_ANALYSIS:
            raise LeftToTorchError(f"npupipe does not do {kind}")
        if unknown := sorted(options.keys() - KEYWORDS):
            raise LeftToTorchError(f"npupipe does not know the option {', '.join(unknown)}")

        # As in torch_npu, the input is one profile, or else the folder directly above some.
        top = Path(path).expanduser().resolve(strict=True)
        self._folders = [top] if is_profile(top) else [each for each in sorted(top.iterdir()) if is_profile(each)]
        if not self._folders:
            raise LeftToTorchError(f"npupipe finds no profile in {top}")
        self._original = original
        self._options: dict[str, Any] = options
        self.is_async = bool(options.get("async_mode"))

        cores = len(os.sched_getaffinity(0))
        self._width = max(1, min(options.get("max_process_number") or cores, cores, len(self._folders)))
        self._command = [str(PROGRAM), "analyse", "--threads", str(min(cores // self._width, 8))]
        if types := options.get("export_type"):
            self._command += ["--types", types if isinstance(types, str) else ",".join(types)]

    def start(self) -> None:
        """Returns at once. Python waits for the job before it exits."""
        # torch_npu's parser needs a pool of processes, and those shut down before Python joins its threads. The
        # private function below is how they do it. What is registered later runs earlier.
        importlib.import_module("concurrent.futures.process")
        thread = threading.Thread(target=self._run_quietly, name="npupipe", daemon=False)
        thread.start()
        with contextlib.suppress(AttributeError, RuntimeError):
            threading._register_atexit(thread.join)  # type: ignore[attr-defined]

    def run(self) -> None:
        """What torch_npu's own parser raises comes out of this, as it would without npupipe."""
        left = []
        for folder, problem in self._attempts():
            if problem:
                say(f"torch_npu parses {folder} by itself: {problem}")
                left.append(folder)
        options = {**self._options, "async_mode": False} if self.is_async else self._options
        if len(left) == len(self._folders) > 1:
            left = [left[0].parent]  # so that torch_npu parses them side by side
        for folder in left:
            self._original(str(folder), **options)

    def _run_quietly(self) -> None:
        try:
            self.run()
        except Exception as error:
            say(f"torch_npu's parser failed: {error}")

    def _attempts(self) -> Iterator[tuple[Path, str]]:
        """Each folder, and why npupipe has not analysed it, which is empty if it has."""
        for first in range(0, len(self._folders), self._width):
            with contextlib.ExitStack() as running:
                runs = [
                    running.enter_context(Run(self._command, folder, self.is_async))
                    for folder in self._folders[first : first + self._width]
                ]
                yield from [(run.folder, run.wait()) for run in runs]


class Run:
    """The program at work on one folder. An exception, such as that of Ctrl-C, stops it.

    In the background no exception reaches it. It is then kept from the terminal's signals, because a run that they
    stopped would look like a failure, and the job would wait for torch_npu's parser.
    """

    def __init__(self, command: list[str], folder: Path, in_background: bool) -> None:
        self.folder = folder
        self._start = time.monotonic()
        self._process: subprocess.Popen[bytes] | OSError
        try:
            self._process = subprocess.Popen(
                [*command, str(folder)],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                start_new_session=in_background,
            )
        except OSError as error:
            self._process = error

    def __enter__(self) -> Run:
        return self

    def __exit__(self, *_: object) -> None:
        if isinstance(self._process, subprocess.Popen) and self._process.returncode is None:
            self._process.terminate()
            self._process.communicate()

    def wait(self) -> str:
        if isinstance(self._process, OSError):
            return f"npupipe cannot be started: {self._process}"
        lines = self._process.communicate()[1].decode(errors="replace").splitlines()
        status = self._process.returncode
        # In a process that ignores SIGCHLD every status is 0, so the messages and the files are looked at too.
        errors = [line.removeprefix("error: ") for line in lines if line.startswith("error: ")]
        output = self.folder / "ASCEND_PROFILER_OUTPUT"
        if errors:
            return "; ".join(errors)
        if status != 0 or not (output / "analyse.done").exists():
            return f"npupipe ended with {signal.strsignal(-status) if status < 0 else f'status {status}'}"
        for line in lines:
            say(line)
        say(f"wrote {output} in {time.monotonic() - self._start:.2f} s; the report is in {self.folder / 'npupipe'}")
        return ""
