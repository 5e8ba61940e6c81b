#!/usr/bin/env python3
"""Run the programs of this folder against a MariaDB of their own: test_mysqli.py PHP_OR_ZOU [--rewrite]

The expected output is what Debian's PHP 8.2 prints."""

import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.dont_write_bytecode = True
sys.path.insert(0, str(HERE.parent / "servers"))
from expected_output import check_programs
from mariadb import mariadb

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, mariadb(Path(folder)) as socket:
        sys.exit(check_programs(list(HERE.glob("*.php")), ["-d", f"mysqli.default_socket={socket}"]))
