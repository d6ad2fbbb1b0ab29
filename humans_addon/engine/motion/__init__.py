"""The engine's one kind of animation, and the ways to edit it."""

from ..notice import Kind, Notice
from .motion import Contact, Event, Motion, Stretch

__all__ = ["Contact", "Event", "Kind", "Motion", "Notice", "Stretch"]
