from dataclasses import replace
from itertools import pairwise
from types import SimpleNamespace

import numpy as np
import pytest

from humans_addon.engine.body.body import Placement
from humans_addon.engine.scene.ground import Ground
from humans_addon.engine.scene.world import World


@pytest.fixture(scope="package")
def adult():
    """The mannequin's body, placed so that its frame is the world's."""
    import bpy

    from humans_addon.blender.mannequin import add_mannequin
    from humans_addon.blender.rig.character import read_character

    bpy.ops.wm.read_factory_settings(use_empty=True)
    return replace(read_character(add_mannequin()).body, placement=Placement(np.zeros(3), 0.0, 1.0))


@pytest.fixture
def ground(adult):
    return lambda *parts: Ground(World(triangles=np.concatenate(parts)), adult)


def quad(a, b, c, d):
    return np.array([[a, b, c], [a, c, d]], float)


def prism(outline, bottom, top):
    low, high = ([(point.real, point.imag, z) for point in outline] for z in (bottom, top))
    return np.concatenate(
        [quad(*low), quad(*high), *(quad(low[i - 1], low[i], high[i], high[i - 1]) for i in range(4))]
    )


def box(x0, x1, y0, y1, z0, z1):
    return prism([complex(x0, y0), complex(x1, y0), complex(x1, y1), complex(x0, y1)], z0, z1)


def floor(x0=-20, x1=20, y0=-20, y1=20, z=0, z1=None):
    z1 = z if z1 is None else z1
    return quad((x0, y0, z), (x1, y0, z1), (x1, y1, z1), (x0, y1, z))


def sheet(x0, y0, x1, y1, height=2.5):
    """A wall with no thickness."""
    return quad((x0, y0, 0), (x1, y1, 0), (x1, y1, height), (x0, y0, height))


def stairs(x, y0, y1, count, riser=0.18, tread=0.28):
    return np.concatenate([box(x + i * tread, x + (i + 1) * tread, y0, y1, 0, (i + 1) * riser) for i in range(count)])


def spiral(middle, count, riser=0.2, inner=0.15, outer=1.4):
    """It starts south of its middle and winds to the left, 16 treads a turn."""
    rays = -1j * np.exp(2j * np.pi * np.arange(count + 1) / 16)
    treads = [middle + np.array([inner * a, outer * a, outer * b, inner * b]) for a, b in pairwise(rays)]
    return np.concatenate([prism(tread, riser * i + riser - 0.05, riser * i + riser) for i, tread in enumerate(treads)])


def field(height, low, high, count):
    x, y = np.meshgrid(np.linspace(low, high, count), np.linspace(low, high, count))
    p = np.stack([x, y, height(x, y)], axis=-1)
    halves = (p[:-1, :-1], p[1:, :-1], p[1:, 1:]), (p[:-1, :-1], p[:-1, 1:], p[1:, 1:])  # their normals are opposed
    return np.concatenate([np.stack(half, axis=-2).reshape(-1, 3, 3) for half in halves])


def turned(triangles, degrees):
    flat = (triangles[..., 0] + 1j * triangles[..., 1]) * np.exp(1j * np.radians(degrees))
    return np.stack([flat.real, flat.imag, triangles[..., 2]], axis=-1)


@pytest.fixture
def make():
    return SimpleNamespace(**{shape.__name__: shape for shape in (box, floor, sheet, stairs, spiral, field, turned)})
