"""`pick_up` and `put_down`. Lengths are metres on the standard leg."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...body.body import SIDES
from ...errors import GroundError, JobError
from ...job.job import Command
from ...maths import quaternion
from ...maths.arrays import UP, Mask, Reals, length, vectors
from ...maths.plane import flat, flattened
from ...scene.solids import Solids
from ..action import Action, Context
from ..locomotion.action import Locomotion
from .carry import Carry
from .grip import HANDY, ONE_HAND, SPANNED, WIDEST, ObjectShape, fingers_on, grip_on, held_at, trunk_room
from .props import Prop
from .reaching import OutOfReachError, PlacedGrip, Reached, Reacher
from .stoop import Stoop

_DIRECTIONS = 12
_FELT = 0.05  # the share of a full load from which the gait answers it
_TALLEST = 2.2
_OBLONG = 1.25  # along against across: such a thing is taken by its narrow sides
_CELL = 0.04  # of a top that is searched for a free place
_MOST_CELLS = 60  # along either side
_MARGIN = 0.04  # round an object that is set down
_HAND_ROOM = 0.08  # and beyond that, where there is so much
_UNEVEN = 0.012
_HEADROOM = 0.1  # over it
_SPOTS_TRIED = 3
_SPOTS_APART = 0.35
_INSET = 0.13, 0.08  # beyond the least from a top's edge, for one hand and for two
_EDGE_COST = 4.0  # metres of walking that each metre further from a top's edge is worth
_ROUND = 0.4  # of its box's diagonal: a thing that reaches no further from its middle has no corners
_FOOTPRINT = 0.35  # of its width: the least radius that a thing is set down on
_ON_THE_FLOOR = 0.5  # from the body, where it would best set something down there


def plan_pick_up(walk: Locomotion, command: Command) -> tuple[list[Action], Locomotion]:
    context = walk.context
    stage = context.stage
    prop = Prop.named(walk, command.object or "", "pick up")
    shape = ObjectShape(prop.solids, context.body.size)
    walk.restyle(command)
    floor = float(context.ground.solids.floor(flat(walk.halt()[0]), walk.halt()[0][2] + context.ground.step))
    floor = floor if 0 <= shape.base[2] - floor + context.ground.step < _TALLEST * context.body.size else shape.base[2]

    def carried(place: PlacedGrip, stoop: Stoop) -> Carry:
        load = shape.load(len(place.grip.sides))
        return Carry(command.object or "", place.grip, held_at(stage, place.grip), stoop, load, *trunk_room(stage))

    reacher = Reacher(walk, "pick_up", prop.others, carried)
    failures = []
    for sides in _hands(context, prop, shape, command.hand):
        places = [
            PlacedGrip(*grip_on(stage, shape, sides, heading, floor), heading) for heading in _headings(shape, sides)
        ]
        try:
            reached = reacher.reach(places)
        except OutOfReachError as failure:
            failures.append(failure)
            continue
        carry = reached.carry
        for index, side in enumerate(sides):
            carry.fingers |= fingers_on(stage, side, *carry.hand_at(carry.take, index), prop.solids, prop.others)
        carry.in_hand = np.linalg.inv(_hand(context, carry, carry.take)) @ context.matrix_of(carry.prop)
        stage.gestures.append(carry)
        stage.left[carry.prop] = None
        return [], _performed(reached, carry.taken)
    raise _refusal(prop, f"The character cannot reach {prop.words}", shape.base, failures[0])


def plan_put_down(walk: Locomotion, command: Command) -> tuple[list[Action], Locomotion]:
    context = walk.context
    stage = context.stage
    if not (carries := carried_now(context)):
        raise JobError(f"The put_down at {walk.time:.1f} s has nothing to put down; add a pick_up before it")
    carry = carries[-1]
    top = Prop.at(walk, command.to or "", f'put "{carry.prop}" on')
    walk.restyle(command)
    reacher = Reacher(walk, "put_down", context.ground.solids, lambda _, stoop: replace(carry, lay=stoop, fingers={}))
    points = carry.grip.points
    base = np.array([*(points.min(0) + points.max(0))[:2] / 2, points[:, 2].min()])
    failures = []
    for spot in [top.point] if top.is_marked else _free_spots(walk, top, carry):
        first = _square(top) if top.parts else 0.0
        headings = first + math.tau * np.arange(_DIRECTIONS) / _DIRECTIONS
        origins = spot - quaternion.rotate(quaternion.about(UP, headings), base)
        try:
            reached = reacher.reach(
                [PlacedGrip(carry.grip, *each) for each in zip(origins, headings.tolist(), strict=True)]
            )
        except OutOfReachError as failure:
            failures.append((spot, failure))
            continue
        carry.lay = reached.stoop
        carry.left = _hand(context, carry, carry.lay) @ carry.in_hand
        stage.bearers.pop(carry.prop, None)
        if top.name and (movement := stage.world.movements.get(top.name)):
            carry.bearer = movement
            carry.left = np.linalg.inv(context.matrix_of(top.name)) @ carry.left
            stage.bearers[carry.prop] = top.name
        stage.left[carry.prop] = carry.left
        return [], _performed(reached, carry.released)
    if not failures:
        raise top.error(f'{top.words} has no level top with room for "{carry.prop}"; clear one, or give a point')
    raise _refusal(top, f'The character cannot put "{carry.prop}" on {top.words}', *failures[0])


def carried_now(context: Context) -> list[Carry]:
    return [each for each in context.stage.gestures if isinstance(each, Carry) and each.lay is None]


def _performed(reached: Reached, changed: float) -> Locomotion:
    """The load has `changed` at that time."""
    walk, stoop = reached.arrival.walk, reached.stoop
    walk.context.stage.gestures.append(stoop)
    walk.way_out = reached.arrival.way_out
    walk.wait_until_done()
    walk.skip_to(changed)
    if reached.carry.lay:  # the arms must not swing into it
        walk.meet(walk.context.at(walk.time, reached.arrival.stand.place, {}))
    load = sum(each.load for each in carried_now(walk.context))
    walk.carry(min(load, 1) * (load > _FELT))
    walk.hold_commands(stoop.upright)
    walk.occupy(stoop.upright, stoop.end)
    return walk


def _hand(context: Context, carry: Carry, stoop: Stoop) -> Reals:
    """`[4, 4]` of the first hand in the world."""
    wrist, turn = carry.hand_at(stoop)
    return np.matmul(context.body.placement.matrix, quaternion.to_transform(turn, wrist), dtype=float)


def _hands(context: Context, prop: Prop, shape: ObjectShape, asked: str | None) -> list[tuple[str, ...]]:
    """The choices, the likeliest first."""
    size = context.body.size
    across, _, tall = shape.extent
    if across > WIDEST * size or tall > _TALLEST * size:
        measure = (
            f"{context.ground.length_text(across)} across"
            if across > WIDEST * size
            else f"{context.ground.length_text(tall)} tall"
        )
        raise prop.error(f"{prop.words} is {measure}, which is too big for this body to pick up")
    if asked in SIDES and _top_width(shape) > SPANNED * size:
        raise prop.error(
            f'{prop.words} is {context.ground.length_text(across)} across, which is too wide for one hand; use "both"'
        )
    choices: list[tuple[str, ...]] = [("R",), ("L",)] if shape.is_handy else [SIDES]
    choices = choices if asked is None else [SIDES if asked == "both" else (asked,)]
    full = {side: each.prop for each in carried_now(context) for side in each.hands}
    if not (free := [sides for sides in choices if not full.keys() & sides]):
        held = next(full[side] for side in choices[0] if side in full)
        raise prop.error(f'The character cannot pick up {prop.words} while it carries "{held}"; put that down first')
    return free


def _top_width(shape: ObjectShape) -> float:
    """A bag's is that of its handle."""
    top = shape.points[shape.points[:, 2] > shape.points[:, 2].max() - ONE_HAND[0] * shape.size / 4]
    return float(np.ptp((flattened(top) / shape.axis).real))


