"""One thing that is wrong with a clip."""

from dataclasses import dataclass
from typing import Any

from ..analysis.clip import Clip
from ..body.body import SIDE_WORDS
from ..maths.arrays import Point, Reals, point_of


@dataclass(frozen=True)
class Finding:
    kind: str  # "collision", "self_collision", "slide", "hover", "unsupported" or "missed_goal"
    limb: str  # "hand.L", "head", "body", ...
    object: str | None  # the object, the goal or the other limb
    frame: int  # on which it is worst
    size: float  # the body's metres; body weights if it is unsupported
    place: Point  # in world space
    text: str

    @classmethod
    def of(
        cls, clip: Clip, index: int, kind: str, limb: str, other: str | None, size: float, place: Reals, fault: str
    ) -> "Finding":
        """`fault` is the sentence's predicate, and `place` is in the body's frame."""
        frame = int(clip.frames[index])
        text = f"On frame {frame} the {in_words(limb)} {fault}"
        return cls(kind, limb, other, frame, float(size), point_of(clip.body.placement.to_world(place)), text)

    def as_json(self) -> dict[str, Any]:
        return vars(self) | {"size": round(self.size, 4), "place": [round(part, 4) for part in self.place]}


def in_words(limb: str) -> str:
    name, _, side = limb.replace("_", " ").partition(".")
    return f"{SIDE_WORDS[side]} {name}" if side else name


def millimetres(metres: float) -> str:
    return f"{1000 * metres:.0f} mm"
