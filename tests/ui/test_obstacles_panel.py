import json
import subprocess
import sys
from dataclasses import replace

import bpy
import pytest

from humans_addon import api
from humans_addon.blender.world.holds import holds_in
from scripts import example_obstacles as examples

JOB = {"world": "Wall", "commands": [{"do": "go", "to": "Goal"}]}


@pytest.fixture
def wall(settings):
    """A low wall with blocks on it, but no holds."""
    examples.add_to_blender(replace(examples.wall(height=2.0), holds=[]), name="Wall")
    settings.world = bpy.data.collections["Wall"]
    return settings.world


def test_finding_again_keeps_what_the_user_changed(wall):
    bpy.ops.humans.find_holds()
    moved, retyped, *others = holds_in(wall)
    moved.location.x += 3
    for item in bpy.context.scene.objects:
        item.select_set(item == retyped)
    bpy.ops.humans.set_grasp(kind="foot")
    bpy.context.scene.cursor.location = 0, 5, 1
    bpy.ops.humans.add_hold()
    bpy.ops.humans.find_holds()
    assert len(holds_in(wall)) == len(others) + 3 == 21
    assert retyped["grasp"] == "foot" and moved.location.x > 2


def test_finding_needs_a_world(settings):
    with pytest.raises(RuntimeError, match="choose the collection"):
        bpy.ops.humans.find_holds()


def test_no_way_changes_nothing(settings, snapshot):
    examples.add_to_blender(replace(examples.wall(height=3.2), holds=[]), name="Wall")  # too high to mantle
    for item in [item for item in bpy.data.objects if item.name.startswith("Block")]:
        bpy.data.objects.remove(item)
    before = snapshot()
    with pytest.raises(api.HumansError, match=r'"Floor\.002" is in the way'):
        api.bake(settings.id_data, JOB)
    assert snapshot() == before


def test_found_holds_are_climbed_within_the_referees_limits(wall, settings, shared, tmp_path):
    bpy.ops.humans.find_holds()
    clip, report, figures = (tmp_path / name for name in ("clip.blend", "report.json", "figures.json"))
    report.write_text(json.dumps(api.bake(settings.id_data, JOB | {"fps": 15}).report))
    bpy.ops.wm.save_as_mainfile(filepath=str(clip))
    arguments = [clip, "--report", report, "--solids", "Wall", "--json", figures]
    subprocess.run([sys.executable, shared / "tools/referee.py", *arguments], capture_output=True, check=False)
    found = json.loads(figures.read_text())
    assert found["hips_end"][2] > 2.8 and found["crossings"] == 0
    assert found["sink_mm"] <= 25 and found["hover_mm"] <= 25 and found["grasp_mm"] <= 2 and found["slide_mm"] <= 1
