"""Mends any animation with the least change: no jitter, and feet that neither slide, sink nor hover."""

from .mending import Repair, repair
from .touches import Footfall, read_touches

__all__ = ["Footfall", "Repair", "read_touches", "repair"]
