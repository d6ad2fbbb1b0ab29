"""The gait of a clip: its strides, their figures, and the joints' curves over one of them."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from ..body.body import SIDES, outward_of
from ..maths import quaternion
from ..maths.arrays import FORWARD, Reals, dot, length, unit, vectors
from ..maths.signals import dilate
from .clip import Clip
from .footing import Footing

SAMPLES = 50  # of a curve, over one stride
SHORTEST_SWING = 0.08  # metres that an ankle must gain on the pelvis for a step
LONGEST_STRIDE = 3.0  # seconds; more holds a pause
_PEAK = 0.25  # seconds on either side, within which a foot's reach is its furthest
_EDGE = 0.025  # seconds at either end of a clip, in which none counts
_SLOWEST = 0.1  # m/s on the standard leg
STEPS_A_MINUTE = 120  # at one stride a second


@dataclass(frozen=True)
class Stride:
    """From one foot's furthest reach ahead of the pelvis to its next, in frames with their fractions."""

    side: str
    start: float
    end: float
    other: float  # when the other foot reaches furthest, between the two


def find_strides(clip: Clip) -> list[Stride]:
    reaches = {side: _reaches(clip, side) for side in SIDES}
    strides = []
    for side, other in (SIDES, SIDES[::-1]):
        for start, end in pairwise(reaches[side]):
            between = [frame for frame in reaches[other] if start < frame < end]
            if len(between) == 1 and end - start < LONGEST_STRIDE * clip.fps:
                strides.append(Stride(side, start, end, between[0]))
    return strides


def _reaches(clip: Clip, side: str) -> list[float]:
    ahead = dot(clip.at("foot", side) - clip.at("pelvis"), unit(clip.velocity)) * clip.scale
    reach = max(1, round(_PEAK * clip.fps))
    peaks = (ahead == dilate(ahead, reach + 1)) & (ahead + dilate(-ahead, 2 * reach + 1) > SHORTEST_SWING)
    peaks &= length(clip.velocity) * clip.scale > _SLOWEST
    margin = max(1, round(_EDGE * clip.fps))
    found = []
    for index in np.flatnonzero(peaks[margin:-margin]) + margin:
        before, top, after = ahead[index - 1 : index + 2]
        if before < top:  # the top of the parabola through the three, so that a low frame rate costs no precision
            found.append(float(index + (after - before) / (2 * (2 * top - before - after))))
    return found


def _sample(values: Reals, frames: Reals | float) -> Reals:
    return np.interp(frames, np.arange(len(values)), values)


def gait_figures(footing: Footing, strides: list[Stride]) -> dict[str, Any]:
    """Means over whole strides, in the body's own metres; None where the clip has none."""
    clip = footing.clip
    if not strides:
        return dict.fromkeys(("cadence", "stride_m", "stride_legs", "stance_fraction", "symmetry"))
    chords = [_place(clip, "pelvis", "", each.end) - _place(clip, "pelvis", "", each.start) for each in strides]
    stride = float(length(np.array(chords)).mean())
    stance = _stance_shares(footing, strides)
    return {
        "cadence": STEPS_A_MINUTE * clip.fps / float(np.mean([each.end - each.start for each in strides])),
        "stride_m": stride,
        "stride_legs": stride / clip.body.leg,
        "stance_fraction": float(np.mean(stance)),
        "symmetry": {
            "step_time": _evenness(_steps(strides, lambda _, start, end: end - start)),
            "step_length": _evenness(_steps(strides, lambda side, _, end: _step_length(clip, side, end))),
            "stance": _evenness(stance),
        },
    }


def _place(clip: Clip, segment: str, side: str, frame: float) -> Reals:
    """Where a joint is over the ground, between two frames."""
    before, after = clip.at(segment, side)[int(frame) : int(frame) + 2] * [1, 1, 0]
    return before + (after - before) * (frame % 1)


def _step_length(clip: Clip, side: str, frame: float) -> float:
    apart = _place(clip, "foot", "L", frame) - _place(clip, "foot", "R", frame)
    return float(dot(apart, unit(clip.velocity[int(frame)]))) * outward_of(side)


def _steps(strides: list[Stride], measure: Callable[[str, float, float], float]) -> list[float]:
    """The mean of a measure over the steps that end on the left foot, and over those that end on the right."""
    found: dict[str, list[float]] = {side: [] for side in SIDES}
    for stride in strides:
        other = SIDES[stride.side == "L"]
        found[other].append(measure(other, stride.start, stride.other))
        found[stride.side].append(measure(stride.side, stride.other, stride.end))
    return [float(np.mean(found[side])) for side in SIDES]


def _stance_shares(footing: Footing, strides: list[Stride]) -> list[float]:
    """For each foot, the share of a stride for which it is down."""
    totals = np.cumsum(footing.bearing, axis=1)
    ends = np.array([(stride.start, stride.end) for stride in strides])
    return [float(np.mean(np.diff(_sample(total, ends)) / np.diff(ends))) for total in totals]


def _evenness(pair: list[float]) -> float:
    """The smaller side over the larger: 1 is even."""
    return max(min(pair), 0.0) / max(pair) if max(pair) > 0 else 1.0


def joint_curves(clip: Clip, strides: list[Stride]) -> dict[str, Reals]:
    """Degrees seen from the side, over the mean stride of both sides, each about its own mean."""
    angles = {side: _angles(clip, side) for side in SIDES}
    curves: dict[str, list[Reals]] = {}
    for stride in strides:
        frames = np.linspace(stride.start, stride.end, SAMPLES, endpoint=False)
        for name, angle in angles[stride.side].items():
            curves.setdefault(name, []).append(_sample(angle, frames))
    return {name: np.mean(own, axis=0) - np.mean(own) for name, own in curves.items()}


def _angles(clip: Clip, side: str) -> dict[str, Reals]:
    forward = vectors(np.cos(clip.heading), np.sin(clip.heading), 0.0)

    def swing(bone: Reals) -> Reals:
        """From hanging straight down, positive forward."""
        return np.degrees(np.unwrap(np.arctan2(dot(bone, forward), -bone[:, 2])))

    hip, knee, ankle = (clip.at(segment, side) for segment in ("thigh", "shin", "foot"))
    if clip.body.chain("toe", side):
        foot = clip.at("toe", side) - ankle
    else:
        foot = quaternion.rotate(clip.rotations[:, clip.body.index("foot", side)], FORWARD)
    thigh = swing(knee - hip)
    shin = swing(ankle - knee)
    return {
        "thigh": thigh,
        "knee": thigh - shin,
        "ankle": swing(foot) - shin,
        "upper_arm": swing(clip.at("forearm", side) - clip.at("upper_arm", side)),
        "elbow": clip.bend("upper_arm", "forearm", "hand", side),
    }
