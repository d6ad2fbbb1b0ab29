"""The `jump` command: from a stand or in stride, by a `height` or `to` a place.

Each try is performed in full and looked at. One that brushes something, or misses its height, is made again.
"""

import cmath
import math
from collections.abc import Callable

import numpy as np

from ...errors import GroundError, JobError
from ...job.job import Command
from ...maths.arrays import Reals
from ...maths.plane import ahead, flat, raised
from ..action import Action
from ..locomotion.action import Locomotion
from ..recorded import Recorded
from . import leap, standing
from .ballistics import DEEPEST_LANDING, HIGHEST_LANDING, HIGHEST_RISE, Flight
from .perform import Design, perform
from .runway import HIGHEST, Brink, Runway

# Metres and seconds, on the standard leg.
USUAL_HEIGHT = 0.25  # of a jump that gives none
LEAST_RISE = 0.02
ON_THE_SPOT = 0.2  # nobody turns for a jump this short
AIMED = math.radians(4)
STRAIGHT_AHEAD = math.radians(12)  # a gait in any other direction stops to jump
TOE_ROOM = 0.04  # from the tip of the foot to a brink
STAND_OFF = 0.3, 0.45, 0.2  # from a rise: metres; more for each metre of its height; and for each m/s with that
FULL_TUCK = 0.55  # the height of what takes one
LANDING_TUCK = 0.6  # the share of a climb that both legs are drawn up by, to land on it
SPARED = 0.33  # metres of rise that each metre of a drop spares
FOOT_AHEAD = 0.3  # of the body, as a leap lands
LEAST_CARRY = 0.6  # the share of its speed that a leap must keep
RUN_UP = 1.2  # seconds that are advised for one
TRIES = 7
RAISE = 0.02, 0.12  # of a jump that brushes something: more than it was short by, and the most in one try
HEIGHT_TOLERANCE = 0.003
SAFETY = 0.05  # by which a distance that would work is understated

Designer = Callable[[float, float], tuple[Design, Flight]]  # from the least rise, and the metres of further tuck


def plan_jump(walk: Locomotion, command: Command) -> tuple[list[Action], Locomotion]:
    body = walk.context.body
    runway = Runway(walk.context.ground)
    goal = None if command.to is None else runway.footing(walk.where(command.to))
    height = None if goal is not None else command.height or USUAL_HEIGHT * body.size
    if height is not None and height > HIGHEST_RISE * body.size:
        most = _understated(runway, HIGHEST_RISE * body.size)
        raise JobError(f'This body cannot jump {height:g} m high; give a "height" of at most {most}')

    walk.restyle(command)
    intent = walk.intent
    in_stride = intent.velocity.real >= leap.SLOWEST and abs(cmath.phase(intent.velocity)) < STRAIGHT_AHEAD
    if in_stride and goal is not None and _needs_both_feet(runway, walk, goal):
        _walk_up(runway, walk, goal)
        in_stride = False
    designer = _in_stride(runway, walk, goal) if in_stride else _from_a_stand(runway, walk, goal)
    design, motion = _performed(runway, designer, height)
    design.after.carry_on(intent)
    return [design.before, motion], design.after


def _performed(runway: Runway, designer: Designer, height: float | None) -> tuple[Design, Recorded]:
    size = runway.body.size
    rise = height or 0.0
    tuck = 0.0
    for count in range(1, TRIES + 1):
        design, flight = designer(rise, tuck)
        design.before.context.meter.tick()
        motion = perform(design)
        schedule = design.schedule
        short, where = runway.shortfall(schedule, motion)
        flown = motion.pelvis[schedule.take_off : schedule.landing, 2]
        miss = 0.0 if height is None else height - (flown.max() - flown[0])
        if abs(miss) > HEIGHT_TOLERANCE * size and count < TRIES and flight.rise <= rise:
            rise = max(rise + miss, LEAST_RISE * size)
        elif short <= 0:
            break
        elif height is not None or count == TRIES:
            remedy = 'give it more "height", or aim it with "to"' if height else "lower that, or jump from further off"
            raise runway.error("The jump does not clear what lies at", where, f"; {remedy}")
        else:
            more = min(short + RAISE[0] * size, RAISE[1] * size)
            rise = min(flight.rise + more, HIGHEST_RISE * size)
            tuck += 2 * (flight.rise + more - rise)  # what the legs cannot push, they draw up
    if (point := runway.collision(motion)) is not None:
        raise runway.error("The jump runs into something at", point, "; clear the way, or jump elsewhere")
    return design, Recorded("jump", motion)


