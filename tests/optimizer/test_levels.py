#!/usr/bin/env python3
"""Each bit of opcache.optimization_level turns its pass off. Usage: test_levels.py ZOU"""

import json
import subprocess
import sys
import unittest
from pathlib import Path

ZOU = sys.argv.pop(1)
ROOT = Path(__file__).resolve().parents[2]
PROGRAMS = ROOT / "tests" / "golden" / "passes"
DEFAULT = 0x7FFEBFFF
NUMBERS = {"constant folding": 1, "jump threading": 3, "call resolution": 4, "control flow": 5, "data flow": 6,
           "constant propagation": 8, "compaction of temporaries": 9, "compaction of literals": 11, "dead code": 14}


def dump(stage, program, level=DEFAULT, *options):
    command = [ZOU, "-n", "-d", f"opcache.optimization_level={level}", f"--dump={stage}", *options, program]
    return subprocess.check_output(command, text=True)


def without(number):
    return DEFAULT & ~(1 << number - 1)


class Levels(unittest.TestCase):
    def test_a_pass_runs_only_with_its_bit(self):
        for name, number in NUMBERS.items():
            with self.subTest(name):
                program = PROGRAMS / (name.replace(" ", "_") + ".php")
                self.assertIn(name, dump("passes", program).replace(str(program), ""))
                self.assertNotIn(name, dump("passes", program, without(number)).replace(str(program), ""))

    def test_result_types_cross_calls_only_with_the_call_graph(self):
        program = PROGRAMS / "call_graph.php"
        self.assertNotIn("VERIFY_RETURN_TYPE", dump("optimized", program))
        self.assertEqual(dump("optimized", program, without(7)).count("VERIFY_RETURN_TYPE"), 2)

    def test_the_passes_on_ssa_need_data_flow(self):
        for name in ("constant propagation", "dead code"):
            self.assertNotIn(name, dump("passes", ROOT / "examples" / "optimizer.php", without(6)))

    def test_level_0_changes_nothing(self):
        for program in PROGRAMS.glob("*.php"):
            self.assertEqual(dump("optimized", program, 0), dump("opcodes", program))

    def test_the_example_shrinks(self):
        example = ROOT / "examples" / "optimizer.php"
        (area,) = json.loads(dump("optimized", example, DEFAULT, "--function=area", "--format=json"))["sections"]
        self.assertLessEqual(len(area["rows"]), 5)


if __name__ == "__main__":
    unittest.main()
