import shutil

import npupipe
import pytest
from conftest import command, simulate

DEVICE_BOUND = "{layers: 3, extras: [steps], trial: {steps: 6, host_work: 0us, collective: 300us}}"


@pytest.fixture(scope="module")
def loop(tmp_path_factory):
    return simulate(tmp_path_factory.mktemp("loop") / "profile", 1000, DEVICE_BOUND)


def test_a_prediction_agrees_with_the_run_that_has_the_change(loop, tmp_path):
    faster = DEVICE_BOUND.replace("{layers", "{slowdown: {op_type: MatMulV2, percent: -50}, layers")
    truth = npupipe.load(simulate(tmp_path / "faster", 1000, faster)).what_if("none").measured_ns
    prediction = npupipe.load(loop).what_if("speedup:MatMul*=2")
    assert prediction.predicted_ns == pytest.approx(truth, rel=0.03)
    assert prediction.low_ns < prediction.predicted_ns < prediction.high_ns < prediction.measured_ns
    assert prediction.speedup > 1.03
    assert str(prediction).startswith("Make MatMul* 2 times as fast: ")


def test_several_changes_are_made_together(loop):
    profile = npupipe.load(loop)
    both = profile.what_if("overlap", "speedup:MatMul*=2")
    assert both.change == "overlap+speedup:MatMul*=2"
    assert both.predicted_ns < profile.what_if("speedup:MatMul*=2").predicted_ns


def test_the_default_changes_need_no_second_reading(loop, tmp_path):
    profile = npupipe.load(shutil.copytree(loop, tmp_path / "copy"))
    shutil.rmtree(tmp_path / "copy")
    overlap = profile.what_if("overlap")
    gains = {finding.kind: finding.gain_ns for finding in profile.findings}
    assert gains["overlap"] == overlap.measured_ns - overlap.predicted_ns


def test_a_pattern_that_matches_nothing_says_so(loop):
    prediction = npupipe.load(loop).what_if("speedup:Nothing*=2")
    assert prediction.predicted_ns == prediction.measured_ns
    assert "No kernel of the step matches" in prediction.assumption


def test_mistakes_are_refused_by_name(loop, job):
    with pytest.raises(npupipe.UsageError, match="'faster' is not a change"):
        npupipe.load(loop).what_if("faster")
    with pytest.raises(npupipe.UsageError, match="choose from device=0"):
        npupipe.load(loop).what_if("graph", device=7)
    with pytest.raises(npupipe.UsageError, match="several profiles"):
        npupipe.load(job).what_if("graph")


def test_the_flag_may_be_repeated_and_gives_the_combination_too(loop, tmp_path):
    command("export", loop, "-o", tmp_path, "--what-if", "fuse", "--what-if", "speedup:Flash*=4")
    changes = [line.split(",")[1] for line in (tmp_path / "what_if.csv").read_text().splitlines()[1:]]
    assert changes[0] == "none"
    assert changes[-2:] == ["speedup:Flash*=4", "fuse+speedup:Flash*=4"]
    refused = command("export", loop, "-o", tmp_path / "other", "--what-if", "speedup:Flash*", check=False)
    assert refused.returncode == 2
    assert "--what-if: 'speedup:Flash*' needs a pattern and a factor" in refused.stderr