def _needs_both_feet(runway: Runway, walk: Locomotion, goal: Reals) -> bool:
    """Whether a walker's goal is too far above or below its brink for one leg."""
    if walk.intent.running:
        return False
    start = walk.fork().head_for(goal)[0]
    if (brink := runway.brink(start, goal)) is None:
        return False
    return not -leap.DEEPEST_DROP[0] <= (goal[2] - brink.floor) / runway.body.size <= leap.HIGHEST_STEP


def _walk_up(runway: Runway, walk: Locomotion, goal: Reals) -> None:
    """To a stand at the brink before the goal."""
    speed = walk.intent.velocity.real * runway.body.tempo
    start, way = walk.head_for(goal)
    brink = runway.brink(start, goal)
    distance = 0.0 if brink is None else max(_nearest_ankle(runway, brink, 0.0), 0.0)
    walk.obey(Command("follow", speed=speed), np.array([start, start + raised(distance * way, 0)]))
    walk.wait_until_done()


def _nearest_ankle(runway: Runway, brink: Brink, speed: float) -> float:
    """How far along the way an ankle may be, to take off at that speed."""
    body = runway.body
    room = TOE_ROOM * body.size
    if brink.rise:
        room = STAND_OFF[0] * body.size + (STAND_OFF[1] + STAND_OFF[2] * speed / body.tempo) * brink.rise
    return brink.distance - max(sole.tip for sole in body.soles) - room


def _from_a_stand(runway: Runway, walk: Locomotion, goal: Reals | None) -> Designer:
    body = runway.body
    walk.obey(Command("stop"))
    place, heading = walk.halt()
    landing = place if goal is None else goal
    distance = abs(way := flat(landing - place))
    if distance > ON_THE_SPOT * body.size and abs(turn := cmath.phase(way / ahead(heading))) > AIMED:
        walk.wait_until_done()
        walk.obey(Command("turn", by=math.degrees(turn)))
    climb = _climb(runway, place, landing)
    if distance > (most := standing.longest(Flight.highest(body, climb))):
        raise _too_far(runway, landing, distance, most, "from a stand", "start nearer, or run up to it")
    least = standing.usual_rise(body.size, distance, climb) if goal is not None else 0.0
    least = max(least, Flight.lasting(body, climb, distance / most * Flight.highest(body, climb).seconds + 1e-3).rise)

    def designer(rise: float, tuck: float) -> tuple[Design, Flight]:
        flight = Flight.least(body, climb, max(rise, least)) if goal is not None else Flight(body, 0.0, rise)
        return standing.design(walk, landing, flight, _tuck(runway, place, landing, tuck, LANDING_TUCK)), flight

    return designer


def _in_stride(runway: Runway, walk: Locomotion, goal: Reals | None) -> Designer:
    if goal is not None:
        return _aimed(runway, walk, goal)
    body = runway.body
    take_off = leap.TakeOff.of(walk, walk.arrive())
    place = take_off.state.place
    way = ahead(take_off.state.heading)
    reach = take_off.reach()

    def designer(rise: float, tuck: float) -> tuple[Design, Flight]:
        flight = Flight(body, 0.0, rise)
        for _ in range(3):  # where it lands and how long it flies depend on each other
            flown = take_off.pace.flown(flight, take_off.pace.usual_speed)
            foot = runway.footing(place + raised((flown + reach) * way, 0), HIGHEST * body.size)
            flight = Flight.least(body, _climb(runway, place, foot), rise)
        if flight.rise > rise + SAFETY * body.size:
            raise runway.error("The jump does not get onto what lies at", foot, '; give it more "height"')
        return leap.design(take_off, foot - raised(reach * way, 0), flight, _tuck(runway, place, foot, tuck)), flight

    return designer


