#!/usr/bin/env python3
"""Check that generated programs print the same with the optimizer and the JIT as without them.

    differential.py build/zou            a quick batch
    differential.py build/zou 1000 5000  the seeds from 1000 up to 5000
"""

import argparse
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from os import cpu_count
from pathlib import Path

import array_programs
import local_programs
import programs

GENERATORS = [programs, local_programs, array_programs]
PLAIN = ["zou.jit=off", "opcache.optimization_level=0"]
MODES = [["zou.warm_threshold=6"], ["zou.jit=off", "zou.warm_threshold=0"], ["zou.jit_threshold=1"], ["zou.jit_threshold=2"], ["zou.jit_threshold=13"],
         ["zou.jit_threshold=3", "zou.jit_stress=1"]]


def run(engine: str, script: Path, settings: list[str]) -> tuple[int, bytes]:
    # Cycles would be collected at other moments, which object ids show.
    options = [word for setting in ["zend.enable_gc=0", *settings] for word in ("-d", setting)]
    done = subprocess.run(["timeout", "20", engine, "-n", *options, script], capture_output=True)
    return done.returncode, done.stdout


def check(engine: str, folder: Path, seed: int) -> bool:
    script = folder / f"{seed}.php"
    script.write_text(GENERATORS[seed % len(GENERATORS)].generate(seed))
    expected = run(engine, script, PLAIN)
    wrong = [" ".join(mode) for mode in MODES if run(engine, script, mode) != expected]
    if expected[0] not in (0, 255):
        wrong.append(f"plain (status {expected[0]})")
    if wrong:
        print(f"{script}: {'; '.join(wrong)}", flush=True)
    else:
        script.unlink()
    return not wrong


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("engine")
    parser.add_argument("first", type=int, nargs="?", default=0)
    parser.add_argument("end", type=int, nargs="?", default=150)
    args = parser.parse_args()

    folder = Path(tempfile.mkdtemp(prefix="zou-differential-"))
    with ThreadPoolExecutor(cpu_count()) as pool:
        results = list(pool.map(lambda seed: check(args.engine, folder, seed), range(args.first, args.end)))
    if all(results):
        folder.rmdir()
    print(f"differential: {sum(results)} passed, {len(results) - sum(results)} failed")
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main())
