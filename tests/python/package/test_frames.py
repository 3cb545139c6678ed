"""Each library of data frames takes a table directly, and gets the cells that `Table.rows` reads."""

import gc
import re
import shutil
from pathlib import Path

import npupipe
import pytest
from conftest import python
from pytest import importorskip


@pytest.fixture(scope="module", params=["training", "large", "job"])
def profile(request):
    return npupipe.load(request.getfixturevalue(request.param))


def test_pyarrow_finds_every_table_valid(profile):
    pyarrow = importorskip("pyarrow")
    types = {"text": pyarrow.string(), "real": pyarrow.float64()}
    for table in profile.values():
        frame = pyarrow.table(table)
        frame.validate(full=True)
        assert frame.schema.types == [types.get(column.type, pyarrow.int64()) for column in table.columns]
        assert frame.to_pylist() == list(table.rows())
    start = pyarrow.table(profile["op_summary"]).schema.field("start_ns").metadata
    assert (start[b"unit"], start[b"header"]) == (b"ns", b"Task Start Time(us)")


def test_the_views_that_polars_gets_are_valid(profile):
    pyarrow = importorskip("pyarrow")
    frame = eval(
        "convert(table)", {"__name__": "polars.test", "convert": pyarrow.table, "table": profile["op_summary"]}
    )
    frame.validate(full=True)
    assert frame.schema.field("name").type == pyarrow.string_view()
    assert frame.to_pylist() == list(profile["op_summary"].rows())


def test_polars(profile):
    polars = importorskip("polars")
    for table in profile.values():
        frame = polars.DataFrame(table)
        assert frame.columns == [column.name for column in table.columns]
        assert frame.to_dicts() == list(table.rows())


def test_pandas(profile):
    pandas = importorskip("pandas", "3")
    for table in profile.values():
        assert pandas.DataFrame.from_arrow(table).shape == table.to_pandas().shape == (len(table), len(table.columns))
    starts = [row["start_ns"] for row in profile["task_time"].rows()]
    assert pandas.DataFrame.from_arrow(profile["task_time"])["start_ns"].tolist() == starts
    assert profile["op_summary"].to_pandas()["context_id"].dtype == pandas.Int64Dtype()


def test_duckdb(profile):
    duckdb = importorskip("duckdb")
    tasks = profile["task_time"]
    expected = [(len(tasks), max(row["end_ns"] for row in tasks.rows()))]
    for _ in range(2):
        assert duckdb.sql("select count(*), max(end_ns) from tasks").fetchall() == expected


def test_parquet(profile, tmp_path):
    parquet = importorskip("pyarrow.parquet")
    profile.to_parquet(tmp_path / "new")
    assert {file.stem for file in (tmp_path / "new").iterdir()} == set(profile)
    assert parquet.read_table(tmp_path / "new/op_summary.parquet").to_pylist() == list(profile["op_summary"].rows())


def test_a_frame_outlives_its_profile(large):
    pyarrow = importorskip("pyarrow")
    names = pyarrow.table(npupipe.load(large)["task_time"])["kernel_name"]
    gc.collect()
    assert names.to_pylist() == [row["kernel_name"] for row in npupipe.load(large)["task_time"].rows()]


def test_a_stream_that_nobody_takes_does_not_hide_an_exception(training):
    with pytest.raises(ZeroDivisionError):
        print(npupipe.load(training)["op_summary"].__arrow_c_stream__(), 1 / 0)


def test_none_of_them_is_imported_unasked(training):
    code = "import npupipe, sys; npupipe.load(sys.argv[1]).findings; print(*sys.modules)"
    assert not {"pandas", "polars", "pyarrow", "duckdb", "numpy"} & set(python("-c", code, training).stdout.split())


def test_the_manuals_examples_run(training, job, tmp_path, monkeypatch):
    for module in ("polars", "pandas", "duckdb"):
        importorskip(module)
    monkeypatch.chdir(tmp_path)
    for name in ("profile", "before", "after"):
        shutil.copytree(training, name)
    shutil.copytree(job, "job")
    for name in ("python.md", "guides/notebook.md"):
        page = (Path(__file__).parents[3] / "docs" / name).read_text("utf-8")
        python("-c", "".join(re.findall(r"^```python\n(.*?)^```", page, re.MULTILINE | re.DOTALL)))
    assert Path("tables/report.html").exists() and Path("operators.parquet").exists()
