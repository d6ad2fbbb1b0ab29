"""Measures people's walks for the inventory: python scripts/measure_people.py MOCAP_FOLDER

The folder holds the CMU takes as bvh/<take>.bvh, in metres and with CMU's bone names.
"""

import json
import re
import sys
from pathlib import Path
from typing import Any

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from humans_addon.blender.files import open_character
from humans_addon.blender.rig.character import find_armature, read_character
from humans_addon.blender.sampling import record_animation
from humans_addon.engine.analysis import people
from humans_addon.engine.analysis.quality import rounded
from humans_addon.engine.analysis.ranges import swing_ranges
from humans_addon.engine.analysis.strides import find_strides, joint_curves
from humans_addon.engine.errors import HumansError
from humans_addon.engine.files import whole_file
from humans_addon.engine.maths.arrays import Reals
from scripts.fitting.files import CREDIT, folder_parser

REFERENCE = ("35_01", "35_02", "35_05", "16_15")
WALKERS = {  # each subject's straight walks at their own pace
    "35": ("01", "02", "05", "07", "08", "10", "14", "15"),
    "16": ("15", "16", "47", "58"),
    "07": ("01", "02", "03", "08", "10", "11"),
    "38": ("01", "02"),
    "49": ("01",),
}
SEGMENTS = {  # the bone, and the one that it is measured against
    "pelvis": ("root", None),
    "lower spine": ("lowerback", "root"),
    "middle spine": ("upperback", "lowerback"),
    "chest": ("thorax", "upperback"),
    "neck": ("lowerneck", "thorax"),
    "upper neck": ("upperneck", "lowerneck"),
    "head": ("head", "upperneck"),
    "upper arm": ("lhumerus", "lclavicle"),
    "forearm": ("lradius", "lhumerus"),
    "forearm twist": ("lwrist", "lradius"),
    "hand": ("lhand", "lwrist"),
    "thigh": ("lfemur", "root"),
    "shin": ("ltibia", "lfemur"),
    "foot": ("lfoot", "ltibia"),
    "toes": ("ltoes", "lfoot"),
    "whole spine": ("thorax", "root"),
    "whole neck": ("upperneck", "thorax"),
    "neck and head": ("head", "thorax"),
    "forearm twist and hand": ("lhand", "lradius"),
}
Measures = dict[str, Reals]


def measure_take(path: Path) -> tuple[Measures, Measures]:
    """The take's ranges and its curves."""
    open_character(path)
    take = record_animation(read_character(find_armature(), "cmu"))
    rotations = {name: take.rotation(index) for index, name in enumerate(take.skeleton.names)}
    ranges = {
        name: swing_ranges(rotations[bone], rotations[parent] if parent else None, take.clip.heading)
        for name, (bone, parent) in SEGMENTS.items()
    }
    return ranges, joint_curves(take.clip, find_strides(take.clip))


def mean(measures: list[Measures]) -> Measures:
    return {name: np.mean([each[name] for each in measures if each], axis=0) for name in max(measures, key=len)}


def band(curves: Reals) -> dict[str, Any]:
    """Of one curve for each person. Each person's distance is from the mean of the others."""
    others = (curves.sum(0) - curves) / (len(curves) - 1)
    distances = np.sqrt(((curves - others) ** 2).mean(1))
    return {
        "mean": curves.mean(0),
        "low": curves.min(0),
        "high": curves.max(0),
        "median_distance": np.median(distances),
    }


def measure_people(folder: Path) -> dict[str, Any]:
    """Every person weighs the same, however many takes they have."""
    names = [[f"{subject}_{take}" for take in takes] for subject, takes in WALKERS.items()]
    takes = {name: measure_take(folder / "bvh" / f"{name}.bvh") for own in names for name in own}
    reference = mean([takes[name][0] for name in REFERENCE])
    everyone = mean([mean([takes[name][0] for name in own]) for own in names])
    curves = [mean([takes[name][1] for name in own]) for own in names]
    ranges = {name: {"reference": reference[name], "everyone": everyone[name]} for name in SEGMENTS}
    return {
        "version": people.VERSION,
        "acknowledgement": CREDIT,
        "takes": {"reference": REFERENCE, "everyone": list(takes)},
        "ranges": rounded(ranges, 1),
        "curves": rounded({name: band(np.array([own[name] for own in curves])) for name in curves[0]}, 2),
    }


def main() -> None:
    parser = folder_parser(__doc__)
    parser.add_argument("--out", type=Path, default=people.FILE)
    options = parser.parse_args()
    try:
        text = json.dumps(measure_people(options.folder), indent=1)
        with whole_file(options.out) as part:  # with each list on one line
            part.write_text(re.sub(r"\[[^\]]*\]", lambda found: json.dumps(json.loads(found[0])), text) + "\n")
    except HumansError as problem:
        sys.exit(f"error: {problem}")


if __name__ == "__main__":
    main()
