"""A jump in stride, from one foot to the other."""

import math
from dataclasses import dataclass, replace

import numpy as np

from ...body.body import SIDES
from ...maths.arrays import Reals
from ...maths.plane import ahead, flat
from ...maths.signals import ramp
from ...motion import Contact
from ..action import State
from ..locomotion.action import Locomotion
from .ballistics import EDGE_KNEE, Flight
from .perform import Design
from .pose import Manner
from .schedule import RATE, JumpSchedule

# Metres and seconds, on the standard leg. Pairs are a walker's and a runner's.
SLOWEST = 0.7  # m/s: anyone slower stops to jump
DEEPEST_DROP = 0.55, 0.72  # that one leg can take; a walker stops to jump further
HIGHEST_STEP = 0.4  # or higher
USUAL_RISE = 0.13, 0.2
PUSH_SHARE = 0.78, 0.92  # of the gait's own stance, up to the take-off
LEAN = 0.22, 0.33  # from the ball of the foot to the body, as it leaves
CARRY = 1.1, 0.95  # the usual speed in flight, over that of the gait
BOOST = 0.85, 0.3  # m/s that the push can add
IDLE_KNEE = math.radians(45), math.radians(80)  # more bend, at a take-off with no push, which shortens the fall
BEFORE_THE_STEP = 0.08  # seconds by which a walker's leap ends before the other foot lands
VIGOUR = 0.55, 0.45  # of a leap at no speed, and what `FULL_SPEED` adds
FULL_SPEED = 3.0
WALKING_DEPTH = 0.075  # metres of a walker's push and give, for each m/s of the flight's rise and fall
HEEL_RISE = 0.12  # and the least, most of which the heel's rise and fall takes up
DEPTH_TIME = 1.9  # their seconds, over that
STOOP = math.radians(5)  # in the give, for each m/s of the fall
EARLY = 0.04, 0.03  # metres further ahead that a runner's foot lands; and more for each m/s beyond a soft landing
SOFT_LANDING = 2.0  # m/s
HARD_LANDING = 2.9  # m/s
BRAKING = 31.0  # m/s² at which a runner stops such a fall
ONSET = 0.027  # seconds that this force comes late
GATHERING_FALL = 1.3  # m/s beyond a soft landing, at which the trailing leg is brought right under the body
GATHERING_BEND = 0.2  # and the metres of bend at the landing that do the same
STAYING_LOW = 0.8  # the share of the bend that it needed to get up there, which the gait then takes over
CLIMBING = 4.0  # m/s of fall that slow a runner as much as a metre of that bend
SINKING = 0.25  # metres for each m/s more
LOWEST = 0.3  # and the most, which leaves the other knee clear of the ground
DEEPEST_GIVE = 0.4  # on one leg
SLOWING = 0.1  # the share of a runner's speed that each m/s more costs
LEAST_SPEED = 0.9  # and the share that is always left, as the landing itself brakes the body too


@dataclass(frozen=True)
class RunUpPace:
    """Of the gait that leaps, in the body's metres and seconds."""

    speed: float
    running: bool
    size: float

    @property
    def usual_rise(self) -> float:
        return USUAL_RISE[self.running] * self.size

    @property
    def lean(self) -> float:
        return LEAN[self.running] * self.size

    def early(self, flight: Flight) -> float:
        """The seconds by which a runner lands ahead of the gait's own step, to have the foot further out in front."""
        return (EARLY[0] + EARLY[1] * _hardness(flight)) * self.size * self.running / self.speed

    def flown(self, flight: Flight, speed: float) -> float:
        """From the take-off to where the gait's own step lands."""
        return speed * (flight.seconds + self.early(flight))

    @property
    def usual_speed(self) -> float:
        return CARRY[self.running] * self.speed

    @property
    def top_speed(self) -> float:
        return self.speed + BOOST[self.running] * math.sqrt(self.size)


