"""The part of a `go` that leaves the floor: walks, with lanes of obstacles and stretches of holds between them."""

import math
from dataclasses import replace

import numpy as np

from ...errors import GroundError
from ...job.job import WAYS, Command, Place
from ...maths.arrays import UP, Reals, point_of
from ...maths.lines import arc_lengths
from ...maths.plane import flat, raised
from ...motion import Kind
from ...navigation.feats import Ability, Feat
from ...navigation.lane import Lane
from ...navigation.obstacle import measured
from ...navigation.route import find_route
from ...style.settings import ORDINARY_EFFORT
from ..action import Action
from ..jump.plan import plan_jump
from ..locomotion import pace
from ..locomotion.action import Locomotion
from ..parkour.approach import TooFastError
from ..parkour.compose import RUNNING, NoRunUpError, top_speed
from ..parkour.plan import Onward, cross
from ..traverse.go import over_holds
from ..traverse.planner import standardised
from .lanes import feat_for, lane_across
from .tops import is_for_climbing, top_above
from .trail import Scout, Trail

# Metres and seconds, on the standard leg.
MOST_FAILURES = 12
FURNITURE = 2.5  # a goal further from where one would get up is on none
STACKED = 1.2  # from where one climb ends to where the next begins
WALL_ROOM = 0.3  # from where the body stands
SPARE_ROOM = 1.5  # that is not needed to stop in, before another obstacle
LANDING_ROOM = 0.5  # in which a move slows the body by itself
SETTING_OFF_AND_STOPPING = 1.3  # seconds that those add to a way
STANDING_JUMP = 0.27, 0.2  # from where the body stands to a gap, and from there to where it lands
RUN_FOR_IT = 'give the go a "speed" of a run'
PACES = 0.9, 6.0  # m/s between which an `arrive` chooses


