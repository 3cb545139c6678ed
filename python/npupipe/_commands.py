"""The commands that write files, and `diff`. A keyword means what the flag of its name does."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from ._arguments import AnyPath, Numbers, Paths, Progress, Reading, Words
from ._call import Call
from ._errors import UsageError
from ._results import Account, Comparison, account_of, comparison_of

if TYPE_CHECKING:
    from typing_extensions import Unpack


def export(
    inputs: Paths,
    output: AnyPath,
    *,
    formats: Words = "csv",
    plugins: Paths = (),
    force: bool = False,
    progress: Progress = None,
    **reading: Unpack[Reading],
) -> Account:
    """Writes the tables, timelines or report of each profile at or below `inputs`.

    It takes the filters and other keywords of `load` too.
    """
    keywords = {"input": inputs, "output": output, "format": formats, "plugin": plugins, "force": force}
    if mistaken := sorted(reading.keys() & keywords.keys()):  # the flags' names, which lack the "s"
        raise UsageError(f"export has no option {mistaken[0]!r}; it is called '{mistaken[0]}s'")
    return account_of(Call("export", {**reading, **keywords}, progress).result)


def analyse(
    folders: Paths,
    *,
    types: Words | None = None,
    threads: int | None = None,
    memory_mib: int | None = None,
    force: bool = False,
    progress: Progress = None,
) -> Account:
    """Writes ASCEND_PROFILER_OUTPUT into each folder of torch_npu's profiler at or below `folders`.

    `types` is "text", "db" or both. By default each folder gets what its profiler_info.json asks for.
    """
    keywords = {"input": folders, "types": types, "threads": threads, "memory_mib": memory_mib, "force": force}
    return account_of(Call("analyse", keywords, progress).result)


def merge(
    summaries: Paths,
    output: AnyPath,
    *,
    ranks: int | None = None,
    trace: Numbers | None = None,
    steps: Numbers | None = None,
    collect: bool = False,
    force: bool = False,
    progress: Progress = None,
) -> Account:
    """Merges the summaries of a job's ranks into the cluster's tables and report."""
    keywords = {"ranks": ranks, "trace": trace, "steps": steps, "collect": collect, "force": force}
    return account_of(Call("merge", {"input": summaries, "output": output, **keywords}, progress).result)


def diff(
    before: AnyPath,
    after: AnyPath,
    *,
    pairs: Mapping[str, str] | None = None,
    fail_over: float | None = None,
    unit: str | tuple[int, int] | None = None,
    allow: Words | None = None,
    output: AnyPath | None = None,
    force: bool = False,
    progress: Progress = None,
) -> Comparison:
    """Compares two runs, two jobs or two trees of runs. A run is a profile, an export's folder, or its summary.json.

    `pairs` maps an operator's name before to its name after. With `fail_over`, the result's `passed` is False if the
    whole or an operator is slower by more than that percentage, or if the runs cannot be compared. `unit` is "step",
    "call", "run", or how many calls each run made. `output` is a folder for the page and the tables.
    """
    keywords = {
        "input": [before, after],
        "pair": [f"{old}={new}" for old, new in (pairs or {}).items()],
        "fail_over": fail_over,
        "unit": ":".join(map(str, unit)) if isinstance(unit, (tuple, list)) else unit,
        "allow": allow,
        "output": output,
        "force": force,
    }
    return comparison_of(Call("diff", keywords, progress).result)
