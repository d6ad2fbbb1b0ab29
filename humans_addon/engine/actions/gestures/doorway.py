"""`open`: walks up to a door, pushes or pulls it, and passes through. Lengths are metres on the standard leg.

Places in a doorway are complex: real from the hinge to the latch, and imaginary toward where the body comes from.
"""

import cmath
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...body.body import FINGERS, OUTWARD, SIDES
from ...errors import GroundError
from ...job.job import Command
from ...maths import quaternion
from ...maths.arrays import UP, Reals, length
from ...maths.plane import ahead, flat, raised
from ...motion import Motion
from ...motion.editing import carried, sampled
from ...scene.doors import WIDEST, Door
from ..action import Action
from ..locomotion.action import Locomotion
from ..locomotion.plans.last_steps import LastSteps
from .approach import arrive, room_at
from .door import LEAN, RATE, Opening
from .grip import fingers_on
from .props import Prop, haste
from .room import SQUEEZE, Overlap, deepest
from .swing import swings
from .taking import carried_now

_NARROWEST = 0.5
_HINGED = 0.2  # of its width: the most that a leaf reaches behind its hinge
_PASSABLE = math.radians(68)
_AJAR = math.radians(12)  # a door that is further open only opens on
_SHORT_OF_THE_WALL = math.radians(4)
_LEAF_AND_HANDLE = 0.07  # of the doorway, that the open door takes
_FROM_THE_JAMB = 0.3
_BEYOND = 0.35, 0.7, 0.45  # where the body stops: past a leaf's edge, or past the doorway if there is less room
_ROOM = 0.25
_BESIDE = 0.1  # short of the latch, where someone stands to pull
_BACKING = math.radians(46)  # from the wall, where they step back to
_ASKEW = math.radians(12)  # and how far they then face the hinge
_CLEAR = 0.42  # of the leaf's sweep, to where they step back
_EASY_REACH = 0.8  # of the arm's length
_PULLING = 0.06  # further off, as the leaf comes toward the feet
_TOES = 0.1  # from the leaf
_HANDLE_PITCH = math.radians(36)
_LEVER = 0.012  # its radius
_FROM_THE_EDGE = 0.13  # of a palm that pushes
_UNDER_THE_SHOULDER = 0.27
_HALF_OPEN = 1.3  # seconds into a pull
_THROUGH = 0.9  # metres a second
_SETTING_OFF = -0.1, 0.3  # seconds before the door moves at which the weight begins to shift: to push, and to pull
_TOO_DEEP = 0.07  # anything less is left to the check to tell
_STANDING_ROOM = 0.7 * _ROOM
_WRIST_OVER = 0.04  # the point that is held
_PALM_AHEAD, _TRUNK_AHEAD = 0.8, 0.45  # the shares of those that add to the reach of a leaning body
_FURTHEST_HANDLE = 1.05  # arms above or below the shoulder
_HOOK, _PUSHING_ARCH = 0.55, 0.2  # palms: beyond an edge that is pulled, and off a leaf that is pushed
_PUSHING_PITCH = math.radians(-72)
_EARLY, _FLOWING = 0.2, 0.25  # seconds before the body stands, at which it reaches; and goes on, having stepped back
_LINING_UP = 0.6, 0.22  # before the doorway: where a route ends, and where the body is straight
_STRAIGHT = 0.3  # before the end of the way through, from which it faces its way and may be turned
_FLOOR_AT = 0.4  # before the doorway


class _Way(NamedTuple):
    stand: complex
    askew: float  # radians toward the hinge
    back: complex | None  # where it steps to while the door swings


def plan_open(walk: Locomotion, command: Command) -> tuple[list[Action], Locomotion]:
    context = walk.context
    prop = Prop.named(walk, command.door or "", "open")
    door = Door.of(prop.solids, prop.point, context.body.size)
    if -door.span[0] > _HINGED * door.width:
        raise prop.error(f"{prop.words} turns about its origin, which is not at its edge; set the origin on the hinge")
    if door.width < _NARROWEST * context.body.size:
        raise prop.error(
            f"{prop.words} is {context.ground.length_text(door.width)} wide, which is too narrow for this body"
        )
    walk.restyle(command)
    shut = door.shut(prop.others)
    here = walk.halt()[0]
    side = math.copysign(1, ((flat(here) - door.hinge) / (door.along * ahead(shut))).imag)
    refusals = []
    for own in (side, -side):  # a room's only way may lead to its far side
        try:
            return [], _Doorway(walk, prop, door, shut, own).passed()
        except GroundError as refusal:
            refusals.append(refusal)
            if not isinstance(refusal, _NoWayThereError):
                break
    raise refusals[0]