@dataclass(frozen=True, eq=False)
class TakeOff:
    walk: Locomotion
    contact: Contact
    start: float  # the other foot is in the air from then on
    time: float
    state: State  # of the gait at that time, were it to go on

    @classmethod
    def of(cls, walk: Locomotion, step: int) -> "TakeOff":
        """From the step with that number."""
        body = walk.context.body
        contact = walk.contact(step)
        start = max(contact.start, walk.contact(step - 1).end)
        running = walk.plan.intent.running
        tick = body.tempo / RATE
        time = contact.start + PUSH_SHARE[running] * (contact.end - contact.start)
        time = start + round((time - start) / tick) * tick
        walk.end = start
        motion = walk.sample(np.array([time - tick, time]), time)
        state = State(
            time=time,
            place=motion.travel[1],
            heading=float(motion.heading[1]),
            gait=walk.plan.gait,
            steps=step,
            busy_until=time,
            speed=abs(flat(motion.travel[1] - motion.travel[0])) / tick,
            running=running,
            foot=1 - SIDES.index(contact.limb[-1]),
        )
        return cls(walk, contact, start, time, state)

    @property
    def pace(self) -> RunUpPace:
        return RunUpPace(self.state.speed, self.state.running, self.walk.context.body.size)

    def landed(self, time: float, place: Reals, flight: Flight) -> State:
        """Whoever lands hard or high stays low for a step or two. A runner also slows, which lengthens its stance."""
        body = flight.body
        excess = _hardness(flight)
        crouch = min(SINKING * excess, LOWEST) * body.size + STAYING_LOW * flight.drawn_up
        excess += CLIMBING * flight.drawn_up / body.size
        speed = self.state.speed * max(1 - SLOWING * excess * self.state.running, LEAST_SPEED)
        return replace(self.state, time=time, place=place, busy_until=time, speed=speed, crouch=crouch)

    def reach(self) -> float:
        """How far ahead of the body the ankle lands."""
        after = self.walk.resumed(self.state)
        step = next(step for step in after.plan.steps if step.number == 0)
        way = step.hold.place * after.build.size - flat(self.state.place)
        return (way / ahead(self.state.heading)).real - step.shift * after.build.size


def _hardness(flight: Flight) -> float:
    """The m/s by which a landing is harder than a soft one."""
    return max(flight.impact_speed / flight.body.tempo - SOFT_LANDING, 0.0)


def design(take_off: TakeOff, landing: Reals, flight: Flight, tuck: float) -> Design:
    """`landing` is on the ground under the body as its foot comes down."""
    walk, foot = take_off.walk, take_off.state.foot
    body = walk.context.body
    tick = body.tempo / RATE
    leaving = round((take_off.time - take_off.start) / tick)
    landed = leaving + round(flight.seconds / tick)
    time = take_off.start + landed * tick
    state = take_off.landed(time + take_off.pace.early(flight), landing, flight)

    onward = walk.resumed(state)
    catch = onward.contact(state.steps)
    following = onward.contact(state.steps + 1)
    end = landed + math.floor((min(catch.end, following.start - BEFORE_THE_STEP * body.tempo) - time) / tick)
    crouch, give = leaving // 2, (landed + end) // 2
    push_depth = give_depth = None  # a runner has no time to choose how low to go
    if not state.running:
        push_depth, give_depth = (WALKING_DEPTH * body.tempo * v for v in (flight.launch_speed, flight.impact_speed))
        push_depth = max(push_depth, HEEL_RISE * body.size)
        give_depth = min(max(give_depth, HEEL_RISE * body.size) + state.crouch / 3, DEEPEST_GIVE * body.size)
        crouch = max(leaving - round(DEPTH_TIME * push_depth / flight.launch_speed / tick), leaving // 3)
        give = min(landed + round(DEPTH_TIME * give_depth / flight.impact_speed / tick), give)
    elif flight.impact_speed > HARD_LANDING * body.tempo:  # left to itself, the path would sink to a squat
        stopping = flight.impact_speed / BRAKING + ONSET * body.tempo
        give_depth = flight.impact_speed * (stopping + ONSET * body.tempo) / 2
        give = min(landed + round(stopping / tick), give)
    schedule = JumpSchedule(take_off.start, tick, crouch, leaving, landed, give, end, (1 - foot,), (foot,))
    after = walk.resumed(replace(state, busy_until=float(schedule.times[-1])))
    shape = walk.plan.gait.curves.jump("leap")
    fall = flight.impact_speed / body.tempo
    haste = min(state.speed / (FULL_SPEED * body.tempo), 1)
    gather = float(ramp(_hardness(flight) / GATHERING_FALL + flight.drawn_up / (GATHERING_BEND * body.size)))
    idle = max(1 - flight.launch_speed / (SOFT_LANDING * body.tempo), 0)
    return Design(
        schedule=schedule,
        flight=flight,
        shape=shape if foot == 1 else shape.mirrored(),
        manner=Manner(VIGOUR[0] + VIGOUR[1] * haste, 1.0, STOOP * fall, tuck, gather),
        before=walk,
        after=after,
        push=take_off.contact,
        catch=catch,
        take_off_knee=EDGE_KNEE + IDLE_KNEE[state.running] * idle,
        landing_knee=flight.landing_knee,
        push_depth=push_depth,
        give_depth=give_depth,
    )
