"""The engine's one kind of animation, and the ways to edit it."""

from .motion import Contact, Event, Landing, Motion, Stretch

__all__ = ["Contact", "Event", "Landing", "Motion", "Stretch"]
