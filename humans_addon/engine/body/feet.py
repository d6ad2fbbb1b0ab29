"""Lays a foot flat, points it ahead and measures its sole."""

from dataclasses import dataclass

import numpy as np

from ..maths import quaternion
from ..maths.arrays import FORWARD, LEFT, UP, Reals, box_middle, length, vectors
from .body import Sole, outward_of
from .rest import Rest

_HEEL_STRIKE = np.radians(18)
_TOE_OFF = np.radians(25)
_RIGID_OFF = np.radians(35)  # a foot without toes leaves at a steeper pitch
_RUNNING_OFF = np.radians(50)
_RAISED_HEEL = np.radians(8)
_STEADY = 0.015  # leg lengths: a rounded sole that touches this near its middle is flat as modelled

_UPRIGHT_SHIN = 0.8  # the cosine of its lean, beyond which its foot is raised
_FEWEST = 4  # points that make a foot, or toes
_THINNEST = 0.01  # legs
# In lengths of the footprint.
_TELLING_BALL = 0.15  # from the ankle, to show the foot's direction
_TELLING_AXIS = 0.3  # likewise from the heel to the forefoot
_HEEL_END = 0.3
_FOREFOOT = 0.6
# The search for a sole's slope, on ever finer grids.
_SLOPES = np.stack(np.meshgrid(*[np.linspace(-1, 1, 9)] * 2), axis=-1).reshape(-1, 2)
_SLOPE_REACHES = 0.4 * 0.6 ** np.arange(22)
_MOST_POINTS = 4000
# An adult's foot in leg lengths, for whatever a rig without skin does not show.
_ANKLE = 0.09
_HEEL = 0.065
_BALL = 0.15
_TOES = 0.075
_HALF_WIDTH = 0.05
_LEAST_BALL = 0.02  # a toe bone that starts nearer shows no direction
_ANKLE_HEIGHTS = 0.01, 0.2  # that are believed
_FOOT_BONES = 3  # times the ball's distance, within which a bone is the foot's
_TIP_BONE = 1.2  # and beyond which one marks its tip


@dataclass(frozen=True, eq=False)
class MeasuredFoot:
    """Lengths are in scene units."""

    turn: Reals  # from the rest pose to flat and pointing ahead
    toes: Reals  # likewise
    ankle: float  # height above the sole
    sole: Sole
    skin: Reals  # [points, 3] as it rests; empty where the foot has none


def measure_foot(rest: Rest, side: str, shin: Reals, heels: tuple[float, ...] = ()) -> MeasuredFoot:
    """`shin` is the rotation that straightens the shin, and `heels` the pitch of foot and toes in standing."""
    ankle = rest.at("foot", side)
    ball = rest.at("toe", side) - ankle if rest.chain("toe", side) else None
    skin = _skin(rest, side, shin)
    if not len(skin):
        foot = _from_bones(rest, side, ball, shin)
        return _in_heels(rest, side, foot.turn, _outline(foot), heels) if heels else foot
    points = skin - ankle
    if heels:
        ahead = _ahead(quaternion.IDENTITY, _long_axis(points, quaternion.IDENTITY, ball))
        return _in_heels(rest, side, ahead, points, heels)
    # A raised foot goes with its shin.
    turn = quaternion.IDENTITY if quaternion.rotate(shin, UP)[2] > _UPRIGHT_SHIN else shin
    turn = toes = _laid_flat(points, turn, ball, rest.leg)
    if ball is not None and (uncurl := _uncurling(rest, side, turn)) is not None:
        count = len(rest.skin(rest.chain("toe", side)))
        points[:count] = ball + quaternion.rotate(uncurl, points[:count] - ball)
        turn = _laid_flat(points, turn, ball, rest.leg)
        toes = quaternion.multiply(turn, uncurl)
    return _standing(turn, toes, quaternion.rotate(turn, points), side, ball is None, skin)


def _standing(turn: Reals, toes: Reals, points: Reals, side: str, rigid: bool, skin: Reals) -> MeasuredFoot:
    """`points` are the foot's as it stands, from its ankle."""
    x, y, z = points.T
    above = z - z.min()
    outward = outward_of(side) * y
    heel = np.max(-x - above / np.tan(_HEEL_STRIKE))
    tip = np.max(x - above / np.tan(_RIGID_OFF if rigid else _TOE_OFF))
    dip = np.max((x - tip) * np.sin(_RUNNING_OFF) - above * np.cos(_RUNNING_OFF))
    sole = Sole(*map(float, (heel, tip, -outward.min(), outward.max(), dip)))
    return MeasuredFoot(turn, toes, float(-z.min()), sole, skin)


def _in_heels(rest: Rest, side: str, ahead: Reals, points: Reals, heels: tuple[float, ...]) -> MeasuredFoot:
    """It stands as the user has pitched it, on a heel that reaches the floor whether or not one is modelled."""
    turn, toes = (quaternion.multiply(quaternion.about(LEFT, pitch), ahead) for pitch in heels)
    ankle = rest.at("foot", side)
    standing = quaternion.rotate(turn, points)
    if jointed := bool(rest.chain("toe", side)):
        ball = rest.at("toe", side) - ankle
        beyond = quaternion.rotate(ahead, points - ball)[:, 0] > 0
        standing[beyond] = quaternion.rotate(turn, ball) + quaternion.rotate(toes, points[beyond] - ball)
    posed = ankle + quaternion.rotate(quaternion.inverse(ahead), standing)
    return _standing(turn, toes, standing, side, not jointed, posed)


