"""Copies the shared libraries that the package's files need into it, and writes their notices.

auditwheel cannot do this: it never bundles the C++ library, and an old system's is too old. A training job has its own
C++ library loaded already, so the copy must not be confused with that one. It gets another file name and other symbol
versions, and none of its symbols stays unique in the process.
"""

from __future__ import annotations

import argparse
import re
import shutil
import subprocess
from pathlib import Path

from elf import Elf, is_elf
from notices import notices_of

OF_THE_SYSTEM = re.compile(r"ld-linux|lib(c|m|dl|rt|pthread|npupipe)\.so")
UNWINDER = "libgcc_s.so.1"  # it keeps its name, because a process must have only one
OWN_VERSIONS = {"GLIBCXX_": "NPU_CXX_", "CXXABI_": "NPUABI_"}


def find_library(name: str, user: Elf, search: list[Path]) -> Elf:
    """The first folder of `search` holds the libraries that the build has found. The compiler's folders follow."""
    run_path = [Path(folder.replace("$ORIGIN", str(user.path.parent))) for folder in user.run_path()]
    for folder in [search[0], *run_path, *search[1:]]:
        path = folder / name
        if path.exists() and is_elf(path) and (library := Elf(path)).machine == user.machine:
            return library
    raise SystemExit(f"{user.path} needs {name}, which was not found")


def libraries_of(files: list[Path], search: list[Path]) -> dict[str, Path]:
    found: dict[str, Path] = {}
    users = [Elf(file) for file in files]
    while users:
        user = users.pop(0)
        for name in user.needed():
            if name not in found and not OF_THE_SYSTEM.match(name):
                users.append(find_library(name, user, search))
                found[name] = users[-1].path
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("package", type=Path)
    parser.add_argument("--notices", type=Path, required=True)
    parser.add_argument("--strip", required=True)
    parser.add_argument("--search", type=Path, nargs="+", required=True)
    parser.add_argument("--compiled-in", type=Path, nargs="+", required=True)
    arguments = parser.parse_args()

    own = sorted(path for path in arguments.package.rglob("*") if path.is_file() and is_elf(path))
    libraries = libraries_of(own, arguments.search)
    names = {name: name if name == UNWINDER else "npu" + name[len("lib") :] for name in libraries}
    folder = arguments.package / "lib/npupipe/third-party"
    folder.mkdir()
    copies = [shutil.copyfile(path, folder / names[name]) for name, path in libraries.items()]
    subprocess.run([arguments.strip, "--strip-unneeded", *copies], check=True)
    for path in own + copies:
        file = Elf(path)
        file.rename_libraries(names)
        file.rename_versions(OWN_VERSIONS)
        file.weaken_unique_symbols()
        relative = [each for each in file.run_path() if each.startswith("$ORIGIN")] if path in own else []
        file.shorten_run_path(relative or ["$ORIGIN"])
        file.save()

    arguments.notices.parent.mkdir(parents=True, exist_ok=True)
    arguments.notices.write_text(notices_of([*libraries.values(), *arguments.compiled_in]), encoding="utf-8")


if __name__ == "__main__":
    main()
