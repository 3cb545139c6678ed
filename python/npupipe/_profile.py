"""A profile in memory: its tables, its findings and its report."""

from __future__ import annotations

import html
import os
import tempfile
import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ._arguments import AnyPath, Paths, Progress, Reading, items_of
from ._call import Call
from ._errors import ProfileWarning, UsageError
from ._results import Account, account_of
from ._table import Table

if TYPE_CHECKING:
    from typing_extensions import Unpack


@dataclass(frozen=True)
class Finding:
    """A row of the table `findings`. A remark has no time at stake."""

    kind: str
    text: str
    advice: str
    time_ns: int | None
    share_percent: float | None
    gain_ns: int | None = None
    """How much shorter a step would get, where that was predicted."""

    def __str__(self) -> str:
        return f"{self.text} {self.advice}".strip()


@dataclass(frozen=True)
class Prediction:
    """A row of the table `what_if`. The times are those of the median step.

    Without launch times `predicted_ns` is None, and `low_ns` and `high_ns` are bounds.
    """

    change: str
    measured_ns: int
    predicted_ns: int | None
    low_ns: int
    high_ns: int
    title: str
    assumption: str
    device_id: int
    step_kind: str | None

    @property
    def speedup(self) -> float | None:
        """How many times as fast a step would be."""
        return self.measured_ns / self.predicted_ns if self.predicted_ns else None

    def __str__(self) -> str:
        span = f"{self.low_ns / 1e6:.3f} to {self.high_ns / 1e6:.3f} ms"
        after = span if self.predicted_ns is None else f"{self.predicted_ns / 1e6:.3f} ms ({span})"
        return f"{self.title}: {self.measured_ns / 1e6:.3f} ms -> {after}. {self.assumption}"


class Profile(Mapping[str, Table]):
    """The tables of a profile, by name. In a notebook it shows its report.

    Of several profiles it has the tables of their merge, such as `ranks`. Each other table has the rows of all of
    them, which the columns `profile` and `rank` tell apart. `parts` has each of them alone, by that name.
    """

    def __init__(self, call: Call, described: Mapping[str, Any], keywords: Mapping[str, object]) -> None:
        self._keywords = keywords
        self._tables = {each["name"]: Table(call, each) for each in described["tables"]}
        self.account: Account = account_of(described)
        self.parts: dict[str, Profile] = {
            part["name"]: Profile(call, part, {**keywords, "input": Path(part["input"]).absolute()})
            for part in described.get("parts", [])
            if part.get("tables")
        }

    def __getitem__(self, name: str) -> Table:
        if name not in self._tables:
            raise KeyError(f"this profile has no table {name!r}; it has {', '.join(self)}")
        return self._tables[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._tables)

    def __len__(self) -> int:
        return len(self._tables)

    def __repr__(self) -> str:
        return f"<npupipe.Profile of {self.account.tasks:,} tasks: {', '.join(self)}>"

    @cached_property
    def findings(self) -> list[Finding]:
        """What to try, with the largest gain first. It is empty if `analyses` left the findings out."""
        rows: list[Any] = list(self["findings"].rows()) if "findings" in self else []
        return [
            Finding(
                row["kind"],
                row["finding"],
                row["advice"] or "",
                row["time_ns"],
                row["share_percent"],
                row.get("gain_ns"),
            )
            for row in rows
        ]

    def what_if(self, change: str, *more: str, device: int | None = None, step_kind: str | None = None) -> Prediction:
        """Predicts a step's time after these changes together, such as "graph" or "speedup:MatMul*=2".

        By default it is for the first device, and for the kind of step that takes the most time. Unless the table
        `what_if` has the answer, the inputs are read again, so they must still be there.
        """
        if self.parts:
            raise UsageError(f"this is several profiles; ask one of them, such as parts[{next(iter(self.parts))!r}]")
        text = "+".join([change, *more])
        rows = self._rows_of(text)
        if not rows:
            keywords = {**self._keywords, "analyses": "what_if", "what_if": text, "labels": None, "torch": None}
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", ProfileWarning)  # `load` has given them
                call = Call("load", keywords, None)
            rows = Profile(call, call.result, keywords)._rows_of(text)
        if not rows:
            raise UsageError("no change can be predicted: the profile has no step whose kernels have start times")
        for row in rows:
            if device in (None, row["device_id"]) and step_kind in (None, row["step_kind"]):
                return Prediction(**{field.name: row[field.name] for field in fields(Prediction)})
        known = "; ".join(f"device={row['device_id']}, step_kind={row['step_kind']!r}" for row in rows)
        raise UsageError(f"there are no such steps; choose from {known}")

    def _rows_of(self, change: str) -> list[Any]:
        """Its rows in the table `what_if`, if every device and kind of step has one."""
        rows: list[Any] = list(self["what_if"].rows()) if "what_if" in self else []
        found = [row for row in rows if row["change"] == change]
        return found if len(found) == sum(row["change"] == "none" for row in rows) else []

    @cached_property
    def report(self) -> str:
        """The text of report.html. The inputs are read again for it, so they must still be there."""
        with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings():
            warnings.simplefilter("ignore", ProfileWarning)  # `load` has given them
            Call("export", {**self._keywords, "torch": None, "output": folder, "format": "html"}, None)
            return Path(folder, "report.html").read_text(encoding="utf-8")

    def to_parquet(self, folder: AnyPath, **options: Any) -> None:
        """Writes NAME.parquet for each table. The options are those of pyarrow.parquet.write_table."""
        os.makedirs(folder, exist_ok=True)
        for name, table in self.items():
            table.to_parquet(Path(os.fsdecode(folder), f"{name}.parquet"), **options)

    def _repr_html_(self) -> str:
        # Without the base, a link within the page would load the notebook into the frame.
        page = self.report.replace("<head>", '<head><base href="about:srcdoc">', 1)
        style = "width: 100%; height: 800px; border: 0"
        return f'<iframe title="npupipe" sandbox="allow-scripts" style="{style}" srcdoc="{html.escape(page)}"></iframe>'


def load(inputs: Paths, *, progress: Progress = None, **reading: Unpack[Reading]) -> Profile:
    """Reads a profile in any form, or all that are below a folder, and keeps its tables in memory.

    The keywords are the flags of `npupipe export`:

    - `steps`, `devices` and `streams` take a number, several, or text such as "1,4-6".
    - `names` takes patterns such as "MatMul*".
    - `from_` and `until` take nanoseconds, a timedelta, or text such as "1.5s".
    - `drop=True` leaves out what those choose, and keeps the rest.
    - `what_if` takes changes to predict, such as "speedup:MatMul*=2".
    - `analyses`, `torch`, `pmu`, `arch`, `topology`, `cube_cores`, `threads` and `memory_mib`.

    `progress` is True, False, or a function that gets the share that is done. By default it is shown on a terminal
    and in a notebook.
    """
    # An iterator can be read only once, and the report needs the keywords again.
    given: dict[str, Any] = {
        name: value if value is None else items_of(value) for name, value in {**reading, "input": inputs}.items()
    }
    call = Call("load", given, progress)
    for name in ("input", "topology"):
        if given.get(name) and (name, given[name]) != ("topology", ["none"]):
            given[name] = [Path(os.fsdecode(path)).absolute() for path in given[name]]
    return Profile(call, call.result, given)
