"""What each bone is in a person, what it is measured against, and which of people's figures it compares with."""

from collections.abc import Iterator
from dataclasses import dataclass

from ..body.body import FINGERS, SIDE_WORDS, Joint
from .recording import Recording

_LIMB_SEGMENTS = {
    "leg": ("thigh", "thigh_twist", "shin", "shin_twist", "foot", "toe"),
    "arm": ("clavicle", "upper_arm", "upper_arm_twist", "forearm", "forearm_twist", "hand"),
    "fingers": ("palm", *FINGERS),
}
GROUPS = ("Trunk", *(f"{side.title()} {limb}" for limb in _LIMB_SEGMENTS for side in SIDE_WORDS.values()), "Other")
ORDER = ("pelvis", "spine", "neck", "head", *(segment for limb in _LIMB_SEGMENTS.values() for segment in limb))

CAPTURED = {"spine": ("lower spine", "middle spine", "chest"), "neck": ("neck", "upper neck")}
PLAIN = ("pelvis", "thigh", "shin", "foot", "upper_arm", "forearm")
WRIST = "Markers follow the wrist poorly"
NO_MARKERS = "The capture has nothing like it"
DOUBTS = {
    "clavicle": "The capture's clavicles are fixed",
    "toe": "Markers follow the toes poorly",
    **dict.fromkeys(("hand", "forearm_twist"), WRIST),
    **dict.fromkeys(("palm", *FINGERS), "The capture has no usable fingers"),
}


@dataclass(frozen=True)
class Segment:
    name: str  # for people to read
    kind: str  # a `Joint.segment`, or "other"
    side: str
    bone: int  # of the recording
    against: int  # -1: the heading
    reference: str | None = None  # its key among people's ranges
    doubt: str | None = None  # why those cannot judge it

    @property
    def group(self) -> str:
        limb = next((limb for limb, kinds in _LIMB_SEGMENTS.items() if self.kind in kinds), None)
        return f"{SIDE_WORDS[self.side].title()} {limb}" if limb else "Trunk" if self.kind in ORDER else "Other"

    @property
    def place(self) -> tuple[int, int]:
        return GROUPS.index(self.group), ORDER.index(self.kind) if self.kind in ORDER else 0


def mapped_segments(recording: Recording) -> Iterator[Segment]:
    body = recording.body
    bones = recording.joint_bones
    for index, joint in enumerate(body.joints):
        chain = body.chain(joint.segment, joint.side)
        against = bones[joint.parent] if index else -1
        name, reference, doubt = _identity(joint, chain.index(index), len(chain))
        if joint.segment == "head" and not body.chain("neck"):
            reference = "neck and head"
        if joint.segment == "hand":
            twists = {body.joints[twist].bone: bones[twist] for twist in body.chain("forearm_twist", joint.side)}
            carrier = recording.skeleton.hierarchy.nearest(joint.bone, twists)
            against, reference = (against, "forearm twist and hand") if carrier is None else (twists[carrier], "hand")
        yield Segment(name, joint.segment, joint.side, bones[index], against, reference, doubt)


def whole_chains(recording: Recording) -> Iterator[Segment]:
    """The spine and the neck from end to end, where their several bones do not pair off with the capture's."""
    body = recording.body
    bones = recording.joint_bones
    for kind, captured in CAPTURED.items():
        if len(chain := body.chain(kind)) not in (0, 1, len(captured)):
            base = bones[body.joints[chain[0]].parent]
            yield Segment(f"whole {kind}", kind, "", bones[chain[-1]], base, f"whole {kind}")


def twist_segment(limb: Joint, bone: int, against: int) -> Segment:
    """An unmapped bone that lies along a limb."""
    twist = Joint(f"{limb.segment}_twist", limb.side, "", -1)
    name, reference, doubt = _identity(twist, 0, 1)
    return Segment(name, twist.segment, limb.side, bone, against, reference, doubt)


def _identity(joint: Joint, place: int, count: int) -> tuple[str, str | None, str | None]:
    """The name, reference and doubt of the bone at `place` among the `count` of its segment."""
    kind = joint.segment
    word = "toes" if kind == "toe" else kind.replace("_", " ")
    name = f"{word} {place + 1}" if count > 1 else word
    if kind in CAPTURED:
        if count == len(CAPTURED[kind]):
            return CAPTURED[kind][place], CAPTURED[kind][place], None
        return (name, f"whole {kind}", None) if count == 1 else (name, None, f"See the whole {kind}")
    if kind in (*PLAIN, "head"):
        return name, word, None
    return name, word if kind in ("toe", "forearm_twist") else None, DOUBTS.get(kind, NO_MARKERS)
