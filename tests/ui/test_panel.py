import json
import subprocess
import sys
from dataclasses import fields

import bpy
import pytest

import humans_addon
from humans_addon import api
from humans_addon.engine.job.job import WAYS, Command
from humans_addon.engine.style.settings import SETTINGS
from humans_addon.engine.style.styles import style_gait
from humans_addon.ui.binding import active_armature, job_of
from humans_addon.ui.overlays.lines import RED
from humans_addon.ui.overlays.route import line_colour

JOB = {
    "version": 1,
    "commands": [
        {"do": "walk", "at": 0.3, "speed": 1.2, "direction": 10.1, "distance": 1.7},
        {"do": "turn", "face": "Door"},
        {"do": "turn", "face": [0.1, 2.2, 0]},
        {"do": "turn", "by": -33.3},
        {"do": "wait", "seconds": 0.7},
        {"do": "run", "at": 6.1, "effort": 0.9, "look": "Door"},
        {"do": "stop", "at": 7.1, "style": {"tired": 0.7, "limp": 0.3}, "gait": {"lean": 2.2}},
        {"do": "follow", "path": "Path", "speed": 1.1, "face": "Door", "style": "march"},
        {"do": "go", "to": [1.1, 0, 0], "arrive": 30.3},
        {"do": "go", "to": "Door", "via": [[0.5, -1, 0], "Path"], "near": 0.6, "allow": ["walk", "vault"]},
    ],
    "style": "brisk",
    "moving": True,
    "world": "Set",
    "footprints": [{"step": 2, "yaw": -75.5}, {"step": 4, "position": [0.3, -1.9, 0], "time": 2.2}],
    "start_frame": 12,
    "output": "strip",
    "parts": ["legs", "head", "arm.R"],
    "arms": "ik",
    "blend_in": 0.3,
    "blend_out": 0.1,
    "reduce_keys": True,
    "seconds": 9.9,
    "fps": 25,
    "seed": 2_000_000_001,
    "gait": {"toe_out": 7.3, "bone_stretch": True},
    "idle": "hold",
    "targets": [
        {"limb": "hand.R", "to": "Door", "start": 1.1, "end": 1.3, "fade": 0.7},
        {"limb": "hand.L", "carry": True},
        {"limb": "head", "to": [0, -9, 1], "weight": 0.6},
    ],
    "travel": "object",
    "mapping": "mixamo",
    "height": 1.6,
    "effort": 0.3,
    "lead": "right",
    "take": 5,
}


def load(tmp_path, job):
    (tmp_path / "in.json").write_text(json.dumps(job))
    bpy.ops.humans.load_job(filepath=str(tmp_path / "in.json"))


def saved(tmp_path):
    bpy.ops.humans.save_job(filepath=str(tmp_path / "out.json"))
    return json.loads((tmp_path / "out.json").read_text())


def commands(settings):
    return job_of(settings, bpy.context.scene).commands


def test_waypoints_come_from_the_selection_or_the_cursor(settings):
    bpy.ops.humans.add_command(do="go")
    bpy.context.scene.cursor.location = (1, 2, 0)
    bpy.ops.humans.add_waypoint()
    bpy.ops.object.select_all(action="DESELECT")
    door = bpy.context.view_layer.objects.active = bpy.data.objects["Door"]
    door.select_set(True)
    bpy.ops.humans.add_waypoint()
    assert commands(settings)[0].via == ((1, 2, 0), "Door")
    bpy.ops.humans.remove_waypoint(index=0)
    assert commands(settings)[0].via == ("Door",)


def test_every_field_survives_the_panel_and_the_blend(settings, tmp_path):
    assert JOB.keys() >= {item.name for item in fields(api.Job)}, "the panel must hold every field of a job"
    load(tmp_path, JOB)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "saved.blend"))
    api.open_character(tmp_path / "saved.blend")
    assert saved(tmp_path) == JOB
    assert bpy.context.object.humans.version == 1
    bpy.ops.humans.bake()
    assert bpy.context.object.humans.digest == api.bake(bpy.context.object, JOB).motion.digest


def test_loading_a_job_replaces_the_one_before(settings, tmp_path):
    load(tmp_path, JOB)
    load(tmp_path, {"fps": 24})
    assert saved(tmp_path) == {"version": 1, "fps": 24}


