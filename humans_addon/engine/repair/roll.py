"""A planted foot: it keeps the turns that it was given, and rolls through them on the ground without slipping."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..analysis.sole import outlines
from ..body.body import SIDES, Body
from ..maths import quaternion
from ..maths.arrays import FORWARD, LEFT, UP, Indices, Mask, Reals, box_middle, running_total
from ..maths.signals import blur, dilate, low_pass, ramp, smoothstep, spans
from ..motion import Motion
from ..motion.editing import bridged

_SNAP = np.radians(4)  # a sole that tilts by less is drawn flat, or it would rock from edge to edge
_FLAT = np.radians(4.5)  # of tilt, up to which a foot cannot turn
_EASING = 0.07  # seconds of radius: a tremor in the pitch would shake a straight knee
_UNWINDING = 0.3  # seconds in which it then takes up its own yaw again
_PIVOT = np.radians(12)  # a flat foot that turns further at one go is meant to
_ROLLING = np.radians(40)  # unless it rolls this far meanwhile, as in a stride
_PIVOTING = np.radians(15)  # a second
_PIVOT_PITCH = np.radians(7)  # by which its heel then rises
_PIVOT_EASING = 0.1  # seconds of radius
_MOST_BIAS = np.radians([12, 7, 15])  # of the roll, pitch and toe bend that a capture's flat foot may show
_NARROWING = 0.6  # a sole bears within its widest outline
_FLESH = 0.009  # metres on the standard leg, under the bones of a foot without skin
_LONGER = 0.012  # metres on the standard leg, that an upturned toe cap may add to it
_STEEPEST_TOES = np.radians([75, 45]).tolist()  # without a skin, and with one whose toe cap would dig in
_BEARING = 0.001  # metres on the standard leg: a point this much higher than the lowest bears a third as much
_FEWEST_DOWN = 3  # frames that show how a foot stands
_LEVEL_PERCENTILE = 35  # of its heights in a stance
_LEAST_BORNE = 0.01  # the share of the weight from which a point can be pivoted on
_HEIGHT_COST = 0.1  # against its rise or fall in a step, in the choice of the part that bears


class FootPath(NamedTuple):
    ankle: Reals  # [frames, 3]
    rotation: Reals  # [frames, 4] absolute
    toes: Reals  # [frames, 4] relative to the foot

    @classmethod
    def of(cls, motion: Motion, side: int) -> "FootPath":
        body = motion.body
        foot = body.index("foot", SIDES[side])
        toes = body.chain("toe", SIDES[side])
        bend = motion.local[:, toes[0]] if toes else np.tile(quaternion.IDENTITY, (len(motion.times), 1))
        return cls(motion.positions[:, foot], motion.rotations[:, foot], bend)

    @classmethod
    def both(cls, motion: Motion) -> list["FootPath"]:
        return [cls.of(motion, side) for side in (0, 1)]

    def copy(self) -> "FootPath":
        return FootPath(*(signal.copy() for signal in self))

    def at(self, frames: slice | Indices) -> "FootPath":
        return FootPath(self.ankle[frames], self.rotation[frames], self.toes[frames])


def angles_of(rotation: Reals) -> tuple[Reals, Reals, Reals]:
    """Yaw, roll and pitch, from the outermost in. In this order a foot may point straight down."""
    matrix = quaternion.to_matrix(rotation)
    yaw = np.unwrap(np.arctan2(-matrix[:, 0, 1], matrix[:, 1, 1]))
    return yaw, np.arcsin(np.clip(matrix[:, 2, 1], -1, 1)), np.arctan2(-matrix[:, 2, 0], matrix[:, 2, 2])


def _rotation(yaw: Reals | float, roll: Reals | float, pitch: Reals | float) -> Reals:
    tilt = quaternion.multiply(quaternion.about(FORWARD, roll), quaternion.about(LEFT, pitch))
    return quaternion.multiply(quaternion.about(UP, yaw), tilt)


@dataclass(frozen=True, eq=False)
class RollingFoot:
    body: Body
    side: int
    # Without a skin nothing shows the sole, so it is taken to be flat in the pose in which the foot mostly stands.
    bias: Reals = field(default_factory=lambda: quaternion.IDENTITY)  # [4]
    toe_bias: float = 0.0

    @classmethod
    def of(cls, motion: Motion, side: int, down: Mask) -> "RollingFoot":
        if len(motion.body.skin) or down.sum() < _FEWEST_DOWN:
            return cls(motion.body, side)
        path = FootPath.of(motion, side)
        _, roll, pitch = angles_of(path.rotation)
        rolling = np.abs(np.gradient(pitch))
        calm = down & (rolling <= np.median(rolling[down]))
        usual = np.median([roll[calm], pitch[calm], quaternion.twist(path.toes[calm], LEFT)], axis=1)
        usual_roll, usual_pitch, usual_bend = np.clip(usual, -_MOST_BIAS, _MOST_BIAS).tolist()
        return cls(motion.body, side, _rotation(0.0, usual_roll, usual_pitch), usual_bend)

    @classmethod
    def both(cls, body: Body) -> list["RollingFoot"]:
        """Without any bias."""
        return [cls(body, side) for side in (0, 1)]

    def levelled(self, path: FootPath) -> FootPath:
        """Without the bias."""
        toes = quaternion.multiply(quaternion.about(LEFT, -self.toe_bias), path.toes)
        return FootPath(path.ankle, quaternion.multiply(path.rotation, quaternion.inverse(self.bias)), toes)

    def points(self, path: FootPath) -> list[Reals]:
        """`[frames, points, 3]` of the outline, for the foot and for any toes. On a flat floor they touch it at 0."""
        return [points - lift * UP for points, lift in zip(self._points(path), self._lifts, strict=True)]

    def height(self, path: FootPath) -> Reals:
        return np.min([points[..., 2].min(1) for points in self.points(path)], axis=0)

    def pivot(self, path: FootPath) -> Reals:
        """[frames, 3] about which it would pitch further: the heel, or the ball."""
        sole = self.body.soles[self.side]
        ball = self.body.balls[self.side]
        heel = np.array([-sole.heel, 0.0, -self.body.ankles[self.side, 2]])
        is_on_heel = angles_of(self.levelled(path).rotation)[2] < 0
        return path.ankle + quaternion.rotate(path.rotation, np.where(is_on_heel[:, None], heel, ball))

    def level(self, path: FootPath) -> float:
        """The height at which it stands in a stance. Stiff toes go through the floor, so they have no say."""
        return float(np.percentile(self.points(path)[0][..., 2].min(1), _LEVEL_PERCENTILE))

    def planted(self, path: FootPath, more: Reals, level: float, ground: float, fps: float) -> FootPath:
        """One stance at that `level`, with `more` pitch, on the `ground` and about where it was."""
        rolled = self._turns(path, more, level, fps)
        ankle = rolled.ankle * [1, 1, 0] + (rolled.ankle[:, 2] - self.height(rolled))[:, None] * UP
        slips = self._slips(rolled._replace(ankle=ankle))
        shift = -running_total(slips)
        centring = (box_middle(shift) + shift.mean(0)) / 2
        return rolled._replace(ankle=ankle + shift - centring + ground * UP)

    @cached_property
    def _outlines(self) -> list[Reals]:
        width, depth = (_NARROWING, 0.0) if len(self.body.skin) else (_NARROWING / 2, _FLESH * self.body.size)
        parts = [part * [1, width, 1] - depth * UP for part in outlines(self.body, SIDES[self.side]).values()]
        parts[-1][-2:, 0] += min(self.body.soles[self.side].dip / 2, _LONGER * self.body.size)
        return parts

    @cached_property
    def _lifts(self) -> list[Reals]:
        flat = FootPath(self.body.ankles[[self.side]], self.bias[None], quaternion.about(LEFT, self.toe_bias)[None])
        return [points[0, :, 2:] for points in self._points(flat)]

    def _points(self, path: FootPath) -> list[Reals]:
        parts = [(path.ankle, path.rotation)]
        if len(self._outlines) > 1:
            toe = self.body.offsets[self.body.index("toe", SIDES[self.side])]
            ball = path.ankle + quaternion.rotate(path.rotation, toe)
            parts.append((ball, quaternion.multiply(path.rotation, path.toes)))
        return [
            joint[:, None] + quaternion.rotate(rotation[:, None], outline)
            for (joint, rotation), outline in zip(parts, self._outlines, strict=True)
        ]

    def _turns(self, path: FootPath, more: Reals, level: float, fps: float) -> FootPath:
        """With a sole that is nearly flat laid flat and kept from twisting, and toes that give way to the ground."""
        levelled = self.levelled(path)
        yaw, roll, pitch = angles_of(levelled.rotation)
        toes = pitch + quaternion.twist(levelled.toes, LEFT)
        roll = _snapped(roll)
        pitch = np.where(pitch * (pitch + more) > 0, pitch + more, 0.0)
        pitch = _on_a_pivot(yaw, roll, _snapped(_eased(pitch, fps)), fps)
        yaw = _gripped(yaw, np.hypot(roll, pitch) < _FLAT, fps)
        rotation = quaternion.multiply(_rotation(yaw, roll, pitch), self.bias)
        if len(self._outlines) == 1:
            return path._replace(rotation=rotation)
        room = self.points(path)[1][:, :2, 2].min(1) - level
        steepest = np.arcsin(ramp(room / np.ptp(self._outlines[1][:, 0]) - np.sin(_SNAP)))
        steepest = np.minimum(steepest, _STEEPEST_TOES[len(self.body.skin) > 0])
        bend = _snapped(np.minimum(_eased(np.minimum(toes, steepest), fps), pitch)) - pitch
        change = quaternion.about(LEFT, bend - quaternion.twist(levelled.toes, LEFT))
        return FootPath(path.ankle, rotation, quaternion.multiply(change, path.toes))

    def _slips(self, path: FootPath) -> Reals:
        """[steps, 3] the move of the point that bears the foot: the one among the lowest that does not rise or fall."""
        moves = []
        costs = []
        for points in self.points(path):
            heights = points[..., 2] / self.body.size
            lowest = np.minimum(heights[1:], heights[:-1])
            weights = np.exp((lowest.min(1, keepdims=True) - lowest) / _BEARING)
            weights /= weights.sum(1, keepdims=True)
            steps = np.diff(points, axis=0)
            mean = np.einsum("sp,spc->sc", weights, steps)
            spread = steps - mean[:, None]
            covariance = np.einsum("sp,spc,sp->sc", weights, spread, spread[..., 2])
            # Beyond the lowest points there is no sole to pivot on.
            most = 1 / np.maximum(np.abs(spread[..., 2] * (weights > _LEAST_BORNE)).max(1), 1e-12)
            move = mean - covariance * np.clip(mean[:, 2] / (covariance[:, 2] + 1e-14), -most, most)[:, None]
            moves.append(move)
            costs.append(np.abs(move[:, 2]) / self.body.size + _HEIGHT_COST * lowest.min(1))
        return np.array(moves)[np.argmin(costs, axis=0), np.arange(len(costs[0]))]


def _eased(angle: Reals, fps: float) -> Reals:
    radius = min(round(_EASING * fps), len(angle) // 2)
    if radius < 3:
        return angle
    return low_pass(np.pad(angle, radius, "reflect", reflect_type="odd"), radius)[radius:-radius]


def _snapped(angle: Reals) -> Reals:
    return angle * smoothstep(ramp(np.abs(angle) / _SNAP))


def _on_a_pivot(yaw: Reals, roll: Reals, pitch: Reals, fps: float) -> Reals:
    """The pitch with which a flat foot that is turned on purpose does so on its ball, or on its heel."""
    radius = round(_PIVOT_EASING * fps) + 1
    rate = blur(np.gradient(yaw), radius)
    flat_turn = rate * (np.hypot(roll, pitch) < _PIVOT_PITCH)
    for first, stop in spans(np.abs(rate) * fps > _PIVOTING):
        if abs(flat_turn[first:stop].sum()) > _PIVOT and np.ptp(pitch[first:stop]) < _ROLLING:
            pivoting = np.zeros(len(yaw))
            pivoting[first:stop] = 1
            way = -1 if pitch[first:stop].mean() < -_SNAP else 1
            rise = np.maximum(_PIVOT_PITCH - way * pitch, 0)
            pitch = pitch + way * rise * blur(dilate(pivoting, radius), radius)
    return pitch


def _gripped(yaw: Reals, flat: Mask, fps: float) -> Reals:
    """The yaw, held for as long as the foot lies flat."""
    held = yaw.copy()
    for first, stop in spans(flat):
        held[first:stop] = yaw[first:stop].mean()
    return yaw + bridged((held - yaw)[:, None], flat, _PIVOT_EASING * fps, _UNWINDING * fps)[:, 0]
