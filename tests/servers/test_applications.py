#!/usr/bin/env python3
"""Real applications on `zou --fpm` behind nginx. Usage: test_applications.py ZOU [TESTS]"""

import json
import re
import sys
import tempfile
import unittest
from pathlib import Path

from applications import SETTINGS, fill_laravel, fill_wordpress, place_dokuwiki, place_laravel, place_wordpress, submit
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
        self.assertEqual(len(found), 1)
        return found.pop()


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
        saved = submit(self.port, "/doku.php", {"id": "notes", "do": "save", "wikitext": "== Café ==\n**bold** <b>\n<code php>echo 1;</code>"})
        self.assertEqual(saved.status, 302)
        page = self.assert_steady("/doku.php?id=notes", "<!-- wikipage start -->.*<!-- wikipage stop -->")
        for part in ('<h5 id="cafe">Café</h5>', "<strong>bold</strong> &lt;b&gt;", '<span class="kw1">echo</span>'):
            self.assertIn(part, page)


class WordPress(Application):
    def test_installs_logs_in_and_publishes(self):
        self.serve(place_wordpress(self.folder / "site", self.enterContext(mariadb(self.folder))))
        fill_wordpress(self.port)
        page = self.assert_steady("/", "<body.*</body>")
        self.assertIn("Day 5 in the café</a>", page)
        self.assertIn("It &#8220;snowed&#8221; &#8212; again.", page)


if __name__ == "__main__":
    unittest.main()
