"""The bone inventory: one document of plain JSON values, from which every table and page is made."""

from typing import Any

import numpy as np

from .. import values
from ..body.body import FINGERS
from ..maths.arrays import Reals
from ..scene.world import World
from .balance import balance_of
from .likeness import curves_beside_people, unlike_a_walk, walk_notices
from .people import grade, people, people_ranges
from .quality import Scan, rounded
from .ranges import AXES, swing_ranges
from .recording import Recording
from .segments import Segment, mapped_segments, whole_chains
from .strides import STEPS_A_MINUTE
from .unmapped import FOLLOWS, REASONS, SHOULD_MOVE, Unmapped

VERSION = 1
LIKE_PEOPLE = "like people"
STILL = "still"
NOT_JUDGED = "not judged"
NOTHING = "nothing"
GAIT_FIGURES = ("speed", "cadence", "stride_m", "stride_legs", "stance_fraction", "symmetry")

# The part of our own gait that moves each kind of segment; what is left are twist bones.
GAIT_PARTS = {
    "pelvis": "pelvis sway",
    "spine": "trunk balance",
    **dict.fromkeys(("neck", "head"), "steady head"),
    **dict.fromkeys(("thigh", "shin"), "leg IK"),
    **dict.fromkeys(("foot", "toe"), "foot roll"),
    **dict.fromkeys(("clavicle", "upper_arm", "forearm", "hand"), "arm swing"),
    **dict.fromkeys(("palm", *FINGERS), "relaxed hand"),
    **dict.fromkeys(("breast", "buttock"), "flesh bounce"),
    "other": "the rig",
}


def inventory_of(recording: Recording, own_gait: bool = False, world: World | None = None) -> dict[str, Any]:
    scan = Scan(recording.clip.within(world))
    unmapped = Unmapped(recording)
    figures = scan.figures()
    unlike = unlike_a_walk(scan)

    def rows(segments: list[Segment]) -> list[dict[str, Any]]:
        ordered = sorted(segments, key=lambda segment: segment.place)
        return [_row(recording, segment, scan.footing.clip.heading, own_gait, not unlike) for segment in ordered]

    if figures["cadence"]:  # the speed of the strides, without any standing around them
        figures["speed"] = round(figures["stride_m"] * figures["cadence"] / STEPS_A_MINUTE, 3)
    mapped = list(mapped_segments(recording))
    return {
        "version": VERSION,
        "fps": round(recording.fps, 3),
        "frames": [int(recording.frames[0]), int(recording.frames[-1])],
        "seconds": round(float(recording.clip.times[-1]), 3),
        "is_walk": unlike is None,
        "notices": [*recording.body.notices, *_notices(scan, unlike)],
        "bones": rows([*mapped, *unmapped.segments()]),
        "chains": rows(list(whole_chains(recording))),
        "still": _still(recording, mapped, unmapped),
        "gait": {name: figures.pop(name) for name in GAIT_FIGURES},
        "faults": figures.pop("faults"),
        "quality": figures,
        "curves": rounded(curves_beside_people(scan), 2),
        "weight": balance_of(scan.weight, scan.clip),
        "acknowledgement": people()["acknowledgement"],
    }


def _row(recording: Recording, segment: Segment, heading: Reals, own_gait: bool, is_walk: bool) -> dict[str, Any]:
    parent = recording.rotation(segment.against) if segment.against >= 0 else None
    ranges = dict(zip(AXES, rounded(swing_ranges(recording.rotation(segment.bone), parent, heading), 2), strict=True))
    theirs = people_ranges(segment.reference) if segment.reference else None
    doubt = segment.doubt if is_walk else "Not a walk"
    grades = {axis: grade(ranges[axis], *theirs[axis]) for axis in AXES} if theirs and not doubt else None
    name = recording.skeleton.names[segment.bone]
    moves = _moves(recording, segment)
    controls = _controls(recording, segment) if moves else []
    return {
        "bone": name,
        "segment": segment.name,
        "side": segment.side,
        "group": segment.group,
        "moved_by": _moved_by(recording, segment, controls, own_gait) if moves else NOTHING,
        "controls": controls,
        **ranges,
        "people": theirs,
        "grades": grades,
        "verdict": NOT_JUDGED if grades is None else _verdict(grades) if moves else STILL,
        "note": doubt or _whole(segment),
    }


def _moves(recording: Recording, segment: Segment) -> bool:
    """A joint that only shifts, as a stretching limb's do, is still; a pelvis that travels is not."""
    return recording.moves(segment.bone, segment.against, shifts=segment.kind in ("pelvis", "other"))


def _controls(recording: Recording, segment: Segment) -> list[str]:
    """The two nearest, leaving out those that only carry a limb along with the trunk. A twist has none of its own."""
    controls = [] if segment.kind.endswith("_twist") else recording.controls(segment.bone)
    trunk = [bone for bone, joint in zip(recording.joint_bones, recording.body.joints, strict=True) if not joint.side]
    carrying = {name for bone in trunk for name in recording.controls(bone)} if segment.side else set()
    return ([name for name in controls if name not in carrying] or controls)[:2]


def _moved_by(recording: Recording, segment: Segment, controls: list[str], own_gait: bool) -> str:
    name = recording.skeleton.names[segment.bone]
    through = ", ".join(controls)
    if own_gait:
        return GAIT_PARTS.get(segment.kind, "limb twist") + (f" through {through}" if controls else "")
    if name in recording.animated:
        return recording.animated[name] + (f" and {through}" if controls else "")
    return through or ("constraints" if name in recording.targets else "the object")


def _verdict(grades: dict[str, str]) -> str:
    parts = [
        f"{words} {values.listed(axes, 'and')}"
        for kind, words in (("low", "too little"), ("high", "too much"))
        if (axes := [axis for axis in AXES if grades[axis] == kind])
    ]
    return "; ".join(parts) or LIKE_PEOPLE


def _whole(segment: Segment) -> str:
    if segment.reference in (None, segment.name):
        return ""
    return f"Beside people's {segment.reference}"


def _still(recording: Recording, mapped: list[Segment], unmapped: Unmapped) -> list[dict[str, str]]:
    reasons = dict(unmapped.still())
    for segment in mapped:
        if not _moves(recording, segment):
            reasons[segment.bone] = FOLLOWS if segment.group == "Other" else SHOULD_MOVE
    ordered = sorted(reasons, key=lambda bone: (list(REASONS).index(reasons[bone]), bone))
    return [{"bone": recording.skeleton.names[bone], "reason": reasons[bone]} for bone in ordered]


def _notices(scan: Scan, unlike: str | None) -> list[str]:
    footing = scan.footing
    clip = scan.clip
    notices = [f"People's walk cannot judge this clip: {unlike}."] if unlike else walk_notices(scan)
    if footing.in_place:
        speed = np.hypot(*(footing.clip.positions[-1, 0] - clip.positions[-1, 0])[:2]) / clip.times[-1]
        notices.append(
            f"The clip plays in place; it is measured as if it travelled at {speed:.2f} m/s, as its feet do."
        )
    if footing.clip.ground is None and footing.floor is None:
        notices.append("The feet stand at different heights. To judge sinking and hovering, give a job with a world.")
    elif footing.clip.ground is None and footing.floor:
        height = clip.body.placement.to_world(np.array([0, 0, footing.floor / clip.scale]))[2]
        notices.append(f"The floor is taken to be where the feet stand, at Z = {height:.3f}.")
    if not clip.skinned:
        notices.append("The armature has no mesh, so its soles are estimated, and sinking and hovering with them.")
    return notices
