"""Finds a person in a skeleton whose names say nothing, from its symmetry and its proportions."""

from .figure import find_mapping

__all__ = ["find_mapping"]
