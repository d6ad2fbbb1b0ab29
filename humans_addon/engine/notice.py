"""What the user should know about a character or a motion."""

from enum import Enum, auto


class Kind(Enum):
    GENERAL = auto()
    CHARACTER = auto()  # how it was read
    CLAMPED = auto()  # a speed is beyond the body
    LATE = auto()  # the body gets there after the time that was asked for
    OUTPACED = auto()  # it falls behind the object that it follows
    SHORT = auto()  # it stops short of its goal
    TIGHT = auto()  # it may brush a mesh
    POSTPONED = auto()  # a command waits for the one before it
    LEFT_OUT = auto()  # a command or a footprint has no effect
    LET_GO = auto()  # a limb leaves its target, as an action needs it
    OUT_OF_REACH = auto()  # of a footprint


class Notice(str):
    """A sentence to a caller, and a record to the code, which never reads the sentence."""

    kind: Kind
    time: float | None  # seconds into the clip
    object: str | None  # the name of the one that it is about

    def __new__(
        cls, text: str, kind: Kind = Kind.GENERAL, time: float | None = None, object: str | None = None
    ) -> "Notice":
        notice = super().__new__(cls, text)
        notice.kind = kind
        notice.time = time
        notice.object = object
        return notice
