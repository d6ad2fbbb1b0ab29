"""Where to stand, and how to bend, so that the hands get to a place. Lengths are metres on the standard leg.

Every stand round the place is costed with every posture. The cheapest are posed and looked at, and the first that has
room is walked up to.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple

import numpy as np

from ...body.body import SIDES
from ...errors import GroundError
from ...maths import quaternion
from ...maths.arrays import UP, Reals, length, unit, vectors
from ...maths.plane import flattened
from ...motion import Motion
from ...motion.editing import sampled
from ...reach.limbs import FIRM_REACH
from ...scene.intrusion import probes_of
from ...scene.solids import Solids
from ..action import Context
from ..locomotion.action import Locomotion
from ..locomotion.plans.last_steps import LastSteps
from .approach import Arrival, arrive, placed, room_at, standing
from .bend import Stand
from .carry import Carry
from .grip import Grip
from .props import haste
from .room import BRUSH, Overlap, deepest, self_touch
from .stoop import Postures, Stoop

_DISTANCES = np.arange(0.16, 0.96, 0.04)  # from the stand to the grip
_ASIDE = 0.14, 0.28  # and to the side, for one hand
_EASY_REACH = 0.88  # of the arm's length
_FULL_REACH = FIRM_REACH - 0.02
_SPARE = 0.015  # of that, as the feet may stand a little off
_SHRUG = 0.04  # and that a clavicle adds, straight up
_STRAIN = 6.0  # the cost of the square of any other share
_WALKING = 0.3  # and of each metre to walk
_CLIMBING = 3.0  # and to climb
_ELBOW_ROOM = 0.18  # round a standing body's middle
_CRAMPED = 0.27, 4.0  # with less room than this, each metre costs so much
_TOE_ROOM = 0.05
_IN_A_LIMB = 0.022  # by which an arm may press on a knee
_HIGH = 0.3  # over the hips, from where the elbow may have to go up
_ELBOWS = np.radians([0, 50, 85])
_GRAZE = 0.035  # and brush the furniture, if nothing is better
_POSTURES_TRIED = 3
_STANDS_TRIED = 14
_PRESSED_TRIED = 4
_WALKS_TRIED = 5
_AT_THE_PLACE = 0.45  # seconds in which the fingers close, and are not looked at
_LOOKS = 19
_OVER = 0.06  # a top, that two hands bring their load
_MOST_HOIST = 0.4
_STEPPING_BACK = 0.26  # from something that the toes would hit in a turn
_MOST_TUCK = 0.27, 0.4  # of a full hand, and of an empty one
_CLEAR = 1.5 * BRUSH  # as the feet may stand a little off
_SHINS = np.array([[0.04], [0.12], [0.3]])  # over the floor, where something may be in the way of a turn
_SAME_DIRECTION = 0.15  # the cost of each further stand there


class PlacedGrip(NamedTuple):
    """A grip as it lies in the body's frame, for someone who faces one way."""

    grip: Grip
    point: Reals
    heading: float


class Reached(NamedTuple):
    arrival: Arrival
    stoop: Stoop
    carry: Carry


class OutOfReachError(Exception):
    def __init__(self, touch: Overlap | None, refusal: GroundError | None) -> None:
        super().__init__()
        self.touch = touch  # what is in the way of the best try; None if the place is too far from any stand
        self.refusal = refusal  # of the walk, if that is what failed


