"""Fits sitting, rising, stooping and lifting to motion capture, and writes `humans_addon/engine/style/bends.json`.

    python scripts/fit_bends.py FOLDER_OF_BVH_TAKES

Needs bpy and scipy. The takes are looked for anywhere under the folder, and a take's name starts with its subject.
"""

import sys
from pathlib import Path
from typing import Any, NamedTuple

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

import numpy as np
from scipy.ndimage import gaussian_filter1d

from humans_addon.engine.analysis.clip import Clip
from humans_addon.engine.maths.arrays import UP, Reals, cross, dot, unit
from humans_addon.engine.maths.signals import ease, mix
from humans_addon.engine.style.bends import FILE
from scripts.fitting.files import ACCAD, CREDIT, folder_parser, write_tables
from scripts.fitting.takes import mean_measures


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
QUICK = 0.15, 0.85  # shares of the drop, between which the quick part lies
SAMPLES = 33
TAPER = 0.25  # of the window at either end, in which a curve comes to rest
SMOOTHING = 1.0  # samples


def crossing(times: Reals, sunk: Reals, level: float, is_down: bool) -> float:
    """When the hips first sink past a share of their drop, or come up through it again."""
    down = int((sunk > 0.5).argmax())
    up = down + int((sunk[down:] < 0.5).argmax())
    passes = np.flatnonzero(np.diff((sunk > level).astype(int)) == (1 if is_down else -1))
    return float(times[passes[np.abs(passes - (down if is_down else up)).argmin()]])


def measure(clip: Clip, kind: Kind) -> dict[str, Any]:
    def middle(segment: str) -> Reals:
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


def at_rest(curve: Reals, end: float) -> Reals:
    """Smoothed, and brought to rest on 0 and on `end`."""
    phase = np.linspace(0, 1, SAMPLES)
    smooth = gaussian_filter1d(curve, SMOOTHING, mode="nearest") * ease(phase / TAPER)
    return mix(end, smooth, ease((1 - phase) / TAPER))


def fit(folder: Path, kind: Kind) -> dict[str, Any]:
    return mean_measures(folder, kind.takes, lambda clip: measure(clip, kind), digits=4)


def main() -> None:
    folder = folder_parser(__doc__).parse_args().folder
    shapes = {name: fit(folder, kind) for name, kind in KINDS.items()}
    write_tables(FILE, shapes, f"{CREDIT} Stooping also uses {ACCAD}")


if __name__ == "__main__":
    main()