def _headings(shape: ObjectShape, sides: tuple[str, ...]) -> list[float]:
    """Two hands take a box by opposite sides, if they can span those."""
    first = float(np.angle(shape.axis))
    across, along, _ = shape.extent
    if len(sides) == 1:
        return (first + math.tau * np.arange(_DIRECTIONS) / _DIRECTIONS).tolist()
    quarters = (0, 1, 2, 3) if along < WIDEST * shape.size / _OBLONG else (1, 3)
    seen = flattened(shape.points - shape.base)
    is_round = np.abs(seen).max() < _ROUND * math.hypot(across, along)
    return [first + math.pi / 2 * (each + half) for each in quarters for half in ((0, 0.5) if is_round else (0,))]


def _square(top: Prop) -> float:
    return float(np.angle(ObjectShape(top.solids, 1.0).axis))


def _free_spots(walk: Locomotion, top: Prop, carry: Carry) -> Iterator[Reals]:
    """On the object's level tops: near their edge, and near the character."""
    context = walk.context
    size = context.body.size
    here = walk.halt()[0]
    axis = np.exp(1j * _square(top))
    seen = flattened(top.solids.triangles) / axis
    near = flat(here) / axis
    cell = _CELL * size
    axes = []
    for values, wanted in ((seen.real, near.real), (seen.imag, near.imag)):
        count = min(math.ceil(np.ptp(values) / cell), _MOST_CELLS)
        half = min(count * cell, np.ptp(values)) / 2
        axes.append(
            np.clip(wanted, values.min() + half, values.max() - half) + cell * (np.arange(count) - (count - 1) / 2)
        )
    places = (axes[0][:, None] + 1j * axes[1]).ravel() * axis
    hits = top.solids.surfaces(places)
    spots = vectors(places.real[hits[0]], places.imag[hits[0]], hits[1])
    extent = np.ptp(carry.grip.points, axis=0)
    for radius, is_roomy in ((extent[:2].max() / 2 + _MARGIN * size, True), (_FOOTPRINT * extent[:2].min(), False)):
        if (fits := _fits(context.ground.solids, spots, radius, extent[2], size, is_roomy)).any():
            break
    rim = spots[~fits]
    spots = spots[fits]
    is_floor = np.abs(spots[:, 2] - here[2]) < _UNEVEN * size
    costs = np.abs(length(spots - here) - is_floor * _ON_THE_FLOOR * size)
    costs += 2 * np.abs(spots[:, 2] - here[2] - HANDY * size)
    inset = np.array([length(rim - spot).min(initial=np.inf) for spot in spots])
    costs += _EDGE_COST * np.where(is_floor | np.isinf(inset), 0, np.abs(inset - _INSET[len(carry.hands) - 1] * size))
    for _ in range(_SPOTS_TRIED):
        if np.isfinite(costs).any():
            best = spots[costs.argmin()]
            yield best
            costs[length(spots - best) < _SPOTS_APART * size] = np.inf


