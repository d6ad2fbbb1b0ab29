"""Corrects the controls' poses against the evaluated rig, on all frames at once, by the chord method: Newton's, with
one Jacobian throughout. That holds because each error and each step is taken in its own joint's frame."""

import numpy as np

from ....engine.body.body import LEG, SIDES
from ....engine.maths import quaternion
from ....engine.maths.arrays import Indices, Mask, Reals, length
from ...steps import Steps
from .found import Turner
from .poses import ControlModel, Corrections
from .probe import Probe, ProbedPose

_SAMPLES = 90  # frames, which show whether anything needs correcting
_MOST_PASSES = 12
_CHUNK = 40  # frames between two pauses
_NUDGE = 0.02  # radians, and leg lengths
_WEAKEST = 0.1  # a gain below this cannot be steered
# The errors that are let through: radians, and leg lengths.
_LEG = 2e-5
_BODY = 2e-3
_DETAIL = 0.05
_NOISE = 3e-6  # of a distance from the origin: ten times that of single precision
_TYPICAL = 1 / 8  # the quantile of the errors at which the Jacobian is taken
_SETTLING = 1  # passes in which a large error may first spread
_STALLED = 0.8  # of the last pass's error


def corrected(model: ControlModel, probe: Probe) -> Steps[Corrections | None]:
    """Some frames show what needs correcting, and in how many passes. Most rigs need none."""
    count = len(model.poser.motion.times)
    frames = np.unique(np.linspace(0, count - 1, _SAMPLES).round().astype(int))
    some = model.of_frames(frames)
    system = _System(some, [turner for turner in model.controls.turners if turner.observed])
    probe.keep(system.bones)
    errors = system.errors(probe.play(some.poses(), system.bones, system.count))
    wrong = (length(errors) > system.tolerances).any(0)
    if not wrong.any():
        return None
    yield None
    sizes = length(errors).max(1)
    typical = frames[np.argsort(sizes)[int(_TYPICAL * len(sizes))]]  # near the answer, but not a clip's opening rest
    turners = _to_correct(model, system, wrong)
    system = _System(some, turners)
    probe.keep(system.bones)
    steer = _inverse_jacobian(_System(model.of_frames(np.full(1 + 3 * system.size, typical)), turners), probe)
    _, passes = yield from _iterate(system, steer, probe, _MOST_PASSES)
    corrections, _ = yield from _iterate(_System(model, turners), steer, probe, passes)
    return corrections


def _to_correct(model: ControlModel, system: "_System", wrong: Mask) -> list[Turner]:
    """Those that are `wrong` and all below them in the body. The trunk's controls may each move any of its joints."""
    joints = model.poser.body.joints
    needed = {joint for joint, off in zip(system.joints, wrong, strict=True) if off}
    for joint in reversed(range(1, len(joints))):
        if joint in needed:
            needed.add(joints[joint].parent)
    erring = {turner.joint for turner, off in zip(system.turners, wrong, strict=False) if off}
    if any(not joints[joint].side for joint in erring) or any(joints[joint].segment == "spine" for joint in needed):
        needed |= {index for index, joint in enumerate(joints) if not joint.side}
    return [turner for turner in system.turners if turner.joint in needed]


