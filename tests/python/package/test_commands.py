import json
import os
import shutil
import signal
import threading
import time

import npupipe
import pytest
from conftest import command, python, simulate


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.suffix in (".csv", ".html")}


def test_export_writes_what_the_command_does(training, tmp_path, capfd):
    command("export", training, "-o", tmp_path / "command", "--format", "csv,html")
    account = npupipe.export(training, tmp_path / "python", formats=["csv", "html"])
    assert files_in(tmp_path / "python") == files_in(tmp_path / "command")
    assert account.tasks == json.loads((tmp_path / "command/stats.json").read_bytes())["tasks"]
    assert account.complete
    assert capfd.readouterr() == ("", "")


def test_a_path_may_hold_any_bytes(training, tmp_path):
    folder = shutil.copytree(training, tmp_path / os.fsdecode(b"a,b=\xff \xe7\xae\x97"))
    (part,) = npupipe.export(folder, os.fsencode(folder) + b"-out").parts
    assert folder in (part.input, *part.input.parents)
    assert (part.output / "op_summary.csv").exists()


def test_merge_gives_the_tables_of_the_export(job, tmp_path):
    assert [part.state for part in npupipe.export(job, tmp_path / "export").parts] == ["exported"] * 3
    assert [part.state for part in npupipe.export(job, tmp_path / "export").parts] == ["unchanged"] * 3
    npupipe.merge(tmp_path / "export", tmp_path / "merged")
    assert (tmp_path / "merged/ranks.csv").read_bytes() == (tmp_path / "export/ranks.csv").read_bytes()


def test_diff_finds_what_the_command_does(tmp_path):
    before, after = simulate(tmp_path / "a", 2000), simulate(tmp_path / "b", 2000, "{slowdown: {percent: 50}}")
    printed = json.loads(command("diff", before, after, "--json", "--fail-over", 10, check=False).stdout)
    comparison = npupipe.diff(before, after, fail_over=10)
    assert len(comparison.regressions) == printed["regressions"] > 0
    assert [each.impact_ns for each in comparison.operators] == [each["impact_ns"] for each in printed["operators"]]
    worst = comparison.regressions[0]
    assert worst.after.median_ns == pytest.approx(1.5 * worst.before.median_ns, rel=0.1)
    whole = comparison.wholes[0]
    assert (comparison.passed, whole.regression, whole.after_ns) == (False, True, printed["wholes"][0]["b_ns"])
    assert sum(part.change_ns for part in whole.parts) == pytest.approx(whole.change_ns, abs=len(whole.parts))
    assert comparison.markdown == command("diff", before, after, "--markdown", "--fail-over", 10, check=False).stdout


def test_diff_takes_a_unit_and_allowances_and_writes_its_page(tmp_path):
    before, after = simulate(tmp_path / "a", 2000), simulate(tmp_path / "b", 4000, "{chip: 310B}")
    with pytest.warns(npupipe.ProfileWarning, match="settings differ"):
        refused = npupipe.diff(before, after, fail_over=50, unit=(1, 2))
        allowed = npupipe.diff(before, after, fail_over=50, unit=(1, 2), allow=["chip"], output=tmp_path / "page")
    assert refused.passed is False and "--allow chip" in refused.failures[0]
    assert allowed.passed and [each.unit for each in allowed.wholes] == ["call"]
    assert (tmp_path / "page/diff.md").read_text() == allowed.markdown


def test_analyse_writes_torch_npus_folder(training, tmp_path):
    (part,) = npupipe.analyse(shutil.copytree(training, tmp_path / "worker_ascend_pt"), types="text").parts
    assert {"analyse.done", "kernel_details.csv"} <= set(os.listdir(part.output))


