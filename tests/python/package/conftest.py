"""The tests use the package that Python finds: an installed wheel, or the one in PYTHONPATH=$PWD/build/site."""

import os
import subprocess
import sys
from pathlib import Path

import npupipe
import pytest

PACKAGE = Path(npupipe.__file__).parent
TRAINING = "{devices: 2, layers: 2, extras: [communication, steps, marks, memory, torch]}"

needs_wheel = pytest.mark.skipif(not (PACKAGE.parent / "npupipe-torch.pth").exists(), reason="no wheel is installed")


def command(*arguments, check=True, **options):
    run = subprocess.run([PACKAGE / "bin/npupipe", *map(str, arguments)], capture_output=True, text=True, **options)
    assert not check or run.returncode == 0, run.stderr
    return run


def python(*arguments, check=True, **variables):
    environment = {**os.environ, **{name: str(value) for name, value in variables.items()}}
    run = subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True, env=environment)
    assert not check or run.returncode == 0, run.stderr
    return run


def simulate(folder, tasks, scenario="{}", *flags):
    file = folder.with_name(folder.name + ".yaml")
    file.write_text(scenario)
    command("sim", "-o", folder, "--tasks", tasks, "--scenario", file, *flags)
    return folder


def folder_in(variable):
    if variable not in os.environ:
        pytest.skip(f"{variable} is not set")
    return Path(os.environ[variable])


@pytest.fixture(scope="session")
def training(tmp_path_factory):
    return simulate(tmp_path_factory.mktemp("training") / "profile", 1500, TRAINING)


@pytest.fixture(scope="session")
def job(tmp_path_factory):
    return simulate(tmp_path_factory.mktemp("job") / "job", 600, "{}", "--ranks", 3, "--slow-rank", 1)


@pytest.fixture(scope="session")
def killed(tmp_path_factory):
    return simulate(tmp_path_factory.mktemp("killed") / "profile", 1000, "{faults: {kill_after: 400}}")


@pytest.fixture(scope="session")
def large(tmp_path_factory):
    """It has more rows than the first two batches of a table hold."""
    return simulate(tmp_path_factory.mktemp("large") / "profile", 20000, "{level: 0, pmu: none}")


@pytest.fixture
def qwen():
    return folder_in("NPUPIPE_TEST_DATA") / "910_93-torch-qwen"


def pytest_configure(config):
    config.addinivalue_line("filterwarnings", "ignore::npupipe.ProfileWarning")
