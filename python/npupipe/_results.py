"""What the commands return. Times are integer nanoseconds."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Part:
    """What became of one profile among the inputs."""

    input: Path
    output: Path
    state: str  # "exported", "analysed", "unchanged" or "filtered_out"
    complete: bool


@dataclass(frozen=True)
class Account:
    """What a command has read and lost. `lost` has a count for each reason, over all profiles that were read."""

    tasks: int
    complete: bool
    lost: dict[str, int]
    parts: list[Part] = field(repr=False)


def account_of(result: Mapping[str, Any]) -> Account:
    parts = result.get("parts", [])
    ran = [part for part in parts if part["state"] != "filtered_out"]
    lost: dict[str, int] = {}
    for each in [*ran, result] if len(parts) > 1 else [result]:
        for reason, count in each["lost"].items():
            lost[reason] = lost.get(reason, 0) + count
    return Account(
        tasks=sum(each["tasks"] for each in ran or [result]),
        complete=all(each["complete"] for each in [*ran, result]),
        lost=lost,
        parts=[
            Part(Path(each["input"]), Path(each["output"]), each["state"], each["complete"])
            for each in parts
            if "output" in each
        ],
    )


@dataclass(frozen=True)
class RunFigures:
    """One side of a comparison. What the run cannot tell is None."""

    path: str
    busy_ns: int | None
    idle_ns: int | None
    host_bound: bool | None


@dataclass(frozen=True)
class OperatorFigures:
    name: str
    count: int
    total_time_ns: int
    median_ns: int


@dataclass(frozen=True)
class OperatorChange:
    """`before` is None for a new operator, and `after` for one that has vanished."""

    name: str
    outcome: str  # "slower", "faster", "within spread", "new" or "vanished"
    regression: bool
    change_percent: float | None
    impact_ns: int
    before: OperatorFigures | None
    after: OperatorFigures | None
    input_shapes: str | None = None  # set in the items of `shapes`
    shapes: list[OperatorChange] = field(default_factory=list, repr=False)


@dataclass(frozen=True)
class PartChange:
    """What one part of the work adds to the time of a unit, in each run."""

    kind: str  # such as "slower", "more calls", "new" or "idle"; among `groups`, such as "block" or "layer"
    name: str
    before_ns: int
    after_ns: int
    change_ns: int


@dataclass(frozen=True)
class WholeChange:
    """The mean time of one unit of work. The changes of its `parts` add up to its own."""

    unit: str  # such as "decode step", "call" or "run"
    outcome: str  # "slower", "faster", "within spread" or "unclear"
    regression: bool
    change_percent: float | None
    before_ns: int
    after_ns: int
    change_ns: int
    parts: list[PartChange] = field(repr=False)
    groups: list[PartChange] = field(repr=False)


@dataclass(frozen=True)
class MemoryChange:
    component: str
    before_allocated_mb: float | None
    after_allocated_mb: float | None
    before_reserved_mb: float | None
    after_reserved_mb: float | None


@dataclass(frozen=True)
class Comparison:
    """`operators` has the largest impact first. Two jobs have `members` for their ranks, and two trees for their runs.

    `passed` is the gate's result, or None without `fail_over`. `failures` has every reason why it failed.
    """

    before: RunFigures
    after: RunFigures
    operators: list[OperatorChange] = field(repr=False)
    name: str
    wholes: list[WholeChange]
    memory: list[MemoryChange] = field(repr=False)
    notes: list[str]
    passed: bool | None
    failures: list[str]
    members: list[Comparison] = field(repr=False)
    markdown: str = field(repr=False)  # empty for a member

    @property
    def regressions(self) -> list[OperatorChange]:
        """The operators that exceed `fail_over`, each once. The gate can fail without any: see `passed`."""
        found: dict[str, OperatorChange] = {}
        for each in [self, *self.members]:
            for change in each.operators:
                if change.regression:
                    found.setdefault(change.name, change)
        return list(found.values())


def operator_change_of(given: Mapping[str, Any]) -> OperatorChange:
    def figures(side: Mapping[str, Any] | None) -> OperatorFigures | None:
        if side is None:
            return None
        return OperatorFigures(side["name"], side["count"], side["total_time_ns"], side["median_ns"])

    return OperatorChange(
        (given["b"] or given["a"])["name"],
        given["outcome"],
        given["regression"],
        given["change_percent"],
        given["impact_ns"],
        figures(given["a"]),
        figures(given["b"]),
        given.get("input_shapes"),
        [operator_change_of(shape) for shape in given.get("shapes", [])],
    )


def whole_change_of(given: Mapping[str, Any]) -> WholeChange:
    def parts(key: str) -> list[PartChange]:
        return [
            PartChange(each["kind"], each["name"], each["a_ns"], each["b_ns"], each["change_ns"]) for each in given[key]
        ]

    return WholeChange(
        given["unit"],
        given["outcome"],
        given["regression"],
        given["change_percent"],
        given["a_ns"],
        given["b_ns"],
        given["change_ns"],
        parts("parts"),
        parts("groups"),
    )


def comparison_of(result: Mapping[str, Any]) -> Comparison:
    def run(given: Mapping[str, Any]) -> RunFigures:
        return RunFigures(given["path"], given["busy_ns"], given["idle_ns"], given["host_bound"])

    def memory(given: Mapping[str, Any]) -> MemoryChange:
        return MemoryChange(
            given["component"],
            given["a_allocated_mb"],
            given["b_allocated_mb"],
            given["a_reserved_mb"],
            given["b_reserved_mb"],
        )

    return Comparison(
        before=run(result["a"]),
        after=run(result["b"]),
        operators=[operator_change_of(each) for each in result["operators"]],
        name=result["name"],
        wholes=[whole_change_of(each) for each in result["wholes"]],
        memory=[memory(each) for each in result["memory"]],
        notes=result["notes"],
        passed=result["passed"],
        failures=result["failures"],
        members=[comparison_of(each) for each in result["members"]],
        markdown=result.get("markdown", ""),
    )