def _outline(foot: MeasuredFoot) -> Reals:
    """The corners of its sole as it rests, from its ankle."""
    sole = foot.sole
    corners = [(x, y, -foot.ankle) for x in (-sole.heel, sole.tip) for y in (-sole.inner, sole.outer)]
    return quaternion.rotate(quaternion.inverse(foot.turn), np.array(corners))


def _laid_flat(points: Reals, turn: Reals, ball: Reals | None, leg: float) -> Reals:
    for _ in range(3):  # the footprint and the plane that it lies in each depend on the other
        turn = _ahead(turn, _long_axis(quaternion.rotate(turn, points), turn, ball))
        normal = _sole_normal(quaternion.rotate(turn, points), _STEADY * leg)
        turn = quaternion.multiply(quaternion.between(normal, UP), turn)
    return _ahead(turn, _long_axis(quaternion.rotate(turn, points), turn, ball))


def _uncurling(rest: Rest, side: str, turn: Reals) -> Reals | None:
    """Toes that lie on the floor under a raised heel would curl up as that comes down. This turn keeps them flat."""
    toes = rest.skin(rest.chain("toe", side))
    pitch = np.arcsin(quaternion.rotate(turn, FORWARD)[2])
    if len(toes) < _FEWEST or pitch < _RAISED_HEEL:
        return None
    x, _, z = _sole_normal(quaternion.rotate(turn, toes), _STEADY * rest.leg)
    if np.arctan2(-x, z) < min(pitch / 2, 2 * _RAISED_HEEL):  # they pointed down with the foot
        return None
    return quaternion.about(quaternion.rotate(quaternion.inverse(turn), LEFT), pitch)


def _skin(rest: Rest, side: str, shin: Reals) -> Reals:
    """The toes' vertices, the foot's, and any of the shin's below the ankle. None, unless they make up a foot."""
    ankle = rest.at("foot", side)
    leg = rest.skin(rest.chain("shin", side) + rest.chain("shin_twist", side))
    toes, foot = (rest.skin(rest.chain(segment, side)) for segment in ("toe", "foot"))
    skin = np.concatenate([toes, foot, leg[quaternion.rotate(shin, leg - ankle)[:, 2] < 0]])
    return skin if len(skin) >= _FEWEST and np.ptp(skin, axis=0).min() > _THINNEST * rest.leg else skin[:0]


def _ahead(turn: Reals, axis: Reals) -> Reals:
    return quaternion.multiply(quaternion.about(UP, -np.arctan2(axis[1], axis[0])), turn)


def _long_axis(points: Reals, turn: Reals, ball: Reals | None) -> Reals:
    """From the ankle to the ball; without a toe joint, from the middle of the heel to the middle of the forefoot."""
    size = np.ptp(points[:, :2], axis=0).max()
    if ball is not None and np.hypot(*(axis := quaternion.rotate(turn, ball))[:2]) > _TELLING_BALL * size:
        return axis
    low = points[points[:, 2] <= points[:, 2].min() / 2] if points[:, 2].min() < 0 else points
    along = (low[:, 0] - low[:, 0].min()) / max(np.ptp(low[:, 0]), 1e-12)
    axis = box_middle(low[along >= _FOREFOOT]) - box_middle(low[along <= _HEEL_END]) if along.max() > 0 else FORWARD
    return axis if np.hypot(*axis[:2]) > _TELLING_AXIS * size else FORWARD


def _sole_normal(points: Reals, steady: float) -> Reals:
    """The upward normal of the plane that the foot would stand on: the highest under the middle of its footprint."""
    low = points[points[:, 2] <= box_middle(points)[2]]
    offsets = low[:: 1 + len(low) // _MOST_POINTS] - [*box_middle(points)[:2], 0]
    slope = np.zeros(2)
    for reach in _SLOPE_REACHES:
        slopes = slope + reach * _SLOPES
        heights = (offsets[:, 2] - slopes @ offsets[:, :2].T).min(1)
        slope = slopes[(heights - steady * np.hypot(*slopes.T)).argmax()]
    return vectors(-slope[0], -slope[1], 1.0)


def _from_bones(rest: Rest, side: str, ball: Reals | None, shin: Reals) -> MeasuredFoot:
    """Nothing shows the sole, so the foot keeps its pitch and rolls back as much as its leg is splayed."""
    ankle = rest.at("foot", side)
    leg = rest.leg
    _, y, z = rest.at("thigh", side) - ankle
    turn = quaternion.about(FORWARD, np.arctan2(y, z)) if rest.legs_stand else shin
    reach = _BALL * leg
    if ball is not None and np.hypot(*(axis := quaternion.rotate(turn, ball))[:2]) > _LEAST_BALL * leg:
        turn = _ahead(turn, axis)
        reach = float(np.hypot(*axis[:2]))
    own = np.isin(rest.owners, rest.chain("foot", side) + rest.chain("toe", side))
    bones = quaternion.rotate(turn, rest.skeleton.heads[own] - ankle)
    bones = bones[length(bones) < _FOOT_BONES * reach]
    # A root bone a little below the foot's own stands on the floor.
    depths = [-bones[:, 2].min(), ankle[2] - rest.skeleton.heads[rest.owners < 0, 2].min(initial=np.inf)]
    depth = max((d for d in depths if _ANKLE_HEIGHTS[0] * leg < d < _ANKLE_HEIGHTS[1] * leg), default=_ANKLE * leg)
    tip = bones[:, 0].max() if bones[:, 0].max() > _TIP_BONE * reach else reach + _TOES * leg
    sole = Sole(_HEEL * leg, float(tip), _HALF_WIDTH * leg, _HALF_WIDTH * leg)
    return MeasuredFoot(turn, turn, float(depth), sole, bones[:0])
