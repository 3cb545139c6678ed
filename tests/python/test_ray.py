"""Runs npupipe-ray on a head and two workers. `make test-cluster` gives it a network that has only loopback."""

import contextlib
import csv
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path
from unittest import mock

from ray.cluster_utils import Cluster

BUILD = Path(os.environ["NPUPIPE_BUILD"]).resolve()
RANKS = 8

# Stands in for npupipe. It logs each export, and on a doomed node it says so and never ends.
WRAPPER = """#!/bin/sh
if [ "$1" = export ]; then
    if [ -e "$DISK.doomed" ]; then touch "$DISK.busy"; exec sleep 600; fi
    echo "$DISK $2" >>"{log}"
    sleep 0.2
fi
exec "{program}" "$@"
"""


def wait_until(condition, what):
    deadline = time.monotonic() + 120
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(what)
        time.sleep(0.1)


def rows_of(table):
    return list(csv.DictReader(table.read_text().splitlines()))


class Node:
    """$DISK names a folder that only this node looks into."""

    def __init__(self, cluster, disk, **options):
        self.disk = disk
        with mock.patch.dict(os.environ, DISK=str(disk)):
            self.node = cluster.add_node(object_store_memory=80_000_000, **options)

    def kill(self):
        """With all that it started, which is known by the variable that they inherit."""
        for entry in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                if f"DISK={self.disk}\0".encode() in (entry / "environ").read_bytes():
                    os.kill(int(entry.name), signal.SIGKILL)
        for suffix in (".doomed", ".busy"):
            self.disk.with_suffix(suffix).unlink(missing_ok=True)


