"""The step planner: when each foot lifts and lands to keep up with the travel."""

import cmath
import math
import random
from dataclasses import replace
from functools import cached_property, lru_cache

from ....maths.signals import between
from .. import pace
from ..travel.survey import QUICKEST_TREAD, RISER
from ..travel.travel import Intent
from .footholds import Placer
from .step import FormerAim, Step, last_of
from .treads import SOUND, Foothold

# Seconds. Pairs are a walker's and a runner's.
REACTION = 0.08  # a foot that lifts sooner than this after a command goes on as timed
RUNNER_REACTION = 1.5  # and a runner's for that many times longer
STEADY_AFTER = 0.1  # the travel has settled, from which the rhythm no longer changes
RHYTHM_AHEAD = 0.25  # after a landing: the moment whose speed sets the next step's rhythm
STANCE_BEHIND = 0.3  # and the share of a step before it whose speed sets the stance
SLOWING = 1.085  # the most that one step interval may exceed the one before
LONGER_BEFORE, LONGER_THAN_DUE = (
    1.15,
    1.2,
)  # times the rhythm's interval, that the last one and this one count as at most
SHORTEST_SWING = 0.85  # of the rhythm's
SHORTEST_STANCE, LIFTS_APART = 0.1, 0.1
LONGEST_FLIGHT, MOST_EARLY = 0.17, 0.07  # for which, and by which, a foot that is left far behind lifts early
QUICKEST_STEP = 0.25
FIRST_RHYTHM, LONGEST_FIRST_SWING = 0.35, 0.46  # after a command to a standing body
LEADING_AHEAD = 0.8  # after it: the moment whose course picks the first foot
LEADING_SPEED, LEADING_TURN = 0.1, 0.05  # the m/s aside, and else the radians, that do so
ENDING, LAST_STEPS = 1.5, 0.85  # before the travel ends: a foot that lands may stay, and goes to where it will stand
LONG_AGO, USUAL_INTERVAL = 100.0, 0.55  # of the steps that a standing body is given
PAST_STEPS = 9  # that a body in stride is given, for the filters that look back

# The rhythm.
WALK_STANCE, RUN_STANCE = 1.12, 0.9  # the most metres that the body passes over one foot; beyond, it steps more quickly
CROUCH_COST = 1.4  # the share of that which bent legs lose, for each metre of crouch
LIMP_COST = 0.14  # and which the uneven steps of a full limp do
LIMP_HURRY, LIMP_STANCE = (0.16, 0.08), 0.12  # the shares by which those steps differ in time, and their stances
SMALL_FOOT_STEP = 0.33  # by this share a walk's steps are shorter on a tiny foot, or each would be a lunge
SHORT_ARCH_STEP = 0.25, 0.21  # and on a foot that cannot push far behind
RUNNER_SIZES = 0.88, 1.2  # of the standard leg: adults between these run at much the same cadence
MOST_UNEVEN = 0.4  # the share by which a style may draw out one foot's steps, or hurry them
TAKE_STRIDE = 0.04  # the most by which one take's steps are longer and slower than the average, as a share
QUICK_FEET = 0.23  # the share by which steps are quicker in a scramble
SCRAMBLING_PUSH, SCRAMBLING_TURN = 3.5, 2.0  # the m/s² and radians a second that make one
MOMENT = 0.1  # seconds on either side over which a turn's rate is taken
TURNING, TURNING_ON_A_WAY = 0.1, 0.3  # radians by which the head leads, from which a slow body steps briskly
IN_GEAR = 0.05  # of the amount of running, within which a loop's beat holds
SIDE_STEP_EASE = 0.65  # the share of its rhythm's speed that a walker may give up, for side-steps on stairs
JITTER = 0.012, 0.005, 0.014  # between steps: a share of the interval, metres aside, and radians of toe-out
DICE = 251  # steps after which that repeats

