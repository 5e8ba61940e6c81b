#!/usr/bin/env python3
"""Runs examples/cluster: nginx over three pools, with sessions in MariaDB. Usage: test_cluster.py ZOU [TESTS]"""

import json
import shutil
import subprocess
import sys
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from mariadb import mariadb
from serving import fetch, free_port, nginx_with, server

ZOU = str(Path(sys.argv.pop(1)).resolve())
EXAMPLE = Path(__file__).resolve().parents[2] / "examples" / "cluster"
PAGE = """<?php
session_start(['gc_probability' => 1, 'gc_divisor' => isset($_GET['collect']) ? 1 : PHP_INT_MAX]);
$count = $_SESSION['count'] ?? 0;
usleep(2000);
$_SESSION = ['count' => $count + 1, 'bytes' => "\\0\\xff'"];
if (isset($_GET['renew'])) session_regenerate_id(true);
echo json_encode(['count' => $count + 1, 'pool' => posix_getppid()]);
"""


class Cluster(unittest.TestCase):
    def setUp(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        shutil.copytree(EXAMPLE, folder / "cluster")
        (folder / "index.php").write_text(PAGE)
        self.database = self.enterContext(mariadb(folder / "database"))
        for path in (folder, folder / "index.php", folder / "cluster", folder / "cluster" / "sessions.php", self.database.parent):
            path.chmod(0o755)  # For the workers' user.
        self.sql((EXAMPLE / "sessions.sql").read_text() + "GRANT ALL ON test.* TO web@localhost IDENTIFIED BY 'a;b'")

        self.pools, addresses = [], ""
        for _ in range(3):
            port = free_port()
            command = ["env", f"ZOU_LISTEN=127.0.0.1:{port}", "ZOU_BALANCERS=127.0.0.1", f"ZOU_CLUSTER={folder / 'cluster'}",
                       f"SESSION_DSN=mysql:unix_socket={self.database};dbname=test", "SESSION_USER=web", "SESSION_PASSWORD=a;b",
                       ZOU, "-n", "--fpm", "-F", "-y", folder / "cluster" / "pool.conf"]
            self.pools.append(self.enterContext(server(command, port, folder / "pools.log")))
            addresses += f"server 127.0.0.1:{port};"
        self.port = free_port()
        (folder / "zou-pools.conf").write_text(addresses)
        (folder / "zou-site.conf").write_text(f"listen 127.0.0.1:{self.port}; root {folder};")
        self.enterContext(nginx_with(folder, self.port, f"include {EXAMPLE / 'nginx.conf'};"))

    def sql(self, text):
        command = ["mariadb", "--no-defaults", "-uroot", f"--socket={self.database}", "-N", "test", "-e", text]
        return subprocess.check_output(command, text=True).strip()

    def visit(self, cookie="", query=""):
        response = fetch(self.port, f"/page{query}", headers={"Cookie": cookie})
        self.assertEqual(response.status, 200, response.text)
        return json.loads(response.body) | {"cookie": (response.header("Set-Cookie") or cookie).split(";")[0]}

    def test_sessions(self):
        cookie = self.visit()["cookie"]
        with self.subTest("all pools share a session, and concurrent requests lose no change"), ThreadPoolExecutor(6) as clients:
            pages = list(clients.map(self.visit, [cookie] * 60))
            self.assertEqual(sorted(page["count"] for page in pages), list(range(2, 62)))
            self.assertEqual({page["pool"] for page in pages}, {pool.pid for pool in self.pools})
        with self.subTest("a pool may go"):
            self.pools[0].terminate()
            self.pools[0].wait()
            self.assertEqual([self.visit(cookie)["count"] for _ in range(6)], list(range(62, 68)))
        with self.subTest("a new id keeps the data, and the old one is refused"):
            renewed = self.visit(cookie, "?renew")["cookie"]
            self.assertEqual(self.visit(renewed)["count"], 69)
            stranger = self.visit(cookie)
            self.assertEqual(stranger["count"], 1)
            self.assertNotEqual(stranger["cookie"], cookie)
        with self.subTest("old sessions go"):
            self.sql("UPDATE sessions SET used_at = NOW() - INTERVAL 1 DAY")
            self.visit(renewed, "?collect")
            self.assertEqual(self.sql("SELECT id FROM sessions"), renewed.split("=")[1])


if __name__ == "__main__":
    unittest.main()
