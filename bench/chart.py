#!/usr/bin/env python3
"""Draw the output of bench.py, read from standard input, as the chart of docs/performance.md."""

import re
import sys
from html import escape

ROW, LEFT, PER_UNIT, TOP = 16, 190, 50, 44


def main() -> None:
    rows = [(name, float(speed_up)) for name, speed_up in re.findall(r"^(\S+/\S+) .* ([\d.]+)x ", sys.stdin.read(), re.MULTILINE)]
    units = int(max(speed_up for _, speed_up in rows)) + 1
    width, bottom = LEFT + PER_UNIT * units + 50, TOP + ROW * len(rows)
    print(f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{bottom + 8}" font-family="sans-serif" font-size="11">')
    print('<rect width="100%" height="100%" fill="white"/>')
    print(f'<text x="{LEFT}" y="16" font-size="13">Speed-up over PHP 8.5.9 in its fastest mode</text>')
    for unit in range(1, units + 1):
        x = LEFT + PER_UNIT * unit
        print(f'<path d="M{x} {TOP - 4}V{bottom}" stroke="#ddd"/><text x="{x}" y="{TOP - 8}" text-anchor="middle">{unit}x</text>')
    for index, (name, speed_up) in enumerate(rows):
        y, length = TOP + ROW * index, round(PER_UNIT * speed_up)
        print(f'<text x="{LEFT - 6}" y="{y + 10}" text-anchor="end">{escape(name)}</text>'
              f'<rect x="{LEFT}" y="{y}" width="{length}" height="{ROW - 4}" fill="#3b6fb6"/>'
              f'<text x="{LEFT + length + 4}" y="{y + 10}">{speed_up:.1f}</text>')
    print("</svg>")


if __name__ == "__main__":
    main()
