#!/usr/bin/env python3
"""Prints unicode_tables.def. The argument is the path of a libicuuc that has the version of Unicode that PHP has."""
import ctypes
import sys
import textwrap
from pathlib import Path
from typing import Any, Callable

CHARACTERS = [c for c in range(0x110000) if not 0xD800 <= c < 0xE000]
CASED, CASE_IGNORABLE, EAST_ASIAN_WIDTH = 49, 50, 0x1004  # Of UProperty.
FULL_WIDTH, WIDE = 3, 5

library_path = Path(sys.argv[1]).resolve()
library = ctypes.CDLL(str(library_path))


def icu(name: str) -> Any:
    return getattr(library, f"{name}_{library_path.suffixes[1][1:]}")


def print_table(kind: str, name: str, rows: list[str]) -> None:
    text = textwrap.fill(" ".join(f"{{{row}}}," for row in rows), 120, initial_indent="    ", subsequent_indent="    ")
    print(f"constexpr {kind} {name}[] = {{\n{text}\n}};")


def print_ranges(name: str, has: Callable[[int], bool]) -> None:
    ranges: list[list[int]] = []
    for c in filter(has, CHARACTERS):
        if ranges and ranges[-1][1] == c - 1:
            ranges[-1][1] = c
        else:
            ranges.append([c, c])
    print_table("Range", name, [f"{first:#x},{last:#x}" for first, last in ranges])


def map_fully(function: str, c: int, *options: object) -> list[int]:
    source, target, status = chr(c).encode("utf-16-le"), ctypes.create_string_buffer(32), ctypes.c_int(0)
    size = icu(function)(target, 16, source, len(source) // 2, *options, ctypes.byref(status))
    return [ord(part) for part in target.raw[: 2 * size].decode("utf-16-le")]


def print_mapping(name: str, simple: str, full: str, *options: object) -> None:
    runs: list[list[int]] = []  # First, last, step, distance.
    expansions = []
    for c in filter(lambda c: icu("u_getIntPropertyValue")(c, CASED), CHARACTERS):
        if len(parts := map_fully(full, c, *options)) > 1:
            expansions.append(f"{c:#x},{{{','.join(map(hex, parts))}}}")
        if not (distance := icu(simple)(c, 0) - c):
            continue
        first, last, step, last_distance = runs[-1] if runs else (0, 0, 0, 0)
        if distance == last_distance and c - last <= 2 and (first == last or c - last == step):
            runs[-1][1:3] = c, c - last
        else:
            runs.append([c, c, 1, distance])
    print_table("Run", f"{name}_runs", [f"{first:#x},{last:#x},{step},{by}" for first, last, step, by in runs])
    print_table("Expansion", f"{name}_expansions", expansions)


version = (ctypes.c_uint8 * 4)()
icu("u_getUnicodeVersion")(version)
print(f"// Made by make_unicode_tables.py from the Unicode Character Database {version[0]}.{version[1]}", end=" ")
print("(Unicode, Inc.; Unicode License v3).\n// clang-format off")
print_ranges("cased_ranges", lambda c: icu("u_getIntPropertyValue")(c, CASED))
print_ranges("case_ignorable_ranges", lambda c: icu("u_getIntPropertyValue")(c, CASE_IGNORABLE))
print_ranges("wide_ranges", lambda c: icu("u_getIntPropertyValue")(c, EAST_ASIAN_WIDTH) in (FULL_WIDTH, WIDE))
print_mapping("upper", "u_toupper", "u_strToUpper", b"")
print_mapping("lower", "u_tolower", "u_strToLower", b"")
print_mapping("title", "u_totitle", "u_strToTitle", None, b"")
print_mapping("fold", "u_foldCase", "u_strFoldCase", 0)
