"""Runs zou under limits, and judges how it ended. A test file takes: ZOU [--full] [TESTS]"""

import re
import resource
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ZOU = str(Path(sys.argv.pop(1)).resolve())
FULL = "--full" in sys.argv
if FULL:
    sys.argv.remove("--full")

MIB = 1 << 20
# This little address space makes zou's stacks small, so that small inputs show recursion that is not checked.
USUAL_LIMITS = {} if FULL else {resource.RLIMIT_AS: 1024 * MIB}
MEMORY_LIMIT = "3G" if FULL else "400M"

OUT_OF_MEMORY = r"Allowed memory size of \d+ bytes exhausted"
OUT_OF_STACK = OUT_OF_MEMORY + r"|Maximum call stack size of \d+ bytes"


class Limits(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def run_zou(self, *words, limits=USUAL_LIMITS, prepare=lambda: None, stdout=subprocess.PIPE):
        def in_child():
            for kind, limit in {resource.RLIMIT_CORE: 0, **limits}.items():
                resource.setrlimit(kind, (limit, limit))
            prepare()

        command = [ZOU, "-n", "-dzou.cache=0", f"-dmemory_limit={MEMORY_LIMIT}", *words]
        done = subprocess.run(command, cwd=self.folder, stdin=subprocess.DEVNULL, stdout=stdout, stderr=subprocess.STDOUT,
                              preexec_fn=in_child, timeout=100)
        output = (done.stdout or b"").decode(errors="replace")
        self.assertIn(done.returncode, (0, 255), output[-300:])
        return done.returncode, output

    def run_code(self, code, *options, **conditions):
        (self.folder / "main.php").write_text(f"<?php {code}")
        return self.run_zou(*options, "main.php", **conditions)

    def assert_prints(self, ending, expected):
        status, output = ending
        self.assertEqual((status, output[-300:]), (0, expected))

    def assert_refused(self, ending, message):
        status, output = ending
        self.assertTrue(status == 255 and re.search(message, output), f"status {status}: {output[:300]}")

    def assert_done_or_refused(self, ending, message):
        if ending[0] == 0:
            self.assertEqual(ending[1][-4:], "done")
        else:
            self.assert_refused(ending, message)
