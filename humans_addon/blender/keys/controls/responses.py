"""Nudges each bone that could be a control, and records what that does to the others."""

from dataclasses import dataclass

import numpy as np

from ....engine.maths import quaternion
from ....engine.maths.arrays import Reals, length, unit
from ..moves import Pose, RestPose
from .graph import reach_of
from .probe import Probe, ProbedPose

# Gains.
FULL = 0.9
SOME = 0.6
LITTLE = 0.3

_TURN = 0.1  # radians
_SHIFT = 0.02 * unit(np.array([1.0, 1.0, 1.0]))  # leg lengths, along the bone's own axes
_AT_ONCE = 16  # groups of controls in one action
_WHOLE = (0.9, 1.1)  # a gain within these passes a nudge on as it is
_NOISE = 1e-3  # in a gain


@dataclass(frozen=True, eq=False)
class Responses:
    """A gain is 1 where a bone goes along with the nudged one, and 0 where it stays."""

    rows: dict[str, int]  # by nudged bone
    neutral: ProbedPose  # with no nudge
    axes: Reals  # [nudged, bones, 3, 3] each bone's rotation vector, on its neutral pose, per radian about each axis
    turning: Reals  # [nudged, bones] the gain in rotation, on two axes at least
    shifting: Reals  # [nudged, bones] the gain in location

    def turn(self, control: str, bone: str) -> float:
        return float(self.turning[self.rows[control], self.neutral.columns[bone]]) if control in self.rows else 0.0

    def shift(self, control: str, bone: str) -> float:
        return float(self.shifting[self.rows[control], self.neutral.columns[bone]]) if control in self.rows else 0.0

    def jacobian(self, control: str, bone: str) -> Reals:
        return self.axes[self.rows[control], self.neutral.columns[bone]]

    def affects(self, control: str, bone: str) -> bool:
        return bool(max(np.abs(self.jacobian(control, bone)).max(), abs(self.shift(control, bone))) > _NOISE)


def nudge(probe: Probe, rest: RestPose, controls: list[str], bones: list[str]) -> Responses:
    """About each of its three axes, and then along all of them. Controls that reach different bones go together."""
    reach = reach_of(probe.armature, bones)
    groups = _independent(controls, reach)
    neutral = probe.play({}, bones, 1)
    played = []
    for first in range(0, len(groups), _AT_ONCE):
        some = groups[first : first + _AT_ONCE]
        nudged = np.eye(4 * len(some)).reshape(-1, len(some), 4).swapaxes(0, 1)  # [groups, poses, kinds of nudge]
        shifts = nudged[..., 3:] * _SHIFT * rest.body.leg * rest.unit
        poses = map(Pose, quaternion.from_vector(_TURN * nudged[..., :3]), shifts)
        by_name = {name: pose for group, pose in zip(some, poses, strict=True) for name in group}
        played.append(probe.play(by_name, bones, 4 * len(some)))
    turns = np.concatenate([each.turns for each in played]).reshape(len(groups), 4, -1, 4)[:, :3]
    axes = quaternion.to_vector(quaternion.relative(neutral.turns, turns)).transpose(0, 2, 3, 1) / _TURN
    shifts = length(np.concatenate([each.heads[3::4] for each in played]) - neutral.heads)
    group_of = {name: number for number, group in enumerate(groups) for name in group}
    own_group = [group_of[control] for control in controls]
    reached = np.array([[bone in reach[control] for bone in bones] for control in controls])
    axes = axes[own_group] * reached[..., None, None]
    turning = np.zeros(reached.shape)
    own = quaternion.to_matrix(np.array([rest.rest(control) for control in controls]))
    turning[reached] = _gains(axes[reached], own[reached.nonzero()[0]])
    shifting = shifts[own_group] * reached / _step(rest, controls)[:, None]
    return Responses({control: row for row, control in enumerate(controls)}, neutral, axes, turning, shifting)


def _independent(controls: list[str], reach: dict[str, set[str]]) -> list[list[str]]:
    """Greedy graph colouring, widest reach first."""
    groups: list[tuple[list[str], set[str]]] = []
    for control in sorted(controls, key=lambda name: -len(reach[name])):
        free = next((group for group in groups if group[1].isdisjoint(reach[control])), None)
        if free is None:
            groups.append(free := ([], set()))
        free[0].append(control)
        free[1].update(reach[control])
    return [names for names, _ in groups]


def _step(rest: RestPose, controls: list[str]) -> Reals:
    """How far each nudge goes, in metres."""
    return length(_SHIFT) * rest.body.leg * np.array([rest.inherited_size(control) for control in controls])


def _gains(axes: Reals, own: Reals) -> Reals:
    """The middle one of three axes, so that a twist alone is nothing and a swing alone is all. A constraint between
    local spaces may swap the axes, and still passes the whole nudge on."""
    aligned = axes @ own.swapaxes(-1, -2)
    middle = np.linalg.eigvalsh(aligned + aligned.swapaxes(-1, -2))[..., 1] / 2
    strengths = np.linalg.svd(axes, compute_uv=False)
    return np.where((strengths[..., 0] < _WHOLE[1]) & (strengths[..., 1] > _WHOLE[0]), strengths[..., 1], middle)
