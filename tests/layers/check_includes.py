#!/usr/bin/env python3
"""Check that each folder of src/ includes only itself and the folders above it in the table of docs/architecture.md."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SOURCES = ROOT / "src"


def layers() -> list[str]:
    introduction = (ROOT / "docs" / "architecture.md").read_text().partition("\n## ")[0]
    return re.findall(r"^\| `(\w+)", introduction, re.MULTILINE)


def faults() -> Iterator[str]:
    order = layers()
    for folder in sorted(SOURCES.iterdir()):
        if folder.name not in order:
            yield f"src/{folder.name} is not in the table"
            continue
        allowed = order[:order.index(folder.name) + 1]
        for path in sorted(path for path in folder.rglob("*") if path.suffix in (".cpp", ".h", ".def", ".re")):
            for header in re.findall(r'^\s*#\s*include\s*["<](.+?)[">]', path.read_text(), re.MULTILINE):
                layer = header.partition("/")[0]
                if ".." in header or (layer in order and layer not in allowed):
                    yield f"{path.relative_to(ROOT)} may not include {header}"


if __name__ == "__main__":
    sys.exit("\n".join(faults()) or 0)
