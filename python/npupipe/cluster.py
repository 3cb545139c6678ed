#!/usr/bin/env python3
"""Exports the captures on every node of a Ray cluster where they lie, and merges their summaries here."""

# A prefix has a copy of this file as its `npupipe-ray`, so it imports nothing from the package.

import argparse
import glob
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

NODE_LABEL = "ray.io/node-id"
LEAST_RAY = (2, 49)  # the first with label selectors
INPUTS_PER_CALL = 256  # keeps a command line short
MAX_CHOICES = 8  # of nodes for a capture, or tasks on shared storage would grow with the cluster
MORTAL = ("setpriv", "--pdeathsig", "KILL")  # Ray leaves the children of a worker that is killed running
MOVED_FILES = ("summary.json", "stats.json", "manifest.json")


@dataclass(frozen=True)
class Sighting:
    """A capture, as one node sees it."""

    path: str
    identity: str
    rank: str


@dataclass
class Capture:
    """A capture, with its path on each node that can read it."""

    rank: str
    paths: dict[str, str] = field(default_factory=dict)
    name: str = ""

    @property
    def path(self) -> str:
        return min(self.paths.values())


@dataclass(frozen=True)
class Export:
    status: int
    diagnostics: str
    files: dict[str, bytes]


# What runs on the nodes. Ray sends these functions along, so a node needs only npupipe itself.


def lines_of(program: str, arguments: list[str], given: bytes = b"") -> list[str]:
    """What `npupipe find` prints."""
    command = [*MORTAL, shutil.which(program) or "npupipe", "find", *arguments]
    run = subprocess.run(command, input=given, capture_output=True, check=False)
    if run.returncode != 0:
        raise RuntimeError(run.stderr.decode(errors="replace").strip())
    return run.stdout.decode().splitlines()


def unescape(text: str) -> str:
    return os.fsdecode(re.sub(rb"\\x(..)", lambda byte: bytes([int(byte[1], 16)]), text.encode()))


def find_captures(pattern: str, program: str) -> list[Sighting]:
    matches = sorted({os.path.realpath(match) for match in glob.glob(os.path.expandvars(pattern), recursive=True)})
    matches = [match for match in matches if os.access(match, os.R_OK)]
    found = set()
    for first in range(0, len(matches), INPUTS_PER_CALL):
        for line in lines_of(program, matches[first : first + INPUTS_PER_CALL]):
            identity, rank, path = line.split("\t")
            found.add(Sighting(os.path.realpath(unescape(path)), identity, rank))
    return sorted(found, key=lambda sighting: sighting.path)


def export_capture(capture: Capture, arguments: argparse.Namespace) -> Export:
    import ray

    path = capture.paths[ray.get_runtime_context().get_node_id()]
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.output / capture.name if arguments.format else Path(scratch)
        command = [*MORTAL, shutil.which(arguments.program) or "npupipe", "export", path, "-o", str(folder)]
        flags = ["--threads", "1", "--format", arguments.format or "summary", *arguments.force]
        run = subprocess.run([*command, *flags], capture_output=True, errors="replace", check=False)
        files = {name: (folder / name).read_bytes() for name in MOVED_FILES if run.returncode == 0}
    return Export(run.returncode, run.stderr, files)


# What runs here.


def tell(line: str) -> None:
    print("".join(c if c.isprintable() else ascii(c)[1:-1] for c in line), file=sys.stderr, flush=True)


class NodeGoneError(RuntimeError):
    def __init__(self) -> None:
        super().__init__("its node is gone")


