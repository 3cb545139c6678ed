"""Reads the profiles of Ascend NPUs: as data frames, as files, and in place of torch_npu's parser.

profile = npupipe.load("./profile", steps=[2, 3])
frame = polars.DataFrame(profile["operators"])
"""

from ._commands import analyse, diff, export, merge
from ._errors import Error, LossWarning, ProfileWarning, UsageError
from ._library import version
from ._profile import Finding, Prediction, Profile, load
from ._results import (
    Account,
    Comparison,
    MemoryChange,
    OperatorChange,
    OperatorFigures,
    Part,
    PartChange,
    RunFigures,
    WholeChange,
)
from ._table import Column, Table
from ._torch import install

__all__ = [
    "Account",
    "Column",
    "Comparison",
    "Error",
    "Finding",
    "LossWarning",
    "MemoryChange",
    "OperatorChange",
    "OperatorFigures",
    "Part",
    "PartChange",
    "Prediction",
    "Profile",
    "ProfileWarning",
    "RunFigures",
    "Table",
    "UsageError",
    "WholeChange",
    "analyse",
    "diff",
    "export",
    "install",
    "load",
    "merge",
    "version",
]


def __getattr__(name: str) -> str:
    """The version is the library's, which is loaded only when it is needed."""
    if name == "__version__":
        return version()
    raise AttributeError(f"module 'npupipe' has no attribute {name!r}")