# Treads.
FORESIGHT = 3  # steps that lengthen or shorten, so that the next one meets its tread
WORTH_PREPARING = 0.02  # metres by which it would have to reach
RETIMED, MOST_RETIMING = 0.8, (-0.14, 0.25)  # the share of that which its own timing makes up, and of its interval
PASSED_AFTER = 0.3  # seconds after it lands that the body is over a foot
CREEP = 0.3  # m/s that keep a ratio of speeds sane
OTHER_TREAD = 0.03  # metres higher or lower

# Metres.
FURTHEST, HEEL_RISE = 0.27, 0.13  # from under the hips, for a runner's flat foot; and beyond its tip on a raised heel
SIDE_REACH = 0.7  # the share of a distance aside that counts toward that
LONGEST_LANDING, SPEED_COST = 0.52, 0.022  # from under the hips, less this many for each m/s
REACHING_RUN = 1 / 3, 1 / 2  # the amounts of running from which those two hold in full
MOST_SHORTENED, SHORT_ENOUGH = 0.2, 0.5  # off a runner's braking step, while it is longer than this
KEEPING_UP = 0.9  # and than this share of what its speed covers
PLANTING = 0.12  # by which it may be longer in an all-out stop

# A foot in the air that changes its aim.
LEEWAY, LONGEST_NOTICE = 6.0, 0.55  # metres for the cube of the seconds that are left, up to so many
TURN_LEEWAY = 0.4  # metres that a radian counts as
STRETCHING, STRETCHED = (0.45, 0.25), 0.8  # seconds left, between which a runner's leg loses this share of it


def first_stand(placer: Placer) -> list[Step]:
    """Both feet, as if they had landed long ago."""
    holds = [placer.standing(side) for side in (0, 1)]
    return [
        Step(side - 1, side, side - LONG_AGO - 1, side - LONG_AGO, hold, hold, USUAL_INTERVAL, standing=True)
        for side, hold in enumerate(holds)
    ]


