"""Finds the shape of a step by playing it on the engine."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import least_squares

from humans_addon.engine.animate import animate
from humans_addon.engine.body.body import LEG, Body
from humans_addon.engine.body.standard import standard_body
from humans_addon.engine.job.job import Command, Job
from humans_addon.engine.maths.arrays import Reals, length
from humans_addon.engine.maths.signals import mix
from humans_addon.engine.motion import Motion
from humans_addon.engine.style.blend_space import peoples_blend_spaces
from scripts.fitting.captures import SAMPLES, swing_of
from scripts.fitting.gaits import KNEE_BIAS
from scripts.fitting.people import FASTEST, SLOWEST, Curves, People

FPS = 60
QUICKEST_KNEE = 415  # degrees a second in a walk, which leaves room for shorter legs and a brisker pace
SECONDS = {"walk": 3.0, "run": 1.8}  # that hold a whole stride
# Where in its stance a foot passes under the hips, then the inner control points of its swing.
STEP_ON_THE_SPOT = [0.45, 0.01, 0.3, 0.7, 0.99]
STEP_BACKWARD = {"walk": STEP_ON_THE_SPOT, "run": [0.58, *STEP_ON_THE_SPOT[1:]]}
EARLIEST_PASSING = 0.29  # with a foot any further back, a runner's weight is ahead of it
FIRST_GUESS = {"walk": [0.4, 0.03, 0.33, 0.62, 0.9], "run": [0.3, 0.05, 0.06, 0.4, 0.88]}
STEP_BOUNDS = [EARLIEST_PASSING, 0.029, 0, 0, 0.875], [0.6, 0.058, 1, 1, 1]
LANDING = 0.034  # seconds, over which a foot's speed of landing is taken
# What is smooth in a walk. These grow with the speed beyond `BRISK`, and by a factor in a run.
MOST_JOLT = {"thigh": 7, "shin": 22, "foot": 38}  # m/s² at the top of each
FASTEST_LANDING = 0.33  # m/s
BRISK = {"walk": 1.5, "run": 3.5}  # m/s
LEEWAY = {"walk": 1, "run": 1.9}
# The degrees of error that a unit of each fault is worth.
JOLT_WEIGHTS = {"shin": 0.4, "foot": 0.4, "thigh": 1.2}
SNAPPING_WEIGHT = 0.15
STAMPING_WEIGHT = 250
GLIDING_WEIGHT = 700  # a metre less rise and fall than people's
GUESS_WEIGHT = 80  # a departure from the first guess
FAST_THIGH_WEIGHT = 0.3  # beyond the captures
KNEE_MEAN_IGNORED = 0.3  # the share of the knee's mean error


class SteadyStride:
    """A motion's first whole stride, from one landing of the left foot to the next, in `SAMPLES`."""

    def __init__(self, motion: Motion) -> None:
        self._times = motion.times
        self._start, self._end = [contact.start for contact in motion.landings if contact.limb == "foot.L"][:2]
        self.rate = SAMPLES / (self._end - self._start)  # samples a second

    def cut(self, values: Reals) -> Reals:
        return np.interp(np.linspace(self._start, self._end, SAMPLES, endpoint=False), self._times, values)

    def swing(self, direction: Reals) -> Reals:
        return self.cut(swing_of(direction))

    def jolt(self, points: Reals) -> Reals:
        """In m/s²."""
        return self.cut(np.pad(length(np.diff(points, 2, axis=0)), 1)) * FPS**2

    def landing(self, ankle: Reals) -> float:
        """The m/s at which it comes down at the stride's end."""
        before, after = np.interp([self._end - LANDING, self._end], self._times, ankle[:, 2])
        return (before - after) / LANDING


def leg_angles(curves: Curves) -> tuple[Reals, Reals, Reals]:
    """People's thigh, knee and ankle."""
    return curves["thigh"], curves["knee"], curves["foot"] - curves["thigh"] + curves["knee"]


def peak(curve: Reals) -> float:
    """Where a periodic curve is highest, between its samples."""
    top = int(curve.argmax())
    before, at, after = curve.take([top - 1, top, top + 1], mode="wrap")
    return top + 0.5 * (before - after) / (before - 2 * at + after)


