"""The check's findings and the objects' roles, as a user meets them."""

import json

import bpy
import numpy as np
import pytest

from humans_addon import api
from humans_addon.cli import main
from humans_addon.ui.live import watcher

WALK = {"world": "Set", "fps": 24, "commands": [{"do": "walk", "distance": 4}]}


def add_box(name, location, scale):
    bpy.ops.mesh.primitive_cube_add(size=1, location=location, scale=scale)
    bpy.context.object.name = name
    bpy.data.collections["Set"].objects.link(bpy.context.object)
    return bpy.context.object


@pytest.fixture
def reaching(settings, tmp_path):
    """The file of a job that sends a hand into a cupboard."""
    add_box("Cupboard", (0, -0.9, 1), (1, 1, 2))
    job = {"world": "Set", "seconds": 2, "commands": [], "targets": [{"limb": "hand.L", "to": [0.2, -0.5, 1.3]}]}
    (tmp_path / "job.json").write_text(json.dumps(job))
    return tmp_path / "job.json"


def test_the_panel_names_a_finding_and_the_viewport_marks_it(settings, reaching):
    bpy.ops.humans.load_job(filepath=str(reaching))
    bpy.ops.humans.bake()
    assert "the left hand is" in settings.outcome and "inside 'Cupboard'" in settings.outcome
    assert any(words.endswith("left hand") and place[1] < -0.4 for place, words in watcher.route.marks)


def test_strict_turns_a_finding_into_a_failure_that_writes_nothing(reaching, tmp_path, capfd):
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "in.blend"), copy=True)
    command = ["bake", str(tmp_path / "in.blend"), "--job", str(reaching), "--report", str(tmp_path / "report.json")]
    assert main([*command, "--strict"]) == 1 and not (tmp_path / "report.json").exists()
    assert "inside 'Cupboard'" in capfd.readouterr().err
    assert main(command) == 0 and "notice: On frame" in capfd.readouterr().out
    findings = json.loads((tmp_path / "report.json").read_text())["findings"]
    assert ("collision", "hand.L", "Cupboard") in [(each["kind"], each["limb"], each["object"]) for each in findings]


def test_the_users_own_arms_are_checked_where_only_the_legs_are_keyed(settings):
    for side in (-1, 1):
        add_box("Frame", (side * 0.95, -2, 1), (1, 0.1, 2))
    assert api.bake(settings.id_data, WALK).findings == ()
    findings = api.bake(settings.id_data, WALK | {"parts": "legs"}).findings  # the arms stay as they rest, held out
    assert {each.object for each in findings} == {"Frame", "Frame.001"}


def test_an_object_is_what_it_is_marked_as(settings):
    armature, job = settings.id_data, {"world": "Set", "fps": 12, "commands": [{"do": "go", "to": [0, -5, 0]}]}
    add_box("Bed", (0, -2.5, 0.05), (10, 2, 0.1))
    seen = {}
    for role in ("default", "obstacle", "neither"):
        bpy.ops.humans.set_role(role=role)
        points = np.array([contact["position"] for contact in api.bake(armature, job).report["contacts"]])
        seen[role] = bool(points[:, 2].max() > 0.05), bool(np.abs(points[:, 0]).max() > 1)
    assert seen == {"default": (True, False), "obstacle": (False, True), "neither": (False, False)}


@pytest.mark.parametrize("height", [0.15, 0.35])
def test_grass_is_walked_through(settings, height):
    roots = np.random.default_rng(0).uniform((-1, -3, 0), (1, -1, 0), (1600, 3))
    mesh = bpy.data.meshes.new("Grass")
    corners = roots[:, None] + np.array([(-0.01, 0, 0), (0.01, 0, 0), (0.01, 0.04, height)])
    mesh.from_pydata(corners.reshape(-1, 3).tolist(), [], np.arange(4800).reshape(-1, 3).tolist())
    bpy.data.collections["Set"].objects.link(bpy.data.objects.new("Grass", mesh))
    baked = api.bake(settings.id_data, WALK)
    assert baked.notices == () and max(contact["position"][2] for contact in baked.report["contacts"]) < 1e-3
