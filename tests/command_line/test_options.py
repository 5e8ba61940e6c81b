#!/usr/bin/env python3
"""Tests of the options that zou shares with PHP. Usage: test_options.py ZOU [TESTS]"""

import os
import pty
import select
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ZOU = str(Path(sys.argv.pop(1)).resolve())
CONFLICT = "Either execute direct code, process stdin or use a file.\n"


class Command(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        self.environment = {**os.environ, "PHP_HISTFILE": str(self.folder / "history"), "TERM": "dumb"}

    def zou(self, *words, stdin="", status=0):
        done = subprocess.run([ZOU, "-n", *words], input=stdin.encode(), stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                              cwd=self.folder, env=self.environment, timeout=60)
        self.assertEqual(done.returncode, status, done.stdout)
        return done.stdout.decode()


class Lines(Command):
    def test_each_line_is_numbered_and_loses_its_end(self):
        output = self.zou("-B", "echo $argv[1];", "-R", 'echo "[$argi:$argn]";', "-E", "echo $argi;", "x", stdin="a\r\n\nc")
        self.assertEqual(output, "x[1:a][2:][3:c]3")

    def test_file_runs_for_each_line(self):
        (self.folder / "sum.php").write_text("<?php $sum += $argn; echo $sum, ' ';")
        self.assertEqual(self.zou("-B", "$sum = 0;", "-F", "sum.php", stdin="1\n2\n3\n"), "1 3 6 ")

    def test_code_may_read_lines_itself(self):
        self.assertEqual(self.zou("-R", "echo $argn, fgets(STDIN);", stdin="a\nb\nc\nd\n"), "ab\ncd\n")

    def test_failure_ends_the_lines_but_not_the_end_code(self):
        self.assertEqual(self.zou("-R", "echo $argn; exit(3);", "-E", "echo '.';", stdin="a\nb\n", status=3), "a.")
        output = self.zou("-R", "echo", "-E", "echo '.';", stdin="a\nb\n", status=255)
        self.assertRegex(output, r"\A\nParse error: .* in Command line run code on line 1\n\.\Z")

    def test_options_that_exclude_each_other(self):
        for words, message in ((["-R", "1;", "-r", "1;"], CONFLICT), (["-a", "-r", "1;"], CONFLICT),
                               (["-B", "1;", "-B", "1;"], "You can use -B only once.\n"),
                               (["-r", "1;", "-r", "1;"], "You can use -r only once.\n"),
                               (["-R", "1;", "-F", "a"], "You can use -R or -F only once.\n"),
                               (["-r", "1;", "-w"], "Source stripping only works for files.\n")):
            self.assertEqual(self.zou(*words, status=1), message)


class Reports(Command):
    def test_source(self):
        self.assertEqual(self.zou("-w", stdin="<?php\n// note\necho   1;\n"), "<?php\n echo 1; ")
        self.assertEqual(self.zou("-s", stdin="<b><?= 1"), '<pre><code style="color: #000000">&lt;b&gt;'
                         '<span style="color: #0000BB">&lt;?= 1</span></code></pre>')
        self.assertEqual(self.zou("-s", "missing.php", status=1), "Could not open input file: missing.php\n")

    def test_reflection(self):
        self.assertIn("Parameter #0 [ <required> string $string ]", self.zou("--rf", "strlen"))
        self.assertIn("public method count ]", self.zou("--rf", "ArrayObject::count"))
        self.assertIn("class stdClass ]", self.zou("--rc", "stdClass"))
        self.assertIn("function ctype_digit ]", self.zou("--re", "ctype"))
        self.assertEqual(self.zou("--rc", "Nope", status=1), 'Exception: Class "Nope" does not exist\n')

    def test_extension(self):
        self.assertEqual(self.zou("-d", "bcmath.scale=2", "--ri", "BCMath"), "\nbcmath\n\nBCMath support => enabled\n\n"
                         "Directive => Local Value => Master Value\nbcmath.scale => 2 => 2\n")
        self.assertEqual(self.zou("--ri", "nope", status=1), "Extension 'nope' not present.\n")

    def test_information(self):
        output = self.zou("-d", "short_open_tag=0", "-i")
        for line in ("PHP Version => 8.5.9", "short_open_tag => Off => Off", "open_basedir => no value => no value",
                     "TERM => dumb", "$_SERVER['TERM'] => dumb"):
            self.assertIn(f"\n{line}\n", output)

    def test_settings(self):
        (self.folder / "php.ini").write_text("precision=3\nuser_agent=me\n")
        self.assertIn(f'Loaded Configuration File:         "{self.folder}/php.ini"\n', self.zou("-c", ".", "--ini"))
        self.assertEqual(self.zou("-c", ".", "--ini=diff"), 'Non-default INI settings:\nhtml_errors: "1" -> "0"\n'
                         'implicit_flush: "0" -> "1"\nmax_execution_time: "30" -> "0"\nprecision: "14" -> "3"\n'
                         'user_agent: (none) -> "me"\n')

    def test_process_title(self):
        show = "echo trim(file_get_contents('/proc/self/cmdline'), \"\\0 \"), '|', $argv[1], '|', getenv('TERM');"
        self.assertEqual(self.zou("-H", "-r", show, "secret"), f"{ZOU}|secret|dumb")
        self.assertEqual(self.zou("-r", "cli_set_process_title('50%s'); echo cli_get_process_title(), '|';" + show, "x"),
                         "50%s|50%s|x|dumb")


class Shell(Command):
    def test_prompts_follow_open_constructs(self):
        dialogue = [("php >", "function f() {"), ("php {", "return strlen("), ("php (", "'a"), ("php '", "');"),
                    ("php {", "} /*"), ("/*  >", "*/ echo f(), <<<X"), ("<<< >", "b"), ("<<< >", "X;")]
        self.assertEqual(self.zou("-a", stdin="".join(f"{line}\n" for _, line in dialogue)), "Interactive shell\n\n"
                         + "".join(f"{prompt} {line}\n" for prompt, line in dialogue) + "2b\nphp > ")

    def test_errors_do_not_end_it(self):
        output = self.zou("-a", stdin="$a = 1;\nnope();\nx y;\nclass A {} class A {}\n#precision=3\necho $a / 3;\nquit\necho 9;\n",
                          status=255)
        self.assertRegex(output, r"(?s)Warning: Uncaught Error.*Parse error.*Fatal error.*\n0\.333\nphp > quit\n\Z")

    def test_editing_completion_and_history(self):
        self.zou("-a", stdin="echo 6 * 7, '!';\n")
        terminal, far_end = pty.openpty()
        self.addCleanup(os.close, terminal)
        shell = self.enterContext(subprocess.Popen([ZOU, "-n", "-a"], stdin=far_end, stdout=far_end, env=self.environment))
        self.addCleanup(shell.kill)
        os.close(far_end)
        previous, line_start = b"\x10", b"\x01"
        for keys, answer in ((b"", b"shell"), (previous + b"\n", b"42!"), (b"strtoup\t'abc');" + line_start + b"echo \n", b"ABC")):
            os.write(terminal, keys)
            shown = b""
            while answer not in shown or not shown.endswith(b"php > "):
                self.assertTrue(select.select([terminal], [], [], 30)[0], shown)
                shown += os.read(terminal, 4096)
        os.write(terminal, b"exit\n")
        self.assertEqual(shell.wait(30), 0)


if __name__ == "__main__":
    unittest.main()