class RayRun(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        assert [name for _, name in socket.if_nameindex()] == ["lo"], "run this with `make test-cluster`"
        cls.root = Path(tempfile.mkdtemp(prefix="ray"))
        cls.addClassCleanup(shutil.rmtree, cls.root)
        cls.shared = cls.root / "shared 数据"
        npupipe = BUILD / "npupipe"
        simulate = [npupipe, "sim", "-o", cls.shared, "--ranks", str(RANKS), "--slow-rank", "5", "--tasks", "4000"]
        subprocess.run(simulate, check=True, capture_output=True)
        for rank in range(RANKS):
            capture = next((cls.shared / f"rank_{rank}").glob("PROF_*"))
            capture.rename(capture.with_name(f"PROF_{rank}"))  # real captures differ in name
            (cls.shared / f"rank_{rank}/profiler_info_{rank}.json").write_text("{}")
            shutil.copytree(cls.shared / f"rank_{rank}", cls.root / f"disk{1 + rank // 4}/rank_{rank}")
        subprocess.run([npupipe, "export", cls.shared, "-o", cls.root / "local"], check=True, capture_output=True)
        cls.expected = (cls.root / "local/ranks.csv").read_text()

        cls.exports = cls.root / "exports.txt"
        cls.wrapper = cls.root / "wrapper"
        cls.wrapper.write_text(WRAPPER.format(log=cls.exports, program=npupipe))
        cls.wrapper.chmod(0o755)
        os.environ["RAY_TMPDIR"] = str(cls.root)
        # So that a dead node is noticed in seconds.
        os.environ.update(RAY_health_check_initial_delay_ms="0", RAY_health_check_period_ms="1000")
        cls.cluster = Cluster(shutdown_at_exit=False)
        head = Node(cls.cluster, cls.root / "disk0", num_cpus=0, include_dashboard=False)
        cls.addClassCleanup(head.kill)
        cls.workers = {}
        cls.addClassCleanup(lambda: [worker.kill() for worker in cls.workers.values()])

    def setUp(self):
        for number in (1, 2):
            if number not in self.workers:
                self.workers[number] = Node(self.cluster, self.root / f"disk{number}", num_cpus=1)
        self.exports.write_text("")
        self.output = self.root / self.id()

    def start(self, pattern, *flags):
        command = [sys.executable, BUILD / "npupipe-ray", self.cluster.address, pattern, "-o", self.output, *flags]
        return subprocess.Popen([*command, "--program", self.wrapper], stdout=-1, stderr=-1, text=True)

    def finish(self, process, status):
        out, err = process.communicate(timeout=240)
        self.assertEqual(process.returncode, status, out + err)
        return out, err

    def kill(self, number):
        worker = self.workers.pop(number)
        self.cluster.remove_node(worker.node, allow_graceful=False)
        worker.kill()

    def run_and_kill_second_worker(self, pattern, status):
        disk = self.workers[2].disk
        disk.with_suffix(".doomed").touch()
        process = self.start(pattern)
        wait_until(lambda: disk.with_suffix(".busy").exists() or process.poll() is not None, "an export on the worker")
        self.assertIsNone(process.poll(), "the doomed worker got no capture")
        self.kill(2)
        return self.finish(process, status)

    def test_captures_on_shared_storage_are_read_once_each_and_give_the_local_result(self):
        out, err = self.finish(self.start(f"{self.shared}/rank_*"), 0)
        self.assertEqual((self.output / "ranks.csv").read_text(), self.expected)
        self.assertIn("Rank 5 (simulator-5, device 0) holds the others up", out)
        self.assertIn(f"[{RANKS}/{RANKS}]", err)
        self.assertEqual(len(self.exports.read_text().splitlines()), RANKS)
        self.assertEqual(
            {file.name for file in self.output.glob("*/*")}, {"summary.json", "stats.json", "manifest.json"}
        )
        merge = [BUILD / "npupipe", "merge", self.output, "-o", self.output, "--trace", "0,5"]
        self.assertIn("Wrote 2 ranks", subprocess.run(merge, check=True, capture_output=True, text=True).stdout)

    def test_captures_on_the_nodes_own_disks_are_read_where_they_lie(self):
        self.finish(self.start("$DISK", "--format", "csv"), 0)
        self.assertEqual((self.output / "ranks.csv").read_text(), self.expected)
        self.assertEqual(len(list(self.output.glob("*/op_summary.csv"))), RANKS)
        for line in self.exports.read_text().splitlines():
            disk, capture = line.split(" ", 1)
            self.assertTrue(capture.startswith(disk), line)

    def test_archives_and_exported_tables_are_read_like_captures(self):
        sent = self.root / "sent"
        shutil.make_archive(str(sent / "rank_0"), "gztar", self.shared, "rank_0")
        (sent / "rank_1").mkdir()
        shutil.copy(self.root / "local/rank_1/op_summary.csv", sent / "rank_1")
        (sent / "rank_1/profiler_info_1.json").write_text('{"rank_id": 1}')
        self.finish(self.start(f"{sent}/*"), 0)
        # The raw capture says that the job has more ranks than these two.
        is_missing = [row["Status"] == "missing" for row in rows_of(self.output / "ranks.csv")]
        self.assertEqual(is_missing, [False, False] + [True] * (RANKS - 2))
        self.assertEqual({summary.parent.name for summary in self.output.glob("*/summary.json")}, {"rank_0", "rank_1"})

    def test_no_capture_is_an_error(self):
        _, err = self.finish(self.start("/nowhere/*"), 1)
        self.assertIn("none of 3 nodes has a capture at /nowhere/*", err)

    def test_when_a_worker_is_killed_midway_the_other_reads_its_shared_captures(self):
        self.run_and_kill_second_worker(str(self.shared), 0)
        self.assertEqual((self.output / "ranks.csv").read_text(), self.expected)

    def test_when_all_workers_are_killed_the_head_reads_the_shared_captures(self):
        for worker in self.workers.values():
            worker.disk.with_suffix(".doomed").touch()
        process = self.start(str(self.shared))
        wait_until(lambda: self.workers[1].disk.with_suffix(".busy").exists(), "an export on a worker")
        self.kill(1)
        self.kill(2)
        self.finish(process, 0)
        self.assertEqual((self.output / "ranks.csv").read_text(), self.expected)

    def test_when_a_worker_is_killed_with_its_disk_its_ranks_are_named(self):
        _, err = self.run_and_kill_second_worker("$DISK", 1)
        missing = [int(row["Rank"]) for row in rows_of(self.output / "ranks.csv") if row["Status"] == "missing"]
        self.assertEqual(missing, [4, 5, 6, 7])
        for rank in missing:
            self.assertIn(f"error: rank {rank}, ", err)


if __name__ == "__main__":
    unittest.main(warnings="ignore")
