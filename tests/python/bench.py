"""The Python package's rows of the benchmark table."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path

import npupipe
import polars

PROGRAM = Path(npupipe.__file__).parent / "bin/npupipe"
TIMES = 5


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    if done.returncode != 0:
        raise RuntimeError(f"{command[0]} failed: {done.stderr}")
    return done


def seconds_of(work):
    start = time.perf_counter()
    _kept = work()  # freeing the result is not part of the work
    return time.perf_counter() - start


def simulate(folder, tasks, scenario):
    (folder.parent / "scenario.yaml").write_text(scenario)
    run(PROGRAM, "sim", "-o", folder, "--tasks", str(tasks), "--scenario", folder.parent / "scenario.yaml")
    (folder / "truth.csv").unlink()


def make_reference_load(folder):
    (raw,) = Path(os.environ["NPUPIPE_TEST_DATA"], "910_93-torch-qwen/raw").iterdir()
    enlarger = Path(os.environ["NPUPIPE_TEST_TOOLS"], "tile_capture.py")
    run(sys.executable, "-B", enlarger, raw, folder / "PROF_1", "--times", "240")


def print_row(work, own, beside, other, ratio, target, is_met):
    verdict = "met" if is_met else "**missed**"
    print(f"| {work} | {own:.3f} s | {beside} | {other:.3f} s | {ratio} | {target}: {verdict} |", flush=True)


def measure_frame(name, make):
    with tempfile.TemporaryDirectory() as scratch:
        load, output = Path(scratch, "load"), Path(scratch, "tables")
        make(load)
        os.sync()
        frames, exports = [], []
        for _ in range(TIMES):
            frames.append(seconds_of(lambda: polars.DataFrame(npupipe.load(load, progress=False)["op_summary"])))
            exports.append(seconds_of(lambda: run(PROGRAM, "export", load, "-o", output)))
            shutil.rmtree(output)
    own, other = min(frames), min(exports)
    work = f"{name} to a polars frame of `op_summary`"
    print_row(work, own, "Its export to `csv`", other, f"{own / other:.2f} ×", "≤ 1", own <= other)  # noqa: RUF001


def seconds_of_trial(trial, is_hooked):
    """The best of several calls in one process, each on a new copy, as an autotuner makes them."""
    copies = [shutil.copytree(trial, f"{trial}_{is_hooked}_{index}_ascend_pt") for index in range(TIMES)]
    script = Path(__file__).with_name("real_torch_npu.py")
    start = "import npupipe; npupipe.install();" if is_hooked else ""
    code = f"{start}import runpy; runpy.run_path({str(script)!r}, run_name='__main__')"
    output = run(sys.executable, "-B", "-c", code, *copies, umask=0o027).stdout
    for copy in map(Path, copies):
        rows = (copy / "ASCEND_PROFILER_OUTPUT/kernel_details.csv").read_text().splitlines()[1:]
        if len(rows) != 30 or (copy / "npupipe").exists() != is_hooked:
            raise RuntimeError(f"{copy} has not 30 kernels from the parser that was to be measured")
    return min(map(float, re.findall(r"^seconds=(.*)", output, re.MULTILINE)))


def measure_hook():
    with tempfile.TemporaryDirectory() as scratch:
        trial = Path(scratch, "trial")
        simulate(trial, 34, "{level: 1, streams: 1, extras: [torch]}")  # four tasks are not kernels
        own, other = seconds_of_trial(trial, True), seconds_of_trial(trial, False)
    work = "30 kernels through torch_npu's `analyse()`, with the hook"
    print_row(work, own, "Without it", other, f"{other / own:.1f} × less", "≥ 50", other >= 50 * own)  # noqa: RUF001


def main():
    warnings.simplefilter("ignore", npupipe.ProfileWarning)
    os.environ.pop("NPUPIPE_TORCH", None)
    if {"NPUPIPE_TEST_DATA", "NPUPIPE_TEST_TOOLS"} <= os.environ.keys():
        measure_frame("Reference load", make_reference_load)
    measure_frame("Rich load", lambda folder: simulate(folder, 10**6, "{level: 1, extras: [communication]}"))
    if {"TORCH_NPU_HOME", "MSPROF_HOME", "NPUPIPE_TEST_TOOLS"} <= os.environ.keys():
        measure_hook()
    else:
        print("TORCH_NPU_HOME, MSPROF_HOME or NPUPIPE_TEST_TOOLS is not set: the hook is left out", file=sys.stderr)


if __name__ == "__main__":
    main()
