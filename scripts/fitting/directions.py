"""People's knees as they go backward and sideways. These takes are too coarse for their feet."""

from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np
from scipy.ndimage import gaussian_filter1d

from humans_addon import api
from humans_addon.blender.rig.character import read_character
from humans_addon.blender.sampling import record_animation
from humans_addon.engine.analysis.clip import Clip
from humans_addon.engine.analysis.footing import find_footing
from humans_addon.engine.analysis.signals import spans
from humans_addon.engine.body.body import SIDES
from humans_addon.engine.maths.arrays import Array
from scripts.fitting.gaits import CYCLE

TAKES = {
    "walk_backward": "Female1_B05 69_34 136_25 113_01 41_02 40_02",
    "walk_sideways": "69_42 69_48 111_26 41_02",  # those who step and close
    "run_backward_sideways": "Female1_C07 Female1_C06",  # backward
}
LONGEST_STANCE, SHORTEST_SWING = 1.2, 0.2  # seconds; anything else is a stand, or a glitch


def read(path: Path) -> Clip:
    api.open_character(path)
    return record_animation(read_character(api.find_armature())).clip


def knees(folder: Path) -> dict[str, Array]:
    """For each kind of take, the average person's bend over a leg's own cycle, in radians."""
    found = {}
    for kind, takes in TAKES.items():
        people: dict[str, list[Array]] = {}
        for take in takes.split():
            people.setdefault(take.split("_")[0], []).extend(_cycles(read(folder / kind / f"{take}.bvh")))
        mean = np.mean([np.mean(cycles, axis=0) for cycles in people.values() if cycles], axis=0)
        found[kind] = gaussian_filter1d(np.radians(mean), 1.0, mode="wrap")
    return found


def _cycles(clip: Clip) -> Iterator[Array]:
    for side, down in zip(SIDES, find_footing(clip).bearing, strict=True):
        knee = clip.bend("thigh", "shin", "foot", side)
        for (land, lift), (again, _) in pairwise(spans(down)):
            if land and lift - land < LONGEST_STANCE * clip.fps and again - lift > SHORTEST_SWING * clip.fps:
                yield np.interp(np.interp(CYCLE, (0, 0.5, 1), (land, lift, again)), np.arange(len(knee)), knee)
