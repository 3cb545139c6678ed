#!/usr/bin/env python3
"""Compare the CSV files and trace_view.json of two ASCEND_PROFILER_OUTPUT folders. Exits 0 if they agree.

Tables must have the same headers and the same rows in the same order. Numbers may differ by the vendor's rounding,
and rows that start together may change places.
Events must have the same process, thread, name, time and arguments. Ids may differ, if they link the same events.
"""

import csv
import json
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from decimal import Decimal, InvalidOperation
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any

Event = dict[str, Any]
Difference = tuple[str, str]  # its kind, and an example

NEAR_US = Decimal("0.006")
TIE_COLUMNS = {"Start Time(us)", "task_start(us)", "API Name"}
# The vendor takes these from times that went through a double, which has steps of 0.25 us.
COARSE_COLUMNS = {"Wait Time(us)", "Stage", "Preparing"}
NEAR_SAMPLE_US = Decimal("0.13")
NEAR_RATE = Decimal("0.0003")  # such a step, as a share of the time between two samples
SUMMED_COLUMNS = {"Computing", "Communication(Not Overlapped)", "Overlapped", "Communication", "Free", "Bubble"}


def tolerance(column: str, row: dict[str, str]) -> Decimal:
    if column in COARSE_COLUMNS:
        return Decimal("0.51")
    if row.get("Component") == "APP" and column == "Timestamp(us)":
        return NEAR_SAMPLE_US
    if column in SUMMED_COLUMNS or column.startswith(("Communication(", "Device ")):
        return Decimal("0.05") + Decimal(row[column]) / 100_000
    if column in ("Total Time(us)", "Time(us)"):
        return NEAR_US + Decimal("0.001") * int(row["Count"])
    if column == "Variance":
        return Decimal("0.002") * (1 + Decimal(row[column]).sqrt())
    return NEAR_US if column.endswith("(us)") else Decimal("0.002")


def is_same_cell(column: str, row: dict[str, str], actual: str) -> bool:
    try:
        return row[column] == actual or abs(Decimal(row[column]) - Decimal(actual)) <= tolerance(column, row)
    except InvalidOperation:
        return False


def read_table(path: Path) -> list[list[str]]:
    csv.field_size_limit(sys.maxsize)
    with path.open(newline="", encoding="utf-8") as file:
        header, *rows = csv.reader(file)
    for column in TIE_COLUMNS.intersection(header):
        ties = groupby(rows, key=itemgetter(header.index(column)))
        rows = [row for _, tied in ties for row in sorted(tied)]
    return [header, *rows]


def compare_table(expected: Path, actual: Path) -> Iterator[Difference]:
    (header, *rows), (own_header, *own_rows) = read_table(expected), read_table(actual)
    if header != own_header:
        yield f"{expected.name}: header", f"{header} != {own_header}"
        return
    if len(rows) != len(own_rows):
        yield f"{expected.name}: rows", f"{len(rows)} != {len(own_rows)}"
    for number, (cells, own_cells) in enumerate(zip(rows, own_rows, strict=False), 1):
        row = dict(zip(header, cells, strict=True))
        for column, own in zip(header, own_cells, strict=True):
            if not is_same_cell(column, row, own):
                yield f"{expected.name}: {column}", f"row {number}: {row[column]!r} != {own!r}"


