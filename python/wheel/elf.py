"""Reads and changes the dynamic section of a 64-bit little-endian ELF file. No change moves a byte."""

from __future__ import annotations

import struct
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

SHT_DYNAMIC, SHT_DYNSYM, SHT_GNU_VERDEF, SHT_GNU_VERNEED = 6, 11, 0x6FFFFFFD, 0x6FFFFFFE
DT_NEEDED, DT_SONAME, DT_RPATH, DT_RUNPATH = 1, 14, 15, 29
STB_WEAK, STB_GNU_UNIQUE = 2, 10
SYMBOL_SIZE, SYMBOL_INFO = 24, 4


class Section(NamedTuple):
    start: int
    size: int
    link: int
    info: int


def is_elf(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(6) == b"\x7fELF\x02\x01"


def hash_of(name: str) -> int:
    """The hash that the System V ABI defines."""
    value = 0
    for byte in name.encode():
        value = (value << 4) + byte
        value = (value ^ (value & 0xF0000000) >> 24) & 0x0FFFFFFF
    return value


class Elf:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._data = bytearray(path.read_bytes())
        (self.machine,) = self._read("H", 18)
        (table,), (size, count) = self._read("Q", 40), self._read("HH", 58)
        headers = [self._read("4xI16xQQII", table + index * size) for index in range(count)]
        self._sections = {header[0]: Section(*header[1:]) for header in headers}
        self._strings = headers[self._sections[SHT_DYNAMIC].link][1]

    def save(self) -> None:
        self.path.write_bytes(self._data)

    def needed(self) -> list[str]:
        return [self._text(place) for place in self._places(DT_NEEDED)]

    def run_path(self) -> list[str]:
        return [folder for place in self._places(DT_RPATH, DT_RUNPATH) for folder in self._text(place).split(":")]

    def shorten_run_path(self, folders: list[str]) -> None:
        for place in self._places(DT_RPATH, DT_RUNPATH):
            self._set_text(place, ":".join(folders))

    def rename_libraries(self, names: dict[str, str]) -> None:
        """In its own name, and in those of the libraries that it needs. Its versions refer to the same strings."""
        for place in self._places(DT_NEEDED, DT_SONAME):
            self._set_text(place, names.get(self._text(place), self._text(place)))

    def rename_versions(self, prefixes: dict[str, str]) -> None:
        """Changes the start of the symbol versions that it defines or needs."""
        for hash_at, name_at in self._versions():
            (place,) = self._read("I", name_at)
            for old, new in prefixes.items():
                if self._text(place).startswith(old):
                    self._set_text(place, new + self._text(place)[len(old) :])
            struct.pack_into("<I", self._data, hash_at, hash_of(self._text(place)))

    def weaken_unique_symbols(self) -> None:
        symbols = self._sections[SHT_DYNSYM]
        for at in range(symbols.start + SYMBOL_INFO, symbols.start + symbols.size, SYMBOL_SIZE):
            if self._data[at] >> 4 == STB_GNU_UNIQUE:
                self._data[at] = STB_WEAK << 4 | self._data[at] & 0xF

    def _read(self, layout: str, at: int) -> tuple[int, ...]:
        return struct.unpack_from("<" + layout, self._data, at)

    def _text(self, place: int) -> str:
        start = self._strings + place
        return self._data[start : self._data.index(0, start)].decode()

    def _set_text(self, place: int, text: str) -> None:
        start, room = self._strings + place, len(self._text(place).encode())
        if len(text.encode()) > room:
            raise ValueError(f"{self.path}: '{text}' does not fit in place of '{self._text(place)}'")
        self._data[start : start + room] = text.encode().ljust(room, b"\0")

    def _places(self, *tags: int) -> list[int]:
        dynamic = self._sections[SHT_DYNAMIC]
        entries = struct.iter_unpack("<qQ", self._data[dynamic.start : dynamic.start + dynamic.size // 16 * 16])
        return [value for tag, value in entries if tag in tags]

    def _chain(self, at: int, count: int, next_at: int) -> Iterator[int]:
        for _ in range(count):
            yield at
            at += self._read("I", at + next_at)[0]

    def _versions(self) -> Iterator[tuple[int, int]]:
        """Where the hash and the name of each version are: in an Elf64_Verdef and its Verdaux, or in a Vernaux."""
        if defined := self._sections.get(SHT_GNU_VERDEF):
            for at in self._chain(defined.start, defined.info, 16):
                yield at + 8, at + self._read("I", at + 12)[0]
        if needed := self._sections.get(SHT_GNU_VERNEED):
            for at in self._chain(needed.start, needed.info, 12):
                count, first = self._read("2xH4xI", at)
                yield from ((version, version + 8) for version in self._chain(at + first, count, 12))
