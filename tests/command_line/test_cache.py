#!/usr/bin/env python3
"""Tests of the disk cache of compiled files. Usage: test_cache.py ZOU [TESTS]"""

import os
import random
import re
import resource
import shutil
import stat
import subprocess
import sys
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ZOU = str(Path(sys.argv.pop(1)).resolve())
NOBODY = 65534
needs_root = unittest.skipUnless(os.geteuid() == 0, "only root can act as another user")


class Cache(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        self.environment = {"XDG_CACHE_HOME": str(self.folder / "cache")}
        self.file = self.folder / "cache/zou/units"
        self.script("echo 'hello';")

    def script(self, code, name="a.php"):
        (self.folder / name).write_text(f"<?php {code}")

    def library(self, count):
        """Makes a.php include that many files, and returns what it prints."""
        for n in range(count):
            self.script(f"class C{n} {{ const TEXT = '{'x' * 3000}'; static function f() {{ return {n}; }} }}", f"c{n}.php")
        self.script(f"for ($n = 0; $n < {count}; $n++) {{ require \"c$n.php\"; echo \"C$n\"::f() + strlen(\"C$n\"::TEXT), ' '; }}")
        return "".join(f"{n + 3000} " for n in range(count))

    def zou(self, *settings, words=("a.php",), binary=ZOU, status=0, **options):
        command = [binary, "-n", *(f"-d{setting}" for setting in settings), *words]
        options = {"cwd": self.folder, "env": self.environment, "input": b"", **options}
        done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=60, **options)
        self.assertEqual(done.returncode, status, done.stdout)
        return done.stdout.decode()

    def cached(self, *settings, **options):
        """The output of a run that found all its files in the cache: one that compiles a file also stores it."""
        before = self.file.read_bytes()
        output = self.zou(*settings, **options)
        self.assertTrue(self.file.read_bytes() == before, "the cache has changed")
        return output

    def twice(self, *settings, **options):
        output = self.zou(*settings, **options)
        self.assertEqual(self.cached(*settings, **options), output)
        return output


class Libraries(Cache):
    def test_an_idle_http_client_does_not_load_libcurl(self):
        self.script("""curl_multi_setopt(curl_multi_init(), CURLMOPT_MAXCONNECTS, 2);
            curl_share_setopt(curl_share_init(), CURLSHOPT_SHARE, CURL_LOCK_DATA_DNS);
            echo json_encode(curl_version()), str_contains(file_get_contents('/proc/self/maps'), 'libcurl') ? ' loaded' : '';""")
        self.assertEqual(self.zou(), self.cached() + " loaded")


class Place(Cache):
    def test_is_private_whatever_the_umask(self):
        self.assertEqual(self.twice(umask=0), "hello")
        self.assertEqual([stat.S_IMODE(path.stat().st_mode) for path in (self.file, self.file.parent)], [0o600, 0o700])

    def test_is_below_home_without_an_absolute_xdg_cache_home(self):
        self.file = self.folder / ".cache/zou/units"
        self.assertEqual(self.twice(env={"HOME": str(self.folder), "XDG_CACHE_HOME": "cache"}), "hello")
        self.assertFalse((self.folder / "cache").exists())

    def test_missing_home_is_not_made(self):
        self.assertEqual(self.zou(env={}), "hello")
        self.assertEqual(self.zou(env={"HOME": str(self.folder / "home")}), "hello")
        self.assertEqual(os.listdir(self.folder), ["a.php"])

    def test_can_be_moved(self):
        self.file = self.folder / "elsewhere/units"
        self.assertEqual(self.twice(f"zou.cache_dir={self.file.parent}/"), "hello")
        self.assertFalse((self.folder / "cache").exists())

    def test_can_be_turned_off(self):
        for setting in ("zou.cache=off", "zou.cache_size=0"):
            self.assertEqual(self.zou(setting), "hello")
        self.assertEqual(os.listdir(self.folder), ["a.php"])

    def test_code_in_strings_is_not_stored(self):
        self.script("eval('echo \"' . strrev('terces') . '\";');")
        self.assertEqual(self.twice(), "secret")
        self.assertEqual(self.cached(words=["-r", "echo 1;"]), "1")
        self.assertEqual(self.cached(words=[], input=b"<?php echo __DIR__;"), str(self.folder))
        self.assertNotIn(b"secret", self.file.read_bytes())

    def test_leaves_the_low_descriptors_to_the_script(self):
        self.script("", "empty.php")
        code = "fclose(STDOUT); require 'empty.php'; $out = fopen('out', 'w'); echo 'redirected';"
        self.assertEqual(self.zou(words=["-r", code]), "")
        self.assertEqual((self.folder / "out").read_text(), "redirected")

    def test_child_programs_do_not_inherit_it(self):
        self.script("passthru('/bin/ls -l /proc/self/fd/');")
        self.assertNotIn("units", self.zou())