class _NoWayThereError(GroundError):
    """The character cannot get to one side of the door."""


@dataclass(eq=False)
class _Doorway:
    walk: Locomotion
    prop: Prop
    door: Door
    shut: float  # the angle that would shut it
    side: float  # 1 if the body comes from the shut leaf's left

    def __post_init__(self) -> None:
        context = self.walk.context
        self._size = context.body.size
        self._along = self.door.along * ahead(self.shut)
        self._heading = float(np.angle(-1j * self.side * self._along))
        self._middle = (self.door.width + _LEAF_AND_HANDLE * self._size) / 2

    def passed(self) -> Locomotion:
        if abs(self.shut) > _PASSABLE:
            return self._walked_through()
        angle = self._angle()
        pulls = angle * self.side > 0
        tries: list[tuple[Overlap, Locomotion, Opening]] = []
        refusal: GroundError | None = None
        for way in self._ways(pulls):
            if room_at(self.walk, self._point(way.stand)[None])[0] < _STANDING_ROOM:
                continue
            try:
                walk, opening, touched = self._tried(way, angle, pulls)
            except GroundError as error:
                refusal = refusal or error
                continue
            tries.append((touched, walk, opening))
            if touched.depth <= SQUEEZE:
                break
        if not tries:
            raise refusal or self.prop.error(
                f"There is no room to stand at {self.prop.words}; leave more room before it"
            )
        touch, walk, opening = min(tries, key=lambda entry: entry[0].depth)
        if touch.depth < _TOO_DEEP:
            walk.context.stage.gestures.append(opening)
            walk.context.stage.left[opening.prop] = opening.in_the_world(np.array(angle))
            return self._finished(walk, opening.through)
        cause = f"{touch.words} is in the way" if touch.name not in self.prop.parts else "it would hit the body"
        raise self.prop.error(f"There is no room to open {self.prop.words} and pass: {cause}; leave more room round it")

    def _angle(self) -> float:
        """A constraint decides the way, then what stands near, then how the door is hung. Else it is pushed."""
        door, others = self.door, self.prop.others
        swings = door.swings(others)
        low, high = self.walk.context.world.tracks[self.prop.name or ""].swing or (-math.inf, math.inf)
        ways = [door.hung or -self.side, self.side, -self.side]
        if abs(self.shut) > _AJAR:
            ways = [-math.copysign(1, self.shut)]
        for way in ways:
            free, face = swings[way]
            angle = min(free - _SHORT_OF_THE_WALL * (face >= 0), high if way > 0 else -low, WIDEST + way * self.shut)
            if angle - way * self.shut >= _PASSABLE:
                return way * angle
        stops = [swings[way] for way in ways if (high if way > 0 else -low) - way * self.shut >= _PASSABLE]
        if not stops:
            raise self.prop.error(f"{self.prop.words} cannot open wide enough: its Limit Rotation stops it; widen that")
        free, face = max(stops)
        cause = f"{Overlap(0, others.name_of(face)).words} stops it at {math.degrees(free):.0f} degrees"
        raise self.prop.error(f"{self.prop.words} cannot open wide enough: {cause}; move that")

    def _ways(self, pulls: bool) -> Iterator[_Way]:
        size = self._size
        width = self.door.width
        point = self._grasp(pulls, self._hand(pulls), self._heading)[0]
        held = self._seen(point)
        away = self._distance(point) + _PULLING * size * pulls
        before = complex(max(width - _FROM_THE_JAMB * size, self._middle), held.imag + away)
        if not pulls:
            yield _Way(before, 0.0, None)
            yield _Way(complex(self._middle, before.imag), 0.0, None)
            return
        beside = complex(width - _BESIDE * size, held.imag + away * math.cos(_ASKEW))
        yield _Way(beside, _ASKEW, cmath.rect(width + _CLEAR * size, _BACKING))
        for along in (before.real, self._middle):
            back = math.sqrt((width + _CLEAR * size) ** 2 - along**2 / 2)
            yield _Way(complex(along, before.imag), 0.0, complex(along, back))

    def _distance(self, point: Reals) -> float:
        """From which a leaning body takes hold there with ease."""
        context = self.walk.context
        body = context.body
        physique = context.stage.physique
        shoulder = body.neutral[body.index("upper_arm", "L")]
        rise = point[2] + _WRIST_OVER * self._size - self._floor - shoulder[2]
        arm = math.sqrt(max((_EASY_REACH * physique.lengths[0] * self._size) ** 2 - rise**2, 0))
        ahead_of_it = _PALM_AHEAD * physique.palm + _TRUNK_AHEAD * physique.trunk * math.sin(LEAN)
        easy = arm + self._size * ahead_of_it + shoulder[0]
        return max(easy, max(sole.tip for sole in body.soles) + _TOES * self._size)

    def _hand(self, pulls: bool) -> str:
        """The one by the latch pushes, and the one by the hinge pulls, unless it carries something."""
        by_the_latch = "L" if self.side > 0 else "R"
        choices = sorted(SIDES, key=lambda side: (side == by_the_latch) == pulls)
        full = {side: each.prop for each in carried_now(self.walk.context) for side in each.hands}
        if not (free := [side for side in choices if side not in full]):
            raise self.prop.error(
                f'The character has no hand free to open {self.prop.words}; put "{full["R"]}" down first'
            )
        return free[0]

    def _grasp(self, pulls: bool, side: str, heading: float) -> tuple[Reals, Reals, Reals]:
        """The point that is held, the wrist from there, and the hand's rotation."""
        body = self.walk.context.body
        physique = self.walk.context.stage.physique
        palm, pad, arm = (each * self._size for each in (physique.palm, physique.pad, physique.lengths[0]))
        outward = OUTWARD[SIDES.index(side)]
        shoulder = self._floor + body.neutral[body.index("upper_arm", side), 2]
        face = self.door.faces[self.side > 0]
        height = min(shoulder - _UNDER_THE_SHOULDER * self._size, self.door.heights[1] - palm)
        facing = heading + (-self.shut if heading == self._heading else 0.0)
        handle = self.door.handle(self.side)
        if handle is not None and abs(handle[2] - shoulder) < arm * _FURTHEST_HANDLE:
            point, pitch, roll, out = handle, _HANDLE_PITCH, math.pi / 2, pad + _LEVER * self._size
            if not len(body.skin_of(FINGERS)):  # a mitten lies on it
                pitch, out = pitch / 2, out + _LEVER * self._size
        elif pulls:  # the fingers hook round its edge
            point = self.door.point(self.door.width, face + self.side * _HOOK * palm, height)
            pitch, roll, out = 0.0, 0.0, 0.0
        else:
            point = self.door.point(self.door.width - _FROM_THE_EDGE * self._size, face, height)
            pitch, roll, out = _PUSHING_PITCH, math.pi / 2, pad + _PUSHING_ARCH * palm
        turn = quaternion.multiply(
            quaternion.from_angles(0.0, pitch - math.pi / 2, facing), quaternion.about(UP, -outward * roll)
        )
        return point, quaternion.rotate(turn, np.array([0.0, outward * out, palm])), turn

    def _tried(self, way: _Way, angle: float, pulls: bool) -> tuple[Locomotion, Opening, Overlap]:
        context = self.walk.context
        heading = self._heading + way.askew * -self.side
        try:
            arrival = arrive(self.walk, self._point(way.stand), heading)
        except GroundError as error:
            raise _NoWayThereError(
                f"The character cannot get to {self.prop.words}. {error}", error.place, error.object
            ) from None
        walk = arrival.walk
        name = self.prop.name or ""
        side = self._hand(pulls)
        point, wrist, turn = self._grasp(pulls, side, heading)
        tempo = context.body.tempo / haste(walk)
        placement = context.body.placement.matrix
        start = max(arrival.ready - _EARLY * tempo, walk.time, context.stage.busy_until)
        opening = Opening(
            name,
            side,
            self.prop.point,
            point,
            wrist,
            turn,
            heading,
            start,
            tempo,
            placement,
            context.matrix_of(name),
            pulls,
        )
        walk.wait_until_done()
        opened = placement @ opening.swung(np.array(angle)) @ np.linalg.inv(placement)
        walk.meet(context.with_moved(self.prop.parts, opened))
        walk.skip_to(opening.moves - _SETTING_OFF[pulls] * tempo)
        if way.back is not None:
            walk.step_up(LastSteps(self._point(way.back)[None], heading, (math.inf, 0.0), is_routed=False))
            walk.skip_to(max(walk.done - _FLOWING * tempo, opening.moves + _HALF_OPEN * tempo))
        walk.step_up(self._through(not pulls, False))
        times = opening.moves + np.arange(-RATE, (walk.done - opening.moves) / tempo * RATE) * tempo / RATE
        motion = context.stage.rough(context.stage.posed(walk.fork().sample(times, start)))
        opening.through = self._passes(motion, walk.done)
        swept, opening = self._timed(opening, angle, motion)
        if swept.depth >= _TOO_DEEP:
            return walk, opening, swept
        opening.through = max(opening.through, opening.end)
        frame = deepest(context, opening.pose(motion), self.prop.others, (f"hand.{side}",))
        opening.fingers = fingers_on(context.stage, side, point + wrist, turn, self.prop.solids)
        return walk, opening, max(swept, frame, arrival.touch, key=lambda each: each.depth)

    def _timed(self, opening: Opening, angle: float, motion: Motion) -> tuple[Overlap, Opening]:
        """With the first swing that keeps clear of the body, or else the best."""
        moving = opening.leant(sampled(motion, motion.times > opening.moves - 1e-6))
        tries = [(Overlap(math.inf, self.prop.name), opening)]
        for swing in swings(opening, self.door, angle, moving):
            tries.append((self._swept(swing, motion), swing))
            if tries[-1][0].is_clear:
                break
        return min(tries, key=lambda entry: entry[0].depth)

    def _swept(self, opening: Opening, motion: Motion) -> Overlap:
        """Of the leaf against the body."""
        seen = carried(opening.pose(motion), opening.swung(-opening.angles(motion.times)))
        return deepest(self.walk.context, seen, self.prop.solids, (f"hand.{opening.side}",))

    def _through(self, past_the_leaf: bool, is_routed: bool) -> LastSteps:
        size = self._size
        beyond = [self.door.width + _BEYOND[0] * size] * past_the_leaf + [each * size for each in _BEYOND[1:]]
        ends = np.array([self._point(complex(self._middle, -each)) for each in beyond])
        roomy = np.append(room_at(self.walk, ends)[:-1] > _ROOM, True)
        before = [self._point(complex(self._middle, each * size)) for each in (*_LINING_UP[not is_routed :], 0.0)]
        speed = _THROUGH * self.walk.context.body.tempo * haste(self.walk) if past_the_leaf and not is_routed else None
        points = np.array([*before, ends[roomy.argmax()]])
        return LastSteps(points, self._heading, (_STRAIGHT * size, 0.0), is_routed, speed)

    def _walked_through(self) -> Locomotion:
        """A door that stands open."""
        walk = self.walk.fork()
        walk.step_up(self._through(self.shut * self.side > 0, True))
        return walk

    def _passes(self, motion: Motion, done: float) -> float:
        """When the body is so far through that the next command may turn it."""
        left = length(motion.travel - motion.travel[-1])
        return min(float(motion.times[(left < _STRAIGHT * self._size).argmax()]), done)

    def _finished(self, walk: Locomotion, through: float) -> Locomotion:
        follower = walk.context.queue.follower
        walk.hold_commands(through)
        if follower and follower.do not in ("stop", "wait", "stand"):
            walk.occupy(through)
        return walk

    @property
    def _floor(self) -> float:
        return float(self._point(complex(self._middle, _FLOOR_AT * self._size))[2])

    def _point(self, place: complex) -> Reals:
        """On the floor."""
        ground = self.walk.context.ground
        middle = sum(self.door.faces) / 2
        at = self.door.hinge + complex(place.real, self.side * place.imag + middle) * self._along
        height = float(ground.heights(np.array([at]), self.door.heights[0], ground.step)[0])
        return raised(at, self.door.heights[0] if math.isnan(height) else height)

    def _seen(self, point: Reals) -> complex:
        place = (flat(point) - self.door.hinge) / self._along
        return complex(place.real, self.side * (place.imag - sum(self.door.faces) / 2))
