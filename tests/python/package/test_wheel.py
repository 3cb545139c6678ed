"""What only an installed wheel has."""

import csv
import importlib.metadata
import os
import subprocess
import tarfile

import npupipe
import pytest
from conftest import PACKAGE, folder_in, needs_wheel, python

pytestmark = needs_wheel


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_all_have_one_version():
    assert run("npupipe", "--version") == f"npupipe {npupipe.__version__}\n"
    assert importlib.metadata.version("npupipe") == npupipe.__version__


def test_the_real_captures_have_the_vendors_tables():
    checker = folder_in("NPUPIPE_TEST_TOOLS") / "check_captures.py"
    # It needs a later Python than the oldest.
    run("/usr/bin/python3", "-B", checker, PACKAGE / "bin/npupipe", "--captures", folder_in("NPUPIPE_TEST_DATA"))


def test_it_records_the_simulated_application(tmp_path):
    application = [folder_in("NPUPIPE_TEST_SIM_APP"), "--tasks", "300", "--truth", tmp_path / "truth.csv"]
    variables = {**os.environ, "OUT": str(tmp_path / "out"), "LISTEN": "127.0.0.1:0"}
    run("npupipe", "record", PACKAGE / "share/npupipe/configs/live.yaml", "--", *application, env=variables)

    def tasks_in(path):
        return sorted((row["task_id"], row["kernel_name"]) for row in csv.DictReader(path.read_text().splitlines()))

    assert tasks_in(tmp_path / "out/task_time.csv") == tasks_in(tmp_path / "truth.csv") != []


@pytest.mark.parametrize("compression", ["gz", "bz2", "xz"])
def test_it_reads_archives(training, tmp_path, compression):
    with tarfile.open(tmp_path / f"profile.tar.{compression}", f"w:{compression}") as archive:
        archive.add(training, "profile")
    assert npupipe.load(archive.name).account == npupipe.load(training).account


LIBRARIES_OF_AN_EXPORT = """
import ctypes, npupipe, sys
def mapped(): return {line.split(maxsplit=5)[5].strip() for line in open("/proc/self/maps") if ".so" in line}
before = mapped()
npupipe.export(sys.argv[1], sys.argv[2], formats="csv,html,sqlite,perfetto,chrome,jsonl")
print(*mapped() - before, sep="\\n")
"""


def test_it_takes_only_the_c_library_from_the_system(training, tmp_path):
    loaded = python("-c", LIBRARIES_OF_AN_EXPORT, training, tmp_path).stdout.splitlines()
    foreign = [os.path.basename(path) for path in loaded if not path.startswith(str(PACKAGE))]
    assert len(foreign) < len(loaded)
    assert all(name.startswith(("libm.", "libm-", "libdl", "librt", "libpthread", "libgcc_s")) for name in foreign)


def test_it_works_beside_another_cpp_library(training, tmp_path):
    """torch loads the system's C++ library for all to see. The loader says where each symbol was found."""
    code = "import ctypes; ctypes.CDLL('libstdc++.so.6', ctypes.RTLD_GLOBAL)" + LIBRARIES_OF_AN_EXPORT
    bindings = python("-c", code, training, tmp_path, LD_DEBUG="bindings").stderr.splitlines()
    own = [line.split(" to ")[1] for line in bindings if f"binding file {PACKAGE}" in line]
    assert any("npustdc++" in line for line in own)
    # Template functions have no version. Any copy of them does the same.
    assert [line for line in own if "libstdc++" in line and line.endswith("]")] == []


def test_each_bundled_library_has_its_notice():
    notices = importlib.metadata.distribution("npupipe").read_text("licenses/third-party.txt")
    sections = notices.split("=" * 80)[1:]
    licences = dict(zip(sections[0::2], sections[1::2]))
    bundled = ["lib" + path.name[3:] for path in (PACKAGE / "lib/npupipe/third-party").iterdir()]
    for file in [*bundled, "libarchive", "CLI.hpp", "concurrentqueue.h", "pbf_writer.hpp"]:
        (heading,) = [heading for heading in licences if file in heading.split("Files:")[1]]
        assert len(licences[heading]) > 100 or "blessing" in heading, file  # SQLite is in the public domain
    assert "civetweb" in notices.lower()  # the server of prometheus-cpp


def test_no_file_names_a_folder_of_the_build():
    own = [PACKAGE / "bin/npupipe", *PACKAGE.glob("lib/*.so"), *PACKAGE.glob("lib/npupipe/*.so")]
    assert [path for path in own if b"/libraries/lib" in path.read_bytes() or b"/tools/lib" in path.read_bytes()] == []


def test_the_ray_command_is_installed():
    assert run("npupipe-ray", "--help").startswith("usage: npupipe-ray")
    assert any("ray" in each and "extra" in each for each in importlib.metadata.requires("npupipe"))
    assert all("extra" in each for each in importlib.metadata.requires("npupipe"))
