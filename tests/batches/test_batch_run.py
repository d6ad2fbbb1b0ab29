import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import psutil
import pytest

from humans_addon.batches import run_batch
from humans_addon.engine.errors import HumansError

pytestmark = pytest.mark.once

SAMPLE = Path(__file__).parents[1] / "samples" / "batch-1.json"
WITHOUT_BLENDER = "import sys; sys.modules['bpy'] = None; from humans_addon.cli import run; run()"


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


@pytest.fixture(scope="module")
def reference(tmp_path_factory):
    folder = tmp_path_factory.mktemp("batch")
    run_batch(SAMPLE, folder, workers=1)
    return folder


def test_any_number_of_workers_writes_the_same_bytes(reference, tmp_path):
    index = run_batch(SAMPLE, tmp_path, workers=3)
    assert contents(tmp_path) == contents(reference)
    assert index["failed"] == [] and len({item["digest"] for item in index["items"]}) == 24


def test_the_labels_agree_with_the_poses(reference):
    walk, run = (np.load(reference / f"short/{job}/seed0004-001.npz") for job in ("stroll", "dash"))
    assert walk["contacts"][:, :2].any(1).all() and not run["contacts"][:, :2].any(1).all()
    toe = walk["positions"][:, list(walk["segments"]).index("toe.L")]
    speeds, down = np.linalg.norm(np.diff(toe, axis=0), axis=1) * walk["fps"], walk["contacts"][1:, 0]
    assert np.median(speeds[down]) < 0.05 and np.median(speeds[~down]) > 1
    from scipy.spatial.transform import Rotation

    parents = walk["parents"][1:]
    turns = Rotation.from_quat(walk["rotations"][-1, parents], scalar_first=True)
    placed = walk["positions"][-1, parents] + turns.apply(walk["offsets"][1:])
    assert np.allclose(placed, walk["positions"][-1, 1:], atol=1e-5)
    assert {"walk", "lift", "land"} <= set(walk["event_kinds"])
    assert [walk["gait"][0], walk["gait"][-1], run["gait"][-1]] == ["stand", "walk", "run"]
    lands = np.flatnonzero(np.diff(1 * walk["contacts"][:, 0]) > 0) + 1
    assert np.isnan(walk["phase"][0]) and len(lands) and (walk["phase"][lands] < 0.06).all()


def test_a_killed_batch_leaves_only_whole_files_and_resumes(reference, checkout, tmp_path):
    command = [sys.executable, "-c", WITHOUT_BLENDER, "batch", SAMPLE, "--out", tmp_path, "--workers", "1"]
    with subprocess.Popen(command, cwd=checkout) as process:
        wait_for(lambda: len(list(tmp_path.glob("*/*/*.json"))) >= 2)
        workers = psutil.Process(process.pid).children()
        process.kill()
    wait_for(lambda: not any(worker.is_running() and worker.status() != "zombie" for worker in workers))
    left = {name: data for name, data in contents(tmp_path).items() if not name.endswith(".part")}
    assert left.items() < contents(reference).items()
    (tmp_path / ".humans-1.part").write_text("cut short")
    done = subprocess.run(command, cwd=checkout, capture_output=True, text=True)
    assert done.returncode == 0 and f"{sum(name.endswith('.json') for name in left)} done before" in done.stderr
    assert contents(tmp_path) == contents(reference)


def test_a_killed_worker_is_replaced(reference, tmp_path):
    others = set(psutil.Process().children())

    def kill_one(progress):
        if progress.done == 3:
            (set(psutil.Process().children()) - others).pop().kill()

    run_batch(SAMPLE, tmp_path, workers=1, progress=kill_one)
    assert contents(tmp_path) == contents(reference)


def test_only_what_has_changed_or_gone_is_made_again(tmp_path):
    style, seen = tmp_path / "style.json", []
    batch = {"characters": {"leg": 0.9}, "jobs": [{"seconds": 1}, {"seconds": 1, "style": str(style)}], "seeds": 2}
    style.write_text('{"gait": {"lean": 5}}')
    run_batch(batch, tmp_path / "out", workers=1)
    style.write_text('{"gait": {"lean": 6}}')
    (tmp_path / "out/leg900/job1/seed0001.npz").write_bytes(b"")
    run_batch(batch, tmp_path / "out", workers=1, progress=seen.append)
    assert (seen[-1].skipped, seen[-1].written) == (1, 3)


