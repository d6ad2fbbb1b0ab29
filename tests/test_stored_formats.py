"""What version 1 has stored must keep opening. The samples never change: a new version adds its own."""

import json
from pathlib import Path

import bpy
import pytest
from pytest import approx

import humans_addon
from humans_addon import api
from humans_addon.crowds import Crowd
from humans_addon.engine.job.file import job_to_dict
from humans_addon.ui.binding import job_of
from humans_addon.ui.panels.crowd import crowd_of

SAMPLES = Path(__file__).with_name("samples")


def test_a_job_of_version_1_is_read_whole():
    read = job_to_dict(api.read_job(SAMPLES / "job-1.json"))
    assert read | {"version": 1} == json.loads((SAMPLES / "job-1.json").read_text())


def test_a_style_of_version_1_is_read_whole():
    settings, stored = api.Job(style=str(SAMPLES / "style-1.json")).settings, (SAMPLES / "style-1.json").read_text()
    assert all(getattr(settings, name) == approx(value) for name, value in json.loads(stored)["gait"].items())


def test_a_blend_of_version_1_keeps_its_settings_and_footprints_and_its_bake_is_replaced(scene):
    humans_addon.register()
    try:
        api.open_character(SAMPLES / "settings-1.blend")
        armature = api.find_armature()
        assert job_of(armature.humans, bpy.context.scene) == api.read_job(SAMPLES / "job-1.json")
        before = bpy.data.actions.keys(), armature.animation_data.nla_tracks.keys()
        bpy.ops.humans.bake()
        assert (bpy.data.actions.keys(), armature.animation_data.nla_tracks.keys()) == before
    finally:
        humans_addon.unregister()


def test_a_blend_of_version_1_keeps_its_crowd_and_clip_set_and_a_later_one_is_refused(scene):
    humans_addon.register()
    try:
        api.open_character(SAMPLES / "settings-1.blend")
        crowd, clips = bpy.context.scene.humans_crowd, bpy.context.scene.humans_clips
        styles = ["brisk", "elderly", "heavy", "limp"]
        assert crowd_of(crowd) == Crowd(paths=["Path"], seconds=20, width=2.2, styles=styles)
        assert (clips.format, clips.with_pivots, clips.with_turns, clips.run_speed) == ("fbx", False, True, 4)
        assert crowd.version == clips.version == 1
        crowd.version = 2
        with pytest.raises(api.HumansError, match=r"version 2.*update Humans"):
            crowd_of(crowd)
    finally:
        humans_addon.unregister()