class Staleness(Cache):
    def test_edit_that_keeps_size_and_time(self):
        self.twice()
        before = (self.folder / "a.php").stat()
        self.script("echo 'jello';")
        os.utime(self.folder / "a.php", ns=(before.st_atime_ns, before.st_mtime_ns))
        self.assertEqual(self.twice(), "jello")

    def test_same_source_at_another_path(self):
        for name in ("a.php", "b.php"):
            self.script("echo __FILE__;", name)
            self.assertEqual(self.twice(words=[name]), str(self.folder / name))

    def test_settings_that_the_compiler_reads(self):
        self.script("""echo 'x' . 1 / 3; assert(print 'A');
            try { echo strlen('four'); } catch (Error) { echo 'none'; } ?><? echo 'B';""")
        for setting, output in [("zend.assertions=1", "x0.33333333333333A4B"), ("zend.assertions=-1", "x0.333333333333334B"),
                                ("precision=3", "x0.333A4B"), ("disable_functions=strlen", "x0.33333333333333AnoneB"),
                                ("short_open_tag=0", "x0.33333333333333A4<? echo 'B';")]:
            self.assertEqual(self.twice(setting), output)

    def test_encodings_of_scripts(self):
        (self.folder / "a.php").write_bytes(b"<?php echo bin2hex('\xe9');")
        self.assertEqual(self.twice(), "e9")
        self.assertEqual(self.zou("zend.multibyte=1", "zend.script_encoding=ISO-8859-1", "internal_encoding=UTF-8"), "c3a9")

    def test_anonymous_classes_are_numbered_as_without_it(self):
        self.script("return new class { const NAME = __CLASS__; };", "b.php")
        show = "function show($o) { echo strrchr($o::class, '$'), $o::NAME === $o::class ? ' ' : '? '; }"
        self.script(f"{show} show(require 'b.php'); show(require 'b.php');")
        self.assertEqual(self.twice(), "$0 $1 ")
        self.script(f"{show} new class {{}}; show(require 'b.php'); show(require 'b.php');")
        self.assertEqual(self.twice(), "$1 $2 ")

    def test_another_build_ignores_it(self):
        self.twice()
        image = bytearray(Path(ZOU).read_bytes())
        image[re.search(rb"\x04\0\0\0.\0\0\0\x03\0\0\0GNU\0", image, re.DOTALL).end()] ^= 1
        other = self.folder / "other"
        other.write_bytes(image)
        other.chmod(0o700)
        size = self.file.stat().st_size
        self.assertEqual(self.twice(binary=other), "hello")
        self.assertGreater(self.file.stat().st_size, size)
        self.assertEqual(self.cached(), "hello")

    def test_warnings_of_the_compiler_come_again(self):
        self.script("function f($a = 1, $b) {} switch (1) { case 1: continue; }", "b.php")
        self.script("set_error_handler(fn($level) => print \"$level \"); require 'b.php';")
        self.assertRegex(self.twice(), '\\A8192 \nWarning: "continue" targeting switch')
        self.assertRegex(self.cached(words=["-l", str(self.folder / "b.php")]), "Deprecated: f\\(\\): Optional parameter")

    def test_errors_of_the_compiler_come_again(self):
        self.script("echo;")
        self.assertIn("Parse error", self.twice(status=255))


