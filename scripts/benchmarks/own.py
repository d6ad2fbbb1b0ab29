"""The user's own animation: repairing a minute of it, learning its style, and playing it."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from humans_addon import api, own

from .baking import generated
from .bench import Bench, Row, duration, walk


def repair(bench: Bench) -> Iterator[Row]:
    yield _minute(bench, bench.open(), 30, "`own.repair` of a minute at 30 fps")
    yield _minute(bench, bench.open(), 120, "The same at 120 fps")
    yield _minute(bench, generated(), 30, "The same at 30 fps, on a generated Rigify rig")


def retarget(bench: Bench) -> Iterator[Row]:
    with TemporaryDirectory() as folder:
        path = Path(folder, "minute.bvh")
        api.write_outputs(api.bake(bench.open(), walk()), [path])
        armature = generated()
        (seconds,) = bench.race(lambda: own.repair(armature, clip=path), repeats=3)
    yield Row("`own.repair` of a minute's .bvh onto a generated Rigify rig", "with the import", duration(seconds))


def learn(bench: Bench) -> Iterator[Row]:
    with TemporaryDirectory() as folder:
        path = Path(folder, "walk.bvh")
        api.write_outputs(api.bake(bench.open(), walk(5.0) | {"fps": 120, "moving": True}), [path])
        (seconds,) = bench.race(lambda: own.learn(path), repeats=3)
    yield Row("`own.learn` from a .bvh of 5 s at 120 fps", "with the import", duration(seconds), "2 s", seconds <= 2)


def play(bench: Bench) -> Iterator[Row]:
    armature = bench.open()
    api.bake(armature, walk(5.0) | {"fps": 30}).action.name = "Source"
    job = {"fps": 30, "commands": [{"do": "play", "action": "Source"}]}
    (seconds,) = bench.race(lambda: api.bake(armature, job), repeats=3)
    yield Row("A bake that plays an action of 5 s", "with both joins", duration(seconds))


def _minute(bench: Bench, armature: Any, fps: int, measure: str) -> Row:
    action = api.bake(armature, walk() | {"fps": fps}).action
    action.name = "Source"
    (seconds,) = bench.race(lambda: own.repair(armature, action=action), repeats=3)
    return Row(
        measure, f"{60 * fps + 1:,} frames of {len(armature.data.bones)} bones", duration(seconds), "5 s", seconds <= 5
    )
