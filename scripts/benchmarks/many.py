"""Many clips at once: a game's set, and a batch."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from humans_addon.batches import run_batch
from humans_addon.clips import write_clips
from humans_addon.engine.clips.catalogue import CLIPS
from humans_addon.worker import cores

from .bench import Bench, Row, duration, walk

_ITEMS = 200


def clips_and_batch(bench: Bench) -> Iterator[Row]:
    armature = bench.open()
    with TemporaryDirectory() as folder:
        for path in (Path(folder, "set.glb"), Path(folder, "set.fbx")):
            seconds = bench.elapsed.time(lambda path=path: write_clips(armature, path))  # type: ignore[misc]
            yield Row(
                f"A clip set as {path.suffix}", f"{len(CLIPS)} clips at 60 fps on {cores()} cores", duration(seconds)
            )
        batch = {"characters": str(bench.character or "mannequin"), "jobs": walk(10), "seeds": _ITEMS}
        seconds = bench.elapsed.time(lambda: run_batch(batch, Path(folder, "batch")))
    figures = f"{_ITEMS} items of 10 s on {cores()} workers in {duration(seconds)}"
    yield Row("A batch as .npz", figures, f"{_ITEMS / seconds:.0f} items a second")
