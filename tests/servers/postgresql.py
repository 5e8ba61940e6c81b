"""A private PostgreSQL server for tests."""

import os
import shutil
import signal
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from serving import server, wait_until


@contextmanager
def postgresql(folder: Path) -> Iterator[Path]:
    """Runs a new server that keeps everything in `folder`, and listens only on a socket in the folder that it yields.

    The user `postgres` has no password. The server refuses to run as root, so root hands the folder to `nobody`.
    """
    programs = max(Path("/usr/lib/postgresql").glob("*/bin"))
    as_user: list[str] = []
    if os.geteuid() == 0:
        shutil.chown(folder, "nobody")
        as_user = ["setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups"]
    data = folder / "data"
    subprocess.run([*as_user, programs / "initdb", "--no-sync", "--auth=trust", "--username=postgres", "--locale=C",
                    "--encoding=UTF8", data], check=True, cwd=folder, stdout=subprocess.DEVNULL)
    command = [*as_user, programs / "postgres", "-D", data, "-k", folder, "-p", "5432", "-F", "-c", "listen_addresses="]
    with server(command, folder / ".s.PGSQL.5432", folder / "postgresql.log") as process:
        wait_until(lambda: subprocess.call([programs / "pg_isready", "-q", "-h", folder, "-p", "5432"]) == 0, "PostgreSQL")
        try:
            yield folder
        finally:
            process.send_signal(signal.SIGINT)  # Without waiting for its clients.