class Played(NamedTuple):
    angles: Reals  # [thigh, knee or ankle; samples] degrees from people's
    faults: Reals  # how far it is from being smooth, landing softly and rising and falling as much as people


def played_stride(body: Body, gait: str, speed: float, people: People) -> Played:
    """The engine's steady gait, beside people's."""
    job = Job((Command(gait, 0, speed),), seconds=SECONDS[gait], fps=FPS, gait={"variation": 0}, moving=True)
    motion = animate(body, job)
    stride = SteadyStride(motion)
    at = {segment: motion.positions[:, body.index(segment, "L")] for segment in (*LEG, "toe")}
    hip, knee, ankle, toe = at.values()
    wanted = people.at(min(speed, FASTEST[gait]))
    thigh, shin = stride.swing(knee - hip), stride.swing(ankle - knee)
    # The two are compared from where each has its ankle furthest ahead.
    late = peak(wanted["ankle_x"]) - peak(stride.cut(ankle[:, 0] - motion.pelvis[:, 0]))
    along = np.arange(SAMPLES)
    angles = np.array([thigh, thigh - shin, stride.swing(toe - ankle) - shin])
    angles -= [np.interp(along + late, along, curve, period=SAMPLES) for curve in leg_angles(wanted)]

    usual = max(speed / BRISK[gait], 1) * LEEWAY[gait]
    rough = [weight * (stride.jolt(at[name]) / usual - MOST_JOLT[name]) for name, weight in JOLT_WEIGHTS.items()]
    bending = np.abs(np.diff(np.degrees(thigh - shin))) * stride.rate
    snapping = SNAPPING_WEIGHT * (bending / usual - QUICKEST_KNEE)
    stamping = STAMPING_WEIGHT * (stride.landing(ankle) / usual - FASTEST_LANDING)
    gliding = GLIDING_WEIGHT * (np.ptp(wanted["rise"]) - np.ptp(stride.cut(motion.pelvis[:, 2])))
    return Played(np.degrees(angles), np.maximum(np.concatenate([*rough, snapping, [stamping, gliding]]), 0))


def step_errors(gait: str, speed: float, people: People) -> Reals:
    """How far the engine's steady gait is from people's thigh and knee, and from being smooth."""
    (thigh, knee, _), faults = played_stride(standard_body(foot=0.2), gait, speed, people)
    thigh = thigh - thigh.mean()
    knee = knee - KNEE_MEAN_IGNORED * knee.mean() + (1 - KNEE_MEAN_IGNORED) * np.degrees(KNEE_BIAS)
    if speed >= FASTEST[gait]:
        thigh = FAST_THIGH_WEIGHT * thigh
        knee = knee * (np.arange(SAMPLES) < SAMPLES / 4)
    return np.concatenate([thigh, knee, faults])


def tune_steps(gait: str, people: People) -> list[list[float]]:
    """Where a foot lands and how it gets there cannot be read off the captures, so they are found by playing them."""
    space = peoples_blend_spaces()[gait]

    speeds = np.array(space.speeds)
    samples = np.flatnonzero(speeds >= SLOWEST[gait])
    shares = (speeds[samples] - speeds[samples[0]]) / np.ptp(speeds[samples])
    guess = np.tile(FIRST_GUESS[gait], 2)

    def errors(ends: Reals) -> Reals:
        """The step's shape runs in a straight line from its slowest to its fastest."""
        slowest, fastest = np.split(ends, 2)
        for sample, share in zip(samples, shares, strict=True):
            space.steps[sample] = mix(slowest, fastest, share).tolist()
        played = [step_errors(gait, speeds[sample], people) for sample in samples]
        return np.concatenate([*played, GUESS_WEIGHT * (ends - guess)])

    bounds = np.tile(STEP_BOUNDS, 2)
    errors(least_squares(errors, guess, bounds=bounds, diff_step=0.02, ftol=1e-3, max_nfev=12).x)
    return np.round(space.steps, 3).tolist()
