"""From one gait into another with no floor to stand on between: a ladder into a tunnel, onto bars, and off them."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ....body.body import FEET, HANDS, OUTWARD
from ....maths.arrays import Reals
from ....maths.plane import ahead, bearing, flat, flattened, raised
from ....navigation.ways import CLIMB, CRAWL, SWING
from ....solve.stance import BEND, GRIP, PITCH, TILT, Stance, hips_at
from ..site import Site
from . import climb, swing
from .all_fours import AllFours
from .crawl import PASSING_THROUGH, kneel, low_ceiling
from .top_out import top_out

# Metres, radians and seconds, on the standard leg.
_PORCH = 1.5  # of headroom at the top of a climb, that is too little to stand up and get down again
_NO_HIGHER = 0.2  # than the floor that the way leads to
_PALMS = 0.3, 0.5  # past its edge
_PALMS_APART = 0.2
_KNEE_HIGH = 0.55
_FIRST_KNEE = 0.12
_DUCKING_IN = {PITCH: 1.1, BEND: 0.3}
_KNEEING = 0.75  # for a leg to go from its rung onto its knee
_HAND_ON = -0.65, -0.25  # from the second of those: when a hand lets go and lands
_LAST_RUNG = 0.4  # below the one that leads to the bars, the lower foot at most
_STEPPING_OFF, _LEGS_FOLLOW = 0.6, (-0.35, 0.1)
_BEHIND_THE_BAR = -0.08
_FEET_ON = -0.55, 0.0  # as a swing ends on a ladder
_UNDER_THE_BAR = 0.75, 1.05  # is the rung that they land on, in shares of the body's reach
_SAME_LADDER = 0.4
_RUNGS_TRIED, _GRIPS_TRIED = 3, 2
_OFF_THE_RUNG = 0.48  # are the hips then
_BOTH_ON_THE_BAR = 12.0  # the discomfort that a landing costs if no hand gets to the ladder


def low_top(site: Site, stance: Stance) -> bool:
    if not climb.is_at_the_top(site, stance):
        return False
    return CRAWL in site.field.gaits[site.field.downhill(climb.top_of(site, stance), _PORCH)]


def stand_up(site: Site, stance: Stance, wander: bool) -> list[Stance]:
    """The search never undoes a climb, so one ends standing before a tunnel only with the room to get down again."""
    stances = top_out(site, stance, wander)
    is_stuck = (
        stances and low_top(site, stance) and not (low_ceiling(site, stances[-1]) and kneel(site, stances[-1], wander))
    )
    return [] if is_stuck else stances


def crawl_in(site: Site, stance: Stance, wander: bool) -> list[Stance]:
    """The hands walk in over the edge, and each leg goes from its rung onto its knee."""
    floor = site.field.points[climb.top_of(site, stance), 2]
    lead = min(FEET, key=lambda foot: stance.grasps[foot].point[2])
    rear = lead ^ 1
    edge = climb.edge_ahead(site, stance, lead, 0.0, floor - _NO_HIGHER, floor + _NO_HIGHER)
    if edge is None or _is_too_low(site, stance, edge):
        return []
    forward = ahead(stance.yaw)
    keys = [stance]
    for hand, depth in zip((lead - 2, rear - 2), _PALMS, strict=True):
        aside = flat(site.beside(stance, hand, _PALMS_APART) - site.beside(stance, hand, 0.0))
        if (palm := site.palm(hand, flat(edge) + aside + depth * forward, edge[2], stance.yaw)) is None:
            return []
        keys.append(replace(climb.with_grasp(site, keys[-1], hand, palm), passing=True))
    keys[-1] = replace(keys[-1], wish=_DUCKING_IN)
    first = replace(AllFours.at(site, edge, stance.yaw), low=0.0, spread=0.0)
    first = first.moved(_FIRST_KNEE - first.knee_lead)
    between, second = (first.moved(first.stride * share) for share in (0.25, 0.5))
    knee, palm, other = first.grasp(lead), between.grasp(lead - 2), second.grasp(rear)
    if not (knee and palm and other):
        return []
    keys.append(replace(first.stance(keys[-1], lead, knee), seconds=_KNEEING, timing={}, passing=True))
    keys[-1].pose[TILT.start + rear] = 0  # it is still on its rung
    last = second.stance(keys[-1].after({lead - 2: palm}), rear, other)
    keys.append(replace(last, seconds=_KNEEING, timing={lead - 2: _HAND_ON}))
    return site.all_settled(keys[1:], PASSING_THROUGH)


def _is_too_low(site: Site, stance: Stance, edge: Reals) -> bool:
    """Whether a shin would have a long way to go, past a rung that no foot has taken yet."""
    low, high = sorted(stance.grasps[foot].point[2] for foot in FEET)
    rungs = site.holds.points[site.holds.for_feet & (np.abs(flattened(site.holds.points - edge)) < _SAME_LADDER), 2]
    return bool(edge[2] - low > _KNEE_HIGH and ((rungs > high + _NO_HIGHER) & (rungs < edge[2])).any())


def bars_overhead(site: Site, stance: Stance) -> bool:
    low, high = sorted((stance.grasps[foot] for foot in FEET), key=lambda grasp: grasp.point[2])
    return site.field.gaits[site.field.following(high.node)] == SWING and high.point[2] - low.point[2] < _LAST_RUNG


def swing_off(site: Site, stance: Stance, wander: bool) -> list[Stance]:
    """Both feet come onto the last rung and both hands onto the first bar. The body then leans out, and steps off."""
    field = site.field
    low, high = sorted(FEET, key=lambda foot: stance.grasps[foot].point[2])
    rung = stance.grasps[high].node
    bar = field.following(rung)
    hands = sorted(HANDS, key=lambda hand: stance.grasps[hand].point[2])
    keys = [stance]
    for hand in hands:
        key = keys[-1]
        if key.grasps[low].node != rung:  # in one move with the lower hand, which would make the body bow
            lip = site.holds.lip(rung - field.first[CLIMB], stance.yaw)
            key = climb.with_grasp(
                site, key, low, site.toehold(lip, site.beside(key, low, climb.FEET_APART), stance.yaw, rung)
            )
        keys.append(replace(climb.with_grasp(site, key, hand, swing.grip_on(site, stance, hand, bar)), passing=True))
    hang = swing.hanging(site, replace(keys[-1], node=bar), {}, _BEHIND_THE_BAR, swing.LEGS_AHEAD)
    hang = replace(hang, seconds=_STEPPING_OFF, timing=dict.fromkeys(FEET, _LEGS_FOLLOW))
    return site.all_settled([*keys[1:], hang], PASSING_THROUGH)


def rungs_ahead(site: Site, stance: Stance) -> bool:
    return bool(site.field.gaits[site.field.following(stance.node)] == CLIMB)


def swing_on(site: Site, stance: Stance, wander: bool) -> list[Stance]:
    """The last swing brings both feet onto a rung, and the rear hand to the ladder, or else to the last bar."""
    hand = swing.rear_hand(site, stance)
    options = [option for rung in _rungs_below(site, stance) for option in _landings(site, stance, hand, rung)]
    settled = site.settled([landing for _, landing in options])
    costs = [landing.discomfort + cost for landing, (cost, _) in zip(settled, options, strict=True)]
    if min(costs, default=np.inf) == np.inf:
        return []
    return swing.swung(site, stance, settled[int(np.argmin(costs))], hand)


def _rungs_below(site: Site, stance: Stance) -> list[int]:
    """Those on which a body stands with its hands at the last bar's height, from the nearest to the graph's own."""
    field, holds = site.field, site.holds
    rung = field.points[field.following(stance.node)]
    below = (field.points[stance.node, 2] - holds.points[:, 2]) / site.physique.reach
    fits = holds.for_feet & (below > _UNDER_THE_BAR[0]) & (below < _UNDER_THE_BAR[1])
    nodes = field.first[CLIMB] + np.flatnonzero(fits & (np.abs(flattened(holds.points - rung)) < _SAME_LADDER))
    return sorted(nodes.tolist(), key=lambda node: math.dist(field.points[node], rung))[:_RUNGS_TRIED]


def _landings(site: Site, stance: Stance, hand: int, rung: int) -> Iterator[tuple[float, Stance]]:
    """Each with what it costs beyond its discomfort."""
    field = site.field
    lip = site.holds.lip(rung - field.first[CLIMB], bearing(flat(field.points[rung] - stance.place), stance.yaw))
    yaw = bearing(ahead(lip.yaw), stance.yaw)
    hang = swing.hanging(site, stance, {hand: swing.grip_on(site, stance, hand, stance.node)}, 0.0, swing.LEGS_AHEAD)
    sides = {foot: raised(1j * ahead(yaw) * OUTWARD[foot] * climb.FEET_APART, 0) for foot in FEET}
    feet = {foot: site.toehold(lip, hang.place + side, yaw, rung) for foot, side in sides.items()}
    on = hang.after(feet, gait=CLIMB, yaw=yaw, place=lip.point, potential=float(field.values[rung]))
    timing = dict.fromkeys(FEET, _FEET_ON)
    averse = sum(site.aversion(*pair) for pair in feet.items())
    yield averse + _BOTH_ON_THE_BAR, replace(on, timing=timing)
    # It still hangs on a long arm, or it would have to pull itself up by that one.
    onward = max((flat(lip.point - stance.grasps[hand ^ 1].at) / ahead(yaw)).real - _OFF_THE_RUNG, 0)
    swung = swing.hanging(site, stance, {hand: site.arms(1, 0)[hand]}, onward, swing.LEGS_AHEAD)
    on = replace(on, pose=swung.pose)
    for grip in [grip for grip in climb.first_grips(site, on, hand) if grip.kind == GRIP][:_GRIPS_TRIED]:
        landing = on.after({hand: grip}, timing=timing, wish=hips_at(swung.place))
        yield averse + site.aversion(hand, grip), landing
