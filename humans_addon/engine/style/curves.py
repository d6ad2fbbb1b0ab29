"""How people move over one stride, by speed: the curves in `curves.json`, which `scripts/fit_gait.py` writes.

There is one ladder of sample gaits for walking and one for running, each from backward, through stepping on the spot,
to its fastest. Any gait in between is a mixture of its neighbours on both ladders.
"""

import json
from bisect import bisect
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from ..maths.arrays import Array
from ..maths.signals import ramp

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
class Ladder:
    speeds: list[float]
    tables: dict[str, Array]  # per group, [gaits * (phases + 1), curves]
    steps: list[list[float]]  # per gait: where in its stance a foot passes under the hips, then the swing's progress

    def curves(self, group: str, speed: Array, phase: Array) -> Array:
        rung = np.interp(speed, self.speeds, np.arange(len(self.speeds)))
        below = np.minimum(rung.astype(np.intp), len(self.speeds) - 2)
        along = (phase - np.floor(phase)) * _PHASES
        before = np.minimum(along.astype(np.intp), _PHASES - 1)
        rows = (below * (_PHASES + 1) + before)[..., None] + np.array([0, 1, _PHASES + 1, _PHASES + 2])
        up, on = np.broadcast_arrays(rung - below, along - before)
        weights = np.stack([(1 - up) * (1 - on), (1 - up) * on, up * (1 - on), up * on], axis=-1)
        mixed = (weights[..., None, :] @ self.tables[group].take(rows, axis=0))[..., 0, :]
        return np.ascontiguousarray(np.moveaxis(mixed, -1, 0))

    def step(self, speed: float) -> list[float]:
        above = min(max(bisect(self.speeds, speed), 1), len(self.speeds) - 1)
        share = min(max((speed - self.speeds[above - 1]) / (self.speeds[above] - self.speeds[above - 1]), 0), 1)
        return [a + share * (b - a) for a, b in zip(self.steps[above - 1], self.steps[above], strict=True)]


def _table(harmonics: list[list[float]]) -> Array:
    """[phases + 1, curves] from each curve's mean, then its cosine and sine terms by turns."""
    angle = np.linspace(0, 2 * np.pi, _PHASES + 1)[:, None]
    columns = []
    for mean, *terms in harmonics:
        waves = angle * np.arange(1, len(terms) // 2 + 1)
        columns.append(mean + (np.cos(waves) * terms[0::2] + np.sin(waves) * terms[1::2]).sum(1))
    return np.stack(columns, axis=1)


def _leg_table(samples: list[list[float]]) -> Array:
    cycle = np.linspace(0, 1, _PHASES + 1)
    return np.stack([np.interp(cycle, np.arange(len(s)) / len(s), s, period=1) for s in samples], axis=1)


def _ladder(gaits: list[dict[str, Any]]) -> Ladder:
    tables = {
        group: np.concatenate([(_leg_table if group == "leg" else _table)([g[n] for n in names]) for g in gaits])
        for group, names in GROUPS.items()
    }
    return Ladder([gait["speed"] for gait in gaits], tables, [gait["step"] for gait in gaits])


@cache
def ladders() -> tuple[Ladder, Ladder]:
    data = json.loads(CURVES_FILE.read_text(encoding="utf-8"))
    return _ladder(data["walk"]), _ladder(data["run"])


def curves(group: str, speed: Array, run: Array, phase: Array) -> Array:
    """The group's curves along the first axis, at a forward speed, an amount of running and a phase in strides."""
    walking, running = ladders()
    if run.max() < 1e-9:
        return walking.curves(group, speed, phase)
    found = running.curves(group, speed, phase)
    return found if run.min() > 1 - 1e-9 else found + ramp(1 - run) * (walking.curves(group, speed, phase) - found)


def step_shape(speed: float, run: float) -> list[float]:
    walking, running = ladders()
    shape = walking.step(speed)
    return shape if run < 1e-9 else [a + run * (b - a) for a, b in zip(shape, running.step(speed), strict=True)]
