#!/usr/bin/env python3
"""Check that generated programs print the same with the optimizer and the JIT as without them.

    differential.py build/zou                       a quick batch
    differential.py build/zou 1000 5000             the seeds from 1000 up to 5000
    differential.py build/zou 0 100 --reference php the same as that PHP too
    differential.py build/zou 0 100000 --rotate     one mode of the optimizer and one of the JIT for each, and stress

A program that differs is kept, with a shrunk form beside it.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from os import cpu_count
from pathlib import Path

import array_programs
import local_programs
import object_programs
import programs
from shrinking import shrink

GENERATORS = [programs, local_programs, array_programs, object_programs]
TIMED_OUT = 124
PLAIN = ["zou.jit=off", "opcache.optimization_level=0"]
OPTIMIZED = [["zou.jit=off"], ["zou.jit=off", "zou.warm_threshold=0"]]
COMPILED = [["zou.warm_threshold=6"], ["zou.jit_threshold=1"], ["zou.jit_threshold=2"], ["zou.jit_threshold=13"]]
STRESSED = [["zou.jit_threshold=3", "zou.jit_stress=1"]]

Command = list[str]


def command(engine: str, settings: list[str]) -> Command:
    # Cycles would be collected at other moments, which object ids show.
    return [engine, "-n", *(f"-d{setting}" for setting in ["zend.enable_gc=0", "zou.cache=0", "memory_limit=16M", *settings])]


def run(engine: Command, script: Path, seconds: int = 20) -> tuple[int, bytes]:
    try:
        done = subprocess.run([*engine, script], stdin=subprocess.DEVNULL, capture_output=True, timeout=seconds)
    except subprocess.TimeoutExpired:
        return TIMED_OUT, b""
    return done.returncode, done.stdout


def keep_shrunk(script: Path, plain: Command, other: Command) -> None:
    small = script.with_suffix(".small.php")

    def differs(program: str) -> bool:
        small.write_text(program)
        expected = run(plain, small, 2)
        # Cutting can lead to another difference, such as in how deep an endless recursion gets.
        is_sound = expected[0] != TIMED_OUT and not re.search(b"Allowed memory size|Parse error", expected[1])
        return is_sound and run(other, small, 2) != expected

    small.write_text(shrink(script.read_text(), differs))


def check(plain: Command, others: list[Command], folder: Path, seed: int) -> bool:
    script = folder / f"{seed}.php"
    script.write_text(GENERATORS[seed % len(GENERATORS)].generate(seed))
    expected = run(plain, script)
    if expected[0] not in (0, 255):
        print(f"{script}: status {expected[0]} in {' '.join(plain)}", flush=True)
        return False
    wrong = next((other for other in others if run(other, script) != expected), None)
    if wrong:
        print(f"{script}: differs in {' '.join(wrong)}", flush=True)
        keep_shrunk(script, plain, wrong)
    else:
        script.unlink()
    return not wrong


def modes_for(seed: int, rotates: bool) -> list[list[str]]:
    groups, turn = [OPTIMIZED, COMPILED, STRESSED], seed // len(GENERATORS)
    return [group[turn % len(group)] for group in groups] if rotates else sum(groups, [])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("engine")
    parser.add_argument("first", type=int, nargs="?", default=0)
    parser.add_argument("end", type=int, nargs="?", default=150)
    parser.add_argument("--reference", metavar="PHP")
    parser.add_argument("--rotate", action="store_true")
    args = parser.parse_args()
    folder = Path(tempfile.mkdtemp(prefix="zou-differential-"))

    def check_seed(seed: int) -> bool:
        others = [command(args.engine, mode) for mode in modes_for(seed, args.rotate)]
        return check(command(args.engine, PLAIN), others + ([command(args.reference, [])] if args.reference else []), folder, seed)

    with ThreadPoolExecutor(cpu_count()) as pool:
        results = list(pool.map(check_seed, range(args.first, args.end)))
    if all(results):
        folder.rmdir()
    print(f"differential: {sum(results)} passed, {len(results) - sum(results)} failed")
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main())
