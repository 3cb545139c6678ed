"""`npupipe analyse` against torch_npu. Usage: test_agreement.py PROGRAM [TEST...]

The real run needs NPUPIPE_TEST_DATA and NPUPIPE_TEST_PROFILES. The others run torch_npu's parser, and also need
NPUPIPE_TEST_TOOLS, TORCH_NPU_HOME, and an MSPROF_HOME that has the native library.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from compare_outputs import compare

PROGRAM = sys.argv.pop(1)
OUTPUT = "ASCEND_PROFILER_OUTPUT"
PARSER = ("NPUPIPE_TEST_TOOLS", "TORCH_NPU_HOME", "MSPROF_HOME")
EVERYTHING = {
    "extras": ["communication", "steps", "marks", "memory", "torch"],
    "torch": {"records": ["memory", "stacks", "gc", "ranges", "backward"]},
}
TIED_ROWS = ("kernel_details.csv: Wait Time(us)",)
# From run to run, the parser takes either a collective or its first copy as an operator's task.
COLLECTIVE_TASKS = (
    "operator_details.csv: Device Self Duration(us)",
    "operator_details.csv: Device Total Duration(us)",
    "trace_view.json: Ascend Hardware (NPU 0), f torch_to_npu: missing",
    "trace_view.json: Communication (NPU 0), f torch_to_npu: extra",
)
MC2_RUNS = (
    "trace_view.json: Communication (NPU 0), X: rank_size",
    "trace_view.json: Python (CPU), s torch_to_npu: extra",
)
GRAPH_TASKS = tuple(
    f"trace_view.json: Ascend Hardware (NPU 0), {kind}"
    for kind in ("X: Batch Id", "X: Model Id", "f HostToDevice: missing")
)


def needs(*variables):
    return unittest.skipUnless(all(map(os.environ.get, variables)), f"needs {', '.join(variables)}")


def run(*command):
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


class Agreement(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        self.scratch = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.scratch)

    def copy_capture(self, name):
        folder = self.scratch / f"{name}_ascend_pt"
        shutil.copytree(Path(os.environ["NPUPIPE_TEST_DATA"], name, "raw"), folder, copy_function=shutil.copyfile)
        for path in [folder, *folder.rglob("*")]:
            path.chmod(0o755)
        return folder

    def differences_from_parser(self, folder):
        expected = self.scratch / f"expected_{folder.name}"
        run(sys.executable, Path(os.environ["NPUPIPE_TEST_TOOLS"], "torch_npu_export.py"), folder, expected)
        run(PROGRAM, "analyse", folder, "--types", "text")
        return compare(expected, folder / OUTPUT)


@needs("NPUPIPE_TEST_DATA", "NPUPIPE_TEST_PROFILES")
class RealRun(Agreement):
    def test_gives_the_published_files(self):
        profile = Path(os.environ["NPUPIPE_TEST_PROFILES"], "qwen-eager_ascend_pt")
        folder = self.copy_capture("910_93-torch-qwen")
        shutil.copyfile(profile / "profiler_info.json", folder / "profiler_info.json")
        run(PROGRAM, "analyse", folder)
        # The first was not published, and only later releases write the second.
        expected = {"analyse.done: extra", "task_time.csv: extra"}
        differences = compare(profile / OUTPUT, folder / OUTPUT)
        self.assertEqual(differences.keys(), expected, differences)


@needs("NPUPIPE_TEST_DATA", *PARSER)
class RealCapturesByTheParser(Agreement):
    def test_agrees_at_each_level(self):
        for name, level in ("910b-pypto-mul", 0), ("910b-ascendc-div-level1", 1), ("910b-eye-shapes", 2):
            with self.subTest(name):
                folder = self.copy_capture(name)
                config = {
                    "common_config": {"activities": ["ProfilerActivity.NPU"]},
                    "experimental_config": {"_profiler_level": f"Level{level}"},
                }
                (folder / "profiler_info.json").write_text(json.dumps({"config": config}))
                self.assertEqual(self.differences_from_parser(folder), {})


@needs(*PARSER)
class SimulatedJobsByTheParser(Agreement):
    """The differences that are expected are those that docs/vendor.md explains."""

    def check(self, scenario, expected=()):
        folder, file = self.scratch / "job_ascend_pt", self.scratch / "scenario.yaml"
        file.write_text(json.dumps({"tasks": 600, "layers": 2, **scenario}))
        run(PROGRAM, "sim", "-o", folder, "--scenario", file)
        differences = self.differences_from_parser(folder)
        self.assertEqual({kind: text for kind, text in differences.items() if not kind.startswith(expected)}, {})

    def test_level_0(self):
        self.check({"level": 0, "pmu": "none", **EVERYTHING}, TIED_ROWS + COLLECTIVE_TASKS)

    def test_level_1(self):
        self.check({"level": 1, **EVERYTHING}, TIED_ROWS + COLLECTIVE_TASKS)

    def test_collectives_on_the_ai_cpu(self):
        scenario = {"extras": ["communication", "torch"], "collectives": "ai_cpu", "mc2": True}
        self.check(scenario, TIED_ROWS + COLLECTIVE_TASKS + MC2_RUNS)

    def test_sampling_of_memory_io_and_links(self):
        scenario = {"extras": ["communication", "memory", "torch", "sampling"], "torch": {"records": ["memory"]}}
        self.check({"level": 1, **scenario}, TIED_ROWS + COLLECTIVE_TASKS)

    def test_graphs(self):
        graphs = {"kinds": ["captured", "engine"], "kernels": 8, "replays": 2, "alike": True}
        self.check({"level": 1, "extras": ["torch"], "graphs": graphs}, GRAPH_TASKS)


if __name__ == "__main__":
    unittest.main()