@pytest.mark.parametrize("end", ["low", "high"])
def test_each_setting_can_reach_the_ends_of_its_range(settings, tmp_path, end):
    gait = {name: getattr(setting, end) for name, setting in SETTINGS.items()}
    load(tmp_path, {"gait": gait})
    saved(tmp_path)
    assert api.read_job(tmp_path / "out.json").settings.table() == gait | {"curves": {}}


@pytest.mark.parametrize(
    ("job", "message"), [({"commands": [{"do": "turn", "face": "Gate"}]}, "Gate"), ({"mapping": "mixmo"}, "mixmo")]
)
def test_a_job_that_does_not_fit_leaves_the_panel_alone(settings, tmp_path, job, message):
    load(tmp_path, JOB)
    with pytest.raises(RuntimeError, match=message):
        load(tmp_path, job | {"fps": 60})
    assert saved(tmp_path) == JOB


def test_settings_from_a_newer_release_are_refused(settings):
    settings.version = 2
    with pytest.raises(RuntimeError, match="version 2"):
        bpy.ops.humans.bake()


def test_the_list_adds_after_the_selection_and_moves_and_removes_it(settings):
    for kind in ("walk", "stop"):
        bpy.ops.humans.add_command(do=kind)
    settings.command_index = 0
    bpy.ops.humans.add_command(do="turn")
    assert commands(settings) == (Command("walk", seconds=3), Command("turn", by=90), Command("stop"))
    for _ in range(2):
        bpy.ops.humans.move_item(list="commands", by=-1)
    assert [command.do for command in commands(settings)] == ["turn", "walk", "stop"]
    bpy.ops.humans.remove_item(list="commands")
    assert [command.do for command in commands(settings)] == ["walk", "stop"]
    for _ in range(3):
        bpy.ops.humans.remove_item(list="commands")
    assert commands(settings) is None


def test_fields_that_exclude_each_other_are_never_on_together(settings):
    bpy.ops.humans.add_command(do="walk")
    item = settings.commands[0]
    item.use_distance = True
    assert commands(settings) == (Command("walk", distance=3),)
    item.do = "wait"
    assert commands(settings) == (Command("wait", seconds=3),)
    item.do, item.face_kind, item.use_by = "turn", "POINT", False
    assert commands(settings) == (Command("turn", face=(0, 0, 0)),)


def test_markers_follow_the_commands_and_spare_the_users(scene, settings, tmp_path):
    def markers():
        return sorted((marker.frame, marker.name) for marker in scene.timeline_markers)

    scene.frame_start = 100
    scene.timeline_markers.new("Stop", frame=5)
    load(tmp_path, {"fps": 10, "commands": [{"do": "walk", "at": 0.5, "seconds": 2}, {"do": "turn", "by": -90}]})
    assert markers() == [(5, "Stop"), (105, "▸ Walk for 2 s")]
    bpy.ops.humans.bake()
    assert markers() == [(5, "Stop"), (105, "▸ Walk for 2 s"), (125, "▸ Turn 90° right")]
    settings.commands[0].at = 0.2
    assert markers()[1] == (102, "▸ Walk for 2 s")
    settings.show_markers = False
    assert markers() == [(5, "Stop")]


def test_the_sliders_show_the_style_and_only_those_that_were_set_outlast_it(settings):
    settings.gait.lean = 3.5
    settings.style.preset = "sneak"
    job = job_of(settings, bpy.context.scene)
    assert (job.style, job.gait) == ("sneak", {"lean": 3.5})
    assert settings.gait.crouch == pytest.approx(job.settings.crouch) != 0
    bpy.ops.humans.reset_gait(setting="lean")
    assert settings.gait.lean == pytest.approx(style_gait("sneak").lean)
    assert job_of(settings, bpy.context.scene).gait == {}


