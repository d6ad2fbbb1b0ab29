"""Reads CMU takes and cuts them into strides of the curves that the gait engine plays."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import bpy
import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.transform import Rotation

from humans_addon.engine.body.body import STANDARD_LEG
from humans_addon.engine.maths.arrays import Reals, length, unit

FPS = 120
SAMPLES = 64  # over one stride
# Frames.
_POINT_SMOOTHING = 1.0
_SPEED_SMOOTHING = 1.5
_STANCE_SMOOTHING = 4
_SETTLING = 5  # at a take's start, in which no landing counts

_SLOW = 0.55  # of the body's speed: a foot that is down
TRUNK = {
    "pelvis": "root",
    "waist": "lowerback",
    "back": "upperback",
    "chest": "thorax",
    "neck": "lowerneck",
    "nape": "upperneck",
    "head": "head",
}


@dataclass(frozen=True)
class Take:
    """Per bone, its head's position and its rotation from rest: X is ahead, Y left, and the leg is the standard one."""

    at: dict[str, Reals]
    turned: dict[str, Reals]  # matrices
    fps: float  # frames per second of the engine's time

    def mirrored(self) -> "Take":
        def other(name: str) -> str:
            twin = {"l": "r", "r": "l"}.get(name[0], "") + name[1:]
            return twin if twin in self.at else name

        flip = np.array([1, -1, 1])
        at = {other(name): points * flip for name, points in self.at.items()}
        return Take(at, {other(name): m * np.outer(flip, flip) for name, m in self.turned.items()}, self.fps)


@dataclass(frozen=True)
class Stride:
    """From one landing of the left foot to the next."""

    speed: float
    seconds: float
    stance: float  # the share of the stride that the foot is down
    curves: dict[str, Reals]


def read_take(path: Path) -> Take:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.import_anim.bvh(filepath=str(path), axis_forward="-Z", axis_up="Y")
    rig = bpy.data.objects[0]
    bones = rig.pose.bones
    frames = []
    for frame in range(1, round(rig.animation_data.action.frame_range[1]) + 1):
        bpy.context.scene.frame_set(frame)
        frames.append([np.array(bone.matrix) for bone in bones])
    poses = np.array(frames)
    names = [bone.name for bone in bones]
    rest = np.array([np.array(bone.bone.matrix_local) for bone in bones])

    hip, knee, ankle = (rest[names.index(name), :3, 3] for name in ("lfemur", "ltibia", "lfoot"))
    scale = STANDARD_LEG / float(np.linalg.norm(knee - hip) + np.linalg.norm(ankle - knee))
    travel = poses[-1, 0, :3, 3] - poses[0, 0, :3, 3]
    to_travel = Rotation.from_euler("z", -np.arctan2(travel[1], travel[0])).as_matrix()
    from_rest = Rotation.from_euler("z", -np.pi / 2).as_matrix()  # the rest pose faces -Y
    points = gaussian_filter1d(poses[..., :3, 3] @ to_travel.T * scale, _POINT_SMOOTHING, axis=0, mode="nearest")
    turned = to_travel @ poses[..., :3, :3] @ rest[:, :3, :3].transpose(0, 2, 1) @ from_rest
    at = {name: points[:, index] for index, name in enumerate(names)}
    return Take(at, {name: turned[:, index] for index, name in enumerate(names)}, FPS / np.sqrt(scale))


def swing_of(direction: Reals) -> Reals:
    """How far a direction has swung forward from straight down."""
    return np.unwrap(np.arctan2(direction[:, 0], -direction[:, 2]))


def _bend(upper: Reals, lower: Reals) -> Reals:
    return np.arccos(np.clip((upper * lower).sum(1), -1, 1))


def _curves(take: Take) -> dict[str, Reals]:
    """Whole-take curves of the trunk and the left limbs, in radians and metres."""
    at = take.at
    curves: dict[str, Reals] = {}
    for part, bone in TRUNK.items():
        angles = Rotation.from_matrix(take.turned[bone]).as_euler("xyz")
        curves |= {f"{part}_{axis}": angles[:, i] for i, axis in enumerate(("roll", "pitch", "yaw"))}
    hips = (at["lfemur"] + at["rfemur"]) / 2
    curves |= {"surge": hips[:, 0], "sway": hips[:, 1], "rise": hips[:, 2]}

    thigh, shin = unit(at["ltibia"] - at["lfemur"]), unit(at["lfoot"] - at["ltibia"])
    foot = at["ltoes"] - at["lfoot"]
    curves |= {"thigh": swing_of(thigh), "knee": _bend(thigh, shin), "foot": swing_of(foot)}
    curves |= {f"ankle_{axis}": at["lfoot"][:, i] for i, axis in enumerate("xyz")}

    # The arm is measured in the chest's frame, with the chest's mean lean taken out.
    chest = take.turned["thorax"] @ Rotation.from_euler("y", -curves["chest_pitch"].mean()).as_matrix()
    arm = chest.transpose(0, 2, 1) @ take.turned["lhumerus"] @ Rotation.from_euler("x", np.pi / 2).as_matrix()
    swing, spread, twist = Rotation.from_matrix(arm).as_euler("YXZ").T
    forearm = take.turned["lradius"].transpose(0, 2, 1) @ take.turned["lwrist"]
    curves |= {"arm_swing": -swing, "arm_spread": spread, "arm_twist": twist}
    curves["elbow"] = _bend(unit(at["lradius"] - at["lhumerus"]), unit(at["lwrist"] - at["lradius"]))
    curves["forearm_twist"] = -Rotation.from_matrix(forearm).as_rotvec()[:, 1]
    return curves


def _stances(take: Take) -> tuple[Reals, Reals]:
    """The frames at which the left foot lands and lifts: it is down while its ankle or ball is slow."""

    def speed(bone: str) -> Reals:
        return length(np.gradient(gaussian_filter1d(take.at[bone], _SPEED_SMOOTHING, axis=0), axis=0))

    down = np.minimum(speed("lfoot"), speed("ltoes")) < _SLOW * np.median(speed("root"))
    change = np.diff((gaussian_filter1d(down.astype(float), _STANCE_SMOOTHING) > 0.5).astype(int))
    landings = np.flatnonzero(change > 0) + 0.5
    return landings[landings > _SETTLING], np.flatnonzero(change < 0) + 0.5


def strides(take: Take) -> Iterator[Stride]:
    """Every whole stride of either foot, the right one's mirrored."""
    for side in (take, take.mirrored()):
        curves = _curves(side)
        landings, lifts = _stances(side)
        frames = np.arange(len(curves["knee"]))
        for start, end in pairwise(landings):
            (lift,) = lifts[(lifts > start) & (lifts < end)]
            when = np.linspace(start, end, SAMPLES + 1)
            cut = {name: np.interp(when, frames, curve) for name, curve in curves.items()}
            for axis, origin in zip("xyz", ("surge", "sway", "rise"), strict=True):
                cut[f"ankle_{axis}"] -= cut[origin]
            seconds = (end - start) / side.fps
            speed = (cut["surge"][-1] - cut["surge"][0]) / seconds
            closed = {name: (c - np.linspace(-0.5, 0.5, len(c)) * (c[-1] - c[0]))[:-1] for name, c in cut.items()}
            yield Stride(speed, seconds, (lift - start) / (end - start), closed)
