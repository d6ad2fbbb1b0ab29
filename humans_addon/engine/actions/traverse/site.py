"""Everything that a recipe works with: the physique, the world round it, and ways to make grasps there."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...body.body import FEET, HANDS, OUTWARD
from ...body.colliders import TRUNK
from ...body.physique import Physique
from ...maths import quaternion
from ...maths.arrays import UP, Reals, point_of
from ...maths.plane import ahead, bearing, flat, raised
from ...navigation.floors import Floors
from ...navigation.ways import CLIMB, WALK
from ...scene.distance import Distances
from ...scene.ground import Ground
from ...scene.holds import Holds, Lip
from ...scene.rails import Rail
from ...scene.solids import Solids
from ...solve.limits import sinking
from ...solve.posed import Posed, aims_of, ankles
from ...solve.settle import BEARABLE, settle
from ...solve.stance import BEND, FREE, GRIP, HIPS, KNEE, PITCH, SOLE, STANCE_SIZE, YAW, Grasp, Stance, Z, palm_on
from .potential import Potential

# Metres and radians, on the standard leg.
HAND_WIDTH = 0.13  # between two grasps
KNEELING_TILT = 1.38
_SWEEP = 3.5  # a fault this deep is more than refining will mend
_FINGER = 0.013  # from the knuckles' joints to their skin
_BETWEEN = np.linspace(0.2, 0.8, 4)[:, None]  # shares of the way between two poses, that are looked at
_AVERSION, _SAME_GRASP = 3.0, 0.07  # the appeal that a grasp loses for each awkward one that near
_LEAST_HALF_STAND, _STAND_ROOM = 0.09, 0.015  # from the middle to a foot, and outside its hip
_TOE_OUT = 0.1
_AT_EASE = 0.018  # legs that the hips sink
_HANGING_LEG = 0.0, 0.0, -0.98
_HANGING_ARM = 0.04, -0.97
_ARM_ROOM, _STRAIGHTEST_ARM = 0.05, 0.975  # arms
_PATCH = 0.05  # ahead and behind, that must be even ground
_EVEN = 0.02
_ABOVE, _BELOW = 0.25, 0.3  # a height, where its floor may lie
_ROLLED_TOES, _ROLLED_KNEE = 0.035, 0.03  # that their points lie above the floor, for each radian of bank
_TOE_GIVE = 0.003
_ONTO_AN_EDGE = 0.015
_HOOKED, _HOOK_GIVE, _HOOK_DEPTH = 1.2, 0.004, 0.008  # a hand on an edge: its rise, and how it lies there
_RAIL_CORNER = 0.011  # that a square rail has more than a round one
_OPENING_ROOM, _OPENING_SLACK = 0.03, 0.1  # beyond the fingers; and radians


@dataclass(eq=False)
class Site:
    physique: Physique
    distances: Distances
    holds: Holds
    field: Potential
    random: np.random.Generator
    tick: Callable[[], None]  # called often; it may raise, to cancel
    awkward: tuple[tuple[int, Grasp], ...] = ()  # limbs, and grasps that they did not get to or from cleanly

    @property
    def ground(self) -> Ground:
        return self.field.graph.ground

    @property
    def solids(self) -> Solids:
        return self.ground.solids

    @property
    def floors(self) -> Floors:
        return self.field.graph.floors

    def settled(self, stances: Sequence[Stance], bearable: float = BEARABLE) -> list[Stance]:
        self.tick()
        return settle(self.physique, self.distances, stances, self.random, bearable) if stances else []

    def all_settled(self, stances: Sequence[Stance], bearable: float = BEARABLE) -> list[Stance]:
        """A recipe's stances, or none if any of them cannot be held."""
        found: dict[Stance, Stance] = {}
        for gait in dict.fromkeys(stance.gait for stance in stances):
            alike = [stance for stance in stances if stance.gait == gait]
            found |= dict(zip(alike, self.settled(alike, bearable), strict=True))
        return [found[stance] for stance in stances] if all(s.discomfort < np.inf for s in found.values()) else []

    def passable(self, *stances: Stance) -> int:
        """For how many steps the trunk and the limbs that stay go from pose to pose without hitting anything."""
        if len(stances) < 2:
            return 0
        keys = np.array([stance.pose for stance in stances])
        aims = np.array([aims_of(stance.grasps) for stance in stances])
        poses = keys[:-1] + _BETWEEN[..., None] * np.diff(keys, axis=0)
        depths = sinking(Posed(self.physique, poses, aims[1:]), self.distances).max(0)
        limbs = self.physique.colliders.limbs
        moving = np.diff(aims, axis=0).any(-1)[:, limbs] & (limbs != TRUNK)
        return int(np.append((depths * ~moving).max(1) < _SWEEP, False).argmin())

    def roots(self, stance: Stance) -> Reals:
        """`[limbs, 3]` roughly where its shoulders and its hip joints are."""
        pose = stance.pose
        pitches = pose[PITCH] + pose[BEND] * np.array([0.5, 0.5, 0, 0])
        turns = quaternion.from_angles(0.0, pitches, pose[YAW])
        return pose[HIPS] + quaternion.rotate(turns, self.physique.roots - self.physique.body.hips)

    def aversion(self, limb: int, grasp: Grasp) -> float:
        own = (bad for other, bad in self.awkward if other == limb)
        return _AVERSION * sum(math.dist(bad.point, grasp.point) < _SAME_GRASP for bad in own)

    def standing(self, place: complex, height: float, yaw: float) -> Stance | None:
        """At ease there, if there is the floor and the room for it."""
        spot = int(self.floors.find(place, height))
        physique = self.physique
        if not self.field.standing[spot]:
            return None
        height = float(self.floors.heights[spot])
        half = max(physique.roots[2, 1], _LEAST_HALF_STAND) + _STAND_ROOM
        balls = [place + ahead(yaw) * complex(physique.body.balls[0, 0], OUTWARD[limb] * half) for limb in FEET]
        left, right = (
            self.sole(ball, height, yaw + _TOE_OUT * sign) for ball, sign in zip(balls, OUTWARD, strict=False)
        )
        if left is None or right is None:
            return None
        stance = self.at_ease(raised(place, min(left.point[2], right.point[2])), yaw)
        feet = {2: replace(left, node=spot), 3: replace(right, node=spot)}
        return stance.after(feet, node=spot, potential=float(self.field.values[spot]))

    def at_ease(self, point: Reals, yaw: float) -> Stance:
        """Upright over a point, with no grasps yet."""
        pose = np.zeros(STANCE_SIZE)
        leg = Grasp(FREE, _HANGING_LEG)
        pose[HIPS], pose[YAW] = point, yaw
        pose[Z] += self.physique.body.hips[2] - _AT_EASE * self.physique.lengths[2]
        return Stance(WALK, (*self.arms(*_HANGING_ARM).values(), leg, leg), pose, point, yaw)

    def arms(self, forward: float, up: float, out: float | None = None) -> dict[int, Grasp]:
        """Both hands free, that far from their shoulders in lengths of the arm. By default they clear the hips."""
        out = math.sin(self.physique.body.arm_spread) + _ARM_ROOM if out is None else out
        shrink = min(_STRAIGHTEST_ARM / math.hypot(forward, out, up), 1)
        return {limb: Grasp(FREE, point_of(shrink * np.array([forward, OUTWARD[limb] * out, up]))) for limb in HANDS}

    def striding_arms(
        self, foot: int, swing: float, forward: float, up: float, out: float | None = None
    ) -> dict[int, Grasp]:
        """As `arms`, while that foot is ahead: the hand on its side is back by the `swing`, and the other forward."""
        return {hand: self.arms(forward + swing * (-1 if hand == foot - 2 else 1), up, out)[hand] for hand in HANDS}

    def _ground(self, place: complex, height: float, yaw: float) -> tuple[Reals, float] | None:
        """The floor's point near that height, and its pitch."""
        behind, under, front = self.solids.floor(place + ahead(yaw) * np.array([-_PATCH, 0, _PATCH]), height + _ABOVE)
        if min(behind, under, front) < height - _BELOW or abs(behind + front - 2 * under) > _EVEN:
            return None
        return raised(place, under), math.atan2(behind - front, 2 * _PATCH)

    def sole(self, ball: complex, height: float, yaw: float) -> Grasp | None:
        if (ground := self._ground(ball, height, yaw)) is None:
            return None
        return Grasp(SOLE, point_of(ground[0]), yaw, ground[1], node=int(self.floors.find(ball, ground[0][2])))

    def palm(self, limb: int, place: complex, height: float, yaw: float) -> Grasp | None:
        if (sole := self.sole(place, height, yaw)) is None:
            return None
        return palm_on(self.physique, limb, sole)

    def knee(self, place: complex, height: float, yaw: float, bank: float = 0.0) -> Grasp | None:
        """The foot may `bank` onto its inner edge. Beyond a brink it hangs where the floor would be."""
        if (ground := self._ground(place, height, yaw)) is None:
            return None
        toes = place - ahead(yaw) * self.shank
        if (sole := self.sole(toes, height, yaw)) is None:
            sole = Grasp(SOLE, point_of(raised(toes, ground[0][2])), yaw, overhangs=True)
        lift = abs(bank) * UP
        point, knee = point_of(sole.at + _ROLLED_TOES * lift), point_of(ground[0] + _ROLLED_KNEE * lift)
        return replace(sole, kind=KNEE, point=point, knee=knee, bank=bank)

    @property
    def shank(self) -> float:
        """From the ball of a kneeling leg's foot to its knee, along the floor."""
        x, _, z = ankles(self.physique, np.full(2, KNEELING_TILT))[0]
        return float(x + math.sqrt(max(self.physique.lower[2] ** 2 - (z - self.physique.kneecap) ** 2, 0)))

    def toehold(self, lip: Lip, near: Reals, yaw: float, node: int) -> Grasp:
        """A foot with no toe bone pivots on its tip, so it goes further on and stays flat."""
        physique = self.physique
        yaw = bearing(ahead(lip.yaw), yaw)
        onto = min(lip.room - physique.toe_cap + _TOE_GIVE, (lip.radius or _ONTO_AN_EDGE) - physique.tread)
        wall = self.holds.wall(node - self.field.first[CLIMB], yaw)
        point = point_of(lip.toward(near) + raised(onto * ahead(yaw), 0))
        return Grasp(SOLE, point, yaw, give=float(physique.body.has_toes), node=node, wall=wall)

    def grip(self, limb: int, lip: Lip, near: Reals, yaw: float, node: int, rise: float) -> Grasp:
        """The hand points up by `rise`, or more steeply where the fingers would have no room to open."""
        physique = self.physique
        yaw = bearing(ahead(lip.yaw), yaw)
        opening = math.acos(min(lip.room / (physique.fingers + _OPENING_ROOM), 1)) - _OPENING_SLACK
        rise = max(rise if lip.radius else _HOOKED, opening)
        centre = lip.toward(near) + lip.radius * raised(ahead(yaw), -1)
        skin = lip.radius + _FINGER if lip.radius else max(physique.pad - _HOOK_GIVE, _FINGER)
        pivot = (0.0, -OUTWARD[limb] * skin, -physique.palm + (0.0 if lip.radius else _HOOK_DEPTH))
        return Grasp(GRIP, point_of(centre), yaw, -rise, pivot, give=1.0 if lip.radius else 0.0, node=node)

    def on_rail(self, limb: int, rail: Rail, height: float, yaw: float, node: int, rise: float) -> Grasp:
        """From outside, with the thumb up."""
        pivot = (
            0.0,
            -OUTWARD[limb] * (rail.radius + self.physique.pad + _RAIL_CORNER),
            -self.physique.palm,
        )
        bank = -OUTWARD[limb] * math.pi / 2
        return Grasp(GRIP, point_of(rail.at(height)), yaw, rail.lean(yaw) - rise, pivot, node=node, bank=bank)

    def beside(self, stance: Stance, limb: int, width: float) -> Reals:
        """Level with the hips, and that far from the middle of the grasps on a limb's own side."""
        left = 1j * ahead(stance.yaw)
        held = [grasp.at for grasp in stance.grasps if grasp.kind != FREE]
        middle = (flat(np.mean(held, axis=0) - stance.pose[HIPS]) / left).real if len(held) != 3 else 0.0
        return raised(flat(stance.pose) + left * (middle + OUTWARD[limb] * width), stance.pose[Z])
