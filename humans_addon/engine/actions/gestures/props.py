"""An object that a gesture is about, as the body meets it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...errors import GroundError
from ...job.job import Place
from ...maths.arrays import Reals
from ...maths.plane import flattened
from ...scene.solids import Solids
from ...style.settings import ORDINARY_EFFORT
from ..action import Context
from ..locomotion.action import Locomotion
from .room import solids_of

_OVER_A_MARK = 0.1  # legs: a point this far under a surface lies on it
_HURRY = 0.5  # by which each unit of effort makes a gesture quicker


@dataclass(frozen=True, eq=False)
class Prop:
    context: Context
    name: str | None
    parts: list[str]  # the names of its meshes
    point: Reals  # its origin, in the body's frame
    is_marked: bool = False  # a point or an Empty marks a place on it

    @classmethod
    def named(cls, walk: Locomotion, name: str, verb: str) -> "Prop":
        context = walk.context
        prop = cls(context, name, context.world.parts_of(name), walk.where(name))
        if not context.world.faces_of(prop.parts).any():
            is_held = any(name in (each, *context.world.parts_of(each)) for each in prop._carried)
            cause = "the character carries it" if is_held else "it has no faces, nor have its children"
            raise prop.error(f"The character cannot {verb} {prop.words}: {cause}; choose another object")
        return prop

    @classmethod
    def at(cls, walk: Locomotion, place: Place, verb: str) -> "Prop":
        """That object, or the one under that point or Empty."""
        context = walk.context
        if isinstance(place, str) and context.world.parts_of(place):
            return cls.named(walk, place, verb)
        point = walk.where(place)
        ground = context.ground
        height = ground.heights(flattened(point[None]), point[2], _OVER_A_MARK * context.body.leg)[0]
        if np.isnan(height):
            where = f'"{place}"' if isinstance(place, str) else ground.place_text(point)
            raise ground.error(f"There is nothing to {verb} under {where}; move it over a mesh of the world", point)
        point = np.array([*point[:2], height])
        under = ground.solids.objects_at(point[None], _OVER_A_MARK * context.body.leg)[0]
        if under is None:
            return cls(context, None, [], point, True)
        return cls(context, under.name, context.world.parts_of(under.whole), point, True)

    @property
    def _carried(self) -> list[str]:
        return [name for name, left in self.context.stage.left.items() if left is None]

    @cached_property
    def solids(self) -> Solids:
        """Its own. In a world without names, that is all there is."""
        return solids_of(self.context, self.context.world, self.parts) if self.parts else self.context.ground.solids

    @cached_property
    def others(self) -> Solids:
        return (
            solids_of(self.context, self.context.world, self.parts, False)
            if self.parts
            else Solids(np.empty((0, 3, 3)))
        )

    @property
    def words(self) -> str:
        return f'"{self.name}"' if self.name else f"the ground at {self.context.ground.place_text(self.point)}"

    def error(self, message: str) -> GroundError:
        return self.context.ground.error(message[0].upper() + message[1:], self.point, self.name or None)


def haste(walk: Locomotion) -> float:
    """How many times quicker than usual its effort and its style's pace make a gesture."""
    gait = walk.plan.gait.laden(0.0)
    return float((1 + _HURRY * (gait.effort - ORDINARY_EFFORT)) * gait.pace**0.5)
