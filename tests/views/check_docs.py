#!/usr/bin/env python3
"""Check, or rewrite, the parts of the manual that zou makes.

In the tour, a `console` block is a command and its output, and a comment `<!-- $ COMMAND -->` makes the picture on the
next line. Pictures are compared by their text and their kinds of arrows, since places depend on Graphviz's version."""

import argparse
import difflib
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

ROOT = Path(__file__).resolve().parents[2]
DOCS = ROOT / "docs"
TRANSCRIPT = re.compile(r"(?<=```console\n)\$ ([^\n]*)\n.*?(?=^```$)", re.DOTALL | re.MULTILINE)
PICTURE = re.compile(r"<!-- \$ (.*) -->\n!\[.*\]\((.*)\)")


def output_of(command: str, zou: Path) -> str:
    environment = {**os.environ, "PATH": f"{zou.parent}:{os.environ['PATH']}", "PHPRC": os.devnull}
    return subprocess.check_output(["bash", "-c", command], cwd=ROOT, env=environment, stdin=subprocess.DEVNULL,
                                   stderr=subprocess.STDOUT, encoding="utf-8")


def fresh_files(zou: Path) -> Iterator[tuple[Path, str]]:
    yield DOCS / "opcodes.md", output_of("zou --opcodes", zou)
    tour = (DOCS / "tour.md").read_text()
    yield DOCS / "tour.md", TRANSCRIPT.sub(lambda match: f"$ {match[1]}\n{output_of(match[1], zou)}", tour)
    for command, picture in PICTURE.findall(tour):
        yield DOCS / picture, output_of(command, zou)


def substance(path: Path, text: str) -> list[str]:
    if path.suffix != ".svg" or not text:
        return text.splitlines()
    elements = list(ElementTree.fromstring(text).iter())
    arrows = sorted(kind for element in elements if (kind := element.get("class", "")).startswith("arrow"))
    return ["".join(element.itertext()) for element in elements if element.tag.endswith(("text", "style"))] + arrows


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("zou", type=Path)
    parser.add_argument("--rewrite", action="store_true")
    args = parser.parse_args()
    is_stale = False
    for path, fresh in fresh_files(args.zou.resolve()):
        kept = substance(path, path.read_text() if path.exists() else "")
        changes = list(difflib.unified_diff(kept, substance(path, fresh), str(path), "actual", lineterm=""))
        if changes and args.rewrite:
            path.write_text(fresh)
        elif changes:
            print(*changes, sep="\n")
            is_stale = True
    return int(is_stale)


if __name__ == "__main__":
    sys.exit(main())
