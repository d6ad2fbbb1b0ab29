"""`sit` and `stand`: finds the seat, fits the body to it by its own skin, and walks up.

Lengths are metres on the standard leg.
"""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...body.body import SIDES, Body
from ...body.kinematics import leg_joints
from ...errors import GroundError
from ...job.job import Command
from ...maths.arrays import Reals, dot, length
from ...maths.signals import blur, dilate
from ...motion.editing import Feet
from ...scene.seats import HIGHEST, LOWEST, Seat, find_seats
from ...style.bends import peoples_bend
from ..action import Action, Context
from ..locomotion.action import Locomotion
from .approach import Arrival, arrive, placed, standing
from .bend import Bend, Stand
from .props import Prop, haste
from .room import Overlap, deepest, self_touch, touches
from .sit import LOOKS, SLUMP, Fit, Sitting

_SLOWER = 1.12  # than the captured people, who were told to sit
_CALVES = 0.045  # of air between the back of the standing legs and the seat
_FURTHER = 0.0, 0.06  # that the stand is tried from there
_THERE = 0.1, math.radians(10)  # from that stand, within which a clip that is under way begins seated
_AT_ONCE = 0.05  # seconds into it
_DEEPEST, _SHALLOWEST = 0.24, 0.09  # from the edge to the hips
_FURTHEST = 0.4  # from the ankles to the hips
_LOW_SEAT = 0.22, 0.42  # heights between which one sits ever less deep, so as to get up again
_LOW_SEAT_SPARES = 0.1
_BEHIND_HIPS = 0.1  # the least of a seat
_BACKREST_AIR = 0.015
_GIVE = 0.016  # of the buttocks
_THIGH_GIVE = 0.028
_LAP_GIVE = 0.016  # under the hands; a thigh's hull is fuller than its skin
_SPARE = 0.005  # for what happens between two looks
_MOST_LIFT = 0.06
_FLESH = 0.05, 0.15  # the least and the most under the hip joints
_BUTTOCK = 0.07  # ahead of them
_HEELS = np.radians([0, 14, 26])
_PERCH_HEELS = np.radians([0, 12, 24, 36])
_PERCHES = np.linspace(-0.06, 0.14, 11)  # from the edge forward to the hips
_SPLAY = math.radians(5), math.radians(16)  # of the knees, on a high seat and on a low one
_LEANS = 1.0, 0.9, 0.75, 0.6  # shares of the usual one, which are tried until the head is clear of the table
_LEAST_LEAN = 0.4
_MOST_SEATS = 5
_SEATED = ("pelvis", "thigh", "thigh_twist", "buttock")
_OVERLIFT = np.array([[1.3], [1.5]])  # times what the hips and the hands lack, since that is then smoothed
_BEHIND_THE_ANKLES = 0.07, 0.2  # the least and the most that standing legs reach
_SHALLOWER = 0.03  # from one depth that is tried to the next
_THICKEST_BACK = 0.25
_PERCH_DROPS = np.linspace(0, 0.08, 5)
_HEEL_COST, _DROP_COST = 0.1, 2.0  # metres forward that a radian and a metre of those are as bad as
_REACHED = 0.004  # by which the hips may miss their height
_BONE_ROOM = 0.8 * _FLESH[0]  # between a thigh's bone and the seat's edge
_LOW_SEAT_LEAN = 0.15  # the share less


def plan_sit(walk: Locomotion, command: Command) -> tuple[list[Action], Locomotion]:
    context = walk.context
    prop = Prop.at(walk, command.on or "", "sit on")
    near = prop.point if prop.is_marked else walk.halt()[0]
    seats = find_seats(context.ground, prop.solids, near)
    if not seats:
        low, high = (context.ground.length_text(each * context.body.size) for each in (LOWEST, HIGHEST))
        cause = f"no level top whose edge is {low} to {high} over a floor"
        raise prop.error(f"{prop.words} has nothing to sit on: {cause}; choose another object")
    walk.restyle(command)
    model = standing(walk)
    refusals: list[GroundError] = []
    for seat in seats[:_MOST_SEATS]:
        try:
            arrival, sitting = _sat(walk, prop, seat, model)
        except GroundError as refusal:
            refusals.append(refusal)
            continue
        walk = arrival.walk
        context.stage.gestures.append(sitting)
        walk.way_out = arrival.way_out
        walk.hold_commands(sitting.seated)
        if command.seconds is None:
            walk.occupy(sitting.seated, math.inf)
        else:
            sitting.rises = sitting.seated + command.seconds
            walk.occupy(sitting.risen, sitting.end)
        return [], walk
    raise refusals[0]


