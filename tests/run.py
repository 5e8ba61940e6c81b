#!/usr/bin/env python3
"""Run zou's own tests on a build: unit tests, golden dumps, and written and generated PHP programs with the optimizer
and the JIT off, on and stressed."""

import argparse
import difflib
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

TESTS = Path(__file__).resolve().parent
ROOT = TESTS.parent
TIMEOUT_SECONDS = 120
MODES = {
    "warming up": ["-d", "zou.warm_threshold=20"],
    "plain": ["-d", "zou.jit=off", "-d", "opcache.optimization_level=0"],
    "optimized": ["-d", "zou.jit=off", "-d", "zou.warm_threshold=0"],
    "jit on": ["-d", "zou.jit_threshold=1"],
    "jit stressed": ["-d", "zou.jit_threshold=1", "-d", "zou.jit_stress=1"],
}


@dataclass(frozen=True)
class Test:
    name: str
    command: list[str]
    folder: Path = ROOT
    expected: Path | None = None  # Without it, the exit status decides.
    reads_stderr: bool = False

    def execute(self) -> subprocess.CompletedProcess[bytes]:
        return subprocess.run(self.command, cwd=self.folder, stdin=subprocess.DEVNULL, capture_output=True,
                              timeout=TIMEOUT_SECONDS)

    def failure(self) -> str | None:
        try:
            done = self.execute()
        except subprocess.TimeoutExpired:
            return f"still running after {TIMEOUT_SECONDS} s"
        if done.returncode < 0 or (self.expected is None and done.returncode != 0):
            return f"exit status {done.returncode}\n{(done.stdout + done.stderr).decode(errors='replace')}"
        if self.expected is None:
            return None
        if not self.expected.exists():
            return f"{self.expected.relative_to(ROOT)} is missing"
        wanted, actual = self.expected.read_bytes(), done.stderr if self.reads_stderr else done.stdout
        if wanted == actual:
            return None
        lines = (text.decode(errors="backslashreplace").splitlines(keepends=True) for text in (wanted, actual))
        return "".join(difflib.unified_diff(*lines, "expected", "actual"))


def unit_tests(build: Path) -> Iterator[Test]:
    """Each runs in a process of its own, since the engine keeps state for the life of one."""
    binary = str(build / "unit_tests")
    suite = ""
    for line in subprocess.check_output([binary, "--gtest_list_tests"], text=True).splitlines():
        word = line.split()[0]
        if line.startswith(" "):
            yield Test(f"unit/{suite}{word}", [binary, f"--gtest_filter={suite}{word}"])
        else:
            suite = word


def golden_tests(build: Path) -> Iterator[Test]:
    for source in sorted([*(ROOT / "examples").glob("*.php"), *(TESTS / "golden").glob("*.php")]):
        command = [str(build / "zou"), "-n", "-d", "opcache.opt_debug_level=0x10000", "-l", source.name]
        yield Test(f"golden/{source.stem}", command, source.parent, TESTS / "golden" / f"{source.stem}.opcodes", True)


def view_goldens(build: Path) -> Iterator[Test]:
    """What zou shows of a program. The suffix of each expected file says which view it is: a stage, or one of these."""
    on_stdout = {".ir": ["-d", "zou.jit_threshold=2", "--dump=ir"], ".dot": ["--dump=cfg", "--format=dot"]}
    on_stderr = {".trace": ["--trace"], ".vld": ["-d", "vld.active=1", "-d", "vld.execute=0"],
                 ".dfa": ["-d", "opcache.opt_debug_level=0x15240000", "-l"]}
    for folder in ("passes", "running", "stages"):
        for expected in sorted((TESTS / "golden" / folder).iterdir()):
            if expected.suffix != ".php":
                options = (on_stdout | on_stderr).get(expected.suffix, [f"--dump={expected.suffix[1:]}"])
                command = [str(build / "zou"), "-n", *options, f"{expected.stem}.php"]
                yield Test(f"golden/{folder}/{expected.name}", command, expected.parent, expected, expected.suffix in on_stderr)


def check_docs(build: Path) -> list[str]:
    return [sys.executable, str(TESTS / "views" / "check_docs.py"), str(build / "zou")]


def view_tests(build: Path) -> Iterator[Test]:
    yield Test("views/docs", check_docs(build))
    for group in ("Mistakes", "Dumps", "Settings", "Explorer"):
        yield Test(f"views/{group}", [sys.executable, str(TESTS / "views" / "test_views.py"), str(build / "zou"), group])


