"""People's knees as they go backward and sideways. These takes are too coarse for their feet."""

from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np
from scipy.ndimage import gaussian_filter1d

from humans_addon.engine.analysis.clip import Clip
from humans_addon.engine.analysis.footing import find_footing
from humans_addon.engine.body.body import SIDES
from humans_addon.engine.maths.arrays import Reals
from humans_addon.engine.maths.signals import spans
from scripts.fitting.gaits import CYCLE
from scripts.fitting.takes import by_person, read_clip

TAKES = {
    "walk_backward": "Female1_B05 69_34 136_25 113_01 41_02 40_02",
    "walk_sideways": "69_42 69_48 111_26 41_02",  # those who step and close
    "run_backward_sideways": "Female1_C07 Female1_C06",  # backward
}
LONGEST_STANCE = 1.2  # seconds; a longer one is a stand
SHORTEST_SWING = 0.2  # seconds; a shorter one is a glitch


def knees(folder: Path) -> dict[str, Reals]:
    """For each kind of take, the average person's bend over a leg's own cycle, in radians."""
    found = {}
    for kind, takes in TAKES.items():
        clips = ([read_clip(folder / kind / f"{take}.bvh") for take in own] for own in by_person(takes))
        people = [[cycle for clip in own for cycle in _cycles(clip)] for own in clips]
        mean = np.mean([np.mean(cycles, axis=0) for cycles in people if cycles], axis=0)
        found[kind] = gaussian_filter1d(np.radians(mean), 1.0, mode="wrap")
    return found


def _cycles(clip: Clip) -> Iterator[Reals]:
    for side, down in zip(SIDES, find_footing(clip).bearing, strict=True):
        knee = clip.bend("thigh", "shin", "foot", side)
        for (land, lift), (again, _) in pairwise(spans(down)):
            if land and lift - land < LONGEST_STANCE * clip.fps and again - lift > SHORTEST_SWING * clip.fps:
                yield np.interp(np.interp(CYCLE, (0, 0.5, 1), (land, lift, again)), np.arange(len(knee)), knee)
