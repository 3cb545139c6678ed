"""The hook, in a stand-in for torch_npu and, with TORCH_NPU_HOME, in the real package."""

import os
import shutil
from pathlib import Path

import pytest
from conftest import command, folder_in, needs_wheel, python, simulate

# Like the real one, it needs a pool of processes.
PARSER = """
import concurrent.futures, os
class NpuProfiler:
    @classmethod
    def analyse(cls, input_path, analysis_type="tensorboard_trace_handler", output_path=None, **kwargs):
        os.listdir(input_path)
        with concurrent.futures.ProcessPoolExecutor(1) as pool:
            print("original", pool.submit(os.path.basename, input_path).result(), analysis_type, output_path, kwargs)
"""
CALLER = """
from .analysis._npu_profiler import NpuProfiler
analyse = lambda *arguments, **keywords: NpuProfiler.analyse(*arguments, **keywords)
"""
IMPORT = "import sys; from torch_npu.profiler.profiler import analyse\n"
INSTALL = "import npupipe; npupipe.install()\n"


@pytest.fixture(scope="module")
def trial(tmp_path_factory):
    (info,) = simulate(tmp_path_factory.mktemp("trial") / "trial", 60, "{extras: [torch]}").rglob("profiler_info*.json")
    return info.parent


@pytest.fixture
def folder(trial, tmp_path):
    return shutil.copytree(trial, tmp_path / "profiles/worker_1_ascend_pt")


@pytest.fixture
def job(tmp_path):
    """Runs a user's script beside the stand-in."""

    def run(code, *arguments, parser=PARSER, caller=CALLER, **options):
        analysis = tmp_path / "torch_npu/profiler/analysis"
        analysis.mkdir(parents=True, exist_ok=True)
        (analysis / "_npu_profiler.py").write_text(parser)
        (analysis.parent / "profiler.py").write_text(caller)
        (tmp_path / "job.py").write_text(code)
        return python("-B", tmp_path / "job.py", *arguments, **options)

    return run


def output_of(folder):
    files = (folder / "ASCEND_PROFILER_OUTPUT").iterdir()
    return {file.name: file.read_bytes() if file.suffix == ".csv" else None for file in files}


def assert_analysed_by_npupipe(folder, *flags):
    written = output_of(folder)
    shutil.rmtree(folder / "ASCEND_PROFILER_OUTPUT")
    command("analyse", folder, *flags)
    assert "analyse.done" in written
    assert written == output_of(folder)


def make_chip_unknown(folder):
    for info in folder.glob("PROF_*/*/info.json*"):
        if info.suffix != ".done":
            info.write_text(info.read_text().replace('"platform_version":"', '"platform_version":"9'))


@pytest.mark.parametrize("start", [INSTALL + IMPORT, IMPORT + INSTALL, INSTALL + IMPORT + INSTALL])
def test_install_works_before_and_after_the_import(job, folder, start):
    run = job(start + "analyse(sys.argv[1], max_process_number=2, export_type=None)", folder)
    assert run.stdout == ""
    assert run.stderr.count("npupipe: wrote") == 1
    assert_analysed_by_npupipe(folder)


def test_the_export_type_is_followed(job, folder):
    job(INSTALL + IMPORT + "analyse(input_path=sys.argv[1], export_type=['db'])", folder)
    assert "kernel_details.csv" not in output_of(folder)
    assert_analysed_by_npupipe(folder, "--types", "db")


@needs_wheel
def test_without_the_variable_nothing_is_imported(job, folder):
    run = job(IMPORT + "analyse(sys.argv[1]); assert 'npupipe' not in sys.modules", folder)
    assert run.stdout.startswith("original")


@needs_wheel
@pytest.mark.parametrize(
    ("start", "variables"), [("", {"NPUPIPE_TORCH": 1}), ("import npupipe; npupipe.install()", {})]
)
def test_a_spawned_daemon_parses_with_npupipe(job, folder, start, variables):
    code = f"""{IMPORT}
def work(): analyse(sys.argv[1])
if __name__ == "__main__":
    {start}
    import multiprocessing
    worker = multiprocessing.get_context("spawn").Process(target=work, daemon=True)
    worker.start()
    worker.join()"""
    job(code, folder, **variables)
    assert_analysed_by_npupipe(folder)


def test_async_mode_returns_at_once_and_ends_before_the_exit(job, folder):
    # The program cannot start until the call has returned.
    code = """
import subprocess, threading
returned, start = threading.Event(), subprocess.Popen.__init__
subprocess.Popen.__init__ = lambda *arguments, **keywords: start(*arguments, **keywords) if returned.wait(20) else 1 / 0
analyse(sys.argv[1], async_mode=True)
returned.set()"""
    assert job(INSTALL + IMPORT + code, folder).stdout == ""
    assert_analysed_by_npupipe(folder)


