"""How people move over one stride, by speed: the curves in `curves.json`, which `scripts/fit_gait.py` writes.

Walking and running each have a one-dimensional blend space of sample gaits: from backward, through stepping on the
spot, to the fastest.
"""

import json
from bisect import bisect
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ..maths.arrays import Reals

CURVES_FILE = Path(__file__).with_name("curves.json")
TRUNK_PARTS = ("pelvis", "waist", "back", "chest", "neck", "nape", "head")
# Trunk and arm curves run over the stride from the left foot's landing. Leg curves run over that leg's own cycle,
# whose first half is the stance and second half the swing.
GROUPS = {
    "trunk": (*(f"{part}_{axis}" for axis in ("roll", "pitch", "yaw") for part in TRUNK_PARTS), "surge", "rise"),
    "arm": ("arm_swing", "arm_spread", "arm_twist", "elbow", "forearm_twist"),
    "leg": ("knee", "pitch", "toe_limit", "roll", "flare", "lift"),
}
_PHASES = 192


@dataclass(frozen=True, eq=False)
class BlendSpace:
    speeds: list[float]
    tables: dict[str, Reals]  # per group, [gaits * (phases + 1), curves]
    steps: list[list[float]]  # per gait: where in its stance a foot passes under the hips, then the swing's progress

    def plus(self, offsets: Mapping[str, Sequence[float]]) -> "BlendSpace":
        """With these added at every speed. Each is sampled evenly over its curve's cycle."""
        tables = {}
        for group, names in GROUPS.items():
            added = _periodic_table([offsets.get(name, [0.0]) for name in names])
            tables[group] = self.tables[group] + np.tile(added, (len(self.speeds), 1))
        return replace(self, tables=tables)

    def curves(self, group: str, speed: Reals, phase: Reals) -> Reals:
        """Bilinear in speed and phase."""
        sample = np.interp(speed, self.speeds, np.arange(len(self.speeds)))
        below = np.minimum(sample.astype(np.intp), len(self.speeds) - 2)
        along = (phase - np.floor(phase)) * _PHASES
        before = np.minimum(along.astype(np.intp), _PHASES - 1)
        rows = below * (_PHASES + 1) + before
        on = along - before
        table, by_phase, by_speed, by_both = self._differences[group]
        found = by_both.take(rows, axis=1)
        found *= on
        found += by_speed.take(rows, axis=1)
        found *= sample - below
        found += table.take(rows, axis=1)
        found += on * by_phase.take(rows, axis=1)
        return found

    @cached_property
    def _differences(self) -> dict[str, tuple[Reals, ...]]:
        """Each table as `[curves, rows]`, and its change to the next phase, to the next speed, and to both."""

        def change(table: Reals, rows: int) -> Reals:
            return np.roll(table, -rows, axis=0) - table

        differences = {}
        for group, table in self.tables.items():
            by_speed = change(table, _PHASES + 1)
            differences[group] = tuple(
                each.T.copy() for each in (table, change(table, 1), by_speed, change(by_speed, 1))
            )
        return differences

    def step(self, speed: float) -> list[float]:
        above = min(max(bisect(self.speeds, speed), 1), len(self.speeds) - 1)
        share = min(max((speed - self.speeds[above - 1]) / (self.speeds[above] - self.speeds[above - 1]), 0), 1)
        return [a + share * (b - a) for a, b in zip(self.steps[above - 1], self.steps[above], strict=True)]


def _harmonic_table(harmonics: list[list[float]]) -> Reals:
    """[phases + 1, curves] from each curve's mean, then its cosine and sine terms by turns."""
    angle = np.linspace(0, 2 * np.pi, _PHASES + 1)[:, None]
    columns = []
    for mean, *terms in harmonics:
        waves = angle * np.arange(1, len(terms) // 2 + 1)
        columns.append(mean + (np.cos(waves) * terms[0::2] + np.sin(waves) * terms[1::2]).sum(1))
    return np.stack(columns, axis=1)


def _periodic_table(samples: Sequence[Sequence[float]]) -> Reals:
    cycle = np.linspace(0, 1, _PHASES + 1)
    return np.stack([np.interp(cycle, np.arange(len(s)) / len(s), s, period=1) for s in samples], axis=1)


def _blend_space(gaits: list[dict[str, Any]]) -> BlendSpace:
    tables = {}
    for group, names in GROUPS.items():
        table_of = _periodic_table if group == "leg" else _harmonic_table
        tables[group] = np.concatenate([table_of([gait[name] for name in names]) for gait in gaits])
    return BlendSpace([gait["speed"] for gait in gaits], tables, [gait["step"] for gait in gaits])


@cache
def peoples_blend_spaces() -> dict[str, BlendSpace]:
    """Of "walk" and "run"."""
    data = json.loads(CURVES_FILE.read_text(encoding="utf-8"))
    return {gait: _blend_space(data[gait]) for gait in ("walk", "run")}
