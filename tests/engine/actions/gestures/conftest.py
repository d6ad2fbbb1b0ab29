import pytest

from humans_addon.engine import animate, standard_body
from humans_addon.engine.body.skin import with_guessed_skin
from scripts.random_furniture import faults


@pytest.fixture(scope="package")
def adult():
    return with_guessed_skin(standard_body())


@pytest.fixture(scope="package")
def play(adult):
    """Animates commands in a room. A `sound` clip has no finding and no fault."""

    def played(room, *commands, sound=True, **job):
        job = {"fps": 30, "commands": list(commands)} | job
        world = room.world(adult.placement)
        motion = animate(adult, job, world)
        assert not sound or faults(motion, job, world) == []
        return motion

    return played
