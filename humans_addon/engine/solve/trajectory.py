"""Trajectory optimisation of a quick move whose contacts are known, by damped Gauss-Newton on a cubic B-spline.

The spline stays near a sketch, within the body's limits and clear of the obstacle, while its contacts pay for every
change of its momentum. So it flies where nothing touches. Lengths and times are for the standard leg.

A *state* is a pose with each limb's place in its last parts: a hand's from its shoulder, in lengths of the arm, and the
point under each foot's ball. A limb is kept on its hold by fixing its control points there.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..body.body import FEET, HANDS
from ..body.kinematics import by_joint
from ..body.physique import Physique
from ..maths.arrays import Reals
from ..maths.banded import solve_banded
from ..maths.signals import blur, dilate, soft_positive, spans
from ..scene.distance import DistanceField
from .dynamics import Dynamics, Endurance
from .limits import OWNERS, within_the_body
from .posed import ARMS, CARRIED, LEGS, LOOSE, POINT, SLOPE, Posed
from .slopes import Faults, Slopes, by_pose
from .spline import WINDOW, Samples, basis
from .stance import NUDGE, SIZE, STANCE_SIZE, TILT, by_part
from .support import WIRE
from .tangles import arms_in_thighs, legs_tangled

HANDS_AT = slice(NUDGE.start, NUDGE.start + 6)
FEET_AT = slice(NUDGE.start + 6, SIZE)
HEELS = slice(TILT.start + 2, TILT.stop)

ENDS = 3  # control points that a neighbour decides, at either end
SOUND = 2.8  # the worst fault that nobody would see


class _Pass(NamedTuple):
    density: int  # samples for each knot
    strictness: float  # a factor on the limits
    rounds: int  # at most
    stuck: float  # a round that saves a smaller share of the cost is the last
    wire: float = 1.0  # a factor on what can be put up with of a force that nothing gives


# What can just be put up with.
LEAPING = Endurance(
    easy_accelerations=(20, 60, 45, 35, 55),
    top_accelerations=(35, 120, 93, 110, 125),
    over_acceleration=3.0,
    top_knee_speed=16.5,
    over_knee_speed=0.4,
)
STEPPING = LEAPING._replace(top_accelerations=(22, 80, 52, 70, 85), top_knee_speed=12.0)  # with a foot always down
_CLOTHES = 0.015  # metres round the colliders that never bear on anything
_FINGERS, _SHOE = 0.03, 0.01  # and round a free hand and foot
_ANGULAR_ACCELERATION = by_part(np.inf, angles=22.0, swivels=45.0, tilts=160.0, nudges=np.inf)  # radians a second²
_ONSET = (-1, 0, 1), (0.0, 0.15, 1.0)  # knots into a contact, and its strength: a spline cannot turn a sharp corner
_LONGEST_LEG, _TOO_LONG = 0.982, 0.003  # shares of its length: a knee that is any straighter snaps
_FOLDED_ARM, _TOO_FOLDED = 0.48, 0.02  # a free one that is any flatter spins
_LEVEL_FOOT = 0.1  # radians
_STEPPING_LEG = 0.014  # less, off the ground and as it lands or leaves
_UNSEEN = 0.04  # and less still at one sample a knot: between those it could lock, and then never bends again
_TOUCH_SEEN = 0.8  # a factor on such a fault, for the margins that it has to go through first
_HASTE_SEEN = np.repeat(
    [1.0, 0.3, 0.55, 0.3, 0.45, 0.8], 2
)  # likewise, by the points of `Endurance` and the knees' speed
_SMALLEST_ADULT = 0.86  # a size: down to it the limits hold in real seconds, of which a small body takes fewer
_UNSUPPORTED, _WEIGHED = 0.042, 0.25  # body weights, as a mean within that many seconds
_TOO_LOW = 0.004  # metres
_FREE_ANKLE, _ANKLE_SLACK = -0.08, 0.3  # the shin as a foot in the air sees it: forward

_BOLD = by_part(
    hips=0.05, angles=0.1, swivels=0.15, tilts=0.15, nudges=0.05
)  # a step that costs 1, in metres and radians
_MEMORY = 0.25  # the share of a limit's stiffness that is kept for the next round
_SHARES = 1.0, 0.45, 0.15, 0.04  # of a step, that the line search tries
_PASSES = (  # soft limits first, since a sketch is far outside some of them
    _Pass(1, 0.35, 2, 0.5),
    _Pass(1, 1.0, 3, 0.4),
    _Pass(2, 1.5, 1, 0.05, wire=0.7),
)
_REPAIRS = (  # each works only round the faults that are left
    _Pass(2, 1.5, 2, 0.05, wire=0.7),
    _Pass(2, 1.5, 3, 0.05, wire=0.55),
    _Pass(2, 4.0, 5, 0.02, wire=0.4),
)
_AROUND_A_FAULT = 10  # knots
_SOLVES = 2  # for one step, at most
_THROUGH = 0.02  # metres or radians past a bound, up to which a step is only cut short
_FIXED = 1e14  # the weight of a part that must stay


@dataclass(frozen=True, eq=False)
class Trajectory:
    """The control points of a spline."""

    physique: Physique
    spacing: float  # seconds
    states: Reals  # [controls, SIZE]
    aims: Reals  # [controls, limbs, ...]

    @property
    def seconds(self) -> float:
        return (len(self.states) - 3) * self.spacing

    def at(self, times: Reals) -> Posed:
        weights = basis(times / self.spacing, len(self.states))
        return posed_at(self.physique, weights @ self.states, np.tensordot(weights, self.aims, 1))


class Bearing(NamedTuple):
    """A contact, as the forces that it can give."""

    start: float
    end: float
    points: Reals  # [points, 3]
    forces: Reals  # [edges, 3] of the cone at each of them, in body weights


@dataclass(frozen=True, eq=False)
class Task:
    sketch: Trajectory
    slack: Reals  # [controls, SIZE] how far each may stray from the sketch at a cost of 1; 0 where it is fixed
    bearings: tuple[Bearing, ...]
    field: DistanceField
    endurance: Endurance
    least: Reals  # [controls, SIZE] that each should stay above

    def part(self, controls: slice) -> "Task":
        """What lies outside of these stays as it is."""
        sketch = replace(self.sketch, states=self.sketch.states[controls], aims=self.sketch.aims[controls])
        slack = self.slack[controls].copy()
        slack[:ENDS] = slack[-ENDS:] = 0
        start = controls.start * sketch.spacing
        bearings = tuple(each._replace(start=each.start - start, end=each.end - start) for each in self.bearings)
        return replace(self, sketch=sketch, slack=slack, bearings=bearings, least=self.least[controls])


def posed_at(physique: Physique, states: Reals, shared_aims: Reals) -> Posed:
    """A heel rises over its toes. Only in the air can it go below them, and then the sole turns."""
    lead = states.shape[:-1]
    aims = by_joint(lead, *shared_aims.shape[-2:])
    aims[:] = shared_aims
    aims[..., ARMS, CARRIED] = states[..., HANDS_AT].reshape(*lead, 2, 3)
    aims[..., LEGS, POINT] = states[..., FEET_AT].reshape(*lead, 2, 3)
    in_the_air = aims[..., LEGS, LOOSE] * -soft_positive(-states[..., HEELS], _LEVEL_FOOT)
    aims[..., LEGS, SLOPE] += in_the_air
    pose = states[..., :STANCE_SIZE].copy()
    pose[..., HEELS] -= in_the_air
    return Posed(physique, pose, aims)


def optimised(task: Task, tick: Callable[[], None]) -> tuple[Trajectory, float]:
    """With its worst fault. `tick` is called often; it may raise, to cancel."""
    states = task.sketch.states
    for stage in _PASSES:
        states, _, faults, _ = _descended(task, states, stage, tick)
    states = states.copy()
    for stage in _REPAIRS:
        for first, stop in spans(dilate(faults > SOUND, _AROUND_A_FAULT)):
            own = slice(first, stop)
            found = _descended(task.part(own), states[own], stage, tick)
            states[own] = found.states
            faults[first + ENDS : stop - ENDS] = found.faults[ENDS:-ENDS]
    return replace(task.sketch, states=states), float(faults.max())


class _Iterate(NamedTuple):
    states: Reals
    cost: float
    faults: Reals  # the worst near each control point
    terms: tuple[Faults, Faults, Dynamics] | None  # with their slopes, if those are known


def _descended(task: Task, states: Reals, stage: _Pass, tick: Callable[[], None]) -> _Iterate:
    problem = _Problem(task, stage)
    now = problem.at(states, varied=True)
    is_fine = stage.density > 1
    for left in reversed(range(stage.rounds)):
        tick()
        step, promise = problem.step(now)
        before = now.cost
        # Where another round is likely, the slopes for it come with the cost.
        now = _searched(problem, now, step, varied=not is_fine and left > 0 and promise > stage.stuck * before)
        if (is_fine and now.faults.max() < SOUND) or before - now.cost <= stage.stuck * now.cost:
            break
    return now


def _searched(problem: "_Problem", now: _Iterate, step: Reals, varied: bool) -> _Iterate:
    """A backtracking line search."""
    for share in _SHARES:
        if (found := problem.at(now.states - share * step, varied and share == 1)).cost < now.cost:
            return found
    return now


class _Problem:
    """The cost at evenly spaced samples. It is a sum over knots, however many samples each has."""

    def __init__(self, task: Task, stage: _Pass) -> None:
        density, strictness = stage.density, stage.strictness
        sketch = task.sketch
        self._task = task
        self._density = density
        self._strictness = strictness
        self._step = sketch.spacing / density
        self._wire = WIRE * stage.wire
        size = float(np.clip(sketch.physique.original.size, _SMALLEST_ADULT, 1))
        self._endurance = task.endurance._replace(
            top_accelerations=tuple(size * top for top in task.endurance.top_accelerations),
            top_knee_speed=size**0.5 * task.endurance.top_knee_speed,
            over_acceleration=task.endurance.over_acceleration / strictness,
            over_knee_speed=task.endurance.over_knee_speed / strictness,
        )
        self._samples = Samples(len(sketch.states), density)
        self._basis = self._samples.basis
        times = self._step * np.arange(len(self._basis))
        self._aims = np.tensordot(self._basis, sketch.aims, 1)
        colliders = sketch.physique.colliders
        loose = self._aims[:, colliders.limbs, LOOSE].clip(0)
        ends = np.where(np.isin(colliders.limbs, HANDS), _FINGERS * np.sqrt(loose), _SHOE * loose**4)
        is_a_shin = np.isin(colliders.joints, sketch.physique.body.limb_joints[FEET, 1])
        self._margins = np.where((colliders.gives == 0) | is_a_shin, _CLOTHES, ends)
        stepping = blur(dilate(1.0 * (self._aims[:, LEGS, LOOSE].T > 0), density), density + 1).T
        self._longest = _LONGEST_LEG - (_STEPPING_LEG + _UNSEEN * (density == 1)) * stepping
        self._cones = _cones(task.bearings, times[1:-1], sketch.spacing)
        self._follow = np.where(task.slack > 0, task.slack, np.inf) ** -2.0
        bends = np.diff(np.eye(len(sketch.states)), 2, axis=0) / sketch.spacing**2
        self._bending = bends.T @ bends
        self._stiffness = np.zeros((len(times), SIZE, SIZE))

    def at(self, states: Reals, varied: bool) -> _Iterate:
        limits, others, dynamics, worst = self._terms(states, varied)
        away = states - self._task.sketch.states
        prior = (self._follow * away**2).sum() + (states * (self._bending @ states) / _ANGULAR_ACCELERATION**2).sum()
        prior += (np.minimum(states - self._task.least, 0) ** 2).sum() / _TOO_LOW**2
        parts = limits.values, others.values, dynamics.residuals
        cost = sum((part**2).sum() for part in parts) / self._density + prior
        return _Iterate(states, float(cost), worst, (limits, others, dynamics) if varied else None)

    def step(self, now: _Iterate) -> tuple[Reals, float]:
        """The damped Gauss-Newton step, to be taken from the states, and what it promises to save."""
        states = now.states
        band, slope = self._linearised(*(now.terms or self._terms(states, varied=True)[:3]))
        slope += self._follow * (states - self._task.sketch.states)
        slope += self._bending @ states / _ANGULAR_ACCELERATION**2
        bending = [np.pad(np.diagonal(self._bending, shift), (0, shift)) for shift in range(WINDOW)]
        diagonal = np.einsum("cdpp->cdp", band)
        diagonal += np.transpose(bending)[..., None] / _ANGULAR_ACCELERATION**2
        diagonal[:, 0] += self._follow + np.where(self._task.slack > 0, _BOLD**-2, _FIXED)
        unbounded = diagonal[:, 0].copy()

        # An active set: the step is solved again with the bounds that it would run through.
        above = np.minimum(states - self._task.least, 1.0)
        bound = above < 0
        for _ in range(_SOLVES):
            diagonal[:, 0] = unbounded + bound / _TOO_LOW**2
            pull = slope + bound * above / _TOO_LOW**2
            step = solve_banded(band, pull) * (self._task.slack > 0)
            if not (through := ~bound & (step > above + _THROUGH)).any():
                break
            bound |= through
        return np.where(bound, step, np.minimum(step, above)), float((step * pull).sum())

    def _linearised(self, limits: Faults, others: Faults, dynamics: Dynamics) -> tuple[Reals, Reals]:
        """The samples' part of the matrix, as a band, and of half the gradient."""
        faults, slopes = by_pose(len(self._basis), [limits, others])
        # A limit that a pose has just left is remembered, or the next step would run into it again.
        self._stiffness = _MEMORY * self._stiffness + slopes.swapaxes(1, 2) @ slopes
        gradient = (faults[:, None] @ slopes)[:, 0]
        in_time = dynamics.linearised()
        for shift, part in enumerate(in_time.gradient):
            gradient[shift : shift + len(part)] += part
        band = self._samples.band(self._stiffness, in_time.bending, in_time.slopes)
        band /= self._density
        return band, self._basis.T @ gradient / self._density

    def _terms(self, states: Reals, varied: bool) -> tuple[Faults, Faults, Dynamics, Reals]:
        """The faults that the limits measure, those that only look awkward, the terms in time, and `_worst`."""
        physique = self._task.sketch.physique
        slopes = Slopes(physique, self._basis @ states, self._aims, posed_at, varied)
        posed = slopes.posed
        own = within_the_body(posed)
        locked = np.maximum(posed.extension[..., LEGS] - self._longest, 0) / _TOO_LONG
        folded = np.maximum(_FOLDED_ARM - posed.extension[..., ARMS], 0) * posed.aims[..., ARMS, LOOSE] / _TOO_FOLDED
        ankles = (posed.lower_seen[..., LEGS, 0] - _FREE_ANKLE) * posed.aims[..., LEGS, LOOSE] / _ANKLE_SLACK
        reaches = np.concatenate([folded, locked], axis=-1)
        tearing = _together((slopes.found(own[..., :4], OWNERS[:4]), slopes.found(reaches, OWNERS[:4])))
        touching = _together(
            (slopes.sinking(self._task.field, self._margins), legs_tangled(slopes), arms_in_thighs(slopes))
        )
        others = slopes.found(own[..., 4:], OWNERS[4:]), slopes.found(ankles, np.array(FEET)), slopes.overlaps()
        dynamics = Dynamics(slopes, self._step, self._endurance, *self._cones, self._wire)
        limits = _together((tearing, touching)).times(self._strictness)
        return limits, _together(others), dynamics, self._worst(dynamics, tearing, touching.times(_TOUCH_SEEN))

    def _worst(self, dynamics: Dynamics, *limits: Faults) -> Reals:
        """The fault near each control point. The limits leave out the ends, which the neighbours decide."""
        worst = np.zeros(len(self._basis))
        worst[1:-1] = (dynamics.haste * _HASTE_SEEN).max(1) / self._strictness
        worst[1:-1] = np.maximum(worst[1:-1], blur(dynamics.unsupported, round(_WEIGHED / self._step)) / _UNSUPPORTED)
        for faults in limits:
            is_free = (faults.poses >= self._density + 2) & (faults.poses < len(worst) - self._density - 2)
            np.maximum.at(worst, faults.poses[is_free], np.abs(faults.values[is_free]))
        return np.pad(np.maximum.reduceat(worst, np.arange(0, len(worst), self._density)), 1)


def _together(faults: tuple[Faults, ...]) -> Faults:
    return Faults(*map(np.concatenate, zip(*faults, strict=True)))


def _cones(bearings: tuple[Bearing, ...], times: Reals, spacing: float) -> tuple[Reals, Reals]:
    """As `Dynamics` takes them."""
    places = np.concatenate([each.points.repeat(len(each.forces), 0) for each in bearings])
    forces = np.concatenate([np.tile(each.forces, (len(each.points), 1)) for each in bearings])
    spans = np.repeat([each[:2] for each in bearings], [len(each.points) * len(each.forces) for each in bearings], 0)
    strengths = np.interp(np.minimum(times[:, None] - spans[:, 0], spans[:, 1] - times[:, None]) / spacing, *_ONSET)
    kept = np.argsort(strengths == 0, axis=1, kind="stable")[:, : (strengths > 0).sum(1).max()]
    return places[kept], forces[kept] * np.take_along_axis(strengths, kept, 1)[..., None]