def plan_stand(walk: Locomotion, command: Command) -> tuple[list[Action], Locomotion]:
    """`get_up` has done the work."""
    walk.obey(replace(command, do="stop"))
    return [], walk


def get_up(walk: Locomotion, command: Command) -> None:
    """If the character sits, it stands up for any command but those that keep it still. Only then does that start."""
    sitting = next((each for each in reversed(walk.context.stage.gestures) if isinstance(each, Sitting)), None)
    if sitting is None or walk.time >= sitting.risen:
        return
    if walk.time < sitting.rises:
        sitting.rises = math.inf if command.do in ("stop", "wait") else walk.time
    walk.occupy(walk.time, sitting.end)
    if sitting.rises < math.inf:
        walk.hold_commands(sitting.risen)
        walk.skip_to(sitting.risen)


def _sat(walk: Locomotion, prop: Prop, seat: Seat, model: Stand) -> tuple[Arrival, Sitting]:
    context = walk.context
    size = context.body.size
    least = stand_off(context.stage.skin.body, seat)
    if _begins_seated(walk, seat.point(least, seat.floor), seat.heading):
        sitting, blocked = _fitted(walk, prop, seat, model, 0.0)
        if blocked.is_clear:
            sitting = _lifted(context, prop, sitting)
            return Arrival(walk, model, blocked, None), replace(sitting, start=-sitting.seated)
    touch = Overlap(math.inf, None)
    for further in _FURTHER:
        place = seat.point(least + further * size, seat.floor)
        stand = placed(model, place, seat.heading)
        _, blocked = _fitted(walk, prop, seat, stand, walk.time)
        if blocked.is_clear:
            arrival = arrive(walk, place, seat.heading)
            sitting, blocked = _fitted(walk, prop, seat, arrival.stand, arrival.ready)
            if arrival.is_clear:
                return arrival, _lifted(context, prop, sitting)
            blocked = arrival.touch
        touch = min(touch, blocked, key=lambda touch: touch.depth)
    culprit = touch.name if touch.name not in prop.parts else None
    cause = f"{touch.words} is in the way; move them further apart" if culprit else "it is too narrow for this body"
    raise context.ground.error(
        f"There is no room to sit on {prop.words}: {cause}", seat.point(0.0, seat.height), culprit or prop.name
    )


def _begins_seated(walk: Locomotion, place: Reals, heading: float) -> bool:
    """In a job that is `moving` from its first frame, someone who stands at the seat has already sat down."""
    if not walk.context.job.moving or walk.time > _AT_ONCE:
        return False
    here, facing = walk.halt()
    is_there = length(place - here) < _THERE[0] * walk.context.body.size
    return bool(is_there and abs(math.remainder(heading - facing, math.tau)) < _THERE[1])


def _fitted(walk: Locomotion, prop: Prop, seat: Seat, stand: Stand, start: float) -> tuple[Sitting, Overlap]:
    """With the lean that touches least."""
    context = walk.context
    if (fit := _Fitter(context, seat, stand).fit()) is None:
        height = context.ground.length_text(seat.height - seat.floor)
        most = context.ground.length_text(float(stand.hips[2] - stand.place[2]) - _FLESH[0] * context.body.size)
        raise prop.error(f"The seat of {prop.words} is {height} high, and this body gets onto about {most}; lower it")
    tempo = _SLOWER * context.body.tempo / haste(walk)
    tries = []
    for count, share in enumerate(_LEANS):
        leant = replace(fit, low=fit.low._replace(lean=share * fit.low.lean), is_cramped=count > 0)
        sitting = Sitting(context.stage, prop.name, seat, stand, leant, start, tempo)
        times = np.linspace(start, sitting.seated, LOOKS)
        motion = sitting.pose(replace(stand.rough(context.stage).held(len(times)), times=times))
        others = deepest(context, motion, prop.others)
        own = deepest(context, motion, prop.solids, (*_SEATED, "forearm", "hand.L", "hand.R", "upper_arm"))
        tries.append((sitting, max(others, own._replace(depth=own.depth - _GIVE), key=lambda touch: touch.depth)))
        if tries[-1][1].is_clear:
            break
    return min(tries, key=lambda entry: entry[1].depth)


