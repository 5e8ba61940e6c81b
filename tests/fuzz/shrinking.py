"""Cuts a program down to a small one that still shows a fault."""

from collections.abc import Callable


def without_runs(parts: list[str], fails: Callable[[str], bool]) -> list[str]:
    """Removes runs of parts, from long ones to single ones."""
    length = len(parts) // 2
    while length:
        for start in range(len(parts) - length, 0, -max(length // 2, 1)):
            rest = parts[:start] + parts[start + length:]
            if len(rest) < len(parts) and fails("".join(rest)):
                parts = rest
        length = length // 2 if length > 8 else length - 1
    return parts


def shrink(program: str, fails: Callable[[str], bool]) -> str:
    """The first line stays."""
    while True:
        smaller = "".join(without_runs(program.splitlines(keepends=True), fails))
        if smaller == program:
            return program
        program = smaller
