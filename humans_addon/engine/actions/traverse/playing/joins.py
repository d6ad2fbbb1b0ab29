"""Joins a crossing to the walks on either side of it: in stride, where the body changes over while one foot swings."""

import math
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ....body.body import FEET, HANDS, LIMBS, OUTWARD, SIDES
from ....body.physique import Physique
from ....maths import quaternion
from ....maths.arrays import LEFT, UP, Reals, cross, dot, length, point_of, unit
from ....maths.plane import ahead, bearing, flat, flattened, raised
from ....maths.signals import mix
from ....motion import Contact, Motion
from ....motion.editing import Feet, mixed, planted, sampled
from ....solve.posed import Posed, aims_of
from ....solve.stance import (
    BEND,
    FREE,
    HIPS,
    NOD,
    PITCH,
    ROLL,
    SIZE,
    SOLE,
    STANCE_SIZE,
    SWIVEL,
    TILT,
    TWIST,
    YAW,
    Grasp,
    Stance,
)
from ...action import State
from ...locomotion.action import Locomotion

# Metres, radians and seconds, on the standard leg.
JOIN = 0.36  # in which a walk and a crossing change over
_LAST_STEPS = 2.5  # before a walk stands, in which it may be taken over
_ASTRAY = 0.8, 0.7  # the furthest that a foot may then be from its place, and from its heading
_SLOWING, _SLOWEST = 0.7, 0.6  # the hips go on to their first key at this share of their speed, or else at this one
_LONGER = 0.25  # of its time, that a last step takes if it goes further than the walk's
_FLAT = 0.02  # for which that foot must have been down, so that the body is no longer running
_STEP = 0.08  # the least that is one
_SWING = 0.43  # of the foot that steps back into a walk
_BOTH_FEET = 0.1  # at least, before that
_HALF_STEP, _HALF_TRACK = 0.27, 0.07  # from the other ankle to the body as it lands: ahead for each m/s, and aside
_EAGER = 0.2  # by which a walk from a stand sets off before the crossing has ended
_INSTANT = 1e-4
_UNREAD = 3  # ticks before a walk begins
_TICK = 1 / 60


@dataclass(frozen=True, eq=False)
class Join:
    stances: list[Stance]
    velocity: Reals  # of the pose at that end
    time: float  # of the clip


def entry(physique: Physique, walk: Locomotion, stances: list[Stance], earliest: float, slowness: float) -> Join:
    """Takes over a walk that would stand as the first stance does, as a foot lifts for one of its last steps.

    That is the foot which the crossing leaves standing, or with which it steps ahead.
    """
    tempo = physique.original.tempo
    stand = stances[0]
    done = max(walk.done, earliest)
    contacts = walk.sample(np.array([done]), max(done - _LAST_STEPS * tempo, earliest)).contacts
    own = {foot: [each for each in contacts if each.limb == LIMBS[foot]] for foot in FEET}
    lifts = {foot: own[foot][-2].end for foot in FEET if len(own[foot]) > 1 and own[foot][-2].end >= earliest}
    last = {foot: _grasp(walk, own[foot][-1], stand.yaw) for foot in FEET}
    for foot in dict.fromkeys((_anchor(stances), *sorted(lifts, key=lifts.__getitem__, reverse=True))):
        if foot not in lifts:
            continue
        other = next(each for each in own[foot ^ 1] if each.end > lifts[foot])
        soles = {foot: _grasp(walk, own[foot][-2], stand.yaw), foot ^ 1: _grasp(walk, other, stand.yaw)}
        if other.start < lifts[foot] - _FLAT * tempo and _is_near(soles[foot ^ 1], last[foot ^ 1]):
            start = lifts[foot] + _INSTANT
            swing = max((own[foot][-1].start - start) / tempo, JOIN) / slowness
            first, second, *rest = with_grasps(stances, last | {foot ^ 1: soles[foot ^ 1]})
            if second.grasps[foot ^ 1] != first.grasps[foot ^ 1]:  # it has to wait for this one
                second, *rest = first.after({}, gait=second.gait), second, *rest
            steps = second.grasps[foot] != first.grasps[foot]
            walking, velocity = _as_in(physique, first.after(soles), _up_to(walk, start))
            _, second, *rest = with_grasps([first, second, *rest], {hand: walking.grasps[hand] for hand in HANDS})
            first = walking
            slowing = abs(flat(second.pose - first.pose)) / max(_SLOWING * abs(flat(velocity)), _SLOWEST)
            seconds = max(second.seconds, swing, slowing / slowness)
            timing = {foot: (-seconds, min(swing * (1 + _LONGER * steps) - seconds, 0.0))}
            return Join(
                [first, replace(second, seconds=seconds, timing=second.timing | timing), *rest], velocity, start
            )
    first, *rest = with_grasps(stances, last)
    first, velocity = _as_in(physique, first, _up_to(walk, done))
    return Join([first, *rest], velocity, done)


