"""A scheduled jump as a motion.

The path of the centre of mass and the legs depend on each other, so they are found by fixed-point iteration: the path
places the pelvis, the legs reach from there to the ground, and their bend says how high the take-off and the landing
can be. A leg in the air has people's shape, inertialized from how it left the ground and toward how it will meet it.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from ...body.body import FEET, SIDES
from ...body.kinematics import bent_legs, leg_joints, leg_offsets
from ...body.mass import centre_of_mass
from ...maths import limb, quaternion
from ...maths.arrays import UP, Reals, length
from ...maths.plane import flattened
from ...maths.signals import duck, ease, mix, soft_positive
from ...motion import Contact, Event, Motion
from ...motion.editing import inertialized, sampled
from ...scene.ground import REACH
from ...style.jumps import JumpShape
from ..locomotion.action import Locomotion
from .ballistics import Flight
from .centre import Boundary, Path
from .feet import Planted, planted_feet, pressure
from .momentum import counterbalanced
from .pose import Manner, posed
from .schedule import RATE, JumpSchedule

ROUGH_ROUNDS = 4  # before the trunk is counterbalanced
ROUNDS = 12  # and after
KNEE_SPEED = math.radians(980)  # a second: a knee that would straighten faster leaves the ground more bent
MOST_EDGE_KNEE = math.radians(75)
STRAIGHTEST = math.radians(8)  # of a knee in the air
LOCKED = math.radians(4)  # and of one that bears the body
SCUFF, SCUFF_TIME = 0.02, 0.06  # metres that a free foot keeps above the ground, and seconds in which it gets there
BUMP = 0.1  # metres
SPEED_DECAY = 0.13  # seconds in which a leg in the air loses the speed that the ground gave it


@dataclass(frozen=True, eq=False)
class Design:
    """All that decides a jump. Lengths are the body's metres."""

    schedule: JumpSchedule
    flight: Flight
    shape: JumpShape
    manner: Manner
    before: Locomotion
    after: Locomotion
    push: Contact  # the neighbours' own, at the take-off and at the landing
    catch: Contact
    take_off_knee: float  # radians: the least bend as it leaves
    landing_knee: float
    push_depth: float | None  # how far the centre of mass rises from the crouch to the take-off
    give_depth: float | None  # and sinks after the landing; None leaves them to the path


def perform(design: Design) -> Motion:
    """On the schedule's ticks."""
    schedule = design.schedule
    times = np.concatenate([[schedule.start - schedule.tick], schedule.times, [schedule.times[-1] + schedule.tick]])
    before = design.before.sample(times, times[0])
    after = design.after.sample(times, times[0])
    centres = [centre_of_mass(motion.body, motion.positions) for motion in (before, after)]
    first = _boundary(centres[0][:3], schedule.tick)
    last = _boundary(centres[1][-3:], schedule.tick)
    before, after = (sampled(motion, np.arange(1, len(times) - 1)) for motion in (before, after))

    across = ease(schedule.between(schedule.take_off, schedule.landing))
    local = posed(schedule, design.shape, design.manner, before, after)
    draft = replace(before, local=local, pelvis=mix(before.pelvis, after.pelvis, across[:, None]))
    feet = planted_feet(schedule, design.before, design.after, design.push, design.catch, design.flight.impact_speed)
    borne = pressure(draft.body, schedule, feet, np.array([first.position, last.position]))
    path = Path(schedule, first, last, draft.body.size)
    rough, _ = _on_path(design, draft, feet, borne, path, ROUGH_ROUNDS)
    draft = replace(draft, local=counterbalanced(schedule, draft, rough, borne))
    played, centre = _on_path(design, draft, feet, borne, path, ROUNDS)

    # The root goes where the centre of mass does, less the sway that the neighbours have about theirs.
    sway = mix(before.travel - centres[0][1:-1], after.travel - centres[1][1:-1], across[:, None])
    travel = centre + sway
    travel[:, 2] = mix(before.travel[:, 2], after.travel[:, 2], across)
    contacts = _contacts(schedule, before, after)
    return Motion(
        body=before.body,
        times=schedule.times,
        pelvis=played.pelvis,
        local=played.local,
        travel=travel,
        heading=mix(before.heading, after.heading, across),
        phase=np.where(across < 0.5, before.phase, after.phase),  # type: ignore[arg-type]
        running=mix(before.running, after.running, across),  # type: ignore[arg-type]
        contacts=contacts,
        events=_events(schedule, contacts),
    )


