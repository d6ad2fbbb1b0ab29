"""Fits the jumps' shapes to CMU motion capture and writes `humans_addon/engine/style/jumps.json`.

    python scripts/fit_jumps.py FOLDER_OF_BVH_TAKES

Needs bpy and scipy. The takes are looked for anywhere under the folder, and a take's name starts with its subject.
"""

import sys
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

import numpy as np
from scipy.ndimage import gaussian_filter1d

from humans_addon.engine.analysis.clip import Clip
from humans_addon.engine.body.body import SIDES
from humans_addon.engine.body.mass import GRAVITY, centre_of_mass
from humans_addon.engine.maths.arrays import Reals, unit
from humans_addon.engine.maths.plane import flattened
from humans_addon.engine.style.jumps import FILE, SAMPLES
from scripts.fitting.files import folder_parser, write_tables
from scripts.fitting.takes import mean_measures

# The standing jumps in which people use their arms, and the running ones from one foot to the other.
TAKES = {"standing": "16_09 86_01 91_41 118_05", "leap": "127_21 49_04 49_05"}
# Seconds, on the standard leg: into the crouch, the push, the landing's give, and the recovery.
PHASES = {"standing": (0.5, 0.28, 0.22, 0.6), "leap": (0.12, 0.12, 0.12, 0.14)}
SMOOTHING = 0.015  # seconds
LONGEST_RISE = 0.45  # seconds
UNLOADING = 0.02  # seconds between the fastest rise and the take-off, and between the landing and the fastest fall


def flight(clip: Clip, height: Reals) -> tuple[float, float]:
    """The take-off and the landing of the highest jump."""
    speed = gaussian_filter1d(height, SMOOTHING * clip.fps, order=1)
    top = int(height.argmax())
    reach = round(LONGEST_RISE * clip.fps)
    rising = max(top - reach, 0) + speed[max(top - reach, 0) : top].argmax()
    falling = top + speed[top : top + reach].argmin()
    return rising / clip.fps + UNLOADING, falling / clip.fps - UNLOADING


def angles(clip: Clip, frame: int) -> dict[str, Reals]:
    """In radians, seen from where the hips face over the flight. A limb's are `[side, frames]`."""

    def both(segment: str) -> Reals:
        return np.stack([clip.at(segment, side) for side in SIDES])

    def seen(way: Reals) -> tuple[Reals, Reals, Reals]:
        way = unit(way)
        flat = flattened(way) * np.exp(-1j * clip.heading[frame])
        return flat.real, flat.imag, way[..., 2]

    def swung(way: Reals) -> Reals:
        ahead, _, up = seen(way)
        return np.unwrap(np.arctan2(ahead, -up))

    def turned(pair: Reals) -> Reals:
        ahead, left, _ = seen(pair[0] - pair[1])
        return np.arctan2(-ahead, left)

    hips = both("thigh")
    shoulders = both("upper_arm")
    ahead, _, up = seen(shoulders.mean(0) - hips.mean(0))
    lean = np.arctan2(ahead, up)
    arm = both("forearm") - shoulders
    return {
        "lean": lean,
        "hip_turn": turned(hips),
        "chest_turn": turned(shoulders),
        "thigh": swung(both("shin") - hips),
        "knee": np.radians([clip.bend("thigh", "shin", "foot", side) for side in SIDES]),
        "arm_swing": swung(arm) + lean,
        "arm_spread": np.arcsin(seen(arm)[1]) * [[1], [-1]],
        "elbow": np.radians([clip.bend("upper_arm", "forearm", "hand", side) for side in SIDES]),
    }


def mirrored(curves: dict[str, Reals]) -> dict[str, Reals]:
    return {name: -c if name.endswith("_turn") else c[::-1] if c.ndim == 2 else c for name, c in curves.items()}


def measure(clip: Clip, kind: str) -> dict[str, Any]:
    """One take's curves by phase. A leap is made to leave from the left foot."""
    height = centre_of_mass(clip.body, clip.positions)[:, 2] * clip.scale
    take_off, landing = flight(clip, height)
    crouch, push, give, recovery = np.array(PHASES[kind]) * clip.body.tempo
    knots = [take_off - push - crouch, take_off - push, take_off, landing, landing + give, landing + give + recovery]
    times = np.interp(np.arange(5 * SAMPLES + 1) / SAMPLES, np.arange(6), knots)

    def cut(curve: Reals) -> Reals:
        smooth = gaussian_filter1d(curve, SMOOTHING * clip.fps)
        return np.apply_along_axis(lambda row: np.interp(times, clip.times, row), -1, smooth)

    curves = {name: cut(curve) for name, curve in angles(clip, round((take_off + landing) / 2 * clip.fps)).items()}
    if kind == "standing":
        curves = {name: (curve + mirrored(curves)[name]) / 2 for name, curve in curves.items()}
    elif curves["thigh"][0, 2 * SAMPLES] > curves["thigh"][1, 2 * SAMPLES]:
        curves = mirrored(curves)
    path = cut(height)
    rise = GRAVITY * ((landing - take_off) / clip.body.tempo) ** 2 / 8
    return curves | {
        "rise": rise,
        "push": path[2 * SAMPLES] - path[: 2 * SAMPLES].min(),
        "give": path[3 * SAMPLES] - path[3 * SAMPLES :].min(),
    }


def fit(folder: Path, kind: str) -> dict[str, Any]:
    return {"phases": PHASES[kind]} | mean_measures(folder, TAKES[kind], lambda clip: measure(clip, kind), digits=3)


def main() -> None:
    folder = folder_parser(__doc__).parse_args().folder
    write_tables(FILE, {kind: fit(folder, kind) for kind in TAKES})


if __name__ == "__main__":
    main()
