"""A private MariaDB server for tests and benchmarks."""

import getpass
import os
import shutil
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

START_SECONDS = 60


def is_listening(path: Path) -> bool:
    with socket.socket(socket.AF_UNIX) as client:
        return client.connect_ex(str(path)) == 0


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
    with log.open("wb") as output, subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output) as server:
        try:
            deadline = time.monotonic() + START_SECONDS
            while not is_listening(path):
                if server.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"MariaDB did not start:\n{log.read_text(errors='replace')}")
                time.sleep(0.05)
            yield path
        finally:
            server.terminate()
