"""A jump from both feet to both feet."""

import math

import numpy as np

from ...maths.arrays import Reals
from ...maths.plane import flat
from ..action import State
from ..locomotion.action import Locomotion
from .ballistics import EDGE_KNEE, Flight
from .perform import Design
from .pose import Manner
from .schedule import RATE, JumpSchedule

# Metres and seconds, on the standard leg.
SETTLING = 0.1  # from the last step to the countermovement
FLOWN = 0.55  # the share of a jump's length that the centre of mass flies; the rest is lean and reach
FASTEST = 2.1  # m/s along the ground
HOP, RISE_PER_METRE = 0.11, 0.11  # the rise of a jump on the spot, and what each metre of length adds
PUSH_TIME, GIVE_TIME = 1.9, 1.9  # each phase's seconds, over its depth divided by the speed at its edge
DEEPEST_PUSH = 0.42
DEEPEST_GIVE = 0.36
HARDEST_GIVE = 21.5  # m/s², on average: a landing that would be harder goes deeper
FULL_SQUAT = 0.47
LOW_EDGE = 0.05  # by which each m/s along the ground lowers the take-off and the landing, as the legs slant
LOW_LANDING = 0.07  # metres of people's give that are used up before a landing at 1 m/s, as the feet reach ahead
BENT_ALREADY = 0.6  # the share of the bend that gets it onto something, which the give cannot use again
DEPTH_POWER = 0.45  # depths grow as this power of the flight's height
UPRIGHT = 0.7  # the lean of a jump on the spot, against one that flies at 1 m/s or more
STOOP = math.radians(13), math.radians(40)  # in the give, for each fall like people's; and the most
MOST_EFFORT = 1.3  # against people's, that shows in the arms
FORWARD_EFFORT = 0.3  # what a speed along the ground costs, against the same speed upward
SPARED = 0.2  # metres of rise that each metre of a drop spares
LEAST_RISE = 0.04
CROUCH_TIME = 0.75, 0.25  # of people's: with no effort, and what one like theirs adds
RECOVERY_TIME = 0.7  # of people's; each metre to rise adds as much as all of it
CLIMB_AS_FALL = 4.0  # falls like people's that stoop the body as much as a metre of bend at the landing
VIGOUR = 0.55, 0.45  # of a jump with no effort, and what one like people's adds


def usual_rise(size: float, distance: float, climb: float) -> float:
    """Someone who jumps down lets the fall do the work."""
    return max(HOP * size + RISE_PER_METRE * distance + SPARED * min(climb, 0.0), LEAST_RISE * size)


def longest(flight: Flight) -> float:
    return FASTEST * flight.body.tempo * flight.seconds / FLOWN


def design(walk: Locomotion, landing: Reals, flight: Flight, tuck: float) -> Design:
    """`walk` ends in a stand, and the body is to stand at `landing`."""
    body = walk.context.body
    shape = walk.plan.gait.curves.jump("standing")
    size, tick = body.size, body.tempo / RATE
    place, heading = walk.halt()
    speed = FLOWN * abs(flat(landing - place)) / flight.seconds
    effort = flight.rise * (1 + FORWARD_EFFORT * (speed / flight.launch_speed) ** 2) / (size * float(shape.rise))
    fall = max(flight.rise - flight.gain, 0.0) / (size * float(shape.rise))
    haste = speed / body.tempo
    low = LOW_EDGE * haste
    push = size * min(float(shape.push) * effort**DEPTH_POWER, DEEPEST_PUSH - low)
    give = size * (float(shape.give) * fall**DEPTH_POWER - LOW_LANDING * min(haste, 1))
    give = min(give, size * (DEEPEST_GIVE - low) - BENT_ALREADY * flight.drawn_up)
    give = max(give, min(flight.impact_speed**2 / (2 * HARDEST_GIVE), size * FULL_SQUAT))

    crouching, _, _, recovering = shape.phases * body.tempo
    seconds = (
        crouching * (CROUCH_TIME[0] + CROUCH_TIME[1] * min(effort, 2)),
        PUSH_TIME * push / flight.launch_speed,
        flight.seconds,
        GIVE_TIME * give / flight.impact_speed,
        recovering * (RECOVERY_TIME + (give + flight.drawn_up) / size),
    )
    crouch, take_off, landed, lowest, end = np.rint(np.cumsum(seconds) / tick).astype(int).tolist()
    start = max(walk.done, walk.clock.time(walk.now)) + SETTLING * body.tempo
    schedule = JumpSchedule(start, tick, crouch, take_off, landed, lowest, end, (0, 1), (0, 1))
    walk.end = start

    times = schedule.times
    after = walk.resumed(State(times[-1], landing, heading, walk.plan.gait, walk.steps_by(start), times[-1]))
    return Design(
        schedule=schedule,
        flight=flight,
        shape=shape,
        manner=Manner(
            vigour=VIGOUR[0] + VIGOUR[1] * min(effort, MOST_EFFORT),
            lean=UPRIGHT + (1 - UPRIGHT) * min(haste, 1),
            stoop=min(STOOP[0] * (fall + CLIMB_AS_FALL * flight.drawn_up / size), STOOP[1]),
            tuck=tuck,
        ),
        before=walk,
        after=after,
        push=walk.sample(times[:1], start).contacts[-1],
        catch=after.sample(times[-1:], times[-1]).contacts[-1],
        take_off_knee=EDGE_KNEE,
        landing_knee=flight.landing_knee,
        push_depth=push,
        give_depth=give,
    )
