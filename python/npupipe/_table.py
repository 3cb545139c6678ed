"""One table of a profile."""

from __future__ import annotations

import ctypes
import importlib
import os
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from ._arguments import AnyPath
from ._arrow import Cell, Stream, rows_of
from ._call import Call
from ._library import TEXT_VIEWS, capsules, library


@dataclass(frozen=True)
class Column:
    name: str
    type: str  # "text", "integer", "real", "duration" or "instant"
    unit: str  # "ns" for the last two. An instant counts from the Unix epoch
    header: str  # in the CSV file
    help: str


def needed(module: str, purpose: str) -> Any:
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(f"{purpose} needs {module.split('.')[0]}; install it", name=error.name) from error


class Table:
    """Give it to polars.DataFrame, pandas.DataFrame.from_arrow or pyarrow.table, or name it in a DuckDB query.

    It can be read any number of times. Texts are strings, real numbers float64, and all others int64. A value that is
    unknown is null.
    """

    def __init__(self, call: Call, described: Mapping[str, Any]) -> None:
        self._call = call
        self._index: int = described["index"]
        self._row_count: int = described["rows"]
        self.name: str = described["name"]
        self.help: str = described["help"]
        self.columns = [
            Column(each["name"], each["type"], each["unit"], each["header"], each["help"])
            for each in described["columns"]
        ]

    def __len__(self) -> int:
        return self._row_count

    def __repr__(self) -> str:
        return f"<npupipe.Table {self.name}, {len(self):,} rows: {', '.join(each.name for each in self.columns)}>"

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """Arrow's PyCapsule interface. As it allows, the requested schema is not looked at."""
        # polars keeps texts as views, and would convert any other layout, but it does not request a schema. The others
        # get plain utf8, because many of pyarrow's functions do not take views.
        caller = sys._getframe().f_back
        is_polars = caller is not None and caller.f_globals.get("__name__", "").startswith("polars.")
        return capsules().npupipe_stream_capsule(ctypes.byref(self._open(TEXT_VIEWS if is_polars else 0)))

    def rows(self) -> Iterator[dict[str, Cell]]:
        """Each row as a dict. This needs no other package, and is much slower than a data frame."""
        names = [column.name for column in self.columns]
        stream = self._open()
        try:
            for row in rows_of(stream, [column.type for column in self.columns]):
                yield dict(zip(names, row))
        finally:
            stream.release(ctypes.byref(stream))

    def to_pandas(self) -> Any:
        """A pandas frame whose integers stay exact. pandas by itself makes floats of a column that has a null."""
        pandas, pyarrow = needed("pandas", "to_pandas"), needed("pyarrow", "to_pandas")
        table = pyarrow.RecordBatchReader.from_stream(self).read_all()
        return table.to_pandas(types_mapper={pyarrow.int64(): pandas.Int64Dtype()}.get)

    def to_parquet(self, path: AnyPath, **options: Any) -> None:
        """Writes a Parquet file. The options are those of pyarrow.parquet.write_table."""
        parquet, pyarrow = needed("pyarrow.parquet", "to_parquet"), needed("pyarrow", "to_parquet")
        parquet.write_table(pyarrow.RecordBatchReader.from_stream(self).read_all(), os.fsdecode(path), **options)

    def _open(self, flags: int = 0) -> Stream:
        stream = Stream()
        if library().npupipe_call_open_table(self._call.handle, self._index, flags, ctypes.byref(stream)) != 0:
            raise MemoryError
        return stream
