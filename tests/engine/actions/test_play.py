"""An action of the user's among the commands."""

from functools import cache

import numpy as np
import pytest

from humans_addon.engine import HumansError, World, animate, standard_body
from humans_addon.engine.analysis.quality import quality_figures
from humans_addon.engine.maths import quaternion
from humans_addon.engine.maths.arrays import length
from humans_addon.engine.scene.world import Poses

BODY = standard_body()
FPS = 30
SQUAT = {"crouch": 0.15, "step_width": 0.2, "toe_out": 25, "arm_spread": 30}


@cache
def own(name):
    jobs = {
        "squat": {"seconds": 1.5, "gait": SQUAT, "commands": []},
        "stride": {"seconds": 2, "moving": True, "commands": [{"do": "walk", "speed": 1.2}]},
        "turn": {"commands": [{"do": "turn", "by": 90}]},
    }
    return animate(BODY, jobs[name] | {"fps": FPS})


def played(name, frames=slice(None), after=({"do": "walk", "distance": 1},), **fields):
    world = World(actions={name: Poses(FPS, own(name).positions[frames], own(name).rotations[frames])})
    commands = [{"do": "go", "to": [1, 1, 0], "face": [1, 9, 0]}, {"do": "play", "action": name, **fields}, *after]
    motion = animate(BODY, {"fps": FPS, "commands": commands}, world)
    stretch = next(each for each in motion.stretches if each.gait == "play")
    return motion, np.arange(round(stretch.start * FPS), round(stretch.end * FPS) + 1)


@pytest.mark.parametrize("name", ["squat", "stride", "turn"])
def test_it_plays_whole_with_planted_feet_through_both_joins(name):
    motion, frames = played(name)
    assert quality_figures(motion)["faults"] == []
    assert len(frames) == len(own(name).times)
    assert np.degrees(quaternion.apart(motion.local[frames, 1:], own(name).local[:, 1:])).mean() < 1
    assert length(motion.travel[frames[0]] - [1, 1, 0]) < 0.2


def test_the_commands_go_on_from_where_it_ends():
    assert played("stride")[0].travel[-1] == pytest.approx([1, 1 + 2.4 + 1, 0], abs=0.4)
    assert played("turn")[0].travel[-1] == pytest.approx([0, 1, 0], abs=0.2)


@pytest.mark.parametrize(("frames", "seconds"), [(slice(None), 0.5), (slice(None), 3), (slice(1), 2)])
def test_seconds_cut_it_or_hold_its_last_pose(frames, seconds):
    motion, span = played("squat", frames, after=(), seconds=seconds)
    assert len(span) - 1 == seconds * FPS
    assert quality_figures(motion)["faults"] == []


def test_a_timed_command_waits_for_it():
    alone, frames = played("squat", after=())
    motion, _ = played("squat", after=({"do": "walk", "distance": 1, "at": alone.times[frames[10]]},))
    assert motion.positions[frames] == pytest.approx(alone.positions[frames], abs=1e-6)
    assert quality_figures(motion)["faults"] == []


@pytest.mark.parametrize(("fields", "cause"), [({"action": "Wave"}, 'no action "Wave"'), ({}, '"action"')])
def test_a_missing_action_is_refused(fields, cause):
    with pytest.raises(HumansError, match=cause):
        animate(BODY, {"commands": [{"do": "play", **fields}]})
