"""`play`, `blend_in` and `blend_out`, as Blender plays them."""

import numpy as np
import pytest

from humans_addon import api
from humans_addon.blender.actions.curves import total_checksum
from humans_addon.blender.rig.character import read_character
from humans_addon.blender.sampling import record_animation
from humans_addon.engine import HumansError
from humans_addon.engine.analysis.conversion import as_motion
from humans_addon.engine.analysis.quality import quality_figures
from humans_addon.engine.maths.arrays import length

SQUAT = {"seconds": 6, "fps": 30, "commands": [], "gait": {"crouch": 0.12, "step_width": 0.2, "toe_out": 25}}


@pytest.fixture
def squat(mannequin):
    action = api.bake(mannequin, SQUAT).action
    action.name = "Squat"
    return action


def assert_plays_planted(armature, baked, start):
    frames = (start, start + len(baked.motion.times) - 1)
    clip = record_animation(read_character(armature), frames=frames).clip
    figures = quality_figures(as_motion(clip, baked.motion.contacts))
    assert figures["slide_mm"] < 1
    assert figures["sink_mm"] < 10
    assert figures["hover_mm"] < 10
    assert figures["stance"] > 0.6
    return frames


def test_play_keys_the_users_action_and_leaves_it_alone(mannequin, squat):
    before = total_checksum(squat)
    commands = [{"do": "walk", "distance": 1}, {"do": "play", "action": "squat", "seconds": 1}]
    baked = api.bake(mannequin, {"commands": commands, "start_frame": 1})
    assert "play" in [each["gait"] for each in baked.report["stretches"]]
    assert total_checksum(squat) == before
    assert_plays_planted(mannequin, baked, 1)
    with pytest.raises(HumansError, match=r'no action "Sqat".*Squat'):
        api.bake(mannequin, {"commands": [{"do": "play", "action": "Sqat"}]})


def test_the_feet_step_through_both_blends(mannequin, squat):
    job = {"start_frame": 30, "seconds": 3, "blend_in": 0.5, "blend_out": 0.5, "commands": [{"do": "turn", "by": 20}]}
    first, last = assert_plays_planted(mannequin, api.bake(mannequin, job), 30)
    positions = record_animation(read_character(mannequin), frames=(first - 2, last + 2)).clip.positions
    assert length(np.diff(positions, 2, axis=0))[[0, 1, -2, -1]].max() < 0.002
