"""Motion -> an ordinary action on the character's armature."""

from .write import Written, key_motion, write_motion

__all__ = ["Written", "key_motion", "write_motion"]
