#!/usr/bin/env python3
"""Send many requests through nginx to `zou --fpm` on loopback. The first half runs on the same workers, whose memory
must stay flat. During the second, the server is reloaded and workers are killed, which may cost one request a kill."""

import argparse
import http.client
import itertools
import os
import random
import signal
import sys
import tarfile
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests" / "servers"))

from serving import PATIENCE_SECONDS, nginx, pool

WORKERS, CLIENTS, DISTURBANCES = 2, 4, 40
MOST_GROWTH_KIB = 1024
# It leaves cycles, open handles and library objects for the end of the request to free.
PAGE = r"""<?php
class Node { public $next; }
function digits(string $text) { yield from str_split($text); }
$n = $_GET['n'];
session_id('client' . $n % 16);
session_start();
$_SESSION['latest'] = $n;
for ($i = 0; $i < 20; $i++) { $node = new Node; $node->next = fn() => $node; }
$log = fopen('php://temp', 'w+');
try { throw new RuntimeException("request $n"); } catch (Exception $e) { fwrite($log, $e); }
if ($n % 10 == 0) {
    $rows = new PDO('sqlite::memory:')->query("SELECT $n UNION ALL SELECT 0");
    $document = simplexml_load_string("<a><b>{$rows->fetchColumn()}</b></a>");
    $n = (string) $document->b;
} elseif ($n % 10 == 1) {
    $archive = new PharData(__DIR__ . '/library.tar');
    $n = (require "phar://{$archive->getPath()}/same.php")($n);
}
preg_match('/\d+/', json_encode(['n' => implode(iterator_to_array(digits($n)))]), $match);
echo $match[0];
"""


@dataclass(frozen=True)
class Span:
    start: float
    end: float


@dataclass
class Load:
    port: int
    deadline: float
    sent: int = 0
    failures: list[Span] = field(default_factory=list)
    wrong_pages: int = 0

    def send(self, numbers: "itertools.count[int]", last: int) -> None:
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE_SECONDS)
        while (number := next(numbers)) <= last and (start := time.monotonic()) < self.deadline:
            connection.request("GET", f"/index.php?n={number}")
            response = connection.getresponse()
            body = response.read()
            if response.status == 502:
                self.failures.append(Span(start, time.monotonic()))
            elif response.status != 200 or body != str(number).encode():
                self.wrong_pages += 1
            self.sent = max(self.sent, number)
        connection.close()


def workers_of(master: int) -> list[int]:
    return [int(pid) for pid in Path(f"/proc/{master}/task/{master}/children").read_text().split()]


def private_kib(pid: int) -> int:
    status = dict(line.split(":", 1) for line in Path(f"/proc/{pid}/status").read_text().splitlines())
    return int(status.get("RssAnon", "0").split()[0])


def unexplained(failures: list[Span], kills: list[Span]) -> int:
    """Each kill explains one request that was under way at that time."""
    left = sorted(failures, key=lambda failure: failure.end)
    for kill in kills:
        if cost := next((each for each in left if each.start <= kill.end and each.end >= kill.start), None):
            left.remove(cost)
    return len(left)


def kill_worker(master: int) -> Span:
    start, worker = time.monotonic(), random.choice(workers_of(master))
    os.kill(worker, signal.SIGKILL)
    return Span(start, time.monotonic())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("zou", type=Path)
    parser.add_argument("--requests", type=int, default=200_000)
    parser.add_argument("--seconds", type=int, default=540, help="give up after this long")
    args = parser.parse_args()
    total: int = args.requests

    with tempfile.TemporaryDirectory() as temporary:
        folder, started = Path(temporary), time.monotonic()
        (folder / "index.php").write_text(PAGE)
        (folder / "same.php").write_text("<?php return fn($value) => $value;")
        with tarfile.open(folder / "library.tar", "w") as library:
            library.add(folder / "same.php", "same.php")
        command = [args.zou.resolve(), "--fpm", "-n", "-d", f"session.save_path={folder}"]
        with (pool(command, folder / "pool.sock", f"pm = static\npm.max_children = {WORKERS}") as master,
              nginx(folder, folder, [folder / "pool.sock"]) as port, ThreadPoolExecutor(CLIENTS) as threads):
            load, numbers = Load(port, started + args.seconds), itertools.count(1)
            clients = [threads.submit(load.send, numbers, total) for _ in range(CLIENTS)]

            def reach(count: int) -> None:
                while load.sent < count:
                    if all(client.done() for client in clients) and load.sent < count:
                        sys.exit(f"stopped after {load.sent} requests: {clients[0].exception() or 'out of time'}")
                    time.sleep(0.01)

            def measure(count: int) -> tuple[int, int]:
                reach(count)
                sizes = private_kib(master.pid), max(map(private_kib, workers_of(master.pid)))
                print(f"after {count:7} requests: master {sizes[0]} KiB, largest worker {sizes[1]} KiB", flush=True)
                return sizes

            memory = [measure(total * tenths // 10) for tenths in range(1, 6)]
            kills: list[Span] = []
            for step in range(DISTURBANCES):
                reach(total // 2 + total * step // (2 * DISTURBANCES))
                if step % 2:
                    kills.append(kill_worker(master.pid))
                else:
                    master.send_signal(signal.SIGUSR2)
            memory.append(measure(total))
            for client in clients:
                client.result()

    growth = max(later - first for sizes in memory for first, later in zip(memory[0], sizes))
    others = unexplained(load.failures, kills) + load.wrong_pages
    print(f"{total} requests in {time.monotonic() - started:.0f} s, {DISTURBANCES - len(kills)} reloads, {len(kills)} kills")
    print(f"{len(load.failures) + load.wrong_pages} failed, of which {others} not by a kill; memory grew by {growth} KiB")
    return int(others > 0 or growth > MOST_GROWTH_KIB)


if __name__ == "__main__":
    sys.exit(main())