class StepPlanner:
    """Plans the steps along one travel, after those that were under way at `now`."""

    def __init__(self, placer: Placer, intent: Intent, now: float) -> None:
        self.placer = placer
        self.intent = intent
        self.now = now
        self.walker = placer.walker
        self.gait = gait = placer.gait
        self.travel = travel = placer.travel
        self.agility = placer.agility
        build = placer.build
        # Factors on the step interval.
        self._walk_factor = gait.stride * (1 - SHORT_ARCH_STEP[0] * build.short_arch)
        self._walk_factor *= 1 - SMALL_FOOT_STEP * build.small_foot
        self._run_factor = (
            gait.stride / min(max(build.size, RUNNER_SIZES[0]), RUNNER_SIZES[1])
        ) ** pace.RUN_STRIDE_POWER
        self._run_factor *= 1 - SHORT_ARCH_STEP[1] * build.short_arch
        self._take_factor = 1 + TAKE_STRIDE * self.walker.deviation(gait.variation)
        self._span = (1 - CROUCH_COST * gait.crouch) * (1 - LIMP_COST * abs(gait.asymmetry))
        self._push = HEEL_RISE + float(build.tip[..., 0].mean())
        self._set_until = now + REACTION * (1 + RUNNER_REACTION * travel.at(travel.run, now).real)
        self._steady = max(travel.settled, now) + STEADY_AFTER if self.walker.terrain.level else math.inf
        self._goal = pace.rhythm_speed(intent.velocity * cmath.rect(1, -intent.swivel * intent.strafing))
        self._least = pace.least_speed(self._goal, intent.running)
        if not self.walker.terrain.level and not intent.running:
            self._least *= 1 - SIDE_STEP_EASE * intent.aside

    def under_way(self, since: float, phase: float) -> list[Step]:
        """The steps of a body that was already moving at `since`, `phase` strides after a left landing at `now`."""
        interval, _ = self._rhythm(self.now)
        land = self.now - 2 * interval * (phase + math.floor((self.now - since) / (2 * interval) - phase))
        steps = []
        for side, time in ((1, land - interval), (0, land)):
            hold = self.placer.rested(self.placer.passing(side, time, interval), time)[0]
            steps.append(Step(0, side, time - interval, time, hold, hold, interval))
        steps = StepPlanner(self.placer, self.intent, since).go_on(steps, self.now + 1e-6)
        return [replace(step, number=number) for number, step in enumerate(steps, 2 - len(steps))]

    def in_stride(self, side: int) -> list[Step]:
        """The steps of a body that has long been moving, up to step 0, in which this foot lands `now`."""
        interval, stance = self._rhythm(self.now)
        steps: list[Step] = []
        for number in range(-PAST_STEPS, 1):
            foot, land = (side + number) % 2, self.now + number * interval
            lift = land - 2 * interval * (1 - stance)
            if len(steps) < 2:
                hold = self.placer.rested(self.placer.passing(foot, land, interval), land)[0]
                steps.append(Step(number, foot, lift, land, hold, hold, interval))
            else:
                steps.append(self._step(steps, foot, lift, land, interval))
        return steps

    def drawn_out(self, steps: list[Step], count: int, share: float) -> list[Step]:
        """`steps`, and so many more that each take longer than the rhythm by that share."""
        steps = steps.copy()
        for _ in range(count):
            steps.append(replace(self._next(steps, self.now, share * steps[-1].interval), free=False))
        return steps

    def replan(self, before: list[Step]) -> list[Step]:
        """The steps of `before` that are under way, and the first new one."""
        steps: list[Step] = []
        for step in before:
            if step.lift < self._set_until:
                steps.append(self._reaimed(step, steps) if step.land > self.now else step)
        if self._stands(steps):
            return steps
        coming = before[len(steps)] if len(before) > len(steps) else None
        ready = min(
            coming.lift if coming else math.inf, self.now + self.agility.weight_shift / max(self.walker.build.size, 1)
        )
        if steps[-1].land < self.now and all(last_of(steps, side).standing for side in (0, 1)):
            return [*steps, self._from_rest(steps, coming.side if coming else self._leading_side(steps), ready)]
        return [*steps, self._fitted(steps, ready)]

    def go_on(self, steps: list[Step], until: float) -> list[Step]:
        """`steps`, and more until one lands after `until` or the body stands. The last few may yet change."""
        steps = steps.copy()
        while steps[-1].land < until and not self._stands(steps):
            step = self._next(steps, self.now)
            if abs(step.shift) > WORTH_PREPARING:
                self._prepare(steps, step)
                step = self._fitted(steps, self.now)
            steps.append(step)
        return steps

    def _prepare(self, steps: list[Step], coming: Step) -> None:
        """Retimes the last few steps, so that the coming one need not reach for its tread."""
        count = 0
        while count < FORESIGHT and steps[-1 - count].free and steps[-2 - count].lift > self._set_until:
            count += 1
        delay = self._delay(coming) / (count + 1)
        del steps[len(steps) - count :]
        for _ in range(count):
            steps.append(self._next(steps, self.now, delay))

    def _delay(self, step: Step) -> float:
        """How much later the body passes the place that the ground made this step take."""
        return step.shift / max(abs(self.travel.at(self.travel.velocity, step.land + PASSED_AFTER)), CREEP)

    def _fitted(self, steps: list[Step], ready: float) -> Step:
        step = self._next(steps, ready)
        if not step.shift or not self.intent.velocity:
            return step
        # On stairs people would rather reach for a tread than hurry to it.
        soonest = min(QUICKEST_TREAD - step.interval, 0.0) if abs(step.stepped) > RISER else -math.inf
        return replace(self._next(steps, ready, max(RETIMED * self._delay(step), soonest)), free=False)

    def _ending(self, time: float) -> bool:
        return not self.intent.velocity or (self.intent.arrives and time > self.travel.settled - ENDING)

    def _stands(self, steps: list[Step]) -> bool:
        ending = self._ending(max(steps[-1].land, self.now))
        return ending and all(self.placer.stands(side, last_of(steps, side).hold) for side in (0, 1))

    def _leading_side(self, steps: list[Step]) -> int:
        """The foot on the side that the body is about to go, else the one that has stood longer."""
        if self.walker.lead is not None and not steps[-1].number:
            return self.walker.lead
        off = [side for side in (0, 1) if not self.placer.stands(side, last_of(steps, side).hold)]
        if len(off) == 1 and not self.intent.velocity:
            return off[0]
        travel = self.travel
        soon = self.now + LEADING_AHEAD
        turn = (travel.at(travel.heading, soon) - travel.at(travel.heading, self.now)).real
        aside = travel.at(travel.velocity, soon).imag
        lead = aside if abs(aside) > LEADING_SPEED else turn
        return 1 - steps[-1].side if abs(lead) < LEADING_TURN else int(lead < 0)

    def _rhythm(self, time: float) -> tuple[float, float]:
        return self._steady_rhythm if time > self._steady else self._rhythm_at(time)

    @cached_property
    def _steady_rhythm(self) -> tuple[float, float]:
        return self._rhythm_at(math.inf)

    def _rhythm_at(self, time: float) -> tuple[float, float]:
        travel = self.travel
        speed = pace.rhythm_speed(travel.at(travel.velocity, time))
        run = travel.at(travel.run, time).real
        if self.walker.beat and self._goal and abs(run - self.intent.running) < IN_GEAR:
            return self.walker.beat
        turning = abs(travel.at(travel.look, time).real) > (TURNING_ON_A_WAY if self.intent.arrives else TURNING)
        least = pace.BRISK if turning or not self._goal else self._least
        interval, stance = self.gait.curves.rhythm(max(speed, least), run)
        interval *= self._walk_factor ** (1 - run) * self._run_factor**run
        interval *= self._take_factor * (1 - QUICK_FEET * self._scramble(time))
        interval *= 1 - self.placer.squeeze.shortening(time)
        longest = (WALK_STANCE + run * (RUN_STANCE - WALK_STANCE)) * self._span
        return min(interval, max(longest / (2 * stance * max(speed, least)), QUICKEST_STEP)), stance

    def _shape(self, time: float) -> list[float]:
        """See `BlendSpace.steps`."""
        return self._steady_shape if time > self._steady else self._shape_at(time)

    @cached_property
    def _steady_shape(self) -> list[float]:
        return self._shape_at(math.inf)

    def _shape_at(self, time: float) -> list[float]:
        travel = self.travel
        return self.gait.curves.step(travel.at(travel.velocity, time).real, travel.at(travel.run, time).real)

    def _own_timing(self, name: str, side: int, time: float) -> float:
        curves = self.gait.curves
        return curves.own_timing(name, side, self.travel.at(self.travel.run, time).real) if curves.offsets else 0.0

    def _scramble(self, time: float) -> float:
        """From 0 to 1: how far an urgent body is from going steadily."""
        if not self.agility.urgency:
            return 0.0
        travel = self.travel
        before, after = (travel.at(travel.hips, time + shift) for shift in (-MOMENT, MOMENT))
        push = abs(travel.at(travel.acceleration, time)) / SCRAMBLING_PUSH
        turn = abs(after - before) / (2 * MOMENT) / SCRAMBLING_TURN
        return self.agility.urgency * min(max(push, turn, not self.intent.velocity), 1.0)

    def _jitter(self, number: int) -> tuple[float, ...]:
        """How this step differs from the others, in timing, width and toe-out. A stop is stepped with care."""
        amount = self.gait.variation if self.intent.velocity else 0.0
        timing, width, toe_out = _dice(self.walker.seed)[number % DICE]
        return amount * JITTER[0] * timing, amount * JITTER[1] * width, amount * JITTER[2] * toe_out

    def _from_rest(self, steps: list[Step], side: int, ready: float) -> Step:
        interval, stance = self._rhythm(self.now + FIRST_RHYTHM)
        return self._step(steps, side, ready, ready + min(2 * interval * (1 - stance), LONGEST_FIRST_SWING), interval)

    def _next(self, steps: list[Step], ready: float, delay: float = 0.0) -> Step:
        last = steps[-1]
        own = last_of(steps, 1 - last.side)
        interval = min(self._rhythm(last.land + RHYTHM_AHEAD)[0], self._slowest_after(last))
        _, stance = self._rhythm(last.land - STANCE_BEHIND * last.interval)
        stance += self._own_timing("stance", own.side, last.land)
        swing = (1 - stance) * (interval + min(last.interval, LONGER_BEFORE * interval))
        # A limp hurries the sound foot, to get off the other.
        limp = self.gait.asymmetry * (1 - 2 * own.side) * LIMP_HURRY[int(stance <= 0.5)]
        limp += min(max(self._own_timing("interval", own.side, last.land) / interval, -MOST_UNEVEN), MOST_UNEVEN)
        retiming = min(max(delay / interval, MOST_RETIMING[0]), MOST_RETIMING[1])
        drawn = 1 + limp + self._jitter(last.number + 1)[0] + retiming
        usual = last.land + (interval - swing) * (drawn if swing < interval else 1)
        lift = self._within_reach(own, usual)
        lift = max(
            lift, min(last.land - LONGEST_FLIGHT, usual), ready, own.land + SHORTEST_STANCE, last.lift + LIFTS_APART
        )
        land = max(last.land + drawn * interval, lift + SHORTEST_SWING * min(drawn, 1) * swing)
        step = self._step(steps, own.side, lift, land, min((land - last.land) / drawn, LONGER_THAN_DUE * interval))
        return replace(step, free=True) if self._is_free(step, delay) else step

    def _slowest_after(self, step: Step) -> float:
        return (SLOWING + self.placer.squeeze.release(step.land)) * step.interval

    def _is_free(self, step: Step, delay: float) -> bool:
        return not (self.walker.terrain.level or delay or step.shift or abs(step.stepped) > RISER)

    def _within_reach(self, step: Step, lift: float) -> float:
        """When a foot is to lift, given the rhythm's time. A runner's lifts sooner if it is left too far away."""
        travel = self.travel
        looping = self.walker.beat and self._goal and lift > self._steady  # a loop keeps its contact times
        if looping or not (run := travel.at(travel.run, lift).real):
            return lift
        way = (step.hold.place - travel.at(travel.place, lift)) * cmath.rect(1, -step.hold.yaw)
        room = FURTHEST + self._push * (way.real < 0)
        excess = math.hypot(way.real, SIDE_REACH * way.imag) - room
        early = min(max(excess, 0) / max(abs(travel.at(travel.velocity, lift)), 1), MOST_EARLY)
        return lift - min(run / REACHING_RUN[0], 1) * early

    def _step(self, steps: list[Step], side: int, lift: float, land: float, interval: float) -> Step:
        origin = last_of(steps, side).hold
        _, *progress = self._shape((lift + land) / 2)
        step = Step(steps[-1].number + 1, side, lift, land, origin, origin, interval, tuple(progress))
        return self._placed(step, last_of(steps, 1 - side).hold).over_the_ground()

    def _placed(self, step: Step, other: Foothold) -> Step:
        ending = self._ending(step.land)
        shift = 0.0
        last = ending and step.land > self.travel.settled - LAST_STEPS * self.gait.stride
        hold, time = (self.placer.standing(step.side), self.travel.settled) if last else self._passing(step)
        if self.intent.braking and self.travel.at(self.travel.run, step.land).real > 0:
            hold = self._no_longer(step, other, hold)
        hold = self.placer.clear_of(other, step.side, self._in_reach(step, hold))
        if last:
            hold = self.placer.rested(hold, time)[0]
        else:
            hold, shift = self.placer.on_a_tread(step.side, hold, time, other)
        return step.aimed(hold, ending and self.placer.stands(step.side, hold), shift)

    def _passing(self, step: Step) -> tuple[Foothold, float]:
        """Where the foot goes on level ground, and when the hips pass over it."""
        travel = self.travel
        interval, stance = self._rhythm(step.land + RHYTHM_AHEAD)
        interval = min(interval, self._slowest_after(step))
        run = travel.at(travel.run, step.land).real
        share = self._shape(step.land)[0] + self._own_timing("passing", step.side, step.land)
        down = 2 * stance * interval * (1 - LIMP_STANCE * self.gait.asymmetry * (1 - 2 * step.side))
        # A walker's foot lands as far ahead as suits the speed then; a runner's, as suits the whole stance.
        early = abs(travel.at(travel.velocity, step.land + share * down / 2))
        suited = abs(travel.at(travel.velocity, step.land + run * down / 2))
        time = step.land + share * down * (suited + CREEP) / (early + CREEP)
        hold = self.placer.passing(step.side, time, interval)
        _, wide, out = self._jitter(step.number)
        return Foothold(hold.place + cmath.rect(wide, hold.yaw) * 1j, hold.yaw + out), time

    def _in_reach(self, step: Step, hold: Foothold) -> Foothold:
        """However hard a runner has to push, a foot lands no further off than leaves the hips up."""
        travel = self.travel
        if not (run := travel.at(travel.run, step.land).real):
            return hold
        away = hold.place - travel.at(travel.place, step.land)
        reach = (LONGEST_LANDING - SPEED_COST * abs(travel.at(travel.velocity, step.land))) * math.sqrt(self._span)
        excess = away * (1 - reach / max(abs(away), reach))
        return hold._replace(place=hold.place - min(run / REACHING_RUN[1], 1) * excess)

    def _no_longer(self, step: Step, other: Foothold, hold: Foothold) -> Foothold:
        """A runner's braking step is no longer than the one before it, unless the body was still speeding up."""
        travel = self.travel
        facing = cmath.rect(1, travel.at(travel.hips, step.land).real)
        velocity = travel.at(travel.velocity, step.land)
        before = max(((other.place - step.origin.place) / facing).real, KEEPING_UP * velocity.real * step.interval)
        excess = (
            ((hold.place - other.place) / facing).real - max(before, SHORT_ENOUGH) - PLANTING * self.agility.urgency
        )
        return hold._replace(place=hold.place - min(max(excess, 0), MOST_SHORTENED) * facing)

    def _reaimed(self, step: Step, before: list[Step]) -> Step:
        """A foot under way keeps its timing, and changes its aim as far as the time left allows."""
        wanted = self._placed(step, last_of(before, 1 - step.side).hold)
        change = wanted.hold.plus(step.hold, -1)
        needed = max(abs(change.place), TURN_LEEWAY * abs(change.yaw))
        if needed < 1e-9:
            return step
        late = float(between(step.land - self.now, STRETCHING))
        room = leeway(step, self.now) * (1 - STRETCHED * late * self.travel.at(self.travel.run, self.now).real)
        hold = step.hold.plus(change, min(1.0, room / needed))
        hold, fault = self.placer.rested(hold, step.land)
        if fault > SOUND or abs(hold.stepped_from(step.hold)) > OTHER_TREAD:
            return step  # it is too late for another tread
        standing = self._ending(step.land) and self.placer.stands(step.side, hold)
        return replace(wanted, hold=hold, standing=standing, aims=(*step.aims, FormerAim(self.now, step.hold)))


def leeway(step: Step, now: float) -> float:
    """How far a foot under way can still move its landing without a visible jerk."""
    return LEEWAY * min(max(step.land - now, 0.0), LONGEST_NOTICE) ** 3


@lru_cache(8)
def _dice(seed: int) -> list[tuple[float, ...]]:
    die = random.Random(f"{seed} steps")
    return [(2 * die.random() - 1, 2 * die.random() - 1, 2 * die.random() - 1) for _ in range(DICE)]