def test_ctrl_c_does_not_hand_an_async_analysis_to_the_original(job, folder):
    # The job has a process group of its own, and signals it as a terminal does, once the program has started.
    code = """
import os, signal, subprocess
os.setpgrp()
signal.signal(signal.SIGINT, lambda *_: None)
wait = subprocess.Popen.communicate
subprocess.Popen.communicate = lambda process: os.killpg(os.getpid(), signal.SIGINT) or wait(process)
analyse(sys.argv[1], async_mode=True)"""
    assert job(INSTALL + IMPORT + code, folder).stdout == ""
    assert_analysed_by_npupipe(folder)


@pytest.mark.parametrize(
    ("arguments", "reason", "passed"),
    [
        ("'export_stack', 'out', metric='m'", "does not do export_stack", "export_stack out {'metric': 'm'}"),
        ("colour=1", "does not know the option colour", "tensorboard_trace_handler None {'colour': 1}"),
    ],
)
def test_another_kind_of_call_is_left_to_the_original(job, folder, arguments, reason, passed):
    run = job(INSTALL + IMPORT + f"analyse(sys.argv[1], {arguments})", folder)
    assert run.stdout == f"original {folder.name} {passed}\n"
    assert run.stderr == f"npupipe: torch_npu parses by itself: npupipe {reason}\n"


@pytest.mark.parametrize("options", ["", "async_mode=True"])
def test_only_the_folder_of_an_unknown_chip_is_left_to_the_original(job, folder, options):
    other = shutil.copytree(folder, folder.with_name("worker_2_ascend_pt"))
    make_chip_unknown(other)
    run = job(INSTALL + IMPORT + f"analyse(sys.argv[1], {options})", folder.parent)
    assert [line.split()[1] for line in run.stdout.splitlines()] == [other.name]
    (line,) = [line for line in run.stderr.splitlines() if str(other) in line]
    assert "by itself" in line and "chip" in line
    assert not (other / "ASCEND_PROFILER_OUTPUT").exists()
    assert_analysed_by_npupipe(folder)


def test_an_unknown_record_is_left_to_the_original(job, folder):
    (data,) = folder.glob("PROF_*/device_0/data")
    (data / "dvpp.data.0.slice_0").write_bytes(bytes(64))
    run = job(INSTALL + IMPORT + "analyse(sys.argv[1])", folder)
    assert run.stdout.startswith("original")
    assert run.stderr.count("\n") == 1 and "dvpp" in run.stderr


@pytest.mark.parametrize(
    "changes",
    [
        {"parser": PARSER.replace("**kwargs", "*, kwargs={}, mode=1")},
        {"parser": PARSER.replace("NpuProfiler", "Parser"), "caller": CALLER.replace("NpuProfiler", "Parser")},
        {"caller": PARSER + "analyse = NpuProfiler.analyse"},
    ],
)
def test_a_release_whose_hook_has_changed_parses_by_itself(job, folder, changes):
    run = job(INSTALL + IMPORT + "analyse(sys.argv[1])", folder, **changes)
    assert run.stdout.startswith("original")
    assert run.stderr.count("\n") == 1 and "this release" in run.stderr


@pytest.mark.parametrize(
    ("script", "reason"), [("#!/bin/sh\nkill -SEGV $$", "Segmentation"), ("", "cannot be started")]
)
def test_the_job_goes_on_if_the_program_fails(job, folder, tmp_path, script, reason):
    program = tmp_path / "broken"
    program.write_text(script)
    program.chmod(0o700)
    code = "npupipe._torch_parser.PROGRAM = sys.argv[2]; analyse(sys.argv[1])"
    run = job(INSTALL + IMPORT + code, folder, program)
    assert run.stdout.startswith("original")
    assert run.stderr.count("\n") == 1 and reason in run.stderr


def test_a_missing_folder_raises_what_the_original_does(job, tmp_path):
    run = job(INSTALL + IMPORT + "analyse(sys.argv[1])", tmp_path / "absent", check=False)
    assert "os.listdir" in run.stderr and "During handling" not in run.stderr


def analyse_with_real_package(folder):
    for variable in ("TORCH_NPU_HOME", "MSPROF_HOME", "NPUPIPE_TEST_TOOLS"):
        folder_in(variable)
    # Older releases write one export type and not a list. The later ones read both.
    info = folder / "profiler_info.json"
    info.write_text(info.read_text().replace('["text"]', '"text"'))
    for path in [folder, *folder.rglob("*")]:
        path.chmod(0o750 if path.is_dir() else 0o640)
    script = Path(__file__).parent.with_name("real_torch_npu.py")
    return python("-B", script, folder, NPUPIPE_TORCH=1, PATH=os.environ["PATH"] + os.pathsep + os.defpath)


@needs_wheel
def test_the_real_package_parses_with_npupipe(folder):
    assert "npupipe: wrote" in analyse_with_real_package(folder).stderr
    assert_analysed_by_npupipe(folder)


@needs_wheel
def test_the_real_package_takes_over(folder):
    (data,) = folder.glob("PROF_*/device_0/data")
    (data / "dvpp.data.0.slice_0").write_bytes(bytes(64))
    assert "by itself" in analyse_with_real_package(folder).stderr
    assert "kernel_details.csv" in output_of(folder)
    assert not (folder / "npupipe").exists()