@dataclass(eq=False)
class Reacher:
    walk: Locomotion
    name: str  # of the stretch
    others: Solids  # all but the object
    carried: Callable[[PlacedGrip, Stoop], Carry]  # the hands, with that stoop

    def reach(self, places: Sequence[PlacedGrip]) -> Reached:
        """An arm that presses on a knee or grazes a table is put up with, if nothing is better."""
        model = placed(standing(self.walk), np.zeros(3), 0.0).rough(self.walk.context.stage)
        self._postures = Postures(model, places[0].grip.outward)
        stands = [*self._stands(model, places)][:_STANDS_TRIED]
        touches: list[Overlap] = []
        refusal: GroundError | None = None
        walks = 0
        for place, spot, allowed in self._likely(model, stands, touches):
            try:
                arrival = arrive(self.walk, spot, place.heading)
            except GroundError as error:
                refusal = refusal or error
            else:
                tried = self._tried(arrival.stand.rough(self.walk.context.stage), place, arrival.ready, _FULL_REACH)
                if tried and arrival.is_clear and tried[0].depth < min(allowed, np.inf if tried[0].is_own else _GRAZE):
                    return Reached(self._with_way_out(arrival, place), *tried[1:])
                touches += [arrival.touch, *(tried or ())[:1]]
            if (walks := walks + 1) == _WALKS_TRIED:
                break
        named = (touch for touch in touches if touch.name and not touch.is_clear)
        raise OutOfReachError(min(named, key=lambda touch: touch.depth, default=None), refusal)

    def _likely(
        self, model: Stand, stands: list[tuple[PlacedGrip, Reals]], touches: list[Overlap]
    ) -> Iterator[tuple[PlacedGrip, Reals, float]]:
        """Those that are worth the walk, each with the depth to put up with. What bars the others joins `touches`."""
        pressed: list[tuple[float, PlacedGrip, Reals]] = []
        for place, spot in stands:
            self.walk.context.meter.tick()
            tried = self._tried(placed(model, spot, place.heading), place, self.walk.time, _FULL_REACH - _SPARE)
            if tried and tried[0].is_clear:
                yield place, spot, _CLEAR
            elif tried and (tried[0].is_own or tried[0].depth < _GRAZE):
                pressed.append((tried[0].depth, place, spot))
            elif tried:
                touches.append(tried[0])
            if len(pressed) == _PRESSED_TRIED:
                yield from ((*entry[1:], np.inf) for entry in sorted(pressed, key=lambda entry: entry[0])[:2])
                pressed = []
        yield from ((*entry[1:], np.inf) for entry in sorted(pressed, key=lambda entry: entry[0]))

    def _with_way_out(self, arrival: Arrival, place: PlacedGrip) -> Arrival:
        """It steps back before it turns, if it stands close to something, or to what it has put down."""
        context = self.walk.context
        size = context.body.size
        stand = arrival.stand
        back = stand.place - _STEPPING_BACK * size * stand.forward
        reach = max(sole.tip for sole in context.body.soles) + _STEPPING_BACK * size / 2
        column = stand.place + size * _SHINS * UP
        is_low = place.point[2] - stand.place[2] < _CRAMPED[0] * 2 * size and self.name == "put_down"
        near = np.isfinite(self.others.cast(column, column + reach * stand.forward)).any()
        near |= room_at(self.walk, stand.place[None])[0] < _CRAMPED[0]
        if arrival.way_out or not (near or is_low) or room_at(self.walk, back[None])[0] < _CRAMPED[0]:
            return arrival
        return arrival._replace(way_out=LastSteps(back[None], stand.heading, (np.inf, 0.0), is_routed=False))

    def _stands(self, model: Stand, places: Sequence[PlacedGrip]) -> Iterator[tuple[PlacedGrip, Reals]]:
        """The cheapest first; a few for each direction."""
        context = self.walk.context
        size = context.body.size
        here = self.walk.halt()[0]
        grip = places[0].grip
        aside = grip.outward * np.array(_ASIDE if grip.outward else _ASIDE[:1])
        offsets = (_DISTANCES[:, None] + 1j * aside).ravel() * size
        found: list[tuple[float, PlacedGrip, Reals]] = []
        for place in places:
            spots = flattened(place.point) - offsets * np.exp(1j * place.heading)
            bottom = place.point[2] + place.grip.points[:, 2].min()
            floors = context.ground.solids.floor(spots, bottom + context.ground.step)
            spots, seen, floors = (each[np.isfinite(floors)] for each in (spots, offsets, floors))
            points = vectors(seen.real, seen.imag, place.point[2] - floors)
            costs = _costs(model, self._postures, place.grip, points, _FULL_REACH - _SPARE).min(1, initial=np.inf)
            toes = max(sole.tip for sole in context.body.soles) + _TOE_ROOM * size
            is_low = bottom - floors < context.body.hips[2] / 2
            costs[is_low & (seen.real + place.grip.points[:, 0].min() < toes)] = np.inf
            stands = vectors(spots.real, spots.imag, floors)[np.isfinite(costs)]
            if not len(stands):
                continue
            room = room_at(self.walk, stands)
            costs = costs[np.isfinite(costs)] + _CRAMPED[1] * np.maximum(_CRAMPED[0] - room, 0)
            costs += (_WALKING * length(stands - here) + _CLIMBING * np.abs(stands[:, 2] - here[2])) / size
            order = [index for index in np.argsort(costs, kind="stable") if room[index] > _ELBOW_ROOM]
            found += [
                (costs[index] + _SAME_DIRECTION * rank, place, stands[index]) for rank, index in enumerate(order[:8:2])
            ]
        for _, place, spot in sorted(found, key=lambda entry: entry[0]):
            yield place, spot

    def _tried(self, stand: Stand, place: PlacedGrip, start: float, most: float) -> tuple[Overlap, Stoop, Carry] | None:
        """From this stand: the easiest posture that touches nothing, or else the best. None if it is too far."""
        context = self.walk.context
        body = context.body
        back = quaternion.about(UP, -stand.heading)
        turn = quaternion.about(UP, place.heading - stand.heading)
        grip = replace(place.grip, wrists=quaternion.rotate(turn, place.grip.wrists))
        model = placed(stand, np.zeros(3), 0.0)
        (costs,) = _costs(model, self._postures, grip, quaternion.rotate(back, place.point - stand.place)[None], most)
        tempo = body.tempo / haste(self.walk)
        tries: list[tuple[Overlap, Stoop, Carry]] = []
        is_high = place.point[2] - stand.hips[2] > _HIGH * body.size
        elbows = _ELBOWS if is_high else _ELBOWS[:1]
        for index, elbow in product(np.argsort(costs, kind="stable")[: 2 * _POSTURES_TRIED], elbows):
            if np.isinf(costs[index]) or (len(tries) >= _POSTURES_TRIED and not tries[-1][0].is_own):
                break
            low = self._postures.bend(index)
            stoop = Stoop(
                self.name, stand, self._postures, low, place.point, place.heading, start, tempo, self.walk.time
            )
            stoop.elbow = elbow
            carry = self.carried(place, stoop)
            stoop.tuck, stoop.empty_tuck = self._tucks(stand, stoop, carry)
            stoop.hoist = _hoist(stand, stoop, carry)
            tries.append((self._touch(stand, stoop, carry), stoop, carry))
            if tries[-1][0].is_clear:
                break
        return min(tries, key=lambda entry: (not entry[0].is_own, entry[0].depth), default=None)

    def _tucks(self, stand: Stand, stoop: Stoop, carry: Carry) -> tuple[float, float]:
        """How far a full hand and an empty one keep back from where the object is held, as before a bookcase."""
        body = stand.pose.body
        physique = self.walk.context.stage.physique
        grip = carry.grip
        shoulders = stand.pose.positions[0, body.limb_joints[:2, 0]].mean(0)
        held = shoulders + quaternion.rotate(quaternion.about(UP, stand.heading), carry.held * [0, 1, 1])

        def tuck(front: float, lowest: float, most: float) -> float:
            heights = np.linspace(lowest, max(stoop.point[2] - held[2], 0.0) + _OVER * body.size, 40)
            starts = held + heights[:, None] * UP
            ahead = carry.held[0] + front + _OVER * body.size
            free = self.others.cast(starts, starts + ahead * stand.forward).min()
            return float(np.clip((1 - free) * ahead, 0, most * body.size))

        hand = (physique.palm + physique.fingers) * body.size
        full = tuck(grip.points[:, 0].max(), grip.points[:, 2].min(), _MOST_TUCK[0]) if grip.outward else 0.0
        return full, tuck(grip.wrists[0, 0] + hand, -2 * hand, _MOST_TUCK[1])

    def _touch(self, stand: Stand, stoop: Stoop, carry: Carry) -> Overlap:
        context = self.walk.context
        half = _LOOKS // 2
        times = np.append(
            np.linspace(stoop.start, stoop.touches, half + 2)[1:], np.linspace(stoop.leaves, stoop.end, half)[1:]
        )
        motion = carry.pose(stoop.pose(replace(stand.held(len(times)), times=times)))
        is_there = np.abs(times - (stoop.touches + stoop.leaves) / 2) < _AT_THE_PLACE * stoop.tempo
        hands = [f"hand.{side}" for side in carry.hands]
        touches = [deepest(context, sampled(motion, is_there), self.others, hands), self._dragged(motion, carry)]
        touch = max(deepest(context, sampled(motion, ~is_there), self.others), *touches, key=lambda each: each.depth)
        if not touch.is_clear:
            return touch
        touches = [_in_the_body(context, motion, carry)]
        touches += [
            Overlap(float(self_touch(context, motion, side).max()) - _IN_A_LIMB, is_own=True) for side in carry.hands
        ]
        return max(touches, key=lambda touch: touch.depth)

    def _dragged(self, motion: Motion, carry: Carry) -> Overlap:
        """Of the object, through anything else."""
        is_held = (motion.times > carry.taken) & (motion.times < carry.released)
        origins, facings = (each[is_held, None] for each in carry.path(motion))
        points = origins + quaternion.rotate(facings, carry.grip.points)
        depths, faces = self.others.penetration(points.mean(1, keepdims=True), points)
        return Overlap(float(depths.max()) / motion.body.size - BRUSH, self.others.name_of(faces.flat[depths.argmax()]))