class Course:
    """One `go`, planned from obstacle to obstacle. `walk` is the one after the last of them so far."""

    def __init__(self, walk: Locomotion, go: Command) -> None:
        context = walk.context
        self.walk = walk
        self.actions: list[Action] = []
        self._go = go
        self._size = context.body.size
        self._via: list[Place] = []  # those that the walk has yet to pass
        self._failure: GroundError | None = None  # the first
        speed = walk.cruise(go)
        ways = WAYS if go.allow is None else go.allow
        ability = Ability(ways, speed, speed > pace.RUN_FROM, is_urgent(walk), bool(context.world.holds))
        physique, ground = standardised(context)
        self._scout = Scout(physique, ground, context.world, ability, context.meter.tick)

    def plan(self, goal: Reals) -> bool:
        """Up to the last obstacle before a goal in the body's metres. Returns whether only walking is left."""
        start = self.walk.whereabouts()[0] / self._size
        for place in self._go.via:
            start, is_upright = self._toward(start, self.walk.where(place) / self._size, is_last=False)
            self._via.append(place)
            if not is_upright:
                self._over_holds(start)
        return self._toward(start, goal / self._size, is_last=True)[1]

    @property
    def rest(self) -> Command:
        """What is left of the command."""
        return replace(self._go, via=tuple(self._via))

    def _toward(self, start: Reals, goal: Reals, is_last: bool) -> tuple[Reals, bool]:
        """Returns where the trail ends, and whether the body walks upright from the last obstacle to there."""
        while True:
            try:
                trail = self._scout.trail(start, goal)
            except GroundError as error:
                raise self._failure or self._forbidden(start, goal) or error from None
            if len(trail.hops) and self._ends_on_furniture(trail, goal):
                trail = trail.before_last_hop()
            hop = node = 0
            while hop < len(trail.hops) and (count := self._cross(trail, hop, node, is_last)):
                hop += count
                node = trail.hops[hop - 1] + 1
            if hop == len(trail.hops):
                return trail.points[-1], bool(trail.upright[node:].all())
            self._scout.ruled_out.append(trail.hop(trail.hops[hop]))
            if len(self._scout.ruled_out) > MOST_FAILURES:
                raise self._failure or self._no_room(trail.points[trail.hops[hop]])
            start = self.walk.whereabouts()[0] / self._size if not self._via else trail.points[node]

    def _ends_on_furniture(self, trail: Trail, goal: Reals) -> bool:
        """Whether its last hop is onto a thing that one stands beside."""
        ground = self._scout.ground
        below, above = trail.hop(trail.hops[-1])
        top = top_above(ground, goal, below[2])
        if top is None or abs(above[2] - top[2]) > ground.step or math.dist(below, top) > FURNITURE:
            return False
        try:
            find_route(ground, below, goal)
        except GroundError:
            return False
        for lower, upper in map(trail.hop, trail.hops[-2::-1]):  # a stack is as high as all of its steps
            if lower[2] > upper[2] - ground.step or math.dist(upper, below) > STACKED:
                break
            below = lower
        return not is_for_climbing(ground, self.walk.context.world, top, below[2])

    def _cross(self, trail: Trail, hop: int, node: int, is_last: bool) -> int:
        """From a node over the trail's hop with that index. Returns how many it has crossed."""
        scout = self._scout
        ability = replace(scout.ability, speed=(speed := self._speed(trail, node)), running=speed > pace.RUN_FROM)
        found = lane_across(scout.ground, trail, hop, ability) or lane_across(scout.ground, trail, hop, scout.ability)
        if found is None:
            return 0
        lane, count = found
        if not trail.upright[node : trail.hops[hop] + 1].all():
            self._over_holds(trail.points[trail.hops[hop]])
            trail.upright[node : trail.hops[hop] + 1] = True
        room = self._room(trail, lane, hop + count, is_last)
        speed = min(speed, max(top_speed(room - LANDING_ROOM) + len(lane.obstacles), pace.USUAL_SPEED["walk"]))
        abilities = replace(ability, running=speed > RUNNING), ability, scout.ability
        feats = _feats(lane, abilities)
        slower = _feats(lane, (replace(ability, running=False), *abilities))  # a walker's need less of a run-up
        walk = self.walk
        walk.context.meter.goal = (hop + count) / len(trail.hops)
        own_speed = ability.speed * walk.build.tempo if self._go.arrive else self._go.speed
        command = replace(self.rest, speed=own_speed, arrive=None)
        for chosen in [feats] if slower == feats else [feats, slower]:
            try:
                self._then(*cross(walk, command, scout.physique, lane, chosen, Onward(speed, room)))
                return count
            except TooFastError:
                raise
            except NoRunUpError as failure:
                self._failure = self._failure or failure
            except GroundError as failure:
                self._failure = self._failure or failure
                return 0
        return self._jump_from_a_stand(lane)

    def _jump_from_a_stand(self, lane: Lane) -> int:
        """With both feet, over the lane's first obstacle. Returns 1 if that can be done."""
        obstacle, near, far, _ = lane.sections[0]
        places = (near - STANDING_JUMP[0], obstacle.before), (far + STANDING_JUMP[1], obstacle.after)
        placement = self._scout.ground.body.placement
        start, landing = (point_of(placement.to_world(raised(lane.place(x), z))) for x, z in places)
        walk = self.walk.fork()
        try:
            walk.obey(replace(self.rest, to=start, face=landing, arrive=None, near=None))
            walk.wait_until_done()
            self._then(*plan_jump(walk, Command("jump", to=landing)))
        except GroundError:
            return 0
        return 1

    def _forbidden(self, start: Reals, goal: Reals) -> GroundError | None:
        """Where there is a way for a runner that may do everything, the error that says what this one lacks."""
        scout, ground = self._scout, self._scout.ground
        able = replace(scout.ability, ways=WAYS, running=True)
        if able == scout.ability or (trail := scout.able(able).on_the_floor(start, goal)) is None:
            return None
        for node in trail.hops:
            obstacle = measured(ground, *trail.hop(node))
            if obstacle and (feat := feat_for(obstacle, able)) and not feat_for(obstacle, scout.ability):
                point = raised(obstacle.near.place, obstacle.before)
                remedy = f'add "{feat.way}" to "allow"' if feat.way not in scout.ability.ways else RUN_FOR_IT
                needs = f"needs a {feat.way.replace('_', ' ')} at {ground.place_text(point, obstacle.name)}"
                return ground.error(f"The way to {ground.place_text(goal)} {needs}; {remedy}", point, obstacle.name)
        return None

    def _over_holds(self, goal: Reals) -> None:
        self.pass_waypoints()
        command = replace(self.rest, arrive=None, face=None, near=None)
        actions, after = over_holds(self.walk.fork(), command, goal * self._size, onward=True)
        if not actions:  # it only ducks
            actions, after = over_holds(self.walk, command, goal * self._size)
            after.wait_until_done()
        self._then(actions, after)

    def pass_waypoints(self) -> None:
        """The grasp planner knows none, so the walk goes to them first."""
        if self._via:
            self.walk.obey(
                replace(self._go, to=self._via[-1], via=tuple(self._via[:-1]), arrive=None, face=None, near=None)
            )
            self.walk.wait_until_done()
            self._via = []

    def _then(self, actions: list[Action], after: Locomotion) -> None:
        self.actions += actions
        self.walk = after
        self._via = []
        for early in after.context.queue.postpone(actions[-1].end if actions else 0.0):
            after.notice(f"The {early.do} at {early.at:g} s waits until the go before it is done", Kind.POSTPONED)

    def _speed(self, trail: Trail, node: int) -> float:
        """With an `arrive`, the one that gets the body there on time."""
        if self._go.arrive is None:
            return self._scout.ability.speed
        clock = self.walk.clock
        left = clock.own(self._go.arrive) - clock.own(clock.time(self.walk.now)) - SETTING_OFF_AND_STOPPING
        left -= trail.seconds[trail.hops >= node].sum()
        return float(np.clip(arc_lengths(trail.points[node:])[-1] / max(left, 1e-3), *PACES))

    def _room(self, trail: Trail, lane: Lane, following: int, is_last: bool) -> float:
        """After the lane's last obstacle, before the body must stand."""
        landing = trail.hops[following - 1] + 1
        passed = lane.seen(flat(trail.points[landing])).real - lane.sections[-1].far
        stop = trail.hops[following] if following < len(trail.hops) else len(trail.points) - 1
        room = passed + arc_lengths(trail.points[landing : stop + 1])[-1]
        if following < len(trail.hops):
            room += SPARE_ROOM
        elif is_last:
            room -= (self._go.near or 0.0) / self._size
        else:
            room = np.inf
        return float(min(room, lane.room_after - WALL_ROOM))

    def _no_room(self, point: Reals) -> GroundError:
        ground = self._scout.ground
        near = ground.solids.object_at(point + ground.body.leg / 2 * UP, ground.body.leg / 2.1)
        name, thing = (near.name, f'"{near.name}"') if near else (None, "the obstacle")
        message = (
            f"At {ground.place_text(point)} there is no way across {thing}; give it a straight edge and a clear lane"
        )
        return ground.error(message, point, name)


def is_urgent(walk: Locomotion) -> bool:
    return walk.plan.gait.effort > ORDINARY_EFFORT


def _feats(lane: Lane, abilities: tuple[Ability, ...]) -> list[Feat]:
    """For each obstacle, that of the first ability which has one."""
    return [next(feat for ability in abilities if (feat := feat_for(each, ability))) for each in lane.obstacles]
