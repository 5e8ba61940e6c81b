#!/usr/bin/env python3
"""Run an instrumented zou on typical work, and write the profile that guides the release build.

No benchmark may be run here: it would then measure how well the compiler remembers it."""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

TRAINING = Path(__file__).resolve().parent
TESTS = TRAINING.parent / "tests"
# Real programs spend time in machine code and in the interpreter, and have many functions to optimise and compile.
MODES = [[], ["-dzou.jit=off"], ["-dzou.warm_threshold=5"]]
# They would teach that the stack and the memory are usually exhausted.
EXTREMES = ("deep_", "endless_", "long_", "runaway_")


def symbols_by_use(profile: Path) -> Iterator[str]:
    """The functions that ran, the busiest first."""
    report = subprocess.check_output(["llvm-profdata-19", "show", "--topn=1000000", profile], text=True)
    for file, name in re.findall(r"^  (?:(.*);)?(\S+), max count", report, re.MULTILINE):
        yield name
        if file:  # ThinLTO may rename a function that is local to its file.
            yield f"{name}.llvm.{re.sub(r'[^0-9A-Za-z]', '_', file)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("zou", type=Path)
    parser.add_argument("profile", type=Path)
    args = parser.parse_args()
    zou = args.zou.resolve()
    programs = sorted((TRAINING / "programs").glob("*.php"))
    tests = sorted(test for test in (TESTS / "php").rglob("*.php") if not test.name.startswith(EXTREMES))

    with tempfile.TemporaryDirectory() as folder:
        environment = {**os.environ, "XDG_CACHE_HOME": folder, "LLVM_PROFILE_FILE": f"{folder}/%m.profraw"}

        def run(script: Path) -> None:
            for mode in MODES:
                subprocess.run([zou, "-n", *mode, script], cwd=script.parent, env=environment, stdin=subprocess.DEVNULL,
                               stdout=subprocess.DEVNULL, stderr=None if script in programs else subprocess.DEVNULL,
                               check=script in programs, timeout=600)

        with ThreadPoolExecutor(os.cpu_count()) as pool:
            list(pool.map(run, programs + tests))
        # Generated programs bring the optimizer and the JIT a variety of code.
        subprocess.run([sys.executable, TESTS / "fuzz" / "differential.py", zou, "0", "10"], env=environment, check=True)
        # With --sparse, a function that has not run is optimised as usual, rather than for size.
        subprocess.run(["llvm-profdata-19", "merge", "--sparse", "-o", args.profile, *Path(folder).glob("*.profraw")], check=True)
    args.profile.with_suffix(".order").write_text("".join(f"{symbol}\n" for symbol in symbols_by_use(args.profile)))


if __name__ == "__main__":
    main()
