#!/usr/bin/env python3
"""Run the programs of one driver against a server of their own: test_drivers.py PHP_OR_ZOU mysql|pgsql [--rewrite]

The expected output for MySQL is what Debian's PHP 8.2 prints."""

import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.dont_write_bytecode = True
sys.path.insert(0, str(HERE.parent / "servers"))
from expected_output import check_programs
from mariadb import mariadb
from postgresql import postgresql

if __name__ == "__main__":
    driver = sys.argv[2]
    with tempfile.TemporaryDirectory() as folder, {"mysql": mariadb, "pgsql": postgresql}[driver](Path(folder)) as address:
        sys.exit(check_programs(list(HERE.glob(f"{driver}*.php")), arguments=[address]))
