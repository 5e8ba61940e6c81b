#!/usr/bin/env python3
"""Time the most used built-ins in zou and in PHP with its tracing JIT, and check that their results agree."""

import argparse
import json
import re
import statistics
import subprocess
import sys
import tempfile
import tomllib
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
SETTINGS = ["memory_limit=-1", "opcache.enable_cli=1", "opcache.jit=tracing", "opcache.jit_buffer_size=64M",
            "opcache.file_update_protection=0", "opcache.jit_max_root_traces=10000"]


@dataclass(frozen=True)
class Case:
    function: str
    size: str
    code: str

    def inputs(self) -> list[str]:
        """Variables of one letter are the case's own."""
        return sorted(set(re.findall(r"\$(\w\w+)", self.code)))

    def as_function(self, name: str) -> str:
        statements, _, result = self.code.rpartition("; ")
        parameters = "".join(f", array ${variable}_variants" for variable in self.inputs())
        loads = "".join(f"${variable} = ${variable}_variants[$call & 7]; " for variable in self.inputs())
        return (f"function {name}(int $calls{parameters}): array {{ $results = array_fill(0, 8, null); "
                f"for ($call = 0; $call < $calls; $call++) {{ {loads}{statements}; $results[$call & 7] = {result}; }} "
                f"return $results; }}\n")


@dataclass(frozen=True)
class Measurement:
    nanoseconds: float | None  # None if the case failed.
    outcome: str  # A digest of the results, or the error.


def read_cases(names: list[str]) -> list[Case]:
    table: dict[str, list[str]] = tomllib.loads((HERE / "cases.toml").read_text())
    return [Case(function, size, code) for function, codes in table.items() if function in names or not names
            for size, code in zip(("small", "large"), codes)]


def program_for(cases: list[Case]) -> str:
    functions = "".join(case.as_function(f"case_{index}") for index, case in enumerate(cases))
    table = ", ".join(f"'case_{index}' => {case.inputs()}" for index, case in enumerate(cases))
    return f"<?php\n{functions}return [{table}];\n"


def run(binary: str, program: Path) -> list[Measurement]:
    options = [word for setting in SETTINGS for word in ("-d", setting)]
    done = subprocess.run([binary, "-n", *options, HERE / "measure.php", program, program.parent], stdout=subprocess.PIPE)
    if done.returncode != 0 or not done.stdout.startswith(b"["):
        sys.exit(f"{binary} failed with status {done.returncode}:\n{done.stdout[:2000].decode(errors='replace')}")
    return [Measurement(*row) for row in json.loads(done.stdout)]


def least(measurements: tuple[Measurement, ...]) -> Measurement:
    return min(measurements, key=lambda measurement: measurement.nanoseconds or 0)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("zou")
    parser.add_argument("php")
    parser.add_argument("functions", nargs="*", help="time only these")
    parser.add_argument("--rounds", type=int, default=5, help="runs of each engine, in turn; the least time counts")
    args = parser.parse_args()
    cases = read_cases(args.functions)
    if unknown := set(args.functions) - {case.function for case in cases}:
        parser.error(f"no case for {', '.join(sorted(unknown))}")

    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder) / "cases.php"
        program.write_text(program_for(cases))
        rounds = [(run(args.php, program), run(args.zou, program)) for _ in range(args.rounds)]
    in_php, in_zou = ([least(runs) for runs in zip(*engine)] for engine in zip(*rounds))

    rows: list[tuple[float, str]] = []
    faults: list[str] = []
    for case, php, zou in zip(cases, in_php, in_zou):
        if php.nanoseconds is None or zou.nanoseconds is None or php.outcome != zou.outcome:
            faults.append(f"DIFFERS {case.function} ({case.size}): PHP {php.outcome}, zou {zou.outcome}")
        else:
            rows.append((php.nanoseconds / zou.nanoseconds,
                         f"{case.function:26}{case.size:6}{php.nanoseconds:12.1f}{zou.nanoseconds:12.1f}"))
    print(f"{'Function':26}{'Input':6}{'PHP, ns':>12}{'zou, ns':>12}{'Speed-up':>10}")
    for speed_up, row in sorted(rows, reverse=True):
        print(f"{row}{speed_up:9.2f}x")
    if rows:
        print(f"{len(rows)} cases: geometric mean {statistics.geometric_mean(row[0] for row in rows):.2f}x, "
              f"{sum(row[0] < 1 for row in rows)} slower than in PHP, {sum(row[0] >= 2 for row in rows)} at least twice as fast")
    for fault in faults:
        print(fault)
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main())