def test_failures_are_listed_and_the_rest_match_a_bake(scene, tmp_path):
    from humans_addon import api

    jobs = [{"seconds": 1, "fps": 29.97}, {"commands": [{"do": "turn", "face": "Door"}]}]
    index = run_batch({"characters": ["none.fbx", "mannequin"], "jobs": jobs, "formats": "glb"}, tmp_path, workers=1)
    assert index["failed"] == ["none/job1/seed0000", "none/job2/seed0000", "mannequin/job2/seed0000"]
    assert "none.fbx" in index["items"][0]["error"] and "Door" in index["items"][3]["error"]
    assert index["items"][2]["digest"] == api.bake(api.find_armature(), jobs[0]).motion.digest

    api.open_character(tmp_path / "mannequin/job1/seed0000.glb")
    armature, labels = api.find_armature(), np.load(tmp_path / "mannequin/job1/seed0000.npz")
    import bpy

    bpy.context.scene.frame_set(20, subframe=0.02)
    played = [armature.matrix_world @ armature.pose.bones[name].head for name in labels["joints"]]
    assert np.allclose(played, labels["positions"][20], atol=1e-4)


def test_somebody_elses_index_is_left_alone(tmp_path):
    (tmp_path / "index.json").write_text("[1]")
    with pytest.raises(HumansError, match="use another folder"):
        run_batch(SAMPLE, tmp_path)
    assert contents(tmp_path) == {"index.json": b"[1]"}


@pytest.mark.parametrize("lacking", ["scheduler", "worker", "release"])
def test_dask_names_the_process_that_lacks_this_release(checkout, tmp_path, lacking):
    pytest.importorskip("distributed")
    shutil.copytree(checkout / "humans_addon", tmp_path / "other" / "humans_addon")
    with (tmp_path / "other" / "humans_addon" / "engine" / "errors.py").open("a") as file:
        file.write("OTHER = 1\n")
    known = tmp_path / "scheduler.json"

    def start(kind, *options):
        hidden = "sys.modules['humans_addon'] = None" if kind == lacking else "pass"
        code = f"import sys; {hidden}; from distributed.cli.dask_{kind} import main; main()"
        here = ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard"]
        path = tmp_path / "other" if (kind, lacking) == ("worker", "release") else checkout
        command = [sys.executable, "-c", code, "--scheduler-file", known, *here, *options]
        return subprocess.Popen(command, cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(path)})

    processes = [start("scheduler", "--port", "0"), start("worker", "--no-nanny")]
    try:
        wait_for(lambda: known.exists() and known.read_text())
        cause = "worker tcp.* has another release" if lacking == "release" else f"{lacking} .*lacks this release"
        with pytest.raises(HumansError, match=cause):
            run_batch(SAMPLE, tmp_path / "out", scheduler=json.loads(known.read_text())["address"])
    finally:
        for process in processes:
            process.kill()
            process.wait()
    assert not (tmp_path / "out").exists()


def test_dask_gives_the_same_bytes_though_a_worker_is_killed(reference, checkout, tmp_path):
    distributed = pytest.importorskip("distributed")
    here = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=0, scheduler_port=0, protocol="tcp", **here) as cluster:
        start = "import sys; sys.modules['bpy'] = None; from distributed.cli.dask_worker import main; main()"
        options = ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard", "--no-nanny"]
        command = [sys.executable, "-c", start, cluster.scheduler_address, "--nthreads", "1", *options]
        environment = os.environ | {"PYTHONPATH": str(checkout)}
        workers = [subprocess.Popen(command, cwd=tmp_path, env=environment) for _ in range(2)]
        try:
            wait_for(lambda: len(cluster.scheduler.workers) == 2)
            index = run_batch(
                SAMPLE,
                tmp_path / "out",
                scheduler=cluster.scheduler_address,
                progress=lambda progress: progress.done == 4 and workers[0].kill(),
            )
            assert [worker.poll() is None for worker in workers] == [False, True]
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()
    assert index == json.loads((reference / "index.json").read_text())
    assert contents(tmp_path / "out") == contents(reference)
