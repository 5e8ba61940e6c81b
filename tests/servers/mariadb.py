"""A private MariaDB server for tests and benchmarks."""

import getpass
import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from serving import server


@contextmanager
def mariadb(folder: Path) -> Iterator[Path]:
    """Runs a server that keeps everything in `folder` and listens only on the socket whose path it yields.

    `root` has no password, and there is an empty database `test`. Data from an earlier run in the folder is kept.
    """
    folder = Path(folder).resolve()
    folder.mkdir(parents=True, exist_ok=True)
    data, path, log = folder / "data", folder / "mariadb.sock", folder / "mariadb.log"
    options = ["--no-defaults", f"--datadir={data}", f"--tmpdir={folder}", f"--user={getpass.getuser()}",
               "--innodb-log-file-size=8M", "--innodb-flush-log-at-trx-commit=0", "--character-set-server=utf8mb4"]
    if not data.exists():
        subprocess.run(["mariadb-install-db", *options, "--auth-root-authentication-method=normal", "--skip-test-db"],
                       check=True, stdout=subprocess.DEVNULL)
        (data / "test").mkdir()
    program = shutil.which("mariadbd", path=os.environ["PATH"] + ":/usr/sbin") or "mariadbd"
    command = [program, *options, "--skip-networking", f"--socket={path}", f"--pid-file={folder / 'mariadb.pid'}"]
    with server(command, path, log):
        yield path
