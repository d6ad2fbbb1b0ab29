"""Corrects the leg curves until what the engine plays, with its feet planted, is what people do."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from humans_addon.engine.body.standard import standard_body
from humans_addon.engine.maths.arrays import Reals
from humans_addon.engine.style.blend_space import peoples_blend_spaces
from scripts.fitting.descent import line_search, linearised
from scripts.fitting.gaits import cycle_splines, keys
from scripts.fitting.people import People
from scripts.fitting.tuning import played_stride

# A short, flat foot; a boot; a long foot.
BODIES = [standard_body(ankle=a, foot=f) for a, f in ((0.095, 0.2), (0.135, 0.24), (0.11, 0.28))]
CORRECTED = ("knee", "pitch")
KNOTS = 14
STEP_SIZES = [0.05, 0.02, 0.1, 0.1, 0.03]  # of a usual correction to a step's shape
SIZES = np.array([0.1] * KNOTS * len(CORRECTED) + STEP_SIZES)  # and before those, radians at each knot
WEIGHTS = {"walk": (1.0, 0.5, 0.66), "run": (0.3, 0.5, 0.05)}  # of a degree of thigh, knee and ankle
CAUTION = {"walk": 2.0, "run": 2.5}  # the weight of a usual correction
STEP_CAUTION = {"walk": 0.0, "run": 40.0}  # and more for the step's, since a runner's balance depends on it
ROLLING = keys((0.03, 1), (0.11, 0), (0.27, 0), (0.38, 1))  # in between, a walker's foot stays flat
RUN_SHARE = 0.6  # of a run's correction is kept: with more, short legs break the knee's limits in a start or a stop
ROUNDS = 5
_NUDGE = 0.05
_BASIS = cycle_splines(KNOTS)


def corrections(gait: str, people: People) -> dict[str, Reals]:
    """What to add to some curves and to the step's shape, by Gauss-Newton at the people's mean speed."""
    spaces = peoples_blend_spaces()
    space = spaces[gait]

    def errors(unknowns: Reals) -> Reals:
        added = _unpacked(unknowns)
        steps = (np.array(space.steps) + added.pop("step")).tolist()
        spaces[gait] = replace(space.plus({name: curve.tolist() for name, curve in added.items()}), steps=steps)
        strides = [played_stride(body, gait, people.speed, people) for body in BODIES]
        angles = [(each.angles - each.angles.mean(1, keepdims=True)).T * WEIGHTS[gait] for each in strides]
        return np.concatenate(
            [
                np.ravel(angles) / len(BODIES) ** 0.5,
                *(each.faults for each in strides),
                CAUTION[gait] * unknowns,
                STEP_CAUTION[gait] * unknowns[-len(STEP_SIZES) :],
            ]
        )

    unknowns = np.zeros(len(SIZES))
    for _ in range(ROUNDS):
        unknowns = _improved(errors, unknowns)
    spaces[gait] = space
    added = _unpacked(unknowns)
    if gait == "walk":
        return added | {"pitch": ROLLING * added["pitch"]}
    return added | {name: RUN_SHARE * added[name] for name in CORRECTED}


def _unpacked(unknowns: Reals) -> dict[str, Reals]:
    *curves, step = np.split(unknowns * SIZES, KNOTS * np.arange(1, len(CORRECTED) + 1))
    return {name: _BASIS @ knots for name, knots in zip(CORRECTED, curves, strict=True)} | {"step": step}


def _improved(errors: Callable[[Reals], Reals], unknowns: Reals) -> Reals:
    now, slopes = linearised(errors, unknowns, _NUDGE)
    step = np.linalg.lstsq(slopes, -now, rcond=None)[0]
    return line_search(lambda tried: (errors(tried) ** 2).sum(), unknowns, step)
