#!/usr/bin/env python3
"""Run the programs of this folder against a MariaDB of their own: test_mysqli.py PHP_OR_ZOU [--rewrite]

The expected output is what Debian's PHP 8.2 prints."""

import difflib
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.dont_write_bytecode = True
sys.path.insert(0, str(HERE.parent / "servers"))
from mariadb import mariadb


def main():
    engine, rewrites, failed = Path(sys.argv[1]).resolve(), "--rewrite" in sys.argv, False
    with tempfile.TemporaryDirectory() as folder, mariadb(Path(folder)) as socket:
        for source in sorted(HERE.glob("*.php")):
            for options in ([], ["-d", "zou.jit_threshold=1"]):
                command = [engine, *options, "-d", f"mysqli.default_socket={socket}", source.name]
                done = subprocess.run(command, cwd=HERE, stdout=subprocess.PIPE, text=True, timeout=30)
                expected = source.with_suffix(".out")
                if rewrites:
                    expected.write_text(done.stdout)
                if done.returncode != 0 or done.stdout != expected.read_text():
                    failed = True
                    print(source.name, *options, "exit status", done.returncode)
                    lines = (text.splitlines(keepends=True) for text in (expected.read_text(), done.stdout))
                    sys.stdout.writelines(difflib.unified_diff(*lines, "expected", "actual"))
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