def leaving(stances: list[Stance], in_stride: bool, slowness: float) -> list[Stance]:
    """The stances, with the time that it takes to change over to a walk at their end."""
    *earlier, stand = stances
    if not in_stride:
        return [*stances, stand.after({}, seconds=JOIN, flying=True)]
    foot = stepping_foot(stances)
    step = {foot: replace(stand.grasps[foot], point=point_of(stand.grasps[foot].at + raised(ahead(stand.yaw), 0)))}
    seconds = max(stand.seconds * slowness, _SWING + _BOTH_FEET)
    return [*earlier, stand.after(step, seconds=seconds, timing={foot: (-_SWING, 0.0)}, flying=True)]


def exit_from(
    physique: Physique, walk: Locomotion, stances: list[Stance], end: float, speed: float
) -> tuple[Join, Locomotion]:
    """The walk after stances that are `leaving`. It begins as their last foot comes down, or else from a stand.

    `walk` is the one before, and `speed` is for the standard leg.
    """
    size, tempo = physique.original.size, physique.original.tempo
    stand = stances[-1]
    start = end - JOIN * tempo
    state = State(start, stand.place * size, stand.yaw, walk.plan.gait, walk.steps_by(walk.end), end - _EAGER * tempo)
    if speed:
        foot = stepping_foot(stances)
        offset = complex(_HALF_STEP * speed - physique.body.balls[0, 0], OUTWARD[foot] * _HALF_TRACK)
        place = (stand.grasps[foot ^ 1].at + raised(ahead(stand.yaw) * offset, 0)) * size
        state = replace(state, time=end, place=place, busy_until=end, speed=speed * tempo, foot=FEET.index(foot))
    after = walk.resumed(state)
    # A walk knows its past only from where it is first asked. Asked any later, it would play what is still to change.
    times = np.array([start, end - (_UNREAD + 1) * _TICK * tempo, end - _UNREAD * _TICK * tempo])
    motion = after.sample(times if speed else start - np.array([_TICK, 0]) * tempo, start)
    contacts = (after.contact(state.steps - 1), after.contact(state.steps)) if speed else motion.contacts
    soles = {LIMBS.index(each.limb): _grasp(walk, each, stand.yaw) for each in contacts}
    *earlier, last = with_grasps(stances[::-1], soles)[::-1]
    last, velocity = _as_in(physique, last, sampled(motion, np.array([-2, -1])))
    pose = last.pose + _UNREAD * _TICK * velocity[:STANCE_SIZE]
    return Join([*earlier, replace(last, pose=pose)], velocity, end), after


def blended(crossing: Motion, walk: Motion, share: Reals) -> Motion:
    """The crossing, drawn toward the walk by that share on each frame. Each foot turns about its ball."""
    body = crossing.body
    feet = Feet.of(crossing), Feet.of(walk)
    balls = (each.ankles + quaternion.rotate(each.rotations, body.balls) for each in feet)
    rotations = quaternion.slerp(feet[0].rotations, feet[1].rotations, share[:, None])
    ankles = mix(*balls, share[:, None, None]) - quaternion.rotate(rotations, body.balls)  # type: ignore[call-arg]
    return planted(mixed(crossing, walk, share), Feet(ankles, rotations))


def first_feet(stances: list[Stance]) -> list[int]:
    """The one that moves first, or both."""
    return next(feet for pair in pairwise(stances) if (feet := _moved_feet(*pair)))


def _moved_feet(before: Stance, after: Stance) -> list[int]:
    return [foot for foot in FEET if before.grasps[foot] != after.grasps[foot]]


def _anchor(stances: list[Stance]) -> int | None:
    """None where it makes no difference."""
    foot, *other = first_feet(stances)
    old = stances[0].grasps[foot]
    new = next(stance.grasps[foot] for stance in stances if stance.grasps[foot] != old)
    if other:
        return None
    if new.kind != SOLE or abs(new.point[2] - old.point[2]) > _STEP:
        return foot ^ 1
    return foot if (flat(new.at - old.at) / ahead(stances[0].yaw)).real > _STEP else None


