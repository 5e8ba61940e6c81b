#!/usr/bin/env python3
"""What `cmake --install` and the .deb hold. Usage: test_packages.py BUILD"""

import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

BUILD = Path(sys.argv.pop(1)).resolve()
HERE = Path(__file__).resolve().parent


def output_of(*command, **options):
    return subprocess.check_output(command, text=True, stdin=subprocess.DEVNULL, **options)


class Packages(unittest.TestCase):
    def setUp(self):
        self.prefix = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        self.zou = self.prefix / "bin/zou"
        self.install()

    def install(self):
        output_of("cmake", "--install", BUILD, "--prefix", self.prefix)

    def complete(self, *words):
        script = f"""source {self.prefix}/share/bash-completion/completions/zou
            COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
            _zou "$1" "${{COMP_WORDS[-1]}}" "${{COMP_WORDS[-2]}}"; echo "${{COMPREPLY[@]}}" """
        return output_of("bash", "-c", script, "bash", self.zou, *words).split()

    def test_a_link_named_php_runs_scripts(self):
        (self.prefix / "links").mkdir()
        (self.prefix / "links/php").symlink_to(self.zou)
        environment = {"PATH": f"{self.prefix}/links:{os.defpath}", "TMPDIR": str(self.prefix)}
        self.assertEqual(output_of(HERE / "installed.php", env=environment),
                         f"{self.zou} {self.prefix}/etc/zou/php.ini 42 Asia/Tokyo text/plain 1 xn--bcher-kva.example")

    def test_the_sample_ini_shows_the_defaults(self):
        ini = self.prefix / "etc/zou/php.ini"
        ini.write_text(re.sub(r"^;(\w)", r"\1", ini.read_text(), flags=re.MULTILINE))
        code = """foreach (parse_ini_file($argv[1]) as $name => $value) {
            $default = $name === 'error_reporting' ? error_reporting() : ini_get($name);
            if ($value != ($default === 'on' ? 1 : $default)) echo $name; }"""
        self.assertEqual(output_of(self.zou, "-n", "-r", code, ini), "")

    def test_the_sample_pool_is_valid(self):
        self.assertIn(f"{self.prefix}/etc/zou/php-fpm.conf test is successful", output_of(self.zou, "--fpm", "-t", stderr=subprocess.STDOUT))

    def test_installing_again_keeps_the_settings(self):
        (self.prefix / "etc/zou/php.ini").write_text("precision = 5")
        self.install()
        self.assertEqual(output_of(self.zou, "-r", "echo M_PI;"), "3.1416")

    def test_the_unit_and_the_manual_name_this_installation(self):
        self.assertIn(f"ExecStart={self.zou} --fpm", (self.prefix / "lib/systemd/system/zou-fpm.service").read_text())
        manual = (self.prefix / "share/man/man1/zou.1").read_text()
        self.assertIn(f"{self.prefix}/etc/zou/php.ini", manual)
        self.assertIn(".TP\n.B \\-f <file>\nParse and execute", manual)

    def test_completion(self):
        self.assertEqual(self.complete("--du"), ["--dump="])
        self.assertEqual(self.complete("-d", "zou.jit_s"), ["zou.jit_stress"])
        self.assertEqual(self.complete("--rf", "array_fl"), ["array_flip"])
        refusal = subprocess.run([self.zou, "--dump=?", HERE / "installed.php"], capture_output=True, text=True)
        stages = re.findall(r"\w+", (refusal.stdout + refusal.stderr).rpartition(":")[2])
        self.assertCountEqual(self.complete("--dump", "=", ""), stages)

    def test_the_debian_package(self):
        package = output_of(HERE.parents[1] / "packaging/debian/build", BUILD, self.prefix).strip()
        dependencies = output_of("dpkg-deb", "--field", package, "Depends")
        for name in ("libc6", "libsqlite3-0", "libcurl4", "tzdata"):
            self.assertIn(name, dependencies)
        contents = output_of("dpkg-deb", "--contents", package)
        for path in ("/usr/bin/zou", "/etc/zou/php-fpm.conf", "/usr/share/man/man1/zou.1.gz"):
            self.assertIn(f" .{path}\n", contents)


if __name__ == "__main__":
    unittest.main()
