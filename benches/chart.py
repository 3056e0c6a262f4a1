"""Draws speed-ups as an SVG bar chart, a panel for each set of workloads."""

import math
import re
from collections.abc import Iterator

from runtimes import ROOT

ROW_HEIGHT, TOP, LABEL_WIDTH, BARS_WIDTH, PANEL_WIDTH = 19, 66, 160, 240, 440
WIN, LOSS, GRID = "#2a78c4", "#d0603a", "#d5d9de"


def text(x: float, y: float, words: str, attributes: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {attributes}>{words}</text>'


def panel(title: str, gains: dict[str, float], octaves: range) -> Iterator[str]:
    """Bars grow from 1x on a logarithmic axis, so a win and a loss of one factor look alike."""

    def x_of(gain: float) -> float:
        return LABEL_WIDTH + BARS_WIDTH * (math.log2(gain) - octaves[0]) / (len(octaves) - 1)

    yield text(16, TOP - 14, title, 'font-weight="bold"')
    bottom = TOP + ROW_HEIGHT * len(gains)
    for tick in (2.0**octave for octave in octaves):
        colour = "#555" if tick == 1 else GRID
        yield f'<path d="M{x_of(tick):.1f} {TOP - 4}V{bottom}" stroke="{colour}"/>'
        yield text(x_of(tick), bottom + 14, f"{tick:g}x", 'text-anchor="middle" font-size="10"')
    for row, name in enumerate(sorted(gains, key=gains.__getitem__, reverse=True)):
        y, gain = TOP + ROW_HEIGHT * row, gains[name]
        left, right = sorted((x_of(1), x_of(gain)))
        colour = WIN if gain >= 1 else LOSS
        yield f'<path d="M{left:.1f} {y}H{right:.1f}v14H{left:.1f}z" fill="{colour}"/>'
        yield text(LABEL_WIDTH - 8, y + 11, name, 'text-anchor="end"')
        yield text(right + 4, y + 11, f"{gain:.2f}")


def draw(heading: str, panels: dict[str, dict[str, float]]) -> str:
    logs = [math.log2(gain) for gains in panels.values() for gain in gains.values()]
    octaves = range(math.floor(min(0, *logs)), math.ceil(max(1, *logs)) + 1)
    width = PANEL_WIDTH * len(panels)
    height = TOP + ROW_HEIGHT * max(map(len, panels.values())) + 26
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="12" fill="#222">',
        f'<rect width="{width}" height="{height}" rx="6" fill="#fff"/>',
        text(16, 24, heading, 'font-size="14"'),
    ]
    for index, (title, gains) in enumerate(panels.items()):
        lines.append(f'<g transform="translate({index * PANEL_WIDTH})">')
        lines += [*panel(title, gains, octaves), "</g>"]
    return "\n".join([*lines, "</svg>\n"])


def rows_under(heading: str) -> dict[str, float]:
    """The name and the first figure of each row in a section of the docs."""
    page = (ROOT / "docs/performance.md").read_text()
    section = page.split(f"\n## {heading}")[1].split("\n## ")[0]
    rows = re.findall(r"^\| ([^|]*`) \| ([0-9.]+) \|", section, re.MULTILINE)
    return {name.replace("`", ""): float(gain) for name, gain in rows}


def chart() -> None:
    """Draws docs/speed.svg from the tables of outside programs in docs/performance.md."""
    panels = {heading: rows_under(heading) for heading in ("HeCBench", "OpenCL applications")}
    heading = (
        "Ursa's speed over the fastest of Intel's CPU runtime and PoCL, on unmodified programs"
    )
    (ROOT / "docs/speed.svg").write_text(draw(heading, panels))