def _is_near(sole: Grasp, place: Grasp) -> bool:
    return bool(length(sole.at - place.at) < _ASTRAY[0] and abs(sole.yaw - place.yaw) < _ASTRAY[1])


def stepping_foot(stances: list[Stance]) -> int:
    """The foot that moves last."""
    return (*_moved_feet(*stances[-2:]), FEET[0])[0]


def _grasp(walk: Locomotion, contact: Contact, yaw: float) -> Grasp:
    """Of one of the walk's steps, with its heading near `yaw`."""
    body = walk.context.body
    side = SIDES.index(contact.limb[-1])
    forward, left, up = quaternion.rotate(quaternion.about(UP, -contact.yaw), np.array(contact.normal)).tolist()
    bank, pitch = -math.asin(left), math.atan2(forward, up)
    onward = raised(flat(body.balls[side]) / body.size - walk.build.bearing[side], 0)  # a foot without toes has its tip
    point = np.array(contact.position) / body.size + quaternion.rotate(
        quaternion.from_angles(bank, pitch, contact.yaw), onward
    )
    return Grasp(SOLE, point_of(point), bearing(ahead(contact.yaw), yaw), pitch, bank=bank)


def with_grasps(stances: list[Stance], grasps: dict[int, Grasp]) -> list[Stance]:
    """With these in place of the first stance's own, for as long as those stay."""
    found = stances.copy()
    for limb, grasp in grasps.items():
        for index, stance in enumerate(found):
            if stance.grasps[limb] != stances[0].grasps[limb]:
                break
            found[index] = replace(stance, grasps=(*stance.grasps[:limb], grasp, *stance.grasps[limb + 1 :]))
    return found


def _up_to(walk: Locomotion, time: float) -> Motion:
    return walk.sample(time - np.array([_TICK, 0]) * walk.context.body.tempo, time)


def _as_in(physique: Physique, stance: Stance, motion: Motion) -> tuple[Stance, Reals]:
    """The stance in the pose that is nearest to the second of two frames a tick apart, and that pose's velocity."""
    body = physique.body
    rotations = motion.rotations
    positions = motion.positions / physique.original.size
    poses = np.zeros((2, SIZE))
    poses[:, HIPS] = positions[:, body.limb_joints[FEET, 0]].mean(1)
    across = quaternion.rotate(rotations[:, 0], LEFT)
    poses[:, YAW] = stance.yaw + np.angle(flattened(across) / (1j * ahead(stance.yaw)))
    poses[:, ROLL] = np.arcsin(across[:, 2])
    level = quaternion.from_angles(poses[:, ROLL], 0.0, poses[:, YAW])
    poses[:, PITCH] = quaternion.twist(quaternion.relative(level, rotations[:, 0]), LEFT)
    chest = rotations[:, physique.spine[-1]]
    poses[:, [BEND, TWIST]] = quaternion.to_vector(quaternion.relative(rotations[:, 0], chest))[:, 1:]
    poses[:, NOD] = quaternion.twist(quaternion.relative(chest, rotations[:, physique.head]), LEFT)
    for foot in FEET:
        grasp = stance.grasps[foot]
        sole = quaternion.from_angles(grasp.bank, grasp.pitch, grasp.yaw)
        heel = quaternion.twist(quaternion.relative(sole, rotations[:, body.limb_joints[foot, 2]]), LEFT)
        poses[:, TILT.start + foot] = np.maximum(heel, 0)

    wrists = positions[1, body.limb_joints[HANDS, 2]] - positions[1, body.limb_joints[HANDS, 0]]
    wrists = quaternion.rotate(quaternion.about(UP, -poses[1, YAW]), wrists) / physique.lengths[list(HANDS), None]
    grasps = (*(Grasp(FREE, point_of(wrist)) for wrist in wrists), *stance.grasps[FEET[0] :])
    posed = Posed(physique, poses[1], aims_of(grasps))
    own, wanted = (quaternion.rotate(each, LEFT) for each in (posed.upper_turns, rotations[1, body.limb_joints[:, 0]]))
    turns = np.arctan2(dot(cross(own, wanted), unit(posed.ends - posed.roots)), dot(own, wanted))
    poses[:, SWIVEL] = turns * OUTWARD * [1, 1, -1, -1]
    return replace(stance, grasps=grasps, pose=poses[1, :STANCE_SIZE]), (poses[1] - poses[0]) / _TICK
