"""The user's own animation: repairing it, and learning a style from it. It needs Blender."""

from .repairing import Repaired, repair

__all__ = ["Repaired", "repair"]
