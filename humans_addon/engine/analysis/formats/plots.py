"""The page's pictures, as inline SVG."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..balance import Plot, envelope
from ..people import accepted

CURVE_TITLES = {
    "thigh": "Thigh, forward",
    "knee": "Knee, bend",
    "ankle": "Ankle, toes up",
    "upper_arm": "Upper arm, forward",
    "elbow": "Elbow, bend",
}
_WIDTH = 320
_HEIGHT = 190
_LEFT = 36
_TOP = 8
_RIGHT = 304
_BOTTOM = 168


def range_bar(value: float, theirs: Sequence[float] | None, grade: str) -> str:
    """A bar as long as the range, over people's and the tolerance about theirs."""
    least, most = accepted(*theirs) if theirs else (0.0, 0.0)
    full = max(1.15 * most, 1.05 * value, 5.0 if theirs else 30.0)

    def box(name: str, low: float, high: float, y: int, height: int) -> str:
        x = 100 * low / full
        width = max(100 * (high - low) / full, 1.2)
        return f'<rect class="{name}" x="{x:.1f}" width="{width:.1f}" y="{y}" height="{height}"/>'

    boxes = [box("track", 0, full, 0, 12)]
    if theirs:
        boxes += [box("margin", least, most, 0, 12)] * bool(grade) + [box("band", theirs[0], theirs[1], 0, 12)]
    boxes.append(box(f"value {grade}", 0, value, 4, 4))
    return f'<svg class="bar" viewBox="0 0 100 12" preserveAspectRatio="none" aria-hidden="true">{"".join(boxes)}</svg>'


def curve_plot(name: str, curve: dict[str, Any]) -> str:
    """One stride of a joint, over the band that holds every person's."""
    theirs = curve["people"]
    extent = np.array([curve["degrees"], theirs["low"], theirs["high"]])
    step = next((step for step in (5, 10, 20, 30) if np.ptp(extent) < 5 * step), 90)
    ticks = np.arange(np.floor(extent.min() / step), np.ceil(extent.max() / step) + 1) * step

    def y(degrees: Any) -> Any:
        return np.interp(degrees, ticks[[0, -1]], [_BOTTOM, _TOP])

    def points(degrees: list[float]) -> list[str]:
        closed = [*degrees, degrees[0]]
        return [f"{x:.1f},{at:.1f}" for x, at in zip(np.linspace(_LEFT, _RIGHT, len(closed)), y(closed), strict=True)]

    parts = [f'<polygon class="margin" points="{" ".join(points(theirs["low"]) + points(theirs["high"])[::-1])}"/>']
    parts += [_grid_line(y(tick), f"{tick + 0:.0f}°") for tick in ticks]
    parts += _labels_below([f"{share}%" for share in range(0, 101, 25)])
    parts.append(f'<polyline class="mean" points="{" ".join(points(theirs["mean"]))}"/>')
    parts.append(f'<polyline class="clip" points="{" ".join(points(curve["degrees"]))}"/>')
    return _svg(f"{CURVE_TITLES[name]}, over one stride", parts)


def weight_plot(plot: Plot, seconds: float) -> str:
    """Each line is drawn as the band between its least and greatest value in a pixel's width."""
    columns = np.linspace(_LEFT, _RIGHT, _RIGHT - _LEFT)

    def y(values: Any) -> Any:
        return np.interp(values, (plot.low, plot.high), (_BOTTOM, _TOP))

    parts = [_grid_line(y(tick), f"{tick:.2f}") for tick in np.linspace(plot.low, plot.high, 3)]
    parts += _labels_below([f"{time:.1f} s" for time in np.linspace(0, seconds, 5)])
    for name, values in plot.lines.items():
        low, high = envelope(values, len(columns))
        outline = zip(np.append(columns, columns[::-1]), y(np.append(low, high[::-1])), strict=True)
        points = " ".join(f"{x:.0f},{at:.1f}" for x, at in outline)
        parts.append(f'<polygon class="line {line_class(name)}" points="{points}"/>')
    return _svg(f"{plot.title}, over the clip", parts)


def _grid_line(y: float, label: str) -> str:
    line = f'<path class="grid" d="M{_LEFT} {y:.1f}H{_RIGHT}"/>'
    return f'{line}<text x="{_LEFT - 5}" y="{y + 4:.1f}" text-anchor="end">{label}</text>'


def _labels_below(labels: Sequence[str]) -> list[str]:
    placed = zip(np.linspace(_LEFT, _RIGHT, len(labels)), labels, strict=True)
    return [f'<text x="{x:.0f}" y="{_BOTTOM + 16}" text-anchor="middle">{label}</text>' for x, label in placed]


def _svg(label: str, parts: Sequence[str]) -> str:
    return f'<svg class="plot" viewBox="0 0 {_WIDTH} {_HEIGHT}" role="img" aria-label="{label}">{"".join(parts)}</svg>'


def line_class(limb: str) -> str:
    return limb.replace(".", " ")
