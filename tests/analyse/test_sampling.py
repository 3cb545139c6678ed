"""The sampled series against the vendor's exporter. Usage: test_sampling.py PROGRAM [TEST...]

It needs NPUPIPE_TEST_TOOLS, and an MSPROF_HOME that has the native library.
"""

import csv
import json
import math
import os
import sqlite3
import struct
import subprocess
import sys
import tempfile
import unittest
from contextlib import closing
from pathlib import Path

PROGRAM = sys.argv.pop(1)
TABLES = ("hbm", "ddr", "llc_read_write", "pcie", "hccs", "nic", "roce", "host_cpu_usage", "host_mem_usage")
DATABASE = "HBM DDR LLC PCIE HCCS NIC ROCE NETDEV_STATS QOS ACC_PMU SOC_BANDWIDTH_LEVEL SIO CPU_USAGE HOST_MEM_USAGE"
TEXTS = {"type", "mode", "eventName", "name"}
PARTS = TEXTS | {"deviceId", "hbmId", "llcId", "funcId", "accId", "cpuId"}
# The vendor's times go through a double, which has steps of 256 ns. Its rates over 2 ms are off by as much.
NEAR_NS = 512
NEAR_RATE = 3e-4


def run(*command):
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


def rows_of_csv(path):
    def value(cell):
        try:
            return float(cell)
        except ValueError:
            return cell

    if not path.exists():
        return None, []
    header, *rows = csv.reader(path.read_text().splitlines())
    return header, [[value(cell) for cell in row] for row in rows]


def rows_of_database(path, table):
    with closing(sqlite3.connect(path)) as database:
        columns = [row[1:3] for row in database.execute(f"PRAGMA table_info({table})")]
        if not columns:
            return None, []
        cells = {n: f"(SELECT value FROM STRING_IDS WHERE id = {n})" if n in TEXTS else n for n, _ in columns}
        order = [*(cell for name, cell in cells.items() if name in PARTS), "timestampNs"]
        query = f"SELECT {', '.join(cells.values())} FROM {table} ORDER BY {', '.join(order)}"
        return columns, database.execute(query).fetchall()


def is_near(expected, actual, slack):
    if isinstance(expected, str) or isinstance(actual, str):
        return expected == actual
    if expected > 1e15:
        return abs(expected - actual) <= NEAR_NS
    return math.isclose(expected, actual, rel_tol=NEAR_RATE, abs_tol=slack)


@unittest.skipUnless(os.environ.get("NPUPIPE_TEST_TOOLS") and os.environ.get("MSPROF_HOME"), "needs the exporter")
class SamplingByTheExporter(unittest.TestCase):
    def simulate(self, chip, **more):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.scratch = Path(scratch.name)
        scenario = {"tasks": 1500, "layers": 2, "chip": chip, "extras": ["sampling", "communication"], **more}
        (self.scratch / "scenario.yaml").write_text(json.dumps(scenario))
        run(PROGRAM, "sim", "-o", self.scratch / "run", "--scenario", self.scratch / "scenario.yaml")
        self.capture = next((self.scratch / "run").glob("PROF_*"))

    def rewrite(self, name, change):
        path = self.capture / name
        path.write_bytes(change(path.read_bytes()))
        Path(f"{path}.done").write_text(f"filesize:{path.stat().st_size}\n")

    def check(self, least_tables):
        theirs, ours = self.scratch / "theirs", self.scratch / "ours"
        exporter = Path(os.environ["NPUPIPE_TEST_TOOLS"], "vendor_export.py")
        run(sys.executable, exporter, self.capture, theirs)
        if not (theirs / "msprof.db").exists():  # on some chips the tables come without it
            run(sys.executable, exporter, self.capture, theirs, "db")
        run(PROGRAM, "export", self.capture, "-o", ours, "--format", "csv,sqlite", "--strict")
        pairs = {name: [rows_of_csv(side / f"{name}.csv") for side in (theirs, ours)] for name in TABLES}
        pairs |= {name: [rows_of_database(s / "msprof.db", name) for s in (theirs, ours)] for name in DATABASE.split()}
        for name, ((header, rows), (own_header, own_rows)) in pairs.items():
            with self.subTest(name):
                self.assertEqual(len(own_rows), len(rows))
                self.assertEqual(own_header, header)
                for row, own in zip(rows, own_rows, strict=True):
                    slack = 0.0021 if name in TABLES else 1e-6
                    self.assertTrue(all(is_near(a, b, slack) for a, b in zip(row, own, strict=True)), (row, own))
        self.assertGreaterEqual(sum(bool(rows) for (_, rows), _ in pairs.values()), least_tables)

    def test_two_devices_of_910b(self):
        self.simulate("910B", devices=2)
        self.check(21)

    def test_310b(self):
        self.simulate("310B")
        self.check(13)

    def test_310p(self):
        self.simulate("310P", extras=["sampling"])
        self.check(15)

    def test_910a(self):
        self.simulate("910A", extras=["sampling"])
        self.check(19)

    def test_950(self):
        self.simulate("950")
        self.check(10)

    def test_version_2_and_cache_writes(self):
        self.simulate("910B")
        writes = dict(zip((2, 0x13, 0x20, 0x22, 0x34, 0x36), (3, 0x14, 0x21, 0x23, 0x35, 0x37), strict=True))
        for side, suffix in ("host", ""), ("device_0", ".0"):
            self.rewrite(f"{side}/info.json{suffix}", lambda text: text.replace(b'"1.0"', b'"2.0"'))
            self.rewrite(f"{side}/sample.json", lambda text: text.replace(b':"read",', b':"write",'))

        def anew(pack):
            return lambda data: b"".join(
                pack(1767225599995000000 + 1000 * us, *rest) for us, *rest in struct.iter_unpack("<QQII", data)
            )

        hbm = anew(lambda ns, count, event, part: struct.pack("<4I2Q", 0, 0, event, part, count, ns))
        llc = anew(lambda ns, count, event, part: struct.pack("<4IQ", 0, count, writes.get(event, event), part, ns))
        self.rewrite("device_0/data/hbm.data.0.slice_0", hbm)
        self.rewrite("device_0/data/llc.data.0.slice_0", llc)
        self.check(21)

    def test_idle_pcie_and_accelerators_in_the_log(self):
        self.simulate("910B")
        idle = struct.pack("<3I", 0xFFFFF, 0, 0)
        self.rewrite("device_0/data/pcie.data.0.slice_0", lambda d: d[:12] + idle + d[24:-84] + idle + d[-72:])
        self.rewrite("device_0/data/stars_soc_profile.data.0.slice_0", lambda data: data[:64])

        def with_sample(log):
            bits, _, _, ticks = struct.unpack_from("<HHIQ", log, len(log) - 64)
            sequence = (bits + 0x40) & 0x3C0
            return log + struct.pack("<HHIQHH3I4Q", 26 | sequence, 0x6BD3, 0, ticks + 5, 0, 9, 0, 0, 0, 1, 2, 3, 4)

        self.rewrite("device_0/data/stars_soc.data.0.slice_0", with_sample)
        self.check(20)


if __name__ == "__main__":
    unittest.main()
