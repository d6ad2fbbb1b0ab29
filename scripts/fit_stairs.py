"""Fits the swing of a foot on stairs to CMU's captures, and writes `humans_addon/engine/style/stairs.json`.

    python scripts/fit_stairs.py FOLDER_OF_BVH_TAKES

Needs bpy and scipy. The engine walks up and down a flight like the captured one, until its thighs and knees are nearest
to the person's.
"""

import sys
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.optimize import least_squares

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from humans_addon.engine import animate, standard_body
from humans_addon.engine.body.body import SIDES
from humans_addon.engine.maths.arrays import UP, Reals, cross, dot, length, unit
from humans_addon.engine.style.stairs import STAIRS_FILE, peoples_stair_swings
from scripts.example_obstacles import Scene
from scripts.fitting.captures import read_take
from scripts.fitting.descent import linearised
from scripts.fitting.files import folder_parser, write_tables

TAKES = "14_21", "14_22"
BONES = {"thigh": "femur", "shin": "tibia", "foot": "foot", "toe": "toes"}
RISER = 0.19  # metres on the standard leg
TREAD = 0.3
RISERS = 5
FPS = 60
STILL = 0.22  # m/s of a foot that is down
LONGEST_STANCE = 1.7  # seconds
LEAST_RISE = 1.4 * RISER  # of a stride over two
STEADY = 0.2  # seconds before its lift, when a foot is still flat
SPEED_SMOOTHING = 0.02  # seconds
STANCE_SMOOTHING = 0.03
SAMPLES = 24  # of a swing, and of a stance
# Upstairs the foot rises first, and downstairs it goes out over the edge first.
GUESS = np.array([(-0.1, 0.0, 0.75, 1.0, 0.5, 1.0, 1.15, 1.1), (0.1, 0.6, 1.0, 1.0, -0.05, 0.1, 0.35, 0.85)])
# A foot comes down onto its tread, and never from beyond it.
LEAST = np.array([(-0.2, -0.3, 0.3, 0.9, 0.2, 0.5, 0.9, 1.05), (0.0, 0.2, 0.6, 0.95, -0.2, -0.2, 0.1, 0.7)])
MOST = np.array([(0.1, 0.6, 1.1, 1.001, 0.6, 1.3, 1.4, 1.2), (0.25, 1.1, 1.2, 1.001, 0.0, 0.6, 1.1, 0.96)])
CAUTION = 15.0  # degrees that a departure of 1 from the guess is worth
SMOOTH = {"shin": 45.0, "foot": 65.0}  # m/s²
NUDGE = 0.08  # coarser than a frame's rounding

Joints = dict[tuple[str, str], Reals]  # by segment and side


def _strides(joints: Joints, fps: float) -> Iterator[tuple[bool, Reals]]:
    """Of each stride over two risers: whether it rises, and the thigh's and the knee's degrees from the lift on."""
    forward = unit(cross(joints["thigh", "L"] - joints["thigh", "R"], UP))
    for side in SIDES:
        hip, knee, ankle, toe = (joints[segment, side] for segment in BONES)
        thigh, shin = (np.degrees(np.arctan2(dot(bone, forward), -bone[:, 2])) for bone in (knee - hip, ankle - knee))
        smoothing = SPEED_SMOOTHING * fps
        speeds = [length(gaussian_filter1d(point, smoothing, axis=0, order=1)) * fps for point in (ankle, toe)]
        moving = np.minimum(*speeds) - STILL
        changes = np.flatnonzero(np.diff(gaussian_filter1d(np.sign(moving), STANCE_SMOOTHING * fps) > 0))
        changes = changes[int(moving[0] > 0) :]
        for (lift, again), land in zip(pairwise(changes[::2]), changes[1::2], strict=False):
            rise = toe[(land + again) // 2, 2] - toe[max(lift - round(STEADY * fps), 0), 2]
            if abs(rise) > LEAST_RISE and again - land < LONGEST_STANCE * fps:
                frames = np.interp(np.arange(2 * SAMPLES) / SAMPLES, (0, 1, 2), (lift, land, again))
                yield rise > 0, np.array([np.interp(frames, np.arange(len(hip)), x) for x in (thigh, thigh - shin)])


def _means(strides: list[tuple[bool, Reals]]) -> Reals:
    return np.array([np.mean([angles for rises, angles in strides if rises == way], axis=0) for way in (True, False)])


def captured(folder: Path) -> Reals:
    """`[up or down, thigh or knee, samples]`"""
    takes = (read_take(folder / f"{name}.bvh") for name in TAKES)
    strides: list[tuple[bool, Reals]] = []
    for take in takes:
        joints = {(segment, side): take.at[side.lower() + bone] for segment, bone in BONES.items() for side in SIDES}
        strides += _strides(joints, take.fps)
    return _means(strides)


def errors(points: Reals, wanted: Reals) -> Reals:
    peoples_stair_swings().update(zip(("up", "down"), points.reshape(2, -1).tolist(), strict=True))
    body = standard_body(foot=0.21)
    end = 2 * RISERS * TREAD + 2
    scene = Scene((end, 0.0, 0.0))
    scene.floor((-2, 30), 4)
    for step in range(RISERS):
        scene.box("Tread", (1 + TREAD * step, end - TREAD * step), (-2, 2), (0, RISER * (step + 1)))
    job = {"fps": FPS, "seconds": 10, "gait": {"variation": 0}, "commands": [{"do": "walk"}]}
    motion = animate(body, job, scene.world(body.placement)[0])
    joints = {(segment, side): motion.positions[:, body.index(segment, side)] for segment in BONES for side in SIDES}
    apart = _means(list(_strides(joints, FPS))) - wanted
    smooth = ((places, SMOOTH[segment]) for (segment, _), places in joints.items() if segment in SMOOTH)
    jolts = [length(np.diff(places, 2, axis=0)) * FPS**2 - most for places, most in smooth]
    return np.concatenate([apart.ravel(), np.maximum(jolts, 0).ravel(), CAUTION * (points - GUESS.ravel())])


def main() -> None:
    wanted = captured(folder_parser(__doc__).parse_args().folder)
    bounds = LEAST.ravel(), MOST.ravel()

    def slopes(points: Reals, wanted: Reals) -> Reals:
        return linearised(lambda tried: errors(tried, wanted), points, NUDGE)[1]

    found = least_squares(errors, GUESS.ravel(), slopes, bounds, max_nfev=4, args=(wanted,)).x
    for name, points in (("guess", GUESS.ravel()), ("fit", found)):
        apart = errors(points, wanted)[: wanted.size].reshape(wanted.shape)
        print(f"The {name}'s RMS degrees, up and down, thigh and knee:", np.sqrt((apart**2).mean(-1)).round(1).tolist())
    up, down = found.round(3).reshape(2, -1).tolist()
    write_tables(STAIRS_FILE, {"up": up, "down": down})


if __name__ == "__main__":
    main()
