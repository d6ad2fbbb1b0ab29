"""Everything that a recipe works with: the physique, the world round it, and ways to make grasps there."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...body.body import FEET, HANDS, OUTWARD
from ...body.physique import Physique
from ...maths.arrays import Array, point_of
from ...maths.plane import ahead, bearing, flat, raised
from ...navigation.floors import Floors
from ...navigation.ways import WALK
from ...scene.distance import Distances
from ...scene.ground import Ground
from ...scene.holds import Holds, Lip
from ...scene.solids import Solids
from ...solve.limits import sinking
from ...solve.posed import Posed, aims_of, ankles
from ...solve.settle import settle
from ...solve.stance import FREE, GRIP, HIPS, KNEE, PALM, SOLE, STANCE_SIZE, YAW, Grasp, Stance, Z
from .potential import Potential

_KNEELING_TILT = 1.38
_SWEEP = 3.5  # a fault this deep is more than refining will mend
_FINGER = 0.013  # from the knuckles' joints to their skin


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

    def settled(self, stances: Sequence[Stance]) -> list[Stance]:
        self.tick()
        return settle(self.physique, self.distances, stances, self.random) if stances else []

    def all_settled(self, stances: Sequence[Stance]) -> list[Stance]:
        """A recipe's stances, or none if any of them cannot be held."""
        found: dict[Stance, Stance] = {}
        for gait in dict.fromkeys(stance.gait for stance in stances):
            alike = [stance for stance in stances if stance.gait == gait]
            found |= dict(zip(alike, self.settled(alike), strict=True))
        return [found[stance] for stance in stances] if all(s.discomfort < np.inf for s in found.values()) else []

    def passable(self, before: Stance, after: Stance) -> bool:
        """Whether the trunk and the limbs that stay go from one pose to the other without hitting anything."""
        poses = before.pose + np.linspace(0.2, 0.8, 4)[:, None] * (after.pose - before.pose)
        moving = [limb for limb in range(4) if before.grasps[limb] != after.grasps[limb]]
        depths = sinking(Posed(self.physique, poses, aims_of(after.grasps)), self.distances)
        return bool(depths[:, ~np.isin(self.physique.colliders.limbs, moving)].max() < _SWEEP)

    def aversion(self, limb: int, grasp: Grasp) -> float:
        return 3.0 * sum(other == limb and math.dist(bad.point, grasp.point) < 0.07 for other, bad in self.awkward)

    def standing(self, place: complex, height: float, yaw: float) -> Stance | None:
        """At ease there, if there is the floor and the room for it."""
        spot, physique = int(self.floors.find(place, height)), self.physique
        if not self.field.standing[spot]:
            return None
        height, half = float(self.floors.heights[spot]), max(physique.roots[2, 1], 0.09)
        balls = [
            place + ahead(yaw) * complex(physique.body.balls[0, 0], OUTWARD[limb] * (half + 0.015)) for limb in FEET
        ]
        left, right = (self.sole(ball, height, yaw + 0.1 * sign) for ball, sign in zip(balls, OUTWARD, strict=False))
        if left is None or right is None:
            return None
        stance = self.at_ease(raised(place, min(left.point[2], right.point[2])), yaw)
        feet = {2: replace(left, node=spot), 3: replace(right, node=spot)}
        return stance.after(feet, node=spot, potential=float(self.field.values[spot]))

    def at_ease(self, point: Array, yaw: float) -> Stance:
        """Upright over a point, with no grasps yet."""
        pose, leg = np.zeros(STANCE_SIZE), Grasp(FREE, (0.0, 0.0, -0.98))
        pose[HIPS], pose[YAW] = point, yaw
        pose[Z] += self.physique.body.hips[2] - 0.018 * self.physique.lengths[2]
        return Stance(WALK, (*self.arms(0.04, -0.97).values(), leg, leg), pose, point, yaw)

    def arms(self, forward: float, up: float) -> dict[int, Grasp]:
        """Both hands free, that far from their shoulders in lengths of the arm."""
        out = math.sin(self.physique.body.arm_spread) + 0.05
        shrink = min(0.975 / math.hypot(forward, out, up), 1)
        return {limb: Grasp(FREE, point_of(shrink * np.array([forward, OUTWARD[limb] * out, up]))) for limb in HANDS}

    def _ground(self, place: complex, height: float, yaw: float) -> tuple[Array, float] | None:
        """The floor's point near that height, and its pitch."""
        behind, under, front = self.solids.floor(place + ahead(yaw) * np.array([-0.05, 0, 0.05]), height + 0.25)
        if min(behind, under, front) < height - 0.3 or abs(behind + front - 2 * under) > 0.02:
            return None
        return raised(place, under), math.atan2(behind - front, 0.1)

    def sole(self, ball: complex, height: float, yaw: float) -> Grasp | None:
        if (ground := self._ground(ball, height, yaw)) is None:
            return None
        return Grasp(SOLE, point_of(ground[0]), yaw, ground[1], node=int(self.floors.find(ball, ground[0][2])))

    def palm(self, limb: int, place: complex, height: float, yaw: float) -> Grasp | None:
        if (sole := self.sole(place, height, yaw)) is None:
            return None
        physique = self.physique
        pitch = sole.pitch + min(
            (physique.cuff - physique.pad) / physique.palm, 0.45
        )  # a thick wrist lifts the hand's heel
        return replace(
            sole, kind=PALM, pitch=pitch, pivot=(0.0, -OUTWARD[limb] * physique.pad, -0.8 * physique.palm), give=0.0
        )

    def knee(self, place: complex, height: float, yaw: float) -> Grasp | None:
        ground, sole = self._ground(place, height, yaw), self.sole(place - ahead(yaw) * self.shank, height, yaw)
        return None if ground is None or sole is None else replace(sole, kind=KNEE, knee=point_of(ground[0]))

    @property
    def shank(self) -> float:
        """From the ball of a kneeling leg's foot to its knee, along the floor."""
        x, _, z = ankles(self.physique, np.full(2, _KNEELING_TILT))[0]
        return float(x + math.sqrt(max(self.physique.lower[2] ** 2 - (z - self.physique.kneecap) ** 2, 0)))

    def toehold(self, lip: Lip, near: Array, yaw: float, node: int) -> Grasp:
        """A foot with no toe bone pivots on its tip, so it goes further on and stays flat."""
        physique, yaw = self.physique, bearing(ahead(lip.yaw), yaw)
        onto = min(lip.room - physique.toe_cap + 0.003, (lip.radius or 0.015) - physique.tread)
        point = point_of(lip.toward(near) + raised(onto * ahead(yaw), 0))
        return Grasp(SOLE, point, yaw, give=float(physique.body.has_toes), node=node)

    def grip(self, limb: int, lip: Lip, near: Array, yaw: float, node: int, rise: float) -> Grasp:
        """The hand points up by `rise`, or more steeply where the fingers would have no room to open."""
        physique, yaw = self.physique, bearing(ahead(lip.yaw), yaw)
        rise = max(rise if lip.radius else 1.2, math.acos(min(lip.room / (physique.fingers + 0.03), 1)) - 0.1)
        centre = lip.toward(near) + lip.radius * raised(ahead(yaw), -1)
        skin = lip.radius + _FINGER if lip.radius else max(physique.pad - 0.004, _FINGER)
        pivot = (0.0, -OUTWARD[limb] * skin, -physique.palm + (0.0 if lip.radius else 0.008))
        return Grasp(GRIP, point_of(centre), yaw, -rise, pivot, give=1.0 if lip.radius else 0.0, node=node)

    def beside(self, stance: Stance, limb: int, width: float) -> Array:
        """Level with the hips, and that far from the middle of the grasps on a limb's own side."""
        left, held = 1j * ahead(stance.yaw), [grasp.at for grasp in stance.grasps if grasp.kind != FREE]
        middle = (flat(np.mean(held, axis=0) - stance.pose[HIPS]) / left).real if len(held) != 3 else 0.0
        return raised(flat(stance.pose) + left * (middle + OUTWARD[limb] * width), stance.pose[Z])
