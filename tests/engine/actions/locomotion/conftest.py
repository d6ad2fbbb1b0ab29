import numpy as np
import pytest

from humans_addon.engine.analysis.quality import quality_figures
from humans_addon.engine.animate import animate
from humans_addon.engine.body.standard import standard_body
from humans_addon.engine.job.file import parse_job
from humans_addon.engine.scene.world import Curve, Track, World

ADULT = standard_body()


@pytest.fixture(scope="package")
def play():
    """The motion of some commands, written as in a job file."""

    def motion(*commands, body=ADULT, world=None, **job):
        return animate(body, parse_job({"fps": 60, "idle": "hold", "commands": list(commands)} | job), world)

    return motion


@pytest.fixture(scope="package")
def faults():
    return lambda motion, world=None: quality_figures(motion, world=world)["faults"]


@pytest.fixture(scope="package")
def with_path():
    """A world with a curve named Path through some points, given as x + 1j * y."""

    def world(points, closed=False, triangles=None):
        points = np.stack([np.real(points), np.imag(points), np.zeros(len(points))], axis=1)
        return World({"Path": Track(np.zeros(1), points[:1])}, {"Path": Curve(points, closed)}, triangles)

    return world