def optimizer_tests(build: Path) -> Iterator[Test]:
    yield Test("optimizer/levels", [sys.executable, str(TESTS / "optimizer" / "test_levels.py"), str(build / "zou")])


def probe_tests(build: Path) -> Iterator[Test]:
    for group in ("Samples", "Guards", "OutputFiles", "MachineCode", "Trace"):
        yield Test(f"probes/{group}", [sys.executable, str(TESTS / "probes" / "test_probes.py"), str(build / "zou"), group])


def command_line_tests(build: Path) -> Iterator[Test]:
    for topic in ("options", "cache"):
        yield Test(f"command_line/{topic}", [sys.executable, str(TESTS / "command_line" / f"test_{topic}.py"), str(build / "zou")])


def server_tests(build: Path) -> Iterator[Test]:
    groups = {"servers": ("DevelopmentServer", "BehindNginx", "Pools"), "applications": ("Laravel", "DokuWiki", "MediaWiki", "WordPress")}
    groups["cluster"] = ("Cluster",)
    for topic, names in groups.items():
        for name in names:
            yield Test(f"servers/{name}", [sys.executable, str(TESTS / "servers" / f"test_{topic}.py"), str(build / "zou"), name])


def database_tests(build: Path) -> Iterator[Test]:
    yield Test("mysqli", [sys.executable, str(TESTS / "mysqli" / "test_mysqli.py"), str(build / "zou")])
    for driver in ("mysql", "pgsql"):
        yield Test(f"pdo/{driver}", [sys.executable, str(TESTS / "pdo" / "test_drivers.py"), str(build / "zou"), driver])


def tool_tests(build: Path) -> Iterator[Test]:
    for tool in ("composer", "phpunit", "phpcs", "phar"):
        yield Test(f"tools/{tool}", [sys.executable, str(TESTS / "tools" / "test_tools.py"), str(build / "zou"), tool])


def limit_tests(build: Path) -> Iterator[Test]:
    groups = {"source": ("Depth", "Length"), "recursion": ("Recursion",), "chains": ("Freeing", "Walking", "Library"),
              "hosts": ("Hosts",)}
    for topic, names in groups.items():
        for name in names:
            yield Test(f"limits/{name}", [sys.executable, str(TESTS / "limits" / f"test_{topic}.py"), str(build / "zou"), name])


def project_tests(build: Path) -> Iterator[Test]:
    yield Test("layers", [sys.executable, str(TESTS / "layers" / "check_includes.py")])
    yield Test("packages", [sys.executable, str(TESTS / "packages" / "test_packages.py"), str(build)])


def program_tests(build: Path) -> Iterator[Test]:
    for source in sorted((TESTS / "php").rglob("*.php")):
        for mode, options in MODES.items():
            command = [str(build / "zou"), "-n", *options, source.name]
            yield Test(f"{source.relative_to(TESTS)} ({mode})", command, source.parent, source.with_suffix(".out"))


def generated_tests(build: Path) -> Iterator[Test]:
    for first in range(0, 200, 50):
        command = [sys.executable, str(TESTS / "fuzz" / "differential.py"), str(build / "zou"), str(first), str(first + 50)]
        yield Test(f"fuzz/seeds {first} to {first + 49}", command)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the folder that holds zou and unit_tests")
    parser.add_argument("names", nargs="*", help="run only the tests whose names contain one of these")
    parser.add_argument("--rewrite-goldens", action="store_true")
    args = parser.parse_args()
    build: Path = args.build.resolve()

    if args.rewrite_goldens:
        for test in (*golden_tests(build), *view_goldens(build)):
            assert test.expected is not None
            done = test.execute()
            test.expected.write_bytes(done.stderr if test.reads_stderr else done.stdout)
        return subprocess.call([*check_docs(build), "--rewrite"])

    kinds = (unit_tests, golden_tests, view_goldens, view_tests, optimizer_tests, probe_tests, command_line_tests,
             server_tests, database_tests, tool_tests, limit_tests, project_tests, program_tests, generated_tests)
    tests = [test for kind in kinds for test in kind(build)
             if any(name in test.name for name in args.names or [""])]
    if not tests:
        parser.error("no test has such a name")
    failed = 0
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for test, failure in zip(tests, pool.map(Test.failure, tests)):
            if failure is not None:
                failed += 1
                print(f"FAILED {test.name}\n{failure}", flush=True)
    print(f"{len(tests) - failed} passed, {failed} failed")
    return int(failed > 0)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["XDG_CACHE_HOME"]:
        sys.exit(main())