def _boundary(centres: Reals, tick: float) -> Boundary:
    earlier, now, later = centres
    return Boundary(now, (later - earlier) / (2 * tick), (later - 2 * now + earlier) / tick**2)


def _on_path(
    design: Design, draft: Motion, feet: Planted, borne: Reals, path: Path, rounds: int
) -> tuple[Motion, Reals]:
    """The draft with the pelvis and the legs that put the centre of mass on its path, and that path."""
    schedule, body = design.schedule, draft.body
    joints = leg_joints(body)
    turned = draft.local[:, 0]
    free = draft.local[:, joints]
    offsets = draft.positions - draft.pelvis[:, None]  # of each joint from the pelvis
    hips = offsets[:, joints[0]]
    edges = (schedule.take_off, schedule.pushing, -1), (schedule.landing, schedule.catching, 1)
    knees = design.take_off_knee, design.landing_knee
    heights = np.array([borne[tick, 2] for tick, _, _ in edges]) + path.first.position[2] - borne[0, 2]

    legs = free
    for _ in range(rounds):
        centre = path.solve(*_heights(design, heights), borne)
        pelvis = centre - centre_of_mass(body, offsets)
        pelvis[:, 2] += _within_reach(design, feet.ankles - pelvis[:, None] - hips)
        reaches = feet.ankles - pelvis[:, None] - hips
        heights += [_slack(design, reaches, *edge, knee) for edge, knee in zip(edges, knees, strict=True)]
        legs = _in_the_air(schedule, free, bent_legs(body, turned, free, reaches, feet.rotations))
        if schedule.is_leap:
            legs = _over_the_ground(design, turned, legs, pelvis[:, None] + hips)
        offsets[:, joints[1]], offsets[:, joints[2]] = (hips + part for part in leg_offsets(body, turned, legs))
    local = draft.local.copy()
    local[:, joints] = legs
    toes = [toe for side in SIDES for toe in body.chain("toe", side)[:1]]
    if len(toes) == 2:
        local[:, toes] = _in_the_air(schedule, local[:, None, toes], feet.toes[:, None])[:, 0]
    return replace(draft, pelvis=pelvis, local=local), centre


def _heights(design: Design, edges: Reals) -> tuple[dict[int, float], tuple[int, ...]]:
    """The heights that the path must keep to, by tick, and the ticks at which it turns."""
    schedule = design.schedule
    heights = {schedule.take_off: edges[0], schedule.landing: edges[1]}
    depths = zip((schedule.crouch, schedule.give), edges, (design.push_depth, design.give_depth), strict=True)
    lowest = {tick: edge - depth for tick, edge, depth in depths if depth is not None}
    return heights | lowest, tuple(lowest)


def _slack(design: Design, reaches: Reals, tick: int, sides: tuple[int, ...], inward: int, knee: float) -> float:
    """How much higher the body can be as it leaves the ground or meets it. `inward` points to the ticks on it."""
    body = design.before.context.body
    upper, lower = body.limb_bones[:, FEET][:, sides]
    reach = length(reaches[tick, sides])
    # Near the edge a leg of bend θ lengthens by about (upper + lower) / 2 * sin(θ / 2) for each radian.
    speed = np.abs(reach - length(reaches[tick + inward, sides])).max() * RATE
    needed = 2 * np.arcsin(np.minimum(2 * speed / (KNEE_SPEED * (upper + lower)), 1))
    wanted = limb.span(upper, lower, np.maximum(np.minimum(needed, MOST_EDGE_KNEE), knee))
    return float((wanted - reach).min())


def _in_the_air(schedule: JumpSchedule, free: Reals, planted: Reals) -> Reals:
    """`[ticks, joints, side, 4]`: the `planted` rotations on the ground, and the `free` ones joined to them off it."""
    own = quaternion.to_vector(free)
    held = quaternion.to_vector(planted)
    flight = schedule.landing - schedule.take_off
    decay = SPEED_DECAY * RATE
    offset = held - own
    for sides, tick, way in ((schedule.pushing, schedule.take_off, 1), (schedule.catching, schedule.landing, -1)):
        own[:, :, sides] += inertialized(offset[:, :, sides], tick, way, flight, min(decay, flight))
    if own.shape[1] > 1:
        knee = own[:, 1, :, 1]
        own[:, 1, :, 1] += soft_positive(STRAIGHTEST - knee, STRAIGHTEST) * _clear_of_the_ends(schedule)[:, None]
    return np.where(schedule.down[:, None, :, None], planted, quaternion.from_vector(own))


