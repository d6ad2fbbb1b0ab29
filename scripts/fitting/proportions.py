"""Gauss-Newton on the thigh, knee and ankle that many bodies play, for curves that are linear in their measures."""

from dataclasses import replace
from functools import partial

import numpy as np
from scipy.stats.qmc import LatinHypercube

from humans_addon.engine.actions.locomotion.build import Build
from humans_addon.engine.animate import animate
from humans_addon.engine.body.body import LEG, STANDARD_LEG, Body
from humans_addon.engine.body.skin import simplified
from humans_addon.engine.body.standard import standard_body
from humans_addon.engine.job.job import Command, Job
from humans_addon.engine.maths.arrays import Reals
from humans_addon.engine.maths.signals import smoothstep
from humans_addon.engine.style.proportions import CURVES, MEASURES, peoples_proportions
from scripts.fitting.captures import SAMPLES
from scripts.fitting.descent import line_search, linearised
from scripts.fitting.gaits import CYCLE, cycle_splines
from scripts.fitting.legs import ROLLING
from scripts.fitting.people import People
from scripts.fitting.tuning import FPS, SECONDS, SteadyStride, leg_angles, peak

BODIES = {"walk": 32, "run": 18}
ROUNDS = 3
LEGS = 0.77, 1.0  # metres
TOELESS = 0.1  # below this draw, which a fifth of them are
LEAST_TOES = 0.05  # metres
# For each curve: its knots over the cycle, and those that are free. With more, the toes would waggle.
KNOTS = {"knee": (16, range(16)), "pitch": (16, range(16)), "toe_limit": (6, range(2, 5)), "ahead": (16, range(9, 16))}
# Of a usual correction: radians, and metres.
SIZES = {"knee": 0.1, "pitch": 0.12, "toe_limit": 0.15, "ahead": 0.04, "foothold": 0.03}
# Of a degree of thigh, knee and ankle, and a millimetre of rise.
WEIGHTS = {"walk": (0.9, 0.55, 0.9, 0.15), "run": (0.3, 0.6, 0.1, 0.0)}
CROUCH = 6.0  # and of a degree more of the knee's mean, which is otherwise left out
MILLIMETRE = np.radians(1000)
RUN_SHARE = 0.75  # of a run's correction is kept: with more, short legs come near the knee's limits
CAUTION = {"walk": (0.8, 1.1), "run": (2.0, 2.5)}  # the weight of a usual correction: for any body, and for a measure
# The m/s² of pelvis, knee and ankle, the knee's degrees a second and a landing's m/s, with room for a brisker pace.
SMOOTH = {"walk": (7.5, 25, 44, 420, 0.33), "run": (22, 56, 85, 720, 0.7)}
ROUGHNESS = 35.0  # the weight of twice as much
NUDGE = 0.1  # of a usual correction


def fitted(gait: str, people: People) -> Reals:
    """`[departures, curves, samples]`, as `peoples_proportions` has them."""
    bodies = _random_bodies(BODIES[gait])
    shares = np.array([Build.of(body).proportions for body in bodies])
    basis = _basis(gait)
    wanted = _peoples_angles(people)
    tables = peoples_proportions()

    def played(body: Body, own: Reals) -> Reals:
        tables[gait] = np.zeros((shares.shape[1], *basis.shape[1:]))
        tables[gait][0] = np.tensordot(own, basis, 1)
        return _errors(body, gait, people.speed, wanted)

    plain = {body: played(body, np.zeros(len(basis)))[0] for body in bodies}

    def errors(body: Body, own: Reals) -> Reals:
        knee, *rest = played(body, own)
        return np.array([CROUCH * max(knee - plain[body], 0), *rest])

    def cost(unknowns: Reals) -> float:
        total = sum((errors(body, own) ** 2).sum() for body, own in zip(bodies, shares @ unknowns, strict=True))
        return float(total + caution @ unknowns.ravel() ** 2)

    unknowns = np.zeros((shares.shape[1], len(basis)))
    caution = len(bodies) * np.repeat([CAUTION[gait][0], *[CAUTION[gait][1]] * len(MEASURES)], len(basis)) ** 2
    for _ in range(ROUNDS):
        normal = np.diag(caution)
        gradient = caution * unknowns.ravel()
        for body, share in zip(bodies, shares, strict=True):
            now, slopes = linearised(partial(errors, body), share @ unknowns, NUDGE)
            normal += np.kron(np.outer(share, share), slopes.T @ slopes)
            gradient += np.kron(share, slopes.T @ now)
        step = np.linalg.solve(normal, -gradient).reshape(unknowns.shape)
        unknowns = line_search(cost, unknowns, step)
    tables[gait] = np.tensordot(unknowns, basis, 1) * (RUN_SHARE if gait == "run" else 1)
    return tables[gait]


