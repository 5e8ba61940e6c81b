#!/usr/bin/env python3
"""Show where a wiki's pages differ between `zou --fpm` and php-fpm, behind nginx, nonces and times aside."""

import argparse
import difflib
import re
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests" / "servers"))

from applications import SETTINGS, fill_dokuwiki, fill_mediawiki, place_dokuwiki, place_mediawiki, succeed
from serving import fetch, nginx, pool

PAGES = {
    "dokuwiki": [f"/doku.php?id=notes&purge=true&do={action}"
                 for action in ("show", "edit", "revisions", "index", "recent", "export_xhtml", "search&q=bold")],
    "mediawiki": [*(f"/index.php?title={title}" for title in (
        "Caf%C3%A9", "Caf%C3%A9&action=edit", "Caf%C3%A9&action=history", "Caf%C3%A9&action=info", "Caf%C3%A9&diff=cur",
        "Caf%C3%A9&uselang=ar", "Caf%C3%A9&uselang=zh-hant&useskin=vector-2022", "Main_Page", "Category:%C3%89t%C3%A9",
        "Special:Search&search=bold&fulltext=1", "Special:RecentChanges", "Special:SpecialPages", "Special:AllMessages", "Special:Statistics")),
        "/api.php?action=parse&page=Caf%C3%A9&format=json&disablelimitreport=1", "/api.php?action=help",
        "/load.php?modules=skins.vector.styles.legacy&only=styles&skin=vector", "/load.php?modules=jquery|mediawiki.util"],
}
VARYING = re.compile(r'"wgRequestId":"\w+"|"wgBackendResponseTime":\d+|NewPP limit report.*?-->|Transclusion expansion time.*?-->'
                     r'|"wgPageParseReport":.*?</script>|\b20\d{12}\b|\b1\d{9}\b|\b\d\d:\d\d\b', re.DOTALL)


def page(port: int, target: str) -> list[str]:
    response = fetch(port, target, headers={"Host": "localhost:80"})
    return [f"status {response.status}", *VARYING.sub("…", response.text).splitlines()]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("zou", type=Path)
    parser.add_argument("application", choices=PAGES)
    parser.add_argument("--fpm", default="/usr/sbin/php-fpm8.2")
    args = parser.parse_args()
    zou = args.zou.resolve()

    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        if args.application == "dokuwiki":
            root, fill = place_dokuwiki(folder / "site"), fill_dokuwiki
        else:
            root, fill = place_mediawiki(folder / "site", [zou, "-n"]), fill_mediawiki
        ports: list[int] = []
        for command in ([args.fpm], [zou, "--fpm", "-n"]):
            socket = folder / f"pool{len(ports)}.sock"
            stack.enter_context(pool([*command, *SETTINGS], socket, "pm = static\npm.max_children = 1"))
            ports.append(stack.enter_context(nginx(folder, root, [socket])))
        succeed(fill(ports[1]))
        differing = 0
        for target in PAGES[args.application]:
            page(ports[1], target)  # A first visit may run jobs that change the page.
            difference = list(difflib.unified_diff(*(page(port, target) for port in ports), f"PHP {target}", f"zou {target}", n=0, lineterm=""))
            differing += bool(difference)
            print("\n".join(difference) or f"same {target}")
    return int(differing > 0)


if __name__ == "__main__":
    sys.exit(main())