@pytest.mark.parametrize(
    ("keywords", "flags", "kind"),
    [
        ({"formats": "cvs"}, ["--format", "cvs"], npupipe.UsageError),
        ({"steps": "x"}, ["--steps", "x"], npupipe.UsageError),
        ({"from_": "soon"}, ["--from", "soon"], npupipe.UsageError),
        ({"from_": "2s", "until": "1s"}, ["--from", "2s", "--until", "1s"], npupipe.UsageError),
        ({"analyses": "ideal"}, ["--analyses", "ideal"], npupipe.UsageError),
        ({"steps": 999}, ["--steps", "999"], npupipe.Error),
    ],
)
def test_an_error_has_the_message_of_the_command(training, tmp_path, keywords, flags, kind):
    printed = command("export", training, "-o", tmp_path / "a", *flags, check=False).stderr
    with pytest.raises(npupipe.Error) as raised:
        npupipe.export(training, tmp_path / "b", **keywords)
    assert type(raised.value) is kind
    assert f"error: {raised.value}" in printed.splitlines()


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"step": 1}, "load has no option 'step'"),
        ({"steps": []}, "--steps is empty"),
        ({"threads": 0}, "--threads: '0' is not a whole number from 1"),
        ({"names": "a\0b"}, "names holds a zero byte"),
    ],
)
def test_a_wrong_keyword_is_refused(training, keywords, message):
    with pytest.raises(npupipe.UsageError, match=message):
        npupipe.load(training, **keywords)


def test_a_missing_input_is_named(tmp_path):
    with pytest.raises(npupipe.Error, match="absent"):
        npupipe.load(tmp_path / "absent")


def test_losses_are_warnings_at_the_callers_line(killed, tmp_path):
    printed = command("export", killed, "-o", tmp_path).stderr.splitlines()
    with pytest.warns(npupipe.LossWarning) as caught:
        account = npupipe.load(killed).account
    assert [f"warning: {each.message}" for each in caught] == printed
    assert {each.filename for each in caught} == {__file__}
    assert not account.complete
    assert account.lost == json.loads((tmp_path / "stats.json").read_bytes())["lost"]


@pytest.fixture
def endless(large, tmp_path):
    """So many profiles that no test waits for their end."""
    return [shutil.copytree(large, tmp_path / f"copy{index}", copy_function=os.link) for index in range(200)]


def test_progress_ends_at_one(large):
    shares = []
    npupipe.load(large, progress=shares.append)
    assert shares == sorted(shares)
    assert shares[-1] == 1


def test_progress_is_shown_in_a_notebook_and_wiped(endless, tmp_path):
    code = """if True:
        import npupipe, signal, sys
        sys.modules["ipykernel"] = sys
        signal.signal(signal.SIGALRM, lambda *_: sys.exit())
        signal.setitimer(signal.ITIMER_REAL, 0.9)
        npupipe.export(sys.argv[2:], sys.argv[1], formats="jsonl,sqlite", threads=1)"""
    shown = python("-c", code, tmp_path / "out", *endless).stderr.split("\n")
    assert shown[1].startswith("npupipe:") and shown[1].endswith("%")
    assert shown[-2:] == [" " * len(shown[1]), ""]


def test_ctrl_c_from_another_thread_stops_the_work(endless, tmp_path):
    """That thread runs only if the GIL is free."""
    output = tmp_path / "out"

    def interrupt():
        while not any(output.glob("*/stats.json")):
            time.sleep(0.01)
        os.kill(os.getpid(), signal.SIGINT)

    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=interrupt, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        npupipe.export(endless, output, formats="jsonl,sqlite", threads=1)
    signal.signal(signal.SIGINT, earlier)
    assert len(list(output.glob("*/msprof.db"))) < len(endless)
    assert not (output / "ranks.csv").exists()


@pytest.mark.parametrize("keyword", ["format", "plugin"])
def test_the_name_of_a_flag_is_not_ignored(training, tmp_path, keyword):
    with pytest.raises(npupipe.UsageError, match=f"it is called '{keyword}s'"):
        npupipe.export(training, tmp_path, **{keyword: "html"})


def test_a_loaded_profile_is_not_taken_for_a_path(training, tmp_path, monkeypatch):
    profile = npupipe.load(training)
    monkeypatch.chdir(tmp_path)
    for call in (npupipe.diff, npupipe.export):
        for arguments in ((profile, training.with_name("other")), (training, profile)):
            with pytest.raises(npupipe.UsageError, match="must be a path, and not Profile"):
                call(*arguments)
