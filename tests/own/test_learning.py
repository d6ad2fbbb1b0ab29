"""The ways in to learning a style."""

import bpy
import pytest

import humans_addon
from humans_addon import api, cli, own
from humans_addon.engine.style.styles import style_gait

JOB = {"seconds": 3.5, "moving": True, "gait": {"lean": 15}, "commands": [{"do": "walk", "speed": 1.0}]}


def test_the_command_writes_a_style_that_a_job_can_name_or_refuses_by_name(mannequin, tmp_path, capsys, snapshot):
    walk, stand, style = (str(tmp_path / name) for name in ("walk.bvh", "stand.bvh", "style.json"))
    api.write_outputs(api.bake(mannequin, {"seconds": 2, "commands": []}), [stand])
    api.write_outputs(api.bake(mannequin, JOB), [walk])
    bpy.context.view_layer.update()
    before = snapshot()
    assert cli.main(["learn", stand, "--out", style]) == 1
    assert 'no style can be learnt from "stand.bvh": it holds no walk or run' in capsys.readouterr().err
    assert not (tmp_path / "style.json").exists()
    assert cli.main(["learn", walk, "--out", style]) == 0
    assert snapshot() == before
    assert style_gait(style).lean == pytest.approx(15, abs=4)
    assert api.bake(mannequin, {"style": style}).notices == ()


def test_the_button_gives_the_character_the_style(mannequin, tmp_path):
    humans_addon.register()
    try:
        api.bake(mannequin, JOB)
        assert bpy.ops.humans.learn_style(filepath=str(tmp_path / "mine")) == {"FINISHED"}
        assert mannequin.humans.style.file == str(tmp_path / "mine.json")
        assert mannequin.humans.gait.lean == pytest.approx(15, abs=4)
    finally:
        humans_addon.unregister()


@pytest.mark.once
def test_a_persons_walk_comes_back(scene, mocap):
    learnt = own.learn(mocap / "bvh" / "35_07.bvh")
    assert (learnt.movement, learnt.speed) == ("walk", pytest.approx(1.28, abs=0.05))
    assert max(learnt.degrees.values()) < 3
