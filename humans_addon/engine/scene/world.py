"""What the engine knows of the scene around the character, in world space and scene units."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum
from functools import cached_property

import numpy as np

from ..body.body import Placement
from ..errors import JobError
from ..job.job import Place
from ..maths.arrays import Indices, Mask, Reals, transformed
from ..maths.signals import Resampler

_STILL = 1e-6  # scene units, or radians, a frame
SQUARE = np.array([[[-1, -1, 0], [1, -1, 0], [1, 1, 0]], [[-1, -1, 0], [1, 1, 0], [-1, 1, 0]]])  # level
_FLOOR = 1e4  # metres each way, of the floor that is laid under added objects


@dataclass(frozen=True, eq=False)
class Track:
    """Where a named object is over time. A still object has one sample; outside its times a track holds its ends."""

    times: Reals  # [samples] seconds from the clip's start, evenly spaced
    points: Reals  # [samples, 3]
    face: float = 0.0  # how far above those a character's face is
    front: float | None = None  # radians from the world's X: where an Empty faces at time 0
    swing: tuple[float, float] | None = None  # radians about its Z that a constraint lets it turn from where it is

    @property
    def is_character(self) -> bool:
        return self.face > 0

    def at(self, times: Reals) -> Reals:
        """[times, 3]"""
        ticks = np.interp(times, self.times, np.arange(len(self.times)))
        return Resampler(ticks, len(self.times))(self.points.T).T


@dataclass(frozen=True, eq=False)
class Curve:
    points: Reals  # [samples, 3], close enough together to be joined by straight lines
    closed: bool = False  # the last point leads back to the first

    @property
    def line(self) -> Reals:
        """The points, with the first again at the end if the curve is closed."""
        return np.concatenate([self.points, self.points[: int(self.closed)]])


@dataclass(frozen=True)
class Hold:
    """A place to grasp."""

    name: str
    point: tuple[float, float, float]
    kind: str  # "foot", "hand" or "both"


class Role(Enum):
    DEFAULT = "default"  # its shape decides
    GROUND = "ground"  # a place to be, however small: a goal on it is climbed to, never walked up to as a table is
    OBSTACLE = "obstacle"  # never stood on, however low or flat


@dataclass(frozen=True, eq=False)
class Movement:
    """How an object has moved since time 0. Outside its times it holds its ends."""

    times: Reals  # [samples] seconds from the clip's start, a frame apart
    matrices: Reals  # [samples, 4, 4] from where a point of it is at time 0 to where it is then

    def at(self, times: Reals | float) -> Reals:
        """`[..., 4, 4]`"""
        samples = np.interp(times, self.times, np.arange(len(self.times)))
        before = np.floor(samples).astype(int)
        after = np.minimum(before + 1, len(self.times) - 1)
        share = np.asarray(samples - before)[..., None, None]
        return self.matrices[before] + share * (self.matrices[after] - self.matrices[before])

    @cached_property
    def rests(self) -> Reals:
        """The times at which it comes to rest, or turns back."""
        moves = np.diff(self.matrices, axis=0).reshape(-1, 16)
        onward = np.append((moves[1:] * moves[:-1]).sum(1), 0.0)
        return self.times[1:][(np.abs(moves).max(1) > _STILL) & (onward <= _STILL**2)]


@dataclass(frozen=True, eq=False)
class SceneObject:
    name: str
    role: Role = Role.DEFAULT
    movement: Movement | None = None  # None: it is still
    parents: tuple[str, ...] = ()  # the names of those above it, of which it counts as a part

    @property
    def whole(self) -> str:
        """The name of the piece of furniture that it belongs to: a cushion is a part of its sofa."""
        return (self.name, *self.parents)[:2][-1]


@dataclass(frozen=True, eq=False)
class Poses:
    """One of the user's actions on the character, in its body's frame, as a `Motion` has them."""

    fps: float
    positions: Reals  # [frames, joints, 3]
    rotations: Reals  # [frames, joints, 4]


@dataclass(frozen=True, eq=False)
class World:
    tracks: Mapping[str, Track] = field(default_factory=dict)  # one for each name in `Job.objects`
    curves: Mapping[str, Curve] = field(default_factory=dict)  # for those of them that are curves
    triangles: Reals | None = None  # [triangles, 3, 3] the ground and the obstacles; None: a plane under the soles
    holds: tuple[Hold, ...] = ()
    objects: tuple[SceneObject, ...] = ()  # that the triangles belong to; without any, those are nameless
    owners: Indices | None = None  # [triangles] the index of each one's object
    actions: Mapping[str, Poses] = field(default_factory=dict)  # one for each name that a `play` gives

    def __post_init__(self) -> None:
        if self.objects and (self.owners is None or self.triangles is None or len(self.owners) != len(self.triangles)):
            raise JobError('a world with "objects" needs "owners": for each of its triangles, the index of its object')

    @classmethod
    def of(cls, meshes: Sequence[tuple[SceneObject, Reals]], holds: tuple[Hold, ...] = ()) -> "World":
        """From objects, each with its `[triangles, 3, 3]` at time 0."""
        if not meshes:
            return cls(holds=holds)
        objects, parts = zip(*meshes, strict=True)
        owners = np.repeat(np.arange(len(parts), dtype=np.int32), [len(part) for part in parts])
        return cls(triangles=np.ascontiguousarray(np.concatenate(parts)), holds=holds, objects=objects, owners=owners)

    def with_set_of(self, other: "World") -> "World":
        """With the other's meshes and holds."""
        return replace(other, tracks=self.tracks, curves=self.curves, actions=self.actions)

    def keeping(self, faces: Indices | Mask) -> "World":
        """With only these triangles, by index or by mask."""
        if self.triangles is None:
            return self
        owners = None if self.owners is None else self.owners[faces]
        return replace(self, triangles=self.triangles[faces], owners=owners)

    def adding(self, meshes: Sequence[tuple[SceneObject, Reals]], placement: Placement) -> "World":
        """With these objects too. A world without triangles first gets the plane under that body's soles."""
        triangles = placement.to_world(_FLOOR * SQUARE) if self.triangles is None else self.triangles
        objects = self.objects or (SceneObject(""),)
        owners = self.owners if self.objects else np.zeros(len(triangles), np.int32)
        added = [np.full(len(part), len(objects) + index, np.int32) for index, (_, part) in enumerate(meshes)]
        return replace(
            self,
            triangles=np.concatenate([triangles, *(part for _, part in meshes)]),
            objects=(*objects, *(item for item, _ in meshes)),
            owners=np.concatenate([owners, *added]),
        )

    @cached_property
    def movements(self) -> dict[str, Movement]:
        return {each.name: each.movement for each in self.objects if each.movement}

    def parts_of(self, name: str) -> list[str]:
        """The object of that name, and those beneath it."""
        return sorted((each.name for each in self.objects if name in (each.name, *each.parents)), key=name.__ne__)

    def movement_of(self, name: str) -> Movement | None:
        """An Empty's is that of its meshes."""
        return self.movements.get(next(iter(self.parts_of(name)), name))

    def faces_of(self, names: Collection[str]) -> Mask:
        """`[triangles]`"""
        if self.owners is None or not self.objects:
            return np.zeros(0 if self.triangles is None else len(self.triangles), bool)
        return np.array([each.name in names for each in self.objects])[self.owners]

    def matrices(self, times: Reals, moved: Mapping[str, Reals]) -> dict[str, Reals]:
        """`[times, 4, 4]` for each object that moves, by itself or as a motion has `moved` it."""
        matrices = {name: movement.at(times) for name, movement in self.movements.items()}
        return matrices | {part: own for name, own in moved.items() for part in self.parts_of(name)}

    def at(self, time: float) -> "World":
        """With each object's triangles where they are then, and still."""
        return self.placed({name: movement.at(time) for name, movement in self.movements.items()})

    def placed(self, matrices: Mapping[str, Reals]) -> "World":
        """With the triangles of these objects moved by their `[4, 4]` matrices, and all still."""
        if self.triangles is None or not matrices:
            return self
        triangles = self.triangles.copy()
        for name, matrix in matrices.items():
            own = self.faces_of([name])
            triangles[own] = transformed(matrix, triangles[own])
        return replace(self, triangles=triangles, objects=tuple(replace(each, movement=None) for each in self.objects))

    def where(self, place: Place, times: Reals) -> Reals:
        """[times, 3]"""
        if not isinstance(place, str):
            return np.tile(place, (len(times), 1))
        if place not in self.tracks:
            raise JobError(f"There is no object named {place!r}; name one in the scene, or give a point [x, y, z]")
        return self.tracks[place].at(times)
