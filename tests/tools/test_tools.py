#!/usr/bin/env python3
"""Run Debian's launcher of a tool on a copy of the folder with its name: test_tools.py PHP_OR_ZOU TOOL [--rewrite]

The output and the status of each command must be those in TOOL.out, which PHP 8.5 gave."""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager, nullcontext
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.dont_write_bytecode = True
sys.path.insert(0, str(HERE.parent / "servers"))
from expected_output import matches_file
from serving import free_port, server

# The tools predate PHP 8.5.
SETTINGS = "include_path = .:/usr/share/php\nerror_reporting = E_ALL & ~E_DEPRECATED\n"
COMPOSER = "php /usr/bin/composer --working-dir=app"
COMMANDS = {
    "composer": [
        f"{COMPOSER} install --no-progress",
        "find app/vendor -type f | sort",
        "app/vendor/bin/say",
        f"{COMPOSER} dump-autoload -o",
        "cat app/vendor/composer/autoload_static.php",
        "grep -v content-hash app/composer.lock",
        f"rm -r app/vendor; {COMPOSER} install --no-progress",
        f"{COMPOSER} show --tree",
        f"{COMPOSER} require sample/words:^3.0",
        f"{COMPOSER} archive --format=tar --dir=.. --file=app && tar -tf app.tar | grep -v vendor | sort",
        # PHP 8.5 refuses the protected callback that Composer 2.5 gives to streams, with which it copies an artifact.
        "php /usr/bin/composer --working-dir=artifact install 2>&1 | grep -A3 -e Locking -e TypeError",
    ],
    "phpunit": ["php /usr/bin/phpunit", "cat junit.xml", "php /usr/bin/phpunit --process-isolation --testdox --filter Mock"],
    "phpcs": [f"php /usr/bin/{tool} --standard=PSR12 --report-width=120 --basepath=. untidy.php" for tool in ("phpcs -s", "phpcbf", "phpcs")]
    + ["cat untidy.php"],
    "phar": ["php -d phar.readonly=0 build.php", "./tool.phar old new", "rm tool.phar.pubkey; ./tool.phar a a | head -2"],
}
# Without unzip or git among them, Composer does the same on every machine.
PROGRAMS = ("cat", "find", "grep", "head", "rm", "sh", "sort", "tar")
NOISE = re.compile(r'(?<=Time: ).*|(?<= time=")[\d.]+| *\[?[\d.]+ ms\]?$|^Deprecation Notice: .*\n', re.MULTILINE)


@contextmanager
def repository(work):
    """Packs two packages, and serves them on loopback as a repository for Composer. It yields the port."""
    port, packages = free_port(), {}
    for package, kind in ((work / "zipped" / "words", "zip"), (work / "tarred" / "marks", "tar")):
        shutil.make_archive(work / "served" / package.name, kind, package.parent, package.name)
        about = json.loads((package / "composer.json").read_text())
        about["dist"] = {"type": kind, "url": f"http://127.0.0.1:{port}/{package.name}.{kind}"}
        packages[about["name"]] = {about["version"]: about}
    (work / "served" / "packages.json").write_text(json.dumps({"packages": packages}))
    project = work / "app" / "composer.json"
    project.write_text(project.read_text().replace("PORT", str(port)))
    command = [sys.executable, "-m", "http.server", "-b", "127.0.0.1", "-d", work / "served", str(port)]
    with server(command, port, work / "repository.log"):
        yield port


def transcript(engine, tool, folder):
    work, programs = folder / tool, folder / "bin"
    shutil.copytree(HERE / tool, work)
    programs.mkdir()
    (programs / "php").symlink_to(engine)
    for name in PROGRAMS:
        (programs / name).symlink_to(shutil.which(name))
    (folder / "php.ini").write_text(SETTINGS)
    environment = {"PATH": str(programs), "PHPRC": str(folder), "HOME": str(folder), "LC_ALL": "C",
                   "XDG_CACHE_HOME": str(folder / "cache"), "COLUMNS": "120", "COMPOSER_ALLOW_SUPERUSER": "1",
                   "COMPOSER_NO_INTERACTION": "1", "COMPOSER_NO_AUDIT": "1", "COMPOSER_ROOT_VERSION": "1.0.0"}
    with repository(work) if tool == "composer" else nullcontext() as port:
        for command in COMMANDS[tool]:
            done = subprocess.run(command, shell=True, cwd=work, env=environment, stdin=subprocess.DEVNULL, text=True,
                                  stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=60)
            output = NOISE.sub("", done.stdout.replace(str(work), "DIR").replace(f"127.0.0.1:{port}", "HOST"))
            yield f"$ {command}\n{output}status {done.returncode}\n"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        text = "".join(transcript(Path(sys.argv[1]).resolve(), sys.argv[2], Path(temporary).resolve()))
    sys.exit(not matches_file(text, HERE / f"{sys.argv[2]}.out"))