def _lifted(context: Context, prop: Prop, sitting: Sitting) -> Sitting:
    """With the hips and the hands raised wherever they would sink too far on the way down or up."""
    whole = replace(sitting, rises=sitting.seated)
    times = np.append(np.linspace(whole.start, whole.seated, LOOKS), np.linspace(whole.seated, whole.end, LOOKS)[1:])
    motion = whole.pose(replace(sitting.stand.held(len(times)), times=times))
    upper = ("head", "upper_arm", "forearm", "hand.L", "hand.R", "shin", "foot", "toe")
    hips = np.array([touch.depth for touch in touches(context, motion, prop.solids, upper)]) - _THIGH_GIVE + _SPARE
    hands = np.maximum(*(self_touch(context, motion, side) for side in SIDES)) - _LAP_GIVE
    needs = np.clip(_OVERLIFT * [hips, hands], 0, _MOST_LIFT)
    lifts = context.body.size * blur(dilate(needs, 2), 2)
    lifts[:, [0, -1]] = 0
    return replace(sitting, lifts=np.stack([lifts[:, :LOOKS], lifts[:, LOOKS - 1 :]], axis=1))


def stand_off(body: Body, seat: Seat) -> float:
    """How far before a seat's edge a body stands to sit down: as far as its legs reach behind it, and some air."""
    skin = body.skin_of((*_SEATED, "shin", "shin_twist", "foot"))
    below = skin[skin[:, 2] < seat.height - seat.floor + _GIVE * body.size]
    return (float(np.clip(-below[:, 0].min(initial=0.0) / body.size, *_BEHIND_THE_ANKLES)) + _CALVES) * body.size


