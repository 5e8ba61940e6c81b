"""Compares output with .out files, for scripts whose command line is PHP_OR_ZOU ... [--rewrite]."""

import difflib
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path


def matches_file(text: str, expected: Path) -> bool:
    """It prints the differences."""
    if "--rewrite" in sys.argv:
        expected.write_text(text)
    lines = (version.splitlines(keepends=True) for version in (expected.read_text(), text))
    sys.stdout.writelines(difflib.unified_diff(*lines, expected.name, "actual"))
    return text == expected.read_text()


def check_programs(sources: Sequence[Path], options: Sequence[str] = (), arguments: Sequence[str | Path] = ()) -> int:
    """Runs each as usual and with an eager JIT, and gives the script's exit status."""
    engine, failed = Path(sys.argv[1]).resolve(), not sources
    for source in sorted(sources):
        for mode in ([], ["-d", "zou.jit_threshold=1"]):
            done = subprocess.run([engine, *mode, *options, source.name, *arguments], cwd=source.parent,
                                  stdout=subprocess.PIPE, text=True, timeout=30)
            if not matches_file(done.stdout, source.with_suffix(".out")) or done.returncode != 0:
                failed = True
                print(source.name, *mode, "exit status", done.returncode)
    return int(failed)
