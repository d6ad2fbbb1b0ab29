"""Finds the shape of a step by playing it on the engine."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import least_squares

from humans_addon.engine.animate import animate
from humans_addon.engine.body.body import LEG, Body
from humans_addon.engine.body.standard import standard_body
from humans_addon.engine.job.job import Command, Job
from humans_addon.engine.maths.arrays import Array, Reals, length
from humans_addon.engine.maths.signals import mix
from humans_addon.engine.style.blend_space import peoples_blend_spaces
from scripts.fitting.captures import SAMPLES
from scripts.fitting.gaits import KNEE_BIAS
from scripts.fitting.people import FASTEST, SLOWEST, People

FPS = 60
QUICKEST_KNEE = 415  # degrees a second in a walk, which leaves room for shorter legs and a brisker pace
SECONDS = {"walk": 3.0, "run": 1.8}  # that hold a whole stride
# Where in its stance a foot passes under the hips, then the inner control points of its swing.
STEP_ON_THE_SPOT = [0.45, 0.01, 0.3, 0.7, 0.99]
STEP_BACKWARD = {"walk": STEP_ON_THE_SPOT, "run": [0.58, *STEP_ON_THE_SPOT[1:]]}
EARLIEST_PASSING = 0.29  # with a foot any further back, a runner's weight is ahead of it
FIRST_GUESS = {"walk": [0.4, 0.03, 0.33, 0.62, 0.9], "run": [0.3, 0.05, 0.06, 0.4, 0.88]}


def peak(curve: Array) -> float:
    """Where a periodic curve is highest, between its samples."""
    top = int(curve.argmax())
    before, at, after = curve.take([top - 1, top, top + 1], mode="wrap")
    return top + 0.5 * (before - after) / (before - 2 * at + after)


class Played(NamedTuple):
    angles: Reals  # [thigh, knee or ankle; samples] degrees from people's
    faults: Array  # how far it is from being smooth, landing softly and rising and falling as much as people


def played_stride(body: Body, gait: str, speed: float, people: People) -> Played:
    """The engine's steady gait, beside people's."""
    job = Job((Command(gait, 0, speed),), seconds=SECONDS[gait], fps=FPS, gait={"variation": 0}, moving=True)
    motion = animate(body, job)
    start, end = [contact.start for contact in motion.landings if contact.limb == "foot.L"][:2]
    hip, knee, ankle, toe = (motion.positions[:, body.index(segment, "L")] for segment in (*LEG, "toe"))

    def stride(values: Array) -> Array:
        return np.interp(np.linspace(start, end, SAMPLES, endpoint=False), motion.times, values)

    def swing(direction: Reals) -> Array:
        return stride(np.unwrap(np.arctan2(direction[:, 0], -direction[:, 2])))

    def jolt(points: Array) -> Array:
        return stride(np.pad(length(np.diff(points, 2, axis=0)), 1)) * FPS**2

    wanted = people.at(min(speed, FASTEST[gait]))
    thigh, shin = swing(knee - hip), swing(ankle - knee)
    # The two are compared from where each has its ankle furthest ahead.
    late = peak(wanted["ankle_x"]) - peak(stride(ankle[:, 0] - motion.pelvis[:, 0]))
    along = np.arange(SAMPLES)
    theirs = wanted["thigh"], wanted["knee"], wanted["foot"] - wanted["thigh"] + wanted["knee"]
    angles = np.array([thigh, thigh - shin, swing(toe - ankle) - shin])
    angles -= [np.interp(along + late, along, curve, period=SAMPLES) for curve in theirs]
    usual = max(speed / (1.5 if gait == "walk" else 3.5), 1) * (1 if gait == "walk" else 1.9)
    rough = np.maximum([jolt(knee) / usual - 22, jolt(ankle) / usual - 38, 3 * (jolt(hip) / usual - 7)], 0)
    before, after = np.interp([end - 0.034, end], motion.times, ankle[:, 2])
    bob = np.ptp(stride(motion.pelvis[:, 2])) - np.ptp(wanted["rise"])
    stamping = max((before - after) / 0.034 / usual - 0.33, 0)
    bending = np.abs(np.diff(np.degrees(thigh - shin))) * SAMPLES / (end - start)
    snapping = np.maximum(bending / usual - QUICKEST_KNEE, 0)
    return Played(
        np.degrees(angles), np.concatenate([0.4 * rough.ravel(), 0.15 * snapping, [250 * stamping, 700 * min(bob, 0)]])
    )


def step_errors(gait: str, speed: float, people: People) -> Array:
    """How far the engine's steady gait is from people's thigh and knee, and from being smooth."""
    (thigh, knee, _), faults = played_stride(standard_body(foot=0.2), gait, speed, people)
    thigh = thigh - thigh.mean()
    knee = knee - 0.3 * knee.mean() + 0.7 * np.degrees(KNEE_BIAS)
    if speed >= FASTEST[gait]:
        thigh, knee = 0.3 * thigh, knee * (np.arange(SAMPLES) < SAMPLES / 4)
    return np.concatenate([thigh, knee, faults])


def tune_steps(gait: str, people: People) -> list[list[float]]:
    """Where a foot lands and how it gets there cannot be read off the captures, so they are found by playing them."""
    space = peoples_blend_spaces()[gait]

    speeds = np.array(space.speeds)
    samples = np.flatnonzero(speeds >= SLOWEST[gait])
    shares = (speeds[samples] - speeds[samples[0]]) / np.ptp(speeds[samples])
    guess = np.tile(FIRST_GUESS[gait], 2)

    def errors(ends: Array) -> Array:
        """The step's shape runs in a straight line from its slowest to its fastest."""
        for sample, share in zip(samples, shares, strict=True):
            space.steps[sample] = mix(ends[:5], ends[5:], share).tolist()
        return np.concatenate([*(step_errors(gait, speeds[sample], people) for sample in samples), 80 * (ends - guess)])

    bounds = np.tile([[EARLIEST_PASSING, 0.029, 0, 0, 0.875], [0.6, 0.058, 1, 1, 1]], 2)
    errors(least_squares(errors, guess, bounds=bounds, diff_step=0.02, ftol=1e-3, max_nfev=12).x)
    return np.round(space.steps, 3).tolist()