class Cluster:
    """Scheduling and retries are Ray's. This only gives up on a task once no node that could run it is left."""

    def __init__(self, ray: Any) -> None:
        self.ray = ray
        self.nodes = {node["NodeID"]: node for node in ray.nodes() if node["Alive"]}
        self.failures: list[str] = []

    def spell(self, node: str) -> str:
        return f"{self.nodes[node]['NodeManagerHostname']} ({self.nodes[node]['NodeManagerAddress']})"

    def fail(self, message: str) -> None:
        self.failures.append(message)
        tell(f"error: {message}")

    def alive(self) -> set[str]:
        return {node["NodeID"] for node in self.ray.nodes() if node["Alive"]}

    def has_cpu(self, node: str) -> bool:
        return bool(self.nodes[node]["Resources"].get("CPU", 0) >= 1)

    def choose(self, nodes: list[str], turn: int) -> list[str]:
        """A head node often offers no CPU, and then works only if no other can."""
        able = [node for node in nodes if self.has_cpu(node)] or nodes
        return [able[(turn + i) % len(able)] for i in range(min(len(able), MAX_CHOICES))]

    def submit(self, task: Any, nodes: list[str], cpus: int, *arguments: object) -> Any:
        return task.options(
            num_cpus=cpus if self.has_cpu(nodes[0]) else 0,
            label_selector={NODE_LABEL: f"in({','.join(nodes)})"},
            scheduling_strategy="SPREAD",
        ).remote(*arguments)

    def results(self, tasks: dict[Any, list[str]]) -> Iterator[tuple[Any, Any]]:
        """Takes the nodes that can run each task. Gives each task with its result, or with why it has none."""
        pending = list(tasks)
        while pending:
            ready, pending = self.ray.wait(pending, num_returns=min(len(pending), 64), timeout=0.5)
            for task in ready:
                try:
                    yield task, self.ray.get(task)
                except self.ray.exceptions.RayError as error:
                    is_gone = self.alive().isdisjoint(tasks[task])
                    yield task, NodeGoneError() if is_gone else RuntimeError(str(error).strip().splitlines()[-1])
            if not ready:
                alive = self.alive()
                stranded = {task for task in pending if alive.isdisjoint(tasks[task])}
                pending = [task for task in pending if task not in stranded]
                for task in stranded:
                    self.ray.cancel(task)
                    yield task, NodeGoneError()

    def find(self, pattern: str, program: str) -> list[Capture]:
        search = self.ray.remote(find_captures)
        tasks = {self.submit(search, [node], 0, pattern, program): [node] for node in self.nodes}
        captures: dict[tuple[str, int], Capture] = {}
        for task, sightings in self.results(tasks):
            (node,) = tasks[task]
            if isinstance(sightings, Exception):
                self.fail(f"{self.spell(node)} was not searched: {sightings}")
                continue
            copies: Counter[str] = Counter()
            for seen in sightings:
                copies[seen.identity] += 1
                key = (seen.identity, copies[seen.identity])
                captures.setdefault(key, Capture(seen.rank)).paths[node] = seen.path
        return named([captures[key] for key in sorted(captures)], program)

    def attempts(self, captures: list[Capture], arguments: argparse.Namespace) -> Iterator[tuple[Capture, Any]]:
        """A capture whose chosen nodes are all gone gets others, while any that sees it is left."""
        export = self.ray.remote(export_capture)
        while captures:
            alive = self.alive()
            tasks = {}
            for turn, capture in enumerate(captures):
                nodes = self.choose([node for node in capture.paths if node in alive], turn)
                if not nodes:
                    yield capture, NodeGoneError()
                    continue
                job = replace(capture, paths={node: capture.paths[node] for node in nodes})
                task = self.submit(export, nodes, 1, job, arguments)
                tasks[task] = (capture, nodes)
            captures = []
            for task, result in self.results({task: nodes for task, (_, nodes) in tasks.items()}):
                if isinstance(result, NodeGoneError):
                    captures.append(tasks[task][0])
                else:
                    yield tasks[task][0], result

    def export(self, captures: list[Capture], arguments: argparse.Namespace, arrivals: Path) -> None:
        """Each capture that was exported gets a folder in `arrivals`, with the files that travelled."""
        for done, (capture, result) in enumerate(self.attempts(captures, arguments), 1):
            is_exported = isinstance(result, Export) and result.status == 0
            tell(f"[{done}/{len(captures)}] {capture.path}: {'done' if is_exported else 'failed'}")
            for line in result.diagnostics.splitlines() if isinstance(result, Export) else []:
                tell(f"  {line}")
            if is_exported:
                (arrivals / capture.name).mkdir()
                for name, content in result.files.items():
                    (arrivals / capture.name / name).write_bytes(content)
                continue
            rank = f"rank {capture.rank}, " if capture.rank else ""
            why = f"npupipe ended with status {result.status}" if isinstance(result, Export) else result
            self.fail(f"{rank}{capture.path} on {self.spell(min(capture.paths))} was not exported: {why}")


