#!/usr/bin/env python3
"""Load an application's front page with wrk, on `zou --fpm` and on php-fpm with and without its JIT, behind nginx."""

import argparse
import re
import statistics
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests" / "servers"))

from applications import SETTINGS, fill_laravel, fill_wordpress, place_laravel, place_wordpress, succeed
from mariadb import mariadb
from serving import fetch, nginx, pool


@dataclass(frozen=True)
class Load:
    per_second: float
    slow_milliseconds: float  # The 99th percentile.


def load(port: int, clients: int, seconds: int) -> Load:
    report = subprocess.check_output(["wrk", "-t1", f"-c{clients}", f"-d{seconds}", "--latency", f"http://127.0.0.1:{port}/"], text=True)
    rate, slow = re.search(r"Requests/sec: +([\d.]+)", report), re.search(r"99% +([\d.]+)(\w+)", report)
    if not rate or not slow or "Non-2xx" in report or "Socket errors" in report:
        sys.exit(f"some requests failed:\n{report}")
    return Load(float(rate[1]), float(slow[1]) * {"us": 0.001, "ms": 1, "s": 1000}[slow[2]])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("zou", type=Path)
    parser.add_argument("application", choices=("laravel", "wordpress"))
    parser.add_argument("--fpm", default="/usr/sbin/php-fpm8.2")
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=3, help="of each engine in turn; the median counts")
    parser.add_argument("--warm-up", type=int, default=20, help="seconds of load before those")
    parser.add_argument("--seconds", type=int, default=5)
    args = parser.parse_args()
    engines = {"zou": [args.zou.resolve(), "--fpm", "-n"],
               "PHP": [args.fpm, "-dopcache.jit=off"],
               "PHP with its JIT": [args.fpm, "-dopcache.jit=tracing", "-dopcache.jit_buffer_size=128M"]}

    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        if args.application == "laravel":
            root, fill = place_laravel(folder / "site"), fill_laravel
        else:
            root, fill = place_wordpress(folder / "site", stack.enter_context(mariadb(folder))), fill_wordpress
        ports: dict[str, int] = {}
        for name, command in engines.items():
            socket = folder / f"pool{len(ports)}.sock"
            stack.enter_context(pool([*command, *SETTINGS], socket, f"pm = static\npm.max_children = {args.workers}"))
            ports[name] = stack.enter_context(nginx(folder, root, [socket]))
        fill(ports["zou"])
        if len({succeed(fetch(port, "/", headers={"Host": "localhost"})).body for port in ports.values()}) > 1:
            sys.exit("the pages differ")
        for port in ports.values():
            load(port, 2 * args.workers, args.warm_up)
        rounds = [{name: load(port, 2 * args.workers, args.seconds) for name, port in ports.items()} for _ in range(args.rounds)]

    rates = {name: statistics.median(loads[name].per_second for loads in rounds) for name in engines}
    for name, rate in rates.items():
        print(f"{name:18}{rate:8.1f} requests/s, 99% within {statistics.median(loads[name].slow_milliseconds for loads in rounds):.1f} ms")
    print(f"zou serves {rates.pop('zou') / max(rates.values()):.2f} times as many")
    return 0


if __name__ == "__main__":
    sys.exit(main())