def _aimed(runway: Runway, walk: Locomotion, goal: Reals) -> Designer:
    """The body runs toward the goal, and leaves from a comfortable distance, or from the brink if that comes first."""
    body = runway.body
    start, way = walk.head_for(goal)
    distance = (flat(goal - start) / way).real
    pace = leap.RunUpPace(walk.intent.velocity.real * body.tempo, walk.intent.running, body.size)
    latest = distance
    if brink := runway.brink(start, goal):
        latest = _nearest_ankle(runway, brink, pace.speed) + walk.build.bearing[0].real * body.size
    floor = runway.floor_along(start, start + raised(max(min(latest, distance - body.leg), 0) * way, 0))

    def designer(rise: float, tuck: float) -> tuple[Design, Flight]:
        climb = goal[2] - floor
        usual = Flight.least(body, climb, max(rise, pace.usual_rise + SPARED * min(climb, 0), LEAST_RISE * body.size))
        span = pace.lean + pace.flown(usual, pace.usual_speed) + FOOT_AHEAD * body.size
        approach = walk.fork()
        spot = flat(start) + min(distance - span, latest) * way
        take_off = leap.TakeOff.of(approach, approach.arrive(spot, flat(start) + latest * way))
        place = take_off.state.place
        ball = np.array(take_off.contact.position)
        landing = goal - raised(take_off.reach() * way, 0)
        flown = (flat(landing - place) / way).real
        length = (flat(goal - ball) / way).real
        climb = _climb(runway, ball, goal)
        if pace.running and -climb > (deepest := leap.DEEPEST_DROP[1] * body.size):
            limit = f"in a run this body jumps down at most {_understated(runway, deepest)}"
            raise runway.error(
                "The jump to", goal, f" is {runway.ground.length_text(-climb)} down; {limit}: walk up to it"
            )
        if (
            flat(ball - start) / way
        ).real > latest + TOE_ROOM * body.size or flown < LEAST_CARRY * pace.speed * usual.seconds:
            room = runway.ground.length_text(span + RUN_UP * body.tempo * pace.speed)
            raise runway.error("There is no room to run up to the jump to", goal, f"; start it {room} from there")
        top_speed = take_off.pace.top_speed
        if (excess := flown - pace.flown(Flight.highest(body, climb), top_speed)) > 0:
            how = f"at {take_off.pace.speed:.1f} m/s"
            raise _too_far(runway, goal, length, length - excess, how, "aim it nearer, or come faster")
        # It flies higher than usual only if it must, and lower if it would else have to brake.
        needed, unbraked = (
            Flight.lasting(body, climb, flown / speed - pace.early(usual)).rise
            for speed in (top_speed, pace.usual_speed)
        )
        flight = Flight.least(body, climb, max(min(usual.rise, unbraked), needed, rise, LEAST_RISE * body.size))
        return leap.design(take_off, landing, flight, _tuck(runway, ball, goal, tuck)), flight

    return designer


def _climb(runway: Runway, start: Reals, landing: Reals) -> float:
    climb = float(landing[2] - start[2])
    size = runway.body.size
    way, most = ("up", HIGHEST_LANDING * size) if climb > 0 else ("down", DEEPEST_LANDING * size)
    if abs(climb) > most:
        limit = f"this body jumps {way} at most {_understated(runway, most)}"
        raise runway.error("The jump to", landing, f" is {runway.ground.length_text(abs(climb))} {way}; {limit}")
    return climb


def _tuck(runway: Runway, start: Reals, landing: Reals, more: float, bent: float = 0.0) -> float:
    """By how far anything on the way stands above the take-off, less the share of a climb that is `bent` anyway."""
    height = runway.top(start, landing) - start[2] + more - bent * max(landing[2] - start[2], 0)
    return min(max(height / (FULL_TUCK * runway.body.size), 0.0), 1.0)


def _too_far(runway: Runway, goal: Reals, distance: float, most: float, how: str, remedy: str) -> GroundError:
    limit = f"{how} this body jumps at most {_understated(runway, most - SAFETY * runway.body.size)}"
    return runway.error("The jump to", goal, f" is {runway.ground.length_text(distance)} long; {limit}: {remedy}")


def _understated(runway: Runway, metres: float) -> str:
    return runway.ground.length_text(math.floor(100 * metres) / 100)