class Mishaps(Cache):
    def test_damage(self):
        expected = self.library(20)
        self.zou("zou.cache_size=200K")
        whole = self.file.read_bytes()
        chance = random.Random(5)

        def spoiled(end, count):
            damaged = bytearray(whole)
            for _ in range(count):
                damaged[chance.randrange(end)] ^= 1 << chance.randrange(8)
            return damaged

        for damaged in [b"", whole[:3], whole[:300], whole[:-1], bytes(len(whole)), b"\xff" * len(whole), whole[1:], whole * 9,
                        chance.randbytes(len(whole)), *(spoiled(end, 30) for end in (800, len(whole)) * 10)]:
            self.file.write_bytes(damaged)
            for _ in range(2):
                self.assertEqual(self.zou("zou.cache_size=200K"), expected)

    def test_heals(self):
        self.twice()
        self.file.write_bytes(self.file.read_bytes().replace(b"hello", b"jello"))
        self.assertEqual(self.twice(), "hello")

    def test_is_emptied_or_removed_under_a_running_program(self):
        self.script("function f() { return 'late'; }", "b.php")
        for mishap in ("file_put_contents($argv[1], '')", "unlink($argv[1])"):
            self.script(f"function g() {{ return 'early '; }} if ($argc > 1) {mishap}; require 'b.php'; echo g(), f();")
            self.twice()
            self.assertEqual(self.zou(words=["a.php", self.file]), "early late")

    def test_other_things_in_its_place(self):
        victim = self.folder / "victim"
        victim.write_text("precious")
        for make in (os.mkfifo, os.mkdir, lambda path: path.symlink_to(victim)):
            self.file.parent.mkdir(0o700, parents=True)
            make(self.file)
            self.assertEqual(self.zou(), "hello")
            shutil.rmtree(self.file.parent)
        self.file.parent.symlink_to(victim)
        self.assertEqual(self.zou(), "hello")
        self.assertEqual(victim.read_text(), "precious")

    def assert_ignored(self):
        self.script(f"echo {self.file.stat().st_ctime_ns}, {self.file.parent.stat().st_ctime_ns}; ?>.")
        self.assertRegex(self.cached(), r"\A\d+\.\Z")

    def test_is_ignored_if_others_may_write(self):
        self.twice()
        for path, mode in ((self.file, 0o620), (self.file, 0o602), (self.file.parent, 0o1777)):
            path.chmod(mode)
            self.assert_ignored()
            path.chmod(mode & 0o700)

    @needs_root
    def test_is_ignored_if_it_is_someone_elses(self):
        self.twice()
        for path in (self.file, self.file.parent):
            os.chown(path, NOBODY, -1)
            self.assert_ignored()
            os.chown(path, 0, -1)

    @needs_root
    def test_root_makes_nothing_in_a_users_home(self):
        os.chown(self.folder, NOBODY, -1)
        self.assertEqual(self.zou(), "hello")
        self.assertEqual(os.listdir(self.folder), ["a.php"])

    @needs_root
    def test_is_closed_with_a_change_of_user(self):
        self.script("$count = fn() => count(scandir('/proc/self/fd')); $before = $count();"
                    f"posix_seteuid({NOBODY}); posix_seteuid(0); echo $before - $count();")
        self.assertEqual(self.twice(), "1")

    def test_read_only(self):
        options = {}
        if os.geteuid() == 0:  # Root may write anything.
            os.chown(self.folder, NOBODY, -1)
            options = {"user": NOBODY, "binary": shutil.copy(ZOU, self.folder)}
        self.twice(**options)
        self.file.chmod(0o400)
        self.file.parent.chmod(0o500)
        self.assertEqual(self.cached(**options), "hello")
        expected = self.library(3)
        self.assertEqual(self.cached(**options), expected)

    def test_no_room_to_write(self):
        expected = self.library(40)
        for limit in (0, 100, 50_000):
            def restrict():
                resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

            for _ in range(2):
                self.assertEqual(self.zou("zou.cache_size=1M", preexec_fn=restrict), expected)
            self.assertLessEqual(self.file.stat().st_size, limit)

    def test_stays_within_its_size(self):
        expected = self.library(100)
        self.assertEqual(self.twice(), expected)
        for size in (100_000, 100_000, 3000, 1):
            self.assertEqual(self.zou(f"zou.cache_size={size}"), expected)
            self.assertLessEqual(self.file.stat().st_size, size)

    def test_takes_new_files_when_it_is_full(self):
        self.library(100)
        self.zou("zou.cache_size=100K")
        self.script("echo 'new';")
        self.assertEqual(self.twice("zou.cache_size=100K"), "new")
        self.assertIn(b"new", self.file.read_bytes())

    def test_many_processes_at_once(self):
        expected = self.library(100)
        for size in ("200K", "256M"):
            with ThreadPoolExecutor(12) as pool:
                self.assertEqual(set(pool.map(self.zou, [f"zou.cache_size={size}"] * 24)), {expected})
        self.assertEqual(self.twice(), expected)


if __name__ == "__main__":
    unittest.main()
