"""How time and memory grow with the work. Each memory figure comes from a fresh process, on Linux."""

import ctypes
import gc
import json
import os
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import bpy

from humans_addon import api
from humans_addon.crowds import Crowd, scatter_crowd
from humans_addon.worker import cores

from .bench import Bench, Row, duration, walk

_CHANGES = ({"do": "walk", "speed": 1.3}, {"do": "turn", "by": 60}, {"do": "run"}, {"do": "walk"}, {"do": "stop"})


def _seconds(bench: Bench, amount: int) -> Callable[[], Any]:
    armature = _known(bench)
    return lambda: api.bake(armature, walk(amount))


def _commands(bench: Bench, amount: int) -> Callable[[], Any]:
    """The clip's length stays, so that only the commands grow."""
    armature = _known(bench)
    commands = [{**_CHANGES[number % len(_CHANGES)], "at": 300 * number / amount} for number in range(amount)]
    return lambda: api.bake(armature, walk(300) | {"commands": commands})


def _characters(bench: Bench, amount: int) -> Callable[[], Any]:
    """A crowd for 20 s, with 6 square metres for each."""
    armature = bench.open()
    bpy.ops.mesh.primitive_plane_add(size=(6 * amount) ** 0.5)
    area = bpy.context.object.name
    return lambda: scatter_crowd(armature, amount, Crowd(area=area, seconds=20), {"fps": 30})


_WORK = {"seconds": (_seconds, 60), "commands": (_commands, 30), "characters": (_characters, 10)}


def crowd(bench: Bench) -> Iterator[Row]:
    scatter, baked = _characters(bench, 100), []
    seconds = bench.elapsed.time(lambda: baked.append(scatter()))
    how = f"copied, steered and keyed, on {cores()} cores"
    yield Row("A crowd of 100 for 20 s at 30 fps", how, duration(seconds), "15 s", seconds <= 15)
    closest = baked[0].closest
    yield Row("Its closest two pelvises", "on 600 m²", f"{closest:.2f} m", "0.4 m", closest >= 0.4)


def tenfold(bench: Bench) -> Iterator[Row]:
    for name, (prepare, amount) in _WORK.items():
        amounts, measure = (amount, 10 * amount), f"{amount} and {10 * amount} {name}"
        timer = bench.elapsed if name == "characters" else bench
        laps = [[timer.time(prepare(bench, each)) for each in amounts] for _ in range(min(bench.repeats, 3))]
        small, large = (sorted(times)[len(times) // 2] for times in zip(*laps, strict=True))
        yield _growth(f"Time for {measure}", f"{duration(small)} and {duration(large)}", large / small)
        if sys.platform == "linux":
            small, large = (_megabytes(bench, name, each) for each in amounts)
            yield _growth(f"Memory for {measure}", f"{small:.0f} and {large:.0f} MB", large / small)


def long_clip(bench: Bench) -> Iterator[Row]:
    if sys.platform == "linux":
        peak = _megabytes(bench, "seconds", 600)
        yield Row(
            "Peak memory of a 10-minute clip", "above Blender with the file open", f"{peak:.0f} MB", "500", peak < 500
        )


def _growth(measure: str, figures: str, ratio: float) -> Row:
    return Row(measure, figures, f"{ratio:.1f} times", "11", ratio <= 11)


def _known(bench: Bench) -> Any:
    """The character, read already."""
    armature = bench.open()
    api.bake(armature, walk(1))
    return armature


def _megabytes(bench: Bench, name: str, amount: int) -> float:
    command = [
        sys.executable,
        "-m",
        __name__,
        json.dumps([bench.character and str(bench.character.resolve()), name, amount]),
    ]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True, check=True)
    return float(re.findall(r"^peak (.*)", done.stdout, re.MULTILINE)[-1])


def _peak(run: Callable[[], Any]) -> float:
    """Megabytes by which the process's resident memory rises."""

    def status(key: str) -> float:
        return int(re.findall(rf"{key}:\s*(\d+)", Path("/proc/self/status").read_text())[0]) * 1024 / 1e6

    gc.collect()
    ctypes.CDLL(None).malloc_trim(0)  # or memory that is free but still resident would hide the first megabytes
    Path("/proc/self/clear_refs").write_text("5")  # resets this process's high-water mark
    before = status("VmRSS")
    run()
    return status("VmHWM") - before


if __name__ == "__main__":
    file, kind, size = json.loads(sys.argv[1])
    print(f"\npeak {_peak(_WORK[kind][0](Bench(file and Path(file), 1, time.perf_counter), size))}", flush=True)
    os._exit(0)