def _fits(solids: Solids, spots: Reals, radius: float, height: float, size: float, is_roomy: bool) -> Mask:
    """Whether a disc round each spot is level, with nothing on it or close over it."""
    ring = radius * np.append(np.exp(2j * np.pi * np.arange(8) / 8) * [[1], [0.5]], 0)
    floors = solids.floor(flattened(spots)[:, None] + ring, spots[:, 2:] + height + _HEADROOM * size)
    fits = (np.abs(floors - spots[:, 2:]) < _UNEVEN * size).all(1)
    if fits.any():
        ring = (radius + _HAND_ROOM * size * is_roomy) * np.exp(2j * np.pi * np.arange(16) / 16)
        middles = spots[fits, None] + height / 2 * UP
        fits[fits] = np.isinf(solids.cast(middles, middles + vectors(ring.real, ring.imag, 0.0))).all(1)
    return fits


def _refusal(prop: Prop, start: str, point: Reals, failure: OutOfReachError) -> GroundError:
    ground = prop.context.ground
    floors = ground.solids.floor(
        flat(point) + prop.context.body.leg * np.exp(2j * np.pi * np.arange(8) / 8), point[2] + 1e-3
    )
    height = float(point[2] - floors[np.isfinite(floors)].min(initial=point[2]))
    if height > prop.context.body.height:
        return ground.error(f"{start}: it is {ground.length_text(height)} above the floor; lower it", point, prop.name)
    if failure.refusal and (failure.touch is None or failure.refusal.object):
        return GroundError(f"{start}. {failure.refusal}", failure.refusal.place, failure.refusal.object)
    if failure.touch and failure.touch.name:
        return ground.error(f"{start}: {failure.touch.words} is in the way; leave more room", point, failure.touch.name)
    return ground.error(f"{start}: it is too far from anywhere to stand; bring it nearer an edge", point, prop.name)