def test_a_saved_blend_of_styles_bakes_the_same_and_serves_a_command(settings, tmp_path):
    settings.style.preset, settings.gait.toe_out = "tired", 12
    bpy.ops.humans.add_blend()
    settings.blends[0].preset, settings.blends[0].weight = "limp", 0.5
    bpy.ops.humans.bake()
    blended = settings.digest
    bpy.ops.humans.save_style(filepath=str(tmp_path / "mine.json"))
    assert saved(tmp_path)["style"] == str(tmp_path / "mine.json")
    bpy.ops.humans.bake()
    assert settings.digest == blended
    bpy.ops.humans.add_command(do="walk")
    bpy.ops.humans.add_setting(owner="humans.commands[0]", setting="toe_out")
    assert commands(settings) == (Command("walk", seconds=3, gait={"toe_out": 12}),)
    settings.commands[0].use_style, settings.commands[0].style.preset = True, "FILE"
    with pytest.raises(RuntimeError, match="no file yet"):
        bpy.ops.humans.bake()


def test_a_new_command_takes_the_selected_object(settings):
    bpy.ops.curve.primitive_bezier_curve_add()
    bpy.ops.humans.add_command(do="follow")
    assert commands(settings) == (Command("follow", path=bpy.context.object.name),)


def test_the_command_line_bakes_what_the_panel_bakes(settings, checkout, tmp_path):
    load(tmp_path, JOB | {"commands": JOB["commands"][:2], "seconds": 4})
    bpy.ops.humans.make_footprints()
    bpy.data.objects["Step 003"].location.x += 0.03
    bpy.ops.humans.bake()
    assert len(saved(tmp_path)["footprints"]) == 3
    bpy.context.scene.frame_set(77)
    scene, job, report = (tmp_path / name for name in ("scene.blend", "out.json", "report.json"))
    bpy.ops.wm.save_as_mainfile(filepath=str(scene))
    command = [sys.executable, "-m", "humans_addon", "bake", scene, "--job", job, "--report", report]
    subprocess.run(command, cwd=checkout, check=True)
    assert json.loads(report.read_text())["digest"] == settings.digest


def test_a_bakes_notices_are_kept_for_the_panel(settings, tmp_path):
    load(tmp_path, {"seconds": 1, "commands": [{"do": "walk", "speed": 50}]})
    bpy.ops.humans.bake()
    summary, notice = settings.outcome.splitlines()
    assert summary == "Baked 1.0 s, 25 frames" and "50" in notice


def test_the_characters_mesh_stands_for_its_armature(settings):
    armature = bpy.context.object
    armature.select_set(False)
    bpy.context.view_layer.objects.active = armature.children[0]
    assert active_armature(bpy.context) == armature
    bpy.context.view_layer.objects.active = bpy.data.objects["Door"]
    assert active_armature(bpy.context) == armature, "the panel stays while the user works on the set"
    bpy.data.objects.remove(armature)
    assert not bpy.ops.humans.bake.poll()


def test_stored_enum_numbers_are_distinct_and_every_field_has_a_tooltip(settings):
    for item in (settings, settings.gait, settings.commands.add(), settings.targets.add()):
        for field in item.bl_rna.properties:
            numbers = [entry.value for entry in getattr(field, "enum_items", ())]
            assert len(set(numbers)) == len(numbers)
            assert field.description or field.type not in ("FLOAT", "ENUM", "BOOLEAN"), field.identifier


def test_disabling_leaves_nothing_behind(scene):
    def traces():
        handlers = [list(group) for group in bpy.app.handlers if isinstance(group, list)]
        owners = bpy.types.Object, bpy.types.Scene, bpy.types.WindowManager
        names = [name for name in dir(bpy.types) if name.lower().startswith("humans")]
        return handlers, names, [owner.bl_rna.properties.keys() for owner in owners], dir(bpy.ops.humans)

    before = traces()
    for _ in range(2):
        humans_addon.register()
        assert traces() != before
        humans_addon.unregister()
        assert traces() == before


def test_one_undo_takes_a_bake_back(settings, snapshot):
    bpy.ops.ed.undo_push(message="Before")
    before = snapshot()
    bpy.ops.humans.bake("EXEC_DEFAULT", True)  # True: as a button does it, with an undo step
    assert snapshot() != before
    bpy.ops.ed.undo()
    assert snapshot() == before


def test_commands_are_named_in_words(settings):
    labels = {item.identifier: item.name for item in settings.commands.add().bl_rna.properties["do"].enum_items}
    assert (labels["pick_up"], labels["put_down"]) == ("Pick Up", "Put Down")


def test_only_a_refused_route_is_drawn_in_red():
    assert [gait for gait in (*WAYS, "sit", "play", "refused") if line_colour(gait) == RED] == ["refused"]
