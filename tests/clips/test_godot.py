"""A set for Godot, driven in the real engine."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

from humans_addon import api
from humans_addon.blender.files import open_empty
from humans_addon.blender.rig.character import read_character
from humans_addon.clips import ClipOptions, write_clips
from humans_addon.engine.clips.catalogue import RUNGS
from humans_addon.engine.errors import HumansError

pytestmark = pytest.mark.once

COURSE = [(0, 1.3, 4), (3.2, 0, 6), (0, 0, 5), (-1.3, 0, 7)]  # the velocity along X and Z, and for how many seconds
PURE = [(rung, arc) for rung in (0, RUNGS.index("run")) for arc in (-1, 0, 1)]
MIXED = [(rung + 0.5, arc) for rung in range(len(RUNGS) - 1) for arc in (0, 0.5, -1)]


@pytest.fixture(scope="module")
def godot(shared):
    path = os.environ.get("GODOT") or shutil.which("godot")
    fetched = None if path else subprocess.run(["bash", shared / "tools/get-godot"], stdout=subprocess.PIPE, text=True)
    return path or fetched.stdout.strip() or pytest.skip("needs Godot 4.4 or later, on the PATH or in $GODOT")


@pytest.fixture(scope="module")
def driven(godot, tmp_path_factory):
    project = tmp_path_factory.mktemp("godot")
    (project / "set").mkdir()
    open_empty()
    armature = api.add_mannequin()
    sheet = write_clips(armature, project / "set/hero.glb", options=ClipOptions("idle", engine="godot", effort=0.5))
    (project / "project.godot").write_text("config_version=5\n")
    (project / "plan.json").write_text(json.dumps({"course": COURSE, "blends": PURE + MIXED}))
    shutil.copy(Path(__file__).with_name("drive.gd"), project)
    for arguments in (["--import"], ["--fixed-fps", "60", "--script", "drive.gd"]):
        command = [godot, "--headless", "--path", project, *arguments]
        done = subprocess.run(command, capture_output=True, text=True, timeout=120)
        assert "SCRIPT ERROR" not in done.stderr, done.stderr
    return sheet, json.loads((project / "found.json").read_text()), read_character(armature).body


def feet(driven, index):
    """Millimetres that a sole's stillest point slides while the blended clips all have it down, and that it sinks."""
    sheet, found, body = driven
    rung, _ = (PURE + MIXED)[index]
    clips = {clip["engine_name"]: clip for clip in sheet["clips"]}
    loops = [clips[f"{RUNGS[each]}_forward"] for each in (int(np.floor(rung)), int(np.ceil(rung)))]
    stance = min(
        each["end"] / loop["seconds"] for loop in loops for each in loop["contacts"] if each["limb"] == "foot.L"
    )
    rest, blend = np.array(found["rest"]), found["blends"][index]
    moves = np.array(blend["frames"]) @ np.linalg.inv(rest)
    phases = np.arange(len(moves)) / 60 * blend["rate"]  # a state that starts shows its first frame
    slides, sinks = [], []
    for side, sole in enumerate(body.soles):
        x, _, ankle = rest[2 * side, :3, 3]
        ball = rest[2 * side + 1, 2, 3]
        ends = ankle - sole.heel, ball, ankle + sole.tip
        parts = [(bone, z) for bone in (0, 1) for z in np.linspace(*ends[bone : bone + 2], 40)]
        points = np.stack([moves[:, 2 * side + bone] @ (x, 0, z, 1) for bone, z in parts], axis=1)[..., :3]
        steps = np.diff(points, axis=0)[..., [0, 2]]
        stillest = steps[np.arange(len(steps)), np.linalg.norm(steps, axis=2).argmin(1)]
        down = (phases > 1 + side / 2) & (phases < 1 + side / 2 + stance)
        slides.append(np.linalg.norm(stillest[down[1:] & down[:-1]].cumsum(0), axis=1).max())
        sinks.append(-points[phases > 1, :, 1].min())
    return 1000 * max(slides), 1000 * max(sinks)


def test_the_character_goes_where_it_is_steered(driven):
    _, found, _ = driven
    velocities = np.array(found["places"])[:, 2:]
    assert velocities == pytest.approx(np.array(COURSE)[:, :2], abs=0.2)
    assert len(found["steps"]) > 30 and {"foot.L", "foot.R"} == set(found["steps"])


def test_a_loop_keeps_its_feet_planted_in_the_engine(driven):
    figures = np.array([feet(driven, index) for index in range(len(PURE))])
    assert figures.max() < 3, figures.round(1).tolist()


def test_so_does_any_blend_of_neighbours(driven):
    figures = np.array([feet(driven, len(PURE) + index) for index in range(len(MIXED))])
    assert figures.max() < 15, figures.round(1).tolist()


def test_godot_needs_a_glb_with_root_motion(mannequin, tmp_path):
    for name, options in (("a.fbx", {}), ("a.glb", {"in_place": True})):
        with pytest.raises(HumansError, match="a set for Godot"):
            write_clips(mannequin, tmp_path / name, options=ClipOptions(engine="godot", **options))
    assert not list(tmp_path.iterdir())
