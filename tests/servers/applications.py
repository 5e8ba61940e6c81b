"""Sets up Debian's web applications in a folder, with their calls to the outside turned off."""

import shutil
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import urlencode

from serving import Response, fetch

# They are older than PHP 8.5.
SETTINGS = ["-ddisplay_errors=0", "-dlog_errors=1", "-derror_reporting=E_ALL & ~E_DEPRECATED", "-dallow_url_fopen=0"]


def submit(port: int, target: str, fields: Mapping[str, object], headers: Mapping[str, str] = {}) -> Response:
    return fetch(port, target, urlencode(fields, doseq=True).encode(), {"Content-Type": "application/x-www-form-urlencoded", **headers})


def succeed(response: Response) -> Response:
    if response.status >= 400:
        raise RuntimeError(f"status {response.status}: {response.text[-2000:]}")
    return response


def place_laravel(folder: Path) -> Path:
    """Each of these returns the document root."""
    shutil.copytree(Path(__file__).parent / "laravel", folder)
    (folder / "bootstrap/cache").mkdir(parents=True)
    (folder / "storage").mkdir()
    (folder / "storage/blog.sqlite").touch()
    (folder / ".env").touch()
    return folder / "public"


def fill_laravel(port: int) -> None:
    succeed(submit(port, "/install", {}))
    for day in range(1, 29):
        succeed(submit(port, "/posts", {"author": f"author{day % 5}", "title": f"Day {day} <of> February", "tags[]": ["diary", "winter"],
                                        "body": "It snowed again. " * day, "published_at": f"2024-02-{day:02}"}))


def place_dokuwiki(folder: Path) -> Path:
    for name in ("attic", "cache", "index", "locks", "log", "media", "media_attic", "media_meta", "meta", "pages", "tmp"):
        (folder / "data" / name).mkdir(parents=True)
    (folder / "local.php").write_text(f"<?php $conf['savedir'] = '{folder}/data'; $conf['updatecheck'] = $conf['dnslookups'] = 0;")
    (folder / "doku.php").write_text(f"<?php define('DOKU_CONF', '{folder}/'); require '/usr/share/dokuwiki/doku.php';")
    return folder
