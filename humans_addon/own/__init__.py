"""The user's own animation: repairing it, and learning a style from it. It needs Blender."""

from ..engine.learning import Learnt
from .learning import learn
from .repairing import Repaired, repair

__all__ = ["Learnt", "Repaired", "learn", "repair"]