def _iterate(system: "_System", steer: Reals, probe: Probe, most: int) -> Steps[tuple[Corrections, int]]:
    """The corrections, and the number of passes that improved them."""
    corrections = system.none()
    unsettled = np.arange(system.count)
    last = np.full(system.count, np.inf)
    for passes in range(most):
        probe.load(system.model.poses(corrections), system.count)
        errors = np.zeros((system.count, system.size, 3))
        for frames in np.array_split(unsettled, 1 + len(unsettled) // _CHUNK):
            errors[frames] = system.errors(probe.read(system.bones, frames.tolist()), frames)
            yield None
        steps = (errors.reshape(system.count, -1) @ steer.T).reshape(errors.shape)
        size = (length(steps) / system.tolerances).max(1)
        corrections = system.stepped(corrections, steps * (size < last)[:, None, None])
        unsettled = np.flatnonzero((size > 1) & (size < _STALLED * last))
        last = size if passes >= _SETTLING else last
        if not len(unsettled):
            return corrections, passes
    return corrections, most


def _inverse_jacobian(system: "_System", probe: Probe) -> Reals:
    """By finite differences. The system's frames are all one pose, and one more than it has unknowns."""
    steps = _NUDGE * np.eye(1 + 3 * system.size, 3 * system.size, -1).reshape(-1, system.size, 3)
    poses = system.model.poses(system.stepped(system.none(), steps))
    errors = system.errors(probe.play(poses, system.bones, system.count))
    changes = errors[0] - errors[1:]
    turns = quaternion.from_vector(errors[:, : len(system.turners)])
    turned = quaternion.multiply(turns[0], quaternion.inverse(turns[1:]))
    changes[:, : len(system.turners)] = quaternion.to_vector(turned)
    left, gains, right = np.linalg.svd(changes.reshape(3 * system.size, -1).T / _NUDGE)
    return right.T @ (left.T * np.where(gains > _WEAKEST, 1 / np.maximum(gains, _WEAKEST), 0)[:, None])


class _System:
    """The unknowns and the errors: three of each for every turner, then for every mover."""

    def __init__(self, model: ControlModel, turners: list[Turner]) -> None:
        self.model = model
        self.turners = turners
        self.movers = model.controls.movers
        self.joints = [each.joint for each in turners] + [each.joint for each in self.movers]
        self.size = len(self.joints)
        observed = [name for each in turners for name in (each.observed, each.aim) if name]
        observed += [name for each in self.movers for name in each.observed]
        self.bones = list(dict.fromkeys(observed))
        body = model.poser.body
        motion = model.poser.motion
        self.count = len(motion.times)
        self._leg = body.leg
        self._shown = {mover: model.shown(mover) for mover in self.movers}
        chains = (body.chain(segment, side) for segment in (*LEG, "toe") for side in SIDES)
        legs = {0, *(chain[0] for chain in chains if chain)}
        own = [_LEG if joint in legs else _DETAIL if body.joints[joint].is_detail else _BODY for joint in self.joints]
        noise = _NOISE * (1 + length(motion.pelvis) / body.leg)
        self.tolerances = np.array(own) + noise[:, None]

    def none(self) -> Corrections:
        turns = dict.fromkeys(self.turners, np.tile(quaternion.IDENTITY, (self.count, 1)))
        return Corrections(turns, dict.fromkeys(self.movers, np.zeros((self.count, 3))))

    def errors(self, played: ProbedPose, frames: Indices | slice = slice(None)) -> Reals:
        """[frames, unknowns, 3] what is still to go."""

        def wanted(joint: int) -> Reals:
            return np.broadcast_to(self.model.move(joint).rotation, (self.count, 4))[frames]

        main = [turner for turner in self.turners if not turner.is_remainder]
        actual = {turner.joint: _turn(turner, played, wanted(turner.joint)) for turner in reversed(main)}
        errors = []
        for turner in self.turners:
            own = wanted(turner.joint)
            if turner.is_remainder and turner.swing is not None:
                twist = quaternion.twist(quaternion.relative(played.turn(turner.observed), own), turner.swing)
                errors.append(twist[:, None] * turner.swing)
            else:
                carrier = actual[turner.carrier] if turner.carrier in actual else wanted(turner.carrier)
                turn = quaternion.relative(carrier, _turn(turner, played, own))
                errors.append(quaternion.to_vector(quaternion.relative(turn, self.model.turns[turner][frames])))
        for mover in self.movers:
            miss = self._shown[mover][frames] - np.mean([played.head(name) for name in mover.observed], axis=0)
            errors.append(quaternion.rotate(quaternion.inverse(wanted(0)), miss) / self._leg)
        return np.stack(errors, axis=1)

    def stepped(self, corrections: Corrections, steps: Reals) -> Corrections:
        turns, shifts = np.split(steps.swapaxes(0, 1), [len(self.turners)])
        pelvis = self.model.move(0).rotation
        turned = {
            each: quaternion.multiply(corrections.turns[each], quaternion.from_vector(_visible(each, step)))
            for each, step in zip(self.turners, turns, strict=True)
        }
        shifted = {
            each: corrections.shifts[each] + self._leg * quaternion.rotate(pelvis, step)
            for each, step in zip(self.movers, shifts, strict=True)
        }
        return Corrections(turned, shifted)


def _turn(turner: Turner, played: ProbedPose, wanted: Reals) -> Reals:
    """Where only the swing shows, the twist is taken to be right."""
    turn = played.turn(turner.observed)
    if turner.swing is None:
        return turn
    if turner.aim:
        aimed = played.head(turner.aim) - played.head(turner.observed)
    else:
        aimed = quaternion.rotate(turn, turner.swing)
    return quaternion.multiply(quaternion.between(quaternion.rotate(wanted, turner.swing), aimed), wanted)


def _visible(turner: Turner, step: Reals) -> Reals:
    """The part of a step whose result can be seen."""
    if turner.swing is None:
        return step
    twist = (step @ turner.swing)[:, None] * turner.swing
    return twist if turner.is_remainder else step - twist
