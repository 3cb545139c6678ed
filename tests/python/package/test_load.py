import csv
import html
import re
import shutil
from datetime import timedelta
from decimal import Decimal

import npupipe
import pytest
from conftest import command, folder_in, simulate


def read_csv(path):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def is_written_as(value, column, cell):
    cell = cell.removesuffix("\t")
    if column.name == "summary":  # a path into the output folder, which `load` does not have
        return value is None
    if value is None:
        return cell in ("N/A", "", "0", "4294967295") or (column.type == "integer" and cell.isalpha())
    if column.type == "text":
        return cell in (value, f'"{value}"', f"'{value}")
    if column.type == "real":
        return float(cell) == pytest.approx(value, abs=0.00051)
    return Decimal(cell) * (1 if column.type == "integer" else 1000) == value


def assert_has_the_exported_tables(profile, folder):
    files = sorted(folder.glob("*.csv"))
    assert files
    for file in files:
        table, lines = profile[file.stem], read_csv(file)
        assert [column.header for column in table.columns] == list(lines[0])
        assert len(table) == len(lines)
        for row, line in zip(table.rows(), lines):
            for column in table.columns:
                assert is_written_as(row[column.name], column, line[column.header]), (file.name, column, row, line)


@pytest.mark.parametrize("name", ["training", "killed", "large", "job"])
def test_every_cell_is_that_of_the_csv_file(name, request, tmp_path):
    folder = request.getfixturevalue(name)
    command("export", folder, "-o", tmp_path)
    assert_has_the_exported_tables(npupipe.load(folder), tmp_path)


@pytest.mark.parametrize("name", ["triton-pair", "two-ranks-db-level1", "gpu"])
def test_exported_profiles_load_as_they_export(name, tmp_path):
    folder = folder_in("NPUPIPE_TEST_PROFILES") / name
    command("export", folder, "-o", tmp_path)
    profile = npupipe.load(folder)
    for part_name, part in (profile.parts or {".": profile}).items():
        assert_has_the_exported_tables(part, tmp_path / part_name)


def test_leaf_tasks_load_as_they_export(tmp_path):
    command("sim", "--pypto", "-o", tmp_path / "in")
    command("export", tmp_path / "in", "-o", tmp_path / "out")
    profile = npupipe.load(tmp_path / "in")
    assert len(profile["core_tasks"]) > 0
    assert_has_the_exported_tables(profile, tmp_path / "out")


def test_times_are_those_that_the_simulator_ran(large):
    truth = sorted(int(Decimal(row["task_start(us)"].strip()) * 1000) for row in read_csv(large / "truth.csv"))
    assert sorted(row["start_ns"] for row in npupipe.load(large)["task_time"].rows()) == truth


def test_a_real_capture_has_the_vendors_operators(qwen):
    vendor = read_csv(qwen / "expected/op_summary.csv")
    rows = list(npupipe.load(qwen / "raw")["op_summary"].rows())
    assert [row["name"] for row in rows] == [row["Op Name"] for row in vendor]
    assert [row["duration_ns"] / 1000 for row in rows] == pytest.approx(
        [float(row["Task Duration(us)"]) for row in vendor], abs=0.002
    )


@pytest.mark.parametrize(
    ("keywords", "flags"),
    [
        ({"steps": [1, 2]}, ["--steps", "1,2"]),
        ({"steps": iter([2]), "devices": 1}, ["--steps", "2", "--devices", "1"]),
        ({"names": ["*MatMul*", "hcom*"], "drop": True}, ["--names", "*MatMul*,hcom*", "--drop"]),
        ({"from_": 5_000_000, "until": timedelta(seconds=9)}, ["--from", "5ms", "--until", "9s"]),
    ],
)
def test_keywords_filter_as_the_flags_do(training, tmp_path, keywords, flags):
    command("export", training, "-o", tmp_path, *flags)
    assert_has_the_exported_tables(npupipe.load(training, **keywords), tmp_path)


def test_a_job_has_the_rows_of_all_its_ranks(job):
    profile = npupipe.load(job)
    rows = list(profile["op_summary"].rows())
    assert len(profile.parts) == len(profile["ranks"]) == 3
    assert {row["rank"] for row in rows} == {0, 1, 2}
    for name, part in profile.parts.items():
        own = [{key: row[key] for key in list(row)[2:]} for row in rows if row["profile"] == name]
        assert own == list(part["op_summary"].rows())
    assert profile.account.tasks == len(profile["task_time"])


def test_a_column_that_one_profile_lacks_is_null_in_its_rows(tmp_path):
    folders = [simulate(tmp_path / "bare", 50, "{pmu: none}"), simulate(tmp_path / "counted", 50, "{seed: 2}")]
    rows = list(npupipe.load(folders)["op_summary"].rows())
    assert {row["profile"] for row in rows if row["aic_total_cycles"] is not None} == {"counted"}
    assert {row["profile"] for row in rows} == {"bare", "counted"}


def test_bytes_that_are_not_utf8_are_spelt_out(tmp_path):
    rows = b"Name,Type,Accelerator Core,Start Time(us),Duration(us)\n"
    rows += b"bad\xff,Add,AI_CORE,1,1\n" + "算子,Add,AI_CORE,3,1\n".encode()
    (tmp_path / "kernel_details.csv").write_bytes(rows)
    assert [row["name"] for row in npupipe.load(tmp_path)["op_summary"].rows()] == ["bad\\xff", "算子"]


def test_findings_are_objects(training, tmp_path):
    command("export", training, "-o", tmp_path)
    written = read_csv(tmp_path / "findings.csv")
    findings = npupipe.load(training).findings
    assert [(each.kind, each.text) for each in findings] == [(row["Kind"], row["Finding"]) for row in written]


def test_a_missing_table_names_the_others(training):
    with pytest.raises(KeyError, match=r"no table 'operator'.*operators"):
        npupipe.load(training)["operator"]


def test_a_notebook_gets_the_report_of_the_same_filter(training, tmp_path, monkeypatch):
    command("export", training, "-o", tmp_path, "--format", "html", "--steps", "2")
    monkeypatch.chdir(training.parent)
    profile = npupipe.load(training.name, steps=iter([2]))
    monkeypatch.chdir(tmp_path)
    (page,) = re.fullmatch(
        r'<iframe [^>]*sandbox="allow-scripts"[^>]* srcdoc="([^"<>]*)"></iframe>', profile._repr_html_()
    ).groups()
    assert html.unescape(page).replace('<base href="about:srcdoc">', "") == (tmp_path / "report.html").read_text(
        "utf-8"
    )


def test_tables_need_their_input_no_more(training, tmp_path):
    table = npupipe.load(shutil.copytree(training, tmp_path / "copy"))["op_summary"]
    shutil.rmtree(tmp_path / "copy")
    assert list(table.rows()) == list(npupipe.load(training)["op_summary"].rows())
