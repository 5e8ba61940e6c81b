#!/usr/bin/env python3
"""Hosts that allow little, or forbid executable memory."""

import ctypes
import errno
import mmap
import re
import resource
import struct
import unittest

from limits import MIB, OUT_OF_STACK, Limits

# It makes a hot function, a hot regular expression, a fiber and a child.
BUSY = """
function f($n) { return preg_match('/^\\d*7$/', "$n") ? $n : 0; }
function sum() { for ($sum = $i = 0; $i < 100000; $i++) $sum += f($i); return $sum; }
new Fiber('sum')->start();
if (pcntl_fork() === 0) exit(sum() === 500020000 ? 7 : 1);
pcntl_wait($status);
echo sum(), ' ', pcntl_wexitstatus($status);
"""
BUSY_OUTPUT = "500020000 7"
NO_MEMORY = "Out of memory|Fiber stack allocate failed"


def refuse_protection(calls):
    """A seccomp filter for the calling process, as systemd's MemoryDenyWriteExecute and SELinux have the effect of:
    each of these system calls fails if it asks for all the given bits of protection."""
    load, mask, if_equal, give = 0x20, 0x54, 0x15, 0x06
    number_offset, third_argument_offset, allow, fail = 0, 32, 0x7FFF0000, 0x50000
    steps = []
    for number, bits in calls.items():
        steps += [(load, 0, 0, number_offset), (if_equal, 0, 4, number), (load, 0, 0, third_argument_offset),
                  (mask, 0, 0, bits), (if_equal, 0, 1, bits), (give, 0, 0, fail | errno.EPERM)]
    steps.append((give, 0, 0, allow))
    program = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
    set_no_new_privileges, set_seccomp, filter_mode = 38, 22, 2
    prctl = ctypes.CDLL(None).prctl
    assert prctl(set_no_new_privileges, *map(ctypes.c_ulong, (1, 0, 0, 0))) == 0
    assert prctl(set_seccomp, ctypes.c_ulong(filter_mode), struct.pack("HP", len(steps), ctypes.addressof(program))) == 0


class Hosts(Limits):
    def test_no_executable_memory(self):
        mmap_call, mprotect_call = 9, 10
        calls = {mmap_call: mmap.PROT_WRITE | mmap.PROT_EXEC, mprotect_call: mmap.PROT_EXEC}
        for options in ([], ["-dzou.jit_threshold=1"]):
            ending = self.run_code(BUSY, "-dzou.jit_log=1", *options, prepare=lambda: refuse_protection(calls))
            self.assertNotIn("compiled:", ending[1])
            self.assertIn("left to the interpreter", ending[1])
            self.assertTrue(ending[1].endswith(BUSY_OUTPUT), ending[1][-300:])

    def test_full_code_memory(self):
        """Machine code fills its memory first, and other compiled code later."""
        code = r"""for ($n = 0; ; $n++) {
                eval("function f$n(\$a, \$b) {" . str_repeat('$a[$b][$b]++;', 30) . 'return $a[0][0]; }');
                fprintf(STDERR, "gave %d\n", "f$n"([[0]], 0));
            }"""
        ending = self.run_code(code, "-dzou.jit_threshold=1", "-dzou.jit_log=1", limits={resource.RLIMIT_AS: 256 * MIB})
        self.assert_refused(ending, "Out of memory for compiled code")
        for results in ending[1].partition("left to the interpreter")[::2]:
            self.assertEqual(set(re.findall(r"gave (\d+)", results)), {"30"})

    def test_little_address_space(self):
        for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA):
            for megabytes in (256, 1000, 4000, 20_000):
                with self.subTest(kind=kind, megabytes=megabytes):
                    self.assert_prints(self.run_code(BUSY, limits={kind: megabytes * MIB}), BUSY_OUTPUT)

    def test_too_little_address_space(self):
        for megabytes in range(32, 256, 16):
            with self.subTest(megabytes=megabytes):
                ending = self.run_code(BUSY + "echo 'done';", limits={resource.RLIMIT_AS: megabytes * MIB})
                self.assert_done_or_refused(ending, NO_MEMORY)

    def test_running_out_of_address_space(self):
        growths = ("$a[] = [$i];", "$a[] = $i;", "$a = (object) [$a ?? 0];", "$a[] = str_repeat('a', 100000);", "$a[] = gmp_pow(7, 100000 + $i % 2);",
                   "$a[] = $f = new Fiber(Fiber::suspend(...)); $f->start();")
        for growth in growths:
            with self.subTest(growth):
                ending = self.run_code(f"for ($i = 0; ; $i++) {{ {growth} }}", "-dmemory_limit=-1", limits={resource.RLIMIT_AS: 128 * MIB})
                self.assert_refused(ending, NO_MEMORY)

    def test_output_handler_that_grows_during_the_memory_error(self):
        code = "function grow() { for (;;) $a[] = str_repeat('a', 100000); } ob_start('grow'); grow();"
        ending = self.run_code(code, "-dmemory_limit=8M", limits={resource.RLIMIT_AS: 1024 * MIB})
        self.assert_refused(ending, "Allowed memory size of 8388608 bytes exhausted")

    def test_small_machine_stack(self):
        limits = {resource.RLIMIT_STACK: 128 << 10}
        self.assert_prints(self.run_code(BUSY, limits=limits), BUSY_OUTPUT)
        self.assert_refused(self.run_code("function f() { array_map('f', [1]); } f();", "-dmemory_limit=32M", limits=limits), OUT_OF_STACK)
        for option in ("-l", "--dump=ast", "--dump=opcodes", "--dump=ssa"):
            with self.subTest(option):
                self.assertEqual(self.run_code(f"$a = {'!' * 3000}$x;", option, limits=limits)[0], 0)

    def test_few_descriptors(self):
        for count in (4, 8, 64):
            with self.subTest(count=count):
                options = ("-dzou.cache=1", f"-dzou.cache_dir={self.folder}/cache")
                self.assert_prints(self.run_code(BUSY, *options, limits={resource.RLIMIT_NOFILE: count}), BUSY_OUTPUT)

    def test_running_out_of_descriptors(self):
        uses = ("require __FILE__;", "new SQLite3('a.db');", "new DateTimeZone('Asia/Tokyo');", "random_bytes(9);", "tmpfile();",
                "scandir('.');", "proc_open('true', [['pipe', 'r']], $pipes);", "shell_exec('true');", "stream_socket_pair(1, 1, 0);")
        for use in uses:
            with self.subTest(use):
                ending = self.run_code(f"while ($a[] = @fopen(__FILE__, 'r')); {use} echo 'done';", limits={resource.RLIMIT_NOFILE: 32})
                self.assert_done_or_refused(ending, "Too many open files|Unknown or bad timezone")


if __name__ == "__main__":
    unittest.main()