def group_events(path: Path) -> dict[tuple[str, ...], list[Event]]:
    """Each list is in order of time. The end of an arrow gets the time of its start in place of their id."""
    events: list[Event] = json.loads(path.read_text(encoding="utf-8"), parse_float=Decimal)
    processes = {e["pid"]: e["args"]["name"] for e in events if e["name"] == "process_name"}
    labels = {e["pid"]: e["args"]["labels"] for e in events if e["name"] == "process_labels"}
    threads = {(e["pid"], e["tid"]): e["args"]["name"] for e in events if e["name"] == "thread_name"}
    starts = defaultdict(set)
    for event in events:
        if event["ph"] == "s":
            starts[event["cat"], event["id"]].add(event["ts"])
    groups = defaultdict(list)
    for event in events:
        process = f"{processes.get(event['pid'], '')} ({labels.get(event['pid'], '')})"
        thread = "" if event["name"].startswith("process_") else threads.get((event["pid"], event["tid"]), "")
        name = re.sub(r"^(HostToDevice|MsTx)_?\d+$", r"\1", event["name"])
        values = {key: event[key] for key in ("ts", "dur", "cat", "bp") if key in event} | event.get("args", {})
        values.pop("connection_id", None)
        values.pop("sort_index", None)
        if event["ph"] == "f":
            values["start of arrow"] = starts[event["cat"], event["id"]]
        group = groups[process, event["ph"], name, thread]
        if event["ph"] not in "MC" or values not in group:  # the vendor writes some of these twice
            group.append(values)
    for group in groups.values():
        group.sort(key=lambda values: (Decimal(values.get("ts", 0)), Decimal(values.get("dur", 0))))
    return groups


def is_same_value(expected: Any, actual: Any, is_rate: bool = False) -> bool:
    if isinstance(expected, set) and expected and actual:  # the vendor gives tasks that start together one id
        return all(any(is_same_value(one, own) for one in expected) for own in actual)
    if isinstance(expected, str) != isinstance(actual, str):
        return False
    try:
        near = NEAR_US + (abs(expected) / 1000 if isinstance(expected, Decimal) and expected < 1000 else 0)
        near += abs(expected) * NEAR_RATE if is_rate else 0
        return bool(expected == actual or abs(Decimal(expected) - Decimal(actual)) <= near)
    except (InvalidOperation, TypeError, ValueError):
        return False


def compare_trace(expected: Path, actual: Path) -> Iterator[Difference]:
    theirs, ours = group_events(expected), group_events(actual)
    for key in sorted(theirs.keys() | ours.keys()):
        process, phase, name, thread = key
        kind = f"trace_view.json: {process}, {phase if phase in 'XM' else f'{phase} {name}'}"
        left, right = theirs.get(key, [])[::-1], ours.get(key, [])[::-1]
        near = NEAR_SAMPLE_US if phase == "C" else NEAR_US
        while left or right:
            lead = Decimal(left[-1].get("ts", 0)) - Decimal(right[-1].get("ts", 0)) if left and right else 0
            if not right or lead < -near:
                yield f"{kind}: missing", f"{name} on {thread}: {left.pop()}"
            elif not left or lead > near:
                yield f"{kind}: extra", f"{name} on {thread}: {right.pop()}"
            else:
                one, own = left.pop(), right.pop()
                for field in sorted((one.keys() | own.keys()) - {"ts"}):
                    if not is_same_value(one.get(field), own.get(field), field.endswith("(MB/s)")):
                        yield f"{kind}: {field}", f"{name} at {one.get('ts')}: {one.get(field)!r} != {own.get(field)!r}"


def compare(expected: Path, actual: Path) -> dict[str, str]:
    """Returns each kind of difference, with its count and an example."""
    found: list[Difference] = []
    for name in sorted({path.name for folder in (expected, actual) for path in folder.iterdir()}):
        if not (actual / name).exists():
            found.append((f"{name}: missing", ""))
        elif not (expected / name).exists():
            found.append((f"{name}: extra", ""))
        elif name.endswith(".csv"):
            found += compare_table(expected / name, actual / name)
        elif name == "trace_view.json":
            found += compare_trace(expected / name, actual / name)
    counts, examples = Counter(kind for kind, _ in found), dict(reversed(found))
    return {kind: f"{count} times. {examples[kind][:400]}" for kind, count in counts.items()}


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(f"usage: {sys.argv[0]} EXPECTED ACTUAL\n\n{__doc__}")
    differences = compare(Path(sys.argv[1]), Path(sys.argv[2]))
    for kind, text in differences.items():
        print(f"{kind}: {text}")
    sys.exit(1 if differences else 0)