def _over_the_ground(design: Design, pelvis: Reals, legs: Reals, hips: Reals) -> Reals:
    """The legs, with the free one drawn up wherever it would scuff the ground as the other bends."""
    schedule = design.schedule
    body = design.before.context.body
    ankles = leg_offsets(body, pelvis, legs)[1]
    feet = quaternion.multiply(pelvis[:, None], legs[:, 0])
    for joint in (1, 2):
        feet = quaternion.multiply(feet, legs[:, joint])
    heights = body.ankles[:, 2]
    ends = np.array(
        [
            [(x, 0, -z) for x in np.linspace(-sole.heel, sole.tip, 5)]
            for sole, z in zip(body.soles, heights, strict=True)
        ]
    )
    soles = (hips + ankles)[:, :, None] + quaternion.rotate(feet[:, :, None], ends)
    highest = soles[..., 2] + REACH * body.leg
    highest[: schedule.take_off] = design.push.position[2] + BUMP * body.size  # what it jumps over is for the flight
    ground = design.before.context.ground.heights(flattened(soles), highest, 0.0)
    inside = _inside(schedule)
    room = np.nan_to_num(soles[..., 2] - ground, nan=np.inf).min(-1) - SCUFF * body.size * inside[:, None]
    (pushing,), (catching,) = schedule.pushing, schedule.catching
    room[schedule.take_off :, catching] = room[: (schedule.take_off + schedule.landing) // 2, pushing] = np.inf
    lift = -duck(room.T, round(SCUFF_TIME * RATE)).T * inside[:, None]
    lift[:, pushing] *= ease(2 * schedule.between(schedule.take_off, schedule.landing))
    lift[:, catching] *= 1 - ease(schedule.between(schedule.take_off, schedule.landing))
    lifted = bent_legs(body, pelvis, legs, ankles + lift[..., None] * UP, feet)
    return np.where(lift[:, None, :, None] > 0, lifted, legs)


def _within_reach(design: Design, reaches: Reals) -> Reals:
    """`[ticks]` how far the pelvis must sink, so that no knee that bears it locks."""
    schedule = design.schedule
    body = design.before.context.body
    upper, lower = body.limb_bones[:, FEET]
    longest = limb.span(upper, lower, LOCKED * _inside(schedule)[:, None])
    room = np.where(schedule.down, longest - length(reaches), np.inf).min(1)
    from_flight = np.maximum(schedule.take_off - schedule.ticks, schedule.ticks - schedule.landing)
    return duck(room, round(SCUFF_TIME * RATE)) * _inside(schedule) * ease(from_flight / (SCUFF_TIME * RATE))


def _inside(schedule: JumpSchedule) -> Reals:
    """1 but for the first and last moments, where the pose is a neighbour's."""
    return ease(np.minimum(schedule.ticks, schedule.end - schedule.ticks) / (SCUFF_TIME * RATE))


def _clear_of_the_ends(schedule: JumpSchedule) -> Reals:
    return ease(schedule.between(0, schedule.take_off)) * ease(schedule.between(schedule.end, schedule.landing))


def _contacts(schedule: JumpSchedule, before: Motion, after: Motion) -> tuple[Contact, ...]:
    start, take_off, landing, end = schedule.times[[0, schedule.take_off, schedule.landing, -1]].tolist()

    def held(motion: Motion, side: int, time: float) -> Contact:
        own = (each for each in motion.contacts if each.limb == f"foot.{SIDES[side]}")
        return min(own, key=lambda each: max(each.start - time, time - each.end))

    pushing = (replace(held(before, side, start), start=start, end=take_off) for side in schedule.pushing)
    catching = (replace(held(after, side, landing), start=landing, end=end) for side in schedule.catching)
    return (*pushing, *catching)


def _events(schedule: JumpSchedule, contacts: tuple[Contact, ...]) -> tuple[Event, ...]:
    count = len(schedule.pushing)
    lifts = (Event(contact.end, "lift", contact.limb) for contact in contacts[:count])
    landings = (Event(contact.start, "land", contact.limb) for contact in contacts[count:])
    stand = () if schedule.is_leap else (Event(contacts[-1].start, "stand"),)
    return (*lifts, *landings, *stand)