def _hoist(stand: Stand, stoop: Stoop, carry: Carry) -> float:
    body = stand.pose.body
    held = stand.pose.positions[0, body.limb_joints[:2, 0], 2].mean() + carry.held[2]
    short = stoop.point[2] + _OVER * body.size - held
    return 0.0 if carry.grip.outward else float(np.clip(short, 0, _MOST_HOIST * body.size))


def _in_the_body(context: Context, motion: Motion, carry: Carry) -> Overlap:
    """Of the trunk, the head and the legs in the box round the object."""
    skin = context.stage.skin_of(motion)
    points = skin.points(
        ("trunk", "head", "forearm.L", "forearm.R", "thigh.L", "thigh.R", "shin.L", "shin.R"), probes_of(skin)
    )
    origins, facings = carry.path(motion)
    places = skin.posed(motion.rotations, motion.positions, points)
    seen = quaternion.rotate(quaternion.inverse(facings)[:, None], places - origins[:, None])
    depths = np.minimum(seen - carry.grip.points.min(0), carry.grip.points.max(0) - seen).min(-1)
    is_held = (motion.times >= carry.take.touches) & (motion.times <= carry.released)
    return Overlap(float(depths[is_held].max()) / motion.body.size - BRUSH, is_own=True)


def _costs(stand: Stand, postures: Postures, grip: Grip, points: Reals, most: float) -> Reals:
    """`[points, postures]` for grips at these points, from a stand at the origin. Infinite out of reach."""
    rows = [SIDES.index(side) for side in grip.sides]
    arms = stand.pose.body.limb_bones[:, rows].sum(0)
    spans = points[:, None, None] + grip.wrists - stand.hips - postures.shoulders[:, rows]
    shrug = _SHRUG * bool(stand.pose.body.chain("clavicle", "L")) * np.maximum(unit(spans)[..., 2], 0) ** 2
    reach = (length(spans) / arms - shrug).max(-1)
    return np.where(reach < most, postures.efforts + _STRAIN * (reach - _EASY_REACH) ** 2, np.inf)
