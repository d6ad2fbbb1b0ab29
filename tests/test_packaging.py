"""The two things that users install: the extension in a real Blender, and the pip package."""

import json
import os
import shutil
import subprocess
import sys
import tomllib
import zipfile
from functools import partial

import pytest

PANEL_BAKE = """
import addon_utils, bpy, threading
addons = bpy.context.preferences.addons.keys()
bpy.ops.humans.add_mannequin()
bpy.ops.wm.save_as_mainfile(filepath="before.blend", copy=True)
settings = bpy.context.object.humans
bpy.ops.humans.add_command(do="walk")
settings.commands[0].use_speed, settings.commands[0].speed, settings.gait.toe_out = True, 1.1, 7.3
bpy.context.scene.render.fps, bpy.context.scene.render.fps_base = 30, 1.001
assert bpy.ops.humans.bake() == {"FINISHED"}
bpy.ops.humans.save_job(filepath="job.json")
assert not addon_utils._extensions_warnings_get()  # Blender's own check of an extension's modules and paths
assert bpy.context.preferences.addons.keys() == addons and threading.active_count() == 1
print("DIGEST", settings.digest, bpy.context.object.animation_data.action.frame_range[1])
"""


@pytest.fixture
def run(blender, tmp_path):
    return partial(blender, settings=tmp_path / "settings", cwd=tmp_path)


def succeeded(done):
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def python(*arguments, cwd):
    return succeeded(subprocess.run([sys.executable, *map(str, arguments)], cwd=cwd, capture_output=True, text=True))


def test_the_installed_panel_and_the_script_bake_the_same_motion(run, checkout, tmp_path):
    (tmp_path / "settings").mkdir()
    archive = python(checkout / "scripts/build_extension.py", tmp_path, cwd=tmp_path).strip()
    succeeded(run("--command", "extension", "validate", archive))
    succeeded(run("--command", "extension", "install-file", "-r", "user_default", "-e", archive))
    printed = succeeded(run("-b", "--python-exit-code", 1, "--python-expr", PANEL_BAKE))
    digest, last_frame = printed.partition("DIGEST")[2].split()[:2]

    arguments = "--job", "job.json", "--out", "walk.blend", "--out", "walk.glb", "--report", "report.json"
    succeeded(run("-b", "before.blend", "--python", checkout / "scripts/bake.py", "--", *arguments))
    report = json.loads((tmp_path / "report.json").read_text())
    assert (report["digest"], report["frames"]) == (digest, float(last_frame))
    assert report["job"]["commands"] == [{"do": "walk", "speed": 1.1, "seconds": 3}]
    assert (tmp_path / "walk.blend").exists() and (tmp_path / "walk.glb").exists()


def test_a_mistake_under_blender_is_one_line_and_a_failing_status(run, checkout, tmp_path):
    (tmp_path / "junk.fbx").write_bytes(b"Kaydara FBX Binary  \0\x1a\0 cut short")
    done = run("-b", "--python", checkout / "scripts/bake.py", "--", "junk.fbx", "--out", "walk.blend")
    assert done.returncode == 1
    assert [line[:27] for line in done.stderr.splitlines() if "error" in line.lower()] == [
        "error: cannot open junk.fbx"
    ]
    assert "Traceback" not in done.stdout + done.stderr
    assert not (tmp_path / "walk.blend").exists()


def test_the_wheel_bakes_outside_the_checkout(checkout, tmp_path):
    python("-m", "hatchling", "build", "--target", "wheel", "--directory", tmp_path, cwd=checkout)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    script = """
import sys
from importlib.metadata import distributions
(package,) = distributions(path=["."])
run = package.entry_points["humans"].load()
print(sys.modules[run.__module__].__file__, flush=True)
run()
"""
    assert python("-c", script, "bake", "--out", "walk.bvh", cwd=tmp_path / "site").startswith(str(tmp_path / "site"))
    assert (tmp_path / "site" / "walk.bvh").read_text().startswith("HIERARCHY")


@pytest.mark.once
def test_pip_installs_the_command_from_a_git_url(checkout, tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    for name in ("humans_addon", "rig_mappings"):
        shutil.copytree(checkout / name, source / name)
    for name in ("pyproject.toml", "LICENSE", "README.md", ".gitignore"):
        shutil.copy(checkout / name, source)
    for command in ("init", "add .", "-c user.name=Test -c user.email=test@example.com commit -m Test"):
        succeeded(subprocess.run(["git", *command.split()], cwd=source, capture_output=True, text=True))
    offline = "--no-index", "--no-deps", "--no-build-isolation"
    python("-m", "pip", "install", *offline, "--target", site, f"git+{source.as_uri()}", cwd=tmp_path)
    shutil.rmtree(source)
    command = [site / "bin/humans", "bake", "--out", "walk.glb"]
    environment = os.environ | {"PYTHONPATH": str(site)}
    succeeded(subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True))
    assert (tmp_path / "walk.glb").read_bytes().startswith(b"glTF")
    assert (site / "humans_addon/rig_mappings/unreal.json").exists()


def test_the_extension_and_the_package_are_one_release(checkout):
    manifest = tomllib.loads((checkout / "blender_manifest.toml").read_text())
    project = tomllib.loads((checkout / "pyproject.toml").read_text())["project"]
    assert (manifest["version"], manifest["license"]) == (project["version"], [f"SPDX:{project['license']}"])
