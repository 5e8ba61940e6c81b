#!/usr/bin/env python3
"""Lists, for each extension of a PHP binary, what zou lacks or declares differently, and then the totals."""
import argparse
import json
import subprocess
from pathlib import Path

KINDS = ("functions", "methods", "classes", "properties", "constants", "settings")
Extension = dict[str, dict[str, str]]  # For each kind, the signatures by name.


def describe(engine: str) -> dict[str, Extension]:
    script = Path(__file__).with_name("describe.php")
    return json.loads(subprocess.run([engine, "-n", script], check=True, stdout=subprocess.PIPE).stdout)


def differences(wanted: dict[str, str], found: dict[str, str]) -> list[str]:
    return [
        f"  differs  {name}\n      php: {signature}\n      zou: {found[name]}" if name in found else f"  missing  {name}"
        for name, signature in wanted.items()
        if found.get(name) != signature
    ]


def print_row(title: str, cells: list[str]) -> None:
    print(f"{title:<14}" + "".join(f"{cell:>12}" for cell in cells))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("zou")
    parser.add_argument("php")
    parser.add_argument("extensions", nargs="*", help="those to compare; by default all that zou has")
    options = parser.parse_args()
    zou, php = describe(options.zou), describe(options.php)
    if unknown := [name for name in options.extensions if name not in php]:
        parser.error(f"{options.php} has no extension {', '.join(unknown)}")

    found = {kind: {name: text for part in zou.values() for name, text in part.get(kind, {}).items()} for kind in KINDS}
    counts: dict[str, list[tuple[int, int]]] = {}
    for extension in options.extensions or sorted((name for name in php if name in zou), key=str.lower):
        counts[extension] = []
        for kind in KINDS:
            wanted = php[extension].get(kind, {})
            if lines := differences(wanted, found[kind]):
                print(f"{extension}: {kind}", *lines, sep="\n")
            counts[extension].append((len(wanted) - len(lines), len(wanted)))

    counts["All"] = [(sum(same for same, _ in column), sum(of for _, of in column)) for column in zip(*counts.values())]
    print_row("\nSame as PHP's ", list(KINDS))
    for title, row in counts.items():
        print_row(title, [f"{same}/{of}" if of else "" for same, of in row])
    if not options.extensions:
        print("\nExtensions that zou lacks:", ", ".join(name for name in php if name not in zou) or "none")


if __name__ == "__main__":
    main()
