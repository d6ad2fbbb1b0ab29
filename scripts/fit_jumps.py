"""Fits the jumps' shapes to CMU motion capture and writes `humans_addon/engine/style/jumps.json`.

    python scripts/fit_jumps.py FOLDER_OF_BVH_TAKES

Needs bpy and scipy. The takes are looked for anywhere under the folder, and a take's name starts with its subject.
"""

import argparse
import json
import re
import sys
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

import numpy as np
from scipy.ndimage import gaussian_filter1d

from humans_addon.engine.analysis.clip import Clip
from humans_addon.engine.body.body import SIDES
from humans_addon.engine.body.mass import GRAVITY, centre_of_mass
from humans_addon.engine.maths.arrays import Array, unit
from humans_addon.engine.style.jumps import FILE, SAMPLES
from scripts.fit_gait import CREDIT
from scripts.fitting.directions import read

# The standing jumps in which people use their arms, and the running ones from one foot to the other.
TAKES = {"standing": "16_09 86_01 91_41 118_05", "leap": "127_21 49_04 49_05"}
# Seconds, on the standard leg: into the crouch, the push, the landing's give, and the recovery.
PHASES = {"standing": (0.5, 0.28, 0.22, 0.6), "leap": (0.12, 0.12, 0.12, 0.14)}
SMOOTHING = 0.015  # seconds
UNLOADING = 0.02  # seconds between the fastest rise and the take-off, and between the landing and the fastest fall


def flight(clip: Clip, height: Array) -> tuple[float, float]:
    """The take-off and the landing of the highest jump."""
    speed = gaussian_filter1d(height, SMOOTHING * clip.fps, order=1)
    top, reach = int(height.argmax()), round(0.45 * clip.fps)
    rising = max(top - reach, 0) + speed[max(top - reach, 0) : top].argmax()
    falling = top + speed[top : top + reach].argmin()
    return rising / clip.fps + UNLOADING, falling / clip.fps - UNLOADING


def angles(clip: Clip, frame: int) -> dict[str, Array]:
    """In radians, seen from where the hips face over the flight. A limb's are `[side, frames]`."""

    def both(segment: str) -> Array:
        return np.stack([clip.at(segment, side) for side in SIDES])

    def seen(way: Array) -> tuple[Array, Array, Array]:
        way = unit(way)
        flat = (way[..., 0] + 1j * way[..., 1]) * np.exp(-1j * clip.heading[frame])
        return flat.real, flat.imag, way[..., 2]

    def swung(way: Array) -> Array:
        ahead, _, up = seen(way)
        return np.unwrap(np.arctan2(ahead, -up))

    def turned(pair: Array) -> Array:
        ahead, left, _ = seen(pair[0] - pair[1])
        return np.arctan2(-ahead, left)

    hips, shoulders = both("thigh"), both("upper_arm")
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


def mirrored(curves: dict[str, Array]) -> dict[str, Array]:
    return {name: -c if name.endswith("_turn") else c[::-1] if c.ndim == 2 else c for name, c in curves.items()}


def measure(clip: Clip, kind: str) -> dict[str, Any]:
    """One take's curves by phase. A leap is made to leave from the left foot."""
    height = centre_of_mass(clip.body, clip.positions)[:, 2] * clip.scale
    take_off, landing = flight(clip, height)
    crouch, push, give, recovery = np.array(PHASES[kind]) * clip.body.tempo
    knots = [take_off - push - crouch, take_off - push, take_off, landing, landing + give, landing + give + recovery]
    times = np.interp(np.arange(5 * SAMPLES + 1) / SAMPLES, np.arange(6), knots)

    def cut(curve: Array) -> Array:
        smooth = gaussian_filter1d(curve, SMOOTHING * clip.fps)
        return np.apply_along_axis(lambda row: np.interp(times, clip.times, row), -1, smooth)

    curves = {name: cut(curve) for name, curve in angles(clip, round((take_off + landing) / 2 * clip.fps)).items()}
    if kind == "standing":
        curves = {name: (curve + mirrored(curves)[name]) / 2 for name, curve in curves.items()}
    elif curves["thigh"][0, 2 * SAMPLES] > curves["thigh"][1, 2 * SAMPLES]:
        curves = mirrored(curves)
    path, rise = cut(height), GRAVITY * ((landing - take_off) / clip.body.tempo) ** 2 / 8
    return curves | {
        "rise": rise,
        "push": path[2 * SAMPLES] - path[: 2 * SAMPLES].min(),
        "give": path[3 * SAMPLES] - path[3 * SAMPLES :].min(),
    }


def fit(folder: Path, kind: str) -> dict[str, Any]:
    """The mean over people, each weighing the same."""
    people: dict[str, list[dict[str, Any]]] = {}
    for take in TAKES[kind].split():
        people.setdefault(take.partition("_")[0], []).append(measure(read(next(folder.rglob(f"{take}.bvh"))), kind))

    def mean(name: str) -> Array:
        return np.mean([np.mean([take[name] for take in takes], axis=0) for takes in people.values()], axis=0)

    names = next(iter(people.values()))[0]
    return {"phases": PHASES[kind]} | {name: (mean(name).round(3) + 0.0).tolist() for name in names}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    text = json.dumps({"version": 1, "source": CREDIT} | {kind: fit(folder, kind) for kind in TAKES}, indent=1)
    FILE.write_text(re.sub(r"\[[^][{]*\]", lambda row: re.sub(r"\s+", "", row[0]), text) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