def named(captures: list[Capture], program: str) -> list[Capture]:
    """Gives each the subfolder that `npupipe export` would."""
    by_path = sorted(captures, key=lambda capture: capture.path)
    paths = b"".join(os.fsencode(capture.path) + b"\0" for capture in by_path)
    for index, name in enumerate(lines_of(program, ["--subfolders"], paths)):
        by_path[index].name = unescape(name)
    return captures


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="npupipe-ray", description=__doc__)
    parser.add_argument("address", metavar="ADDRESS", help="The cluster's HOST:PORT, or auto")
    parser.add_argument(
        "pattern",
        metavar="PATTERN",
        help="Captures or folders above them, such as '/data/*_ascend_pt'. Each node expands its own $VARIABLES in it",
    )
    parser.add_argument("-o", "--output", metavar="DIR", required=True, type=os.path.abspath, help="Where to write")
    parser.add_argument(
        "--format", metavar="LIST", default="", help="Also write these, such as csv,html, into DIR on each node"
    )
    parser.add_argument(
        "--force",
        action="store_const",
        const=["--force"],
        default=[],
        help="Overwrite files in DIR that its manifest does not list",
    )
    parser.add_argument(
        "--program",
        metavar="PATH",
        default=str(
            Path(__file__).parent / "bin/npupipe" if __package__ else Path(__file__).resolve().with_name("npupipe")
        ),
        help="npupipe, by default the one that came with this command. A node that lacks it uses the one on its PATH",
    )
    arguments = parser.parse_args()
    arguments.output = Path(arguments.output)
    if not arguments.pattern.startswith(("/", "$")):
        arguments.pattern = os.path.join(glob.escape(os.getcwd()), arguments.pattern)
    return arguments


def run(arguments: argparse.Namespace) -> int:
    try:
        import ray
    except ImportError:
        raise RuntimeError(
            f"{sys.executable} has no Ray; run this with the cluster's Python, or install npupipe[ray]"
        ) from None
    if tuple(int(part) for part in ray.__version__.split(".")[:2]) < LEAST_RAY:
        raise RuntimeError(f"Ray is {ray.__version__}, and this needs {LEAST_RAY[0]}.{LEAST_RAY[1]} or later")
    program = shutil.which(arguments.program) or shutil.which("npupipe")
    if program is None:
        raise RuntimeError(f"{arguments.program} cannot be run; name npupipe with --program")
    arguments.program = os.path.abspath(program)
    arguments.output.mkdir(parents=True, exist_ok=True)

    ray.cloudpickle.register_pickle_by_value(sys.modules[__name__])  # or each node would have to import this module
    ray.init(address=arguments.address, logging_level="error", log_to_driver=False)
    cluster = Cluster(ray)
    captures = cluster.find(arguments.pattern, arguments.program)
    if not captures:
        raise RuntimeError(f"none of {len(cluster.nodes)} nodes has a capture at {arguments.pattern}")
    tell(f"Found {len(captures)} captures on {len(cluster.nodes)} nodes")
    size = 1 + max((int(capture.rank) for capture in captures if capture.rank), default=0)
    with tempfile.TemporaryDirectory() as arrivals:
        cluster.export(captures, arguments, Path(arrivals))
        ray.shutdown()
        if not os.listdir(arrivals):
            raise RuntimeError("no capture was exported")
        spares_earlier = bool(cluster.failures) and (arguments.output / "manifest.json").exists()
        if spares_earlier:
            cluster.failures.append(f"{arguments.output} keeps its earlier result; this one is in incomplete/")
        merge = [arguments.program, "merge", arrivals, "-o", "incomplete" if spares_earlier else ".", "--collect"]
        merge += arguments.force
        if cluster.failures:  # so that the merge names the missing ranks
            merge += ["--ranks", str(size)]
        status = subprocess.run(merge, cwd=arguments.output, check=False).returncode
    for failure in cluster.failures:
        tell(f"error: {failure}")
    return 1 if cluster.failures else status


def main() -> int:
    try:
        return run(parse_arguments())
    except (RuntimeError, OSError, ValueError) as error:
        tell(f"error: {error}")
    except KeyboardInterrupt:
        tell("error: interrupted")
    return 1


if __name__ == "__main__":
    sys.exit(main())
