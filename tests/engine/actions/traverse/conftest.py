from functools import cache

import pytest

from humans_addon.engine.animate import animate
from humans_addon.engine.body.standard import standard_body
from humans_addon.engine.job.job import Command, Job
from scripts.example_obstacles import SCENES


@pytest.fixture(scope="session")
def body():
    return standard_body()


@pytest.fixture(scope="session")
def crossed(body):
    """A function from an example's name and sizes to its motion, world and goal."""

    @cache
    def cross(name, fps=60, **sizes):
        world, goal = SCENES[name](**sizes).world(body.placement)
        return animate(body, Job((Command("go", to=goal),), fps=fps), world), world, goal

    return cross