class _Fitter:
    """Poses many ways of sitting at once, and reads off the skin how each lies on the seat."""

    def __init__(self, context: Context, seat: Seat, stand: Stand) -> None:
        self._seat = seat
        self._stand = stand
        self._skin = context.stage.skin
        body = self._body = self._skin.body
        self._size = body.size
        joints = [index for index, joint in enumerate(body.joints) if joint.segment in _SEATED]
        points = np.flatnonzero(np.isin(body.skin_joints, joints))
        self._points = points[:: 1 + len(points) // 600]
        self._ahead = float(dot(stand.hips - seat.point(0.0, 0.0), stand.forward))  # of the edge
        self._lowness = float(np.interp((seat.height - seat.floor) / self._size, _LOW_SEAT, (1, 0)))
        self._splay = float(np.interp(self._lowness, (0, 1), _SPLAY))

    def fit(self) -> Fit | None:
        size = self._size
        flesh, behind = self._flesh()
        room = self._seat.depth - (behind + _BACKREST_AIR * size if self._seat.has_back else _BEHIND_HIPS * size)
        wanted = min(_DEEPEST * size, _FURTHEST * size - self._ahead) - _LOW_SEAT_SPARES * size * self._lowness
        depth = max(min(wanted, room), _SHALLOWEST * size / 2)
        drop = float(self._stand.hips[2]) - (self._seat.height + flesh - _GIVE * size)
        depths = np.arange(depth, min(_SHALLOWEST * size, depth) - 1e-9, -_SHALLOWER * size)
        heels, depths = (each.ravel() for each in np.meshgrid(_HEELS, depths, indexing="ij"))
        for low in self._that_work(Bend(1.0, self._ahead + depths, drop, 0.0, 0.0, SLUMP, heels, self._splay)):
            return Fit(self._leaning(low))
        for low in self._perches(drop):
            return Fit(self._leaning(low), (self._ahead + depth - float(low.back), float(low.drop) - drop))
        return None

    def _flesh(self) -> tuple[float, float]:
        """How far a sitting body reaches under its hip joints, and behind them."""
        size = self._size
        drop = min(float(self._stand.hips[2]) - self._seat.height - _FLESH[0] * size, self._body.leg)
        motion = self._stand.bent(Bend(1.0, _FURTHEST * size, max(drop, self._body.leg / 2), slump=SLUMP))
        hips = motion.positions[0, leg_joints(self._body)[0]].mean(0)
        trunk = np.union1d(self._points, self._skin.points(["trunk"], self._skin.outline))
        skin = self._skin.posed(motion.rotations, motion.positions, trunk)[0] - hips
        along = dot(skin, self._stand.forward)
        under = -skin[along < _BUTTOCK * size, 2].min(initial=0.0)
        return float(np.clip(under, _FLESH[0] * size, _FLESH[1] * size)), float(
            min(-along.min(), _THICKEST_BACK * size)
        )

    def _perches(self, seated: float) -> Iterator[Bend]:
        """With the edge under the buttocks, as high and as far back as the legs reach."""
        size = self._size
        grid = np.meshgrid(_PERCH_HEELS, seated + size * _PERCH_DROPS, size * _PERCHES, indexing="ij")
        heels, drops, forward = (each.ravel() for each in grid)
        order = np.argsort(heels * _HEEL_COST * size + _DROP_COST * (drops - seated) + forward, kind="stable")
        tries = Bend(1.0, self._ahead - forward[order], drops[order], 0.0, 0.0, SLUMP, heels[order], self._splay)
        return self._that_work(tries, touching=True)

    def _that_work(self, tries: Bend, touching: bool = False) -> Iterator[Bend]:
        motion = self._stand.bent(tries)
        size = self._size
        thighs, shins, _ = leg_joints(self._body)
        hips = motion.positions[:, thighs]
        wanted = self._stand.hips[2] - tries.drop
        works = np.abs(hips[..., 2].mean(1) - wanted) < _REACHED * size
        works &= Feet.of(motion).ankles[..., 2].min(1) > self._seat.floor
        skin = self._seen(self._skin.posed(motion.rotations, motion.positions, self._points))
        # Flesh that hangs beyond the edge counts too, if the seat parts it from the hip.
        hip = self._seen(hips.mean(1))[:, None]
        crossing = hip[..., 0] + (skin - hip)[..., 0] * hip[..., 1] / np.maximum((hip - skin)[..., 1], 1e-9)
        is_in = np.minimum(skin[..., 0], crossing) < 0
        works &= np.where(is_in, -skin[..., 1], 0).max(1) < _THIGH_GIVE * size
        bones = self._seen(np.linspace(hips, motion.positions[:, shins], 12, axis=1)).reshape(len(works), -1, 2)
        works &= np.hypot(*np.maximum(bones, 0).T).min(0) > _BONE_ROOM * size
        if touching:
            works &= np.hypot(*np.maximum(skin, 0).T).min(0) < _FLESH[0] * size
        for index in np.flatnonzero(works):
            yield Bend(*(float(np.broadcast_to(part, len(works))[index]) for part in tries))

    def _seen(self, points: Reals) -> Reals:
        """`[..., ahead of the edge or over the seat]`"""
        offsets = points - self._seat.point(0.0, self._seat.height)
        return np.stack([dot(offsets, self._stand.forward), offsets[..., 2]], axis=-1)

    def _leaning(self, low: Bend) -> Bend:
        """As far as keeps the weight over the feet, which is the further the lower one sits."""
        shape = peoples_bend("sit")
        share = np.clip(low.drop / (shape.deepest * self._size), _LEAST_LEAN, 1.0) * (
            1 - _LOW_SEAT_LEAN * self._lowness
        )
        return low._replace(lean=float(share * shape.steepest))
