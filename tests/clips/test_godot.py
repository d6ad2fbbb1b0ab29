"""A set for Godot, driven in the real engine."""

import json
import os
import shutil
import subprocess
from itertools import groupby
from pathlib import Path

import numpy as np
import pytest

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
def driven(godot, godot_set):
    project = godot_set.project
    (project / "project.godot").write_text("config_version=5\n")
    (project / "plan.json").write_text(json.dumps({"course": COURSE, "blends": PURE + MIXED}))
    shutil.copy(Path(__file__).with_name("drive.gd"), project)
    for arguments in (["--import"], ["--fixed-fps", "60", "--script", "drive.gd"]):
        command = [godot, "--headless", "--path", project, *arguments]
        done = subprocess.run(command, capture_output=True, text=True, timeout=120)
        assert "SCRIPT ERROR" not in done.stderr, done.stderr
    return godot_set.sheet, json.loads((project / "found.json").read_text()), godot_set.clips["idle"].motion.body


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


def played(driven, trial):
    """The states that it went through, and `[frames, xyz]` from where it began."""
    found = driven[1]["trials"][trial]
    states = [state for state, _ in groupby(found["states"])]
    return states, np.array(found["path"]), found


@pytest.mark.parametrize("gait", ["stand", "walk", "run"])
def test_a_jump_flies_under_gravity_as_high_as_its_clip(driven, gait):
    states, path, _ = played(driven, f"jump {gait}")
    (jump,) = (clip for clip in driven[0]["clips"] if clip["engine_name"] in states and "take_off" in clip)
    assert jump["engine_name"].startswith("jump" if gait == "stand" else f"jump_{gait}_")
    assert path[:, 1].max() == pytest.approx(jump["rise"], abs=0.02) and abs(path[-1, 1]) < 0.01
    assert states[-2:] == [jump["engine_name"].replace("jump", "land"), "idle" if gait == "stand" else "move"]


def test_a_runner_keeps_its_speed_from_one_state_to_the_next(driven):
    states, path, _ = played(driven, "jump run")
    assert states[:2] == ["run_start", "move"] and (60 * np.diff(path[150:, 2])).min() > 2.5


def test_it_falls_off_an_edge_and_lands(driven):
    states, path, _ = played(driven, "edge")
    assert [state.split("_")[0] for state in states[-4:]] == ["move", "fall", "land", "move"]
    assert path[-1, 1] == pytest.approx(-3, abs=0.01)


@pytest.mark.parametrize("way", ["crouch", "crawl"])
def test_it_stays_low_until_there_is_room_to_stand(driven, way):
    states, path, found = played(driven, way)
    under = (path[:, 2] > 3) & (path[:, 2] < 4.5)
    assert {state for state, is_under in zip(found["states"], under, strict=True) if is_under} == {
        "crouch_walk_forward" if way == "crouch" else "crawl_forward"
    }
    assert f"{way}_down" in states and states[-1] == "move" and path[-1, 2] > 6


@pytest.mark.parametrize(
    ("trial", "clip", "height"),
    [("vault", "vault", 0), ("vault run", "vault_run_", 0), ("mantle", "mantle", None), ("ladder", "ladder_off", 4.6)],
)
def test_an_obstacle_is_crossed_with_the_hands_on_it(driven, trial, clip, height):
    states, path, found = played(driven, trial)
    (entry,) = (each for each in driven[0]["clips"] if each["engine_name"] in states and each["name"].startswith(clip))
    top = entry["obstacle"]["height"]
    assert found["finished"] == 1 and path[-1, 2] > found["face"] + 0.2
    assert path[-1, 1] == pytest.approx(top if height is None else height, abs=0.02)
    press = [each for each in entry["contacts"] if each["limb"].startswith("hand")][-1]
    frame = found["states"].index(entry["engine_name"]) + round(30 * (press["start"] + press["end"]))
    wrist = np.array(found["hands"][frame][press["limb"].endswith("R")])
    assert 0 < wrist[1] - (height or top) < 0.12 and -0.15 < wrist[2] - found["face"] < 0.45


def test_it_sits_down_and_gets_up(driven):
    states, path, found = played(driven, "sit")
    assert states == ["idle", "sit_down", "sit_idle", "sit_up", "idle"] and found["finished"] == 1
    (seat,) = (each["obstacle"] for each in driven[0]["clips"] if each["name"] == "sit_down")
    assert path[-1, 2] + seat["distance"] == pytest.approx(found["face"], abs=0.01)


def test_a_loop_keeps_its_feet_planted_in_the_engine(driven):
    figures = np.array([feet(driven, index) for index in range(len(PURE))])
    assert figures.max() < 3, figures.round(1).tolist()


def test_no_blend_loses_root_motion_at_its_seam(driven):
    for blend in driven[1]["blends"]:
        speeds = np.array(blend["speeds"][1:])
        assert speeds.min() > 0.95 * speeds.max()


def test_so_does_any_blend_of_neighbours(driven):
    figures = np.array([feet(driven, len(PURE) + index) for index in range(len(MIXED))])
    assert figures.max() < 15, figures.round(1).tolist()


def test_godot_needs_a_glb_with_root_motion(mannequin, tmp_path):
    for name, options in (("a.fbx", {}), ("a.glb", {"in_place": True})):
        with pytest.raises(HumansError, match="a set for Godot"):
            write_clips(mannequin, tmp_path / name, options=ClipOptions(engine="godot", **options))
    assert not list(tmp_path.iterdir())
