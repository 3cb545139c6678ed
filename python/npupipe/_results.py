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


@dataclass(frozen=True)
class Comparison:
    """`operators` has the largest impact first. `regressions` are those of them that exceed `fail_over`."""

    before: RunFigures
    after: RunFigures
    operators: list[OperatorChange]

    @property
    def regressions(self) -> list[OperatorChange]:
        return [change for change in self.operators if change.regression]


def comparison_of(result: Mapping[str, Any]) -> Comparison:
    def run(given: Mapping[str, Any]) -> RunFigures:
        return RunFigures(given["path"], given["busy_ns"], given["idle_ns"], given["host_bound"])

    def figures(given: Mapping[str, Any] | None) -> OperatorFigures | None:
        if given is None:
            return None
        return OperatorFigures(given["name"], given["count"], given["total_time_ns"], given["median_ns"])

    changes = [
        OperatorChange(
            (each["b"] or each["a"])["name"],
            each["outcome"],
            each["regression"],
            each["change_percent"],
            each["impact_ns"],
            figures(each["a"]),
            figures(each["b"]),
        )
        for each in result["operators"]
    ]
    return Comparison(run(result["a"]), run(result["b"]), changes)
