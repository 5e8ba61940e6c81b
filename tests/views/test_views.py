#!/usr/bin/env python3
"""Tests of --dump, --explore and the settings that list opcodes. Usage: test_views.py ZOU [TESTS]"""

import html
import json
import os
import pty
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

ZOU = str(Path(sys.argv.pop(1)).resolve())
TESTS = Path(__file__).resolve().parent.parent
OPTIMIZER_EXAMPLE = (TESTS.parent / "examples" / "optimizer.php").read_bytes()
STAGES = ["tokens", "ast", "opcodes", "optimized", "passes", "cfg", "ssa", "callgraph"]
GRAPH_STAGES = ["cfg", "ssa", "callgraph"]
AWKWARD = (b"<?php\r\nfunction caf\xe9($\xff) {\r"
           b"  echo '</script><!--<script>document.title=1</script>';\n"
           b"  switch ($\xff) { case '\"\\\\ &amp; \\N': return 1; case '\0\x1b[31m]]>\xef\xbf\xbf': return 2; }\n"
           b"}\ncaf\xe9(0);")


def svg_texts(svg):
    return ["".join(text.itertext()) for text in ElementTree.fromstring(svg).iterfind(".//{*}text")]


class Case(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def zou(self, source, *options, status=0, env=None):
        (self.folder / "a.php").write_bytes(source)
        done = subprocess.run([ZOU, "-n", *options, "a.php"], cwd=self.folder, stdin=subprocess.DEVNULL, env=env,
                              capture_output=True, timeout=100)
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done

    def sections(self, source, stage, *options):
        return json.loads(self.zou(source, f"--dump={stage}", "--format=json", *options).stdout.decode())["sections"]


class Mistakes(Case):
    def refusal(self, *options, env=None):
        done = self.zou(OPTIMIZER_EXAMPLE, *options, status=1, env=env)
        return (done.stdout + done.stderr).decode()

    def test_wrong_names_list_the_right_ones(self):
        self.assertIn(", ".join(STAGES), self.refusal("--dump=cgf"))
        self.assertIn("text, json, dot, svg", self.refusal("--dump=cfg", "--format=png"))
        self.assertRegex(self.refusal("--dump=ast", "--format=dot"), "text, json\\..*cfg, ssa, callgraph")
        for stage in STAGES:
            self.assertIn("$_main\n  area\n  is_even\n  is_odd\n", self.refusal(f"--dump={stage}", "--function=aera"))

    def test_options_that_do_not_go_together(self):
        self.assertIn("need --dump", self.refusal("--format=json"))
        self.assertIn("needs --explore", self.refusal("--no-run"))
        self.assertIn("Only a file", self.refusal("--dump=ast", "-l"))
        self.assertIn("takes one file", self.refusal("--dump=ast", "other.php"))

    def test_a_file_that_does_not_compile(self):
        page = self.folder / "page.html"
        page.write_text("earlier")
        for source, error in [(b"<?php f(;", b"Parse error: syntax error"), (b"<?php break;", b"Fatal error: 'break'")]:
            for option in ("--dump=tokens", "--dump=ssa", "--dump=asm", "--explore=page.html"):
                self.assertIn(error, self.zou(source, option, status=255).stdout)
        self.assertEqual(page.read_text(), "earlier")

    def test_places_that_a_page_cannot_go(self):
        self.assertIn("Could not write", self.refusal("--explore=no/page.html"))
        self.assertIn("--explore=page.html", self.refusal("--explore"))
        self.assertIn("It is the script", self.refusal("--explore=./a.php"))
        self.assertEqual((self.folder / "a.php").read_bytes(), OPTIMIZER_EXAMPLE)

    def test_without_graphviz(self):
        bare = {"PATH": str(self.folder)}
        self.assertIn("Install Graphviz", self.refusal("--dump=cfg", "--format=svg", env=bare))
        self.assertIn(b"digraph", self.zou(OPTIMIZER_EXAMPLE, "--dump=cfg", "--format=dot", env=bare).stdout)


class Dumps(Case):
    def test_functions_by_name(self):
        source = b"<?php namespace N; function f() {}\nclass A { function f() {}\n function g() {} }"
        for wanted, names in [("\\n\\F", ["N\\f"]), ("f", ["N\\f", "N\\A::f"]), ("A::g", ["N\\A::g"]), ("main", ["$_main"])]:
            for stage in set(STAGES) - {"callgraph"}:
                self.assertEqual([part["function"] for part in self.sections(source, stage, f"--function={wanted}")], names)

    def test_options_may_follow_the_file(self):
        before = self.zou(OPTIMIZER_EXAMPLE, "--dump=cfg", "--function=area", "--format=dot").stdout
        after = [ZOU, "-n", "--dump=cfg", "a.php", "--function=area", "--format", "dot"]
        self.assertEqual(subprocess.check_output(after, cwd=self.folder), before)

    def test_nothing_runs_and_warnings_stay_apart(self):
        done = self.zou(b"<?php function f($a = 1, $b) {} touch('ran');", "--dump=opcodes", "--format=json")
        self.assertEqual(json.loads(done.stdout)["stage"], "opcodes")
        self.assertIn(b"Deprecated", done.stderr)
        self.assertFalse((self.folder / "ran").exists())

    def test_tokens_cover_the_source(self):
        source = AWKWARD + b" __halt_compiler(); \x80 ' data"
        rows = self.sections(source, "tokens")[0]["rows"]
        self.assertEqual(b"".join(source[row["offset"]:][:row["size"]] for row in rows), source)
        self.assertEqual(rows[-1]["token"], "T_INLINE_HTML")

    def test_operands_in_json(self):
        row = self.sections(b"<?php\nif ($a) echo 'x\0y';", "opcodes")[0]["rows"]
        self.assertEqual((row[0]["opcode"], row[0]["line"], row[0]["op1"]["name"], row[0]["targets"]), ("JMPZ", 2, "a", [2]))
        self.assertEqual(row[1]["op1"]["value"], "x\0y")

    def test_recursion_in_the_call_graph(self):
        rows = self.sections(OPTIMIZER_EXAMPLE, "callgraph")[0]["rows"]
        self.assertEqual([row["function"] for row in rows if row.get("recursive")], ["is_even", "is_odd"])

    def test_passes_add_up(self):
        for program in sorted((TESTS / "golden").glob("*.php")):
            compiled, passes, optimized = (self.sections(program.read_bytes(), stage) for stage in ("opcodes", "passes", "optimized"))
            for before, changes, after in zip(compiled, passes, optimized, strict=True):
                kinds = [row["kind"] for row in changes["rows"]]
                sizes = [sum("opcode" in row for row in section["rows"]) for section in (before, after)]
                self.assertEqual(sizes[0] + kinds.count("added") - kinds.count("removed"), sizes[1], program)

    def test_awkward_text_stays_text(self):
        for stage in STAGES:
            self.assertNotRegex(self.zou(AWKWARD, f"--dump={stage}").stdout.decode(), "[\0\x1b\r]")
            self.assertTrue(self.sections(AWKWARD, stage))
        for stage in GRAPH_STAGES:
            drawn = self.zou(AWKWARD, f"--dump={stage}", "--format=svg").stdout
            by_dot = subprocess.check_output(["dot", "-Tsvg"], input=self.zou(AWKWARD, f"--dump={stage}", "--format=dot").stdout)
            self.assertIn("caf\\xE9", svg_texts(drawn))
            self.assertEqual(*({" ".join(text.split()) for text in svg_texts(svg)} - {"true", "false"} for svg in (drawn, by_dot)))

    def test_a_picture_of_thousands_of_blocks(self):
        source = b"<?php function f($a) {" + b"".join(b"if ($a == %d) echo 1;" % n for n in range(1000)) + b"}"
        texts = set(svg_texts(self.zou(source, "--dump=cfg", "--format=svg", "--function=f").stdout))
        self.assertLessEqual({f"BB{n}" for n in range(2001)}, texts)

    def test_colour_only_at_a_terminal(self):
        self.assertNotIn(b"\x1b", self.zou(b"<?php echo 1;", "--dump=opcodes").stdout)
        for environment, has_colour in [({}, True), ({"NO_COLOR": "1"}, False), ({"TERM": "dumb"}, False)]:
            screen, terminal = pty.openpty()
            subprocess.run([ZOU, "-n", "--dump=opcodes", "a.php"], cwd=self.folder, stdout=terminal, env=environment, check=True)
            self.assertEqual(b"\x1b[" in os.read(screen, 1000), has_colour)
            os.close(screen)
            os.close(terminal)


class Settings(Case):
    def test_vld_runs_the_script_unless_told_not_to(self):
        (self.folder / "b.php").write_text("<?php echo 'ran';")
        done = self.zou(b"<?php require 'b.php';", "-dvld.active=1")
        self.assertEqual((done.stdout, re.findall(rb"filename: +(.*)", done.stderr)), (b"ran", [b"a.php", b"b.php"]))
        self.assertEqual(self.zou(b"<?php echo 1;", "-dvld.active=1", "-dvld.execute=0").stdout, b"")
        self.assertEqual(self.zou(b"<?php echo 1;", "-dvld.execute=0").stdout, b"1")

    def test_each_debug_bit_shows_its_point(self):
        points = {0: "after pass 1", 2: "after pass 3", 3: "after pass 4", 4: "after pass 5", 5: "after pass 6",
                  6: "after pass 7", 7: "after sccp pass", 8: "after pass 9", 10: "after pass 11", 13: "after dce pass",
                  16: "before optimizer", 17: "after optimizer", 18: "before block pass", 19: "after block pass",
                  21: "before dfa pass", 22: "after dfa pass", 23: "dfa cfg", 27: "dfa ssa"}
        for bit, point in points.items():
            listing = self.zou(OPTIMIZER_EXAMPLE, f"-dopcache.opt_debug_level={1 << bit}", "-l").stderr.decode()
            self.assertEqual(set(re.findall(r"^     ; \(([\w ]+)\)$", listing, re.MULTILINE)), {point})


class Explorer(Case):
    HELPERS = """
        const all = selector => [...document.querySelectorAll(selector)];
        const texts = selector => all(selector).map(node => node.textContent.trim());
        const point = (selector, type = "mousemove") => all(selector)[0].dispatchEvent(new MouseEvent(type, {bubbles: true}));
    """

    def in_browser(self, source, body, *options, fragment=""):
        """What the body of a JavaScript function returns when it runs in the page."""
        self.zou(source, "--explore=page.html", *options)
        page = self.folder / "page.html"
        script = f"<script>{self.HELPERS} document.body.dataset.answer = JSON.stringify((() => {{ {body} }})());</script>"
        page.write_text(page.read_text().replace("</body>", script + "</body>"))
        shown = subprocess.run(["chromium", "--headless", "--no-sandbox", "--disable-background-networking",
                                "--enable-logging=stderr", "--window-size=1600,1000", f"--user-data-dir={self.folder}/profile",
                                "--dump-dom", page.as_uri() + fragment], capture_output=True, text=True, timeout=100)
        self.assertNotIn("CONSOLE", shown.stderr)
        return json.loads(html.unescape(re.search('data-answer="(.*?)"', shown.stdout)[1]))

    def test_pointing_lights_every_pane(self):
        chosen, panes, opcodes, explanation, pinned = self.in_browser(OPTIMIZER_EXAMPLE + b"area(3); area(4);", """
            point('#source [data-line="10"]');
            const panes = all(".pane:has(.lit)").map(pane => pane.id), opcodes = texts("#opcodes .lit .k");
            point('#opcodes .lit[data-opcode="MUL"]', "click");
            const explanation = texts("#explanation")[0];
            point('#source [data-line="12"]');
            return [all("#functions")[0].value, panes, opcodes, explanation, all("#source .lit")[0].dataset.line];
        """, "-dzou.jit_threshold=2")
        self.assertEqual((chosen, pinned), ("area", "10"))
        self.assertEqual(panes, ["source", "ast", "opcodes", "passes", "cfg", "ssa", "callgraph", "asm"])
        self.assertEqual(opcodes, ["MUL", "MUL", "FETCH_DIM_R", "ADD", "RETURN"])
        self.assertIn("op1 * op2", explanation)

    def test_awkward_text_stays_text(self):
        title, lines, drawn = self.in_browser(AWKWARD, 'return [document.title, texts("#source .row"), texts("#cfg text")]',
                                              fragment="#3")
        self.assertEqual(title, "a.php · zou")
        self.assertEqual(lines[1:3], ["function caf\\xE9($\\xFF) {", "echo '</script><!--<script>document.title=1</script>';"])
        self.assertIn("</script><!--<script>", "".join(drawn))

    def test_a_long_file_is_not_all_in_the_document(self):
        source = b"<?php\n" + b"".join(b"function f%d($a) {\n  return $a + 1;\n}\n" % n for n in range(300))
        count, lit, chosen = self.in_browser(source, 'return [all(".row, text").length, texts("#source .lit"), all("#functions")[0].value]',
                                             fragment="#899")
        self.assertEqual((lit, chosen), (["function f299($a) {"], "f299"))
        self.assertLess(count, 350)

    def test_what_the_script_does_cannot_spoil_the_page(self):
        source = b"<?php touch('ran'); mkdir('away'); chdir('away'); putenv('PATH=/'); echo 'said'; exit(3);"
        self.zou(source, "--explore=still.html", "--no-run")
        self.assertFalse((self.folder / "ran").exists())
        self.assertEqual(self.zou(source, "--explore=page.html").stderr, b"said")
        self.assertNotRegex((self.folder / "page.html").read_text(), r"(src|href)=")


if __name__ == "__main__":
    unittest.main()
