"""The engine's one kind of animation, and the ways to edit it."""

from .motion import Contact, Event, Motion, Stretch
from .notice import Kind, Notice

__all__ = ["Contact", "Event", "Kind", "Motion", "Notice", "Stretch"]
