"""Fits sitting, rising, stooping and lifting to motion capture, and writes `humans_addon/engine/style/bends.json`.

    python scripts/fit_bends.py FOLDER_OF_BVH_TAKES

Needs bpy and scipy. The takes are looked for anywhere under the folder, and a take's name starts with its subject.
"""

import argparse
import json
import re
import sys
from pathlib import Path
from typing import Any, NamedTuple

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

import numpy as np
from scipy.ndimage import gaussian_filter1d

from humans_addon.engine.analysis.clip import Clip
from humans_addon.engine.maths.arrays import UP, Array, cross, dot, unit
from humans_addon.engine.maths.signals import ease, mix
from humans_addon.engine.style.bends import FILE
from scripts.fit_gait import CREDIT
from scripts.fitting.directions import read


class Kind(NamedTuple):
    takes: str
    is_down: bool
    window: tuple[float, float]  # round the middle of the move, in lengths of its quick part
    low_lean: float  # the share of the lean that is left at the low end


SEATS = "14_31 14_32 113_15 75_19"
FLOORS = "Female1_A05 69_75 26_09 137_27"
KINDS = {
    "sit": Kind(SEATS, True, (-1.6, 2.1), 0.0),
    "rise": Kind(SEATS, False, (-1.7, 1.5), 0.0),
    "stoop": Kind(FLOORS, True, (-1.5, 1.0), 1.0),
    "lift": Kind(FLOORS, False, (-1.0, 1.5), 1.0),
}
ACCAD = "Stooping also uses the Open Motion Project by ACCAD/The Ohio State University, CC BY 3.0."
QUICK = 0.15, 0.85  # shares of the drop, between which the quick part lies
SAMPLES = 33
TAPER = 0.25  # of the window at either end, in which a curve comes to rest
SMOOTHING = 1.0  # samples


def crossing(times: Array, sunk: Array, level: float, is_down: bool) -> float:
    """When the hips first sink past a share of their drop, or come up through it again."""
    down = int((sunk > 0.5).argmax())
    up = down + int((sunk[down:] < 0.5).argmax())
    passes = np.flatnonzero(np.diff((sunk > level).astype(int)) == (1 if is_down else -1))
    return float(times[passes[np.abs(passes - (down if is_down else up)).argmin()]])


def measure(clip: Clip, kind: Kind) -> dict[str, Any]:
    def middle(segment: str) -> Array:
        return (clip.at(segment, "L") + clip.at(segment, "R")) / 2 * clip.scale

    hips = middle("thigh")
    sunk = (hips[:, 2].max() - hips[:, 2]) / np.ptp(hips[:, 2])
    first, half, last = (crossing(clip.times, sunk, level, kind.is_down) for level in (QUICK[0], 0.5, QUICK[1]))
    times = half + abs(last - first) * np.linspace(*kind.window, SAMPLES)
    ahead = unit(cross(clip.at("thigh", "L") - clip.at("thigh", "R"), UP))
    trunk = middle("upper_arm") - hips
    curves = -hips[:, 2], dot(middle("foot") - hips, ahead), np.arctan2(dot(trunk, ahead), trunk[:, 2])
    order = slice(None, None, 1 if kind.is_down else -1)  # from the stand to the low end
    drop, back, lean = (np.interp(times, clip.times, curve)[order] for curve in curves)
    drop, back = drop - drop[0], back - back[0]
    lean -= np.linspace(lean[0], mix(lean[-1], lean[0], kind.low_lean), SAMPLES)
    steepest = lean[-1] if kind.low_lean else lean.max()
    return {
        "seconds": (times[-1] - times[0]) / clip.body.tempo,
        "deepest": drop[-1],
        "steepest": steepest,
        "drop": at_rest(drop / drop[-1], 1.0)[order],
        "back": 0 * back if kind.low_lean else at_rest(back / back[-1], 1.0)[order],
        "lean": at_rest(lean / steepest, kind.low_lean)[order],
    }


def at_rest(curve: Array, end: float) -> Array:
    """Smoothed, and brought to rest on 0 and on `end`."""
    phase = np.linspace(0, 1, SAMPLES)
    smooth = gaussian_filter1d(curve, SMOOTHING, mode="nearest") * ease(phase / TAPER)
    return mix(end, smooth, ease((1 - phase) / TAPER))


def fit(folder: Path, kind: Kind) -> dict[str, Any]:
    """The mean over people, each weighing the same."""
    people: dict[str, list[dict[str, Any]]] = {}
    for take in kind.takes.split():
        people.setdefault(take.partition("_")[0], []).append(measure(read(next(folder.rglob(f"{take}.bvh"))), kind))

    def mean(name: str) -> Array:
        return np.mean([np.mean([take[name] for take in takes], axis=0) for takes in people.values()], axis=0)

    return {name: (mean(name).round(4) + 0.0).tolist() for name in next(iter(people.values()))[0]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    shapes = {name: fit(folder, kind) for name, kind in KINDS.items()}
    text = json.dumps({"version": 1, "source": f"{CREDIT} {ACCAD}"} | shapes, indent=1)
    FILE.write_text(re.sub(r"\[[^][{]*\]", lambda row: re.sub(r"\s+", "", row[0]), text) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