def _random_bodies(count: int) -> list[Body]:
    low, high = np.array([*(MEASURES[name] for name in ("thigh", "ankle", "heel", "ball", "tip", "toeless")), LEGS]).T
    bodies = []
    spread = smoothstep(LatinHypercube(len(low), seed=1).random(count))  # toward the extremes, which are the hardest
    for thigh, ankle, heel, ball, tip, toeless, leg in low + (high - low) * spread:
        shares = {"thigh": thigh / STANDARD_LEG, "ankle": ankle / STANDARD_LEG, "foot": tip / STANDARD_LEG}
        body = simplified(standard_body(leg, **shares, spine=1, toes=toeless > TOELESS))
        neutral = body.neutral.copy()
        neutral[[joint.segment == "toe" for joint in body.joints], 0] = min(ball, tip - LEAST_TOES) * body.size
        sole = replace(body.soles[0], heel=heel * body.size)
        bodies.append(replace(body, neutral=neutral, soles=(sole, sole)))
    return bodies


def _basis(gait: str) -> Reals:
    """`[unknowns, curves, samples]`"""
    basis = []
    for row, name in enumerate(CURVES[:-1]):
        count, free = KNOTS[name]
        for spline in cycle_splines(count).T[free]:
            basis.append(np.zeros((len(CURVES), len(CYCLE))))
            basis[-1][row] = SIZES[name] * spline * (ROLLING if (gait, name) == ("walk", "pitch") else 1)
    if gait == "walk":  # a runner's balance depends on the foothold
        basis.append(np.zeros((len(CURVES), len(CYCLE))))
        basis[-1][-1] = SIZES["foothold"]
    return np.array(basis)


def _from_the_peak(angles: Reals, ahead: Reals) -> Reals:
    """Degrees about their means, from where the ankle is furthest ahead."""
    along = np.arange(SAMPLES)
    cut = np.array([np.interp(along + peak(ahead), along, angle, period=SAMPLES) for angle in angles])
    return np.degrees(cut - cut.mean(1, keepdims=True))


def _peoples_angles(people: People) -> Reals:
    angles = ([_from_the_peak(*_angles(stride.curves)) for stride in person] for person in people.strides)
    return np.mean([np.mean(own, axis=0) for own in angles], axis=0)


def _angles(curves: dict[str, Reals]) -> tuple[Reals, Reals]:
    return np.array([*leg_angles(curves), MILLIMETRE * curves["rise"]]), curves["ankle_x"]


def _errors(body: Body, gait: str, speed: float, wanted: Reals) -> Reals:
    """The knee's mean bend, and then how far a steady stride is from people's, and from being smooth."""
    seconds = SECONDS[gait] * body.tempo
    command = Command(gait, 2 * seconds, speed * body.tempo)  # it only says how the body is moving from the start
    motion = animate(body, Job((command,), seconds=seconds, fps=FPS, gait={"variation": 0}, moving=True))
    stride = SteadyStride(motion)
    hip, knee, ankle = (motion.positions[:, body.index(segment, "L")] / body.size for segment in LEG)

    hips = (hip[:, 2] + motion.positions[:, body.index("thigh", "R"), 2] / body.size) / 2
    thigh = stride.swing(knee - hip)
    shin = stride.swing(ankle - knee)
    foot = stride.swing(motion.positions[:, body.index("toe", "L")] / body.size - ankle) if body.has_toes else shin
    angles = np.array([thigh, thigh - shin, foot - shin, MILLIMETRE * stride.cut(hips)])
    apart = _from_the_peak(angles, stride.cut(ankle[:, 0] - motion.pelvis[:, 0] / body.size)) - wanted
    apart *= np.multiply(WEIGHTS[gait], (1, 1, body.has_toes, 1))[:, None]

    jolts = [stride.jolt(points) for points in (hip, knee, ankle)]
    bending = np.abs(np.degrees(angles[1] - np.roll(angles[1], 1))) * stride.rate
    landing = np.full(SAMPLES, stride.landing(ankle))
    rough = np.maximum(np.array([*jolts, bending, landing]) / np.array(SMOOTH[gait])[:, None] - 1, 0)
    return np.concatenate([[np.degrees(angles[1].mean())], apart.ravel(), ROUGHNESS * rough.ravel()])
