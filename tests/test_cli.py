import json
import signal
import subprocess
import sys
import time
from contextlib import redirect_stderr, redirect_stdout

import bpy
import pytest

from humans_addon.cli import main

WITHOUT_BLENDER = "import sys; sys.modules['bpy'] = sys.modules['mathutils'] = None\n"


def python(checkout, *arguments):
    return subprocess.run(
        [sys.executable, *map(str, arguments)], cwd=checkout, capture_output=True, text=True, timeout=120
    )


@pytest.fixture
def folder(scene, tmp_path, monkeypatch):
    """The current folder, holding a few inputs."""
    monkeypatch.chdir(tmp_path)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "empty.blend"), copy=True)
    (tmp_path / "job.json").write_text('{"seconds": 1, "fps": 24}')
    (tmp_path / "typo.json").write_text('{"seconds": 1,\n "fps" 24}')
    (tmp_path / "junk.glb").write_text("not a character")
    return tmp_path


def test_a_checkout_bakes_the_mannequin_and_says_only_what_it_did(checkout, folder):
    clip, report = folder / "new" / "Walk ü.GLB", folder / "report.json"
    done = python(
        checkout, "-m", "humans_addon", "bake", "--job", folder / "job.json", "--out", clip, "--report", report
    )
    digest = json.loads(report.read_text())["digest"]
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.splitlines() == [
        f"baked Mannequin (Mixamo): 1.00 s at 24 fps, digest {digest}",
        f"wrote {clip}",
        f"wrote {report}",
    ]
    assert clip.read_bytes().startswith(b"glTF")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "required: COMMAND"),
        ("bake", "nothing to write"),
        ("bake --out a.blend --fast", "unrecognized arguments: --fast"),
        ("bake --out a.obj", "must end in .blend, .glb, .fbx or .bvh"),
        ("bake --out a.bvh --preview a.gif", "must end in .png or .mp4"),
        ("bake --out a.bvh --out ./a.bvh", "twice"),
        ("bake --out a.bvh --job typo.json", "typo.json, line 2"),
        ("bake --out a.bvh --job job.json --report job.json", "job.json is an input"),
        ("bake --out a.bvh --mapping mixmo", "mixamo"),
        ("bake --out a.bvh --armature Hero", "Mannequin"),
        ("bake none.fbx --out a.bvh", "cannot read none.fbx"),
        ("bake job.json --out a.bvh", "cannot open job.json"),
        ("bake junk.glb --out a.bvh", "cannot open junk.glb"),
        ("bake empty.blend --out a.bvh", "no armature"),
    ],
)
def test_a_mistake_is_one_line_and_writes_nothing(folder, capfd, arguments, message):
    before = {path: path.read_bytes() for path in folder.iterdir()}
    capfd.readouterr()
    # As in a terminal, Python prints through the process's own two streams.
    with (
        open(1, "w", closefd=False) as out,
        open(2, "w", closefd=False) as err,
        redirect_stdout(out),
        redirect_stderr(err),
    ):
        status = main(arguments.split())
    out, error = capfd.readouterr()
    assert status != 0
    assert (out, error.count("\n")) == ("", 1)
    assert error.startswith("error: ") and message in error
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_the_engine_imports_without_blender(checkout):
    script = """
import importlib, pkgutil, humans_addon.engine as engine
for module in pkgutil.walk_packages(engine.__path__, "humans_addon.engine."):
    print(importlib.import_module(module.name).__name__)
"""
    done = python(checkout, "-c", WITHOUT_BLENDER + script)
    assert (done.returncode, done.stderr) == (0, "")
    assert "humans_addon.engine.animate" in done.stdout


def test_the_command_without_blender_says_how_to_get_it(checkout, tmp_path):
    script = WITHOUT_BLENDER + "from humans_addon.cli import main; sys.exit(main())"
    done = python(checkout, "-c", script, "bake", "--out", tmp_path / "a.blend")
    assert done.returncode == 1
    assert done.stderr.startswith("error: ") and "pip install bpy" in done.stderr


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_during_an_export_cancels_it_and_leaves_nothing(checkout, tmp_path, number):
    (tmp_path / "job.json").write_text('{"seconds": 30}')
    arguments = ["bake", "--job", tmp_path / "job.json", "--out", tmp_path / "a.bvh", "--out", tmp_path / "b.fbx"]
    with subprocess.Popen(
        [sys.executable, "-m", "humans_addon", *arguments], cwd=checkout, stderr=subprocess.PIPE
    ) as process:
        while process.poll() is None and not list(tmp_path.glob(".part-*")):
            time.sleep(0.02)
        time.sleep(1)  # by then, Blender's exporter is at work
        process.send_signal(number)
        assert (process.stderr.read(), process.wait()) == (b"error: cancelled\n", 130)
    assert [path.name for path in tmp_path.iterdir()] == ["job.json"]
