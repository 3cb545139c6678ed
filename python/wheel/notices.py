"""Finds the licence of a library, by the package that one of its files belongs to."""

from __future__ import annotations

import json
import shutil
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

# Code that conda's build of a package has compiled in, and whose licence that package lacks.
COMPILED_IN = {"prometheus-cpp": [Path(__file__).with_name("civetweb.txt")]}


class Notice(NamedTuple):
    title: str
    texts: tuple[Path, ...]


def from_conda(file: Path) -> Notice | None:
    for prefix in file.parents:
        for record in prefix.glob("conda-meta/*.json"):
            package = json.loads(record.read_bytes())
            if str(file.relative_to(prefix)) not in package["files"]:
                continue
            info = Path(package["extracted_package_dir"], "info")
            texts = [*info.glob("licenses/**/*")]
            texts += [prefix / name for name in package["files"] if name.startswith("share/licenses/")]
            texts += COMPILED_IN.get(package["name"], [])
            about = json.loads((info / "about.json").read_bytes()) if info.exists() else {}
            title = f"{package['name']} {package['version']}, {package['license']}, {about.get('home', '')}"
            return Notice(title.rstrip(", "), tuple(sorted(text for text in texts if text.is_file())))
    return None


def from_debian(file: Path) -> Notice | None:
    if shutil.which("dpkg-query") is None:
        return None
    # dpkg knows some libraries by /lib and others by /usr/lib.
    search = ["dpkg-query", "--search", "*" + str(file).removeprefix("/usr")]
    package = subprocess.run(search, capture_output=True, text=True, check=False).stdout.split(":")[0]
    text = Path("/usr/share/doc", package, "copyright")
    return Notice(package, (text,)) if package and text.exists() else None


def from_clone(file: Path) -> Notice | None:
    """CMake's FetchContent clones into NAME-src."""
    for folder in file.parents:
        if folder.name.endswith("-src"):
            return Notice(folder.name.removesuffix("-src"), tuple(sorted(folder.glob("LICENSE*"))))
    return None


def notices_of(files: Iterable[Path]) -> str:
    notices: dict[Notice, list[str]] = {}
    for file in files:
        real = file.resolve()
        notice = from_conda(real) or from_debian(real) or from_clone(real)
        if notice is None:
            print(f"warning: found no licence for {real}; add it before you pass the wheel on", file=sys.stderr)
        notices.setdefault(notice or Notice("Licence not found", ()), []).append(file.name)
    lines = ["This package holds these libraries. Most names of the shared ones begin with 'npu' in place of 'lib'."]
    for notice, names in sorted(notices.items()):
        lines += ["", "=" * 80, notice.title, f"Files: {', '.join(names)}", "=" * 80]
        lines += [text.read_text(encoding="utf-8", errors="replace") for text in notice.texts]
    return "\n".join(lines) + "\n"
