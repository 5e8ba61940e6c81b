#!/usr/bin/env python3
"""Real applications on `zou --fpm` behind nginx. Usage: test_applications.py ZOU [TESTS]"""

import json
import os
import re
import sys
import tempfile
import unittest
from pathlib import Path

from applications import (SETTINGS, fill_dokuwiki, fill_laravel, fill_mediawiki, fill_wordpress, place_dokuwiki, place_laravel,
                          place_mediawiki, place_wordpress, submit)
from browser import chromium
from mariadb import mariadb
from serving import fetch, nginx, pool

ZOU = str(Path(sys.argv.pop(1)).resolve())


class Application(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()

    def serve(self, root):
        # The low threshold has machine code run within a few requests.
        command = [ZOU, "--fpm", "-n", *SETTINGS, "-dzou.warm_threshold=20"]
        self.enterContext(pool(command, self.folder / "pool.sock", "pm = static\npm.max_children = 1"))
        self.port = self.enterContext(nginx(self.folder, root, [self.folder / "pool.sock"]))

    def assert_steady(self, target, pattern):
        """What `pattern` finds on the page stays the same while the engine warms up. It returns that."""
        found = {re.search(pattern, fetch(self.port, target).text, re.DOTALL)[0] for _ in range(60)}
        page = found.pop()
        for other in found:
            self.assertEqual(other, page)
        return page


class Laravel(Application):
    def test_routes_blade_and_eloquent(self):
        self.serve(place_laravel(self.folder / "blog"))
        fill_laravel(self.port)
        page = self.assert_steady("/", "<main>.*</main>")
        self.assertEqual(re.findall(r"Day (\d+) &lt;of&gt; February", page), [str(day) for day in range(28, 8, -1)])
        self.assertIn("<p>author3, Feb 28, 2024: diary, winter</p>", page)
        post = json.loads(fetch(self.port, "/posts/2").body)
        self.assertEqual((post["published_at"], post["author"]["name"]), ("2024-02-02T00:00:00.000000Z", "author2"))
        self.assertEqual(fetch(self.port, "/posts/99", headers={"Accept": "application/json"}).status, 404)
        refusal = submit(self.port, "/posts", {"author": "a", "body": " "}, {"Accept": "application/json"})
        self.assertEqual((refusal.status, list(json.loads(refusal.body)["errors"])), (422, ["title", "body"]))


class DokuWiki(Application):
    def test_saves_and_shows_a_page(self):
        self.serve(place_dokuwiki(self.folder / "wiki"))
        self.assertEqual(fill_dokuwiki(self.port).status, 302)
        page = self.assert_steady("/doku.php?id=notes", "<!-- wikipage start -->.*<!-- wikipage stop -->")
        for part in ('<h5 id="cafe">Café</h5>', "<strong>bold</strong> &lt;b&gt;", '<span class="kw1">echo</span>'):
            self.assertIn(part, page)


class MediaWiki(Application):
    def test_installs_saves_and_shows_a_page(self):
        self.serve(place_mediawiki(self.folder / "wiki", [ZOU, "-n"]))
        self.assertEqual(fill_mediawiki(self.port).status, 302)
        page = self.assert_steady("/index.php?title=Caf%C3%A9", '<div class="mw-parser-output">.*?</ol>')
        for part in ('id="Café">Café</span>', "<b>bold</b> &lt;blink&gt;", "1,234,567.5 341.33 Thursday 29 February 2024 STRASSE", "A note."):
            self.assertIn(part, page)
        self.assertRegex(fetch(self.port, "/index.php?title=Category:%C3%89t%C3%A9").text, '<h3>C</h3>\\s*<ul><li><a [^>]*title="Café"')
        found = json.loads(fetch(self.port, "/api.php?action=query&list=search&srsearch=bold&srwhat=text&format=json").body)
        self.assertEqual([result["title"] for result in found["query"]["search"]], ["Café"])
        self.assertIn(".mw-body", fetch(self.port, "/load.php?modules=skins.vector.styles.legacy&only=styles&skin=vector").text)
        # PHP 8.5 gives this one warning too.
        logged = re.findall(r"^\d{4}-.*", (self.folder / "wiki/errors.log").read_text(), re.MULTILINE)
        self.assertEqual([line for line in logged if not line.endswith("unexpected NAN value was coerced to string")], [])


class WordPress(Application):
    def test_installs_logs_in_and_publishes(self):
        self.serve(place_wordpress(self.folder / "site", self.enterContext(mariadb(self.folder))))
        fill_wordpress(self.port)
        page = self.assert_steady("/", "<body.*</body>")
        self.assertIn("Day 5 in the café</a>", page)
        self.assertIn("It &#8220;snowed&#8221; &#8212; again.", page)

        with chromium(self.folder) as tab:
            tab.visit(f"http://127.0.0.1:{self.port}/wp-admin/edit.php")
            tab.type("#user_login", "editor")
            tab.type("#user_pass", "for tests")
            tab.follow("#wp-submit")
            self.assertIn("Day 5 in the café", tab.texts("#the-list .row-title"))
            tab.follow('[aria-label="View “Day 2 in the café”"]')
            if path := os.environ.get("ZOU_SCREENSHOT"):
                Path(path).write_bytes(tab.screenshot())
            self.assertEqual(tab.texts("main h1, .entry-content p"), ["Day 2 in the café", *["It “snowed” — again."] * 2])
            self.assertEqual(tab.texts("#wp-admin-bar-my-account > a"), ["Howdy, editor"])
            self.assertEqual(tab.evaluate("getComputedStyle(document.getElementById('wpadminbar')).position"), "fixed")
            self.assertEqual(tab.faults, [])


if __name__ == "__main__":
    unittest.main()
