#!/usr/bin/env python3
"""Tests of --profile, --trace and the stages that show machine code. Usage: test_probes.py ZOU [TESTS]

The scripts that are sampled spin until they have used a set amount of CPU time, so a slow machine changes nothing."""

import json
import re
import subprocess
import sys
import tempfile
import unittest
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

ZOU = str(Path(sys.argv.pop(1)).resolve())
PROGRAMS = Path(__file__).resolve().parent.parent / "php"

SPIN = """
function cpu() { $u = getrusage(); return ($u['ru_utime.tv_sec'] + $u['ru_stime.tv_sec']) * 1000 + ($u['ru_utime.tv_usec'] + $u['ru_stime.tv_usec']) / 1000; }
function spin($work = null) {
    for ($end = cpu() + 200; cpu() < $end;) for ($i = 0; $i < 2000; $i++) if ($work) $work();
}
"""


class Case(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def zou(self, source, *options, status=0):
        (self.folder / "a.php").write_text(f"<?php {source}\n{SPIN}")
        done = subprocess.run([ZOU, "-n", "-d", "zou.warm_threshold=60", *options, "a.php"], cwd=self.folder, stdin=subprocess.DEVNULL,
                              capture_output=True, text=True, timeout=100)
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done

    def stacks(self, source, *options, status=0):
        self.report = self.zou(source, "--profile=out.txt", *options, status=status).stderr
        lines = (line.rsplit(" ", 1) for line in (self.folder / "out.txt").read_text().splitlines())
        return Counter({stack: int(count) for stack, count in lines})

    def assert_mostly(self, stacks, start):
        inside = sum(count for stack, count in stacks.items() if (stack + ";").startswith(start + ";"))
        self.assertGreater(inside, stacks.total() / 2, stacks)


class Samples(Case):
    # Three quarters of the work is on line 4, which is neither a function's entry nor a loop's end.
    UNEVEN = """
        function slow($x) {
            $x += 1;
            $x = $x / 1.1 / 1.2 / 1.3 / 1.4 / 1.5 / 1.6 / 1.7 / 1.8 / 1.9 / 2.1 / 2.2 / 2.3 / 2.4 / 2.5 / 2.6 / 2.7;
            return $x;
        }
        function outer() { for ($i = 0, $x = 1.5; $i < 200; $i++) $x = slow($x); return $x; }
        for ($end = cpu() + 300; cpu() < $end;) for ($j = 0; $j < 50; $j++) outer();"""

    def hottest_line(self):
        return re.search(r"compiled  line\n\s+\S+\s+(\S+)  (\S+)", self.report).groups()

    def test_inlined_code_gets_its_own_time(self):
        stacks = self.stacks(self.UNEVEN)
        self.assert_mostly(stacks, "a.php;outer;slow")
        self.assertRegex(self.report, r"function\n.*  slow  \(.*inlined\)")
        self.assertEqual(self.hottest_line()[1], "a.php:4")

    def test_interpreted_code_gets_its_own_time(self):
        self.assert_mostly(self.stacks(self.UNEVEN, "-d", "zou.jit=off"), "a.php;outer;slow")
        self.assertEqual(self.hottest_line(), ("0%", "a.php:4"))

    def test_built_ins_and_their_callbacks(self):
        for mode in ("on", "off"):
            stacks = self.stacks("""function digest($text) { return md5($text); }
                $texts = [str_repeat('x', 2000)];
                function work() { array_map('digest', $GLOBALS['texts']); }
                spin('work');""", "-d", f"zou.jit={mode}")
            self.assert_mostly(stacks, "a.php;spin;work;array_map;digest;md5")
            self.assertIn("md5  (built-in)", self.report)

    def test_generators(self):
        stacks = self.stacks("""function inner() { yield 1; spin(); }
            function outer() { yield from inner(); }
            foreach (outer() as $value);""")
        self.assert_mostly(stacks, "a.php;outer;inner;spin")

    def test_fibers(self):
        stacks = self.stacks("""function job() { Fiber::suspend(); spin(); }
            $fiber = new Fiber('job'); $fiber->start(); $fiber->resume();""")
        self.assert_mostly(stacks, "a.php;Fiber::resume;job;spin")

    def test_destructors_and_shutdown_functions(self):
        stacks = self.stacks("""class A { function __destruct() { spin(); } }
            function last() { new A; }
            register_shutdown_function('last');""")
        self.assert_mostly(stacks, "last;A::__destruct;spin")

    def test_deep_recursion_keeps_the_innermost_calls(self):
        stacks = self.stacks("function down($n) { $n ? down($n - 1) : spin(); } down(20000);")
        self.assert_mostly(stacks, "(outer calls);down;down")

    def test_exit_and_fatal_errors_still_report(self):
        self.assert_mostly(self.stacks("spin(); exit(3);", status=3), "a.php;spin")
        self.assert_mostly(self.stacks("spin(); str_repeat('x', 1 << 40);", status=255), "a.php;spin")

    def test_waits_and_time_limits_are_undisturbed(self):
        done = self.zou("spin(); var_dump(time_nanosleep(0, 50_000_000), shell_exec('sleep 0.05; echo -n read'));"
                        "set_time_limit(1); while (true);", "--profile", status=255)
        self.assertIn('bool(true)\nstring(4) "read"\n', done.stdout)
        self.assertIn("Maximum execution time of 1 second exceeded", done.stdout)


class Guards(Case):
    def test_each_failure_is_explained(self):
        report = self.zou("""
            function add($a, $b) { return $a + $b; }
            function pick($list, $i) { return @$list[$i]; }
            class Cat { public $legs = 4; } class Hen { public $eggs, $legs = 2; }
            function legs($animal) { return $animal->legs; }
            function rare($x) { if ($x) return 1; return 0; }
            for ($i = 0; $i < 200; $i++) { add(1, 2); pick([1, 2], 1); legs(new Cat); rare(false); }
            add(1, 2.5); add(1, 2.5); add(PHP_INT_MAX, 1); pick([1, 2], 7); legs(new Hen); rare(true);""", "--profile").stderr
        for times, line, reason in [(2, 2, "add: expected $b to be int, met float"),
                                    (1, 2, "add: expected a result that fits an int"),
                                    (1, 3, "pick: expected an index inside the list, met 7"),
                                    (1, 5, "legs: expected class Cat, met class Hen"),
                                    (1, 6, "rare: reached code that had not run before it was compiled")]:
            self.assertRegex(report, rf" {times}  a.php:{line}  function.*\n +{re.escape(reason)}\n")

    def test_watching_changes_no_decision(self):
        def decisions(*options):
            log = subprocess.run([ZOU, "-n", "-d", "zou.jit_log=1", "-d", "zou.jit_threshold=2", *options, str(program)],
                                 capture_output=True, text=True, errors="replace").stderr
            return re.findall(r"^jit: .*(?:compiled|exit: .*)", log, re.MULTILINE)

        for program in sorted((PROGRAMS / "jit").glob("*.php"))[:3]:
            self.assertTrue(decisions())
            self.assertEqual(decisions(), decisions("--profile"))


class OutputFiles(Case):
    def test_names_stay_text_in_a_flame_graph(self):
        (self.folder / "<b>&\"'; \x1b.php").write_text("<?php spin();")
        self.zou("require glob('<b>*')[0]; chdir('/');", "--profile=out.svg")
        picture = ElementTree.parse(self.folder / "out.svg")
        titles = [title.text for title in picture.iter("{http://www.w3.org/2000/svg}title")]
        self.assertTrue(any(title.startswith("<b>&\"'; \\x1B.php (") for title in titles), titles)

    def test_a_script_that_does_not_compile_leaves_the_file(self):
        (self.folder / "out.svg").write_text("old")
        self.assertIn("Parse error", self.zou("echo (;", "--profile=out.svg", status=255).stdout)
        self.assertEqual((self.folder / "out.svg").read_text(), "old")

    def test_a_bad_name_is_refused_before_the_run(self):
        for name, why in [("no/out.svg", "No such file or directory"), (".", "Is a directory"), ("a.php", "It is the script")]:
            done = self.zou("echo 'ran';", f"--profile={name}", status=1)
            self.assertEqual((done.stdout, done.stderr), ("", f"Could not write {name}: {why}\n"))

    def test_options_that_exclude_each_other(self):
        for options in (["--trace", "--profile"], ["--trace", "-l"], ["--profile", "--dump=ast"]):
            self.assertIn("alone", self.zou("", *options, status=1).stdout)


class MachineCode(Case):
    SOURCE = """function hashes($n) {
            for ($i = 0; $i < $n; $i++)
                $hash = md5("x$i");
            return $hash;
        }
        hashes(2); hashes(2); echo 'printed';"""

    def test_jumps_have_labels_and_calls_have_names(self):
        done = self.zou(self.SOURCE, "-d", "zou.jit_threshold=2", "--dump=asm", "--function=hashes")
        self.assertEqual(done.stderr, "printed")
        self.assertIn('$hash = md5("x$i");', done.stdout)
        self.assertIn("<built-in md5>", done.stdout)
        self.assertNotRegex(done.stdout, r" (call|j\w+) 0x")
        for target in re.findall(r"[0-9a-f]{4} j\w+ (\w+)", done.stdout):
            self.assertIn(f" {target}:", done.stdout)

    def test_it_says_when_nothing_was_compiled(self):
        self.assertIn("Nothing was compiled", self.zou("", "--dump=ir").stdout)

    def test_every_stage_shows_the_programs_of_the_jit_tests(self):
        for program in sorted((PROGRAMS / "jit").glob("*.php")):
            for stage in ("handlers", "ir", "asm"):
                with self.subTest(program=program.name, stage=stage):
                    text = subprocess.run([ZOU, "-n", "-d", "zou.jit_threshold=2", f"--dump={stage}", "--format=json", str(program)],
                                          capture_output=True, check=True).stdout
                    self.assertTrue(json.loads(text))
                    self.assertNotRegex(text, rb'"handler": ?"(0x|_Z)|<_Z')


class Trace(Case):
    def test_it_follows_a_loop_into_the_optimised_code(self):
        trace = self.zou("function f() { for ($i = 0; $i < 1000; $i++) $twice = $i * 2; return $twice; } f();", "--trace").stderr
        self.assertIn("-- go on in the optimised code", trace)
        self.assertEqual(re.findall(r"PRE_INC .*; \$i = (\d+)", trace), [str(turn) for turn in range(1000)])

    def test_it_changes_no_output(self):
        for program in sorted((PROGRAMS / "generators").glob("*.php")):
            with self.subTest(program=program.name):
                output = subprocess.run([ZOU, "-n", "--trace", program.name], cwd=program.parent, stdout=subprocess.PIPE,
                                        stderr=subprocess.DEVNULL).stdout
                self.assertEqual(output, program.with_suffix(".out").read_bytes())


if __name__ == "__main__":
    unittest.main()
